#include "compiler/frontend/lessons/Mistake.h"

namespace texel::lessons {
namespace {

constexpr std::string_view kExpand = "or expand the line as a GLSL expression (Ctrl+Enter in the studio)";

/// The alias that a memref in the line was declared with; empty if there is none.
StringRef aliasOfMemref(const Mistake &mistake) {
  auto access = match("(%[A-Za-z0-9_]+)\\[", mistake.line());
  for (StringRef line : llvm::reverse(mistake.lines().first(access.empty() ? 0 : mistake.lineIndex())))
    if (size_t at = line.find(cat(access[1], ": !")); at != StringRef::npos)
      return wordAt(line.substr(at + access[1].size() + 2));
  return "";
}

bool teachAccess(Mistake &mistake) {
  StringRef message = mistake.message();
  StringRef rest = mistake.rest();
  if (mistake.before().rtrim().ends_with("]") && rest.starts_with("[")) {
    mistake.add("all indices go in one pair of brackets, as in [%y, %x]");
    return mistake.offer(
        mistake.line().slice(mistake.before().rtrim().size() - 1, mistake.before().size() + 1), ", ",
        "Join the brackets");
  }
  if (message.contains("expected ']'") && !rest.empty() && StringRef("+-*/").contains(rest.front()))
    return mistake.add("an index is one value: compute it first, with arith.addi, arith.subi or arith.muli");
  if (message.contains("number of indices") || message.contains("index operand count"))
    return mistake.add("give one index for each dimension, as in [%y, %x]");
  if (mistake.operation() == "memref.store")
    if (auto parts = match("(%[^ ,]+\\[[^]]*]), *(%[A-Za-z0-9_.#]+)", mistake.line()); !parts.empty()) {
      mistake.add("the value comes first, and then the place");
      return mistake.offer(parts[0], cat(parts[2], ", ", parts[1]));
    }
  bool lacksType = message.contains("expected ':'") && rest.empty();
  if (!mistake.operation().starts_with("memref.") ||
      (!lacksType && !message.contains("expected builtin.memref")))
    return false;
  StringRef alias = aliasOfMemref(mistake);
  mistake.add(cat("an access ends with the type of its memref", alias.empty() ? "" : ", ", alias));
  return alias.empty() ||
         (lacksType ? mistake.offer(rest, cat(" : ", alias)) : mistake.offer(mistake.types(), alias.str()));
}

bool teachOperands(Mistake &mistake) {
  StringRef message = mistake.message();
  StringRef rest = mistake.rest();
  if (message == "expected operation name in quotes" && mistake.before().contains('='))
    return mistake.restate(rest == wordAt(rest) ? cat("a value has one name: use ", rest, " itself")
                                                : cat("expected an operation: write one to a line, as in "
                                                      "arith.mulf %a, %b : f32, ",
                                                      kExpand));
  if (message.contains("expected SSA operand") && rest.starts_with("("))
    return mistake.add("operands stand without parentheses, and their type follows a colon");
  if (StringRef word = wordAt(rest); message.contains("expected SSA operand") &&
                                     llvm::is_contained(valuesInScope(mistake), cat("%", word))) {
    mistake.add(cat("a value's name starts with %: write %", word));
    return mistake.offer(word, cat("%", word));
  }
  if (message.contains("expected ','") && rest.starts_with("%") && mistake.before().contains('%')) {
    mistake.add("a comma stands between operands");
    return mistake.offer(mistake.line().substr(mistake.before().rtrim().size(), 0), ",", "Add the comma");
  }
  if (message.contains("expected ':'") && rest.empty())
    return mistake.add("an operation ends with its type, as in arith.addf %a, %b : f32");
  if (StringRef word = wordAt(rest); message.contains("enum values for attribute 'predicate'")) {
    bool onFloats = mistake.operation() == "arith.cmpf";
    std::string right = cat(!onFloats ? "s" : word == "ne" ? "u" : "o", word);
    if (!message.contains(cat(" ", right, ",")))
      return false;
    mistake.restate(cat("there is no predicate ", word, "; write ", right,
                        onFloats ? ": o is false for NaN, and u is true" : ": s is signed, and u unsigned"));
    return mistake.offer(word, right);
  }
  if (!message.contains("'vector.extract' expected 'from'"))
    return false;
  mistake.moveToLineBefore();
  auto parts = match("^vector<[0-9]+x([a-z0-9]+)>$", mistake.types());
  mistake.add("it ends with both types, as in f32 from vector<4xf32>");
  return parts.empty() || mistake.offer(mistake.types(), cat(parts[1], " from ", parts[0]));
}

bool teachRegions(Mistake &mistake) {
  StringRef message = mistake.message();
  if (message.contains("'scf.for' expected 'step'"))
    return mistake.add("a loop reads scf.for %i = %first to %end step %c1");
  if (message.contains("must have an else block"))
    return mistake.add("end it with } else { scf.yield … }");
  if (message.contains("along control flow edge") && message.contains("has 0 operands"))
    return mistake.add("end each of its regions with scf.yield and the values that it hands on");
  if (!message.starts_with("block with no terminator"))
    return false;
  mistake.restate("block with no terminator; a function ends with return");
  bool isLast = mistake.lineIndex() + 1 < mistake.lines().size() &&
                StringRef(mistake.lines()[mistake.lineIndex() + 1]).starts_with("}");
  return !isLast || mistake.line() != StringRef(mistake.lines()[mistake.lineIndex()]) ||
         mistake.offer(mistake.line().take_back(0),
                       cat("\n", mistake.line().take_while(llvm::isSpace), "return"));
}

} // namespace

bool teachForm(Mistake &mistake) {
  return teachAccess(mistake) || teachOperands(mistake) || teachRegions(mistake);
}

} // namespace texel::lessons
