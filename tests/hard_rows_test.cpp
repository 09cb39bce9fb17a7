// Rows on which a careless reduction goes wrong, through every call that reduces, and views that start out of line.
#include "ragged_fixture.hpp"
#include "support/reference_moments.hpp"
#include "support/reference_pairs.hpp"

namespace suite {
namespace {

class HardRows : public Ragged {
 protected:
  // As the rows of a matrix, as its columns, as segments and as groups.
  void expect_per_row(const Array& rows, Reduction reduction, const Expected& expected) const {
    const Index count = rows.shape[0];
    const Index length = rows.shape[1];
    const auto expect = [&](const std::string& how, const std::function<void(const Operand&)>& run) {
      const Placed out = output(Shape{count});
      run(out);
      EXPECT_TRUE(matches(out.read(), expected)) << name_of(reduction) << " of " << name_of(rows.shape) << ", " << how;
    };
    for (const Layout& layout : {row_major, column_major, every_other}) {
      expect(layout.name,
             [&](const Operand& out) { call::reduce_axis(session, input(rows, layout), 1, out, reduction); });
    }
    expect("as columns",
           [&](const Operand& out) { call::reduce_axis(session, input(transposed(rows)), 0, out, reduction); });

    const Placed values = input({type, {rows.size()}, rows.values});
    const Placed offsets = input(tabulated(Type::i64, {count + 1}, [&](Index i) { return i * length; }));
    const Placed labels = input(tabulated(Type::i32, {rows.size()}, [&](Index i) { return i / length; }));
    expect("as groups", [&](const Operand& out) { call::group_reduce(session, values, labels, out, reduction); });
    for (const Plan& plan : {Plan{}, {.strategy = Strategy::balanced, .items = 3}}) {
      expect("as segments",
             [&](const Operand& out) { call::segment_reduce(session, values, offsets, out, reduction, plan); });
    }
  }

  // Alone, and repeated until they fill many blocks.
  void check(const Array& rows, Reduction reduction, const std::vector<Real>& known) const {
    for (const Index copies : {Index{1}, 9001 / rows.size()}) {
      const Index count = copies * rows.shape[0];
      expect_per_row(tabulated(type, {count, rows.shape[1]}, [&](Index i) { return rows.values[i % rows.size()]; }),
                     reduction,
                     exactly(tabulated(type, {count}, [&](Index i) { return known[i % rows.shape[0]]; }).values));
    }
  }
};

TEST_P(HardRows, SumsIgnoreTheGapsBetweenElements) {
  check(array({2, 3}, {1, 2, 3, 4, 5, 6}), Reduction::sum, {6, 15});
}

TEST_P(HardRows, ExtremesDoNotStartFromZeroOrTheLargestNumber) {
  check(array({1, 3}, {-8, -3, -5}), Reduction::max, {-3});
  check(array({1, 3}, {8, 3, 5}), Reduction::min, {3});
  check(constant({1, 3}, infinity), Reduction::min, {infinity});
  check(constant({1, 3}, -infinity), Reduction::max, {-infinity});
}

TEST_P(HardRows, NanPropagatesFromEveryPlace) {
  for (const Index length : {3, 1025}) {
    Array rows = constant({4, length}, 2);
    rows(0, 0) = rows(1, length / 2) = rows(2, length - 1) = not_a_number;
    for (const Reduction reduction : {Reduction::min, Reduction::max, Reduction::mean})
      check(rows, reduction, {not_a_number, not_a_number, not_a_number, 2});
  }
}

TEST_P(HardRows, ShortRowsAtEveryMisalignment) {
  for (const Index columns : {3, 5, 7}) {
    const Array a = whole({131, columns}, -9, 9);
    const Array b = whole({columns, columns}, -9, 9);
    const Expected distances = reference::distances(a, Metric::euclidean);
    for (const Index offset : {1, 2, 3}) {
      SCOPED_TRACE(std::to_string(columns) + " columns, " + std::to_string(offset) + " in");
      const Layout shifted{.name = "shifted", .offset = offset};
      const Placed rows = input(a, shifted);

      const Placed sums = output(Shape{131}, shifted);
      call::reduce_axis(session, rows, 1, sums, Reduction::sum);
      EXPECT_TRUE(matches(sums.read(), reference::reduce_axis(a, 1, Reduction::sum)));
      const Placed product = output(a.shape, shifted);
      call::gemm(session, rows, input(b, shifted), product);
      EXPECT_TRUE(matches(product.read(), reference::gemm(a, b, {}, {})));
      const Placed gram = output(b.shape, shifted);
      call::gram(session, rows, gram);
      EXPECT_TRUE(matches(gram.read(), reference::gram(a)));
      const Placed pairs = output({131, 131}, shifted);
      call::pairwise_distance(session, rows, rows.operand(), pairs, Metric::euclidean);
      EXPECT_TRUE(matches(pairs.read(), distances));
    }
  }
}

RUN_SUITE_ON(HardRows, targets(floating_types));

}  // namespace
}  // namespace suite
