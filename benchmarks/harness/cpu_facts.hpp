// What the system says of the CPU, and of where OpenMP's threads run on it.
#pragma once

#include <string>
#include <vector>

#include <gridstride/base/config.hpp>

namespace gridstride::program {

struct Cache {
  int level = 0;
  Index bytes = 0;
  int shared_by = 0;  // hardware threads; 0 if unknown
};

struct CpuFacts {
  int hardware_threads = 0;
  int cores = 0;  // 0 if unknown
  int sockets = 0;
  int vector_bits = 0;                        // that this build uses
  int hardware_vector_bits = 0;               // that the CPU has
  std::vector<Cache> caches;                  // for data, as one core sees them
  std::string binding;                        // OMP_PROC_BIND's word for it
  std::vector<std::vector<int>> thread_cpus;  // for each OpenMP thread, the hardware threads that it may run on
};

CpuFacts describe_cpu();

}  // namespace gridstride::program
