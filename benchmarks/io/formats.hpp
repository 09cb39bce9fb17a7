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

/// Files are read and written in pieces of about this size.
inline constexpr std::size_t chunk_bytes = std::size_t{1} << 18;

void write_neighbour_npy(OutputFile& file, const Array& indices, const Array& distances);
void write_neighbour_text(OutputFile& file, const Array& indices, const Array& distances, char delimiter);

}  // namespace gridstride::io
