#include "io/system.hpp"

#include "file_test.hpp"

namespace gridstride::io {
namespace {

class AvailableMemory : public FileTest {
 protected:
  void put(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name)) << contents;
  }
};

TEST_F(AvailableMemory, IsTheLeastThatTheMachineAndEachControlGroupLeave) {
  put("proc/meminfo", "MemTotal:       9000 kB\nMemAvailable:   8000 kB\n");
  put("proc/self/status", "RssAnon:\t     100 kB\n");
  EXPECT_EQ(available_memory(path("")), 8000 * 1024);

  put("proc/self/cgroup", "4:memory:/batch/job\n0::/batch/job/step\n");
  put("sys/fs/cgroup/batch/job/step/memory.max", "max\n");
  put("sys/fs/cgroup/batch/job/memory.max", "5000000\n");
  EXPECT_EQ(available_memory(path("")), 5000000 - 100 * 1024);

  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n");
  EXPECT_EQ(available_memory(path("")), 3000000 - 100 * 1024);
}

}  // namespace
}  // namespace gridstride::io
