#include "io/matrix_file.hpp"

#include <unistd.h>

#include <algorithm>

#include "io/formats.hpp"
#include "io/npy_header.hpp"
#include "io/progress.hpp"

namespace gridstride::io {
namespace {

char delimiter_for(const std::string& extension) { return extension == ".tsv" ? '\t' : ','; }

Array read_by_content(const std::string& path, const ReadOptions& options) {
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

/// Progress would garble what is being typed, or printed on the same terminal.
std::optional<Progress> progress_unless(bool shares_terminal, const std::string& activity) {
  if (shares_terminal) return std::nullopt;
  return std::optional<Progress>(std::in_place, activity);
}

std::optional<Progress> writing_progress(const std::string& path) {
  return progress_unless(OutputFile::is_stream(path), "writing " + path);
}

}  // namespace

Array read_array(const std::string& path, const ReadOptions& options) {
  std::vector<std::string> notes;  // held back until the line of progress is erased
  ReadOptions quiet = options;
  quiet.note = [&](std::string_view note) { notes.emplace_back(note); };
  Array array;
  {
    const bool piped = path == "-";
    const auto progress = progress_unless(piped && isatty(STDIN_FILENO) != 0, "reading " + (piped ? "input" : path));
    array = read_by_content(path, quiet);
  }
  if (options.note) std::ranges::for_each(notes, options.note);
  return array;
}

void write_array(const std::string& path, const Array& array) {
  const auto progress = writing_progress(path);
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
  const auto progress = writing_progress(path);
  OutputFile file(path);
  if (extension == ".npy") {
    write_neighbour_npy(file, indices, distances);
  } else {
    write_neighbour_text(file, indices, distances, delimiter_for(extension));
  }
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

std::string lowercase_extension(const std::string& path) { return lowercase(std::filesystem::path(path).extension()); }

bool same_file(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return false;
  const auto place = [](const std::string& path) {
    std::error_code error;
    const auto resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
    return error ? std::filesystem::path(path) : resolved;
  };
  return place(a) == place(b);
}

}  // namespace gridstride::io
