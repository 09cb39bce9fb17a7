#include "calls/ragged_calls.hpp"

#include <gridstride/segments.hpp>

#include "calls/built_in_operations.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {
namespace {

// Calls f(context, values, keys, out, operation) with the library's types.
template <class F>
void with_ragged(const Session& session, const Operand& values, const Operand& keys, const Operand& out,
                 Reduction reduction, const F& f) {
  with_floating_context(session, values.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto reduce = [&](const auto& from, const auto& to) {
      with_integers(context, keys, [&](const auto& integers) {
        with_axis_operation<T>(reduction, [&](auto operation) { f(context, from, integers, to, operation); });
      });
    };
    if (values.shape.size() == 1) {
      reduce(view<T*>(context, values), view<T*>(context, out));
    } else {
      reduce(view<T**>(context, values), view<T**>(context, out));
    }
  });
}

}  // namespace

void segment_reduce(const Session& session, const Operand& values, const Operand& offsets, const Operand& out,
                    Reduction reduction, const Plan& plan) {
  with_ragged(session, values, offsets, out, reduction, [&](auto& context, const auto&... arguments) {
    gridstride::segment_reduce(context, arguments..., session.on_backend(plan));
  });
}

void group_reduce(const Session& session, const Operand& values, const Operand& labels, const Operand& out,
                  Reduction reduction, const Plan& plan) {
  with_ragged(session, values, labels, out, reduction, [&](auto& context, const auto&... arguments) {
    gridstride::group_reduce(context, arguments..., session.on_backend(plan));
  });
}

void group_means_and_counts(const Session& session, const Operand& values, const Operand& labels, const Operand& out,
                            const Operand& counts) {
  with_floating_context(session, values.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto rows = view<T**>(context, values);
    const auto means = view<T**>(context, out);
    const auto sizes = view<Index*>(context, counts);
    with_integers(context, labels, [&](const auto& integers) {
      gridstride::group_reduce(context, rows, integers, means, sizes, gridstride::Mean{}, session.on_backend({}));
    });
  });
}

void check_offsets(const Session& session, const Operand& offsets, Index rows) {
  with_context(session, [&](auto& context) {
    with_integers(context, offsets, [&](const auto& integers) { gridstride::check_offsets(context, integers, rows); });
  });
}

void check_labels(const Session& session, const Operand& labels, Index groups) {
  with_context(session, [&](auto& context) {
    with_integers(context, labels, [&](const auto& integers) { gridstride::check_labels(context, integers, groups); });
  });
}

}  // namespace suite::call
