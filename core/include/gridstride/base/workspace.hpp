// Device memory that calls borrow, kept between calls so that the steady state never allocates.
#pragma once

#include <gridstride/base/config.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace gridstride::detail {

class Workspace {
 public:
  /// Returns memory aligned to a cache line at least, or throws.
  using Allocate = std::function<std::shared_ptr<void>(std::size_t bytes)>;

  explicit Workspace(Allocate allocate) : allocate_(std::move(allocate)) {}

  /// Hands back, when it ends, all that was taken during its life. Work is ordered, so the next user may have it.
  class Scope {
   public:
    Scope(Workspace& workspace, const char* call) : workspace_(workspace), taken_(workspace.taken_) {
      if (taken_ == 0) workspace.call_ = call;
    }
    ~Scope() { workspace_.taken_ = taken_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Workspace& workspace_;
    std::size_t taken_;
  };

  /// Uninitialised room for `count` values. Throws Error when memory is exhausted.
  template <class T>
  T* take(Index count) {
    return static_cast<T*>(take_bytes(count, sizeof(T)));
  }

  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Slot {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
  };

  void* take_bytes(Index count, std::size_t size);

  Allocate allocate_;
  std::vector<Slot> slots_;  // A call's n-th request always lands in slot n.
  std::size_t taken_ = 0;
  const char* call_ = "";
};

}  // namespace gridstride::detail
