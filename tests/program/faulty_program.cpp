// The program with a stand-in for the library, whose copy on the CPU leaves out the last `items` elements.
#include <algorithm>
#include <cstring>

#include <gridstride/base/error.hpp>

#include "cli/program.hpp"

namespace gridstride::program {
namespace {

class FaultyLibrary final : public Library {
 public:
  std::string kokkos_version() const override { return "none"; }

  LibraryCall bind(const Problem& problem, const Operands& operands, const Backend&, Plan plan) override {
    const auto call = [&problem, &operands, plan] {
      if (problem.operation->name != "copy") throw Error("stand_in", "only copy is here");
      const auto bytes = std::size_t(operands.output.shape.size() - plan.items) * size_of(problem.dtype);
      std::memcpy(operands.output.memory.get(), operands.inputs[0].memory.get(), bytes);
    };
    CallRecord record{{"stand-in", "copy", "any", "any"}, plan};
    record.plan.variant = Variant::portable;
    record.plan.strategy = Strategy::lines;
    record.plan.items = std::max(plan.items, 1);
    return {call, [record] { return record; }};
  }

  Call empty_launch(Side) override {
    return [] {};
  }

  void use_plans(const Backend&, const TunedPlans&) override { throw Error("stand_in", "it takes no tuned plans"); }
};

std::unique_ptr<Library> open_library() { return std::make_unique<FaultyLibrary>(); }

}  // namespace
}  // namespace gridstride::program

int main(int argc, char** argv) {
  return gridstride::program::run_program(argc, argv, gridstride::program::open_library);
}
