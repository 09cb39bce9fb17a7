// The reader and writer of each file format.
#pragma once

#include "io/input_file.hpp"
#include "io/matrix_file.hpp"
#include "io/output_file.hpp"

namespace gridstride::io {

Array read_npy(InputFile& file, const ReadOptions& options);
void write_npy(OutputFile& file, const Array& array);

Array read_text(InputFile& file, const ReadOptions& options);
void write_text(OutputFile& file, const Array& array, char delimiter);

}  // namespace gridstride::io
