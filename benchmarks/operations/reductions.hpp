// What --op means to the references and to the library.
#pragma once

#include <gridstride/ops/reductions.hpp>

#include "harness/check.hpp"

namespace gridstride::program {

enum class Reducer { sum, min, max, mean };

inline Reducer reducer_of(const Problem& problem) {
  const std::string& op = problem.options.at("op");
  return op == "min" ? Reducer::min : op == "max" ? Reducer::max : op == "mean" ? Reducer::mean : Reducer::sum;
}

template <std::floating_point T>
double tolerance_of(Reducer op) {
  return op == Reducer::min || op == Reducer::max ? 0 : sum_tolerance<T>;
}

// The right result for term(0) to term(terms - 1).
template <std::floating_point T, std::invocable<Index> Term>
Expected reduced(Reducer op, Index terms, const Term& term) {
  if (op == Reducer::min || op == Reducer::max) {
    const double sign = op == Reducer::max ? 1 : -1;
    return relative_to_itself(sign * fold<Largest>(terms, [&](Index j) { return sign * term(j); }).value());
  }
  const Total total = fold<Total>(terms, term);
  return total.expected<T>(terms, op == Reducer::mean ? double(terms) : 1);
}

// Calls f with the library's reduction.
template <class F>
void with_reduction(const Problem& problem, const F& f) {
  const Reducer op = reducer_of(problem);
  if (op == Reducer::sum) f(Sum{});
  if (op == Reducer::min) f(Min{});
  if (op == Reducer::max) f(Max{});
  if (op == Reducer::mean) f(Mean{});
}

}  // namespace gridstride::program
