// Joins a file's kernels with the SYCL_EXTERNAL functions that they call in other files.
#include "bitcode_files.hpp"
#include "lowering.hpp"

#include <portable-ir/optimizer.hpp>
#include <portable-ir/plain_types.hpp>
#include <portable-ir/variables.hpp>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace sickle {

std::vector<StringRef> split_bitcode_files(StringRef input) {
  std::vector<StringRef> files;
  do {
    files.push_back(input.take_front(first_file_size(input)));
    input = input.drop_front(files.back().size());
  } while (!input.empty());
  return files;
}

void join_external_functions(Module& kernels, std::vector<std::unique_ptr<Module>> libraries) {
  for (std::unique_ptr<Module>& library : libraries)
    if (Linker::linkModules(kernels, std::move(library))) fail("the files of the input do not fit together.");
  if (none_of(kernels, is_external)) return;

  std::map<Function*, variable_demands> demands;
  for (Function* kernel : kernels_of(kernels)) demands[kernel] = demands_of(*kernel);
  for (Function& function : kernels) {
    if (!is_external(function) || function.isDeclaration()) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  optimizer(nullptr, no_library(kernels))
      .run(kernels, "always-inline,globaldce,function(sroa<modify-cfg>,early-cse,simplifycfg)");

  for (Function& function : kernels) {
    if (is_external(function))
      fail("the SYCL_EXTERNAL function " + demangle(function.getName().drop_front(external_prefix.size())) +
           (function.isDeclaration() ? " is not in the input."
                                     : " calls itself by way of another file, and a kernel cannot recurse."));
    if (split_odd_integers(function))
      fail(function.getName() + " uses an integer of an odd width in a way that devices cannot.");
    if (!is_kernel(function)) continue;
    place_variables(function, demands[&function]);
    kernel_properties properties = kernel_properties::of(function);
    properties.needs = needs_of(function);
    properties.attach_to(function);
  }
  erase_placed_variables(kernels);
}

std::string write_portable_ir(Module& module, const request& /*request*/) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return bitcode;
}

}  // namespace sickle
