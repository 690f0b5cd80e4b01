#include "compiler/language/Assist.h"

#include "compiler/core/program/SourceLanguage.h"
#include "compiler/frontend/Parse.h"
#include "compiler/language/Scope.h"
#include "compiler/language/ShaderAssist.h"

#include "mlir/AsmParser/AsmParserState.h"

namespace texel {
namespace {

using namespace language;

/// The parser's record of a valid text's names.
class Definitions {
public:
  explicit Definitions(const Source &source) : module_(workspace_.parse(source, &state_)) {}

  std::vector<TextChange> mentionsAt(uint32_t line, uint32_t column) const {
    for (const std::vector<SMRange> &ranges : all()) {
      std::vector<TextChange> found;
      for (SMRange range : ranges)
        if (range.isValid() && StringRef("%!#@").contains(*range.Start.getPointer()))
          found.push_back(mentionOf(range));
      auto holds = [&](const TextChange &at) {
        return at.line == line && at.column <= column + 1 && column <= at.endColumn;
      };
      if (llvm::none_of(found, holds))
        continue;
      llvm::sort(found, [](const TextChange &a, const TextChange &b) {
        return std::tie(a.line, a.column) < std::tie(b.line, b.column);
      });
      found.erase(llvm::unique(found), found.end());
      return found;
    }
    return {};
  }

private:
  TextChange mentionOf(SMRange range) const {
    auto [line, column] = workspace_.placeOf(range.Start);
    StringRef name =
        StringRef(range.Start.getPointer() + 1, range.End.getPointer() - range.Start.getPointer() - 1)
            .split('#')
            .first;
    return {line, column + 1, column + 1 + static_cast<uint32_t>(name.size()), name.str()};
  }

  std::vector<std::vector<SMRange>> all() const {
    std::vector<std::vector<SMRange>> names;
    auto add = [&](const AsmParserState::SMDefinition &definition) {
      names.emplace_back(definition.uses.begin(), definition.uses.end()).push_back(definition.loc);
    };
    for (const AsmParserState::BlockDefinition &block : state_.getBlockDefs())
      llvm::for_each(block.arguments, add);
    for (const auto &alias : state_.getTypeAliasDefs())
      add(alias.definition);
    for (const auto &alias : state_.getAttributeAliasDefs())
      add(alias.definition);
    for (const AsmParserState::OperationDefinition &op : state_.getOpDefs()) {
      for (const auto &group : op.resultGroups)
        add(group.definition);
      // The parser keeps no place for a symbol's own name.
      if (auto symbol = dyn_cast<SymbolOpInterface>(op.op); symbol && symbol.getNameAttr()) {
        StringRef text(op.loc.End.getPointer(), op.scopeLoc.End.getPointer() - op.loc.End.getPointer());
        if (size_t at = text.find(cat("@", symbol.getName())); at != StringRef::npos)
          names.emplace_back(op.symbolUses.begin(), op.symbolUses.end())
              .push_back(AsmParserState::convertIdLocToRange(SMLoc::getFromPointer(text.data() + at)));
      }
    }
    return names;
  }

  Workspace workspace_;
  AsmParserState state_;
  OwningOpRef<ModuleOp> module_;
};

/// Attributes name an argument in a string.
void addQuotedMentions(std::vector<TextChange> &found, std::string_view text) {
  Lines lines = split(text, '\n');
  TextChange definition = found.front();
  if (lines[definition.line - 1][definition.column - 2] != '%')
    return;
  size_t first = definition.line - 1;
  while (first > 0 && !StringRef(lines[first]).contains(".func") &&
         !StringRef(codeOf(lines[first - 1])).rtrim().ends_with("{"))
    --first;
  for (size_t i = first; i < lines.size() && StringRef(lines[first]).contains(".func"); ++i) {
    for (std::string_view key : {"texel.grid", "texel.previous"}) {
      std::string quoted = cat(key, " = \"", definition.text, "\"");
      if (size_t at = lines[i].find(quoted); at != std::string_view::npos) {
        auto end = static_cast<uint32_t>(at + quoted.size());
        found.push_back({static_cast<uint32_t>(i + 1), end - static_cast<uint32_t>(definition.text.size()),
                         end, definition.text});
      }
    }
    if (StringRef(codeOf(lines[i])).rtrim().ends_with("{"))
      break;
  }
  llvm::sort(found, [](const TextChange &a, const TextChange &b) {
    return std::tie(a.line, a.column) < std::tie(b.line, b.column);
  });
}

} // namespace

std::vector<TextChange> mentions(const AssistRequest &request) {
  if (isShader(request.source))
    return shaderMentions(request);
  std::vector<TextChange> found = Definitions(request.source).mentionsAt(request.line, request.column);
  if (!found.empty())
    addQuotedMentions(found, normalizeText(request.source.text));
  return found;
}

std::vector<TextChange> renameAt(const AssistRequest &request, const std::string &name) {
  std::vector<TextChange> changes;
  try {
    changes = mentions(request);
  } catch (const Error &error) {
    throw Error(cat("mend the error on line ", error.diagnostics().front().location.line,
                    " first; renaming needs a text that parses"));
  }
  if (changes.empty())
    throw Error("there is no name to change here");
  std::string bare = StringRef(name).trim().ltrim("%!#@").str();
  if (bare.empty() || !llvm::all_of(bare, isWordCharacter) || llvm::isDigit(bare.front()))
    throw Error(cat("'", name, "' is not a name: use letters, digits and underscores, and no digit first"));
  if (bare == changes.front().text)
    return {};
  for (TextChange &change : changes)
    change.text = bare;
  AssistRequest renamed = request;
  renamed.source.text = applyChanges(request.source.text, changes);
  renamed.line = changes.front().line;
  renamed.column = changes.front().column;
  try {
    if (isShader(request.source))
      requireValidShader(renamed);
    if (mentions(renamed).size() != changes.size())
      throw Error("it is taken");
  } catch (const Error &error) {
    throw Error(
        cat("the name cannot be ", bare, ": ",
            error.diagnostics().front().message.substr(0, error.diagnostics().front().message.find(';'))));
  }
  return changes;
}

} // namespace texel
