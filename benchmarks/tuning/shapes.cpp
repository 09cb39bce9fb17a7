#include "tuning/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "cli/cases.hpp"
#include "harness/random.hpp"
#include "harness/staging.hpp"

namespace gridstride::program {
namespace {

constexpr double least_bytes = 1000;
constexpr double flops_per_byte = 100;  // the most arithmetic that a problem may have, for each byte of the limit

bool fits(const Problem& problem, double bytes, double flops) {
  return fewest_bytes(problem) <= bytes && problem.operation->flops(problem) <= flops;
}

// How many extents of the operation's shape can differ.
std::size_t free_extents(const std::string& operation) {
  CompareArguments arguments;
  arguments.operation = operation;
  const auto takes = [&](const char* shape) {
    try {
      find_operation(operation).result_shape(case_of_shape(arguments, shape).problem);
      return true;
    } catch (const UsageError&) {
      return false;
    }
  };
  return takes("64x65x66") ? 3 : takes("64x65") ? 2 : 1;
}

bool suits_vectors(const CompareArguments& arguments) {
  const std::set<std::string> names{"copy", "add", "map", "dot", "reduce", "segment-reduce", "group-reduce"};
  const auto axis = arguments.options.find("axis");
  return names.contains(arguments.operation) && (axis == arguments.options.end() || axis->second == "all");
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : counter_(random_bits(0, seed)) {}

  double uniform() { return (double(random_bits(1, counter_++) >> 11) + 0.5) * 0x1p-53; }
  std::size_t below(std::size_t count) { return std::min(std::size_t(uniform() * double(count)), count - 1); }
  double log_uniform(double least, double most) { return least * std::pow(most / least, uniform()); }

 private:
  std::uint64_t counter_;
};

void draw_options(CompareArguments& arguments, Dice& dice) {
  // Later choices are rarer ones, and some are slow to verify.
  constexpr std::size_t common_choices = 3;
  for (const Option& option : find_operation(arguments.operation).options) {
    if (option.kind == Option::Kind::choice) {
      arguments.options.emplace(option.name,
                                option.choices[dice.below(std::min(option.choices.size(), common_choices))]);
    } else if (option.kind == Option::Kind::number && option.shapes_generated_data) {
      arguments.options.emplace(option.name, std::to_string(Index(dice.log_uniform(2, 4096))));
    }
  }
  if (arguments.dtype.empty()) arguments.dtype = dice.below(2) == 0 ? "f32" : "f64";
  if (arguments.layout.empty()) arguments.layout = dice.below(2) == 0 ? "row" : "column";
}

Case draw_case(CompareArguments arguments, Dice& dice, double most_bytes) {
  draw_options(arguments, dice);
  const bool vector = suits_vectors(arguments) && dice.below(3) > 0;
  std::vector<double> shares(vector ? 1 : free_extents(arguments.operation));
  for (double& share : shares) share = 0.15 + dice.uniform();
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  const bool round = dice.below(2) == 0;
  const auto case_at = [&](double log_volume) {
    std::string shape;
    for (const double share : shares) {
      const Index extent = std::max<Index>(std::llround(std::exp2(log_volume * share / total)), 2);
      shape += (shape.empty() ? "" : "x") + std::to_string(round && extent >= 8 ? extent / 8 * 8 : extent);
    }
    return case_of_shape(arguments, shape);
  };

  const double bytes = dice.log_uniform(std::min(least_bytes, most_bytes), most_bytes);
  double low = 0;
  double high = shares.size() == 1 ? 30 : 40;
  while (high - low > 0.01) {
    const double middle = (low + high) / 2;
    (fits(case_at(middle).problem, bytes, flops_per_byte * most_bytes) ? low : high) = middle;
  }
  return case_at(low);
}

}  // namespace

Case case_of_shape(CompareArguments arguments, const std::string& shape) {
  arguments.shapes = {shape};
  arguments.backends.clear();
  return select_cases(arguments).front();
}

std::string default_pattern(const CompareArguments& arguments) {
  if (suits_vectors(arguments) || arguments.operation == "gemm") return "N";
  return std::array{"N", "Nx64", "NxNx64"}[free_extents(arguments.operation) - 1];
}

std::string shape_at(const std::string& pattern, Index size) {
  std::string shape;
  for (const char c : pattern) shape += c == 'N' ? std::to_string(size) : std::string(1, c);
  return shape;
}

std::vector<Index> rising_sizes(const CompareArguments& arguments, const std::string& pattern, double most_bytes) {
  std::vector<Index> sizes;
  double last_bytes = least_bytes / 3;
  for (Index size = 16; size <= Index{1} << 30; size *= 2) {
    const Problem problem = case_of_shape(arguments, shape_at(pattern, size)).problem;
    if (!sizes.empty() && !fits(problem, most_bytes, flops_per_byte * most_bytes)) break;
    if (fewest_bytes(problem) < 3 * last_bytes) continue;
    last_bytes = fewest_bytes(problem);
    sizes.push_back(size);
  }
  return sizes;
}

std::vector<Case> random_cases(const CompareArguments& arguments, Index count, std::uint64_t seed, double most_bytes) {
  Dice dice(seed);
  const std::vector<Operation>& operations = all_operations();
  std::vector<Case> cases;
  for (std::size_t i = 0; i < std::size_t(count); ++i) {
    CompareArguments drawn = arguments;
    if (drawn.operation.empty()) drawn.operation = operations[i % operations.size()].name;
    // An operation may refuse some combinations of options and extents.
    constexpr int attempts = 20;
    for (int attempt = 1; cases.size() == i; ++attempt) {
      try {
        cases.push_back(draw_case(drawn, dice, most_bytes));
      } catch (const UsageError&) {
        if (attempt == attempts) throw;
      }
    }
  }
  return cases;
}

}  // namespace gridstride::program
