// Any bytes are either refused as bad input, or give a run that can be shown alone and beside itself.
#include "fuzz.hpp"
#include "io/errors.hpp"
#include "report/page.hpp"
#include "report/text.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace program = gridstride::program;
  const fuzz::MemoryFile file(fuzz::as_text(data, size));
  program::Runs runs;
  try {
    runs.assign(1 + size % 2, program::read_run(file.path()));
  } catch (const gridstride::io::InputError&) {
    return 0;
  }
  // The seeds have this tag, and an escape character, in their strings.
  fuzz::require(program::report_page(runs).find("<fuzz") == std::string::npos, "the file's text stays text in a page");
  fuzz::require(program::report_text(runs).find('\x1b') == std::string::npos, "no escape character reaches a terminal");
  return 0;
}
