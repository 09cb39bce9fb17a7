#include "io/matrix_file.hpp"

#include <algorithm>
#include <cctype>

#include "io/formats.hpp"
#include "io/npy_header.hpp"

namespace gridstride::io {
namespace {

std::string lowercase_extension(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

char delimiter_for(const std::string& extension) { return extension == ".tsv" ? '\t' : ','; }

}  // namespace

Array read_array(const std::string& path, const ReadOptions& options) {
  InputFile file(path);
  const std::string_view start = file.start();
  if (start.empty()) file.refuse("it is empty");
  if (start.starts_with("PK\x03\x04")) {
    file.refuse("it is a zip archive, such as .npz or .xlsx; save one array as .npy, or one sheet as CSV");
  }
  if (start.starts_with("\x1f\x8b")) file.refuse("it is a gzip archive; unpack it, or pipe it in with zcat and -");
  const bool npy = start.starts_with(npy_magic);
  if (!npy && lowercase_extension(path) == ".npy") file.refuse("it does not start as a .npy file does");
  if (!npy && start.find('\0') != std::string_view::npos) {
    file.refuse("it is neither .npy nor UTF-8 text; if it is UTF-16 (\"Unicode text\"), save it as UTF-8");
  }
  try {
    return npy ? read_npy(file, options) : read_text(file, options);
  } catch (const std::bad_alloc&) {
    file.refuse("there is not enough memory to load it");
  }
}

void write_array(const std::string& path, const Array& array) {
  const std::string extension = lowercase_extension(path);
  OutputFile file(path);
  if (extension == ".npy") {
    write_npy(file, array);
  } else {
    write_text(file, array, delimiter_for(extension));
  }
  file.commit();
}

void write_neighbours(const std::string& path, const Array& indices, const Array& distances) {
  const std::string extension = lowercase_extension(path);
  if (extension == ".npy") return write_array(path, neighbour_table(indices, distances));
  OutputFile file(path);
  write_neighbour_text(file, indices, distances, delimiter_for(extension));
  file.commit();
}

void write_file(const std::string& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

void check_writable(const std::string& path) {
  try {
    OutputFile::probe(path);
  } catch (const OutputError& error) {
    throw InputError(error.what());
  }
}

}  // namespace gridstride::io
