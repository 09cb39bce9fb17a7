// What the tests of calls with one result a row share.
#pragma once

#include "support/fixture.hpp"

namespace suite {

inline const std::vector<Shape> awkward_shapes{{1, 1},  {1, 70}, {70, 1},   {131, 3}, {67, 5},
                                               {33, 7}, {9, 33}, {35, 129}, {3, 2053}};
inline const std::vector<Shape> empty_shapes{{0, 0}, {0, 5}, {5, 0}};
inline const std::vector<Plan> both_strategies{{.strategy = Strategy::along}, {.strategy = Strategy::across}};
inline const std::vector<Plan> narrow_plans{{.strategy = Strategy::narrow},
                                            {.strategy = Strategy::narrow, .blocks = 2}};

class Rows : public BackendTest {
 protected:
  // A call on a, on b if it takes two inputs, and the results it must give.
  struct Trial {
    std::string name;
    Expected expected;
    std::function<void(const Operand& a, const Operand& b, const Operand& out, const Plan&)> run;
  };

  void try_all(const Array& a, const Array& b, const std::vector<Trial>& trials, const std::vector<Layouts>& mixes,
               const std::vector<Plan>& plans) const {
    for (const Layouts& layouts : mixes) {
      const Placed x = input(a, layouts[0]);
      const Placed y = input(b, layouts[1]);
      for (const Plan& plan : plans) {
        for (const Trial& trial : trials) {
          SCOPED_TRACE(trial.name + " of " + describe(a.shape, layouts, plan));
          const Placed out = output({static_cast<Index>(trial.expected.size())}, layouts[2]);
          trial.run(x, y, out, plan);
          EXPECT_TRUE(matches(out.read(), trial.expected));
        }
      }
    }
  }

  const Array no_second_input{type, {0}, {}};
};

}  // namespace suite
