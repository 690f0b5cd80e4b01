#include "compiler/frontend/Budgets.h"

#include "compiler/core/support/Text.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>

namespace texel {
namespace {

/// How large a piece of text becomes once its aliases are written out.
struct Expansion {
  uint64_t bytes = 0;
  uint64_t depth = 0;
};

class Scanner {
public:
  explicit Scanner(const Source &source) : source_(source), text_(source.text) {}

  void run() {
    while (at_ < text_.size()) {
      char c = text_[at_];
      if (text_.substr(at_).starts_with("//"))
        at_ = std::min(text_.find('\n', at_), text_.size());
      else if (c == '"')
        skipString();
      else if (c == '!' || c == '#')
        scanAlias();
      else
        scanPunctuation(c);
    }
  }

private:
  [[noreturn]] void refuse(const std::string &message) const {
    std::string_view before = text_.substr(0, at_);
    auto line = static_cast<uint32_t>(std::ranges::count(before, '\n') + 1);
    auto column = static_cast<uint32_t>(at_ - (before.rfind('\n') + 1) + 1);
    throw Error({source_.name, line, column}, message);
  }

  void skipString() {
    size_t start = at_++;
    while (at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n')
      at_ += text_[at_] == '\\' ? 2 : 1;
    at_ = std::min(at_ + 1, text_.size());
    grow({at_ - start, 0});
  }

  void scanAlias() {
    size_t end = at_ + 1;
    while (end < text_.size() && (std::isalnum(static_cast<unsigned char>(text_[end])) != 0 ||
                                  std::string_view("_$.-").find(text_[end]) != std::string_view::npos))
      ++end;
    std::string_view name = text_.substr(at_, end - at_);
    size_t next = text_.find_first_not_of(" \t\n", end);
    if (depth_ == 0 && next != std::string_view::npos && text_[next] == '=') {
      defining_ = &(aliases_[name] = {});
      at_ = next + 1;
      return;
    }
    auto known = aliases_.find(name);
    Expansion expansion = known == aliases_.end() ? Expansion{name.size(), 0} : known->second;
    expanded_ += expansion.bytes;
    if (expanded_ > kMaxAliasBytes)
      refuse(cat("aliases expand to more than ", kMaxAliasBytes >> 20U, " MiB of text; write simpler types"));
    grow(expansion);
    at_ = end;
  }

  void scanPunctuation(char c) {
    bool comparison = at_ + 1 < text_.size() && text_[at_ + 1] == '=';
    bool arrow = at_ > 0 && text_[at_ - 1] == '-';
    if (c == '(' || c == '[' || c == '{' || (c == '<' && !comparison))
      ++depth_;
    else if (depth_ > 0 && (c == ')' || c == ']' || c == '}' || (c == '>' && !comparison && !arrow)))
      --depth_;
    if (c == '\n' && depth_ == 0 && defining_ && defining_->bytes != 0)
      defining_ = nullptr;
    if (c != ' ' && c != '\n' && c != '\t') {
      // Each sign of `- - - x` in an affine map is a level of the parser's recursion.
      signs_ = c == '-' ? signs_ + 1 : 0;
      grow({1, signs_});
    }
    ++at_;
  }

  void grow(Expansion by) {
    if (depth_ + by.depth > kMaxNesting)
      refuse(cat("this is nested more than ", kMaxNesting, " deep; flatten it"));
    if (defining_)
      *defining_ = {defining_->bytes + by.bytes, std::max(defining_->depth, depth_ + by.depth)};
  }

  const Source &source_;
  std::string_view text_;
  size_t at_ = 0;
  uint64_t depth_ = 0;
  uint64_t signs_ = 0;
  uint64_t expanded_ = 0;
  std::unordered_map<std::string_view, Expansion> aliases_;
  Expansion *defining_ = nullptr;
};

} // namespace

void checkTextBudgets(const Source &source) {
  if (source.text.size() > kMaxSourceBytes)
    throw Error({source.name, 1, 1}, cat("the source is larger than ", kMaxSourceBytes >> 20U,
                                         " MiB; pass large tables as buffers"));
  if (source.text.starts_with("ML\xEFR"))
    throw Error({source.name, 1, 1}, "this is MLIR bytecode; turn it into text with mlir-opt");
  Scanner(source).run();
}

} // namespace texel
