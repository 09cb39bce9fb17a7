// No call accepts a View in memory that its execution space cannot reach. Compiling this file is the test.
#include <gridstride/elementwise.hpp>
#include <gridstride/gemm.hpp>
#include <gridstride/pairwise.hpp>
#include <gridstride/reduce.hpp>

namespace memory_space_test {

using Host = Kokkos::DefaultHostExecutionSpace;
using Context = gridstride::Context<Host>;

// Kokkos takes a space that it does not know to be out of every other's reach.
struct FarSpace {
  using memory_space = FarSpace;
  using execution_space = Host;
  using device_type = Kokkos::Device<Host, FarSpace>;
  using size_type = std::size_t;
  static constexpr const char* name() { return "far"; }
};

using Near = Kokkos::View<float**, Kokkos::HostSpace>;
using Far = Kokkos::View<float**, FarSpace, Kokkos::MemoryUnmanaged>;

template <class In, class Out>
concept Copies = requires(Context& context, In a, Out out) {
  gridstride::copy(context, a, out);
};
template <class In, class Out>
concept Multiplies = requires(Context& context, In a, Out out) {
  gridstride::gemm(context, a, a, out);
};
template <class In, class Out>
concept Measures = requires(Context& context, In a, Out out) {
  gridstride::pairwise_distance(context, a, out, gridstride::Euclidean{});
};
template <class In>
concept Reduces = requires(Context& context, In a) {
  gridstride::reduce(context, a, gridstride::Sum{});
};

static_assert(Copies<Near, Near> && !Copies<Far, Near> && !Copies<Near, Far>);
static_assert(Multiplies<Near, Near> && !Multiplies<Far, Near> && !Multiplies<Near, Far>);
static_assert(Measures<Near, Near> && !Measures<Far, Near> && !Measures<Near, Far>);
static_assert(Reduces<Near> && !Reduces<Far>);

}  // namespace memory_space_test
