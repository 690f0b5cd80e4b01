#include "compiler/frontend/Excerpts.h"

#include "compiler/core/support/Modules.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace texel {
namespace {

using llvm::StringRef;

/// The length of the comment, string, word or character that `text` starts with.
size_t tokenLength(StringRef text) {
  if (text.starts_with("//"))
    return std::min(text.find('\n'), text.size());
  size_t end = 1;
  if (text[0] == '"') {
    while (end < text.size() && text[end] != '"' && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  auto inWord = [](char c) { return llvm::isAlnum(c) || StringRef("_$.@%#!").contains(c); };
  return std::max(text.take_while(inWord).size(), end);
}

/// The length of the sequence that `text` starts with, to the end of its body; 0 if that has none.
size_t sequenceLength(StringRef text) {
  int depth = 0;
  bool inBody = false;
  StringRef previous;
  for (size_t at = 0; at < text.size() && depth >= 0;) {
    StringRef token = text.substr(at, tokenLength(text.substr(at)));
    at += token.size();
    if (depth == 0 && token == "func.func")
      break;
    inBody |= depth == 0 && token == "{" && previous != "attributes";
    depth += token == "{" || token == "(" ? 1 : token == "}" || token == ")" ? -1 : 0;
    if (inBody && depth == 0)
      return at;
    if (!token.trim().empty())
      previous = token;
  }
  return 0;
}

} // namespace

std::optional<Diagnostic> dropTransformScripts(Source &source) {
  std::optional<Diagnostic> warning;
  StringRef text = source.text;
  for (size_t at = text.contains("transform.") ? 0 : text.size(); at < text.size();) {
    StringRef token = text.substr(at, tokenLength(text.substr(at)));
    if (token == "transform.named_sequence" || token == "transform.sequence") {
      token = text.substr(at, sequenceLength(text.substr(at)));
      if (token.empty())
        break;
      if (StringRef before = text.take_front(at); !warning)
        warning = {Severity::Warning,
                   {source.name, static_cast<uint32_t>(before.count('\n') + 1),
                    static_cast<uint32_t>(at - before.rfind('\n'))},
                   "transform scripts are not run, since Texel schedules the code itself; to see what one "
                   "makes, apply it first: mlir-opt --transform-interpreter"};
      std::ranges::replace_if(
          std::span(source.text).subspan(at, token.size()), [](char c) { return c != '\n'; }, ' ');
    }
    at += token.size();
  }
  return warning;
}

Source moduleNumbered(const Source &source, uint32_t number) {
  std::vector<ModuleText> modules = splitModules(source.text);
  if (number > modules.size())
    throw Error({source.name, 1, 1}, cat("--module ", number, ": this file has only ", modules.size()));
  const ModuleText &chosen = modules[number - 1];
  return {source.name, cat(std::string(chosen.firstLine - 1, '\n'), chosen.text)};
}

uint32_t moduleDefining(const Source &source, std::string_view function) {
  llvm::Regex definition(cat("\\.func +(public +)?@", llvm::Regex::escape(function), " *\\("));
  std::vector<ModuleText> modules = splitModules(source.text);
  auto defines = [&](const ModuleText &module) { return definition.match(module.text); };
  if (std::ranges::count_if(modules, defines) != 1)
    return 0;
  return std::ranges::find_if(modules, defines) - modules.begin() + 1;
}

std::optional<Diagnostic> offerModules(const Source &source) {
  std::vector<ModuleText> modules = splitModules(source.text);
  if (modules.size() == 1)
    return std::nullopt;
  return Diagnostic{
      Severity::Note,
      {source.name, modules[1].firstLine, 1},
      cat("'// -----' splits this file into ", modules.size(), " modules; pick one with --module N, from 1")};
}

} // namespace texel
