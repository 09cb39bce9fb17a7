#include "io/npy_header.hpp"
#include "matrices.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view contents = fuzz::as_text(data, size);
  // Anything else would be read as text, and -1 keeps it out of the corpus.
  if (!contents.starts_with(gridstride::io::npy_magic)) return -1;
  fuzz::check_matrix_file(contents);
  return 0;
}
