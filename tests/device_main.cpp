// The main function of tests that need a device.
#include <gtest/gtest.h>

#include <iostream>

#include <sycl/device.hpp>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (sycl::device::get_devices().empty()) {
    std::cout << "Skipped: this machine has no such device.\n";
    return 77;
  }
  return RUN_ALL_TESTS();
}
