#include "cli/planning/explain.hpp"

#include <fmt/format.h>

namespace gridstride::program {
namespace {

using Sentences = std::vector<std::string>;

// The problem as its engine sees it: so many results, each folded from `depth` values.
struct Work {
  Shape result;
  Index depth = 0;
  bool gpu = false;
  bool folds_pairs = false;  // each row of the result's tiles is reduced, and never stored
  bool interleaved = false;  // neighbouring results' values lie side by side in memory
};

bool is_gram(const Problem& problem) {
  const std::string& name = problem.operation->name;
  return name == "gram" || name == "covariance" || name == "correlation";
}

Work work_of(const Problem& problem, Side side, Strategy strategy) {
  const Shape result = problem.operation->result_shape(problem);
  const Shape& first = problem.shape(0);
  Index depth = first.columns;
  if (strategy == Strategy::along || strategy == Strategy::across || strategy == Strategy::narrow) {
    depth = first.size() / std::max<Index>(result.size(), 1);
  } else if (is_gram(problem)) {
    depth = first.rows;  // a Gram matrix sums over the rows
  }
  const bool down_columns = problem.has("axis") && problem.options.at("axis") == "0";
  // These tile the matrix of all pairs, whatever the shape of their result.
  const bool folds_pairs = problem.operation->name == "pairwise-reduce" || problem.operation->gives_neighbours;
  const bool has_pairs = folds_pairs || problem.operation->name == "pairwise";
  const Shape& second = problem.inputs.size() > 1 && problem.shape(1).rank == 2 ? problem.shape(1) : first;
  const Shape tiled = has_pairs ? Shape::matrix(first.rows, second.rows, Layout::row) : result;
  return {tiled, depth, side == Side::gpu, folds_pairs,
          !first.is_line() && down_columns == (first.layout == Layout::row)};
}

// What the strategy does here, and the kind of problem that it is chosen for.
struct Account {
  std::string does;
  std::string suits;
};

Account account_of_lines(const Problem& problem, const Work& work) {
  const bool reduces = work.result.size() < problem.shape(0).size();
  return {fmt::format("the {} elements are cut into tiles in memory order{}", problem.shape(0).size(),
                      reduces ? ", and the blocks' partial results are merged in a fixed order" : ""),
          "each element is used once, so all that matters is to stream memory in wide, consecutive accesses"};
}

Account account_of_rows(Strategy strategy, const Work& work) {
  const std::string results = fmt::format("{} results of {} values each", work.result.size(), work.depth);
  if (strategy == Strategy::narrow) {
    return {"a thread owns several whole rows, for " + results,
            "rows this short are dense in memory, so wide loads take several at once and threads share nothing"};
  }
  if (strategy == Strategy::across) {
    return {
        fmt::format("neighbouring {} own neighbouring results, for {}", work.gpu ? "threads" : "vector lanes", results),
        "values of neighbouring results lie side by side in memory, so going across them reads consecutive bytes"};
  }
  return {
      fmt::format("{} read along each result's values, for {}", work.gpu ? "neighbouring threads" : "vectors", results),
      work.interleaved ? "there are too few results to fill a vector or a warp across them"
                       : "a result's values are consecutive in memory, so reading along them wastes no bytes"};
}

Account account_of_pairs(const Plan& plan, const Work& work) {
  const std::string product = fmt::format("the result ({}), {} terms deep,", describe(work.result), work.depth);
  const std::string tiles = fmt::format("tiles of {} x {}", plan.tile_rows, plan.tile_columns);
  switch (plan.strategy) {
    case Strategy::tiled:
      return {fmt::format("{} is cut into {}, whose operands are packed and staged in {}", product, tiles,
                          work.gpu ? "shared memory" : "cache"),
              "the result is wide both ways, so each packed value is used often enough to repay its packing"};
    case Strategy::fused:
      return {fmt::format("{} is cut into {}, whose operands each block copies to {} itself", product, tiles,
                          work.gpu ? "shared memory" : "its cache"),
              "the result is thin or small, so a launch that packs the operands first would not be repaid"};
    case Strategy::direct:
      return {fmt::format("{} is cut into {}, fed straight from the operands", product, tiles),
              "the result is thin or small, so values would not be reused enough to repay packing them"};
    case Strategy::split:
      return {fmt::format("{} is computed in {} over pieces of its inner dimension", product, tiles),
              "the result has too few tiles to fill the machine, and the inner dimension is where the work is"};
    case Strategy::expanded:
      return {product +
                  " comes from norms and inner products of centred rows, and from direct differences where "
                  "those would cancel",
              "the rows are long, and a matrix product takes far less time for a term than a difference does"};
    default:
      return {product + " is computed as a pass of row reductions for each of its few rows or columns",
              "there is next to nothing to reuse, so the large operand is simply streamed"};
  }
}

Account account_of_tensor(const Problem& problem, const Work& work) {
  const std::string does = fmt::format(
      "the result ({}), {} terms deep, is summed on the tensor cores from f32 values split into narrower parts; data "
      "that this would spoil goes to the plain kernel",
      describe(work.result), work.depth);
  if (problem.operation->name == "pairwise") {
    return {does, "there are enough pairs and columns to repay preparing both sets"};
  }
  return {does, "the result is wide, and the sums so long that plain f32 would err as much as the split does"};
}

Account account_of_search(const Plan& plan, const Work& work) {
  const std::string pairs = fmt::format("the {} pairs, {} terms deep,", describe(work.result), work.depth);
  if (plan.strategy == Strategy::filtered) {
    return {
        pairs +
            " get cheap scores from inner products, and only those that an error bound cannot rule out are "
            "measured exactly; queries with too many candidates go to the tiled search",
        "the base is large beside k, so that few pairs pass, and there is enough work to repay preparing both sets"};
  }
  if (plan.strategy == Strategy::stored) {
    return {pairs + " are measured a batch of queries at a time, stored, and then ranked by whole blocks",
            "with few queries or a large k, one thread for each query's heap would leave the GPU idle"};
  }
  if (plan.strategy == Strategy::rows) {
    return {"each query's distances come from one pass of row reductions over the base, and are then ranked",
            "there are too few queries to fill a tile"};
  }
  return {fmt::format("{} are all measured, in tiles of {} x {}, and each query keeps its nearest", pairs,
                      plan.tile_rows, plan.tile_columns),
          "the metric has no filter, or the search is too small or k too large for a filter to pay"};
}

Account account_of_segments(const Plan& plan) {
  if (plan.strategy == Strategy::binned) {
    return {
        fmt::format("blocks fold chunks of {} rows into a bin for each group, and nothing is sorted", plan.tile_rows),
        "the groups are few enough for their bins to fit in scratch"};
  }
  if (plan.strategy == Strategy::balanced) {
    return {
        fmt::format("values and segment ends are merged into one sequence and cut into shares of {}", plan.tile_rows),
        "every block gets the same work however ragged the segments, whose lengths the planner cannot see"};
  }
  if (plan.strategy == Strategy::thread_per_segment) {
    return {"each thread folds whole segments, so the longest one sets the pace", "segments are short and even"};
  }
  return {"each block folds whole segments, so a short one leaves threads idle", "segments are long and even"};
}

Account account_of(const Problem& problem, const Plan& plan, const Work& work) {
  if (problem.operation->gives_neighbours) return account_of_search(plan, work);
  switch (plan.strategy) {
    case Strategy::tensor:
      return account_of_tensor(problem, work);
    case Strategy::lines:
      return account_of_lines(problem, work);
    case Strategy::along:
    case Strategy::across:
    case Strategy::narrow:
      return account_of_rows(plan.strategy, work);
    case Strategy::tiled:
    case Strategy::fused:
    case Strategy::direct:
    case Strategy::rows:
    case Strategy::split:
    case Strategy::expanded:
      return account_of_pairs(plan, work);
    default:
      return account_of_segments(plan);
  }
}

bool has_tiles(const Plan& plan) { return plan.strategy == Strategy::tiled || plan.strategy == Strategy::fused; }

void explain_threads(const Plan& plan, const Work& work, Sentences& sentences) {
  const int lanes = std::max(plan.lanes, 1);
  if (plan.strategy == Strategy::along && work.gpu) {
    sentences.push_back(fmt::format("Lanes: {} share a row, with up to {} values each, so a block has {} in hand; {}.",
                                    lanes, detail::ceil_div(std::min<Index>(plan.tile_columns, work.depth), lanes),
                                    plan.tile_rows == 1 ? "one row" : fmt::format("{} rows", plan.tile_rows),
                                    lanes <= 32 ? "up to a warp, lanes merge by shuffles alone"
                                                : "more than a warp suits long rows or few of them"));
  } else if (plan.strategy == Strategy::across && work.gpu) {
    sentences.push_back(fmt::format("Lanes: {} span {} results, and {} such groups in a block share out the values.",
                                    lanes, plan.tile_rows, plan.threads / lanes));
  } else if (plan.strategy == Strategy::lines && plan.items > 0) {
    sentences.push_back(fmt::format("Items: a thread takes {} {} from each tile, {}.", plan.items,
                                    plan.items == 1 ? "pack" : "packs",
                                    work.gpu ? "and each further one is a load in flight that hides latency"
                                             : "a stretch over which the prefetcher can run ahead"));
  } else if (has_tiles(plan) || plan.strategy == Strategy::direct) {
    sentences.push_back(
        fmt::format("Items: a thread keeps {} results in registers, so each load feeds many operations{}.", plan.items,
                    work.gpu ? "; that is worth the occupancy it costs" : ""));
  }
  if (work.gpu || plan.threads > 1) return;
  sentences.emplace_back(plan.blocks == 1
                             ? "Threads: the calling thread runs the only block, and the pool is not woken."
                             : "Threads: a block is one CPU thread, which needs no barrier.");
}

void explain_splits(const Plan& plan, const Work& work, Sentences& sentences) {
  // In these the field counts tiles, and no sum is divided.
  if (plan.strategy == Strategy::lines || (plan.strategy >= Strategy::balanced && !has_tiles(plan))) return;
  if (plan.splits <= 1) {
    sentences.emplace_back("Splits: none; one block finishes each result, so nothing is left to merge.");
    return;
  }
  if (work.folds_pairs) {
    sentences.push_back(
        fmt::format("Splits: each row's pairs are dealt to {} blocks, to balance the load.", plan.splits));
    return;
  }
  sentences.push_back(fmt::format(
      "Splits: {} blocks share each result, about {} terms each, to fill the machine and even out its load; "
      "their partial results are merged in a fixed order.",
      plan.splits, detail::ceil_div(work.depth, plan.splits)));
}

}  // namespace

std::vector<std::string> explain_plan(const Problem& problem, Side side, const Plan& plan, const Plan& requested) {
  if (plan.variant == Variant::vendor) return {"cuBLAS chooses its own kernels and launches."};
  if (problem.operation->result_shape(problem).size() == 0 || plan.strategy == Strategy::automatic) {
    return {"There is nothing to compute."};
  }
  const Work work = work_of(problem, side, plan.strategy);
  const Account account = account_of(problem, plan, work);
  Sentences sentences{fmt::format("Strategy {}: {}.", to_string(plan.strategy), account.does),
                      requested.strategy == Strategy::automatic
                          ? "Chosen because " + account.suits + "."
                          : "You asked for it. It suits problems where " + account.suits + "."};
  if (work.folds_pairs && has_tiles(plan))
    sentences.emplace_back("Each tile is reduced as it is finished, so the matrix is never stored.");
  if (problem.operation->name == "shortest-paths") {
    sentences.emplace_back(
        "The call is a series of min-plus products over bands of vertices; the plan is of the last.");
  }
  explain_threads(plan, work, sentences);
  // The other searches are several launches, of which the plan shows one.
  if (!problem.operation->gives_neighbours || has_tiles(plan)) explain_splits(plan, work, sentences);
  return sentences;
}

std::string explain_waves(Index blocks, Index at_once) {
  const Index waves = detail::ceil_div(blocks, at_once);
  const Index last = blocks - (waves - 1) * at_once;
  const std::string count = fmt::format("{:.2f}: {} {}, {} at once", double(blocks) / double(at_once), blocks,
                                        blocks == 1 ? "block" : "blocks", at_once);
  if (last == at_once) return count + ", and every wave is full";
  return count + fmt::format("; the {} wave is {:.3g}% full", waves == 1 ? "only" : "last",
                             100 * double(last) / double(at_once));
}

}  // namespace gridstride::program
