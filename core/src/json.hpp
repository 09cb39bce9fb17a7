// As much JSON (RFC 8259) as the plans file needs, so that the library depends on nothing but Kokkos.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gridstride::detail {

class JsonError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A view of one well-formed value. No tree is built, so a document takes no memory besides its text.
class Json {
 public:
  enum class Kind { object, list, string, number, literal };

  /// Checks all of the text, which must outlive the result. Throws JsonError, naming the line at fault.
  static Json parse(std::string_view text);

  [[nodiscard]] Kind kind() const;
  /// The value as it is written.
  [[nodiscard]] std::string_view text() const { return text_; }

  /// Of a string, with its escapes resolved.
  [[nodiscard]] std::string string() const;
  /// Of a number.
  [[nodiscard]] double number() const;

  /// Visits an object's members, or a list's elements with empty names. Other values have none.
  using Visitor = std::function<void(const std::string& name, const Json& value)>;
  void for_each(const Visitor& visit) const;

  /// An object's last member of that name.
  [[nodiscard]] std::optional<Json> find(std::string_view name) const;

 private:
  class Scanner;
  explicit Json(std::string_view text) : text_(text) {}

  std::string_view text_;
};

std::string json_string(std::string_view text);

/// The shortest text that reads back as the same number.
std::string json_number(double value);

}  // namespace gridstride::detail
