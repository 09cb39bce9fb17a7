// Draws each canvas from the JSON in its data-chart attribute. Text from the data only ever reaches a canvas.
'use strict';

const pageStyle = getComputedStyle(document.body);
const colour = (name) => pageStyle.getPropertyValue(`--${name}`).trim();
const unique = (values) => [...new Set(values)];
const rounded = (value) => Number(value.toPrecision(3));
const decadeBelow = (value) => 10 ** Math.floor(Math.log10(value));
const decadeAbove = (value) => 10 ** Math.ceil(Math.log10(value));
const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3}).format;
const pointStyles = ['circle', 'rect', 'triangle', 'rectRot'];
const rowHeight = 20;

function duration(ms) {
  if (ms < 1) return `${rounded(ms * 1e3)} µs`;
  return ms < 1e3 ? `${rounded(ms)} ms` : `${rounded(ms / 1e3)} s`;
}

// Ticks at the powers of ten, and at 2 and 5 times them if the range is short.
function logAxis(title, min, max, format = compact) {
  const steps = max / min < 100 ? [1, 2, 5] : [1];
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.min(Math.log10(max), 308); ++power) {
    ticks.push(...steps.map((step) => Number(`${step}e${power}`)).filter((value) => value >= min && value <= max));
  }
  return {
    type: 'logarithmic',
    min,
    max,
    title: {display: true, text: title},
    afterBuildTicks: (axis) => (axis.ticks = ticks.map((value) => ({value}))),
    ticks: {callback: (value) => format(value), maxRotation: 0, autoSkipPadding: 12},
  };
}

function axisAround(title, values, margin, format) {
  const positive = values.filter((value) => value > 0);
  if (positive.length === 0) positive.push(1);
  return logAxis(title, Math.min(...positive) / margin, Math.max(...positive) * margin, format);
}

// A row for each case. Names are cut to leave the bars their room.
function caseAxis(rows) {
  const font = `11px ${Chart.defaults.font.family}`;
  const widthOf = ({ctx}, text) => {
    ctx.save();
    ctx.font = font;
    const {width} = ctx.measureText(text);
    ctx.restore();
    return width;
  };
  const room = ({chart}) => 0.42 * chart.width;
  return {
    type: 'category',
    labels: rows.map((_, index) => String(index)),
    offset: true,
    grid: {tickLength: 4},
    afterFit: (axis) => (axis.width = 10 + Math.max(...axis.ticks.map((tick) => widthOf(axis, tick.label)))),
    ticks: {
      autoSkip: false,
      crossAlign: 'far',
      font: {size: 11},
      callback(index) {
        let name = rows[index].name.slice(0, 200);
        while (name.length > 4 && widthOf(this, name) > room(this)) name = `${name.slice(0, -2)}…`;
        return name;
      },
    },
  };
}

// Writes each text beside its point, at the first corner where it is inside the chart and covers no other text,
// nor any of the points to `spare`.
function labels(find, spare = []) {
  return {
    id: 'labels',
    afterDatasetsDraw(chart) {
      const {ctx, chartArea: area} = chart;
      const taken = spare.map((point) => pixelOf(chart, point)).map(({x, y}) => ({left: x - 2, right: x + 2, top: y - 5}));
      ctx.save();
      ctx.textBaseline = 'top';
      ctx.lineJoin = 'round';
      ctx.lineWidth = 3;
      ctx.strokeStyle = '#fff';
      for (const {x, y, text, tint = colour('muted'), gap = 4, bold = false} of find(chart)) {
        ctx.font = `${bold ? 'bold ' : ''}11px ${Chart.defaults.font.family}`;
        const width = ctx.measureText(text).width + 2;
        const height = 11;
        const isFree = ([left, top]) =>
          left >= area.left && left + width <= area.right && top >= area.top && top + height <= area.bottom &&
          taken.every((box) => left > box.right || left + width < box.left || Math.abs(top - box.top) >= height - 1);
        const [before, above] = [x - gap - width, y - gap - height];
        const level = y - height / 2;
        const corners = [[before, above], [x + gap, above], [x + gap, y + gap], [before, y + gap]];
        const place = [...corners, [before - 2, level], [x + gap + 2, level]].find(isFree);
        if (!place) continue;
        taken.push({left: place[0], right: place[0] + width, top: place[1]});
        ctx.fillStyle = tint;
        ctx.strokeText(text, ...place);
        ctx.fillText(text, ...place);
      }
      ctx.restore();
    },
  };
}

const pixelOf = (chart, {x, y}) => ({x: chart.scales.x.getPixelForValue(x), y: chart.scales.y.getPixelForValue(y)});
const tooltip = (label) => ({callbacks: {title: () => '', label}});

function sweepLines(points, xOf) {
  return unique(points.map((point) => point.series)).map((label) => {
    const own = points.filter((point) => point.series === label);
    const tint = colour(own[0].colour);
    const transfers = label.endsWith('with transfers');
    return {
      label,
      data: own.map((point) => ({x: xOf(point), y: point.ms})),
      borderColor: tint,
      backgroundColor: transfers ? '#fff' : tint,
      borderDash: transfers ? [5, 4] : [],
      borderWidth: own[0].run === 0 ? 2 : 1.25,
      pointStyle: pointStyles[own[0].run % pointStyles.length],
    };
  });
}

function size({points, crossovers}) {
  const datasets = sweepLines(points, (point) => Number(point.value));
  const marks = crossovers.flatMap(({series, value}) => {
    const point = points.find((other) => other.series === series && other.value === value);
    return point ? [{x: Number(value), y: point.ms, tint: colour(point.colour)}] : [];
  });
  if (marks.length > 0) {
    const ring = {showLine: false, pointRadius: 8, borderWidth: 1.5, backgroundColor: 'transparent'};
    datasets.push({label: 'crossover', data: marks, borderColor: colour('ink'), ...ring});
  }
  const captions = (chart) =>
    marks.map((mark) => ({...mark, ...pixelOf(chart, mark), text: `N = ${mark.x}`, gap: 7, bold: true}));
  return {
    type: 'line',
    height: 300,
    data: {datasets},
    options: {
      scales: {
        x: axisAround('N', points.map((point) => Number(point.value)), 1.5),
        y: axisAround('time of a call', points.map((point) => point.ms), 2, duration),
      },
      plugins: {tooltip: tooltip(({dataset, raw}) => `${dataset.label}, N = ${raw.x}: ${duration(raw.y)}`)},
    },
    plugins: [labels(captions)],
  };
}

// Numbers are joined by lines, with the default plan as a level. Names, such as strategies, get bars.
function knob({knob: name, points: all}) {
  const isDefault = (point) => point.value === 'default';
  const numeric = !all.every(isDefault) && all.every((point) => isDefault(point) || Number(point.value) > 0);
  const points = all.filter((point) => !numeric || !isDefault(point));
  const values = unique(points.map((point) => point.value));
  if (numeric) values.sort((a, b) => a - b);
  const datasets = sweepLines(points, (point) => point.value);
  for (const {series, ms, colour: tint} of numeric ? all.filter(isDefault) : []) {
    const level = {borderColor: colour(tint), borderDash: [2, 3], borderWidth: 1.5, pointRadius: 0, pointStyle: 'line'};
    datasets.push({label: `${series}, default plan`, data: values.map((x) => ({x, y: ms})), ...level});
  }
  for (const dataset of numeric ? [] : datasets) {
    const own = points.filter((point) => point.series === dataset.label);
    const shade = own[0].run % 2 === 0 ? '' : '88';
    Object.assign(dataset, {backgroundColor: own.map((point) => colour(point.colour) + shade), borderWidth: 0});
  }
  const time = {beginAtZero: true, title: {display: true, text: 'time of a call'}, ticks: {callback: duration}};
  return {
    type: numeric ? 'line' : 'bar',
    height: 340,
    data: {labels: values, datasets},
    options: {
      maxBarThickness: 80,
      scales: {x: {type: 'category', offset: true, title: {display: true, text: name}}, y: time},
      plugins: {tooltip: tooltip(({dataset, raw}) => `${dataset.label}, ${name} ${raw.x}: ${duration(raw.y)}`)},
    },
  };
}

// A dataset for each backend. Later ones are larger and lie behind, so that equal results all show.
function dots(points, isHollow) {
  return unique(points.map((point) => point.backend)).map((label, position) => {
    const data = points.filter((point) => point.backend === label);
    const tint = colour(data[0].colour);
    const isPeer = data[0].colour === 'peer';
    return {
      label,
      data,
      borderColor: tint,
      backgroundColor: data.map((point) => (isHollow(point) ? 'transparent' : `${tint}cc`)),
      borderWidth: 1.25,
      pointRadius: isPeer ? 5.5 : 3.25 + 1.25 * Math.min(position, 1),
      pointStyle: isPeer ? 'rectRot' : 'circle',
      order: isPeer ? 2 : Math.min(position, 1),
    };
  });
}

function roofline({bandwidth, peaks, points}) {
  const ridges = Object.values(peaks).map((peak) => peak / bandwidth);
  const x = axisAround('operations per byte', [...points.map((point) => point.x), ...ridges], 2.5);
  const rates = [...points.map((point) => point.y), ...Object.values(peaks), x.min * bandwidth * 2];
  const roofs = Object.entries(peaks).map(([dtype, peak]) => ({
    label: `${dtype} roof: ${rounded(peak).toLocaleString('en')}`,
    data: [{x: x.min, y: x.min * bandwidth}, {x: peak / bandwidth, y: peak}, {x: x.max, y: peak}],
    showLine: true,
    borderColor: colour('ink'),
    borderWidth: 1.25,
    borderDash: dtype === 'f64' ? [5, 4] : [],
    pointStyle: 'line',
    pointRadius: 0,
    pointHitRadius: 0,
    order: 3,
  }));
  const highest = new Map([...points].sort((a, b) => a.y - b.y).map((point) => [point.number, point]));
  const slope = {x: Math.min(...ridges) / 3, y: (Math.min(...ridges) / 3) * bandwidth};
  const numbers = (chart) => [
    {...pixelOf(chart, slope), text: `${rounded(bandwidth).toLocaleString('en')} GB/s`, gap: 8, tint: colour('ink')},
    ...[...highest.values()].map((point) => ({...pixelOf(chart, point), text: String(point.number), gap: 4.5})),
  ];
  const describe = ({dataset, raw}) => [raw.name ?? '', `${dataset.label}: ${rounded(raw.y)} GFLOP/s`];
  return {
    type: 'scatter',
    height: 420,
    data: {datasets: [...dots(points, (point) => point.dtype === 'f64'), ...roofs]},
    options: {scales: {x, y: axisAround('GFLOP/s', rates, 2)}, plugins: {tooltip: tooltip(describe)}},
    plugins: [labels(numbers, points)],
  };
}

function split({rows}) {
  const total = (row) => row.allocation + row.transfer + row.compute;
  const parts = ['allocation', 'transfer', 'compute'].filter((part) => rows.some((row) => row[part] > 0));
  const datasets = parts.map((part) => ({
    label: part,
    data: rows.map((row) => (100 * row[part]) / total(row)),
    backgroundColor: colour(part),
    categoryPercentage: 0.8,
  }));
  const cases = {...caseAxis(rows), stacked: true, grid: {display: false}};
  const totals = {
    ...cases,
    axis: 'y',
    position: 'right',
    ticks: {...cases.ticks, callback: (index) => duration(total(rows[index]))},
  };
  const describe = ({dataset, dataIndex}) =>
    [rows[dataIndex].name, `${dataset.label}: ${duration(rows[dataIndex][dataset.label])}`];
  return {
    type: 'bar',
    height: 70 + rowHeight * rows.length,
    data: {labels: cases.labels, datasets},
    options: {
      indexAxis: 'y',
      scales: {x: {stacked: true, max: 100, ticks: {maxRotation: 0, callback: (share) => `${share}%`}}, y: cases, totals},
      plugins: {tooltip: tooltip(describe)},
    },
  };
}

// A logarithmic axis has no place for 0 or infinity, so each gets a tick of its own beyond the other values.
function errors({rows}) {
  const all = rows.flatMap((row) => [row.tolerance, ...row.points.map((point) => point.error)]);
  const finite = all.filter((value) => value > 0).map((value) => Math.min(Math.max(value, 1e-30), 1e30));
  const exact = decadeBelow(Math.min(1e-7, ...finite)) / 100;
  const infinite = decadeAbove(Math.max(1e-7, ...finite)) * 100;
  const place = (error) => (error === null ? infinite : Math.min(Math.max(error, exact), infinite));
  const at = (index, error) => ({x: place(error), y: String(index), name: rows[index].name, error});
  const name = (value) => (value < exact * 2 ? 'exact' : value > infinite / 2 ? '∞' : value.toExponential(0));
  const x = logAxis('relative error', exact / 3, all.includes(null) ? infinite * 3 : infinite / 30, name);
  const points = rows.flatMap((row, index) => row.points.map((point) => ({...point, ...at(index, point.error)})));
  const tolerance = {
    label: 'tolerance',
    data: rows.map((row, index) => at(index, row.tolerance)),
    borderColor: colour('ink'),
    borderWidth: 1.5,
    pointStyle: 'line',
    rotation: 90,
    pointRadius: 7,
    order: 3,
  };
  const describe = ({dataset, raw}) => [raw.name, `${dataset.label}: ${raw.error?.toExponential(1) ?? '∞'}`];
  return {
    type: 'scatter',
    height: 120 + rowHeight * rows.length,
    data: {datasets: [...dots(points, () => false), tolerance]},
    options: {scales: {x, y: caseAxis(rows)}, plugins: {tooltip: tooltip(describe)}},
  };
}

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.devicePixelRatio = Math.max(2, devicePixelRatio); // sharp on paper too
Chart.defaults.color = colour('muted');
Chart.defaults.borderColor = colour('rule');
Chart.defaults.font.family = pageStyle.fontFamily;
Chart.defaults.plugins.legend.position = 'bottom';
Object.assign(Chart.defaults.plugins.legend.labels, {usePointStyle: true, boxWidth: 7, boxHeight: 7});

// Every chart gets its height before any is drawn, so that the page is laid out once.
const charts = [...document.querySelectorAll('canvas[data-chart]')]
  .map((canvas) => {
    const data = JSON.parse(canvas.dataset.chart);
    const {height, ...configuration} = {size, knob, roofline, split, errors}[data.type](data);
    canvas.parentElement.style.height = `${height}px`;
    return {canvas, height, configuration};
  })
  .map(({canvas, height, configuration}) => ({height, chart: new Chart(canvas, configuration)}));

// The paper's layout is not known yet, so each chart is drawn for a column of A4, and the style sheet scales it.
addEventListener('beforeprint', () => {
  for (const {chart, height} of charts) {
    chart.resize(chart.canvas.closest('.cards').children.length > 1 ? 400 : 680, height);
  }
});
addEventListener('afterprint', () => charts.forEach(({chart}) => chart.resize()));
