#include <gridstride/plan/kernel_file.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace gridstride {
namespace {

using Text = std::string_view;

Text without_parameters(Text name) {
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    depth += name[i] == ')' ? 1 : name[i] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

/// Argument number `wanted` of the template that `name` starts with, or the name if it has none such.
Text template_argument(Text name, int wanted) {
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool ends_argument = depth == 1 && (name[i] == ',' || name[i] == '>');
    if (ends_argument && wanted-- == 0) return name.substr(start, name.find_last_not_of(' ', i - 1) + 1 - start);
    if (ends_argument) start = i + 2;
    if (name[i] == '<' && depth == 0) start = i + 1;
    depth += name[i] == '<' || name[i] == '(' ? 1 : name[i] == '>' || name[i] == ')' ? -1 : 0;
  }
  return name;
}

}  // namespace

std::string kernel_name(const std::string& symbol) {
  // The demangler would read a plain name such as "f" as a type.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return symbol;
  Text name = without_parameters(demangled.get());
  if (name.starts_with("void ")) name.remove_prefix(Text("void ").size());
  for (const Text wrapper :
       {"Kokkos::Impl::cuda_parallel_launch_", "Kokkos::Impl::Parallel", "Kokkos::Impl::CombinedFunctorReducer<"}) {
    if (name.starts_with(wrapper)) name = template_argument(name, 0);
  }
  if (name.starts_with("gridstride::detail::TeamFunctor<")) name = template_argument(name, 1);

  std::string text(name);
  for (const Text scope : {"gridstride::detail::", "gridstride::", "(anonymous namespace)::"}) {
    for (std::size_t at = 0; (at = text.find(scope, at)) != Text::npos;) text.erase(at, scope.size());
  }
  return text;
}

}  // namespace gridstride
