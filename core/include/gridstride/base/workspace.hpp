// Device memory that calls borrow, kept between calls so that the steady state never allocates.
//
// Requests form a stack. They are cut from one block while they fit in it. Past its end, a call's n-th request lands
// in slot n, which grows on demand.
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
  /// Whether work is being recorded in a graph.
  using IsCapturing = std::function<bool()>;

  Workspace(Allocate allocate, IsCapturing is_capturing);

  /// Hands back, when it ends, all that was taken during its life. Work is ordered, so the next user may have it.
  class Scope {
   public:
    Scope(Workspace& workspace, const char* call);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Workspace& workspace_;
    std::size_t taken_;
    std::size_t depth_;
  };

  /// Uninitialised room for `count` values. Throws Error when memory is exhausted.
  template <class T>
  T* take(Index count) {
    return static_cast<T*>(take_bytes(count, sizeof(T)));
  }

  [[nodiscard]] std::size_t bytes() const;
  void reserve(std::size_t bytes);
  void supply(std::shared_ptr<void> memory, std::size_t bytes);
  void release();

  /// Runs `calls` as a rehearsal, and returns the size of a block that holds all that they take.
  std::size_t rehearse(const std::function<void()>& calls);
  /// In a rehearsal no memory stands behind what is taken, so nothing may be launched.
  [[nodiscard]] bool rehearsing() const { return rehearsing_; }

  /// Whether the call in progress is being recorded in a graph.
  [[nodiscard]] bool capturing() const { return capturing_; }
  /// Throws Error if it is.
  void refuse_capture(const char* because) const;

 private:
  struct Piece {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
    bool in_graph = false;
  };

  void* take_bytes(Index count, std::size_t size);
  void grow(Piece& piece, std::size_t bytes);
  void drop(Piece& piece);
  void drop_all();

  Allocate allocate_;
  IsCapturing is_capturing_;
  Piece block_;
  std::vector<Piece> slots_;
  std::vector<Piece> kept_for_graphs_;  // Outgrown, but a graph may still be replayed on them.
  std::size_t taken_ = 0;               // Requests on the stack.
  std::size_t depth_ = 0;               // Their bytes.
  std::size_t deepest_ = 0;
  int scopes_ = 0;
  bool supplied_ = false;
  bool rehearsing_ = false;
  bool capturing_ = false;
  const char* call_ = "";
};

}  // namespace gridstride::detail
