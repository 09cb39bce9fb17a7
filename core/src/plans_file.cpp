// Tuned plans as JSON. Every later release must read version 1.
#include <gridstride/base/error.hpp>
#include <gridstride/plan/knobs.hpp>
#include <gridstride/plan/tuned_plans.hpp>

#include <limits>

#include "json.hpp"

namespace gridstride {
namespace {

using detail::Json;
using detail::json_number;
using detail::json_string;

constexpr const char* format_name = "gridstride-plans";
constexpr int version = 1;

[[noreturn]] void refuse(const std::string& reason) { throw Error("load_plans", reason); }

/// A piece of the file, fit to be shown in a message.
std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 80;
  const std::string quoted = json_string(text.substr(0, longest));
  return quoted.substr(1, quoted.size() - 2) + (text.size() > longest ? "..." : "");
}

/// An object of the file, which knows its place for the sake of messages.
struct Object {
  Json json;
  std::string place;

  [[nodiscard]] Json member(const char* name, Json::Kind kind, const char* description) const {
    const std::optional<Json> found = json.find(name);
    if (!found || found->kind() != kind) refuse(place + name + " must be " + description);
    return *found;
  }

  [[nodiscard]] std::string text(const char* name) const {
    return member(name, Json::Kind::string, "a string").string();
  }

  [[nodiscard]] double time(const char* name) const {
    return json.find(name) ? member(name, Json::Kind::number, "a number").number() : 0;
  }

  [[nodiscard]] int count(const char* name) const {
    if (!json.find(name)) return 0;
    constexpr const char* description = "a whole number from 0 to 2147483647";
    const Json value = member(name, Json::Kind::number, description);
    if (value.text().find_first_of("-.eE") != std::string_view::npos ||
        value.number() > std::numeric_limits<int>::max()) {
      refuse(place + name + " must be " + description);
    }
    return static_cast<int>(value.number());
  }

  template <class Enum>
  [[nodiscard]] Enum choice(const char* name, Enum last) const {
    if (!json.find(name)) return Enum::automatic;
    const std::string word = text(name);
    for (int value = 0; value <= static_cast<int>(last); ++value) {
      if (to_string(static_cast<Enum>(value)) == word) return static_cast<Enum>(value);
    }
    refuse(place + name + " is \"" + excerpt(word) + "\", which this release does not know");
  }
};

Plan read_plan(const Object& object) {
  Plan plan{object.choice("variant", Variant::vendor), object.choice("strategy", last_strategy)};
  for_each_knob(plan, [&](const char* name, auto& field) { field = object.count(name); });
  object.json.for_each([&](const std::string& name, const Json& /*value*/) {
    bool known = name == "variant" || name == "strategy";
    for_each_knob(plan, [&](const char* knob, Index /*value*/) { known = known || name == knob; });
    if (!known) refuse(object.place + excerpt(name) + " is not a field of a plan");
  });
  return plan;
}

TunedPlan read_entry(const Object& entry) {
  return {{entry.text("device"), entry.text("operation"), entry.text("type"), entry.text("shape"),
           entry.choice("variant", Variant::vendor)},
          read_plan({entry.member("plan", Json::Kind::object, "an object"), entry.place + "plan."}),
          entry.time("default_ms"),
          entry.time("tuned_ms")};
}

Json parse(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const detail::JsonError& error) {
    refuse(std::string("the JSON is damaged: ") + error.what());
  }
}

/// Writes an object or a list, one member a line.
class Block {
 public:
  Block(const char* brackets, std::size_t depth) : brackets_(brackets), margin_('\n' + std::string(2 * depth, ' ')) {}

  void add(const std::string& value) { members_.append(members_.empty() ? "" : ",").append(margin_ + "  ") += value; }
  void add(const char* name, const std::string& value) { add(json_string(name) + ": " + value); }

  [[nodiscard]] std::string text() const {
    return brackets_[0] + members_ + (members_.empty() ? "" : margin_) + brackets_[1];
  }

 private:
  const char* brackets_;
  std::string margin_;
  std::string members_;
};

std::string write_plan(const Plan& plan) {
  Block object("{}", 3);
  if (plan.variant != Variant::automatic) object.add("variant", json_string(to_string(plan.variant)));
  if (plan.strategy != Strategy::automatic) object.add("strategy", json_string(to_string(plan.strategy)));
  for_each_knob(plan, [&](const char* name, Index value) {
    if (value != 0) object.add(name, std::to_string(value));
  });
  return object.text();
}

std::string write_entry(const TunedPlan& entry) {
  Block object("{}", 2);
  object.add("device", json_string(entry.key.device));
  object.add("operation", json_string(entry.key.operation));
  object.add("type", json_string(entry.key.type));
  object.add("shape", json_string(entry.key.shape));
  object.add("variant", json_string(to_string(entry.key.variant)));
  object.add("plan", write_plan(entry.plan));
  object.add("default_ms", json_number(entry.default_ms));
  object.add("tuned_ms", json_number(entry.tuned_ms));
  return object.text();
}

}  // namespace

TunedPlans TunedPlans::from_json(std::string_view json) {
  if (json.size() > max_json_bytes) refuse("the plans are larger than the limit of 64 MiB");
  const Object file{parse(json), ""};
  const std::optional<Json> format = file.json.find("format");
  if (!format || format->kind() != Json::Kind::string || format->string() != format_name) {
    refuse(std::string(R"(this is not a plans file: it lacks "format": ")") + format_name + '"');
  }
  if (const Json found = file.member("version", Json::Kind::number, "a number"); found.number() != version) {
    refuse("the plans have version " + excerpt(found.text()) + ", but this release reads version " +
           std::to_string(version));
  }
  std::vector<TunedPlan> entries;
  file.member("plans", Json::Kind::list, "a list").for_each([&](const std::string& /*name*/, const Json& entry) {
    entries.push_back(read_entry({entry, "plans[" + std::to_string(entries.size()) + "]."}));
  });
  return TunedPlans(std::move(entries));
}

std::string TunedPlans::to_json() const {
  Block list("[]", 1);
  for (const TunedPlan& entry : entries_) list.add(write_entry(entry));
  Block root("{}", 0);
  root.add("format", json_string(format_name));
  root.add("version", std::to_string(version));
  root.add("plans", list.text());
  std::string text = root.text() + '\n';
  // An entry that could not be read back, such as one with a negative knob, must not spoil a file of good ones.
  from_json(text);
  return text;
}

}  // namespace gridstride
