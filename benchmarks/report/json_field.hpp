// A value in a JSON file that nobody vouches for. Each accessor checks its type, and names the place of a fault.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "harness/array.hpp"
#include "io/input_file.hpp"

namespace gridstride::program {

class JsonField {
 public:
  JsonField(const io::InputFile& file, const nlohmann::json& value, std::string place = "")
      : file_(&file), value_(&value), place_(std::move(place)) {}

  // Null if the object has no such key.
  JsonField operator[](const std::string& key) const;
  std::vector<std::string> keys() const;
  std::vector<JsonField> items() const;

  bool is_null() const;
  bool flag() const;
  Index count(Index most = Index{1} << 62) const;

  // Finite, and not negative.
  double number() const;
  std::optional<double> optional_number() const { return is_null() ? std::nullopt : std::optional(number()); }

  std::string text() const;
  std::string optional_text() const { return is_null() ? "" : text(); }

  // The position of the text among `names`.
  std::size_t choice(const std::vector<std::string>& names) const;

  [[noreturn]] void refuse(const std::string& fault) const;

 private:
  void require(bool holds, const std::string& kind) const;

  const io::InputFile* file_;
  const nlohmann::json* value_;
  std::string place_;
};

}  // namespace gridstride::program
