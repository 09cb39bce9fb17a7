// The values of a .npy file. They are read straight into the result, or converted a chunk at a time.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <span>

#include "io/columns.hpp"
#include "io/convert.hpp"
#include "io/formats.hpp"
#include "io/npy_header.hpp"

namespace gridstride::io {
namespace {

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

/// Refuses a shape that the file or the machine cannot hold, before anything is allocated.
std::size_t checked_count(const InputFile& file, const Array& shape, std::size_t stored_size, std::size_t loaded_size) {
  const double count = static_cast<double>(shape.rows) * static_cast<double>(shape.columns);
  const double bytes = count * static_cast<double>(stored_size);
  if (const auto remaining = file.remaining(); remaining && bytes > static_cast<double>(*remaining)) {
    file.refuse(fmt::format("the file is truncated: {} x {} values need {} bytes, but {} follow the header", shape.rows,
                            shape.columns, bytes, *remaining));
  }
  file.require_memory(count * static_cast<double>(loaded_size));
  return shape.rows * shape.columns;
}

template <Stored From, Element To>
void load(InputFile& file, const NpyHeader& header, Buffer<To>& values) {
  values.resize(checked_count(file, header.shape, sizeof(From), sizeof(To)));
  if constexpr (std::same_as<From, To>) {
    read_stored<From>(file, header, values);
  } else {
    Buffer<From> chunk(std::size_t{1} << 15);
    for (std::size_t start = 0; start < values.size(); start += chunk.size()) {
      chunk.resize(std::min(chunk.size(), values.size() - start));
      read_stored<From>(file, header, chunk);
      for (std::size_t i = 0; i < chunk.size(); ++i) {
        if (!convert(decode(chunk[i]), values[start + i])) {
          file.refuse(fmt::format("{}: {} {}", place_of(header.shape, start + i), decode(chunk[i]), misfit<To>()));
        }
      }
    }
  }
}

template <Stored From>
void load_values(InputFile& file, const NpyHeader& header, Values& values) {
  std::visit([&](auto& buffer) { load<From>(file, header, buffer); }, values);
}

struct StoredType {
  std::string_view name;
  Dtype natural;
  void (*load)(InputFile&, const NpyHeader&, Values&);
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
  type->load(file, header, array.values);
  if (char extra = 0; file.read(&extra, 1) != 0) {
    file.refuse(
        fmt::format("more data follows its {} x {} values; save one array to a file", array.rows, array.columns));
  }
  if (options.columns.empty()) return array;
  if (array.rows == 0) file.refuse("it has no rows to pick columns from");
  return with_columns(array, pick_columns(file, options.columns, {}, array.columns));
}

void write_npy(OutputFile& file, const Array& array) {
  file.write(npy_header_of(array));
  std::visit(
      [&]<Element T>(const Buffer<T>& values) {
        file.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
      },
      array.values);
}

}  // namespace gridstride::io
