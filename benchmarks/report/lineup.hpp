// Sets the cases of several runs side by side, and finds what changed.
#pragma once

#include "report/run.hpp"

namespace gridstride::program {

// How a time differs from the same backend's in the first run that has one.
struct Change {
  std::size_t earlier_run = 0;
  double before_ms = 0;
  double after_ms = 0;
  double noise = 0;  // as a share of the shorter time
  bool beyond_noise = false;

  bool is_faster() const { return after_ms < before_ms; }
  double factor() const { return std::max(before_ms, after_ms) / std::min(before_ms, after_ms); }
};

// "1.25x slower than A", or "as A" within the noise.
std::string describe(const Change& change, const char* times = "x");

struct RunRow {
  std::size_t run = 0;
  const CaseResult* result = nullptr;
  const Row* row = nullptr;
  std::optional<Change> change = {};
};

// The cases of one name whose inputs have the same types and shapes. It points into the runs.
struct Lineup {
  std::size_t number = 0;  // from 1
  const CaseResult* first = nullptr;
  std::vector<RunRow> entries = {};  // the CPU's first, and each backend's together
};

std::vector<Lineup> line_up(const Runs& runs);

// The library's fastest right result in that run, on one side or on any. Null if there is none.
const RunRow* fastest(const Lineup& lineup, std::size_t run, std::optional<Side> side = {});

struct NamedChange {
  std::string subject;  // a case, or a point of a sweep
  std::string backend;
  std::size_t run = 0;
  Change change;
};

// Every change of the library's, from the most slowed to the most sped up.
std::vector<NamedChange> list_changes(const Runs& runs, const std::vector<Lineup>& lineups);

std::size_t count_beyond_noise(const std::vector<NamedChange>& changes, bool faster);

// "2 slower and 1 faster beyond the noise, of 40 that an earlier run has also timed."
std::string summarise(const std::vector<NamedChange>& changes);

// "f32, 1500 x 200 and 1500 x 200"
std::string describe_inputs(const CaseResult& result);

}  // namespace gridstride::program
