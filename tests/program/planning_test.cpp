// The commands devices, geometry, occupancy and inspect.
#include <nlohmann/json.hpp>

#include "harness/processor.hpp"
#include "program_test.hpp"

namespace gridstride::program {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr bool has_toolkit = GRIDSTRIDE_HAS_TOOLKIT != 0;

class Planning : public ProgramTest {
 protected:
  json json_of(const std::string& line) const { return json::parse(output_of(line + " --json -")); }
};

TEST_F(Planning, DevicesDescribesTheCpuAndTheThreadsAsTheyAre) {
  const json cpu = json_of("OMP_NUM_THREADS=2 OMP_PROC_BIND=close gridstride devices")["cpu"];
  EXPECT_EQ(cpu["hardware_threads"], std::stoi(output_of("getconf _NPROCESSORS_ONLN")));
  EXPECT_EQ(cpu["threads"], 2);
  EXPECT_EQ(cpu["binding"], "close");
  EXPECT_GE(cpu["hardware_vector_bits"], cpu["vector_bits"]);
  EXPECT_GT(cpu["measured_gb_per_s"], 0.1);
  EXPECT_GT(cpu["measured_f32_gflop_per_s"], 0.1);
  EXPECT_THAT(output_of("OMP_PROC_BIND=false gridstride devices --no-measure"), HasSubstr("none: each may run on"));
}

TEST_F(Planning, DevicesSaysThatThereIsNoGpuAndGoesOn) {
  const json answer = json_of("CUDA_VISIBLE_DEVICES=-1 gridstride devices --no-measure");
  EXPECT_EQ(answer["gpus"], json::array());
  EXPECT_THAT(answer["gpu_note"].get<std::string>(), HasSubstr("no GPU"));
  EXPECT_TRUE(answer["cpu"]["measured_gb_per_s"].is_null());
}

TEST_F(Planning, DevicesDescribesEachGpuThatTheDriverShows) {
  if (!has_toolkit || cuda_build) GTEST_SKIP() << "the stand-in driver needs a CPU build with a CUDA toolkit";
  const std::string driver = R"(LD_LIBRARY_PATH="$PROGRAMS/../stand_in" )";
  const json gpus = json_of(driver + "STAND_IN_GPUS=2 gridstride devices")["gpus"];
  ASSERT_EQ(gpus.size(), 2);
  EXPECT_EQ(gpus[1]["name"], "Stand-in 1");
  EXPECT_EQ(gpus[0]["arch"], "sm_86");
  EXPECT_EQ(gpus[0]["multiprocessors"], 82);
  EXPECT_EQ(gpus[0]["max_block"], json({1024, 1024, 64}));
  EXPECT_EQ(gpus[0]["theoretical_gb_per_s"], 2048);
  EXPECT_THAT(gpus[0]["measured_gb_per_s"].get<double>(), testing::AllOf(testing::Gt(20), testing::Le(2001)));
  EXPECT_THAT(gpus[1]["note"].get<std::string>(), HasSubstr("out of memory"));
  EXPECT_THAT(output_of(driver + "gridstride devices --no-measure"), HasSubstr("the NVIDIA driver shows none"));
  EXPECT_EQ(json_of(driver + "STAND_IN_GPUS=1 gridstride geometry --extent 9")["arch"], "sm_86");
}

TEST_F(Planning, GeometryPlansAndChecks) {
  const json image = json_of("gridstride geometry --arch sm_90 --extent 1920x1080");
  EXPECT_EQ(image["grid"], json({60, 135, 1}));
  EXPECT_EQ(image["strides"], false);
  EXPECT_EQ(json_of("gridstride geometry --arch sm_13 --extent 123456789 --block 512")["passes"], json({4, 1, 1}));
  EXPECT_EQ(json_of("gridstride geometry --arch sm_90 --extent 1000 --block 64 --grid 2")["passes"], json({8, 1, 1}));
  expect_refusal("gridstride geometry --arch sm_90 --block 512x512x64", "threads_per_block is 16777216");
  expect_refusal("gridstride geometry --arch sm_20 --block 32 --grid 65536", "grid_x is 65536");
  expect_refusal("gridstride geometry --arch sm_90 --extent 1x2x3x4", "at most three dimensions");
  expect_refusal("gridstride geometry --arch sm_90", "needs --extent");
}

TEST_F(Planning, OccupancyAnswersWithoutAGpu) {
  const std::string line = "gridstride occupancy --arch sm_90 --threads 256 --registers 64 --shared 16384";
  if (!has_toolkit) {
    EXPECT_EQ(shell(line).status, 1);
    EXPECT_THAT(shell(line).err, HasSubstr("no CUDA toolkit"));
    return;
  }
  EXPECT_THAT(output_of(line + " --json saved.json"), HasSubstr("50.0%"));
  const json answer = json::parse(read("saved.json"));
  EXPECT_EQ(answer["active_blocks"], 4);
  EXPECT_EQ(answer["active_warps"], 32);
  EXPECT_EQ(answer["occupancy"], 0.5);
  EXPECT_EQ(answer["limited_by"], json::array({"registers"}));
  EXPECT_EQ(answer["block_limits"]["shared_memory"], 13);
  EXPECT_EQ(answer["best_block_sizes"], json({128, 256, 512, 1024}));
}

TEST_F(Planning, OccupancyRefusesImpossibleLaunches) {
  const std::string line = "gridstride occupancy --json saved.json --arch ";
  expect_refusal(line + "sm_90 --threads 2048", "threads_per_block is 2048");
  expect_refusal(line + "sm_90 --threads 1024 --registers 128", "registers_per_block");
  expect_refusal(line + "sm_86 --threads 32 --shared 101377", "at most 101376");
  expect_refusal(line + "sm_90 --threads 0", "at least 1");
  expect_refusal(line + "sm_90 --threads many", "--threads must be a whole number");
  expect_refusal(line + "sm_91 --threads 32", "the choices are");
  EXPECT_FALSE(exists("saved.json"));
  expect_refusal("CUDA_VISIBLE_DEVICES=-1 gridstride occupancy --threads 32", "--arch is needed");
}

TEST_F(Planning, InspectExplainsThePlanThatRan) {
  const auto first = [&](const std::string& arguments) {
    return json_of("OMP_NUM_THREADS=2 gridstride inspect --backend openmp " + arguments)["cases"][0]["backends"][0];
  };
  const json along = first("row-distance --shape 2x300000");
  EXPECT_EQ(along["plan"]["strategy"], "along");
  EXPECT_THAT(along["why"].dump(), HasSubstr("2 results of 300000 values each"));
  EXPECT_THAT(along["why"].dump(), HasSubstr("Splits: " + along["plan"]["splits"].dump() + " blocks"));
  EXPECT_EQ(along["waves"], along["plan"]["blocks"].get<double>() / 2);
  EXPECT_THAT(first("reduce --axis 0 --shape 900x64")["why"].dump(), HasSubstr("64 results of 900 values each"));
  EXPECT_THAT(first("gram --shape 50000x8")["why"].dump(), HasSubstr("(8 x 8), 50000 terms deep"));
  EXPECT_THAT(first("gemm --shape 300 --plan strategy=direct")["why"].dump(), HasSubstr("You asked for it"));

  expect_refusal("gridstride inspect gemm --shape 9 --backend openmp --plan strategy=along", "cannot run this problem");
  expect_refusal("gridstride inspect gemm --threads 64", "use --plan");
  expect_refusal("gridstride inspect gem", "no operation or file 'gem'");
}

TEST_F(Planning, InspectShowsTheKernelsOfEachGpuVariant) {
  if (!cuda_build) return expect_refusal("gridstride inspect gemm --sass", "CPU-only build");
  for (const std::string backend : {"cuda", "cuda-native"}) {
    const json answer = json_of("gridstride inspect row-distance --shape 5000x200 --ptx --sass --backend " + backend);
    const json& variant = answer["cases"][0]["backends"][0];
    const json& kernel = variant["kernels"].at(0);
    EXPECT_EQ(kernel["threads"], variant["plan"]["threads"]);
    EXPECT_EQ(kernel["grid"][0], variant["plan"]["blocks"]);
    EXPECT_EQ(kernel["active_blocks"], kernel["driver_active_blocks"]);
    EXPECT_THAT(answer["sass"].at(0)["code"].get<std::string>(), HasSubstr("EXIT"));
  }
}

class InspectFile : public Planning {
 protected:
  void SetUp() override {
    Planning::SetUp();
    if (!has_toolkit || shell("command -v nvcc && command -v cuobjdump && command -v nvdisasm").status != 0) {
      GTEST_SKIP() << "needs nvcc, cuobjdump and nvdisasm";
    }
    write("kernels.cu", R"(
      extern "C" __global__ void scale(float* x) { x[threadIdx.x] *= 2; }
      __global__ void __launch_bounds__(128) reverse(float* x) {
        __shared__ float staged[1000];
        staged[threadIdx.x] = x[threadIdx.x];
        __syncthreads();
        x[threadIdx.x] = staged[999 - threadIdx.x];
      }
      __global__ void tally(float* x, int n) {
        float counts[64] = {};
        for (int i = 0; i < n; ++i) counts[int(x[i]) & 63] += 1;
        x[0] = counts[n & 63];
      })");
  }

  json kernel(const std::string& arguments) const {
    return json_of("gridstride inspect " + arguments)["kernels"].at(0);
  }
};

TEST_F(InspectFile, AgreesWithTheCompilerOnEachArchitecture) {
  const std::string targets = "-gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]'";
  const Outcome compiled = shell("nvcc -c kernels.cu -o kernels.o -Xptxas -v " + targets);
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  EXPECT_EQ(json_of("gridstride inspect kernels.o")["kernels"].size(), 6);
  for (const std::string file : {"kernels.o --arch sm_80", "kernels.o --arch sm_90"}) {
    const json reverse = kernel(file + " --kernel reverse");
    EXPECT_THAT(compiled.err,
                HasSubstr("Used " + reverse["registers"].dump() + " registers, used 1 barriers, 4000 bytes"));
    EXPECT_EQ(reverse["static_shared"], 4000);
    EXPECT_EQ(reverse["max_threads"], 128);
    EXPECT_EQ(reverse["local_bytes"], 0);
    EXPECT_EQ(kernel(file + " --kernel tally")["local_bytes"], 256);
    EXPECT_EQ(kernel(file + " --kernel scale")["static_shared"], 0);
  }
  EXPECT_EQ(kernel("kernels.o --arch sm_90 --kernel scale --threads 64 --shared 100000")["active_blocks"], 2);
  EXPECT_THAT(kernel("kernels.o --kernel reverse --threads 256")["note"].dump(), HasSubstr("launch bound is 128"));

  const json code = json_of("gridstride inspect kernels.o --arch sm_90 --kernel reverse --ptx --sass");
  ASSERT_EQ(code["ptx"].size(), 1);
  ASSERT_EQ(code["sass"].size(), 1);
  EXPECT_THAT(
      code["ptx"][0]["code"].get<std::string>(),
      testing::AllOf(HasSubstr("bar.sync"), HasSubstr("ret;"), Not(HasSubstr("tally")), Not(HasSubstr("scale"))));
  EXPECT_THAT(code["sass"][0]["code"].get<std::string>(), HasSubstr("BAR.SYNC"));
  expect_refusal("gridstride inspect kernels.o --kernel blur", "matches no kernel");
  expect_refusal("gridstride inspect kernels.o --arch sm_75", "no code for sm_75");
}

TEST_F(InspectFile, TakesACubinOfAnyName) {
  ASSERT_EQ(shell("nvcc -cubin -arch=sm_90 kernels.cu -o k.cubin && cp k.cubin './-my $(touch ran); k'").status, 0);
  EXPECT_THAT(output_of("gridstride inspect --sass -- '-my $(touch ran); k'"), HasSubstr("SASS of tally for sm_90"));
  EXPECT_FALSE(exists("ran"));
  expect_refusal("gridstride inspect k.cubin --ptx", "holds no PTX");
  expect_refusal("gridstride inspect kernels.cu", "cuobjdump cannot read kernels.cu");
  expect_refusal("gridstride inspect .", "is not a file");
  const Outcome without_tool = shell(R"(PATH="$PROGRAMS" gridstride inspect k.cubin)");
  EXPECT_EQ(without_tool.status, 1);
  EXPECT_THAT(without_tool.err, HasSubstr("cannot run cuobjdump"));
}

}  // namespace
}  // namespace gridstride::program
