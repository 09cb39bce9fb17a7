#include "cli/environment.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "peers/openblas.hpp"

namespace gridstride::program {
namespace {

#ifdef KMP_VERSION_MAJOR
// Libraries built with GCC bring its runtime too. That would heed the standard variable first, and leave LLVM's one
// core.
constexpr std::pair binding{"KMP_AFFINITY", "scatter"};
#else
constexpr std::pair binding{"OMP_PROC_BIND", "spread"};
#endif

std::string value_of(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return value != nullptr ? value : "";
}

// A binding of the user's own has confined this thread to its first place, and a fresh start would see no other.
void widen_to_all_places() {
#ifdef __linux__
  if (omp_get_num_places() == 0) return;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(std::size_t(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
#endif
}

}  // namespace

void restart_if_unfit_for_timing(char** argv) {
  auto wanted = openblas_environment();
  const auto is_unset = [](const char* variable) { return value_of(variable).empty(); };
  if (std::ranges::all_of(std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", binding.first}, is_unset)) {
    wanted.insert(binding);
  }
  std::erase_if(wanted, [](const auto& variable) { return value_of(variable.first) == variable.second; });
  if (wanted.empty()) return;

  for (const auto& [variable, value] : wanted) setenv(variable.c_str(), value.c_str(), 1);
  widen_to_all_places();
  execvp(argv[0], argv);
  throw std::system_error(errno, std::generic_category(), std::string("cannot restart ") + argv[0]);
}

}  // namespace gridstride::program
