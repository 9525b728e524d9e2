// sycl-ls: lists the devices that a program built by sycl++ would see, best first.
#include <iostream>
#include <string_view>

#include <sycl/exception.hpp>
#include <sycl/ext/sickle/device_report.hpp>
#include <sycl/platform.hpp>

namespace {

namespace query = sycl::info::device;

constexpr std::string_view usage =
    "usage: sycl-ls [--verbose]\n"
    "Lists the SYCL devices, best first. A device's [label] is also a SYCL_DEVICE_FILTER that picks it.\n"
    "  --verbose  also each device's limits and aspects, and why any backend or device is left out\n";

void print_details(const sycl::device& device) {
  std::cout << "  vendor           " << device.get_info<query::vendor>() << '\n'
            << "  compute units    " << device.get_info<query::max_compute_units>() << '\n'
            << "  global memory    " << (device.get_info<query::global_mem_size>() >> 20) << " MiB\n"
            << "  local memory     " << (device.get_info<query::local_mem_size>() >> 10) << " KiB\n"
            << "  work-group size  up to " << device.get_info<query::max_work_group_size>() << '\n'
            << "  sub-group sizes ";
  for (const std::size_t size : device.get_info<query::sub_group_sizes>()) std::cout << ' ' << size;
  std::cout << "\n  aspects         ";
#define SICKLE_PRINT_ASPECT(name) \
  if (device.has(sycl::aspect::name)) std::cout << " " #name;
  SICKLE_ASPECTS(SICKLE_PRINT_ASPECT)
  std::cout << '\n';
}

void list_devices(bool verbose) {
  sycl::detail::note_device_compiler();
  for (const sycl::device& device : sycl::device::get_devices()) {
    std::cout << '[' << sycl::ext::sickle::device_label(device) << "] "
              << device.get_platform().get_info<sycl::info::platform::name>() << ", " << device.get_info<query::name>()
              << ' ' << device.get_info<query::version>() << " [" << device.get_info<query::driver_version>() << "]\n";
    if (verbose) print_details(device);
  }
  if (verbose)
    for (const std::string& omission : sycl::ext::sickle::omitted_devices())
      std::cout << "Left out: " << omission << '\n';
  sycl::device{};  // Throws, with the reasons, if the list was empty.
}

}  // namespace

int main(int argc, char** argv) {
  bool verbose = false;
  for (const std::string_view argument : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (argument == "--help" || argument == "-h") {
      std::cout << usage;
      return 0;
    }
    verbose = argument == "--verbose" || argument == "-v";
    if (!verbose) {
      std::cerr << "sycl-ls: there is no option \"" << argument << "\"\n" << usage;
      return 2;
    }
  }
  try {
    list_devices(verbose);
  } catch (const sycl::exception& error) {
    std::cerr << "sycl-ls: " << error.what() << '\n';
    return 1;
  }
}
