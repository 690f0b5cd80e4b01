// MLIR's printer would drop comments, aliases and names, so only the space between tokens changes here.
#include "compiler/language/Assist.h"

#include "compiler/core/program/SourceLanguage.h"
#include "compiler/language/Scope.h"

#include "llvm/ADT/StringExtras.h"

namespace texel {
namespace {

using llvm::StringRef;

constexpr size_t kIndent = 2;

/// One space around `=` and before a type's colon, one after a comma, and none within brackets. Strings stay.
std::string spaced(StringRef code) {
  std::string text;
  auto trim = [&] { text.resize(StringRef(text).rtrim(' ').size()); };
  // Within brackets a colon follows an argument's name.
  int depth = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    char c = code[i];
    char next = i + 1 < code.size() ? code[i + 1] : '\0';
    char last = text.empty() ? ' ' : text.back();
    depth += (StringRef("([{").contains(c) ? 1 : 0) - (StringRef(")]}").contains(c) ? 1 : 0);
    if (c == '"') {
      size_t end = i + 1;
      while (end < code.size() && code[end] != '"')
        end += code[end] == '\\' ? 2 : 1;
      text += code.slice(i, end + 1);
      i = end;
    } else if (llvm::isSpace(c)) {
      text += StringRef(" ([").contains(last) ? "" : " ";
    } else if (c == ',' || c == ')' || c == ']') {
      trim();
      text += c == ',' ? ", " : std::string(1, c);
    } else if ((c == '=' && next != '=' && !StringRef("<>=").contains(last)) ||
               (c == ':' && depth == 0 && next != ':' && last != ':' && !llvm::isDigit(next) && i != 0 &&
                !StringRef("^").contains(code.front()) && next != '\0' && !code.substr(i).contains('='))) {
      trim();
      text += cat(" ", c, " ");
    } else {
      text += c;
    }
  }
  return StringRef(text).trim().str();
}

/// The brackets that are still open, each with the indent of the lines within it.
class Nesting {
public:
  /// `continues` for a line that is not the first of its operation.
  size_t indentOf(StringRef code, bool continues) const {
    if (open_.empty())
      return continues ? 2 * kIndent : 0;
    if (StringRef("})]^").contains(code.empty() ? ' ' : code.front()))
      return open_.back().outer;
    return open_.back().inner + (continues && open_.back().isRegion ? 2 * kIndent : 0);
  }
  bool inList() const { return !open_.empty() && !open_.back().isRegion; }

  void pass(StringRef code, size_t indent) {
    bool quoted = false;
    for (size_t i = 0; i < code.size(); ++i) {
      quoted ^= code[i] == '"';
      if (quoted) {
        i += code[i] == '\\' ? 1 : 0;
      } else if (StringRef("{([").contains(code[i])) {
        size_t outer = open_.empty() ? 0 : open_.back().inner;
        bool endsLine = i + 1 == code.size();
        bool isRegion = endsLine && code[i] == '{';
        // A region counts from its operation's first line.
        for (const Bracket &bracket : llvm::reverse(open_))
          if (outer = bracket.isRegion ? bracket.inner : 0; bracket.isRegion)
            break;
        open_.push_back(isRegion   ? Bracket{outer, outer + kIndent, true}
                        : endsLine ? Bracket{indent, indent + (2 * kIndent)}
                                   : Bracket{indent, indent + i + 1});
      } else if (StringRef("})]").contains(code[i]) && !open_.empty()) {
        open_.pop_back();
      }
    }
  }

private:
  struct Bracket {
    size_t outer = 0;
    size_t inner = 0;
    bool isRegion = false;
  };
  std::vector<Bracket> open_;
};

bool continuesOperation(StringRef code, StringRef previous) {
  StringRef word = code.take_while(language::isWordCharacter);
  bool starts = code.empty() || StringRef("%!#^}\"").contains(code.front()) || word.contains('.') ||
                llvm::is_contained({"return", "call", "module", "case", "default", "else", "do"}, word);
  return !starts || (!code.empty() && !previous.empty() && StringRef(",=").contains(previous.back()));
}

} // namespace

std::string formatText(const Source &source) {
  if (isShader(source))
    throw Error("only MLIR is formatted; clang-format does it for GLSL");
  std::string clean = normalizeText(source.text);
  std::string text;
  std::string previous;
  Nesting nesting;
  for (StringRef line : split(StringRef(clean).rtrim(), '\n')) {
    StringRef comment = line.drop_front(language::codeOf(line).size()).rtrim();
    std::string code = spaced(language::codeOf(line));
    size_t indent = nesting.indentOf(code, !nesting.inList() && continuesOperation(code, previous));
    if (!code.empty() || !comment.empty())
      text += cat(std::string(indent, ' '), code, code.empty() || comment.empty() ? "" : "  ", comment);
    text += '\n';
    nesting.pass(code, indent);
    previous = code.empty() ? previous : code;
  }
  return text;
}

} // namespace texel
