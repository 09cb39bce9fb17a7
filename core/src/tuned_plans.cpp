#include <gridstride/base/error.hpp>
#include <gridstride/plan/tuned_plans.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <tuple>

namespace gridstride {
namespace {

namespace fs = std::filesystem;

auto order_of(const PlanKey& key) { return std::tie(key.device, key.operation, key.type, key.shape, key.variant); }

bool comes_before(const TunedPlan& entry, const PlanKey& key) { return order_of(entry.key) < order_of(key); }

[[noreturn]] void fail(const char* call, const char* action, const std::string& path) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(call, std::string("cannot ") + action + " " + path + ": " + reason);
}

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

std::string read_text(const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  if (file.number() < 0) fail("load_plans", "read", path);
  std::string text;
  std::array<char, 16384> buffer{};
  while (text.size() <= TunedPlans::max_json_bytes) {
    const auto count = ::read(file.number(), buffer.data(), buffer.size());
    if (count == 0) return text;
    if (count < 0 && errno != EINTR) fail("load_plans", "read", path);
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  }
  throw Error("load_plans", path + " is larger than the limit of 64 MiB");
}

bool write_text(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const auto count = ::write(file.number(), text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  return ::fsync(file.number()) == 0;
}

/// Follows links, so that saving replaces the file and not a link to it.
fs::path target_of(const std::string& path) {
  std::error_code fault;
  const fs::path whole = fs::absolute(path, fault);
  fs::path target = fault ? whole : fs::weakly_canonical(whole, fault);
  if (fault) throw Error("save_plans", "cannot write " + path + ": " + fault.message());
  if (fs::exists(target, fault) && !fs::is_regular_file(target, fault)) {
    throw Error("save_plans", "cannot write " + path + ": it is not a regular file");
  }
  return target;
}

}  // namespace

TunedPlans::TunedPlans(std::vector<TunedPlan> entries) {
  // In this order each goes to the end, and moves no other.
  std::ranges::stable_sort(entries, {}, [](const TunedPlan& entry) { return order_of(entry.key); });
  for (TunedPlan& entry : entries) set(std::move(entry));
}

void TunedPlans::set(TunedPlan entry) {
  const auto place = std::lower_bound(entries_.begin(), entries_.end(), entry.key, comes_before);
  if (place != entries_.end() && place->key == entry.key) {
    *place = std::move(entry);
  } else {
    entries_.insert(place, std::move(entry));
  }
}

std::optional<Plan> TunedPlans::find(const PlanKey& key) const {
  const auto place = std::lower_bound(entries_.begin(), entries_.end(), key, comes_before);
  if (place == entries_.end() || place->key != key) return std::nullopt;
  return place->plan;
}

TunedPlans TunedPlans::from_file(const std::string& path) {
  const std::string text = read_text(path);
  try {
    return from_json(text);
  } catch (const Error& error) {
    const std::string message = error.what();
    throw Error("load_plans", path + message.substr(message.find(": ")));
  }
}

void TunedPlans::save(const std::string& path) const {
  const std::string text = to_json();
  const fs::path target = target_of(path);
  const fs::path draft = target.string() + "." + std::to_string(std::random_device()()) + ".tmp";
  const Descriptor file(draft, O_WRONLY | O_CREAT | O_EXCL);
  if (file.number() < 0) fail("save_plans", "write", path);
  struct stat old {};
  if (::stat(target.c_str(), &old) == 0) ::fchmod(file.number(), old.st_mode & 0777);
  if (!write_text(file, text) || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int reason = errno;
    ::unlink(draft.c_str());
    errno = reason;
    fail("save_plans", "write", path);
  }
}

void TunedPlans::merge_into(const std::string& path) const {
  const fs::path target = target_of(path);
  // The lock is on the folder, since saving replaces the file. A file system without locks still gets a whole file.
  const Descriptor folder(target.parent_path(), O_RDONLY | O_DIRECTORY);
  if (folder.number() < 0) fail("save_plans", "write", path);
  ::flock(folder.number(), LOCK_EX);
  std::error_code ignored;
  std::vector<TunedPlan> all = (fs::exists(target, ignored) ? from_file(path) : TunedPlans()).entries_;
  all.insert(all.end(), entries_.begin(), entries_.end());
  TunedPlans(std::move(all)).save(path);
}

}  // namespace gridstride
