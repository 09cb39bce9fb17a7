// The neighbour filter's two passes, on one half-precision product. Scores never leave the registers.
//
// A block takes 128 queries through every so-manyth tile of the base. Blocks that run together follow the same tiles,
// so the base streams through the cache once for all of them, and short queries stay in shared memory.
#include <gridstride/thread/neighbour_sinks.hpp>

#include "halves.cuh"

namespace gridstride::native {
namespace {

struct FilterJob {
  using Pipe = Pipeline<1, 6, 8>;
  static constexpr int scratch_bytes = 0;
  HalfRows a;
  HalfRows b;
  Index groups;

  __device__ bool declines() const { return false; }
  GRIDSTRIDE_FUNCTION Index units() const { return ceil_div(a.rows, panel_rows) * groups; }

  /// Calls visit(work, group, first tile of the unit?, last?).
  template <class Visit>
  __device__ __forceinline__ void for_each_tile(const Visit& visit) const {
    const bool resident = a.chunks < Pipe::a_slots;
    const auto column_tiles = static_cast<int>(ceil_div(b.rows, panel_rows));
    const auto step = static_cast<int>(groups);
    for (Index unit = blockIdx.x; unit < units(); unit += gridDim.x) {
      const Quotient place = divide(unit, ceil_div(a.rows, panel_rows));
      const auto group = static_cast<int>(place.whole);
      for (int tile = group; tile < column_tiles; tile += step) {
        const bool first = tile == group;
        const bool last = tile + step >= column_tiles;
        visit(TileWork{place.rest, tile, 0, static_cast<int>(a.chunks), first || !resident, last || !resident}, group,
              first, last);
      }
    }
  }

  __device__ __forceinline__ void score(Pipe& pipe, const TileWork& work, Fragments& scores) const {
    // Asked for before the products, which hide the wait.
    Pack<float, 2> norms[Fragments::size / 4];
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < Fragments::size / 4; ++j)
      norms[j] = load<Pack<float, 2>>(b.norms + work.column_tile * panel_rows + Fragments::column(4 * j));
    pipe.multiply(work, scores);
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Fragments::size; ++i) scores.value[i] = norms[i / 4][i % 2] - 2 * scores.value[i];
  }
};

/// A thread keeps `Sets` minima for each of its two rows, and four threads share a row.
template <int Sets>
struct MinimaJob : FilterJob {
  Matrix<float> minima;

  __device__ __forceinline__ void consume(Pipe& pipe, char* /*scratch*/) const {
    float least[2][Sets] = {};
    Fragments scores{};
    for_each_tile([&](const TileWork& work, int group, bool first, bool last) {
      if (first) {
        GRIDSTRIDE_UNROLL
        for (int set = 0; set < 2 * Sets; ++set) least[set % 2][set / 2] = highest<float>;
      }
      score(pipe, work, scores);
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Fragments::size; ++i) {
        float& kept = least[i / 2 % 2][(i / 4 * 2 + i % 2) % Sets];
        kept = fminf(kept, scores.value[i]);
      }
      GRIDSTRIDE_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Index query = work.row_tile * panel_rows + Consumers{}.row(2 * half);
        if (last && query < a.rows)
          store(&minima(query, (group * 4 + threadIdx.x % 4) * Sets), load<Pack<float, Sets>>(least[half]));
      }
    });
  }
};

struct CollectJob : FilterJob {
  static constexpr int scratch_bytes = panel_rows * sizeof(int);
  Candidates candidates;

  __device__ __forceinline__ void consume(Pipe& pipe, char* scratch) const {
    // With one group a query belongs to one warp, which counts in shared memory and so never waits for the L2 cache.
    const bool alone = groups == 1;
    const auto own_count = [&](int half) { return reinterpret_cast<int*>(scratch) + Consumers{}.row(2 * half); };
    float limits[2] = {};
    Fragments scores{};
    for_each_tile([&](const TileWork& work, int /*group*/, bool first, bool last) {
      const auto query_of = [&](int half) { return work.row_tile * panel_rows + Consumers{}.row(2 * half); };
      GRIDSTRIDE_UNROLL
      for (int half = 0; half < 2; ++half) {
        if (first) limits[half] = query_of(half) < a.rows ? candidates.limits[query_of(half)] : not_a_number<float>;
        if (first && threadIdx.x % 4 == 0) *own_count(half) = 0;
      }
      __syncwarp();  // The counts are zero.
      score(pipe, work, scores);
      GRIDSTRIDE_UNROLL
      for (int half = 0; half < 2; ++half) {
        const auto fragment = [half](int own) { return own / 2 * 4 + 2 * half + own % 2; };
        float least[4] = {highest<float>, highest<float>, highest<float>, highest<float>};
        GRIDSTRIDE_UNROLL
        for (int own = 0; own < 32; ++own) least[own % 4] = fminf(least[own % 4], scores.value[fragment(own)]);
        if (!(fminf(fminf(least[0], least[1]), fminf(least[2], least[3])) <= limits[half])) continue;
        unsigned passing = 0;
        GRIDSTRIDE_UNROLL
        for (int own = 0; own < 32; ++own) passing |= unsigned{scores.value[fragment(own)] <= limits[half]} << own;
        const Index query = query_of(half);
        int* place = alone ? claim_candidates(candidates, query, own_count(half), __popc(passing))
                           : claim_candidates(candidates, query, candidates.counts + query, __popc(passing));
        if (place == nullptr) limits[half] = not_a_number<float>;
        for (; place != nullptr && passing != 0; passing &= passing - 1) {
          *place++ = static_cast<int>(work.column_tile) * panel_rows +
                     Fragments::column(fragment(trailing_zeros(static_cast<int>(passing))));
        }
      }
      __syncwarp();  // The counts are complete.
      GRIDSTRIDE_UNROLL
      for (int half = 0; half < 2; ++half) {
        if (alone && last && threadIdx.x % 4 == 0 && query_of(half) < a.rows)
          candidates.counts[query_of(half)] = *own_count(half);
      }
    });
  }
};

template <int Sets>
Matrix<float> find_minima(const TensorLaunch& launch, const FilterJob& pass) {
  const Index sets = pass.groups * 4 * Sets;
  const MinimaJob<Sets> job{pass, row_major(launch.workspace.take<float>(pass.a.rows * sets), pass.a.rows, sets)};
  Plan plan;
  start_on_tensor_cores(launch, job, job.units(), plan);
  return job.minima;
}

}  // namespace

template <class T>
HalfRows round_to_halves(const TensorLaunch& launch, const CentredRows<T>& set) {
  return round_centred<1>(launch, set);
}
template HalfRows round_to_halves(const TensorLaunch&, const CentredRows<float>&);
template HalfRows round_to_halves(const TensorLaunch&, const CentredRows<double>&);

Matrix<float> find_minima(const TensorLaunch& launch, const HalfRows& queries, const HalfRows& sample, Index groups,
                          Index k) {
  const FilterJob pass{queries, sample, std::min(groups, ceil_div(sample.rows, panel_rows))};
  return k == 1 ? find_minima<1>(launch, pass) : find_minima<FilterSink::sets_per_group / 4>(launch, pass);
}

Plan collect_candidates(const TensorLaunch& launch, const HalfRows& queries, const HalfRows& base,
                        const Candidates& candidates) {
  // Enough units that the last wave is a small part, while each is long enough to be worth loading its queries.
  const Index for_balance = 32 * Index{launch.multiprocessors} / ceil_div(queries.rows, panel_rows);
  const Index groups = std::max<Index>(std::min(for_balance, ceil_div(base.rows, panel_rows) / 4), 1);
  const CollectJob job{{queries, base, groups}, candidates};
  Plan plan{.splits = groups};
  start_on_tensor_cores(launch, job, job.units(), plan);
  return plan;
}

}  // namespace gridstride::native
