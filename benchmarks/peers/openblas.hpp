// Makes OpenBLAS a fair peer: its widest kernels, on the cores that OpenMP uses.
#pragma once

#include <map>
#include <string>

#include "harness/results.hpp"

namespace gridstride::program {

// The variables that OpenBLAS must find in the environment when it is loaded.
std::map<std::string, std::string> openblas_environment();

void start_openblas_threads();

void add_openblas_facts(MachineFacts& facts);

}  // namespace gridstride::program
