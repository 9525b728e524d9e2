// LLD, and the temporary files that it and other tools need.
#pragma once

#include "lowering.hpp"

namespace sickle {

class temporary_file {
 public:
  explicit temporary_file(llvm::StringRef content = "");
  temporary_file(const temporary_file&) = delete;
  temporary_file& operator=(const temporary_file&) = delete;
  ~temporary_file();

  const std::string& path() const { return path_; }
  std::string read() const;

 private:
  std::string path_;
};

/// An ELF shared object with no symbol that the libraries do not define.
std::string link_shared_object(llvm::StringRef object, llvm::ArrayRef<std::string> libraries = {});

}  // namespace sickle
