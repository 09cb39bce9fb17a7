#include <gridstride/native/block.cuh>

namespace gridstride::native {
namespace {

__global__ void do_nothing() {}

}  // namespace

int compiled_architecture(const Queue& queue) {
  cudaFuncAttributes attributes{};
  check(queue, cudaFuncGetAttributes(&attributes, do_nothing));
  return attributes.ptxVersion;
}

}  // namespace gridstride::native
