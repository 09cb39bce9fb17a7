// The values of a .npy file. They are read straight into the result, or converted a chunk at a time.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "io/columns.hpp"
#include "io/convert.hpp"
#include "io/formats.hpp"
#include "io/npy_header.hpp"
#include "io/progress.hpp"

namespace gridstride::io {
namespace {

/// For values that need no converting, and so no place in a cache.
constexpr std::size_t large_chunk_bytes = std::size_t{1} << 24;

enum class Half : std::uint16_t {};
enum class Bool : std::uint8_t {};

template <class T>
concept Stored = Arithmetic<T> || std::same_as<T, Half> || std::same_as<T, Bool>;

template <Arithmetic T>
T decode(T value) {
  return value;
}

int decode(Bool value) { return value == Bool{} ? 0 : 1; }

float decode(Half value) {
  const auto bits = static_cast<std::uint32_t>(value);
  const std::uint32_t shifted = (bits & 0x7fffU) << 13;
  // In a float's fields, a half lacks only the difference between the two exponent biases.
  const bool finite = (bits & 0x7c00U) != 0x7c00U;
  const float magnitude =
      finite ? std::bit_cast<float>(shifted) * 0x1p112F : std::bit_cast<float>(shifted | 0x7f800000U);
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

template <Stored From>
void read_stored(InputFile& file, const NpyHeader& header, std::span<From> values) {
  if (file.read(values.data(), values.size_bytes()) != values.size_bytes()) {
    file.refuse(fmt::format("the file is truncated: it ends before its {} x {} values do", header.shape.rows,
                            header.shape.columns));
  }
  if (!header.swapped) return;
  for (From& value : values) std::ranges::reverse(std::as_writable_bytes(std::span<From, 1>(&value, 1)));
}

/// Refuses a shape that the file cannot hold, before anything is allocated.
void check_length(const InputFile& file, const Array& shape, std::size_t stored_size) {
  const double bytes =
      static_cast<double>(shape.rows) * static_cast<double>(shape.columns) * static_cast<double>(stored_size);
  if (const auto remaining = file.remaining(); remaining && bytes > static_cast<double>(*remaining)) {
    file.refuse(fmt::format("the file is truncated: {} x {} values need {} bytes, but {} follow the header", shape.rows,
                            shape.columns, bytes, *remaining));
  }
  if (bytes > 0x1p62) file.require_memory(bytes);  // a pipe may claim more values than can be counted
}

/// The file's values from front to back, with one chunk in memory.
template <Stored From>
class StoredValues {
 public:
  StoredValues(InputFile& file, const NpyHeader& header)
      : file_(file), header_(header), count_(header.shape.rows * header.shape.columns) {}

  /// The offset may not fall from one call to the next.
  template <Element To>
  void convert_to(std::size_t offset, To& value) {
    while (offset >= end_) read_chunk();
    const auto stored = decode(chunk_[offset - start_]);
    if (!convert(stored, value)) [[unlikely]] {
      file_.refuse(fmt::format("{}: {} {}", place_of(header_.shape, offset), stored, misfit<To>()));
    }
  }

  void skip_rest() {
    while (end_ < count_) read_chunk();
  }

 private:
  void read_chunk() {
    chunk_.resize(std::min(chunk_bytes / sizeof(From), count_ - end_));
    read_stored<From>(file_, header_, chunk_);
    start_ = std::exchange(end_, end_ + chunk_.size());
    Progress::advance(static_cast<double>(end_), static_cast<double>(count_));
  }

  InputFile& file_;
  const NpyHeader& header_;
  std::size_t count_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  Buffer<From> chunk_;
};

template <Stored From, Element To>
void load_all(InputFile& file, const NpyHeader& header, std::span<To> values) {
  if constexpr (std::same_as<From, To>) {
    for (std::size_t start = 0; start < values.size(); start += large_chunk_bytes / sizeof(To)) {
      Progress::advance(static_cast<double>(start), static_cast<double>(values.size()));
      read_stored(file, header, values.subspan(start, std::min(large_chunk_bytes / sizeof(To), values.size() - start)));
    }
  } else {
    StoredValues<From> stored(file, header);
    for (std::size_t i = 0; i < values.size(); ++i) stored.convert_to(i, values[i]);
  }
}

using Columns = std::vector<std::size_t>;

/// Visits the picked columns in the file's order. `values` is row-major.
template <Stored From, Element To>
void load_columns(InputFile& file, const NpyHeader& header, const Columns& picked, std::span<To> values) {
  Columns places(picked.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](std::size_t place) { return picked[place]; });
  StoredValues<From> stored(file, header);
  const Array& shape = header.shape;
  const auto load = [&](std::int64_t row, std::size_t rank) {
    const std::span<To> line = values.subspan(row * picked.size());
    const std::size_t column = picked[places[rank]];
    if (rank > 0 && column == picked[places[rank - 1]]) {
      line[places[rank]] = line[places[rank - 1]];
    } else {
      stored.convert_to(shape.offset(row, static_cast<std::int64_t>(column)), line[places[rank]]);
    }
  };
  if (shape.column_major) {
    for (std::size_t rank = 0; rank < picked.size(); ++rank) {
      for (std::int64_t row = 0; row < shape.rows; ++row) load(row, rank);
    }
  } else {
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      for (std::size_t rank = 0; rank < picked.size(); ++rank) load(row, rank);
    }
  }
  stored.skip_rest();
}

template <Stored From>
void load_values(InputFile& file, const NpyHeader& header, const std::vector<std::string>& wanted, Array& array) {
  check_length(file, array, sizeof(From));
  Columns picked;
  if (!wanted.empty()) {
    if (array.rows == 0) file.refuse("it has no rows to pick columns from");
    picked = pick_columns(file, wanted, {}, array.columns);
    array.columns = std::ssize(picked);
    array.column_major = false;
    if (picked.size() > 1) array.rank = 2;
  }
  std::visit(
      [&]<Element To>(Buffer<To>& values) {
        file.require_memory(static_cast<double>(array.rows) * static_cast<double>(array.columns) * sizeof(To));
        values.resize(array.rows * array.columns);
        picked.empty() ? load_all<From, To>(file, header, values)
                       : load_columns<From, To>(file, header, picked, values);
      },
      array.values);
}

struct StoredType {
  std::string_view name;
  Dtype natural;
  void (*load)(InputFile&, const NpyHeader&, const std::vector<std::string>& wanted, Array&);
};

constexpr std::array<StoredType, 12> stored_types{{
    {"f2", Dtype::f32, load_values<Half>},
    {"f4", Dtype::f32, load_values<float>},
    {"f8", Dtype::f64, load_values<double>},
    {"i1", Dtype::f64, load_values<std::int8_t>},
    {"i2", Dtype::f64, load_values<std::int16_t>},
    {"i4", Dtype::f64, load_values<std::int32_t>},
    {"i8", Dtype::f64, load_values<std::int64_t>},
    {"u1", Dtype::f64, load_values<std::uint8_t>},
    {"u2", Dtype::f64, load_values<std::uint16_t>},
    {"u4", Dtype::f64, load_values<std::uint32_t>},
    {"u8", Dtype::f64, load_values<std::uint64_t>},
    {"b1", Dtype::f64, load_values<Bool>},
}};

std::string_view describe_unsupported(std::string_view type) {
  if (type.starts_with('O')) return "an object array";
  if (type.starts_with('c')) return "complex data";
  if (type.starts_with('f')) return "long doubles";
  if (type.find_first_of("SU") == 0) return "strings";
  if (type.find_first_of("Mm") == 0) return "dates or times";
  return "an unknown type";
}

}  // namespace

Array read_npy(InputFile& file, const ReadOptions& options) {
  const NpyHeader header = read_npy_header(file);
  const auto* type = std::ranges::find(stored_types, header.type, &StoredType::name);
  if (type == stored_types.end()) {
    file.refuse(fmt::format("it holds {} (dtype {}); save it as f16, f32, f64, integers or bool",
                            describe_unsupported(header.type), excerpt(header.type)));
  }
  Array array = header.shape;
  array.values = empty_values(options.dtype.value_or(type->natural));
  type->load(file, header, options.columns, array);
  if (char extra = 0; file.read(&extra, 1) != 0) {
    file.refuse(fmt::format("more data follows its {} x {} values; save one array to a file", header.shape.rows,
                            header.shape.columns));
  }
  return array;
}

void write_npy(OutputFile& file, const Array& array) {
  file.write(npy_header_of(array));
  std::visit(
      [&]<Element T>(const Buffer<T>& values) {
        const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
        for (std::size_t start = 0; start < bytes.size(); start += large_chunk_bytes) {
          Progress::advance(static_cast<double>(start), static_cast<double>(bytes.size()));
          file.write(bytes.substr(start, large_chunk_bytes));
        }
      },
      array.values);
}

}  // namespace gridstride::io
