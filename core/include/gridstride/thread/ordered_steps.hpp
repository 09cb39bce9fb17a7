// Min-plus and max-plus on the bits of floats, for GPUs.
//
// Hopper takes the minimum of three integers in one instruction, but of only two floats, so this costs 1.5 instructions
// a pair instead of 2. Floats of one sign order as their bits do, the negative ones in reverse. That gives two exact
// cases, both without NaN (for the minimum; the maximum mirrors them):
//   one_sign  no operand is negative, so the least signed bits are the least sum;
//   winning   the running result is already negative, so only negative sums matter, and the greatest unsigned bits are
//             the least of them. If there is none, the state is some other sum, which the merge discards.
#pragma once

#include <gridstride/base/exponentials.hpp>
#include <gridstride/ops/semirings.hpp>
#include <gridstride/thread/watch.hpp>

namespace gridstride::detail {

/// Not a derived type, which may have a step of its own.
template <class Op, class T>
concept HasOrderedSteps = std::same_as<T, float> &&
    (std::same_as<Op, MinPlus> || std::same_as<Op, MaxPlus> || std::same_as<Op, PathSum>);

enum class Ordering { plain, one_sign, winning };

template <bool Minimum, Ordering Case>
struct OrderedStep {
  using Bits = std::conditional_t<Minimum == (Case == Ordering::one_sign), std::int32_t, std::uint32_t>;

  GRIDSTRIDE_FUNCTION static Bits pick(Bits x, Bits y, Bits z) {
    constexpr bool least = Case == Ordering::one_sign;
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_signed_v<Bits>) {
      return least ? __vimin3_s32(x, y, z) : __vimax3_s32(x, y, z);
    } else {
      return least ? __vimin3_u32(x, y, z) : __vimax3_u32(x, y, z);
    }
#else
    return least ? gridstride::min(gridstride::min(x, y), z) : gridstride::max(gridstride::max(x, y), z);
#endif
  }

  template <class V>
  GRIDSTRIDE_FUNCTION V step_twice(V best, V a, V b, V next_a, V next_b) const {
    const auto pick_floats = [](auto... x) { return bits_as<float>(pick(bits_as<Bits>(x)...)); };
    return lanewise(pick_floats, best, a + b, next_a + next_b);
  }
};

/// How a tile may start.
template <class Op>
GRIDSTRIDE_FUNCTION Ordering first_ordering(const Watch<float>& watch) {
  const bool mixed = watch.saw(Op::seeks_minimum ? Seen::negative : Seen::positive);
  return watch.saw(Seen::unusual) || mixed ? Ordering::plain : Ordering::one_sign;
}

template <class Op>
GRIDSTRIDE_FUNCTION bool has_winning_sign(float total) {
  return Op::seeks_minimum ? total < 0 : total > 0;
}

}  // namespace gridstride::detail
