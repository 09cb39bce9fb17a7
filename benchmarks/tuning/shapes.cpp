#include "tuning/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <set>

#include "cli/cases.hpp"
#include "cli/parse.hpp"
#include "harness/random.hpp"
#include "harness/staging.hpp"

namespace gridstride::program {
namespace {

constexpr Index most_random_cases = 100'000;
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

void draw_options(CompareArguments& arguments, Dice& dice, const Variety& variety) {
  // Later choices are rarer ones, and some are slow to verify.
  const std::size_t choices = variety.awkward ? std::numeric_limits<std::size_t>::max() : 3;
  const Operation& operation = find_operation(arguments.operation);
  for (const Option& option : operation.options) {
    if (option.kind == Option::Kind::choice) {
      arguments.options.emplace(option.name, option.choices[dice.below(std::min(option.choices.size(), choices))]);
    } else if (option.kind == Option::Kind::number && option.shapes_generated_data) {
      arguments.options.emplace(option.name, std::to_string(Index(dice.log_uniform(2, 4096))));
    } else if (variety.awkward && option.name == "k") {
      arguments.options.emplace(option.name, std::to_string(Index(dice.log_uniform(1, 256))));
    }
  }
  const std::string metric = arguments.options.contains("metric") ? arguments.options.at("metric") : "";
  if (metric == "minkowski") arguments.options.emplace("p", "3");
  if (metric == "periodic") arguments.options.emplace("box", "4");

  if (arguments.dtype.empty()) arguments.dtype = dice.below(2) == 0 ? "f32" : "f64";
  if (!arguments.layout.empty()) return;
  const auto layout = [&] { return std::string(dice.below(2) == 0 ? "row" : "column"); };
  arguments.layout = layout();
  const bool two_matrices = operation.inputs.size() == 2 && operation.integer_input.empty();
  if (const std::string second = variety.awkward && two_matrices ? layout() : arguments.layout;
      second != arguments.layout) {
    arguments.layout += "," + second;
  }
}

Index prime_up_to(Index n) {
  for (Index divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) {
      --n;
      divisor = 1;
    }
  }
  return n;
}

Case draw_case(CompareArguments arguments, Dice& dice, const Variety& variety) {
  draw_options(arguments, dice, variety);
  const bool vector = suits_vectors(arguments) && dice.below(3) > 0;
  std::vector<double> shares(vector ? 1 : free_extents(arguments.operation));
  for (double& share : shares) share = 0.15 + dice.uniform();
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  const bool round = dice.below(2) == 0;
  const bool prime = variety.awkward && !round && dice.below(2) == 0;
  const auto case_at = [&](double log_volume) {
    std::string shape;
    for (const double share : shares) {
      const Index extent = std::max<Index>(std::llround(std::exp2(log_volume * share / total)), 2);
      shape += (shape.empty() ? "" : "x") + std::to_string(prime                  ? prime_up_to(extent)
                                                           : round && extent >= 8 ? extent / 8 * 8
                                                                                  : extent);
    }
    return case_of_shape(arguments, shape);
  };

  const double bytes = dice.log_uniform(std::min(least_bytes, variety.most_bytes), variety.most_bytes);
  // A shape that the options refuse, such as fewer rows than neighbours, counts as too small.
  const auto too_large = [&](double log_volume) {
    try {
      return !fits(case_at(log_volume).problem, bytes, variety.most_flops);
    } catch (const UsageError&) {
      return false;
    }
  };
  double low = 0;
  double high = shares.size() == 1 ? 30 : 40;
  while (high - low > 0.01) {
    const double middle = (low + high) / 2;
    (too_large(middle) ? high : low) = middle;
  }
  Case item = case_at(low);
  if (!fits(item.problem, 2 * std::max(bytes, least_bytes), variety.most_flops))
    throw UsageError("no shape of that size suits these options");
  item.subviews = variety.awkward && dice.below(4) == 0;
  if (item.subviews) item.name += "/subviews";
  return item;
}

}  // namespace

Case case_of_shape(CompareArguments arguments, const std::string& shape) {
  arguments.shapes = {shape};
  arguments.backends.clear();
  arguments.suite = arguments.size = arguments.seed = arguments.random = "";
  arguments.filters.clear();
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
  // A search needs more rows than neighbours.
  const auto k = arguments.options.find("k");
  const double neighbours = k == arguments.options.end() ? 0 : std::strtod(k->second.c_str(), nullptr);
  Index least = 16;
  while (double(least) <= neighbours && least < Index{1} << 30) least *= 2;
  for (Index size = least; size <= Index{1} << 30; size *= 2) {
    const Problem problem = case_of_shape(arguments, shape_at(pattern, size)).problem;
    if (!sizes.empty() && !fits(problem, most_bytes, flops_per_byte * most_bytes)) break;
    if (fewest_bytes(problem) < 3 * last_bytes) continue;
    last_bytes = fewest_bytes(problem);
    sizes.push_back(size);
  }
  return sizes;
}

std::vector<Case> random_cases(const CompareArguments& arguments, const Variety& variety) {
  if (arguments.operation.empty() && !arguments.options.empty()) {
    throw UsageError(dashed(arguments.options.begin()->first) + " needs an operation");
  }
  const Index count = parse_count(arguments.random, "--random", most_random_cases);
  if (count == 0) throw UsageError("--random needs at least one shape");
  Dice dice(arguments.seed.empty() ? 1 : parse_count(arguments.seed, "--seed", std::numeric_limits<Index>::max()));
  const std::vector<Operation>& operations = all_operations();
  std::vector<Case> cases;
  for (std::size_t i = 0; i < std::size_t(count); ++i) {
    CompareArguments drawn = arguments;
    if (drawn.operation.empty()) drawn.operation = operations[i % operations.size()].name;
    // An operation may refuse some combinations of options and extents.
    constexpr int attempts = 100;
    for (int attempt = 1; cases.size() == i; ++attempt) {
      try {
        cases.push_back(draw_case(drawn, dice, variety));
      } catch (const UsageError&) {
        if (attempt == attempts) throw;
      }
    }
  }
  return cases;
}

}  // namespace gridstride::program
