#pragma once

#include "harness/library.hpp"

namespace gridstride::program {

// Returns the exit status: 0 success, 1 a failed check or run, 2 bad usage or input.
int run_program(int argc, char** argv, OpenLibrary open_library);

}  // namespace gridstride::program
