#include "file_test.hpp"

namespace gridstride::io {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using Npy = FileTest;

std::string npy(const std::string& type, const std::string& shape, const std::string& data, bool fortran = false,
                char version = 1) {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0') +
         header + data;
}

TEST_F(Npy, ReadsEveryTypeInBothByteOrders) {
  struct Case {
    std::string type;
    std::string big_endian;
    double value;
  };
  const std::vector<Case> cases{
      {"f2", "\xc1\x00"s, -2.5},
      {"f2", "\x00\x01"s, 0x1p-24},
      {"f2", "\x7b\xff", 65504},
      {"f2", "\xfc\x00"s, -infinity},
      {"f4", "\x3f\xc0\0\0"s, 1.5},
      {"f8", "\xc0\x04\0\0\0\0\0\0"s, -2.5},
      {"i1", "\xfe", -2},
      {"i2", "\xff\xfe", -2},
      {"i4", "\xff\xff\xff\xfe", -2},
      {"i8", "\xff\xff\xff\xff\xff\xff\xff\xfe", -2},
      {"u1", "\xfe", 254},
      {"u2", "\xff\xfe", 65534},
      {"u4", "\xff\xff\xff\xfe", 4294967294},
      {"u8", "\x80\0\0\0\0\0\0\0"s, 0x1p63},
      {"b1", "\x01", 1},
      {"b1", "\0"s, 0},
  };
  for (const auto& [type, bytes, value] : cases) {
    SCOPED_TRACE(type);
    const Array big = read_array(saved(npy("'>" + type + "'", "()", bytes)));
    const Array little = read_array(saved(npy("'<" + type + "'", "()", {bytes.rbegin(), bytes.rend()})));
    EXPECT_EQ(rows_of(big), Rows{{value}});
    EXPECT_EQ(rows_of(little), Rows{{value}});
    EXPECT_EQ(big.dtype(), type == "f2" || type == "f4" ? Dtype::f32 : Dtype::f64);
    EXPECT_EQ(big.rank, 0);
  }
}

TEST_F(Npy, ReadsEveryVersionOrderAndRank) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(rows_of(read_array(saved(npy("'|u1'", "(2, 3)", "\1\2\3\4\5\6", false, version)))),
              (Rows{{1, 2, 3}, {4, 5, 6}}));
  }
  const std::string fortran = saved(npy("'|u1'", "(2, 3)", "\1\2\3\4\5\6", true));
  EXPECT_EQ(rows_of(read_array(fortran)), (Rows{{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(rows_of(read_array(fortran, {.columns = {"3", "1"}})), (Rows{{5, 1}, {6, 2}}));
  const Array vector = read_array(saved(npy("'|u1'", "(2,)", "\1\2")));
  EXPECT_EQ(vector.rank, 1);
  EXPECT_EQ(rows_of(vector), (Rows{{1}, {2}}));
  EXPECT_EQ(read_array(saved(npy("'<f8'", "(0, 3)", ""))).columns, 3);
}

TEST_F(Npy, ConvertsALongFileIntoAlignedMemory) {
  std::string bytes;
  Buffer<float> expected;
  for (int i = 0; i < 100'003; ++i) {
    bytes.push_back(static_cast<char>(i % 251));
    expected.push_back(static_cast<float>(i % 251));
  }
  const Array array = read_array(saved(npy("'|u1'", "(100003,)", bytes)), {.dtype = Dtype::f32});
  const auto& values = std::get<Buffer<float>>(array.values);
  EXPECT_EQ(values, expected);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(values.data()) % 64, 0);
}

TEST_F(Npy, PicksColumnsOfALongFileInBothOrders) {
  constexpr int rows = 100'003;
  const auto entry = [](int row, int column) { return (row + 50 * column) % 251; };
  Rows expected;
  for (int row = 0; row < rows; ++row) {
    expected.push_back({double(entry(row, 3)), double(entry(row, 0)), double(entry(row, 3))});
  }
  for (const bool fortran : {false, true}) {
    std::string bytes;
    for (int i = 0; i < 9 * rows; ++i) bytes += char(fortran ? entry(i % rows, i / rows) : entry(i / 9, i % 9));
    const std::string file = saved(npy("'|u1'", "(100003, 9)", bytes, fortran));
    EXPECT_TRUE(rows_of(read_array(file, {.columns = {"4", "1", "4"}})) == expected) << fortran;
  }
}

TEST_F(Npy, RefusesByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {npy("'|O'", "(1,)", ""), "an object array"},
      {npy("'<c16'", "(1,)", ""), "complex data"},
      {npy("'<U3'", "(1,)", ""), "strings"},
      {npy("[('x', '<f4')]", "(1,)", ""), "a structured array"},
      {npy("'<f8'", "(2, 3, 4)", ""), "rank 3"},
      {npy("'<f8'", "(-1,)", ""), "no valid 'shape'"},
      {npy("'<f8'", "(99999999999999999999,)", ""), "no valid 'shape'"},
      {npy("'<f8'", "(4294967296, 4294967296)", ""), "truncated"},
      {npy("'<f8'", "(2,)", "12345678"), "need 16 bytes, but 8 follow"},
      {npy("'|u1'", "(2,)", "123"), "more data follows"},
      {npy("'|u1'", "()", "1", false, 4), "version 4"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff"s, "the limit is 1 MiB"},
      {"PK\3\4", "zip archive"},
      {"1,2\n", "does not start as a .npy file"},
  };
  for (const auto& [bytes, message] : cases) EXPECT_THAT(refusal_of(saved(bytes, "a.npy")), HasSubstr(message));
}

TEST_F(Npy, RefusesAFileCutAnywhere) {
  const std::string whole = npy("'<i2'", "(2, 2)", "12345678");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(read_array(saved(whole.substr(0, size), "a.npy")), InputError) << size;
  }
}

TEST_F(Npy, ReadsAPipeWithoutTrustingItsHeader) {
  pipe_to_standard_input(npy("'|u1'", "(1, 2)", "\1\2"));
  EXPECT_EQ(rows_of(read_array("-")), (Rows{{1, 2}}));
  pipe_to_standard_input(npy("'|u1'", "(1, 3)", "\1\2"));
  EXPECT_THAT(refusal_of("-"), HasSubstr("truncated"));
  pipe_to_standard_input(npy("'<f8'", "(1000000000, 1000000)", ""));
  EXPECT_THAT(refusal_of("-"), HasSubstr("needs 8e+06 GB"));
  pipe_to_standard_input(npy("'<f8'", "(1, 1000000000000000)", ""));
  EXPECT_THAT(refusal_of("-", {.columns = {"2-"}}), HasSubstr("GB of memory"));
}

TEST_F(Npy, RefusesValuesThatTheTypeCannotHold) {
  EXPECT_THAT(refusal_of(saved(npy("'>f2'", "(2, 2)", "\0\0\x41\0\0\0\0\0"s, true)), {.dtype = Dtype::i64}),
              HasSubstr("row 2, column 1: 2.5 is not a whole number"));
  EXPECT_THAT(refusal_of(saved(npy("'>u8'", "()", "\x80\0\0\0\0\0\0\0"s)), {.dtype = Dtype::i64}),
              HasSubstr("fits 64 bits"));
}

TEST(Converted, KeepsValuesOrRefuses) {
  const auto row = [](double first, double second) {
    return Array{.rows = 1, .columns = 2, .values = Buffer<double>{first, second}};
  };
  EXPECT_THAT(std::get<Buffer<float>>(converted(row(0.1, infinity), Dtype::f32).values), ElementsAre(0.1F, infinity));
  EXPECT_THAT(std::get<Buffer<std::int64_t>>(converted(row(-3, 1e18), Dtype::i64).values),
              ElementsAre(-3, 1'000'000'000'000'000'000));
  EXPECT_THROW(converted(row(0, 1e39), Dtype::f32), InputError);
  EXPECT_THROW(converted(row(0, 0.5), Dtype::i64), InputError);
  EXPECT_THROW(converted(row(0, 0x1p63), Dtype::i64), InputError);
}

}  // namespace
}  // namespace gridstride::io
