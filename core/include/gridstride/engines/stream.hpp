// The stream engine: out[i] = f(in[i]...), f(i, j, k), or one result.
//
// Teams stride over tiles of the index space in memory order, and a team's threads walk a tile in packs. A reduction
// leaves one state for each team, and a second launch of one team merges these in order.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/stream.hpp>

namespace gridstride::detail {

template <class Problem>
struct MapKernel : KernelTraits<max_stream_threads> {
  StreamJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    map_tiles(team, job);
  }
};

template <class Problem>
struct ForEachKernel : KernelTraits<max_stream_threads> {
  StreamJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    visit_tiles(team, job);
  }
};

template <class Problem>
struct ReduceKernel : KernelTraits<max_stream_threads> {
  StreamJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    using State = typename Problem::State;
    State* scratch = team.template scratch<State>(merge_slots<T::warp>(team.size(), team.size()));
    const State state = fold_tiles(team, job, scratch);
    if (team.rank() != 0) return;
    if (team.blocks() == 1) {
      job.finish(state);
    } else {
      job.partials[team.block()] = state;
    }
  }
};

template <class Problem>
struct FinishReduceKernel : KernelTraits<max_stream_threads> {
  StreamJob<Problem> job;
  int partials;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    using State = typename Problem::State;
    State* scratch = team.template scratch<State>(merge_slots<T::warp>(team.size(), team.size()));
    const State state =
        merge_partials(team, job.problem.fold, {job.partials, 1}, partials, seat_in(team, team.size()), scratch);
    if (team.rank() == 0) job.finish(state);
  }
};

template <class Tuning, class Exec, class... Types>
void launch_portable(const Exec& exec, const StreamJob<MapProblem<Types...>>& job, Plan& plan) {
  launch_teams<Tuning>(exec, "gridstride::map", plan.blocks, plan.threads, 0, MapKernel<MapProblem<Types...>>{{}, job});
}

template <class Tuning, class Exec, class... Types>
void launch_portable(const Exec& exec, const StreamJob<ForEachProblem<Types...>>& job, Plan& plan) {
  launch_teams<Tuning>(exec, "gridstride::for_each", plan.blocks, plan.threads, 0,
                       ForEachKernel<ForEachProblem<Types...>>{{}, job});
}

template <class Tuning, class Exec, class... Types>
void launch_portable(const Exec& exec, const StreamJob<ReduceProblem<Types...>>& job, Plan& plan) {
  using Problem = ReduceProblem<Types...>;
  const std::size_t scratch{merge_slots<Tuning::warp>(plan.threads, plan.threads) * sizeof(typename Problem::State)};
  plan.scratch_bytes = launch_teams<Tuning>(exec, "gridstride::reduce", plan.blocks, plan.threads, scratch,
                                            ReduceKernel<Problem>{{}, job});
  if (plan.blocks == 1) return;
  launch_teams<Tuning>(exec, "gridstride::reduce::finish", 1, plan.threads, scratch,
                       FinishReduceKernel<Problem>{{}, job, static_cast<int>(plan.blocks)});
}

}  // namespace gridstride::detail
