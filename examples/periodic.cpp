// Nearest neighbours in a periodic box, with a metric of one's own. Every atom of a cubic crystal has 6 neighbours at
// distance 1, 12 at the root of 2 and 8 at the root of 3; those at a face find some of theirs across the box.
#include <gridstride/gridstride.hpp>

#include <cstdio>

namespace gs = gridstride;
using gs::Index;

/// The distance to the nearest image. V is a number, or on a CPU a vector of them.
struct Periodic : gs::MergeBySum {
  double box;

  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    const V gap = (a - b) - V(box) * gs::rint((a - b) * V(1 / box));
    return sum + gap * gap;
  }

  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return gs::sqrt(sum);
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  gs::Context ctx(Kokkos::DefaultExecutionSpace{});

  constexpr Index side = 10, count = side * side * side, k = 26;
  const Kokkos::View<float**> atoms("atoms", count, 3);
  gs::for_each(
      ctx, {side, side, side}, KOKKOS_LAMBDA(Index x, Index y, Index z) {
        const Index atom = (x * side + y) * side + z;
        atoms(atom, 0) = x;
        atoms(atom, 1) = y;
        atoms(atom, 2) = z;
      });

  const Kokkos::View<Index**> neighbours("neighbours", count, k);
  const Kokkos::View<float**> distances("distances", count, k);
  gs::knn(ctx, atoms, atoms, neighbours, distances, Periodic{{}, side}, {.skip_self = true});

  for (const auto& shell : {std::pair{0, 6}, std::pair{6, 18}, std::pair{18, 26}}) {
    const auto of_all_atoms = Kokkos::subview(distances, Kokkos::ALL, shell);
    std::printf("neighbours %d to %d lie between %.4f and %.4f\n", shell.first + 1, shell.second,
                gs::reduce(ctx, of_all_atoms, gs::Min{}), gs::reduce(ctx, of_all_atoms, gs::Max{}));
  }
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, neighbours);
  std::printf("The corner atom touches");
  for (int rank = 0; rank < 6; ++rank) std::printf(" %03d", static_cast<int>(on_host(0, rank)));
  std::printf(".\n");
}
