#include "json.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace gridstride::detail {
namespace {

constexpr int max_depth = 16;
constexpr std::string_view escape_letters = "\"\\/bfnrt";
constexpr std::string_view escaped_characters = "\"\\/\b\f\n\r\t";

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

void append_utf8(std::string& text, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(lead[trailing] | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

}  // namespace

/// Reads on through a text, and throws where it breaks the grammar.
class Json::Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  Json document() {
    take("\xEF\xBB\xBF");  // Some editors begin a file with a byte-order mark.
    const Json root = value(0);
    skip_space();
    if (at_ < text_.size()) fail("text follows the end");
    return root;
  }

  /// Reads an object or a list, if one comes next.
  bool container(int depth, const Visitor& visit) {
    const bool is_object = take("{");
    if (!is_object && !take("[")) return false;
    if (depth >= max_depth) fail("it is nested too deeply");
    const std::string_view close = is_object ? "}" : "]";
    skip_space();
    if (take(close)) return true;
    do {
      const std::string name = is_object ? member_name() : "";
      const Json member = value(depth + 1);
      if (visit) visit(name, member);
      skip_space();
    } while (take(","));
    expect(close);
    return true;
  }

  std::string string() {
    expect("\"");
    std::string result;
    while (!take("\"")) {
      if (is_control(next())) fail("a string is not closed, or holds a control character");
      if (take("\\u")) {
        append_utf8(result, code_point());
      } else if (take("\\")) {
        const std::size_t escape = escape_letters.find(next());
        if (escape == std::string_view::npos) fail("a string holds an unknown escape");
        result += escaped_characters[escape];
        ++at_;
      } else {
        result += text_[at_++];
      }
    }
    return result;
  }

  double number() {
    const std::size_t start = at_;
    take("-");
    if (!take("0")) digits("a value is missing");
    if (take(".")) digits("a number has no digits after its point");
    if (take("e") || take("E")) {
      if (!take("+")) take("-");
      digits("a number has no digits in its exponent");
    }
    double result = 0;
    if (std::from_chars(text_.data() + start, text_.data() + at_, result).ec != std::errc{}) {
      fail("a number is out of range");
    }
    return result;
  }

 private:
  Json value(int depth) {
    skip_space();
    const std::size_t start = at_;
    if (next() == '"') {
      string();
    } else if (!container(depth, {}) && !take("true") && !take("false") && !take("null")) {
      number();
    }
    return Json(text_.substr(start, at_ - start));
  }

  std::string member_name() {
    skip_space();
    std::string name = string();
    skip_space();
    expect(":");
    return name;
  }

  char32_t code_unit() {
    const std::string_view hex = text_.substr(at_, 4);
    unsigned unit = 0;
    if (std::from_chars(hex.data(), hex.data() + hex.size(), unit, 16).ptr - hex.data() != 4) {
      fail("\\u needs four hexadecimal digits");
    }
    at_ += hex.size();
    return unit;
  }

  /// Past 16 bits, a character is written as two surrogates of 10 bits each.
  char32_t code_point() {
    constexpr char32_t high = 0xD800, low = 0xDC00, bits = 0x3FF;
    const char32_t first = code_unit();
    if (first < high || first > low + bits) return first;
    const char32_t second = first < low && take("\\u") ? code_unit() : 0;
    if ((second & ~bits) != low) fail("a string holds half of a surrogate pair");
    return 0x10000 + ((first & bits) << 10 | (second & bits));
  }

  void digits(const char* complaint) {
    const std::size_t start = at_;
    while (next() >= '0' && next() <= '9') ++at_;
    if (at_ == start) fail(complaint);
  }

  void skip_space() { at_ = std::min(text_.find_first_not_of(" \t\n\r", at_), text_.size()); }

  /// At the end it is a null character, which the grammar allows nowhere.
  [[nodiscard]] char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  bool take(std::string_view word) {
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) fail("expected " + std::string(word));
  }

  [[noreturn]] void fail(const std::string& reason) const {
    throw JsonError("at line " + std::to_string(1 + std::ranges::count(text_.substr(0, at_), '\n')) + ", " + reason);
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

Json Json::parse(std::string_view text) { return Scanner(text).document(); }

Json::Kind Json::kind() const {
  if (text_.starts_with('{')) return Kind::object;
  if (text_.starts_with('[')) return Kind::list;
  if (text_.starts_with('"')) return Kind::string;
  return text_ == "true" || text_ == "false" || text_ == "null" ? Kind::literal : Kind::number;
}

std::string Json::string() const { return Scanner(text_).string(); }

double Json::number() const { return Scanner(text_).number(); }

void Json::for_each(const Visitor& visit) const { Scanner(text_).container(0, visit); }

std::optional<Json> Json::find(std::string_view name) const {
  std::optional<Json> found;
  for_each([&](const std::string& other, const Json& value) {
    if (other == name) found = value;
  });
  return found;
}

std::string json_string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string result = "\"";
  for (const char c : text) {
    if (is_control(c)) {
      result += {'\\', 'u', '0', '0', hex[c / 16], hex[c % 16]};
    } else if (c == '"' || c == '\\') {
      result += {'\\', c};
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string json_number(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace gridstride::detail
