// The size sweeps that `compare` adds, to show from which size the GPU, or more threads, pay.
#pragma once

#include "tuning/sweep.hpp"

namespace gridstride::program {

// One for each operation, on generated data like its first case's. None unless --html or --sizes asks for them.
std::vector<Sweep> choose_size_sweeps(const CompareArguments& arguments, const std::vector<Case>& cases);

}  // namespace gridstride::program
