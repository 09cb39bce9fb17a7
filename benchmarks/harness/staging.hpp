// Getting a problem's arrays to where a call runs, and its result back.
#pragma once

#include "harness/library.hpp"

namespace gridstride::program {

// Refuses a problem that would not fit in the CPU's memory, or in that of the side where it runs.
void require_room(const Machine& machine, Side side, const Problem& problem, bool has_second_output = false);

// Each input read once and the result written once.
double fewest_bytes(const Problem& problem);

// A copy of a dense array on the given side, `offset` elements into a larger one, with the spacing and padding of
// `shape`. NaN fills the gaps, so that a call which reads one is noticed.
Array scatter(const Machine& machine, Side side, const Array& dense, const Shape& shape, Index offset = 0);

// A problem on one side, with what it cost to put it there.
class Staged {
 public:
  // The result ends up in `destination` on the CPU, if one is given; there is a second result only if it has a place
  // or holds neighbours.
  Staged(const Machine& machine, Side side, const Problem& problem, Array destination = {},
         Array second_destination = {});

  const Operands& operands() const { return operands_; }

  // The output on the CPU. From the GPU it is copied into memory that the next fetch reuses.
  Array fetch_output();

  // The second output on the CPU, as of the last fetch.
  const Array& second_output() const { return second_destination_; }

  double allocation_ms() const { return allocation_ms_; }
  double transfer_ms() const { return upload_ms_ + download_ms_; }

 private:
  const Machine& machine_;
  Side side_;
  Operands operands_;
  Array destination_;
  Array second_destination_;
  double allocation_ms_ = 0;
  double upload_ms_ = 0;
  double download_ms_ = 0;
};

}  // namespace gridstride::program
