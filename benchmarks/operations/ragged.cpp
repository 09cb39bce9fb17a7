#include "operations/ragged.hpp"

#include <numeric>

#include "harness/random.hpp"

namespace gridstride::program {
namespace {

constexpr Index most_groups = std::numeric_limits<std::uint32_t>::max();

Index rows_of(const Problem& problem) { return as_vertical(problem.inputs[0]).shape.rows; }

Shape shape_with_rows(const Problem& problem, Index rows) {
  const Shape& values = problem.shape(0);
  return values.rank == 1 ? Shape::vector(rows) : Shape::matrix(rows, values.columns, values.layout);
}

// Text has no vectors, so a single row or column stands for one.
void take_line_as_vector(Array& array) {
  if (array.shape.is_line()) array.shape = Shape::vector(array.shape.size());
}

[[noreturn]] void refuse_entry(const Problem& problem, Index position, const std::string& fault) {
  throw UsageError(problem.files[1] + ": entry " + std::to_string(position + 1) + " (counting from 1) is " +
                   std::to_string(integer_at(problem.inputs[1], position)) + ", " + fault);
}

using Length = Index (*)(std::uint64_t bits);

Length length_of(const std::string& pattern) {
  if (pattern == "tiny") return [](std::uint64_t bits) { return Index(1 + bits % 15); };
  if (pattern == "uniform") return [](std::uint64_t) { return Index{1000}; };
  if (pattern == "huge") return [](std::uint64_t) { return Index{1} << 25; };
  return [](std::uint64_t bits) {
    const double u = double((bits >> 11) + 1) * 0x1p-53;
    return Index(std::min(4 / std::pow(u, 1 / 1.1), 2e7));
  };
}

// Result (s, j) reduces column j of the rows row_at(offsets[s]) to row_at(offsets[s + 1] - 1).
template <class RowAt>
Check check_segments(const Problem& problem, const Array& offsets, RowAt row_at) {
  const Shape shape = as_vertical({problem.dtype, problem.operation->result_shape(problem), {}}).shape;
  const Reducer op = reducer_of(problem);
  const Index mean_length = rows_of(problem) / std::max<Index>(shape.rows, 1);
  return with_type(problem.dtype, [&]<class T>(T) {
    const Reader<T> values(as_vertical(problem.inputs[0]));
    return check_folds<T>(shape.size(), mean_length, tolerance_of<T>(op), [=](Index position) {
      const bool by_row = shape.layout == Layout::row;
      const Index segment = by_row ? position / shape.columns : position % shape.rows;
      const Index column = by_row ? position % shape.columns : position / shape.rows;
      const Index first = integer_at(offsets, segment);
      const Index terms = integer_at(offsets, segment + 1) - first;
      return reduced<T>(op, terms, [&](Index i) { return values(row_at(first + i), column); });
    });
  });
}

}  // namespace

Description SegmentReduceOperation::describe() {
  return {.name = "segment-reduce",
          .summary = "one result for the rows from each offset up to the next",
          .inputs = {"VALUES", "OFFSETS"},
          .options = {{"op", {"sum", "min", "max", "mean"}},
                      {"pattern", {"tiny", "uniform", "pareto", "huge"}, Option::Kind::choice, true}},
          .integer_input = "OFFSETS"};
}

void SegmentReduceOperation::prepare(Problem& problem) {
  if (problem.is_generated()) {
    // Until they are drawn, about as many offsets as the shortest segments need.
    const Index rows = rows_of(problem);
    const Dtype dtype = rows <= std::numeric_limits<std::int32_t>::max() ? Dtype::i32 : Dtype::i64;
    problem.inputs.push_back({dtype, Shape::vector(rows / 8 + 2), {}});
    return;
  }
  take_line_as_vector(problem.inputs[0]);
  const Array& offsets = problem.inputs[1];
  if (!offsets.shape.is_line() || offsets.shape.size() == 0) problem.refuse("OFFSETS must be one row or column");
  const Index rows = rows_of(problem);
  Index previous = 0;
  for (Index i = 0; i < offsets.shape.size(); ++i) {
    const Index offset = integer_at(offsets, i);
    if (offset < 0 || offset > rows) {
      refuse_entry(problem, i, "but offsets must lie between 0 and " + std::to_string(rows) + ", the length of VALUES");
    }
    if (offset < previous) refuse_entry(problem, i, "below the offset before it, " + std::to_string(previous));
    previous = offset;
  }
}

void SegmentReduceOperation::generate(Problem& problem, Processor& cpu) {
  const Index rows = rows_of(problem);
  const Length length = length_of(problem.options.at("pattern"));
  Array& offsets = problem.inputs[1];
  with_integer_type(offsets.dtype, [&]<class Offset>(Offset) {
    std::vector<Offset> drawn{0};
    drawn.reserve(offsets.shape.size() + offsets.shape.size() / 16);
    while (drawn.back() < rows)
      drawn.push_back(Offset(std::min(rows, drawn.back() + length(random_bits(5, drawn.size())))));
    offsets = cpu.allocate(offsets.dtype, Shape::vector(Index(drawn.size())));
    std::ranges::copy(drawn, offsets.data<Offset>());
  });
}

Shape SegmentReduceOperation::result_shape(const Problem& problem) {
  return shape_with_rows(problem, problem.shape(1).size() - 1);
}

Check SegmentReduceOperation::reference(const Problem& problem) {
  return check_segments(problem, problem.inputs[1], std::identity{});
}

Description GroupReduceOperation::describe() {
  return {.name = "group-reduce",
          .summary = "one result for the rows of each label from 0 to the largest, or to --groups less 1",
          .inputs = {"VALUES", "LABELS"},
          .options = {{"op", {"sum", "mean", "count", "min", "max"}}, number_option("groups")},
          .integer_input = "LABELS"};
}

void GroupReduceOperation::prepare(Problem& problem) {
  if (problem.is_generated() && !problem.has("groups")) problem.options["groups"] = "100";
  const double limit = problem.has("groups") ? problem.number("groups") : most_groups;
  if (limit < 1 || limit > most_groups || limit != std::floor(limit)) {
    throw UsageError("--groups must be a whole number from 1 to " + std::to_string(most_groups));
  }
  if (problem.is_generated()) return problem.inputs.push_back({Dtype::i64, Shape::vector(rows_of(problem)), {}});

  const Array& labels = problem.inputs[1];
  if (labels.shape.size() != 1) take_line_as_vector(problem.inputs[0]);
  if (!labels.shape.is_line() || labels.shape.size() != rows_of(problem)) {
    problem.refuse("there must be one label for each row");
  }
  Index groups = 0;
  for (Index i = 0; i < labels.shape.size(); ++i) {
    const Index label = integer_at(labels, i);
    if (label < 0 || label >= Index(limit)) {
      refuse_entry(problem, i, "but labels must lie between 0 and " + std::to_string(Index(limit) - 1));
    }
    groups = std::max(groups, label + 1);
  }
  if (!problem.has("groups")) problem.options["groups"] = std::to_string(groups);
}

void GroupReduceOperation::generate(Problem& problem, Processor& cpu) {
  Array& labels = problem.inputs[1];
  labels = cpu.allocate(labels.dtype, labels.shape);
  const auto groups = std::uint64_t(problem.number("groups"));
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < labels.shape.size(); ++i) labels.data<Index>()[i] = Index(random_bits(6, i) % groups);
}

Shape GroupReduceOperation::result_shape(const Problem& problem) {
  const auto groups = Index(problem.number("groups"));
  return counts(problem) ? Shape::vector(groups) : shape_with_rows(problem, groups);
}

// A counting sort turns the groups into segments.
Check GroupReduceOperation::reference(const Problem& problem) {
  const auto groups = Index(problem.number("groups"));
  const Index rows = rows_of(problem);
  const Index* labels = problem.inputs[1].data<Index>();
  const auto ends = std::make_shared<std::vector<Index>>(groups + 1);
  for (Index i = 0; i < rows; ++i) ++(*ends)[labels[i]];
  if (counts(problem))
    return check_entries<Index>(0, [ends](Index g) { return relative_to_itself(double((*ends)[g])); });

  std::partial_sum(ends->begin(), ends->end(), ends->begin());
  const auto order = std::make_shared<std::vector<Index>>(rows);
  for (Index i = 0; i < rows; ++i) (*order)[--(*ends)[labels[i]]] = i;
  const Array offsets{Dtype::i64, Shape::vector(groups + 1), {ends, ends->data()}};
  return check_segments(problem, offsets, [order](Index i) { return (*order)[i]; });
}

}  // namespace gridstride::program
