// What a comparison finds: the table and the JSON file both show this.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/operation.hpp"
#include "harness/timing.hpp"

namespace gridstride::program {

enum class Role { library, peer, limit };

enum class Status {
  ok,
  wrong,      // the library's result is outside the tolerance
  inexact,    // a peer's is
  refused,    // the backend cannot run the plan that was asked for
  failed,     // the backend threw with a plan of its own choice
  yardstick,  // a peer that does other work of the same shape
};

inline const char* name_of(Role role) { return std::array{"library", "peer", "limit"}[std::size_t(role)]; }

inline const char* name_of(Status status) {
  return std::array{"ok", "wrong", "inexact", "refused", "failed", "yardstick"}[std::size_t(status)];
}

struct Row {
  std::string backend;
  Side side = Side::cpu;
  Role role = Role::library;
  Status status = Status::ok;
  std::string requested_plan = {};  // as it was typed
  std::optional<Plan> plan = {};    // as it ran
  std::string note = {};            // a limit's or a peer's method, or why the row did not run

  std::optional<Timing> timing = {};
  std::optional<double> first_call_ms = {};
  std::optional<double> allocation_ms = {};
  std::optional<double> transfer_ms = {};
  std::optional<double> error = {};

  bool is_binding_limit = false;  // the slower of its side's two limits
  std::optional<double> share_of_limit = {};
  std::optional<double> speedup_over_one_thread = {};
  std::optional<double> speedup_over_peer = {};
  std::string peer = {};
};

struct CaseResult {
  std::string name;
  std::string operation;
  Options options;
  Dtype dtype = Dtype::f32;
  std::vector<Shape> shapes;
  double bytes = 0;
  double flops = 0;
  double tolerance = 0;
  std::vector<Row> rows = {};
};

inline double billions_per_second(double amount, const Timing& timing) { return amount / timing.median_ms / 1e6; }

struct MachineFacts {
  std::string cpu;
  int threads = 0;
  bool threads_are_bound = false;
  std::optional<std::string> gpu;
  std::string kokkos;
  std::string blas;
  std::string blas_core;
  int blas_threads = 0;
};

}  // namespace gridstride::program
