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
  std::vector<Array> inputs;       // any weights come last
  std::vector<std::string> files;  // one an input; none for generated data

  const Shape& shape(std::size_t input) const { return inputs[input].shape; }
  bool is_generated() const { return files.empty(); }
  bool has(const std::string& option) const { return options.contains(option) && !options.at(option).empty(); }
  double number(const std::string& option) const;

  // Unless `allowed`, refuses an option that is not at its default, saying that it goes only with `partner`.
  void allow_only_if(bool allowed, const std::string& option, const std::string& partner) const;

  // Throws a UsageError that states the rule, and names each input and its shape.
  [[noreturn]] void refuse(const std::string& rule) const;
};

// A problem's arrays on the side where a call runs.
struct Operands {
  std::vector<Array> inputs;
  Array output;
  Array second_output = {};  // without memory unless it was asked for, or holds neighbours
};

struct Check {
  double tolerance = 0;
  std::function<double(const Array& output)> error;  // the largest relative error of an output on the CPU
  std::function<double(const Array& output, const Array& indices)> index_error = {};  // the same, for neighbours
};

// Another library's way to the same result. Of several with one name, the fastest in a trial is timed.
struct Peer {
  enum class Gives {
    result,
    triangle,    // one half of a symmetric result, on and below the diagonal in column-major terms
    other_work,  // it is a yardstick of the same shape, and cannot be checked
  };

  std::string name;
  Side side = Side::cpu;
  Call (*bind)(const Problem&, const Operands&) = nullptr;  // gives no call if the peer cannot run the problem
  bool has_own_threads = false;                             // rather than OpenMP's
  std::string method = {};
  Gives gives = Gives::result;
  Call (*bind_trial)(const Problem&, const Operands&) = nullptr;  // a part of the work, where there is a choice
};

struct Option {
  enum class Kind { choice, number, flag, file };

  std::string name;
  std::vector<std::string> choices = {""};  // the first is the default; an empty one means none
  Kind kind = Kind::choice;
  bool shapes_generated_data = false;  // and so does not go with files
};

// An option as it is typed. The number of neighbours is -k by custom.
inline std::string dashed(const std::string& option) { return (option == "k" ? "-" : "--") + option; }

inline Option number_option(const std::string& name, const std::string& fallback = "") {
  return {name, {fallback}, Option::Kind::number};
}

// Its file is read as one more input.
inline Option weights_option() { return {.name = "weights", .kind = Option::Kind::file}; }

struct Description {
  std::string name;
  std::string summary;
  std::vector<std::string> inputs;
  std::vector<Option> options = {};
  std::size_t optional_inputs = 0;  // the last ones
  std::string integer_input = {};   // the name of one that holds offsets or labels
  std::string second_output = {};   // the option of `run` that asks for it: integers in the result's shape
  bool gives_neighbours = false;    // the result is distances, and always has their indices as its second output
};

struct Operation : Description {
  std::vector<Shape> (*input_shapes)(const Extents&, Layout) = nullptr;  // of generated data
  Shape (*result_shape)(const Problem&) = nullptr;                       // refuses inputs that do not fit
  double (*flops)(const Problem&) = nullptr;
  Check (*reference)(const Problem&) = nullptr;
  std::vector<Peer> (*peers)(const Problem&) = nullptr;

  // An operation may leave these out.
  void (*prepare)(Problem&) = [](Problem&) {};  // refuses bad options and file contents; adds generated inputs
  void (*generate)(Problem&, Processor&) = [](Problem&, Processor&) {};  // the inputs that are not standard normal
  Dtype (*result_dtype)(const Problem&) = [](const Problem& problem) { return problem.dtype; };
  bool (*has_vendor_variant)(const Problem&) = [](const Problem&) { return false; };
};

// Makes the inputs of a problem that has only their shapes.
void generate_inputs(Problem& problem, Processor& cpu);

// For prepare: checks that any weights are a vector of `count`, one for each `place`, or adds them to generated data.
void prepare_weights(Problem& problem, Index count, const std::string& place);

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
