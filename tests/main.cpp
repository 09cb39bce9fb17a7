#include <gtest/gtest.h>

#include "support/session.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // Listing needs no device.
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  const suite::Runtime runtime(argc, argv);
  return RUN_ALL_TESTS();
}
