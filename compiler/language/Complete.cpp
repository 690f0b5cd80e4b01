#include "compiler/language/Assist.h"

#include "compiler/core/pixels/Image.h"
#include "compiler/core/program/SourceLanguage.h"
#include "compiler/language/Scope.h"
#include "compiler/language/ShaderAssist.h"
#include "compiler/language/Vocabulary.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace texel {
namespace {

using namespace language;
using llvm::StringRef;

constexpr size_t kMaxCompletions = 300;

bool isMemref(const ScopedValue &value) { return value.type.starts_with("memref<"); }

size_t rankOf(const ScopedValue &memref) {
  StringRef rest = StringRef(memref.type).drop_front(StringRef("memref<").size());
  size_t rank = 0;
  for (; !rest.empty() && (rest.front() == '?' || llvm::isDigit(rest.front())); ++rank)
    rest = rest.split('x').second;
  return rank;
}

class Completer {
public:
  Completer(Lines lines, size_t line, size_t cursor) : all_(std::move(lines)), line_(line) {
    StringRef text = all_[line];
    size_t start = cursor = std::min(cursor, text.size());
    while (start > 0 && isWordCharacter(text[start - 1]))
      --start;
    if (start > 0 && StringRef("%!#@").contains(text[start - 1]))
      --start;
    before_ = text.take_front(start);
    word_ = text.slice(start, cursor);
    atEnd_ = StringRef(codeOf(text.drop_front(cursor))).trim().empty();
    inText_ = codeOf(text.take_front(cursor)).size() != cursor || before_.count('"') % 2 == 1;

    StringRef statement = before_.ltrim();
    if (statement.starts_with("%") && statement.contains('='))
      statement = statement.split('=').second.ltrim();
    operation_ = statement.take_while(isWordCharacter);
    operands_ = statement.drop_front(operation_.size());
  }

  std::vector<Completion> run() {
    if (inText_ || offerSettings())
      return ranked();
    bool isValue = word_.starts_with("%");
    if (word_.starts_with("@"))
      offerSymbols();
    else if (word_.starts_with("#"))
      offer(CompletionKind::Keyword, "#texel.image", lookUp(attributeMeanings(), "texel.image"),
            "#texel.image<|>");
    else if (word_.starts_with("!") || (!isValue && expectsType()))
      offerTypes();
    else if (!isValue && operation_.empty() && operands_.empty())
      offerOperations();
    else if (!isValue && before_.count('{') > before_.count('}'))
      offerAttributes();
    else if (isValue || (word_.empty() && !offerEnding()))
      offerValues();
    return ranked();
  }

private:
  const Scope &scope() {
    if (!scope_)
      scope_ = scopeAfter({all_.begin(), all_.begin() + static_cast<ptrdiff_t>(line_)});
    return *scope_;
  }

  /// A `|` in `text` marks the cursor.
  void offer(CompletionKind kind, StringRef label, StringRef detail, StringRef text) {
    bool byPart = !word_.empty() && label.split('.').second.starts_with_insensitive(word_);
    int rank = label.starts_with(word_)                         ? 0
               : byPart                                         ? 1
               : label.contains_insensitive(word_.ltrim("%!@")) ? 2
                                                                : -1;
    if (rank < 0 || (!word_.empty() && !isWordCharacter(word_.front()) && label.front() != word_.front()))
      return;
    Completion item = {kind, label.str(), detail.str(), "", static_cast<uint32_t>(before_.size() + 1)};
    item.text = join(split(text, '\n'), cat("\n", before_.take_while(llvm::isSpace)));
    item.cursor = std::min(item.text.find('|'), item.text.size());
    item.text.erase(item.cursor, 1);
    if (labels_.insert(item.label).second)
      byRank_[rank].push_back(std::move(item));
  }

  std::vector<Completion> ranked() {
    std::vector<Completion> items;
    for (std::vector<Completion> &some : byRank_)
      llvm::move(some, std::back_inserter(items));
    items.resize(std::min(items.size(), kMaxCompletions));
    return items;
  }

  bool expectsType() const {
    StringRef last = before_.rtrim().rtrim('(').rtrim();
    if (last.ends_with(":") || last.ends_with("->") || (last.starts_with("!") && last.ends_with("=")))
      return true;
    return operands_.contains(':') && !operation_.ends_with(".func") &&
           (last.ends_with(" to") || last.ends_with(" into") || last.ends_with(" from") ||
            last.ends_with(","));
  }

  /// Inside `#texel.image<…>`.
  bool offerSettings() {
    size_t start = before_.rfind("#texel.image<");
    if (start == StringRef::npos || before_.substr(start).contains('>'))
      return false;
    const std::pair<std::string_view, Spellings> settings[] = {{"format", spellings(Format{})},
                                                               {"edge", spellings(Edge{})},
                                                               {"mode", spellings(ImageMode{})},
                                                               {"kind", spellings(ImageKind{})},
                                                               {"filter", spellings(Filter{})}};
    StringRef last = before_.rtrim();
    bool wantsValue = last.consume_back("=");
    for (auto [key, values] : settings) {
      if (!wantsValue && !before_.substr(start).contains(key))
        offer(CompletionKind::Keyword, key, "", cat(key, " = "));
      for (size_t i = 0; wantsValue && last.rtrim().ends_with(key) && i < values.size(); ++i)
        offer(CompletionKind::Keyword, values[i], key, values[i]);
    }
    return true;
  }

  /// What follows the name of a memref that `operation` takes, up to its type; empty for other operations.
  std::string afterMemref(StringRef operation, const ScopedValue &memref) {
    std::string type = cat(" : ", scope().spelledType(memref));
    if (operation == "memref.dim" || operation == "texel.sample" || operation == "texel.gather" ||
        operation == "texel.size" || operation == "texel.level")
      return cat(", |", type);
    if (operation == "texel.levels" || operation == "texel.samples" || operation == "memref.dealloc")
      return type;
    if (operation != "memref.load" && operation != "memref.store" && operation != "texel.fetch")
      return "";
    std::vector<std::string_view> ids = {"%z", "%y", "%x"};
    size_t rank = rankOf(memref);
    ids.erase(ids.begin(), ids.end() - static_cast<ptrdiff_t>(std::min<size_t>(rank, 3)));
    bool known =
        ids.size() == rank && llvm::all_of(ids, [&](std::string_view id) { return scope().find(id); });
    return cat("[", known ? join(ids, ", ") : "|", "]", type);
  }

  void offerValues() {
    if (operation_.empty() && operands_.empty() && before_.trim().empty())
      return;
    bool wantsMemref =
        !operands_.contains('[') && operands_.count(',') == (operation_ == "memref.store" ? 1 : 0);
    bool wantsIndex = operands_.count('[') > operands_.count(']');
    for (const ScopedValue &value : scope().values) {
      std::string tail = wantsMemref && isMemref(value) ? afterMemref(operation_, value) : "";
      if (!tail.empty() || (wantsIndex && value.type == "index"))
        offer(CompletionKind::Value, value.name, scope().spelledType(value),
              value.name + (atEnd_ ? tail : ""));
    }
    for (const ScopedValue &value : scope().values)
      offer(CompletionKind::Value, value.name, scope().spelledType(value), value.name);
  }

  /// The type that most likely ends this operation.
  std::string ownType() {
    std::vector<std::string_view> names = wordsWith('%', operands_);
    const ScopedValue *chosen = nullptr;
    for (std::string_view name : names)
      if (const ScopedValue *value = scope().find(name); value && !(chosen && isMemref(*chosen)))
        if (!chosen || isMemref(*value) || operation_ == "arith.select" || operation_ == "texel.step" ||
            operation_ == "texel.smoothstep")
          chosen = value;
    return chosen ? scope().spelledType(*chosen) : "";
  }

  /// The type, right after an access's indices.
  bool offerEnding() {
    std::string type =
        atEnd_ && operands_.rtrim().ends_with("]") && !operation_.starts_with("vector.") ? ownType() : "";
    if (!type.empty())
      offer(CompletionKind::Type, cat(": ", type), "", cat(operands_.ends_with("]") ? " : " : ": ", type));
    return !type.empty();
  }

  void offerTypes() {
    std::string_view space = word_.empty() && before_.ends_with(":") ? " " : "";
    if (std::string type = operands_.rtrim().ends_with(":") ? ownType() : ""; !type.empty())
      offer(CompletionKind::Type, type, "its operand's type", cat(space, type));
    for (const ScopedValue &alias : scope().aliases)
      offer(CompletionKind::Type, alias.name, alias.type, cat(space, alias.name));
    for (std::string_view type : commonTypes())
      offer(CompletionKind::Type, type, "", cat(space, type));
  }

  void offerOperations() {
    bool hasResult = before_.contains('=');
    for (const Snippet &snippet : snippets())
      if (!hasResult && atEnd_)
        offer(CompletionKind::Snippet, snippet.name, snippet.detail, snippet.text);
    // An access comes whole, once for each memref.
    for (StringRef name : {"memref.load", "memref.store"}) {
      bool stores = name == "memref.store";
      if (!atEnd_ || (stores && hasResult) || !name.contains(word_))
        continue;
      for (const ScopedValue &value : llvm::reverse(scope().values))
        if (isMemref(value))
          offer(CompletionKind::Snippet, cat(name, " ", value.name), scope().spelledType(value),
                cat(name, stores ? " |, " : " ", value.name,
                    withoutCursorIf(stores, afterMemref(name, value))));
    }
    for (const Word &operation : operationSummaries()) {
      if (!isOffered(operation.name))
        continue;
      std::string_view form = lookUp(operationForms(), operation.name);
      // Forms that name operands are examples for hovering; here they would have to be deleted again.
      bool whole =
          atEnd_ && (form.find('%') == std::string_view::npos || form.find('\n') != std::string_view::npos);
      offer(
          CompletionKind::Operation, operation.name, operation.text,
          cat(operation.name, !atEnd_ || form.starts_with('(') || form == "|" ? "" : " ", whole ? form : ""));
    }
  }

  static std::string withoutCursorIf(bool remove, std::string text) {
    if (remove)
      std::erase(text, '|');
    return text;
  }

  void offerAttributes() {
    for (const Word &attribute : attributeMeanings().subspan(1))
      offer(CompletionKind::Keyword, attribute.name, attribute.text, attribute.name);
  }

  void offerSymbols() {
    for (StringRef line : all_)
      if (StringRef first = line.ltrim().take_while(isWordCharacter);
          first.ends_with(".func") || first == "memref.global")
        if (std::vector<std::string_view> names = wordsWith('@', line);
            !names.empty() && line.data() != before_.data())
          offer(CompletionKind::Function, names[0], line.split(names[0]).second.rtrim(" {"), names[0]);
  }

  Lines all_;
  size_t line_;
  /// The line up to the word, and the word up to the cursor.
  StringRef before_;
  StringRef word_;
  /// The parts of `before_`.
  StringRef operation_;
  StringRef operands_;
  bool atEnd_;
  /// In a comment or a string.
  bool inText_;
  std::optional<Scope> scope_;
  std::set<std::string> labels_;
  std::array<std::vector<Completion>, 3> byRank_;
};

} // namespace

std::vector<Completion> complete(const AssistRequest &request) {
  if (isShader(request.source))
    return completeShader(request);
  std::string text = normalizeText(request.source.text);
  Lines lines = split(text, '\n');
  if (request.line == 0 || request.line > lines.size() || request.column == 0)
    return {};
  return Completer(std::move(lines), request.line - 1, request.column - 1).run();
}

} // namespace texel
