// Markup that is safe by construction: whatever is put into it is escaped, unless it is itself Html.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>

namespace gridstride::program {

class Html {
 public:
  Html() = default;

  // Safe between tags, and in an attribute in double quotes.
  explicit Html(std::string_view text) {
    for (const char c : text) {
      if (std::string_view("&<>\"").find(c) == std::string_view::npos) {
        markup_ += c;
      } else {
        markup_ += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&quot;";
      }
    }
  }

  explicit Html(std::integral auto number) : markup_(std::to_string(number)) {}

  // For the program's own markup only.
  static Html verbatim(std::string markup) {
    Html html;
    html.markup_ = std::move(markup);
    return html;
  }

  const std::string& markup() const { return markup_; }
  bool empty() const { return markup_.empty(); }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }

 private:
  std::string markup_;
};

// Fills each {} of the pattern.
template <std::size_t length, class... Values>
requires(std::constructible_from<Html, const Values&>&&...) Html
    html(const char (&pattern)[length], const Values&... values) {
  return Html::verbatim(fmt::format(fmt::runtime(pattern), Html(values).markup()...));
}

}  // namespace gridstride::program
