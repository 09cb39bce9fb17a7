#include "harness/library.hpp"

namespace gridstride::program {

const std::vector<Backend>& all_backends() {
  static const std::vector<Backend> backends = [] {
    std::vector<Backend> list{{"one-thread", Side::cpu, Variant::portable, true},
                              {"openmp", Side::cpu, Variant::portable}};
    if (cuda_build) {
      list.push_back({"cuda", Side::gpu, Variant::portable});
      list.push_back({"cuda-native", Side::gpu, Variant::native});
      list.push_back({"cuda-cublas", Side::gpu, Variant::vendor});
      list.push_back({"cuda-default", Side::gpu, Variant::automatic});
    }
    return list;
  }();
  return backends;
}

const Backend& find_backend(const std::string& name) {
  std::vector<std::string> names;
  for (const Backend& backend : all_backends()) {
    if (backend.name == name) return backend;
    names.push_back(backend.name);
  }
  throw UsageError("there is no backend '" + name + "' in this " + (cuda_build ? "CUDA" : "CPU-only") +
                   " build; the backends are " + comma_separated(names));
}

Machine::Machine(OpenLibrary open_library) : cpu_(open_cpu()) {
  if constexpr (cuda_build) gpu_ = open_gpu();
  library_ = open_library();
}

}  // namespace gridstride::program
