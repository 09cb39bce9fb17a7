// A libcuda.so.1 for tests of `devices`. It shows as many GPUs as STAND_IN_GPUS says; the second has no free memory.
#include <cuda.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>

namespace {

int current_device = 0;

int device_count() {
  const char* text = std::getenv("STAND_IN_GPUS");
  return text == nullptr ? 0 : int(std::strtol(text, nullptr, 10));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) { return device_count() > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }

CUresult cuGetErrorString(CUresult status, const char** text) {
  *text = status == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = device_count();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int index) {
  *device = index;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, std::size_t(size), "Stand-in %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) {
  *bytes = std::size_t{80} << 30;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  static const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},  {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 6},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 82},     {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},          {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2'000'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 4096}};
  *value = values.contains(attribute) ? values.at(attribute) : 1024;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice device) {
  current_device = device;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = std::size_t{80} << 30;
  return CUDA_SUCCESS;
}

// Copies 1000 GB a second, which reads and writes 2000.
CUresult cuMemcpyDtoDAsync(CUdeviceptr, CUdeviceptr, std::size_t bytes, CUstream) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(bytes / 1000));
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr*, std::size_t) { return current_device == 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY; }
CUresult cuMemFree(CUdeviceptr) { return CUDA_SUCCESS; }
CUresult cuMemsetD8(CUdeviceptr, unsigned char, std::size_t) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext*) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
