// On a GPU: what the library works out with no GPU must be what the CUDA runtime says, for every kernel that is built.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <gridstride/plan/gpus.hpp>
#include <gridstride/plan/kernel_file.hpp>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>

#define ASSERT_CUDA(call) ASSERT_STREQ(cudaGetErrorName(call), "cudaSuccess")

namespace gridstride {
namespace {

namespace fs = std::filesystem;

class CudaRuntimeAgreement : public testing::Test {
 protected:
  void SetUp() override {
    int device = 0;
    ASSERT_CUDA(cudaGetDevice(&device));
    ASSERT_CUDA(cudaGetDeviceProperties(&properties_, device));
    gpu_ = describe_gpu(device);
    limits_ = architecture_limits(gpu_.limits.architecture);
    std::string pattern = fs::temp_directory_path() / "gridstride-cubins-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }

  void TearDown() override { fs::remove_all(folder_); }

  // Where the runtime finds no room for a block, the library refuses the launch.
  int our_blocks(const KernelResources& kernel, int threads, Index shared) const {
    try {
      return occupancy(limits_, kernel, threads, shared).active_blocks;
    } catch (const Error&) {
      return 0;
    }
  }

  void compare_kernel(const void* function, const KernelResources& ours) {
    cudaFuncAttributes theirs{};
    ASSERT_CUDA(cudaFuncGetAttributes(&theirs, function));
    ASSERT_EQ(ours.registers, theirs.numRegs);
    ASSERT_EQ(ours.static_shared, Index(theirs.sharedSizeBytes));
    ASSERT_EQ(ours.local_bytes, Index(theirs.localSizeBytes));

    const int most = int(limits_.shared_per_block_opt_in - ours.static_shared);
    ASSERT_CUDA(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    for (const int threads : {1, 32, 64, 96, 100, 128, 192, 256, 288, 384, 512, 768, 1024}) {
      if (threads > theirs.maxThreadsPerBlock) {
        ASSERT_EQ(our_blocks(ours, threads, 0), 0) << threads << " threads";
        continue;
      }
      for (const int shared : {0, 1, 6272, 6273, 16384, 33000, 49152, most / 2, most}) {
        int blocks = -1;
        ASSERT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, std::size_t(shared)));
        ASSERT_EQ(our_blocks(ours, threads, shared), blocks) << threads << " threads, " << shared << " bytes";
        ++comparisons_;
      }
    }
  }

  void compare_cubin(const fs::path& cubin) {
    std::map<std::string, KernelResources> ours;
    for (const CompiledKernel& kernel : read_kernels(cubin)) {
      if (kernel.architecture != limits_.architecture) return;
      ours[kernel.symbol] = kernel.resources;
    }
    if (ours.empty()) return;

    cudaLibrary_t library = nullptr;
    ASSERT_CUDA(cudaLibraryLoadFromFile(&library, cubin.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    unsigned count = 0;
    ASSERT_CUDA(cudaLibraryGetKernelCount(&count, library));
    EXPECT_EQ(count, ours.size()) << cubin;
    for (const auto& [symbol, resources] : ours) {
      SCOPED_TRACE(kernel_name(symbol));
      cudaKernel_t kernel = nullptr;
      ASSERT_CUDA(cudaLibraryGetKernel(&kernel, library, symbol.c_str()));
      compare_kernel(kernel, resources);
      ++kernels_;
    }
    ASSERT_CUDA(cudaLibraryUnload(library));
  }

  void compare_file(const fs::path& file) {
    if (!fs::exists(file)) GTEST_SKIP() << file << " is not here";
    if (std::system("command -v cuobjdump >/dev/null") != 0) GTEST_SKIP() << "cuobjdump is not on PATH";
    setenv("CUBIN_FOLDER", folder_.c_str(), 1);
    setenv("CUBIN_SOURCE", file.c_str(), 1);
    ASSERT_EQ(std::system(R"(cd "$CUBIN_FOLDER" && cuobjdump -xelf all "$CUBIN_SOURCE" >/dev/null)"), 0);
    for (const fs::directory_entry& cubin : fs::directory_iterator(folder_)) compare_cubin(cubin.path());
    std::cout << file.filename() << ": " << kernels_ << " kernels, " << comparisons_ << " launches compared\n";
    EXPECT_GT(kernels_, 100);
  }

  static fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

  cudaDeviceProp properties_{};
  GpuFacts gpu_;
  LaunchLimits limits_;
  fs::path folder_;
  int kernels_ = 0;
  int comparisons_ = 0;
};

TEST_F(CudaRuntimeAgreement, OnTheLimits) {
  EXPECT_EQ(gpu_.name, properties_.name);
  EXPECT_EQ(gpu_.multiprocessors, properties_.multiProcessorCount);
  EXPECT_EQ(gpu_.l2_bytes, properties_.l2CacheSize);
  EXPECT_EQ(limits_.architecture, 10 * properties_.major + properties_.minor);
  EXPECT_EQ(limits_.threads_per_multiprocessor, properties_.maxThreadsPerMultiProcessor);
  EXPECT_EQ(limits_.shared_per_block_opt_in, Index(properties_.sharedMemPerBlockOptin));
  EXPECT_EQ(limits_.shared_per_multiprocessor, Index(properties_.sharedMemPerMultiprocessor));
  EXPECT_TRUE(limits_ == gpu_.limits);
}

TEST_F(CudaRuntimeAgreement, OnEveryKernelOfTheLibrary) { compare_file(GRIDSTRIDE_LIBRARY_FILE); }
TEST_F(CudaRuntimeAgreement, OnEveryKernelOfTheTests) { compare_file(this_program()); }
TEST_F(CudaRuntimeAgreement, OnEveryKernelOfTheProgram) { compare_file(this_program().replace_filename("gridstride")); }

}  // namespace
}  // namespace gridstride
