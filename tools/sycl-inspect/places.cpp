#include "places.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/Path.h>

#include "wording.hpp"

using llvm::StringRef;

namespace sickle::inspect {
namespace {

bool starts_with_any(StringRef name, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// Without its parameters and its result.
std::string name_of_function(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name{demangler.getFunctionName(nullptr, nullptr), std::free};
  return name ? name.get() : symbol;
}

bool is_programs_own(const frame& candidate) {
  const StringRef file = candidate.file;
  return !file.contains("/include/sycl/") && !file.contains("/include/c++/") &&
         !starts_with_any(candidate.function, {"sycl::", "std::", "__gnu_cxx::", "_start"});
}

bool is_name_letter(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

/// Clang puts a constructor's call at the name of its variable, and a function's call at the function.
std::string variable_at(const frame& where) {
  if (where.column == 0 || !llvm::sys::fs::is_regular_file(where.file)) return {};
  const auto source = llvm::MemoryBuffer::getFile(where.file);
  if (!source) return {};
  llvm::line_iterator line{**source, false};
  while (!line.is_at_end() && line.line_number() < where.line) ++line;
  if (line.is_at_end()) return {};

  const StringRef before = line->take_front(where.column - 1), after = line->substr(where.column - 1);
  const StringRef statement = before.substr(before.rfind(';') + 1).rtrim();
  if (const std::size_t assignment = statement.rfind('='); assignment != StringRef::npos) {
    const StringRef target = statement.take_front(assignment).rtrim();
    std::size_t start = target.size();
    while (start != 0 && is_name_letter(target[start - 1])) --start;
    return target.substr(start).str();
  }
  const StringRef name = after.take_while(is_name_letter);
  return statement.contains("buffer") && name != "sycl" && name != "buffer" ? name.str() : "";
}

}  // namespace

std::string shortened_path(std::string path) {
  llvm::SmallString<256> folder, tidy{path};
  llvm::sys::path::remove_dots(tidy);
  if (llvm::sys::fs::current_path(folder)) return path;
  StringRef rest = tidy;
  rest.consume_front((folder + "/").str());
  return rest.str();
}

std::string frame::spelled() const {
  if (!file.empty()) return printable(text("{}:{}", file, line));
  return printable(function.empty() ? address : text("{} ({})", function, address));
}

struct place_finder::state {
  llvm::symbolize::LLVMSymbolizer symbolizer{[] {
    llvm::symbolize::LLVMSymbolizer::Options options;
    options.Demangle = false;
    return options;
  }()};
  std::map<std::string, place> places;
};

place_finder::place_finder() : state_(std::make_unique<state>()) {}
place_finder::~place_finder() = default;

const place& place_finder::find(std::span<const module_address> stack) {
  place found{state_->places.size(), {}, {}};
  std::string key;
  for (const auto& [module, offset] : stack) {
    const StringRef module_name = llvm::sys::path::filename(*module);
    if (starts_with_any(module_name, {"libsycl.", "libsycl-plugin-", "libsickle-", "libc.so", "libstdc++.", "libgcc_s.",
                                      "ld-linux"}))
      continue;
    auto inlined = llvm::expectedToOptional(state_->symbolizer.symbolizeInlinedCode(*module, {offset}));
    if (!inlined || inlined->getNumberOfFrames() == 0) inlined.emplace().addFrame({});
    for (unsigned index = 0; index < inlined->getNumberOfFrames(); ++index) {
      const llvm::DILineInfo& info = inlined->getFrame(index);
      const auto known = [](const std::string& name) { return name == llvm::DILineInfo::BadString ? "" : name; };
      frame each{known(info.FileName), info.Line, info.Column, name_of_function(known(info.FunctionName)),
                 text("{}+{:#x}", module_name.str(), offset)};
      if (!is_programs_own(each)) continue;
      each.file = each.line == 0 ? "" : shortened_path(each.file);
      key += text("{}:{}\n", each.spelled(), each.column);
      found.frames.push_back(std::move(each));
    }
  }
  if (!found.frames.empty() && found.frames.front().file.empty()) has_missed_lines_ = true;
  const auto [entry, is_new] = state_->places.try_emplace(key, std::move(found));
  if (is_new && !entry->second.frames.empty())
    entry->second.variable = printable(variable_at(entry->second.frames.front()));
  return entry->second;
}

}  // namespace sickle::inspect
