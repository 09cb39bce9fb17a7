// Shortest paths between all squares of a maze, and the route from S to G read off the predecessors.
#include <gridstride/shortest_paths.hpp>

#include <cstdio>
#include <string>

namespace gs = gridstride;
using gs::Index;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  gs::Context ctx(Kokkos::DefaultExecutionSpace{});

  // A step into water (~) costs 10, any other step 1.
  std::string maze =
      "###############\n"
      "#S  ~~    #   #\n"
      "# ####### # # #\n"
      "#   #   #   # #\n"
      "### # # # ### #\n"
      "#     #   ~  G#\n"
      "###############\n";
  const Index squares = maze.size(), width = maze.find('\n') + 1;
  const auto is_open = [&](Index square) { return maze[square] != '#' && maze[square] != '\n'; };

  const Kokkos::View<float**> weights("weights", squares, squares), costs("costs", squares, squares);
  const auto edges = Kokkos::create_mirror_view(weights);
  Kokkos::deep_copy(edges, gs::highest<float>);
  for (Index from = 0; from < squares; ++from) {
    for (const Index to : {from - width, from - 1, from + 1, from + width}) {
      if (is_open(from) && is_open(to)) edges(from, to) = maze[to] == '~' ? 10 : 1;
    }
  }
  Kokkos::deep_copy(weights, edges);

  const Kokkos::View<Index**> predecessors("predecessors", squares, squares);
  gs::shortest_paths(ctx, weights, costs, predecessors);
  gs::check_paths(ctx, costs);

  const Index start = maze.find('S'), goal = maze.find('G');
  const auto before = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, predecessors);
  for (Index square = before(start, goal); square != start && square != -1; square = before(start, square)) {
    maze[square] = '.';
  }
  float cost = 0;
  Kokkos::deep_copy(cost, Kokkos::subview(costs, start, goal));
  std::printf("%sThe route costs %g.\n", maze.c_str(), cost);
}
