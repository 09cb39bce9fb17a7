// The header of NumPy's .npy format: a magic string, a version, a length, then a Python dictionary.
#pragma once

#include <string>
#include <string_view>

#include "io/input_file.hpp"

namespace gridstride::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  Array shape;           ///< without values
  std::string type;      ///< NumPy's kind and size in bytes, such as "f8"
  bool swapped = false;  ///< the byte order is not this machine's
};

NpyHeader read_npy_header(InputFile& file);
std::string npy_header_of(const Array& array);

}  // namespace gridstride::io
