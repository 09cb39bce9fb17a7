// Runs a check on each sample call.
#pragma once

#include <algorithm>

#include "calls/samples.hpp"
#include "support/fixture.hpp"

namespace suite {

// A sample's operands in one session's memory.
class Problem {
 public:
  Problem(const Session& session, const Sample& sample, const std::vector<Array>& values)
      : session_(session), sample_(sample) {
    arrays.reserve(values.size());
    for (const Array& array : values) arrays.emplace_back(session, Placed::Role::output, array, row_major);
  }

  Operands operands() const { return {arrays.begin(), arrays.end()}; }
  void run(const Plan& plan = {}) const { sample_.run(session_, operands(), plan); }
  Bytes result(const Plan& plan = {}) const {
    run(plan);
    return arrays.back().bytes();
  }
  bool unchanged() const {
    return std::all_of(arrays.begin(), arrays.end(), [](const Placed& array) { return array.unchanged(); });
  }
  std::vector<Bytes> contents() const {
    std::vector<Bytes> all;
    all.reserve(arrays.size());
    for (const Placed& array : arrays) all.push_back(array.bytes());
    return all;
  }

  std::vector<Placed> arrays;

 private:
  const Session& session_;
  const Sample& sample_;
};

class SampleTest : public BackendTest {
 protected:
  using Check = std::function<void(const Sample&, const std::vector<Array>&)>;

  std::vector<Array> draw(const Sample& sample) {
    std::vector<Array> values;
    values.reserve(sample.shapes.size());
    for (const Shape& shape : sample.shapes) values.push_back(random(shape));
    if (sample.prepare) sample.prepare(values);
    return values;
  }

  void for_each_sample(const Check& check) { visit(samples(), check); }

  // With those whose operands follow no common rule.
  void for_each_call(const Check& check) {
    visit(samples(), check);
    visit(irregular_, check);
  }

 private:
  void visit(const std::vector<Sample>& some, const Check& check) {
    for (const Sample& sample : some) {
      SCOPED_TRACE(sample.call + " on " + name_of(sample.shapes[0]));
      check(sample, draw(sample));
    }
  }

  const std::vector<Sample> irregular_ = irregular_samples(session, type);
};

}  // namespace suite
