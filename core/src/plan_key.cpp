#include <gridstride/base/error.hpp>
#include <gridstride/ops/reductions.hpp>
#include <gridstride/ops/semirings.hpp>
#include <gridstride/plan/tuned_plans.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <fstream>

#include "signature_class.hpp"

namespace gridstride {
namespace {

using detail::Signature;

std::string cpu_model() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::string name_of(const std::type_info& type) {
  if (type == typeid(float)) return "f32";
  if (type == typeid(double)) return "f64";
  if (type == typeid(std::int32_t)) return "i32";
  if (type == typeid(std::int64_t)) return "i64";
  // Aliases go by their public names, which outlast the templates behind them.
  if (type == typeid(MinPlus)) return "MinPlus";
  if (type == typeid(MaxPlus)) return "MaxPlus";
  if (type == typeid(MaxMin)) return "MaxMin";
  if (type == typeid(ArgMin)) return "ArgMin";
  if (type == typeid(ArgMax)) return "ArgMax";
  const std::unique_ptr<char, void (*)(void*)> readable(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                        std::free);
  std::string name = readable ? readable.get() : type.name();
  for (const std::string_view ours : {"gridstride::detail::", "gridstride::"}) {
    for (std::size_t at = name.find(ours); at != std::string::npos; at = name.find(ours, at)) {
      name.erase(at, ours.size());
    }
  }
  return name;
}

std::string operation_of(const Signature& signature) {
  std::string text = signature.call;
  for (const std::type_info* type : {signature.function, signature.operation}) {
    const std::string name = type == nullptr ? "" : name_of(*type);
    if (!name.empty() && name != "Unmapped") text.append(" ").append(name);
  }
  return text;
}

std::string shape_of(const Signature& signature) {
  // How many extents each kind of problem has.
  constexpr std::array ranks{0, 2, 2, 3, 3, 3, 1};
  const int rank = ranks.at(static_cast<std::size_t>(signature.kind));
  std::string text = shape_class({signature.extents, signature.extents + rank});
  for (int array = 0; array < signature.arrays; ++array) {
    constexpr std::array names{"row", "row-odd", "column", "column-odd", "repeated", "strided"};
    text.append(array == 0 ? " " : ",").append(names.at(static_cast<std::size_t>(layout_class(signature, array))));
  }
  return signature.symmetric ? text + " symmetric" : text;
}

}  // namespace

std::string device_key(const Device& device) {
  const std::string count = std::to_string(device.multiprocessors);
  if (device.is_gpu) return device.name + ", " + count + " multiprocessors";
  static const std::string model = cpu_model();
  return model + ", " + count + (device.multiprocessors == 1 ? " thread" : " threads");
}

std::string shape_class(const std::vector<Index>& extents) {
  std::string text;
  for (const Index extent : extents) {
    if (!text.empty()) text += " x ";
    text.append(extent > 0 ? "2^" : "").append(std::to_string(std::max(detail::extent_class(extent), 0)));
  }
  return text;
}

std::string to_string(const PlanKey& key) {
  return key.operation + ", " + key.type + ", " + key.shape + " (" + to_string(key.variant) + ") on " + key.device;
}

PlanKey detail::PlanChooser::latest_key(const Device& device) const {
  if (latest.kind == Signature::Kind::none) throw Error("last_key", "the Context has run no call yet");
  // A CPU has one variant, so asking for it is the same as leaving the choice open.
  const Variant variant = !device.is_gpu && latest.variant == Variant::portable ? Variant::automatic : latest.variant;
  return {device_key(device), operation_of(latest), latest.element == nullptr ? "none" : name_of(*latest.element),
          shape_of(latest), variant};
}

}  // namespace gridstride
