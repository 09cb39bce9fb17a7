#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/report.hpp"

namespace gridstride::program {
namespace {

std::string line(const std::string& backend, const std::string& launch, const Figures& figures) {
  constexpr std::array widths{10, 8, 8, 9, 9, 8, 12, 8, 9, 12, 8};
  constexpr std::size_t launch_width = 41;
  if (launch.size() > launch_width) return fmt::format("  {:<15}{}\n", backend, launch) + line("", "", figures);
  std::string text = fmt::format("  {:<15}{:<{}}", backend, launch, launch_width);
  for (std::size_t i = 0; i < figures.size(); ++i) text += fmt::format(" {:>{}}", figures[i], widths[i] - 1);
  text.erase(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

}  // namespace

std::string launch_shape(const Plan& plan) {
  if (plan.variant == Variant::vendor) return "cuBLAS, through gridstride";
  std::string text = fmt::format("{} {}x{}", to_string(plan.strategy), plan.blocks, plan.threads);
  // Of the tile and the items, one follows from the other.
  if (plan.strategy == Strategy::tiled || plan.strategy == Strategy::direct || plan.strategy == Strategy::split) {
    text += fmt::format(" tile {}x{}", plan.tile_rows, plan.tile_columns);
  } else if (plan.items > 1) {
    text += fmt::format(" items {}", plan.items);
  }
  if (plan.lanes > 1) text += fmt::format(" lanes {}", plan.lanes);
  if (plan.splits > 1) text += fmt::format(" splits {}", plan.splits);
  return text;
}

Figures figures_of(const Row& row, const CaseResult& result) {
  const Timing& timing = *row.timing;
  const auto rate = [&](double amount) { return amount > 0 ? figure(billions_per_second(amount, timing)) : ""; };
  return {figure(timing.median_ms, 4),
          fmt::format("{:.1f}%", 100 * timing.spread),
          rate(result.bytes),
          rate(result.flops),
          row.share_of_limit ? fmt::format("{:.0f}%", 100 * *row.share_of_limit) : "",
          row.error ? (*row.error == 0 ? "0" : fmt::format("{:.1e}", *row.error)) : "",
          figure(row.speedup_over_one_thread, 3, "x"),
          figure(row.speedup_over_peer, 3, "x"),
          figure(row.allocation_ms, 2),
          row.side == Side::gpu ? figure(row.transfer_ms, 2) : "",
          row.status == Status::wrong ? "WRONG"
          : row.role == Role::limit   ? ""
                                      : name_of(row.status)};
}

std::string table_row(const Row& row, const CaseResult& result) {
  if (row.role == Role::limit && !row.is_binding_limit) return "";
  if (!row.timing) {
    const std::string plan = row.requested_plan.empty() ? "" : " " + row.requested_plan;
    return fmt::format("  {:<15}{}{}\n  {:<15}{}\n", row.backend, name_of(row.status), plan, "", row.note);
  }
  return line(row.backend, launch_or_method(row), figures_of(row, result));
}

std::string figure(std::optional<double> value, int digits, const char* unit) {
  if (!value || !std::isfinite(*value)) return "";
  if (*value < 1e-4) return fmt::format("{:.2g}{}", *value, unit);
  const int decimals = std::clamp(digits - 1 - int(std::floor(std::log10(*value))), 0, 6);
  return fmt::format("{:.{}f}{}", *value, decimals, unit);
}

std::string machine_heading(const MachineFacts& facts) {
  const char* binding = facts.kokkos.empty() ? "" : facts.threads_are_bound ? ", bound" : ", not bound";
  std::string text = fmt::format("CPU: {}, {} OpenMP threads{}\n", facts.cpu, facts.threads, binding);
  text += fmt::format("GPU: {}\n", facts.gpu.value_or("none in this build"));
  return text;
}

std::string software_heading(const MachineFacts& facts) {
  if (facts.kokkos.empty()) return "";
  return fmt::format("Kokkos {}; OpenBLAS with {} kernels on {} threads\n", facts.kokkos, facts.blas_core,
                     facts.blas_threads);
}

std::string table_titles() { return line("backend", "launch (blocks x threads)", figure_titles); }

std::string table_heading(const MachineFacts& facts) {
  return machine_heading(facts) + software_heading(facts) + '\n' + table_titles();
}

std::string table_section(const CaseResult& result) {
  std::string text = "\n" + result.name + "\n";
  for (const Row& row : result.rows) text += table_row(row, result);
  return text;
}

}  // namespace gridstride::program
