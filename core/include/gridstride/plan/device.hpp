#pragma once

#include <cstddef>
#include <string>

namespace gridstride {

/// What the planners know of the hardware. Plain data, so that plans can be made and tested without it.
struct Device {
  std::string name;
  bool is_gpu = false;
  int multiprocessors = 1;       ///< The threads of the pool on a CPU.
  int warp = 1;                  ///< Block sizes are multiples of this.
  int max_threads = 1;           ///< In a block.
  int resident_threads = 1;      ///< On a multiprocessor.
  std::size_t shared_bytes = 0;  ///< The most that a block can have.
  int architecture = 0;          ///< CUDA's compute capability, such as 90; else 0.
  bool fast_doubles = true;      ///< False on GPUs built for graphics.
};

}  // namespace gridstride
