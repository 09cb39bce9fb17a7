// All that the properties use of RapidCheck, so that its headers are compiled once.
#pragma once

#include <functional>

#include "support/array.hpp"

namespace suite {

// Runs `test` on many draws, until one of its expectations fails. Then shrinks the draws, and fails the current test.
void for_all_draws(const std::function<void()>& test);

namespace draw {

// From `low` to `high`, shrinking towards `low`. Only within for_all_draws.
Index between(Index low, Index high);

}  // namespace draw
}  // namespace suite
