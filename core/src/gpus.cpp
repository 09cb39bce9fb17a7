#include <gridstride/plan/gpus.hpp>

#if GRIDSTRIDE_HAS_TOOLKIT
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>

// cuda.h renames many functions to versioned ones, so the name is expanded before it is quoted.
#define GRIDSTRIDE_QUOTE(name) #name
#define GRIDSTRIDE_DRIVER(name) (DriverFunction<decltype(name)>{GRIDSTRIDE_QUOTE(name)})

namespace gridstride {
namespace {

constexpr const char* subject = "gpus";

void* driver_symbol(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) throw ToolkitError(subject, "there is no NVIDIA driver (libcuda.so.1 cannot be loaded)");
  void* symbol = dlsym(driver, name);
  if (symbol == nullptr) throw ToolkitError(subject, std::string("the NVIDIA driver is too old: it lacks ") + name);
  return symbol;
}

template <class Signature>
struct DriverFunction;

template <class... Parameters>
struct DriverFunction<CUresult(Parameters...)> {
  const char* name;

  CUresult unchecked(Parameters... arguments) const {
    return reinterpret_cast<CUresult (*)(Parameters...)>(driver_symbol(name))(arguments...);
  }

  void operator()(Parameters... arguments) const { check(unchecked(arguments...)); }

  void check(CUresult status) const {
    if (status == CUDA_SUCCESS) return;
    const char* reason = nullptr;
    GRIDSTRIDE_DRIVER(cuGetErrorString).unchecked(status, &reason);
    throw ToolkitError(subject, std::string(name) + " failed: " +
                                    (reason != nullptr ? reason : "CUDA error " + std::to_string(status)));
  }
};

CUdevice open_device(const char* call, int index) {
  if (const int count = gpu_count(); index < 0 || index >= count) {
    throw Error(call, "there is no GPU " + std::to_string(index) + "; the driver shows " + std::to_string(count));
  }
  CUdevice device = 0;
  GRIDSTRIDE_DRIVER(cuDeviceGet)(&device, index);
  return device;
}

/// Runs `undo` when the result ends.
template <class Undo>
std::shared_ptr<void> on_exit(Undo undo) {
  return {nullptr, [undo](void*) { undo(); }};
}

}  // namespace

int gpu_count() {
  const auto start = GRIDSTRIDE_DRIVER(cuInit);
  const CUresult status = start.unchecked(0);
  if (status == CUDA_ERROR_NO_DEVICE) return 0;
  start.check(status);
  int count = 0;
  GRIDSTRIDE_DRIVER(cuDeviceGetCount)(&count);
  return count;
}

GpuFacts describe_gpu(int index) {
  const CUdevice device = open_device("describe_gpu", index);
  const auto get = [device](CUdevice_attribute attribute) {
    int value = 0;
    GRIDSTRIDE_DRIVER(cuDeviceGetAttribute)(&value, attribute, device);
    return value;
  };
  std::array<char, 256> name{};
  GRIDSTRIDE_DRIVER(cuDeviceGetName)(name.data(), static_cast<int>(name.size()) - 1, device);
  std::size_t memory_bytes = 0;
  GRIDSTRIDE_DRIVER(cuDeviceTotalMem)(&memory_bytes, device);

  const LaunchLimits limits{
      .architecture =
          10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .warp = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .threads_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .threads_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .block = {get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .grid = {get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
               get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      .registers_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .registers_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .shared_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .shared_per_block_opt_in = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .shared_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .reserved_shared = get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)};
  // Clocks are in kHz, the bus is in bits, and memory transfers twice a cycle.
  const double transfers = 2e3 * get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  return {.name = name.data(),
          .multiprocessors = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .blocks_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
          .limits = limits,
          .memory_bytes = static_cast<Index>(memory_bytes),
          .l2_bytes = get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .clock_hz = 1e3 * get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
          .theoretical_bandwidth = transfers * get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8};
}

double measure_gpu_bandwidth(int index) {
  const CUdevice device = open_device("measure_gpu_bandwidth", index);
  CUcontext context = nullptr;
  GRIDSTRIDE_DRIVER(cuDevicePrimaryCtxRetain)(&context, device);
  const auto retained = on_exit([device] { GRIDSTRIDE_DRIVER(cuDevicePrimaryCtxRelease).unchecked(device); });
  GRIDSTRIDE_DRIVER(cuCtxPushCurrent)(context);
  const auto pushed = on_exit([&context] { GRIDSTRIDE_DRIVER(cuCtxPopCurrent).unchecked(&context); });

  std::size_t free = 0;
  std::size_t total = 0;
  GRIDSTRIDE_DRIVER(cuMemGetInfo)(&free, &total);
  constexpr std::size_t page = std::size_t{2} << 20;
  const std::size_t bytes = std::clamp(free / 8 / page * page, page, std::size_t{2} << 30);
  CUdeviceptr memory = 0;
  GRIDSTRIDE_DRIVER(cuMemAlloc)(&memory, 2 * bytes);
  const auto allocated = on_exit([memory] { GRIDSTRIDE_DRIVER(cuMemFree).unchecked(memory); });
  GRIDSTRIDE_DRIVER(cuMemsetD8)(memory, 1, 2 * bytes);

  // Several copies to a wait, so that the host's clock serves. The median passes over the first, cold run.
  constexpr int copies = 4;
  std::array<double, 9> seconds{};
  for (double& run : seconds) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < copies; ++i) GRIDSTRIDE_DRIVER(cuMemcpyDtoDAsync)(memory + bytes, memory, bytes, nullptr);
    GRIDSTRIDE_DRIVER(cuStreamSynchronize)(nullptr);
    run = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return 2.0 * copies * static_cast<double>(bytes) / seconds[seconds.size() / 2];
}

}  // namespace gridstride
#else
namespace gridstride {

int gpu_count() { detail::refuse_without_toolkit("gpu_count"); }
GpuFacts describe_gpu(int) { detail::refuse_without_toolkit("describe_gpu"); }
double measure_gpu_bandwidth(int) { detail::refuse_without_toolkit("measure_gpu_bandwidth"); }

}  // namespace gridstride
#endif
