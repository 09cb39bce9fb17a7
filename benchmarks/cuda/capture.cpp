// Records a call as a CUDA graph and reads its kernel nodes. The driver's interface is used for that, because the
// runtime's cannot describe kernels that another library, such as cuBLAS, has loaded.
#include "harness/capture.hpp"

#include <cuda.h>

#include "cuda/runtime.hpp"

namespace gridstride::program {
namespace {

using Graph = std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)>;

void check_driver(CUresult status, const char* what) {
  if (status == CUDA_SUCCESS) return;
  const char* reason = nullptr;
  cuGetErrorString(status, &reason);
  throw std::runtime_error(std::string(what) + " failed: " + (reason != nullptr ? reason : "unknown CUDA error"));
}

Graph record(const Call& call) {
  // Kokkos 4 calls cudaMalloc for no bytes in each team launch, which the stricter modes forbid.
  check_cuda(cudaStreamBeginCapture(timed_stream(), cudaStreamCaptureModeRelaxed), "starting a CUDA graph");
  cudaGraph_t graph = nullptr;
  try {
    call();
  } catch (...) {
    if (cudaStreamEndCapture(timed_stream(), &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check_cuda(cudaStreamEndCapture(timed_stream(), &graph), "recording the call as a CUDA graph");
  return {graph, cudaGraphDestroy};
}

LaunchedKernel describe_node(CUgraphNode node) {
  CUDA_KERNEL_NODE_PARAMS launch{};
  check_driver(cuGraphKernelNodeGetParams(node, &launch), "reading a launch");
  CUfunction function = launch.func;
  if (function == nullptr) check_driver(cuKernelGetFunction(&function, launch.kern), "finding a kernel");
  const char* symbol = nullptr;
  check_driver(cuFuncGetName(&symbol, function), "reading a kernel's name");
  const auto get = [function](CUfunction_attribute attribute) {
    int value = 0;
    check_driver(cuFuncGetAttribute(&value, attribute, function), "reading a kernel's attributes");
    return value;
  };

  LaunchedKernel kernel{symbol,
                        {.registers = get(CU_FUNC_ATTRIBUTE_NUM_REGS),
                         .static_shared = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                         .local_bytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                         .max_threads = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)},
                        {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                        {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
                        launch.sharedMemBytes};
  const int threads = int(launch.blockDimX * launch.blockDimY * launch.blockDimZ);
  check_driver(cuOccupancyMaxActiveBlocksPerMultiprocessor(&kernel.driver_active_blocks, function, threads,
                                                           launch.sharedMemBytes),
               "asking for a kernel's occupancy");
  return kernel;
}

}  // namespace

std::vector<LaunchedKernel> capture_launches(const Call& call) {
  const Graph graph = record(call);
  std::size_t count = 0;
  check_driver(cuGraphGetNodes(graph.get(), nullptr, &count), "counting a graph's nodes");
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) check_driver(cuGraphGetNodes(graph.get(), nodes.data(), &count), "listing a graph's nodes");

  std::vector<LaunchedKernel> kernels;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type{};
    check_driver(cuGraphNodeGetType(node, &type), "reading a graph node");
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) kernels.push_back(describe_node(node));
  }
  return kernels;
}

}  // namespace gridstride::program
