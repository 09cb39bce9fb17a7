#include "property/property.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include <gridstride/base/error.hpp>

namespace suite {
namespace {

// The operands of one run.
class Placement {
 public:
  Placement(const Session& session, const Trial& trial, const std::vector<Layout>& layouts)
      : session_(session), trial_(trial) {
    auto layout = layouts.begin();
    for (const Array& array : trial.inputs) inputs_.emplace_back(session, Placed::Role::input, array, *layout++);
    for (const Array& array : trial.outputs) {
      if (array.values.empty()) {
        outputs_.emplace_back(session, Placed::Role::output, array.type, array.shape, *layout++);
      } else {
        outputs_.emplace_back(session, Placed::Role::output, array, *layout++);
      }
    }
  }

  void run(const Plan& plan) const {
    Operands operands(inputs_.begin(), inputs_.end());
    operands.insert(operands.end(), outputs_.begin(), outputs_.end());
    trial_.run(session_, operands, plan);
  }

  bool unchanged() const { return std::ranges::all_of(outputs_, &Placed::unchanged); }
  std::vector<Array> results() const { return of_each_output(&Placed::read); }
  std::vector<Bytes> bits() const { return of_each_output(&Placed::bytes); }

 private:
  template <class T>
  std::vector<T> of_each_output(T (Placed::*member)() const) const {
    std::vector<T> all;
    all.reserve(outputs_.size());
    for (const Placed& output : outputs_) all.push_back((output.*member)());
    return all;
  }

  const Session& session_;
  const Trial& trial_;
  std::vector<Placed> inputs_;
  std::vector<Placed> outputs_;
};

// Leaves one more of the fields that a call may refuse to the library. False if there is none.
bool loosen(Plan& plan, const Trial& trial) {
  for (int* const field : {&plan.lanes, &plan.threads, &plan.items, &plan.tile_rows}) {
    if (std::exchange(*field, 0) != 0) return true;
  }
  if (std::ranges::count(trial.special_strategies, plan.strategy) == 0) return false;
  plan.strategy = Strategy::automatic;
  return true;
}

// Returns the plan that was accepted.
Plan run_loosening(const Placement& placement, const Trial& trial, Plan plan) {
  while (true) {
    try {
      placement.run(plan);
      return plan;
    } catch (const gridstride::Error& error) {
      EXPECT_TRUE(placement.unchanged()) << "an output was written before " << error.what();
      if (loosen(plan, trial)) continue;
      ADD_FAILURE() << to_string(plan) << " was refused: " << error.what();
      return plan;
    }
  }
}

std::string describe(const Trial& trial, const std::vector<Layout>& layouts) {
  std::ostringstream text;
  text << trial.name;
  auto layout = layouts.begin();
  for (const std::vector<Array>* arrays : {&trial.inputs, &trial.outputs}) {
    for (const Array& array : *arrays) {
      text << (arrays == &trial.inputs ? "\n  in  " : "\n  out ") << name_of(array.type) << ' ' << name_of(array.shape)
           << ", strides " << name_of(layout->strides(array.shape)) << ", offset " << layout->offset;
      ++layout;
    }
  }
  return text.str();
}

}  // namespace

Judge expecting(Expected expected) {
  return [expected = std::move(expected)](const std::vector<Array>& outputs) { return matches(outputs[0], expected); };
}

void Property::check(const std::function<Trial()>& draw_trial) {
  for_all_draws([&] { check_once(draw_trial()); });
}

Plan Property::draw_plan(const Trial& trial) const {
  std::vector<Strategy> strategies{Strategy::automatic};
  strategies.insert(strategies.end(), trial.strategies.begin(), trial.strategies.end());
  strategies.insert(strategies.end(), trial.special_strategies.begin(), trial.special_strategies.end());
  Plan plan = draw::one_in(2) ? draw::launch(session.backend()) : Plan{};
  plan.strategy = draw::one_of(strategies);
  return plan;
}

const Session& Property::draw_session(const Plan& plan) {
  if (session.backend().is_gpu) return session;
  const int team = std::max(session.on_backend(plan).threads, 1);
  const int threads = std::min(static_cast<int>(draw::between(team, 8)), team == 1 ? 5 : cores() + 1);
  return sessions_.try_emplace(threads, session.backend(), Instance{true, threads}).first->second;
}

void Property::check_once(const Trial& trial) {
  std::vector<Layout> layouts(trial.inputs.size() + trial.outputs.size(), draw::layout());
  if (draw::one_in(2)) std::ranges::generate(layouts, draw::layout);
  const Plan wanted = draw_plan(trial);
  const Session& one = draw_session(wanted);
  const Session& other = draw_session(wanted);
  SCOPED_TRACE(describe(trial, layouts));

  const Placement first(one, trial, layouts);
  const Plan plan = run_loosening(first, trial, wanted);
  SCOPED_TRACE("asked for " + to_string(plan) + "; ran " + to_string(one.last_plan()));
  EXPECT_TRUE(trial.judge(first.results()));

  const Placement second(other, trial, layouts);
  run_loosening(second, trial, plan);
  EXPECT_TRUE(second.bits() == first.bits()) << "a second run gave other bits with " << to_string(other.last_plan());
}

}  // namespace suite
