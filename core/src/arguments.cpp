#include <gridstride/base/arguments.hpp>
#include <gridstride/base/error.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace gridstride::detail {
namespace {

std::string shape_text(std::span<const Index> extents) {
  if (extents.empty()) return "a scalar";
  if (extents.size() == 1) return "of length " + std::to_string(extents[0]);
  std::string text;
  for (const Index extent : extents) text.append(text.empty() ? "" : " x ").append(std::to_string(extent));
  return text;
}

bool is_empty(const Argument& argument) { return std::ranges::count(argument.extent, 0) > 0; }

Index first_byte(const Argument& argument) {
  return static_cast<Index>(reinterpret_cast<std::uintptr_t>(argument.data));
}

Index last_byte(const Argument& argument) {
  Index elements = 1;
  for (int d = 0; d < argument.rank; ++d) elements += (argument.extent[d] - 1) * argument.stride[d];
  return first_byte(argument) + elements * argument.element_bytes - 1;
}

/// Any multiple of `stride` from 0 to `most`.
struct Term {
  Index stride;
  Index most;
};

/// Whether the terms, largest stride first, can add up to a value in [low, high].
bool can_reach(std::span<const Term> terms, Index low, Index high) {
  if (high < 0) return false;
  if (terms.empty()) return low <= 0;
  Index divisor = terms[0].stride;
  Index rest = 0;
  for (const Term& term : terms.subspan(1)) {
    divisor = std::gcd(divisor, term.stride);
    rest += term.stride * term.most;
  }
  if (high / divisor * divisor < low) return false;
  const auto [stride, most] = terms[0];
  for (Index n = ceil_div(std::max<Index>(low - rest, 0), stride); n <= std::min(most, high / stride); ++n) {
    if (can_reach(terms.subspan(1), low - n * stride, high - n * stride)) return true;
  }
  return false;
}

// Exact, because blocks or columns of one matrix interleave in memory without sharing an element.
bool share_bytes(const Argument& a, const Argument& b) {
  if (is_empty(a) || is_empty(b) || last_byte(a) < first_byte(b) || last_byte(b) < first_byte(a)) return false;
  // Walking forward from a's first byte and backward from b's last, the two must meet.
  std::vector<Term> terms;
  for (const Argument* argument : {&a, &b}) {
    for (int d = 0; d < argument->rank; ++d) {
      const Term term{argument->stride[d] * argument->element_bytes, argument->extent[d] - 1};
      if (term.stride == 0 || term.most == 0) continue;
      const auto same = std::ranges::find(terms, term.stride, &Term::stride);
      if (same == terms.end()) {
        terms.push_back(term);
      } else {
        same->most += term.most;
      }
    }
  }
  std::ranges::sort(terms, std::greater<>(), &Term::stride);
  const Index gap = last_byte(b) - first_byte(a);
  return can_reach(terms, gap - (a.element_bytes + b.element_bytes - 2), gap);
}

bool repeats_elements(const Argument& array) {
  if (is_empty(array)) return false;
  for (int d = 0; d < array.rank; ++d) {
    if (array.extent[d] == 1) continue;
    // A stride that clears all the smaller ones, as in every ordinary layout, cannot be the cause.
    Index below = 0;
    for (int e = 0; e < array.rank; ++e) {
      if (e != d && array.stride[e] <= array.stride[d]) below += (array.extent[e] - 1) * array.stride[e];
    }
    if (array.stride[d] > below) continue;
    Argument first_slice = array;
    Argument later_slices = array;
    first_slice.extent[d] = 1;
    later_slices.extent[d] -= 1;
    later_slices.data = static_cast<const char*>(array.data) + array.stride[d] * array.element_bytes;
    if (share_bytes(first_slice, later_slices)) return true;
  }
  return false;
}

}  // namespace

std::string describe(const Argument& argument) {
  return std::string(argument.name) + " is " + shape_text(std::span(argument.extent).first(argument.rank));
}

void require_at_least(const char* call, const char* name, Index value, Index least) {
  if (value >= least) return;
  throw Error(call, name + (" is " + std::to_string(value)) + " but must be at least " + std::to_string(least));
}

void require_shape(const char* call, const Argument& argument, std::initializer_list<Index> extents,
                   std::initializer_list<Argument> because) {
  if (std::ranges::equal(std::span(argument.extent).first(argument.rank), extents)) return;
  std::string reason = describe(argument) + " but must be " + shape_text(std::span(extents.begin(), extents.size()));
  const char* joint = ", since ";
  for (const Argument& other : because) {
    reason += joint + describe(other);
    joint = " and ";
  }
  throw Error(call, reason);
}

void require_apart(const char* call, const Argument& output, std::initializer_list<Argument> others) {
  if (repeats_elements(output)) {
    throw Error(call, describe(output) + " with strides " + shape_text(std::span(output.stride).first(output.rank)) +
                          ", so it overlaps itself");
  }
  for (const Argument& other : others) {
    if (share_bytes(output, other)) {
      throw Error(call, std::string(output.name) + " overlaps " + other.name + " in memory (" + describe(output) +
                            ", " + describe(other) + ")");
    }
  }
}

bool same_elements(const Argument& a, const Argument& b) {
  if (a.data != b.data || a.element_bytes != b.element_bytes || a.extent != b.extent) return false;
  for (int d = 0; d < max_rank; ++d) {
    if (a.extent[d] > 1 && a.stride[d] != b.stride[d]) return false;
  }
  return true;
}

}  // namespace gridstride::detail
