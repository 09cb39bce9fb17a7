// What the harness knows of an operation. The operations themselves are in operations/.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gridstride/plan/plan.hpp>

#include "harness/array.hpp"
#include "harness/processor.hpp"

namespace gridstride::program {

struct Operation;

using Extents = std::vector<Index>;                  // 1000x37 is {1000, 37}
using Options = std::map<std::string, std::string>;  // --metric euclidean is {"metric", "euclidean"}

// One operation on one set of inputs, which are on the CPU.
struct Problem {
  const Operation* operation = nullptr;
  Options options;  // every option of the operation, defaults included
  Dtype dtype = Dtype::f64;
  std::vector<Array> inputs;
  std::vector<std::string> files;  // one an input; none for generated data

  const Shape& shape(std::size_t input) const { return inputs[input].shape; }
  bool is_generated() const { return files.empty(); }

  // Throws a UsageError that states the rule, and names each input and its shape.
  [[noreturn]] void refuse(const std::string& rule) const;
};

// A problem's arrays on the side where a call runs.
struct Operands {
  std::vector<Array> inputs;
  Array output;
};

struct Check {
  double tolerance = 0;
  std::function<double(const Array& output)> error;  // the largest relative error of an output on the CPU
};

// Another library's way to the same result.
struct Peer {
  std::string name;
  Side side = Side::cpu;
  Call (*bind)(const Problem&, const Operands&) = nullptr;  // gives no call if the peer cannot run the problem
  bool has_own_threads = false;                             // rather than OpenMP's
};

struct Option {
  std::string name;
  std::vector<std::string> choices;  // the first is the default
};

struct Description {
  std::string name;
  std::string summary;
  std::vector<std::string> inputs;
  std::vector<Option> options = {};
  bool has_vendor_variant = false;
};

struct Operation : Description {
  std::vector<Shape> (*input_shapes)(const Extents&, Layout) = nullptr;  // of generated data
  Shape (*result_shape)(const Problem&) = nullptr;                       // refuses inputs that do not fit
  double (*flops)(const Problem&) = nullptr;
  Check (*reference)(const Problem&) = nullptr;
  std::vector<Peer> (*peers)(const Problem&) = nullptr;
};

// For input_shapes: N gives vectors and RxC gives matrices, `count` of them.
std::vector<Shape> equal_shapes(int count, const Extents& extents, Layout layout);

// For result_shape: refuses two inputs of different shapes. A row and a column of one length count as the same.
void require_equal_shapes(const Problem& problem);

// Turns such a row or column to match the other input.
inline Array oriented_like(const Array& array, const Array& other) {
  return array.shape.same_extents(other.shape) ? array : array.transposed();
}

const std::vector<Operation>& all_operations();

// Lists the valid names if there is no such operation.
const Operation& find_operation(const std::string& name);

// Checks the options given against the operation's, and adds the defaults.
Options complete_options(const Operation& operation, const Options& given);

}  // namespace gridstride::program
