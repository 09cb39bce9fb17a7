#include <sys/resource.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <random>

#include "file_test.hpp"
#include "io/output_file.hpp"

namespace gridstride::io {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::ElementsAre;
using Output = FileTest;

Array column_major_matrix() {
  return {.rows = 2, .columns = 2, .column_major = true, .values = Buffer<float>{0.1F, 2, -3, 1e30F}};
}

TEST_F(Output, WritesTextByRowsWithTheShortestDigits) {
  write_array(path("a.csv"), column_major_matrix());
  write_array(path("a.TSV"), column_major_matrix());
  EXPECT_EQ(contents_of(path("a.csv")), "0.1,-3\n2,1e+30\n");
  EXPECT_EQ(contents_of(path("a.TSV")), "0.1\t-3\n2\t1e+30\n");
  testing::internal::CaptureStdout();
  write_array("-", column_major_matrix());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "0.1,-3\n2,1e+30\n");
}

TEST_F(Output, WritesTheNpyFormat) {
  write_array(path("a.npy"), {.rows = 1, .columns = 1, .rank = 1, .values = Buffer<std::int64_t>{258}});
  std::string header = "\x93NUMPY\1\0v\0{'descr': '<i8', 'fortran_order': False, 'shape': (1,), }"s;
  header.resize(127, ' ');
  EXPECT_EQ(contents_of(path("a.npy")), header + "\n\2\1\0\0\0\0\0\0"s);
  write_array(path("a.npy"), column_major_matrix());
  EXPECT_EQ(rows_of(read_array(path("a.npy"))), (Rows{{0.1F, -3}, {2, 1e30F}}));
}

TEST_F(Output, AnyDoubleSurvivesTheRoundTrip) {
  std::mt19937_64 bits(7);
  Buffer<double> values{infinity, -infinity, 5e-324, std::numeric_limits<double>::max()};
  while (values.size() < 30'000) {
    if (const auto value = std::bit_cast<double>(bits()); !std::isnan(value)) values.push_back(value);
  }
  for (const char* name : {"a.csv", "a.tsv", "a.npy"}) {
    write_array(path(name), {.rows = 10'000, .columns = 3, .values = values});
    EXPECT_EQ(std::get<Buffer<double>>(read_array(path(name)).values), values) << name;
  }
}

TEST_F(Output, AFailedWriteLeavesTheOldFile) {
  const std::string file = saved("old");
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small{.rlim_cur = 1000, .rlim_max = before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THROW(write_file(file, std::string(5000, 'x')), OutputError);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &before), 0);
  EXPECT_EQ(contents_of(file), "old");
  EXPECT_THAT(listing(), ElementsAre("data"));
}

TEST_F(Output, AFullDeviceIsAnError) {
  if (!fs::is_character_file("/dev/full")) GTEST_SKIP() << "this system has no /dev/full";
  EXPECT_THROW(write_file("/dev/full", "x"), OutputError);
}

TEST_F(Output, ASignalLeavesTheOldFile) {
  const std::string file = saved("old");
  const auto interrupt_write = [&](int signal) {
    std::signal(signal, SIG_DFL);  // a shell ignores some signals for its background jobs
    OutputFile output(file);
    output.write("new");
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    EXPECT_EXIT(interrupt_write(signal), testing::KilledBySignal(signal), "");
    EXPECT_EQ(contents_of(file), "old");
    EXPECT_THAT(listing(), ElementsAre("data"));
  }
}

TEST_F(Output, ReplacingAFileKeepsItsLinksAndPermissions) {
  const std::string file = saved("old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, owner_only);
  fs::create_symlink("data", path("link"));
  write_file(path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(contents_of(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), owner_only);
}

TEST_F(Output, CheckingAPathChangesNothing) {
  const std::string file = saved("old");
  for (const std::string& good : {file, path("new.csv"), "-"s, "/dev/null"s}) EXPECT_NO_THROW(check_writable(good));
  for (const std::string& bad : {path("absent/a.csv"), path(""), file + "/a.csv", ""s}) {
    EXPECT_THROW(check_writable(bad), InputError) << bad;
  }
  EXPECT_EQ(contents_of(file), "old");
  EXPECT_THAT(listing(), ElementsAre("data"));
}

}  // namespace
}  // namespace gridstride::io
