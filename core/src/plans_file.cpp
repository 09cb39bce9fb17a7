// Tuned plans as JSON. Every later release must read version 1.
#include <gridstride/base/error.hpp>
#include <gridstride/plan/tuned_plans.hpp>

#include <nlohmann/json.hpp>

#include <limits>

namespace gridstride {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "gridstride-plans";
constexpr int version = 1;
constexpr int max_depth = 16;

[[noreturn]] void refuse(const std::string& reason) { throw Error("load_plans", reason); }

/// Calls f(name, field) for each number that a caller can request.
template <class P, class F>
void for_each_knob(P& plan, const F& f) {
  f("blocks", plan.blocks);
  f("threads", plan.threads);
  f("items", plan.items);
  f("lanes", plan.lanes);
  f("splits", plan.splits);
  f("tile_rows", plan.tile_rows);
  f("tile_columns", plan.tile_columns);
}

/// An object of the file, which knows its place for the sake of messages.
struct Object {
  const Json& json;
  std::string place;

  [[nodiscard]] const Json& member(const char* name, bool (Json::*is_right)() const noexcept, const char* kind) const {
    const auto found = json.find(name);
    if (found == json.end() || !((*found).*is_right)()) refuse(place + name + " must be " + kind);
    return *found;
  }

  [[nodiscard]] std::string text(const char* name) const { return member(name, &Json::is_string, "a string"); }

  [[nodiscard]] double time(const char* name) const {
    return json.contains(name) ? member(name, &Json::is_number, "a number").get<double>() : 0;
  }

  [[nodiscard]] int count(const char* name) const {
    if (!json.contains(name)) return 0;
    constexpr const char* kind = "a whole number from 0 to 2147483647";
    const auto value = member(name, &Json::is_number_unsigned, kind).get<std::uint64_t>();
    if (value > std::numeric_limits<int>::max()) refuse(place + name + " must be " + kind);
    return static_cast<int>(value);
  }

  template <class Enum>
  [[nodiscard]] Enum choice(const char* name, Enum last) const {
    if (!json.contains(name)) return Enum::automatic;
    const std::string word = text(name);
    for (int value = 0; value <= static_cast<int>(last); ++value) {
      if (to_string(static_cast<Enum>(value)) == word) return static_cast<Enum>(value);
    }
    refuse(place + name + " is \"" + word + "\", which this release does not know");
  }
};

Plan read_plan(const Object& object) {
  Plan plan{object.choice("variant", Variant::vendor), object.choice("strategy", Strategy::team_per_segment)};
  Json unknown = object.json;
  unknown.erase("variant");
  unknown.erase("strategy");
  for_each_knob(plan, [&](const char* name, auto& field) {
    field = object.count(name);
    unknown.erase(name);
  });
  if (!unknown.empty()) refuse(object.place + unknown.begin().key() + " is not a field of a plan");
  return plan;
}

TunedPlan read_entry(const Object& entry) {
  return {{entry.text("device"), entry.text("operation"), entry.text("type"), entry.text("shape"),
           entry.choice("variant", Variant::vendor)},
          read_plan({entry.member("plan", &Json::is_object, "an object"), entry.place + "plan."}),
          entry.time("default_ms"),
          entry.time("tuned_ms")};
}

Json parse(std::string_view text) {
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > max_depth) refuse("this is not a plans file: it is nested too deeply");
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    refuse("the JSON is damaged: " + message.substr(message.find("] ") + 2, 200));
  }
}

}  // namespace

TunedPlans TunedPlans::from_json(std::string_view json) {
  const Json root = parse(json);
  if (!root.contains("format") || root["format"] != format_name) {
    refuse(std::string(R"(this is not a plans file: it lacks "format": ")") + format_name + '"');
  }
  const Object file{root, ""};
  if (const Json& found = file.member("version", &Json::is_number, "a number"); found != version) {
    refuse("the plans have version " + found.dump() + ", but this release reads version " + std::to_string(version));
  }
  TunedPlans plans;
  std::size_t index = 0;
  for (const Json& entry : file.member("plans", &Json::is_array, "a list")) {
    plans.set(read_entry({entry, "plans[" + std::to_string(index++) + "]."}));
  }
  return plans;
}

std::string TunedPlans::to_json() const {
  Json list = Json::array();
  for (const auto& [key, plan, default_ms, tuned_ms] : entries_) {
    Json knobs = Json::object();
    if (plan.variant != Variant::automatic) knobs["variant"] = to_string(plan.variant);
    if (plan.strategy != Strategy::automatic) knobs["strategy"] = to_string(plan.strategy);
    for_each_knob(plan, [&](const char* name, Index value) {
      if (value != 0) knobs[name] = value;
    });
    list.push_back({{"device", key.device},
                    {"operation", key.operation},
                    {"type", key.type},
                    {"shape", key.shape},
                    {"variant", to_string(key.variant)},
                    {"plan", knobs},
                    {"default_ms", default_ms},
                    {"tuned_ms", tuned_ms}});
  }
  const Json root{{"format", format_name}, {"version", version}, {"plans", list}};
  std::string text = root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  // An entry that could not be read back, such as one with a negative knob, must not spoil a file of good ones.
  from_json(text);
  return text;
}

}  // namespace gridstride
