// What an application does around the calls: it manages the workspace, and captures graphs.
#pragma once

#include "support/session.hpp"

namespace suite {

std::size_t workspace_for(const Session& session, const std::function<void()>& calls);
void reserve_workspace(const Session& session, std::size_t bytes);
void use_workspace(const Session& session, std::byte* memory, std::size_t bytes);
void release_workspace(const Session& session);

// What `calls` enqueue on a GPU session's private stream, as a CUDA graph. Throws what they throw, and
// std::runtime_error if CUDA has given the capture up.
class Graph {
 public:
  Graph(const Session& session, const std::function<void()>& calls);

  void replay() const;

  int kernels = 0;
  int labelled_kernels = 0;  // launched while Kokkos Tools was being shown a `gridstride::` kernel
  int other_nodes = 0;       // that allocate or call the host

 private:
  const Session& session_;
  std::shared_ptr<void> executable_;
};

}  // namespace suite
