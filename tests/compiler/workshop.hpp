// A fixture that writes small programs and runs the tools on them, in a folder whose name has spaces and accents.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

using command = std::vector<std::string>;

struct outcome {
  int status;
  std::string output;  ///< Both streams.
};

class workshop : public testing::Test {
 protected:
  workshop();
  ~workshop() override;

  static std::string tool(const std::string& name) { return SICKLE_BIN_DIR "/" + name; }
  static std::string llvm_tool(const std::string& name) { return SICKLE_LLVM_BIN_DIR "/" + name; }

  static void write(const std::string& file, const std::string& text);
  static std::string read(const std::string& file);

  /// Writes a file that starts with <sycl/sycl.hpp>, and whose first line is the first of `text`.
  static void write_source(const std::string& file, const std::string& text);
  /// A main function around `statements`, which have a queue `q` and 64 shared zeros `p`. It prints p[0].
  static std::string program(const std::string& statements);

  static outcome run(const command& words);
  /// The output of a command that has to succeed.
  static std::string output_of(const command& words);
  static outcome try_sycl(command flags);
  static std::string sycl(command flags);

  /// Whether this build has the SDK for a format.
  static bool can_lower_to(const std::string& format);

 private:
  std::filesystem::path folder_, previous_folder_;
};
