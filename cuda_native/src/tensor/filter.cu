// The neighbour filter's passes, on one half-precision product. Scores never leave the registers.
//
// A block takes 128 queries through every so-manyth tile of the base. Blocks that run together follow the same tiles,
// so the base streams through the cache once for all of them, and short queries stay in shared memory.
#include <gridstride/thread/neighbour_sinks.hpp>

#include "halves.cuh"

namespace gridstride::native {
namespace {

/// A thread has 32 scores of each of its two rows in a tile.
inline constexpr int own_scores = Fragments::size / 2;

__device__ constexpr int fragment_of(int half, int own) { return own / 2 * 4 + 2 * half + own % 2; }

__device__ __forceinline__ float least_of_row(const Fragments& scores, int half) {
  float least[4];
  GRIDSTRIDE_UNROLL
  for (int own = 0; own < own_scores; ++own) {
    const float score = scores.value[fragment_of(half, own)];
    least[own % 4] = own < 4 ? score : fminf(least[own % 4], score);
  }
  return fminf(fminf(least[0], least[1]), fminf(least[2], least[3]));
}

/// A bit for each of this thread's scores of a row.
__device__ __forceinline__ unsigned within(const Fragments& scores, int half, float limit) {
  unsigned passing = 0;
  GRIDSTRIDE_UNROLL
  for (int own = 0; own < own_scores; ++own) passing |= unsigned{scores.value[fragment_of(half, own)] <= limit} << own;
  return passing;
}

/// Adds the rows of a tile that the bits name to a query's candidates. Returns whether they fit.
__device__ __forceinline__ bool append(const Candidates& candidates, Index query, int* counter, int tile,
                                       unsigned passing) {
  int* place = claim_candidates(candidates, query, counter, __popc(passing));
  for (; place != nullptr && passing != 0; passing &= passing - 1)
    *place++ = tile * panel_rows + Fragments::column(fragment_of(0, trailing_zeros(passing)));
  return place != nullptr;
}

template <int ASlots, int BSlots>
struct ScoringJob {
  using Pipe = Pipeline<1, ASlots, BSlots>;
  HalfRows a;
  HalfRows b;
  Index groups;

  __device__ bool declines() const { return false; }
  GRIDSTRIDE_FUNCTION Index units() const { return ceil_div(a.rows, panel_rows) * groups; }

  /// Calls visit(work, group, first tile of the unit?, last?).
  template <class Visit>
  __device__ __forceinline__ void for_each_tile(const Visit& visit) const {
    const bool resident = a.chunks < ASlots;
    const auto column_tiles = static_cast<int>(ceil_div(b.rows, panel_rows));
    const auto step = static_cast<int>(groups);
    // A plain 32-bit division keeps the products' descriptors in uniform registers, which `divide` does not.
    const auto row_tiles = static_cast<unsigned>(ceil_div(a.rows, panel_rows));
    for (unsigned unit = blockIdx.x; unit < units(); unit += gridDim.x) {
      const auto group = static_cast<int>(unit / row_tiles);
      for (int tile = group; tile < column_tiles; tile += step) {
        const bool first = tile == group;
        const bool last = tile + step >= column_tiles;
        visit(TileWork{unit % row_tiles, tile, 0, static_cast<int>(a.chunks), first || !resident, last || !resident},
              group, first, last);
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
    for (int i = 0; i < Fragments::size; ++i) scores.value[i] = fmaf(scores.value[i], -2, norms[i / 4][i % 2]);
  }
};

using FilterJob = ScoringJob<6, 8>;

/// A thread keeps `Sets` minima for each of its two rows, and four threads share a row.
template <int Sets>
struct MinimaJob : FilterJob {
  static constexpr int scratch_bytes = 0;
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
        if (!(least_of_row(scores, half) <= limits[half])) continue;
        const Index query = query_of(half);
        const auto tile = static_cast<int>(work.column_tile);
        const unsigned passing = within(scores, half, limits[half]);
        const bool fit = alone ? append(candidates, query, own_count(half), tile, passing)
                               : append(candidates, query, candidates.counts + query, tile, passing);
        if (!fit) limits[half] = not_a_number<float>;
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

/// Both passes in one, for the nearest row of a short base. A thread's scores of a query form a table of tiles by
/// places in a tile, and it keeps the least of each tile and of each place. A score within the limit lies where a tile
/// and a place within the limit cross, and mostly there is one such crossing.
template <class T>
struct NearestJob : ScoringJob<4, 6> {
  static constexpr int most_tiles = max_one_pass_rows / panel_rows;
  struct Scratch {
    float tile_minima[most_tiles][2][consumer_threads];
    int counts[panel_rows];
  };
  static constexpr int scratch_bytes = sizeof(Scratch);
  QueryLimits<T> limits;
  Candidates candidates;

  __device__ __forceinline__ void consume(Pipe& pipe, char* memory) const {
    auto& scratch = *reinterpret_cast<Scratch*>(memory);
    Fragments scores{};
    Fragments place_minima;
    float least[2];
    const auto reset = [&] {
      GRIDSTRIDE_UNROLL
      for (float& minimum : place_minima.value) minimum = highest<float>;
      least[0] = least[1] = highest<float>;
    };
    reset();
    for_each_tile([&](const TileWork& work, int /*group*/, bool first, bool last) {
      const Index own_query = work.row_tile * panel_rows + Consumers{}.row(2 * static_cast<int>(threadIdx.x % 2));
      if (first) prefetch(limits.query_norms + own_query);
      score(pipe, work, scores);
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Fragments::size; ++i) place_minima.value[i] = fminf(place_minima.value[i], scores.value[i]);
      GRIDSTRIDE_UNROLL
      for (int half = 0; half < 2; ++half) {
        const float in_tile = least_of_row(scores, half);
        scratch.tile_minima[work.column_tile][half][Consumers{}.rank()] = in_tile;
        least[half] = fminf(least[half], in_tile);
      }
      if (!last) return;
      collect(work, least, place_minima, scratch);
      reset();  // Here, since before a first tile it would become a select for every score of every tile.
    });
  }

 private:
  __device__ __forceinline__ void collect(const TileWork& work, const float (&least)[2], const Fragments& place_minima,
                                          Scratch& scratch) const {
    // Four threads share two rows. The even ones find the upper row's limit, and the odd ones the lower's.
    const auto led = static_cast<int>(threadIdx.x % 2);
    const int led_row = Consumers{}.row(2 * led);
    const Index top = work.row_tile * panel_rows;
    const bool real = top + led_row < a.rows;
    const bool leads = real && threadIdx.x % 4 < 2;
    float reached = fminf(led == 0 ? least[0] : least[1], __shfl_xor_sync(~0U, led == 0 ? least[1] : least[0], 1));
    reached = fminf(reached, __shfl_xor_sync(~0U, reached, 2));
    const float led_limit = real ? limits(top + led_row, reached) : not_a_number<float>;
    if (leads) scratch.counts[led_row] = 0;
    if (leads && is_nan(led_limit)) candidates.overflow.mark(top + led_row);
    __syncwarp();  // The counts are zero.

    const auto last_tile = static_cast<int>(work.column_tile);
    const int left = static_cast<int>(b.rows) - last_tile * panel_rows - Fragments::column(0);
    const int real_places = left <= 0 ? 0 : min(left / 8 * 2 + min(left % 8, 2), own_scores);
    GRIDSTRIDE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const float limit = __shfl_sync(~0U, led_limit, half, 4);
      const unsigned places = within(place_minima, half, limit);
      unsigned tiles = 0;
      for (int tile = 0; tile <= last_tile; ++tile)
        tiles |= unsigned{scratch.tile_minima[tile][half][Consumers{}.rank()] <= limit} << tile;
      const int row = Consumers{}.row(2 * half);
      for (; tiles != 0; tiles &= tiles - 1) {
        const int tile = trailing_zeros(tiles);
        const auto present = tile < last_tile ? ~0U : static_cast<unsigned>((std::uint64_t{1} << real_places) - 1);
        append(candidates, top + row, &scratch.counts[row], tile, places & present);
      }
    }
    __syncwarp();  // The counts are complete.
    if (leads) candidates.counts[top + led_row] = scratch.counts[led_row];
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

template <class T>
Plan collect_nearest(const TensorLaunch& launch, const HalfRows& queries, const HalfRows& base,
                     const QueryLimits<T>& limits, const Candidates& candidates) {
  const NearestJob<T> job{{queries, base, 1}, limits, candidates};
  Plan plan{.splits = 1};
  start_on_tensor_cores(launch, job, job.units(), plan);
  return plan;
}
template Plan collect_nearest(const TensorLaunch&, const HalfRows&, const HalfRows&, const QueryLimits<float>&,
                              const Candidates&);
template Plan collect_nearest(const TensorLaunch&, const HalfRows&, const HalfRows&, const QueryLimits<double>&,
                              const Candidates&);

}  // namespace gridstride::native
