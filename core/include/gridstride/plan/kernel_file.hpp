// The CUDA kernels in a program, library, object file, fatbin or cubin. No GPU is needed, but cuobjdump must be on
// PATH, and for SASS nvdisasm too. The file is only read, never run.
#pragma once

#include <gridstride/plan/occupancy.hpp>

namespace gridstride {

struct CompiledKernel {
  std::string symbol;
  int architecture = 0;
  KernelResources resources;
  bool linked = true;  ///< Relocatable device code gets its final figures only when it is linked.
};

/// Each kernel once for each architecture. A file that holds only PTX has none; one with no device code throws Error.
std::vector<CompiledKernel> read_kernels(const std::string& path);

enum class KernelCode { ptx, sass };

struct KernelListing {
  std::string symbol;
  int architecture = 0;
  std::string text;
};

/// The code of those of `symbols` that the file holds in that form; with no symbols, of every kernel.
std::vector<KernelListing> read_listings(const std::string& path, KernelCode code,
                                         const std::vector<std::string>& symbols = {});

/// The symbol demangled, without its parameters. A Kokkos kernel gives the functor that it runs.
std::string kernel_name(const std::string& symbol);

}  // namespace gridstride
