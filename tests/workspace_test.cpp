// The workspace's bookkeeping, with a stand-in for the allocator and for a stream's capture.
#include <gridstride/base/workspace.hpp>

#include "support/fixture.hpp"

namespace suite {
namespace {

using gridstride::detail::Workspace;

class WorkspaceBooks : public testing::Test {
 protected:
  std::shared_ptr<void> allocate(std::size_t bytes) {
    if (live + bytes > capacity) throw std::bad_alloc();
    live += bytes;
    return {operator new (bytes, std::align_val_t{64}), [this, bytes](void* memory) {
              live -= bytes;
              operator delete (memory, std::align_val_t{64});
            }};
  }

  std::vector<char*> call(const std::vector<Index>& requests) {
    const Workspace::Scope scope(workspace, "sample");
    std::vector<char*> taken;
    taken.reserve(requests.size());
    for (const Index bytes : requests) taken.push_back(workspace.take<char>(bytes));
    return taken;
  }

  std::size_t live = 0;
  std::size_t capacity = 1 << 20;
  bool capturing = false;
  Workspace workspace{[this](std::size_t bytes) { return allocate(bytes); }, [this] { return capturing; }};
};

TEST_F(WorkspaceBooks, OutgrownMemoryIsFreedUnlessAGraphUsesIt) {
  call({100, 200});
  capturing = true;
  call({100});
  capturing = false;
  call({1000, 2000});
  EXPECT_EQ(live, 100U + 1000 + 2000);
  workspace.reserve(4096);
  EXPECT_EQ(live, 100U + 4096);
  capturing = true;
  call({4096});
  capturing = false;
  workspace.reserve(8192);
  EXPECT_EQ(live, 100U + 4096 + 8192);
  EXPECT_EQ(workspace.bytes(), live);
  workspace.release();
  EXPECT_EQ(live, 0U);
}

TEST_F(WorkspaceBooks, ACaptureNeitherAllocatesNorFrees) {
  call({100});
  capturing = true;
  EXPECT_TRUE(refuses([&] { call({101}); }, {"sample", "graph", "grow"}));
  EXPECT_TRUE(refuses([&] { workspace.reserve(1); }, {"reserve_workspace", "graph"}));
  EXPECT_TRUE(refuses([&] { workspace.release(); }, {"release_workspace", "graph"}));
  EXPECT_EQ(live, 100U);
}

TEST_F(WorkspaceBooks, ACallLargerThanTheReserveGrowsOnce) {
  workspace.reserve(512);
  const std::vector<char*> first = call({300, 300, 1});
  EXPECT_EQ(live, 512U + 300 + 1);
  EXPECT_EQ(call({300, 300, 1}), first);
  EXPECT_EQ(live, 512U + 300 + 1);
}

TEST_F(WorkspaceBooks, ExhaustedMemoryLeavesItUsable) {
  EXPECT_TRUE(refuses([&] { call({100, 1 << 20}); }, {"sample", "out of memory", "1048576"}));
  EXPECT_NO_THROW(call({100, 1 << 19}));
}

TEST_F(WorkspaceBooks, SuppliedMemoryMustBeAligned) {
  const std::shared_ptr<void> memory = allocate(1024);
  char* start = static_cast<char*>(memory.get());
  EXPECT_TRUE(refuses([&] { workspace.supply({memory, start + 8}, 512); }, {"use_workspace", "8 bytes", "64"}));
  workspace.supply(memory, 1024);
  EXPECT_EQ(call({1, 257, 256}), (std::vector{start, start + 256, start + 768}));
}

TEST_F(WorkspaceBooks, ARehearsalThatThrowsEnds) {
  EXPECT_TRUE(refuses([&] { workspace.rehearse([&] { call({-1}); }); }, {"sample"}));
  EXPECT_FALSE(workspace.rehearsing());
  EXPECT_EQ(workspace.rehearse([&] { call({Index{1} << 40, 1}); }), (std::size_t{1} << 40U) + 256);
  EXPECT_EQ(live, 0U);
}

}  // namespace
}  // namespace suite
