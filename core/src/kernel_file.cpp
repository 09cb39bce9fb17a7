#include <gridstride/plan/kernel_file.hpp>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "cuobjdump.hpp"

namespace gridstride {
namespace {

using Text = std::string_view;

bool holds(Text line, Text key) { return line.find(key) != Text::npos; }

/// What follows `key`, up to one of `ends`; empty without the key.
Text after(Text line, Text key, Text ends = "") {
  const std::size_t at = line.find(key);
  if (at == Text::npos) return {};
  line.remove_prefix(at + key.size());
  return line.substr(0, line.find_first_of(ends));
}

/// The number that follows `key`, or 0.
int number_after(Text line, Text key, int base = 10) {
  const Text digits = after(line, key);
  int number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return number;
}

/// Multiplies out a line such as "Value: 0x80 0x1 0x1".
int product_of_values(Text line) {
  int product = 1;
  for (; holds(line, "0x"); line = after(line, "0x")) product *= number_after(line, "0x", 16);
  return product;
}

/// Drops later entries of the same kernel and architecture: each source file that uses a template holds a copy.
template <class Entry>
std::vector<Entry> without_repeats(std::vector<Entry> entries) {
  std::set<std::pair<std::string, int>> seen;
  std::vector<Entry> firsts;
  for (Entry& entry : entries) {
    if (seen.emplace(entry.symbol, entry.architecture).second) firsts.push_back(std::move(entry));
  }
  return firsts;
}

/// Gathers what `cuobjdump -elf -res-usage` prints of one cubin.
class CubinReader {
 public:
  void take(Text line) {
    if (line.starts_with("64") && holds(line, " sm=")) {
      architecture_ = number_after(line, " sm=");
      linked_ = !holds(line, "type=ET_REL") && !holds(line, "type=1,");
    } else if (line.starts_with(".nv.info")) {
      symbol_ = after(line, ".nv.info.");
    } else if (line.starts_with("\tAttribute:")) {
      attribute_ = after(line, "EIATTR_", " \t");
    } else if (line.starts_with("\tValue:")) {
      if (attribute_ == "MAX_THREADS" || attribute_ == "REQNTID") bounds_[symbol_] = product_of_values(line);
      if (attribute_ == "NUM_BARRIERS") barriers_[symbol_] = product_of_values(line);
    } else if (line.starts_with(" Function ")) {
      symbol_ = after(line, " Function ", ":");
    } else if (line.starts_with("  REG:") && holds(line, "CONSTANT[0]")) {  // Only kernels have this, for parameters.
      usage_.emplace_back(
          symbol_, KernelResources{.registers = number_after(line, "REG:"),
                                   .static_shared = number_after(line, "SHARED:"),
                                   .local_bytes = Index{number_after(line, "STACK:")} + number_after(line, "LOCAL:")});
    }
  }

  void add_kernels_to(std::vector<CompiledKernel>& kernels) {
    for (auto [symbol, resources] : usage_) {
      // From sm_90 on, the linker counts the system's reserved kilobyte in with the kernel's own shared memory.
      constexpr Index reserved = 1024;
      if (architecture_ >= 90 && linked_ && resources.static_shared >= reserved) resources.static_shared -= reserved;
      resources.max_threads = bounds_[symbol];
      resources.barriers = barriers_[symbol];
      kernels.push_back({symbol, architecture_, resources, linked_});
    }
  }

 private:
  int architecture_ = 0;
  bool linked_ = true;
  std::string symbol_;
  std::string attribute_;
  std::map<std::string, int> bounds_;
  std::map<std::string, int> barriers_;
  std::vector<std::pair<std::string, KernelResources>> usage_;
};

/// Cuts the output of `cuobjdump -ptx` or `-sass` into kernels.
class ListingReader {
 public:
  ListingReader(KernelCode code, const std::vector<std::string>& symbols)
      : ptx_(code == KernelCode::ptx), wanted_(symbols.begin(), symbols.end()) {}

  void take(Text line) {
    if (!inside_) start(line);
    if (!inside_) return;
    listings_.back().text.append(line).append("\n");
    depth_ += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    inside_ = ptx_ ? depth_ > 0 || !holds(line, "}") : !holds(line, "..........");
  }

  std::vector<KernelListing> finish() { return without_repeats(std::move(listings_)); }

 private:
  void start(Text line) {
    if (const int target = number_after(line, ptx_ ? ".target sm_" : "code for sm_")) architecture_ = target;
    const std::string symbol(after(line, ptx_ ? ".entry " : "Function : ", "( \t"));
    if (symbol.empty() || (!wanted_.empty() && !wanted_.contains(symbol))) return;
    listings_.push_back({symbol, architecture_, {}});
    inside_ = true;
    depth_ = 0;
  }

  bool ptx_;
  std::set<std::string> wanted_;
  int architecture_ = 0;
  bool inside_ = false;
  Index depth_ = 0;
  std::vector<KernelListing> listings_;
};

}  // namespace

std::vector<CompiledKernel> read_kernels(const std::string& path) {
  std::vector<CompiledKernel> kernels;
  CubinReader cubin;
  detail::run_cuobjdump("read_kernels", {"-elf", "-res-usage"}, path, [&](Text line) {
    if (line.starts_with("Fatbin ")) std::exchange(cubin, {}).add_kernels_to(kernels);
    cubin.take(line);
  });
  cubin.add_kernels_to(kernels);
  return without_repeats(std::move(kernels));
}

std::vector<KernelListing> read_listings(const std::string& path, KernelCode code,
                                         const std::vector<std::string>& symbols) {
  std::vector<std::string> options{code == KernelCode::ptx ? "-ptx" : "-sass"};
  // Disassembly is slow, so the tool is told which kernels, if their names fit in an argument.
  std::string list;
  for (const std::string& symbol : symbols) list += (list.empty() ? "" : ",") + symbol;
  constexpr std::size_t longest_argument = 100'000;
  if (code == KernelCode::sass && !list.empty() && list.size() < longest_argument)
    options.push_back("--function=" + list);

  ListingReader reader(code, symbols);
  detail::run_cuobjdump("read_listings", options, path, [&](Text line) { reader.take(line); });
  return reader.finish();
}

}  // namespace gridstride
