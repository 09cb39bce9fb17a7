#include <gridstride/base/error.hpp>
#include <gridstride/base/workspace.hpp>

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

namespace gridstride::detail {
namespace {

constexpr std::size_t block_alignment = 64;  // What Kokkos gives a View on the host.
constexpr std::size_t granule = 256;         // Requests keep whatever alignment the block has, up to this.
constexpr std::size_t most_bytes = std::numeric_limits<std::size_t>::max() / 4;

}  // namespace

Workspace::Workspace(Allocate allocate, IsCapturing is_capturing)
    : allocate_(std::move(allocate)), is_capturing_(std::move(is_capturing)) {}

Workspace::Scope::Scope(Workspace& workspace, const char* call)
    : workspace_(workspace), taken_(workspace.taken_), depth_(workspace.depth_) {
  if (workspace.scopes_++ > 0) return;
  workspace.call_ = call;
  workspace.capturing_ = !workspace.rehearsing_ && workspace.is_capturing_();
}

Workspace::Scope::~Scope() {
  workspace_.taken_ = taken_;
  workspace_.depth_ = depth_;
  --workspace_.scopes_;
}

std::size_t Workspace::bytes() const {
  std::size_t total = block_.bytes;
  for (const Piece& piece : slots_) total += piece.bytes;
  for (const Piece& piece : kept_for_graphs_) total += piece.bytes;
  return total;
}

void Workspace::reserve(std::size_t bytes) {
  const Scope scope(*this, "reserve_workspace");
  if (!supplied_ && bytes <= block_.bytes) return;
  refuse_capture("it allocates");
  drop_all();
  grow(block_, bytes);
}

void Workspace::supply(std::shared_ptr<void> memory, std::size_t bytes) {
  const Scope scope(*this, "use_workspace");
  refuse_capture("it frees memory");
  if (const std::size_t excess = reinterpret_cast<std::uintptr_t>(memory.get()) % block_alignment; excess != 0) {
    throw Error(call_, "memory starts " + std::to_string(excess) + " bytes past a multiple of " +
                           std::to_string(block_alignment) + " but must start on one");
  }
  drop_all();
  block_ = {std::move(memory), bytes};
  supplied_ = true;
}

void Workspace::release() {
  const Scope scope(*this, "release_workspace");
  refuse_capture("it frees memory");
  drop_all();
  kept_for_graphs_.clear();
}

std::size_t Workspace::rehearse(const std::function<void()>& calls) {
  if (rehearsing_) throw Error("workspace_for", "it cannot be called from within itself");
  rehearsing_ = true;
  deepest_ = 0;
  try {
    calls();
  } catch (...) {
    rehearsing_ = false;
    throw;
  }
  rehearsing_ = false;
  return deepest_;
}

void Workspace::refuse_capture(const char* because) const {
  if (capturing_) throw Error(call_, std::string("this cannot be captured in a graph, because ") + because);
}

void* Workspace::take_bytes(Index count, std::size_t size) {
  std::size_t wanted = 0;
  if (__builtin_mul_overflow(count, size, &wanted) || wanted > most_bytes || depth_ > most_bytes) {
    throw Error(call_, "out of memory: the workspace needs " + std::to_string(count) + " more values of " +
                           std::to_string(size) + " bytes");
  }
  const std::size_t start = depth_;
  const std::size_t place = taken_++;
  depth_ += round_up(wanted, granule);
  deepest_ = std::max(deepest_, depth_);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): planners look at an address only for its alignment.
  if (rehearsing_) return reinterpret_cast<void*>(granule + start);
  if (wanted == 0) return nullptr;
  if (depth_ <= block_.bytes) {
    block_.in_graph |= capturing_;
    return static_cast<char*>(block_.memory.get()) + start;
  }
  if (supplied_) {
    throw Error(call_, "out of memory: the supplied workspace has " + std::to_string(block_.bytes) +
                           " bytes but the call needs at least " + std::to_string(depth_));
  }
  slots_.resize(std::max(slots_.size(), place + 1));
  Piece& slot = slots_[place];
  if (slot.bytes < wanted) {
    refuse_capture("the workspace would have to grow; run the call once before the capture");
    // Small slots double, so that slowly growing problems do not allocate on every call.
    constexpr std::size_t doubling_limit = std::size_t{1} << 24;
    grow(slot, std::max(wanted, std::min(2 * slot.bytes, doubling_limit)));
  }
  slot.in_graph |= capturing_;
  return slot.memory.get();
}

void Workspace::grow(Piece& piece, std::size_t bytes) {
  const auto refusal = [&] {
    return Error(call_, "out of memory: the workspace holds " + std::to_string(this->bytes()) + " bytes and needs " +
                            std::to_string(bytes) + " more");
  };
  if (bytes > most_bytes) throw refusal();
  drop(piece);
  try {
    piece = {allocate_(bytes), bytes};
  } catch (const std::exception&) {
    throw refusal();
  }
}

void Workspace::drop(Piece& piece) {
  if (piece.in_graph) kept_for_graphs_.push_back(piece);
  piece = {};
}

void Workspace::drop_all() {
  drop(block_);
  for (Piece& slot : slots_) drop(slot);
  supplied_ = false;
}

}  // namespace gridstride::detail
