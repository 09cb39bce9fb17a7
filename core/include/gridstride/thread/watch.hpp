// What packing noticed about the operands, which lets the main kernel take cheaper steps where they are safe.
#pragma once

#include <gridstride/ops/usual_values.hpp>

namespace gridstride::detail {

enum class Seen { unusual, negative, positive };
inline constexpr int seen_kinds = 3;

/// A flag is raised by storing the call's stamp in it, so nobody has to lower it. A stale one only costs speed.
template <class T>
struct Watch {
  unsigned* flags = nullptr;  // Null if the operation does not care.
  unsigned stamp = 0;
  UsualValues<T> usual = {};

  GRIDSTRIDE_FUNCTION unsigned inspect(T x) const {
    return unsigned{!usual.contains(x)} | unsigned{x < 0} << 1 | unsigned{x > 0} << 2;
  }

  GRIDSTRIDE_FUNCTION void report(unsigned seen) const {
    for (int kind = 0; kind < seen_kinds; ++kind) {
      if ((seen >> kind & 1) == 0 || is_raised(kind)) continue;
#if defined(GRIDSTRIDE_DEVICE_PASS)
      flags[kind] = stamp;
#else
      __atomic_store_n(flags + kind, stamp, __ATOMIC_RELAXED);
#endif
    }
  }

  /// Covers earlier launches, and what this block reported before a barrier. Without a watch, anything may have been
  /// seen.
  GRIDSTRIDE_FUNCTION bool saw(Seen kind) const { return flags == nullptr || is_raised(static_cast<int>(kind)); }

  GRIDSTRIDE_FUNCTION bool is_raised(int kind) const {
#if defined(GRIDSTRIDE_DEVICE_PASS)
    return flags[kind] == stamp;
#else
    return __atomic_load_n(flags + kind, __ATOMIC_RELAXED) == stamp;
#endif
  }
};

}  // namespace gridstride::detail
