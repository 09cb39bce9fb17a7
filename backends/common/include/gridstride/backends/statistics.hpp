// Writes out a statistic of some moments.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/statistics.hpp>

namespace gridstride::detail {

template <class Exec, class Moments, class Out>
void read_statistic(const Call<Exec>& call, const Moments& moments, Statistic statistic, int ddof, Matrix<Out> out) {
  if (statistic != Statistic::mean && out.column_major()) out = out.transposed();
  const auto write = [&](const auto& value) { for_each_entry(call, out.rows, out.columns, entries_of(out, value)); };
  if (moments.count == 0 || (statistic == Statistic::covariance && moments.count <= ddof)) {
    write(NoStatistic{statistic == Statistic::scatter ? 0 : not_a_number<double>});
  } else if (statistic == Statistic::mean) {
    write(MeanOf<Moments>{moments});
  } else if (statistic == Statistic::correlation && !runs_on_host<Exec> && moments.columns <= 256) {
    write(CorrelationOf<Moments>{moments, nullptr});  // A GPU takes longer to launch than to repeat so few roots.
  } else if (statistic == Statistic::correlation) {
    auto* spreads = call.workspace().template take<double>(moments.columns);
    for_each_index(call, moments.columns, FindSpreads<Moments>{moments, spreads});
    write(CorrelationOf<Moments>{moments, spreads});
  } else {
    write(ScatterOver<Moments>{moments, statistic == Statistic::scatter ? 1 : double(moments.count - ddof)});
  }
}

}  // namespace gridstride::detail
