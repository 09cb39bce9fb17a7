#pragma once

#include <string>
#include <thread>

namespace gridstride::io {

/// While it lives, a line on standard error tells what the program is doing, for how long, and how far it has come.
/// The line appears only on a terminal and after a second, and is erased at the end. Only one may live at a time.
class Progress {
 public:
  explicit Progress(std::string activity);

  /// For the code at work, which need not know whether anything is shown.
  static void advance(double done, double total);

 private:
  std::jthread painter_;
};

}  // namespace gridstride::io
