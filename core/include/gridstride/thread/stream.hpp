// A thread's share of the stream calls. Each (plane, row) of the space is a line, cut into tiles.
#pragma once

#include <gridstride/ops/stream_problems.hpp>
#include <gridstride/thread/stream_reader.hpp>

namespace gridstride::detail {

template <class Problem>
struct StreamJob {
  Problem problem;
  LineTiling tiling;
};

template <class F, class Op, class... In>
struct StreamJob<ReduceProblem<F, Op, In...>> {
  using State = typename ReduceProblem<F, Op, In...>::State;
  ReduceProblem<F, Op, In...> problem;
  LineTiling tiling;
  State* partials;  // One for each block.

  GRIDSTRIDE_FUNCTION void finish(const State& state) const {
    if constexpr (!std::is_arithmetic_v<std::remove_pointer_t<decltype(problem.out)>>) {
      // A copy to the host reads the padding too, which initcheck would report.
      for (std::size_t at = 0; at < sizeof *problem.out; ++at) reinterpret_cast<volatile char*>(problem.out)[at] = 0;
    }
    *problem.out = problem.fold.finish(state, problem.space.size());
  }
};

GRIDSTRIDE_FUNCTION StreamPoint start_of(const Piece& piece, const StreamSpace& space) {
  const auto [plane, row] = divide(piece.line, space.rows);
  return {plane, row, piece.first};
}

/// Calls visit(start, count, seat, lines...) for each piece that this thread's group owns.
template <Team T, class Job, class Visit>
GRIDSTRIDE_FUNCTION void read_pieces(const T& team, const Job& job, const Visit& visit) {
  const auto read = [&](auto&&... readers) {
    for_each_piece(team, job.tiling, [&](const Piece& piece, const Seat& seat) {
      const StreamPoint start = start_of(piece, job.problem.space);
      visit(start, piece.count, seat, readers.line(start, piece.count)...);
    });
  };
  job.problem.in.apply([&]<class... In>(const In&... in) { read(StreamReader<T, In>(in, job.problem.space)...); });
}

template <Team T, class F, class Out, class... In>
GRIDSTRIDE_FUNCTION void map_tiles(const T& team, const StreamJob<MapProblem<F, Out, In...>>& job) {
  const auto& problem = job.problem;
  // Short lines would leave cache lines half written.
  const bool bypass = !T::Walk::gpu && !problem.in_place && job.tiling.tile_length >= 1024 &&
                      problem.space.size() * Index{sizeof(Out)} >= bypass_bytes;
  read_pieces(team, job, [&](const StreamPoint& start, int count, const Seat& seat, const auto&... lines) {
    map_line<typename T::Walk>(problem.f, problem.out.line(start), count, seat.lane, seat.lanes, bypass, lines...);
  });
  finish_stores(bypass);
}

template <Team T, class F, class... Indices>
GRIDSTRIDE_FUNCTION void visit_tiles(const T& team, const StreamJob<ForEachProblem<F, Indices...>>& job) {
  for_each_piece(team, job.tiling, [&](const Piece& piece, const Seat& seat) {
    const StreamPoint start = start_of(piece, job.problem.space);
    const auto visit_line = [&](const auto&... indices) {
      for (int at = seat.lane; at < piece.count; at += seat.lanes) job.problem.f(indices[at]...);
    };
    job.problem.in.apply([&](const Indices&... indices) { visit_line(indices.line(start)...); });
  });
}

/// Returns the state of all this block's tiles, in its thread 0.
template <Team T, class Problem, class State>
GRIDSTRIDE_FUNCTION State fold_tiles(const T& team, const StreamJob<Problem>& job, State* scratch) {
  const Problem& problem = job.problem;
  State state = problem.fold.identity();
  read_pieces(team, job, [&](const StreamPoint& start, int count, const Seat& seat, const auto&... lines) {
    state = fold_line<typename T::Walk>(problem.fold, state, problem.positions.line(start), count, seat.lane,
                                        seat.lanes, lines...);
  });
  return merge_lanes(team, problem.fold, state, seat_in(team, team.size()), scratch);
}

}  // namespace gridstride::detail
