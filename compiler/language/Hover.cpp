#include "compiler/language/Assist.h"

#include "compiler/core/program/SourceLanguage.h"
#include "compiler/frontend/Parse.h"
#include "compiler/language/Scope.h"
#include "compiler/language/ShaderAssist.h"
#include "compiler/language/Vocabulary.h"

#include "mlir/AsmParser/AsmParserState.h"

namespace texel {
namespace {

using namespace language;

std::string printed(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

/// The types of the results that the name at `offset` stands for, if the whole text is valid.
std::vector<std::string> exactTypes(const Source &source, size_t offset) {
  Workspace workspace;
  AsmParserState state;
  OwningOpRef<ModuleOp> module;
  try {
    module = workspace.parse(source, &state);
  } catch (const Error &) {
    return {};
  }
  if (state.getOpDefs().empty())
    return {};
  // The parser read a copy, whose start any operation's place gives away.
  const AsmParserState::OperationDefinition &any = *state.getOpDefs().begin();
  SourceLocation place = locate(any.op->getLoc());
  Lines lines = split(source.text, '\n');
  if (place.line == 0 || place.line > lines.size())
    return {};
  const char *at = any.loc.Start.getPointer() -
                   (lines[place.line - 1].data() - source.text.data() + place.column - 1) + offset;
  auto names = [&](const AsmParserState::SMDefinition &definition) {
    auto holds = [&](SMRange range) { return range.Start.getPointer() == at; };
    return holds(definition.loc) || llvm::any_of(definition.uses, holds);
  };

  for (const AsmParserState::BlockDefinition &block : state.getBlockDefs())
    for (auto [argument, definition] : llvm::zip(block.block->getArguments(), block.arguments))
      if (names(definition))
        return {printed(argument.getType())};
  std::vector<std::string> types;
  for (const AsmParserState::OperationDefinition &op : state.getOpDefs()) {
    unsigned end = op.op->getNumResults();
    for (const auto &group : llvm::reverse(op.resultGroups)) {
      for (unsigned i = group.startIndex; i < end && names(group.definition); ++i)
        types.push_back(printed(op.op->getResult(i).getType()));
      end = group.startIndex;
    }
  }
  return types;
}

std::optional<Hover> hoverValue(const Source &source, const Lines &lines, std::string_view word) {
  std::vector<std::string> types = exactTypes(source, word.data() - source.text.data());
  Scope scope = scopeAfter(lines);
  std::string name(word);
  if (const ScopedValue *value = scope.find(word); types.empty() && value && !value->type.empty())
    types = {value->type};
  if (types.empty())
    return std::nullopt;

  StringRef after = StringRef(source.text).substr(word.data() + word.size() - source.text.data());
  if (size_t result = 0;
      after.consume_front("#") && !after.consumeInteger(10, result) && result < types.size()) {
    name += cat("#", result);
    types = {types[result]};
  }
  Hover hover = {cat(name, " : ", join(types, ", "))};
  if (std::string alias = scope.spelledType({name, types[0]}); types.size() == 1 && alias != types[0])
    hover.text = cat("Its type is also called ", alias, ".");
  return hover;
}

std::optional<Hover> hoverWord(std::string_view word) {
  std::string name = word == "return" || word == "call" ? cat("func.", word) : std::string(word);
  if (std::string_view meaning = lookUp(attributeMeanings(), StringRef(name).ltrim('#')); !meaning.empty())
    return Hover{name, std::string(meaning)};
  Hover hover = {name, std::string(lookUp(operationSummaries(), name))};
  if (hover.text.empty())
    return std::nullopt;
  std::string form(lookUp(operationForms(), name));
  std::erase(form, '|');
  if (!form.empty())
    hover.text += cat("\n\n", name, form.starts_with('(') ? "" : " ", form);
  return hover;
}

} // namespace

std::optional<Hover> hover(const AssistRequest &request) {
  if (isShader(request.source))
    return hoverShader(request);
  Source source = {request.source.name, normalizeText(request.source.text)};
  Lines lines = split(source.text, '\n');
  if (request.line == 0 || request.line > lines.size())
    return std::nullopt;
  lines.resize(request.line);
  std::string_view line = codeOf(lines.back());
  if (request.column == 0 || request.column > line.size())
    return std::nullopt;

  auto isSigil = [](char c) { return c == '%' || c == '!' || c == '#'; };
  size_t start = request.column - 1;
  size_t end = start + 1;
  if (!isWordCharacter(line[start]) && !isSigil(line[start]))
    return std::nullopt;
  while (start > 0 && !isSigil(line[start]) && (isWordCharacter(line[start - 1]) || isSigil(line[start - 1])))
    --start;
  while (end < line.size() && isWordCharacter(line[end]))
    ++end;
  std::string_view word = line.substr(start, end - start);

  std::optional<Hover> found;
  if (word.starts_with('%')) {
    found = hoverValue(source, lines, word);
  } else if (!word.starts_with('!')) {
    found = hoverWord(word);
  } else if (Scope scope = scopeAfter(lines); scope.find(word) && !scope.find(word)->type.empty()) {
    found = Hover{cat(word, " = ", scope.find(word)->type)};
  }
  if (found) {
    found->column = start + 1;
    found->endColumn = end + 1;
  }
  return found;
}

} // namespace texel
