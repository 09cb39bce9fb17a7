#include <gridstride/base/error.hpp>
#include <gridstride/base/workspace.hpp>

#include <algorithm>
#include <limits>
#include <string>

namespace gridstride::detail {

std::size_t Workspace::bytes() const {
  std::size_t total = 0;
  for (const Slot& slot : slots_) total += slot.bytes;
  return total;
}

void* Workspace::take_bytes(Index count, std::size_t size) {
  const auto refusal = [&] {
    return Error(call_, "out of memory: the workspace needs " + std::to_string(count) + " more values of " +
                            std::to_string(size) + " bytes");
  };
  std::size_t wanted = 0;
  if (__builtin_mul_overflow(count, size, &wanted) || wanted > std::numeric_limits<std::size_t>::max() / 4) {
    throw refusal();
  }
  if (taken_ == slots_.size()) slots_.emplace_back();
  Slot& slot = slots_[taken_];
  if (slot.bytes < wanted) {
    // Small slots double, so that slowly growing problems do not allocate on every call.
    constexpr std::size_t doubling_limit = std::size_t{1} << 24;
    wanted = std::max(wanted, std::min(2 * slot.bytes, doubling_limit));
    slot = {};
    try {
      slot = {allocate_(wanted), wanted};
    } catch (const std::exception&) {
      throw refusal();
    }
  }
  ++taken_;
  return slot.memory.get();
}

}  // namespace gridstride::detail
