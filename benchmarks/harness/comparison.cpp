#include "harness/comparison.hpp"

#include <algorithm>

#include <gridstride/base/error.hpp>

#include "harness/staging.hpp"

namespace gridstride::program {
namespace {

constexpr Effort brief{.fewest_runs = 3, .most_runs = 7, .budget_ms = 20, .batch = 50};

struct Entry {
  Row row;
  Contender contender;  // without a call if the row did not run
  double time_factor = 1;
  bool takes_best_run = false;
  std::optional<Timing> known = {};  // spares timing the call
};

void mirror_triangle(const Array& square) {
  with_type(square.dtype, [&](auto zero) {
    auto* entries = square.data<decltype(zero)>();
    const Index size = square.shape.rows;
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; i < j; ++i) entries[j * size + i] = entries[i * size + j];
    }
  });
}

// Runs a call once into a poisoned output, and records how good the result is.
class Verifier {
 public:
  Verifier(Processor& processor, Staged& staged, const Check& check)
      : processor_(processor), staged_(staged), check_(check) {}

  void verify(Row& row, const Call& call, Peer::Gives gives = Peer::Gives::result) {
    processor_.poison(staged_.operands().output);
    if (check_.index_error) processor_.poison(staged_.operands().second_output);
    row.first_call_ms = processor_.time_ms(call, 1, false);
    if (gives == Peer::Gives::other_work) {
      row.status = Status::yardstick;
      return;
    }
    const Array output = staged_.fetch_output();
    if (gives == Peer::Gives::triangle) mirror_triangle(output);
    row.error = check_.error(output);
    if (check_.index_error) row.error = std::max(*row.error, check_.index_error(output, staged_.second_output()));
    if (!(*row.error <= check_.tolerance)) row.status = row.role == Role::peer ? Status::inexact : Status::wrong;
    row.allocation_ms = staged_.allocation_ms();
    row.transfer_ms = staged_.transfer_ms();
  }

 private:
  Processor& processor_;
  Staged& staged_;
  const Check& check_;
};

Entry library_entry(const Backend& backend, const RequestedPlan& plan, const LibraryCall& bound, Verifier& verifier) {
  Row row{.backend = backend.name, .side = backend.side, .requested_plan = plan.text};
  try {
    verifier.verify(row, bound.call);
    row.plan = bound.last_plan();
    if (bound.last_call().tuned) row.requested_plan = "tuned";
    bound.check();
    return {row, {bound.call}};
  } catch (const Error& error) {
    row.status = may_refuse(backend, plan.plan) ? Status::refused : Status::failed;
    row.note = error.what();
    return {row, {}};
  }
}

// The peers that can run on this side; of those that share a name, the fastest.
std::vector<Peer> choose_peers(Processor& processor, Side side, const Problem& problem, const Operands& operands) {
  std::vector<Peer> chosen;
  double best_ms = 0;
  for (const Peer& peer : problem.operation->peers(problem)) {
    if (peer.side != side) continue;
    const Call trial = peer.bind_trial != nullptr ? peer.bind_trial(problem, operands) : Call{};
    const double trial_ms = trial ? processor.time_ms(trial, 1, true) : 0;
    if (!chosen.empty() && chosen.back().name == peer.name) {
      if (trial_ms >= best_ms) continue;
      chosen.pop_back();
    }
    chosen.push_back(peer);
    best_ms = trial_ms;
  }
  return chosen;
}

// The time that the case's bytes or arithmetic would take at the probe's rate.
Entry limit_entry(const std::string& name, Side side, const Probe& probe, double amount) {
  const Row row{.backend = name + "-" + name_of(side), .side = side, .role = Role::limit, .note = probe.method};
  return {row, {probe.call}, amount / probe.amount};
}

void time_entries(Processor& processor, std::vector<Entry>& entries, const Effort& effort) {
  std::vector<Contender> contenders;
  for (const Entry& entry : entries) {
    if (entry.contender.call && !entry.known) contenders.push_back(entry.contender);
  }
  const std::vector<Timing> timings = time_in_turns(processor, contenders, effort);
  auto timing = timings.begin();
  for (Entry& entry : entries) {
    if (!entry.contender.call) continue;
    Timing scaled = (entry.known ? *entry.known : *timing++).scaled(entry.time_factor);
    if (entry.takes_best_run) scaled.median_ms = scaled.min_ms;
    entry.row.timing = scaled;
  }
}

Operands with_subviews(const Machine& machine, Side side, const Problem& problem, Operands operands) {
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    Shape shape = problem.shape(i);
    shape.padding = shape.is_line() ? 0 : 3;
    if (is_real(problem.inputs[i].dtype)) operands.inputs[i] = scatter(machine, side, problem.inputs[i], shape, 1);
  }
  return operands;
}

void add_ratios(std::vector<Row>& rows) {
  const auto time = [](const Row* row) { return row->timing->median_ms; };
  const Row* one_thread = nullptr;
  std::map<Side, Row*> limits;
  std::map<Side, const Row*> peers;
  for (Row& row : rows) {
    if (!row.timing) continue;
    if (row.backend == "one-thread" && !one_thread) one_thread = &row;
    if (row.role == Role::limit && (!limits[row.side] || time(&row) > time(limits[row.side]))) limits[row.side] = &row;
    if (row.role == Role::peer && (!peers[row.side] || time(&row) < time(peers[row.side]))) peers[row.side] = &row;
  }
  for (const auto& [side, limit] : limits) limit->is_binding_limit = true;
  for (Row& row : rows) {
    if (!row.timing || row.role == Role::limit) continue;
    row.share_of_limit = time(limits[row.side]) / time(&row);
    if (one_thread) row.speedup_over_one_thread = time(one_thread) / time(&row);
    if (const Row* peer = peers[row.side]; peer && row.role == Role::library) {
      row.speedup_over_peer = time(peer) / time(&row);
      row.peer = peer->backend;
    }
  }
}

bool uses(const Case& item, Side side) { return std::ranges::count(item.backends, side, &Backend::side) > 0; }

}  // namespace

void Comparison::require_room(const Case& item) const {
  program::require_room(machine_, uses(item, Side::gpu) ? Side::gpu : Side::cpu, item.problem);
}

CaseResult Comparison::run(Case item) {
  Problem& problem = item.problem;
  const Operation& operation = *problem.operation;
  if (problem.is_generated()) generate_inputs(problem, machine_.processor(Side::cpu));
  std::vector<Shape> shapes(problem.inputs.size());
  std::ranges::transform(problem.inputs, shapes.begin(), &Array::shape);
  const Check check = operation.reference(problem);
  CaseResult result{item.name, operation.name,        problem.options,          problem.dtype,
                    shapes,    fewest_bytes(problem), operation.flops(problem), check.tolerance};
  for (const Side side : {Side::cpu, Side::gpu}) {
    if (uses(item, side)) run_side(side, item, check, result);
  }
  add_ratios(result.rows);
  return result;
}

void Comparison::run_side(Side side, const Case& item, const Check& check, CaseResult& result) {
  const Problem& problem = item.problem;
  Processor& processor = machine_.processor(side);
  Staged staged(machine_, side, problem);
  Verifier verifier(processor, staged, check);
  std::vector<Entry> entries;

  const Operands operands =
      item.subviews ? with_subviews(machine_, side, problem, staged.operands()) : staged.operands();
  const std::vector<RequestedPlan> own_choice{{}};
  for (const Backend& backend : item.backends) {
    if (backend.side != side) continue;
    for (const RequestedPlan& plan : plans_.empty() || backend.variant == Variant::vendor ? own_choice : plans_) {
      const LibraryCall bound = machine_.library().bind(problem, operands, backend, plan.plan);
      entries.push_back(library_entry(backend, plan, bound, verifier));
    }
  }
  for (const Peer& peer : choose_peers(processor, side, problem, staged.operands())) {
    const Call call = peer.bind(problem, staged.operands());
    if (!call) continue;
    entries.push_back(
        {{.backend = peer.name, .side = side, .role = Role::peer, .note = peer.method}, {call, peer.has_own_threads}});
    verifier.verify(entries.back().row, call, peer.gives);
  }
  const auto add_limit = [&](const std::string& name, const Probe& probe, double amount) {
    entries.push_back(limit_entry(name, side, probe, amount));
    // These probes take longer than most of a survey's cases.
    if (item.surveyed) entries.back().known = lasting_timing(side, probe, name + name_of(problem.dtype));
  };
  add_limit("bandwidth", copy_probe(side), result.bytes);
  if (result.flops > 0) {
    add_limit("arithmetic", processor.arithmetic_probe(problem.dtype), result.flops);
    entries.back().takes_best_run = true;  // nothing can speed this probe up, so only its best run is a ceiling
  }
  if (item.surveyed) {
    entries.push_back(
        limit_entry("launch", side, {"an empty Kokkos kernel", 1, machine_.library().empty_launch(side)}, 1));
  }

  time_entries(processor, entries, item.surveyed ? brief : Effort{});
  for (const Entry& entry : entries) result.rows.push_back(entry.row);
}

Timing Comparison::lasting_timing(Side side, const Probe& probe, const std::string& name) {
  const auto [place, is_new] = lasting_timings_.try_emplace(name + name_of(side));
  if (is_new) place->second = time_in_turns(machine_.processor(side), {{probe.call}}).front();
  return place->second;
}

const Probe& Comparison::copy_probe(Side side) {
  if (!copy_probes_.contains(side)) {
    Processor& processor = machine_.processor(side);
    copy_probes_[side] = fastest_probe(processor, processor.copy_probes());
  }
  return copy_probes_[side];
}

}  // namespace gridstride::program
