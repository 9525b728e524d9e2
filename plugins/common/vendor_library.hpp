// Opens a vendor's library at run time, so that a plugin loads on machines that lack it.
//
// A plugin lists the functions it calls once, in a macro, and makes its symbol table from the list:
//
//   #define ACME_FUNCTIONS(X) X(acmeInit) X(acmeLaunch)
//   struct acme_table {
//     vendor_library library{"the Acme driver", {"libacme.so.1"}};
//     ACME_FUNCTIONS(SICKLE_VENDOR_FUNCTION)
//   };
#pragma once

#include <initializer_list>
#include <memory>
#include <type_traits>

namespace sickle::plugin {

/// Never closed: drivers leave threads and exit handlers behind.
class vendor_library {
 public:
  /// Opens the first of the files that loads, or fails with SICKLE_UNAVAILABLE.
  vendor_library(const char* description, std::initializer_list<const char*> files);

  /// Null if the library lacks the symbol.
  void* find(const char* symbol) const;
  /// Fails with SICKLE_UNAVAILABLE if the library lacks the symbol.
  void* require(const char* symbol) const;

 private:
  const char* description_;
  void* handle_ = nullptr;
};

template <auto Api, auto Destroy>
struct vendor_deleter {
  void operator()(auto handle) const { static_cast<void>((Api().*Destroy)(handle)); }
};

/// Owns a handle, which the member `Destroy` of the symbol table that `Api` returns destroys. Errors in that are
/// dropped: they mean that it is gone already.
template <typename Handle, auto Api, auto Destroy>
using vendor_handle = std::unique_ptr<std::remove_pointer_t<Handle>, vendor_deleter<Api, Destroy>>;

}  // namespace sickle::plugin

// Expands its argument first, since vendors' headers rename functions with macros (cuMemAlloc is cuMemAlloc_v2).
#define SICKLE_SYMBOL_TEXT(function) #function

// Each of these declares a member, and loads it from the struct's earlier member `library`.
#define SICKLE_VENDOR_SYMBOL(member, symbol, ...) \
  std::add_pointer_t<__VA_ARGS__> member = reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(library.require(symbol));
#define SICKLE_VENDOR_FUNCTION_AS(member, function) \
  SICKLE_VENDOR_SYMBOL(member, SICKLE_SYMBOL_TEXT(function), decltype(::function))
#define SICKLE_VENDOR_FUNCTION(function) SICKLE_VENDOR_FUNCTION_AS(function, function)
/// For a function that older drivers lack, where the member is null.
#define SICKLE_OPTIONAL_VENDOR_FUNCTION(function) \
  decltype(&::function) function = reinterpret_cast<decltype(&::function)>(library.find(SICKLE_SYMBOL_TEXT(function)));
