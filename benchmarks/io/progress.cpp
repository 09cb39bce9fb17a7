#include "io/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "io/input_file.hpp"

namespace gridstride::io {
namespace {

using namespace std::chrono_literals;

constexpr double unknown = -1;
std::atomic<double> share_done = unknown;

/// A job in the background must not write over the shell's prompt.
bool owns_terminal() { return tcgetpgrp(STDERR_FILENO) == getpgrp(); }

/// A line that wrapped could not be erased, so the activity gives way.
void draw(const std::string& activity, long seconds) {
  const double share = share_done;
  const std::string status = fmt::format("{} {} s", share < 0 ? "" : fmt::format(" {:.0f}%,", 100 * share), seconds);
  winsize window{};
  const std::size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
  const std::size_t room = width - std::min(width, status.size() + 2);
  std::fputs(fmt::format("\r{:.{}}:{}\033[K", activity, room, status).c_str(), stderr);
}

void paint(const std::stop_token& stop, const std::string& activity) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  bool drawn = false;
  for (auto pause = 1000ms; !sleeper.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
       pause = 500ms) {
    if (!owns_terminal()) continue;
    draw(activity, (std::chrono::steady_clock::now() - start) / 1s);
    drawn = true;
  }
  if (drawn) std::fputs("\r\033[K", stderr);
}

}  // namespace

Progress::Progress(std::string activity) {
  share_done = unknown;
  if (isatty(STDERR_FILENO) != 0) painter_ = std::jthread(paint, printable(std::move(activity)));
}

void Progress::advance(double done, double total) {
  share_done.store(total > 0 ? done / total : unknown, std::memory_order_relaxed);
}

}  // namespace gridstride::io
