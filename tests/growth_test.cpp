// The workspace of very large problems. They are only rehearsed, so their operands need no memory.
#include <functional>
#include <map>

#include "calls/distance_calls.hpp"
#include "calls/gram_calls.hpp"
#include "calls/neighbour_calls.hpp"
#include "calls/ragged_calls.hpp"
#include "calls/semiring_calls.hpp"
#include "support/application.hpp"
#include "support/fixture.hpp"

namespace suite {
namespace {

class Growth : public BackendTest {
 protected:
  // A row-major operand at addresses that nothing else has.
  Operand array_of(const Shape& shape, std::optional<Type> own_type = {}) {
    const Type element = own_type.value_or(type);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a rehearsal reads none of it.
    auto* data = reinterpret_cast<std::byte*>((std::uintptr_t{1} << 44) + operand_bytes_);
    operand_bytes_ += (element_count(shape) * size_of(element) / 256 + 1) * 256;
    return {element, data, shape, row_major.strides(shape)};
  }

  // Of the workspace, and of the operands.
  std::pair<double, double> bytes_of(const std::function<void(Index)>& call, Index scale) {
    operand_bytes_ = 0;
    const std::size_t workspace = workspace_for(session, [&] { call(scale); });
    return {double(workspace), double(operand_bytes_)};
  }

  void search(Index queries, Index base, Index columns, Index k, Metric metric) {
    const NeighbourLists out{array_of({queries, k}, Type::i64), array_of({queries, k})};
    call::knn(session, array_of({queries, columns}), array_of({base, columns}), out, metric);
  }

 private:
  std::size_t operand_bytes_ = 0;
};

TEST_P(Growth, DistancesInDoubleHoldOneCopyOfLongRows) {
  const auto [workspace, operands] = bytes_of(
      [&](Index rows) {
        const auto doubles = [&](const Shape& shape) { return array_of(shape, Type::f64); };
        call::pairwise_distance(session, doubles({rows, 1024}), doubles({512, 1024}), doubles({rows, 512}),
                                Metric::euclidean, {});
      },
      4'000'000);
  EXPECT_LT(workspace, operands);
}

TEST_P(Growth, TheWorkspaceKeepsInStepWithTheOperands) {
  const auto sets = [&](Index rows) { return array_of({rows, 128}); };
  const auto product = [&](Index m, Index n, Index k) {
    call::gemm(session, array_of({m, k}), array_of({k, n}), array_of({m, n}));
  };
  const auto groups = [&](Index rows, Index count) {
    call::group_reduce(session, array_of({rows, 16}), array_of({rows}, Type::i32), array_of({count, 16}),
                       Reduction::mean);
  };
  const auto gram = [&](Index rows, Index width) {
    call::gram(session, array_of({rows, width}), array_of({width, width}));
  };
  const std::map<std::string, std::function<void(Index)>> calls{
      {"dot", [&](Index n) { call::dot(session, array_of({n * 123'456'789}), array_of({n * 123'456'789})); }},
      {"square product", [&](Index n) { product(n * 8192, 8192, 8192); }},
      {"deep product", [&](Index n) { product(300, 200, n * 1'000'000); }},
      {"narrow gram", [&](Index n) { gram(n * 4'000'000, 64); }},
      {"wide gram", [&](Index n) { gram(n * 50'000, 5000); }},
      {"covariance",
       [&](Index n) {
         call::covariance(session, array_of({n * 500'000, 500}), array_of({500, 500}));
       }},
      {"segments",
       [&](Index n) {
         call::segment_reduce(session, array_of({n << 28}), array_of({(n << 25) + 1}, Type::i64), array_of({n << 25}),
                              Reduction::sum);
       }},
      {"few groups", [&](Index n) { groups(n * 20'000'000, 100); }},
      {"many groups", [&](Index n) { groups(n * 20'000'000, n * 1'000'000); }},
      {"distances",
       [&](Index n) {
         call::pairwise_distance(session, sets(n * 16'384), sets(16'384), array_of({n * 16'384, 16'384}),
                                 Metric::euclidean);
       }},
      {"folded distances",
       [&](Index n) {
         call::pairwise_reduce(session, sets(n * 1'000'000), sets(n * 1'000'000), array_of({n * 1'000'000}),
                               Metric::cityblock, {Reducer::Kind::gaussian_sum, 1});
       }},
      {"filtered search", [&](Index n) { search(n * 10'000, n * 1'000'000, 128, 10, Metric::euclidean); }},
      {"direct search", [&](Index n) { search(n * 10'000, n * 1'000'000, 128, 100, Metric::cityblock); }},
      {"nearest centre", [&](Index n) { search(n * 10'000'000, 1024, 64, 1, Metric::euclidean); }},
      {"paths", [&](Index n) {
         call::shortest_paths(session, array_of({n * 8192, n * 8192}), array_of({n * 8192, n * 8192}));
       }}};
  // At most two copies, and the filter's sample. Searches also hold candidates, heaps or distances of a bounded size.
  constexpr double fixed_bytes = 2.0 * (1 << 30);
  for (const auto& [name, call] : calls) {
    for (const Index scale : {1, 10, 100}) {
      const auto [workspace, operands] = bytes_of(call, scale);
      EXPECT_LE(workspace, 2.25 * operands + (name.ends_with("search") ? fixed_bytes : 0))
          << name << ", times " << scale;
    }
  }
}

RUN_SUITE_ON(Growth, targets(floating_types));

}  // namespace
}  // namespace suite
