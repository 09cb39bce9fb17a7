// A team's merges, with one member that lags. A real team is too quick to show that scratch is reused too soon.
#include <array>
#include <barrier>
#include <chrono>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <gridstride/thread/team.hpp>

namespace suite {
namespace {

namespace detail = gridstride::detail;

constexpr int members = 4;
constexpr int rounds = 3;

struct LaggingTeam {
  using Walk = void;
  static constexpr int warp = 1;

  static gridstride::Index block() { return 0; }
  static gridstride::Index blocks() { return 1; }
  static int size() { return members; }
  int rank() const { return own_rank; }

  void barrier() const {
    meeting.arrive_and_wait();
    if (own_rank == laggard) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  std::barrier<>& meeting;
  int own_rank;
  int laggard;
};

struct Adding {
  static int merge(int x, int y) { return x + y; }
};

// In each round, each member brings the round's number in a decimal place of its own.
template <class Merge>
void expect_whole_sums(int lanes, const Merge& merge) {
  constexpr std::array<int, members> places{1, 10, 100, 1000};
  for (int laggard = 0; laggard < members; ++laggard) {
    std::barrier<> meeting(members);
    std::array<int, members> scratch{};
    std::vector<int> sums;
    const auto work = [&](int rank) {
      const LaggingTeam team{meeting, rank, laggard};
      for (int round = 1; round <= rounds; ++round) {
        const int sum = merge(team, round * places[rank], detail::seat_in(team, lanes), scratch.data());
        if (rank == 0) sums.push_back(sum);
      }
    };
    std::array<std::thread, members> threads;
    for (int rank = 0; rank < members; ++rank) threads[rank] = std::thread(work, rank);
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(sums, (std::vector{1111, 2222, 3333})) << "member " << laggard << " lags";
  }
}

TEST(LaggingMember, MergingLanes) {
  expect_whole_sums(members,
                    [](const LaggingTeam& team, auto... rest) { return detail::merge_lanes(team, Adding{}, rest...); });
}

TEST(LaggingMember, MergingGroups) {
  expect_whole_sums(
      1, [](const LaggingTeam& team, auto... rest) { return detail::merge_groups(team, Adding{}, rest...); });
}

}  // namespace
}  // namespace suite
