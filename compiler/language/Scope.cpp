// MLIR's parser can list the values in scope at a point, but stops at the first error. So it is given only
// the aliases and the current function, and each line that it stumbles over is taken out.
#include "compiler/language/Scope.h"

#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Parse.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/CodeComplete.h"
#include "mlir/IR/AsmState.h"
#include "llvm/Support/SourceMgr.h"

namespace texel::language {
namespace {

constexpr int kMaxRepairs = 16;
/// Names the values that stand for aliases, and one that shows that the parser arrived.
constexpr StringLiteral kProbe = "%texel.probe.";

class ValueCollector : public AsmParserCodeCompleteContext {
public:
  explicit ValueCollector(SMLoc at) : AsmParserCodeCompleteContext(at) {}

  // The text is "maker: type", with ", ..." after the first of several results.
  void appendSSAValueCompletion(StringRef name, std::string text) override {
    StringRef type = StringRef(text).split(": ").second;
    type.consume_back(", ...");
    types[name.str()] = type;
  }
  void completeDialectName(StringRef) override {}
  void completeOperationName(StringRef) override {}
  void appendBlockCompletion(StringRef) override {}
  void completeExpectedTokens(ArrayRef<StringRef>, bool) override {}
  void completeAttribute(const llvm::StringMap<Attribute> &) override {}
  void completeDialectAttributeOrAlias(const llvm::StringMap<Attribute> &) override {}
  void completeType(const llvm::StringMap<Type> &) override {}
  void completeDialectTypeOrAlias(const llvm::StringMap<Type> &) override {}

  std::map<std::string, std::string> types;
};

bool startsFunction(StringRef line) {
  return line.ltrim().starts_with("func.func") || line.ltrim().starts_with("gpu.func");
}

int64_t depthChange(StringRef line, StringRef opening, StringRef closing) {
  auto count = [&](StringRef set) { return llvm::count_if(line, [&](char c) { return set.contains(c); }); };
  return count(opening) - count(closing) + (closing.contains('>') ? line.count("->") + line.count(">=") : 0);
}

/// The last line before `end` that matches, or else the first.
size_t lastBefore(const Lines &lines, size_t end, function_ref<bool(StringRef)> matches) {
  for (size_t i = end; i-- > 0;)
    if (matches(lines[i]))
      return i;
  return 0;
}

Lines aliasesAndLastFunction(const Lines &lines) {
  size_t start = lastBefore(lines, lines.size(), startsFunction);
  Lines kept;
  int64_t open = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    StringRef code = codeOf(lines[i]);
    bool isAlias = open > 0 || code.ltrim().starts_with("!") || code.ltrim().starts_with("#");
    if (isAlias)
      open += depthChange(code, "<", ">");
    if (isAlias || i >= start)
      kept.push_back(code);
  }
  return kept;
}

/// Takes out a line, or the unfinished one before it, but keeps a region that it opens.
bool repair(Lines &lines, size_t broken) {
  size_t before = lastBefore(lines, broken, [](StringRef line) { return !line.trim().empty(); });
  StringRef previous = StringRef(lines[before]).trim();
  bool unfinished = previous.starts_with("%") && depthChange(previous, "{", "}") == 0 &&
                    (StringRef(",=:[(").contains(previous.back()) || !previous.contains('='));
  bool startsAnew = broken == lines.size() || StringRef(lines[broken]).contains('=');
  std::string_view &line = lines[broken == lines.size() || (unfinished && startsAnew) ? before : broken];
  std::string_view harmless = depthChange(line, "{", "}") > 0 ? "scf.execute_region {" : "";
  return std::exchange(line, harmless) != harmless;
}

/// Whether only other names stand between the start of `rest` and a `=`.
bool isBeforeAssignment(StringRef rest) {
  while (rest.ltrim().starts_with(",") && rest.ltrim(", ").starts_with("%"))
    rest = rest.ltrim(", %").drop_while(isWordCharacter);
  return rest.ltrim(" )").starts_with("=");
}

std::vector<std::string_view> aliasNames(const Lines &lines) {
  std::vector<std::string_view> names;
  for (StringRef line : lines)
    if (auto [name, type] = line.split('='); name.trim().starts_with("!") && !type.empty())
      names.push_back(name.trim());
  return names;
}

/// By name; empty if the parser never arrives.
std::map<std::string, std::string> typesAfter(Lines lines) {
  Workspace workspace;
  for (int attempt = 0; attempt < kMaxRepairs; ++attempt) {
    std::string text = cat(join(lines, "\n"), "\n", kProbe, " = arith.constant true ");
    for (std::string_view alias : aliasNames(lines))
      text += cat(kProbe, alias.substr(1), " = builtin.unrealized_conversion_cast to ", alias, " ");
    text += "%texel.end = arith.negf %";
    try {
      checkTextBudgets({"", text});
    } catch (const Error &) {
      return {};
    }
    llvm::SourceMgr buffers;
    buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), SMLoc());
    ValueCollector collector(SMLoc::getFromPointer(text.data() + text.size()));
    Block parsed;
    std::ignore =
        parseAsmSourceFile(buffers, &parsed, ParserConfig(workspace.context(), false), nullptr, &collector);
    std::vector<Diagnostic> errors = workspace.takeWarnings();
    if (!collector.types.empty())
      return std::move(collector.types);
    if (errors.empty() || lines.empty() ||
        !repair(lines, std::clamp<size_t>(errors.front().location.line, 1, lines.size() + 1) - 1))
      break;
  }
  return {};
}

} // namespace

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; }

std::string_view codeOf(std::string_view line) {
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (!quoted && line.substr(i).starts_with("//"))
      return line.substr(0, i);
    quoted ^= line[i] == '"';
    i += quoted && line[i] == '\\' ? 1 : 0;
  }
  return line;
}

std::vector<std::string_view> wordsWith(char sigil, std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t start = text.find(sigil); start != std::string_view::npos; start = text.find(sigil, start + 1))
    if (size_t length = StringRef(text).substr(start + 1).take_while(isWordCharacter).size(); length != 0)
      words.push_back(text.substr(start, length + 1));
  return words;
}

const ScopedValue *Scope::find(std::string_view name) const {
  const std::vector<ScopedValue> &list = name.starts_with('!') ? aliases : values;
  auto found = std::ranges::find(list, name, &ScopedValue::name);
  return found == list.end() ? nullptr : &*found;
}

std::string Scope::spelledType(const ScopedValue &value) const {
  if (auto declared = declaredAs.find(value.name); declared != declaredAs.end())
    if (const ScopedValue *alias = find(declared->second);
        alias && (alias->type == value.type || value.type.empty()))
      return alias->name;
  auto alias = std::ranges::find(aliases, value.type, &ScopedValue::type);
  return alias == aliases.end() || value.type.empty() ? value.type : alias->name;
}

Scope scopeAfter(const Lines &all) {
  Lines lines = aliasesAndLastFunction(all);
  std::map<std::string, std::string> types = typesAfter(lines);
  bool parsed = !types.empty();
  Scope scope;
  for (std::string_view alias : aliasNames(lines))
    scope.aliases.push_back({std::string(alias), types[cat(kProbe, alias.substr(1))]});

  // A value in scope is defined where it last stands before a `=` or a `:` of its own.
  std::set<std::string> seen;
  for (StringRef line : llvm::reverse(lines)) {
    std::vector<std::string_view> words = wordsWith('%', line);
    for (std::string_view word : llvm::reverse(words)) {
      std::string name(word);
      StringRef rest = line.substr(word.data() + word.size() - line.data());
      bool isArgument = rest.starts_with(":");
      if (!(isArgument || isBeforeAssignment(rest)) || (parsed && !types.contains(name)) ||
          !seen.insert(name).second)
        continue;
      scope.values.push_back({name, types[name]});
      std::vector<std::string_view> aliases = wordsWith('!', rest);
      if (!aliases.empty() && (isArgument ? rest.drop_front().ltrim().starts_with("!") : parsed))
        scope.declaredAs[name] = isArgument ? aliases.front() : aliases.back();
    }
  }
  for (const auto &[name, type] : types)
    if (!seen.contains(name) && !StringRef(name).starts_with(kProbe))
      scope.values.push_back({name, type});
  return scope;
}

} // namespace texel::language
