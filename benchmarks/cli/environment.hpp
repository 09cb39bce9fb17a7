#pragma once

namespace gridstride::program {

// OpenMP and OpenBLAS read their settings as they are loaded, before main. If the environment lacks any that steady
// and fair timings need, this sets them and starts the program afresh with the same arguments.
void restart_if_unfit_for_timing(char** argv);

}  // namespace gridstride::program
