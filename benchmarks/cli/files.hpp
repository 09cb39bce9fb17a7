// Joins the arrays of io/ to the harness's, without copying their values.
#pragma once

#include <memory>

#include "cli/commands.hpp"
#include "io/array.hpp"

namespace gridstride::program {

// Every file that the arguments name for reading.
std::vector<std::string> input_files(const ProblemArguments& arguments);

// Reads the files and checks that their shapes suit the operation.
Problem load_problem(const ProblemArguments& arguments);

// An array that can be written to a file, with its values unset.
std::shared_ptr<io::Array> allocate_file_array(Dtype dtype, const Shape& shape);

Array share_values(const std::shared_ptr<io::Array>& array);

}  // namespace gridstride::program
