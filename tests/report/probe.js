// Goes in front of a report's own scripts, and leaves what it saw in an attribute of the page as JSON.
'use strict';

const faults = [];
addEventListener('error', (event) => faults.push(event.message));
addEventListener('securitypolicyviolation', (event) => faults.push(`tried to load ${event.blockedURI}`));

function describeChart(canvas) {
  const chart = Chart.getChart(canvas);
  const {left, right, top, bottom} = chart.chartArea;
  const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
  const isInside = ({x, y}) => x >= left - 1 && x <= right + 1 && y >= top - 1 && y <= bottom + 1;
  return {
    section: canvas.closest('section').id,
    painted: pixels.some((value) => value > 0),
    plotWidth: right - left,
    allInside: chart.getSortedVisibleDatasetMetas().every((meta) => meta.data.every(isInside)),
    series: Object.fromEntries(chart.data.datasets.map((dataset) => [dataset.label, dataset.data])),
  };
}

addEventListener('load', () => {
  const page = document.documentElement;
  const seen = {
    faults,
    text: document.body.innerText,
    sections: [...document.querySelectorAll('h2')].map((heading) => heading.textContent),
    tags: [...new Set([...document.body.querySelectorAll('*')].map((element) => element.localName))],
    width: page.clientWidth,
    overflow: page.scrollWidth - page.clientWidth,
    charts: [...document.querySelectorAll('canvas')].map(describeChart),
  };
  page.dataset.seen = btoa(unescape(encodeURIComponent(JSON.stringify(seen))));
});
