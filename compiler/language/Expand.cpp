#include "compiler/language/Assist.h"

#include "compiler/core/program/SourceLanguage.h"
#include "compiler/import/Expression.h"
#include "compiler/language/Scope.h"

#include "llvm/ADT/StringExtras.h"

namespace texel {

using namespace language;
using llvm::StringRef;

std::string expand(const AssistRequest &request) {
  if (isShader(request.source))
    throw Error("an expression expands only in MLIR; a shader takes it as it is");
  std::string text = normalizeText(request.source.text);
  Lines lines = split(text, '\n');
  StringRef whole = request.line - 1 < lines.size() ? lines[request.line - 1] : "";
  StringRef expression = StringRef(codeOf(whole)).trim().rtrim(';');
  if (expression.empty())
    throw Error("type a GLSL expression over values in scope, such as mix(%a, %b, 0.5) * %gain");

  std::map<std::string, std::string> scope;
  for (const ScopedValue &value : scopeAfter({lines.begin(), lines.begin() + request.line - 1}).values)
    scope[value.name.substr(1)] = value.type;
  // A name that a later line defines is taken too.
  for (StringRef line : std::span(lines).subspan(request.line))
    if (line.ltrim().starts_with("%") && !wordsWith('%', line).empty())
      scope.try_emplace(std::string(wordsWith('%', line).front().substr(1)));

  auto [target, value] = expression.split('=');
  target = target.rtrim();
  std::string result = "value";
  if (target.consume_front("%") && llvm::all_of(target, isWordCharacter) && !value.empty() &&
      !value.starts_with("=")) {
    result = target;
    expression = value;
  } else {
    for (int number = 1; scope.contains(result); ++number)
      result = cat("value", number);
  }

  std::string indent = whole.take_while(llvm::isSpace).str();
  StringRef comment = whole.drop_front(codeOf(whole).size());
  return cat(indent, join(expandExpression(expression, scope, result), "\n" + indent),
             comment.empty() ? "" : " ", comment);
}

} // namespace texel
