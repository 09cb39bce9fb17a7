// Squared distances as |a|^2 + |b|^2 - 2 a.b, of centred rows in two halves each.
//
// Up to 1,024 columns that errs by at most 4e-6 (|a|^2 + |b|^2), so an entry is kept only if it is large beside that
// sum. A few others in a tile are computed again here by direct differences; a tile with many goes to the direct
// kernel.
#include "sink_job.cuh"

namespace gridstride::native {
namespace {

template <class Op>
struct DistanceJob : SinkJob<DistanceProblem<Op, float>> {
  using Base = SinkJob<DistanceProblem<Op, float>>;
  using Pipe = typename Base::Pipe;
  static constexpr int most_doubts = 256;
  struct Doubts {
    int counts[2];  // Tiles take turns, so that one can be cleared while the other is read.
    int out_of_range;
    unsigned short entries[most_doubts];  // NOLINT(google-runtime-int)
  };
  static constexpr int scratch_bytes = Base::totals_bytes + sizeof(Doubts);
  /// A root halves a relative error.
  static constexpr float least_share = std::same_as<Op, SqEuclidean> ? 0.25F : 0.125F;
  CentredRows<float> left;
  CentredRows<float> right;

  __device__ bool declines() const { return false; }

  /// Turns products into squared distances, and returns a bit for each that cannot be trusted.
  __device__ __forceinline__ std::uint64_t expand(const FinishedTile<float>& tile, Fragments& sums) const {
    const Consumers team;
    const float unscale = 1 / (*left.scale * *left.scale);
    // Halves lose absolute precision near zero, which must not show either.
    const float floor = static_cast<float>(left.rows.columns) * 0x1p-8F;
    const float of_row[2] = {this->a.norms[tile.top + team.row(0)], this->a.norms[tile.top + team.row(2)]};
    std::uint64_t doubtful = 0;
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Fragments::size; ++i) {
      const float norms =
          of_row[i / 2 % 2] + load<Pack<float, 2>>(this->b.norms + tile.left + Fragments::column(i & ~1))[i % 2];
      const float squared = norms - 2 * sums.value[i];
      // Padding has infinite norms and passes; an overflowed row has NaN in its low half, and fails.
      if (!(squared >= least_share * norms + floor)) doubtful |= std::uint64_t{1} << i;
      sums.value[i] = squared * unscale;
    }
    return doubtful;
  }

  /// Eight lanes for each entry. Returns whether this thread met a value that the direct kernel must handle.
  __device__ __forceinline__ bool recompute(const FinishedTile<float>& tile, const Doubts& doubts, int count) const {
    const Seat seat = seat_in(Consumers{}, 8);
    bool out_of_range = false;
    for (int first = 0; first < count; first += seat.groups) {
      const int entry = first + seat.group < count ? doubts.entries[first + seat.group] : panel_rows * panel_rows;
      const int i = entry / panel_rows;
      const int j = entry % panel_rows;
      const bool real = i < tile.totals.rows && j < tile.totals.columns;
      const Index a_row = tile.top + (real ? i : 0);
      const Index b_row = tile.left + (real ? j : 0);
      const auto of_a = left.framing(a_row);
      const auto of_b = right.framing(b_row);
      double sum = 0;
      const auto add = [&](int /*k*/, const auto& a, const auto& b) {
        sum = SqEuclidean{}.step<double>(sum, of_a(a[0]), of_b(b[0]));
      };
      walk_packs<GpuWalk, 1, 16, false>(0, real ? static_cast<int>(left.rows.columns) : 0, seat.lane, seat.lanes, add,
                                        left.rows.row(a_row), right.rows.row(b_row));
      sum = merge_in_warp(Sum{}, sum, seat.lanes);
      if (!real || seat.lane != 0) continue;
      tile.totals(i, j) = static_cast<float>(sum);
      // NOLINTNEXTLINE(readability-simplify-boolean-expr): NaN is out of range too
      out_of_range |= sum != 0 && !(sum >= 0x1p-100 && sum <= 0x1p100);
    }
    return out_of_range;
  }

  __device__ __forceinline__ void consume(Pipe& pipe, char* scratch) const {
    const Consumers team;
    auto& doubts = *reinterpret_cast<Doubts*>(scratch + Base::totals_bytes);
    if (team.rank() == 0) doubts.counts[0] = 0;
    int turn = 0;
    this->for_each_tile([&](const TileWork& work) {
      const FinishedTile<float> tile = this->tile_of(work, scratch);
      Fragments sums;
      pipe.multiply(work, sums);
      std::uint64_t doubtful = expand(tile, sums);
      team.barrier();  // The sink has left the previous tile, and this one's count is zero.
      if (team.rank() == 0) doubts.counts[turn ^ 1] = doubts.out_of_range = 0;
      Base::put(sums, tile.totals.data);
      for (int place = doubtful == 0 ? 0 : take_number(doubts.counts + turn, __popcll(doubtful));
           doubtful != 0 && place < most_doubts; doubtful &= doubtful - 1) {
        const int i = __ffsll(static_cast<long long>(doubtful)) - 1;  // NOLINT(google-runtime-int)
        doubts.entries[place++] = team.row(i) * panel_rows + Fragments::column(i);
      }
      team.barrier();  // The tile and its doubts are complete.
      const int count = doubts.counts[turn];
      turn ^= 1;
      bool direct = count > most_doubts;
      if (count > 0 && !direct) {
        if (recompute(tile, doubts, count)) doubts.out_of_range = 1;
        team.barrier();  // The entries are replaced.
        direct = doubts.out_of_range != 0;
      }
      if (!direct) return detail::consume(team, this->problem, tile);
      if (team.rank() == 0) this->fallback.mark(tile.top, tile.left);
    });
  }
};

}  // namespace

template <Filterable Op>
void measure_on_tensor_cores(const TensorLaunch& launch, const DistanceProblem<Op, float>& problem,
                             const CentredRows<float>& a, const CentredRows<float>& b, Plan& plan) {
  const HalfRows left = round_centred<2>(launch, a);
  const HalfRows right = problem.sink.form == DistanceForm::full ? round_centred<2>(launch, b) : left;
  const DistanceJob<Op> job{{problem, left, right}, a, b};
  start_on_tensor_cores(launch, job, job.tiling.units, plan);
}

#define GRIDSTRIDE_MEASURE(Op)                                                                  \
  template void measure_on_tensor_cores(const TensorLaunch&, const DistanceProblem<Op, float>&, \
                                        const CentredRows<float>&, const CentredRows<float>&, Plan&);
GRIDSTRIDE_MEASURE(SqEuclidean)
GRIDSTRIDE_MEASURE(Euclidean)
GRIDSTRIDE_MEASURE(HalfChord)

}  // namespace gridstride::native
