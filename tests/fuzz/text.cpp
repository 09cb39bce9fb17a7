#include "matrices.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::check_matrix_file(fuzz::as_text(data, size));
  return 0;
}
