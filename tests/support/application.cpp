#include "support/application.hpp"

#include <exception>
#include <string_view>

#include <gridstride/wrap.hpp>

#include "support/cuda_status.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite {

std::size_t workspace_for(const Session& session, const std::function<void()>& calls) {
  return with_context(session, [&](auto& context) -> std::size_t { return context.workspace_for(calls); });
}

void reserve_workspace(const Session& session, std::size_t bytes) {
  with_context(session, [&](auto& context) { context.reserve_workspace(bytes); });
}

void use_workspace(const Session& session, std::byte* memory, std::size_t bytes) {
  with_context(session, [&](auto& context) {
    context.use_workspace(gridstride::wrap_vector(context, reinterpret_cast<char*>(memory), static_cast<Index>(bytes)));
  });
}

void release_workspace(const Session& session) {
  with_context(session, [](auto& context) { context.release_workspace(); });
}

#ifdef KOKKOS_ENABLE_CUDA
namespace {

cudaStream_t stream_of(const Session& session) { return static_cast<cudaStream_t>(session.state().stream.get()); }

int count_nodes(cudaGraph_t graph, const std::function<bool(cudaGraphNodeType)>& wanted) {
  std::size_t count = 0;
  require(cudaGraphGetNodes(graph, nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) require(cudaGraphGetNodes(graph, nodes.data(), &count));
  int found = 0;
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    require(cudaGraphNodeGetType(node, &type));
    found += static_cast<int>(wanted(type));
  }
  return found;
}

int count_kernels(cudaGraph_t graph) {
  return count_nodes(graph, [](cudaGraphNodeType type) { return type == cudaGraphNodeTypeKernel; });
}

// The graph being captured, and how it grew under the library's labels.
cudaGraph_t growing = nullptr;
int kernels_under_labels = 0;
int open_labels = 0;

void begin_kernel(const char* label, std::uint32_t /*device*/, std::uint64_t* ours) {
  *ours = static_cast<std::uint64_t>(std::string_view(label).starts_with("gridstride::"));
  if (*ours != 0 && open_labels++ == 0) kernels_under_labels -= count_kernels(growing);
}

void end_kernel(std::uint64_t ours) {
  if (ours != 0 && --open_labels == 0) kernels_under_labels += count_kernels(growing);
}

}  // namespace

Graph::Graph(const Session& session, const std::function<void()>& calls) : session_(session) {
  namespace tools = Kokkos::Tools::Experimental;
  // The strictest mode: allocating or waiting anywhere in the process ends the capture.
  require(cudaStreamBeginCapture(stream_of(session), cudaStreamCaptureModeGlobal));
  kernels_under_labels = open_labels = 0;
  const tools::EventSet previous = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(begin_kernel);
  tools::set_end_parallel_for_callback(end_kernel);
  std::exception_ptr failure;
  try {
    cudaStreamCaptureStatus status{};
    require(cudaStreamGetCaptureInfo(stream_of(session), &status, nullptr, &growing));
    calls();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  tools::set_callbacks(previous);
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream_of(session), &graph);
  cudaGetLastError();  // Later tests must not inherit a failure.
  require(ended);
  const std::shared_ptr<CUgraph_st> owner(graph, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);

  kernels = count_kernels(graph);
  labelled_kernels = kernels_under_labels;
  other_nodes = count_nodes(
      graph, [](cudaGraphNodeType type) { return type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeHost; });
  cudaGraphExec_t executable = nullptr;
  require(cudaGraphInstantiate(&executable, graph, 0));
  executable_ = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy);
}

void Graph::replay() const {
  require(cudaGraphLaunch(static_cast<cudaGraphExec_t>(executable_.get()), stream_of(session_)));
}
#else
Graph::Graph(const Session& session, const std::function<void()>& /*calls*/) : session_(session) { replay(); }

void Graph::replay() const { throw std::logic_error(session_.backend().name + " has no graphs"); }
#endif

}  // namespace suite
