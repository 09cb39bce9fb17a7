#include "report/json_field.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gridstride::program {

JsonField JsonField::operator[](const std::string& key) const {
  static const nlohmann::json absent;
  require(value_->is_object(), "an object");
  const auto found = value_->find(key);
  return {*file_, found == value_->end() ? absent : *found, place_.empty() ? key : place_ + "." + key};
}

std::vector<std::string> JsonField::keys() const {
  require(value_->is_object(), "an object");
  std::vector<std::string> keys;
  for (const auto& member : value_->items()) keys.push_back(member.key());
  return keys;
}

std::vector<JsonField> JsonField::items() const {
  require(value_->is_array(), "a list");
  std::vector<JsonField> items;
  for (const nlohmann::json& item : *value_) {
    items.emplace_back(*file_, item, place_ + "[" + std::to_string(items.size()) + "]");
  }
  return items;
}

bool JsonField::is_null() const { return value_->is_null(); }

bool JsonField::flag() const {
  require(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

Index JsonField::count(Index most) const {
  require(value_->is_number_unsigned() && value_->get<std::uint64_t>() <= std::uint64_t(most),
          "a whole number from 0 to " + std::to_string(most));
  return value_->get<Index>();
}

double JsonField::number() const {
  require(value_->is_number() && value_->get<double>() >= 0, "a number of 0 or more");
  return value_->get<double>();
}

std::string JsonField::text() const {
  require(value_->is_string(), "text");
  return io::printable(value_->get<std::string>());
}

std::size_t JsonField::choice(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, text());
  require(found != names.end(), "one of " + comma_separated(names));
  return std::size_t(found - names.begin());
}

void JsonField::refuse(const std::string& fault) const { file_->refuse(io::printable(place_) + " " + fault); }

void JsonField::require(bool holds, const std::string& kind) const {
  if (!holds) refuse(is_null() ? "is missing; it must be " + kind : "must be " + kind);
}

}  // namespace gridstride::program
