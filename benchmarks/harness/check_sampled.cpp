#include "harness/check_sampled.hpp"

#include <utility>

#include "harness/random.hpp"

namespace gridstride::program {
namespace {

constexpr double most_terms = 1 << 26;  // up to which every entry is checked
constexpr Index sampled_lines = 16;
constexpr Index tile = 64;

struct Sample {
  Index row;
  Index column;
  Expected expected = {};
};

Index first_column(const EntryWise& result, Index row) { return result.is_condensed ? row + 1 : 0; }

std::vector<Sample> choose_samples(const EntryWise& result) {
  std::vector<Sample> samples;
  const auto add = [&](Index i, Index j) {
    if (j >= first_column(result, i)) samples.push_back({i, j});
  };
  const bool is_small = double(result.rows) * double(result.columns) * std::max(result.terms, 16.0) <= most_terms;
  if (is_small || result.columns > 1) {
    for (const Index i : choose_rows(result.rows, is_small ? result.rows : sampled_lines)) {
      for (Index j = 0; j < result.columns; ++j) add(i, j);
    }
  }
  if (is_small) return samples;
  if (result.columns == 1) {
    for (const Index i : choose_rows(result.rows, 4 * sampled_lines)) add(i, 0);
    return samples;
  }
  for (const Index j : choose_rows(result.columns, sampled_lines)) {
    for (Index i = 0; i < result.rows; ++i) add(i, j);
  }
  for (Index top = 0; top < result.rows; top += tile) {
    for (Index left = 0; left < result.columns; left += tile) {
      const std::uint64_t bits = random_bits(9, top * result.columns + left);
      add(top + Index(bits % std::min(tile, result.rows - top)),
          left + Index((bits >> 32) % std::min(tile, result.columns - left)));
    }
  }
  return samples;
}

template <ResultEntry T>
double largest_error(const EntryWise& result, const std::vector<Sample>& samples, const Array& output,
                     double tolerance) {
  const Reader<T> values(output);
  const Shape shape = Shape::matrix(result.rows, result.columns, output.shape.layout);
  const auto got = [&](Index i, Index j) {
    return values[result.is_condensed ? i * result.columns - i * (i + 1) / 2 + j - i - 1
                                      : i * shape.row_stride() + j * shape.column_stride()];
  };
  const auto sample_error = [&](Index s) {
    return relative_error<T>(got(samples[s].row, samples[s].column), samples[s].expected);
  };
  double error = std::max(fold<Largest>(Index(samples.size()), sample_error).value(), 0.0);
  if (!(error <= tolerance)) return error;

#pragma omp parallel for schedule(static) reduction(max : error)
  for (Index i = 0; i < result.rows; ++i) {
    for (Index j = first_column(result, i); j < result.columns && error <= tolerance; ++j) {
      const bool looks_unwritten = std::integral<T> ? got(i, j) < 0 : std::isnan(got(i, j));
      if (looks_unwritten) error = std::max(error, relative_error<T>(got(i, j), result.expected(i, j)));
    }
  }
  return error;
}

// With its rows contiguous.
template <class T>
Array by_rows(const Array& matrix) {
  if (matrix.shape.layout == Layout::row) return matrix;
  const Shape shape = Shape::matrix(matrix.shape.rows, matrix.shape.columns, Layout::row);
  Array copy = open_cpu()->allocate(matrix.dtype, shape);
  const Reader<T> from(matrix);
#pragma omp parallel for schedule(static)
  for (Index top = 0; top < shape.rows; top += tile) {
    for (Index k = 0; k < shape.columns; ++k) {
      for (Index i = top; i < std::min(top + tile, shape.rows); ++i)
        copy.data<T>()[i * shape.columns + k] = T(from(i, k));
    }
  }
  return copy;
}

// The largest of sign * combine(x[k], y[k]), times sign; NaN if any of them is.
template <class T, class Combine>
double extreme(const T* x, const T* y, Index size, double sign, Combine combine) {
  double best = -std::numeric_limits<double>::infinity();
  Index nans = 0;
#pragma omp simd reduction(max : best) reduction(+ : nans)
  for (Index k = 0; k < size; ++k) {
    const double term = sign * combine(double(x[k]), double(y[k]));
    best = term > best ? term : best;
    nans += std::isnan(term) ? 1 : 0;
  }
  return nans > 0 ? NAN : sign * best;
}

// A path's length, and the sum of its edges' magnitudes, by Bellman and Ford's relaxation.
template <class T>
std::vector<Expected> paths_from(const Reader<T>& weights, Index size, Index source) {
  std::vector<Expected> paths(size, {std::numeric_limits<double>::infinity(), 0});
  std::vector<char> improved(size);
  paths[source].value = 0;
  improved[source] = 1;
  for (Index round = 0; round < size && std::ranges::count(improved, 1) > 0; ++round) {
    for (Index from = 0; from < size; ++from) {
      if (std::exchange(improved[from], 0) == 0) continue;
      const Expected start = paths[from];
      for (Index to = 0; to < size; ++to) {
        const double edge = weights(from, to);
        if (!(start.value + edge < paths[to].value)) continue;
        paths[to] = {start.value + edge, start.scale + std::abs(edge)};
        improved[to] = 1;
      }
    }
  }
  return paths;
}

template <class T>
Check check_shortest_paths(const Array& weights, double tolerance) {
  const Index size = weights.shape.rows;
  const std::vector<Index> sources = choose_rows(size, size <= 512 ? size : sampled_lines);
  const auto paths = std::make_shared<std::vector<std::vector<Expected>>>(sources.size());
  const Array edges = by_rows<T>(weights);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t s = 0; s < sources.size(); ++s) (*paths)[s] = paths_from(Reader<T>(edges), size, sources[s]);

  return {tolerance, [=](const Array& output) {
            const Reader<T> got(output);
            const Reader<T> edge(edges);
            const auto sampled = [&](Index n) {
              return relative_error<T>(got(sources[n / size], n % size), (*paths)[n / size][n % size]);
            };
            const auto impossible = [&](Index n) {
              return got[n] <= edge[n] ? 0 : std::numeric_limits<double>::infinity();
            };
            return std::max({0.0, fold<Largest>(Index(sources.size()) * size, sampled).value(),
                             fold<Largest>(size * size, impossible).value()});
          }};
}

}  // namespace

Check check_sampled(const EntryWise& result, double tolerance) {
  const auto samples = std::make_shared<std::vector<Sample>>(choose_samples(result));
  const std::size_t chunk = samples->size() / 1024 + 1;
#pragma omp parallel for schedule(dynamic, chunk)
  for (Sample& sample : *samples) sample.expected = result.expected(sample.row, sample.column);

  return {tolerance, [=](const Array& output) {
            const auto error = [&]<class T>(T) { return largest_error<T>(result, *samples, output, tolerance); };
            return is_real(output.dtype) ? with_type(output.dtype, error) : error(Index{0});
          }};
}

// Rounding keeps order, so the best rounded sum is the rounded best sum, and the result must be exact.
Check check_semiring_product(Semiring semiring, const Array& a, const Array& b) {
  return with_type(a.dtype, [&]<class T>(T) {
    const Index inner = a.shape.columns;
    const auto expected = [=, rows = by_rows<T>(a), columns = by_rows<T>(b.transposed())](Index i, Index j) {
      const T* x = rows.template data<T>() + i * inner;
      const T* y = columns.template data<T>() + j * inner;
      const auto lesser = [](double u, double v) { return u < v || std::isnan(u) ? u : v; };
      const double best = semiring == Semiring::max_min
                              ? extreme(x, y, inner, 1, lesser)
                              : extreme(x, y, inner, semiring == Semiring::min_plus ? -1 : 1, std::plus{});
      return relative_to_itself(T(best));
    };
    return check_sampled({a.shape.rows, b.shape.columns, double(inner) / 4, expected}, 0);
  });
}

Check check_shortest_paths(const Array& weights, double tolerance) {
  return with_type(weights.dtype, [&]<class T>(T) { return check_shortest_paths<T>(weights, tolerance); });
}

}  // namespace gridstride::program
