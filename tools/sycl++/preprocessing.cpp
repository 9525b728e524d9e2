// Preprocesses for the device and for the host, and joins the results if they differ.
#include "preprocessing.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>

namespace sickle {
namespace {

std::string device_text(arguments command) {
  command.insert(command.end(), {"-D__SYCL_DEVICE_ONLY__", "-w", "-MF", "/dev/null", "-o", "-"});
  // Its errors count only if the file has kernels, which compiling will show.
  return run(command, errors::dropped).output;
}

void write(std::ostream& stream, const std::string& for_host, const std::string& for_device) {
  // Clang takes the source's name from the marker on the first line.
  const std::string_view marker(for_host.data(), for_host.starts_with("# ") ? for_host.find('\n') + 1 : 0);
  if (for_host == for_device) {
    stream << for_host;
  } else {
    stream << marker << "#ifndef __SYCL_DEVICE_ONLY__\n" << for_host << "#else\n" << for_device << "#endif\n";
  }
  if (!stream.flush()) throw std::runtime_error("cannot write the preprocessed source.");
}

}  // namespace

int preprocess_both_ways(const arguments& command, const std::string& output) {
  // The host goes last, so that the dependency file is the one that it wrote.
  const std::string for_device = device_text(command);
  const outcome host = run(command, errors::shown);
  const bool is_piped = output.empty() || output == "-";
  if (host.status != 0 || (!is_piped && !std::filesystem::is_regular_file(output))) {
    std::cout << host.output;
  } else if (is_piped) {
    write(std::cout, host.output, for_device);
  } else {
    std::ifstream written(output);
    const std::string for_host(std::istreambuf_iterator<char>(written), {});
    std::ofstream file(output);
    write(file, for_host, for_device);
  }
  return host.status;
}

}  // namespace sickle
