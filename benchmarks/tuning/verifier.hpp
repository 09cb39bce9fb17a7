#pragma once

#include "harness/staging.hpp"

namespace gridstride::program {

// The arguments must outlive it.
inline Verifier verifier_for(Processor& processor, Staged& staged, const Check& check) {
  const auto reset = [&] {
    processor.poison(staged.operands().output);
    if (check.index_error) processor.poison(staged.operands().second_output);
  };
  const auto is_right = [&] {
    const Array output = staged.fetch_output();
    return check.error(output) <= check.tolerance &&
           (!check.index_error || check.index_error(output, staged.second_output()) <= check.tolerance);
  };
  return {reset, is_right};
}

}  // namespace gridstride::program
