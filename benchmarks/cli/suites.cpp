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
          {"gemm", f64, "1024"},
          {"gemm", f32, "1024", {{"semiring", "min-plus"}}},
          {"pairwise", f32, "2000x64"},
          {"pairwise-reduce", f32, "4000x3", {{"op", "gaussian"}}},
          {"knn", f32, "500x10000x32"},
          {"shortest-paths", f32, "600"},
          {"gram", f32, "500000x32"},
          {"covariance", f64, "200000x20"},
          {"segment-reduce", f32, elements, {{"pattern", "pareto"}}}};
}

std::vector<Recipe> reference_suite() {
  const std::vector<std::string> cpu{"openmp"};
  const std::vector<std::string> gpu{"cuda", "cuda-native", "cuda-cublas"};
  const std::vector<std::string> both{"openmp", "cuda", "cuda-native"};
  const std::vector<std::string> kernels{"cuda", "cuda-native"};
  const Options squared{{"metric", "sqeuclidean"}};
  std::vector<Recipe> suite{{"copy", f32, "123456789", {}, both},
                            {"add", f32, "123456789", {}, both},
                            {"dot", f32, "123456789", {}, both},
                            {"row-distance", f32, "1500x200", squared, both},
                            {"row-distance", f32, "50000000x3", squared, both},
                            {"row-distance", f32, "1000000x200", squared, both},
                            {"row-distance", f32, "8x25000000", squared, both},
                            {"gemm", f32, "8192", {}, gpu},
                            {"gemm", f32, "2048", {}, gpu},
                            {"gemm", f32, "4096", {}, cpu},
                            {"gemm", f64, "4096", {}, cpu},
                            {"gram", f32, "32000000x8", {}, kernels},
                            {"gram", f32, "8000000x32", {}, kernels},
                            {"gram", f32, "4000000x64", {}, kernels},
                            {"gram", f32, "500000x500", {}, kernels},
                            {"gram", f64, "32000000x8", {}, kernels},
                            {"gram", f64, "4000000x64", {}, kernels},
                            {"gram", f64, "500000x500", {}, kernels},
                            {"gram", f32, "4000000x16", {}, cpu},
                            {"gram", f32, "1000000x64", {}, cpu},
                            {"knn", f32, "10000x1000000x128", {{"k", "10"}}, kernels},
                            {"knn", f64, "10000x1000000x128", {{"k", "10"}}, {"cuda-native"}},
                            {"knn", f32, "10000000x1024x64", {{"k", "1"}}, {"cuda-native"}},
                            {"knn", f32, "4096x200000x128", {{"k", "10"}}, cpu}};
  for (const std::string pattern : {"tiny", "uniform", "pareto", "huge"}) {
    suite.push_back({"segment-reduce",
                     f32,
                     std::to_string(1 << 28),
                     {{"pattern", pattern}},
                     pattern == "pareto" ? both : kernels,
                     "segments/f32/" + pattern});
  }
  const Options min_plus{{"semiring", "min-plus"}};
  suite.push_back({"gemm", f32, "8192", min_plus, kernels, "min-plus/f32/8192"});
  suite.push_back({"gemm", f32, "4096", min_plus, cpu, "min-plus/f32/4096"});
  for (const std::string metric : {"cityblock", "euclidean", "user-cityblock"}) {
    suite.push_back({"pairwise", f32, "16384x128", {{"metric", metric}}, kernels, metric + "/f32/16384x128"});
    suite.push_back({"pairwise", f32, "4096x128", {{"metric", metric}}, cpu, metric + "/f32/4096x128"});
  }
  for (Recipe& recipe : suite) {
    if (recipe.name.empty()) recipe.name = recipe.operation + "/" + name_of(recipe.dtype) + "/" + recipe.shape;
    if (recipe.options.contains("k")) recipe.name += "k" + recipe.options.at("k");
  }
  return suite;
}

}  // namespace gridstride::program
