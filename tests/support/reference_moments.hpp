// Gram matrices and moments by the plainest loops, in long double.
#pragma once

#include "calls/gram_calls.hpp"
#include "support/reference.hpp"

namespace suite {

// The relative error that the library promises for Gram and covariance matrices.
Real promised_gram_error(Type type);

namespace reference {

// Without weights if they are empty. m is not read where beta is 0.
Expected gram(const Array& v, const Array& weights = {}, const Array& m = {}, Scaling scaling = {});
Expected statistic(const Array& v, Statistic statistic, int ddof = 1);

}  // namespace reference
}  // namespace suite
