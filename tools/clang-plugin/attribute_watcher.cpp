// Follows the token stream, and defines macros for just the one token that may be a SYCL attribute's namespace or name.
#include "attribute_watcher.hpp"

#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace sickle {
namespace {

/// Clang drops the arguments of attributes that it does not know. So, within [[ ]] alone, `sycl` expands to `clang`,
/// and the name after it to an annotation. That is `annotate` on a declaration and `annotate_type` after a parameter
/// list.
constexpr std::pair<StringRef, StringRef> attributes[] = {
    {"reqd_work_group_size", R"((...) SICKLE_ANNOTATE("sycl::reqd_work_group_size", __VA_ARGS__))"},
    {"reqd_sub_group_size", R"((...) SICKLE_ANNOTATE("sycl::reqd_sub_group_size", __VA_ARGS__))"},
    {"device_has", R"((...) SICKLE_ANNOTATE("sycl::device_has" __VA_OPT__(, ) __VA_ARGS__))"},
    {"work_group_size_hint", R"((...) SICKLE_ANNOTATE("hint", __VA_ARGS__))"},
    {"vec_type_hint", R"((...) SICKLE_ANNOTATE("hint", sizeof(__VA_ARGS__)))"},
    {"max_work_group_size", R"((...) SICKLE_ANNOTATE("hint", __VA_ARGS__))"},
    {"min_work_groups_per_cu", R"((...) SICKLE_ANNOTATE("hint", __VA_ARGS__))"},
    {"max_work_groups_per_mp", R"((...) SICKLE_ANNOTATE("hint", __VA_ARGS__))"},
    {"kernel_args_restrict", R"( SICKLE_ANNOTATE("hint"))"},
};

/// They are in no header, so that preprocessed source has them too.
std::string macro_definitions() {
  std::string text = R"(# 1 "<sickle>" 1 3
#define SICKLE_ATTRIBUTE_NAMESPACE clang
#define SICKLE_ANNOTATE_DECLARATION annotate
#define SICKLE_ANNOTATE_TYPE annotate_type
)";
  for (const auto& [name, definition] : attributes)
    text += ("#define SICKLE_ATTRIBUTE_" + name + definition + "\n").str();
  return text + "# 1 \"<built-in>\" 2\n";
}

class attribute_watcher {
 public:
  explicit attribute_watcher(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void operator()(const Token& token) {
    const bool is_our_namespace = expects_namespace_ && is_namespace_expansion(token);
    expects_namespace_ = false;
    drop_aliases(token.getLocation());

    if (is_in_attribute_) {
      follow_attribute(token);
    } else if (token.is(tok::l_square) && previous_ == tok::l_square) {
      is_in_attribute_ = true;
      depth_ = 2;
      expect_namespace(token.getLocation());
    } else {
      follow_code(token);
    }
    follows_our_namespace_ = is_our_namespace;
    previous_ = token.getKind();
  }

 private:
  void follow_code(const Token& token) {
    if (token.is(tok::l_paren)) {
      parentheses_.push_back(previous_ != tok::kw_operator && previous_ != tok::kw___attribute &&
                             previous_ != tok::kw_alignas);
    }
    if (token.is(tok::r_paren)) {
      follows_parameters_ = !parentheses_.empty() && parentheses_.pop_back_val();
    } else if (!token.isOneOf(tok::l_square, tok::kw_const, tok::kw_mutable, tok::kw_noexcept, tok::kw_constexpr)) {
      follows_parameters_ = false;
    }
  }

  void follow_attribute(const Token& token) {
    const SourceLocation here = token.getLocation();
    if (token.isOneOf(tok::l_square, tok::l_paren, tok::l_brace)) ++depth_;
    if (token.isOneOf(tok::r_square, tok::r_paren, tok::r_brace)) is_in_attribute_ = --depth_ > 0;
    if (token.is(tok::comma) && depth_ == 2) expect_namespace(here);
    if (token.is(tok::coloncolon) && follows_our_namespace_) {
      for (const StringRef name : llvm::make_first_range(attributes))
        alias(name, "SICKLE_ATTRIBUTE_" + name.str(), here);
      alias("SICKLE_ANNOTATE", follows_parameters_ ? "SICKLE_ANNOTATE_TYPE" : "SICKLE_ANNOTATE_DECLARATION", here);
    }
  }

  void expect_namespace(SourceLocation here) {
    expects_namespace_ = true;
    for (const StringRef name : {"sycl", "intel", "cl"}) alias(name, "SICKLE_ATTRIBUTE_NAMESPACE", here);
  }

  static bool is_namespace_expansion(const Token& token) {
    return token.is(tok::identifier) && token.getLocation().isMacroID() && token.getIdentifierInfo()->isStr("clang");
  }

  void alias(StringRef name, StringRef macro, SourceLocation here) {
    IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
    MacroInfo* definition = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(macro));
    if (!definition || identifier->hasMacroDefinition()) return;
    preprocessor_.appendDefMacroDirective(identifier, definition, here);
    aliases_.push_back(identifier);
  }

  void drop_aliases(SourceLocation here) {
    while (!aliases_.empty())
      preprocessor_.appendMacroDirective(aliases_.pop_back_val(),
                                         new (preprocessor_.getPreprocessorAllocator()) UndefMacroDirective(here));
  }

  Preprocessor& preprocessor_;
  SmallVector<IdentifierInfo*> aliases_;
  SmallVector<bool> parentheses_;  ///< Whether each open one may hold parameters.
  tok::TokenKind previous_ = tok::unknown;
  int depth_ = 0;
  bool is_in_attribute_ = false;
  bool follows_parameters_ = false;
  bool expects_namespace_ = false;
  bool follows_our_namespace_ = false;
};

}  // namespace

void watch_attributes(Preprocessor& preprocessor) {
  preprocessor.setPredefines(macro_definitions() + preprocessor.getPredefines());
  preprocessor.setTokenWatcher(attribute_watcher(preprocessor));
}

}  // namespace sickle
