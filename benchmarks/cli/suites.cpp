#include "cli/suites.hpp"

namespace gridstride::program {

using enum Dtype;

std::vector<Recipe> standard_suite(Index size) {
  const std::string elements = std::to_string(size);
  return {{"copy", f32, elements},
          {"add", f32, elements},
          {"map", f32, elements},
          {"dot", f32, elements},
          {"reduce", f32, elements},
          {"reduce", f32, "100000x100", {{"op", "mean"}, {"axis", "0"}}},
          {"row-distance", f32, "1500x200"},
          {"row-distance", f32, "4000000x3"},
          {"gemm", f32, "1024"},
          {"gemm", f64, "1024"}};
}

std::vector<Recipe> reference_suite() {
  const std::vector<std::string> cpu{"openmp"};
  const std::vector<std::string> gpu{"cuda", "cuda-native", "cuda-cublas"};
  const std::vector<std::string> both{"openmp", "cuda", "cuda-native"};
  const Options squared{{"metric", "sqeuclidean"}};
  std::vector<Recipe> suite{{"copy", f32, "123456789", {}, both},
                            {"add", f32, "123456789", {}, both},
                            {"dot", f32, "123456789", {}, both},
                            {"row-distance", f32, "1500x200", squared, both},
                            {"row-distance", f32, "50000000x3", squared, both},
                            {"row-distance", f32, "1000000x200", squared, both},
                            {"row-distance", f32, "8x25000000", squared, both},
                            {"gemm", f32, "8192", {}, gpu},
                            {"gemm", f32, "4096", {}, cpu},
                            {"gemm", f64, "4096", {}, cpu}};
  for (Recipe& recipe : suite) {
    if (recipe.name.empty()) recipe.name = recipe.operation + "/" + name_of(recipe.dtype) + "/" + recipe.shape;
  }
  return suite;
}

}  // namespace gridstride::program
