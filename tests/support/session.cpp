#include "support/session.hpp"

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include "support/cuda_status.hpp"
#include "support/device.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Block = std::shared_ptr<std::byte>;

// Blocks by side and size. Allocating on a GPU takes longer than most tests' kernels, so small blocks are reused.
std::map<std::pair<bool, std::size_t>, std::vector<Block>> pool;
constexpr std::size_t largest_pooled_bytes = std::size_t{1} << 26U;

std::vector<std::string> recorded_labels;

template <class Exec>
Block allocate_on(const Exec& /*exec*/, std::size_t bytes) {
  using Memory = typename Exec::memory_space;
  return Block(static_cast<std::byte*>(Kokkos::kokkos_malloc<Memory>("test array", bytes)),
               Kokkos::kokkos_free<Memory>);
}

void copy_on(const Host& /*exec*/, void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

void open_host(Session::State& state, const Backend& backend, Instance instance) {
  Host exec;
#ifdef KOKKOS_ENABLE_OPENMP
  if (instance.is_private || backend.team_size > exec.concurrency()) exec = Host(instance.cpu_threads);
#endif
  state.context = std::make_unique<gridstride::Context<Host>>(exec);
}

#ifdef KOKKOS_ENABLE_CUDA
void copy_on(const Kokkos::Cuda& exec, void* to, const void* from, std::size_t bytes) {
  require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exec.cuda_stream()));
}

void open_gpu(Session::State& state, Instance instance) {
  Kokkos::Cuda exec;
  if (instance.is_private) {
    // Non-blocking, or the null stream would wait for it and hide a launch that strays there.
    cudaStream_t stream = nullptr;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    state.stream = std::shared_ptr<CUstream_st>(stream, cudaStreamDestroy);
    exec = Kokkos::Cuda(stream);
  }
  state.context = std::make_unique<gridstride::Context<Kokkos::Cuda>>(exec);
}
#endif

// About a millisecond of arithmetic that cannot be run in parallel or left out.
struct Dawdle {
  std::byte* sink;
  KOKKOS_FUNCTION void operator()(int seed) const {
    auto state = static_cast<std::uint32_t>(seed);
    for (int i = 0; i < 100'000; ++i) state = (state ^ (state >> 7U)) * 2654435761U + 1U;
    *sink = static_cast<std::byte>(state);
  }
};

template <class Exec>
void dawdle_on(const Exec& exec, void* sink) {
  Kokkos::parallel_for("test delay", Kokkos::RangePolicy<Exec>(exec, 0, 1), Dawdle{static_cast<std::byte*>(sink)});
}

void record_event(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  recorded_labels.emplace_back(label);
}

void record_memory(Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* /*data*/,
                   std::uint64_t /*bytes*/) {
  recorded_labels.emplace_back(label);
}

std::vector<std::string> record(const Kokkos::Tools::Experimental::EventSet& callbacks,
                                const std::function<void()>& work) {
  struct Restore {
    Kokkos::Tools::Experimental::EventSet previous = Kokkos::Tools::Experimental::get_callbacks();
    ~Restore() { Kokkos::Tools::Experimental::set_callbacks(previous); }
  } const restore;
  recorded_labels.clear();
  Kokkos::Tools::Experimental::set_callbacks(callbacks);
  work();
  return recorded_labels;
}

}  // namespace

std::vector<Backend> all_backends() {
  std::vector<Backend> backends{{Host::name(), false, Variant::automatic, 0}};
#ifdef KOKKOS_ENABLE_OPENMP
  // Teams of one thread hide missing barriers.
  backends.push_back({"OpenMP_teams", false, Variant::portable, 2});
#endif
#ifdef KOKKOS_ENABLE_CUDA
  for (const Variant variant : {Variant::portable, Variant::native, Variant::automatic}) {
    backends.push_back({"Cuda_" + to_string(variant), true, variant, 0});
  }
#endif
  return backends;
}

std::vector<Backend> vendor_backends() {
#ifdef KOKKOS_ENABLE_CUDA
  return {{"Cuda_vendor", true, Variant::vendor, 0}};
#else
  return {};
#endif
}

Runtime::Runtime(int& argc, char** argv) {
  // By default Kokkos fences around a kernel's callbacks, which would end the capture of a graph.
  Kokkos::Tools::Experimental::set_request_tool_settings_callback(
      [](std::uint32_t /*count*/, Kokkos::Tools::Experimental::ToolSettings* settings) {
        settings->requires_global_fencing = false;
      });
  Kokkos::initialize(argc, argv);
  Kokkos::Tools::Experimental::set_request_tool_settings_callback(nullptr);
}

Runtime::~Runtime() {
  pool.clear();
  Kokkos::finalize();
}

int architecture_of(const Session& session) {
  return with_context(session, [](auto& context) { return context.device().architecture; });
}

bool exact_allocations() {
  static const bool is_set = std::getenv("GRIDSTRIDE_EXACT_ALLOCATIONS") != nullptr;
  return is_set;
}

Session::Session(Backend backend, Instance instance) : backend_(std::move(backend)), state_(std::make_unique<State>()) {
#ifdef KOKKOS_ENABLE_CUDA
  if (backend_.is_gpu) open_gpu(*state_, instance);
#endif
  if (!backend_.is_gpu) open_host(*state_, backend_, instance);
}

Session::~Session() = default;

Plan Session::on_backend(Plan plan) const {
  if (plan.variant == Variant::automatic) plan.variant = backend_.variant;
  if (plan.threads == 0) plan.threads = backend_.team_size;
  return plan;
}

Plan Session::last_plan() const {
  return with_context(*this, [](auto& context) -> Plan { return context.last_plan(); });
}

std::size_t Session::workspace_bytes() const {
  return with_context(*this, [](auto& context) -> std::size_t { return context.workspace_bytes(); });
}

Block Session::allocate(std::size_t bytes) const {
  const auto fresh = [&](std::size_t size) {
    return with_context(*this, [&](auto& context) { return allocate_on(context.execution_space(), size); });
  };
  if (exact_allocations() || bytes > largest_pooled_bytes) return fresh(bytes);
  const std::size_t size = std::bit_ceil(bytes);
  std::vector<Block>& blocks = pool[{backend_.is_gpu, size}];
  const auto idle =
      std::find_if(blocks.begin(), blocks.end(), [](const Block& block) { return block.use_count() == 1; });
  return idle != blocks.end() ? *idle : blocks.emplace_back(fresh(size));
}

void Session::transfer(void* to, const void* from, std::size_t bytes) const {
  with_context(*this, [&](auto& context) {
    copy_on(context.execution_space(), to, from, bytes);
    context.execution_space().fence("test transfer");
  });
}

void Session::copy_after_delay(void* to, const void* from, std::size_t bytes) const {
  with_context(*this, [&](auto& context) {
    dawdle_on(context.execution_space(), to);
    copy_on(context.execution_space(), to, from, bytes);
  });
}

std::vector<std::string> kernels_launched_by(const std::function<void()>& work) {
  Kokkos::Tools::Experimental::EventSet callbacks{};
  callbacks.begin_parallel_for = callbacks.begin_parallel_reduce = callbacks.begin_parallel_scan = record_event;
  return record(callbacks, work);
}

std::vector<std::string> fences_and_allocations_of(const std::function<void()>& work) {
  Kokkos::Tools::Experimental::EventSet callbacks{};
  callbacks.begin_parallel_for = [](const char*, std::uint32_t, std::uint64_t*) {};  // As under a profiler.
  callbacks.begin_fence = record_event;
  callbacks.allocate_data = callbacks.deallocate_data = record_memory;
  return record(callbacks, work);
}

}  // namespace suite
