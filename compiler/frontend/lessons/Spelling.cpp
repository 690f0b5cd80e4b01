#include "compiler/frontend/lessons/Mistake.h"

#include "llvm/ADT/StringSwitch.h"

namespace texel::lessons {
namespace {

/// `1e-3`, `.5` and `0.5f`. The parser stops somewhere inside them.
bool teachNumber(Mistake &mistake) {
  StringRef line = mistake.line();
  size_t start = std::min(mistake.before().size(), line.size());
  while (start > 0 && (llvm::isDigit(line[start - 1]) || line[start - 1] == '.'))
    --start;
  if (start == 0 || !StringRef(" <[,(-=").contains(line[start - 1]))
    return false;
  auto parts =
      match("^([0-9]*)(\\.([0-9]*))?([eE][-+]?[0-9]+)?([fFuU]?)([^A-Za-z0-9_]|$)", line.substr(start));
  if (parts.empty() || (parts[1].empty() && parts[3].empty()))
    return false;
  StringRef typed = parts[0].drop_back(parts[6].size());
  bool lacksPoint = parts[2].empty() && !parts[4].empty();
  if (!lacksPoint && !parts[1].empty() && parts[5].empty())
    return false;
  std::string right = parts[5].equals_insensitive("u") ? parts[1].str()
                                                       : cat(parts[1].empty() ? "0" : parts[1], ".",
                                                             parts[3].empty() ? "0" : parts[3], parts[4]);
  mistake.pointAt(typed);
  mistake.restate(cat("write ", typed, " as ", right, ": ",
                      lacksPoint         ? "a float needs a point before its exponent"
                      : parts[1].empty() ? "a float starts with a digit"
                                         : "a number takes no suffix, since its type follows the colon"));
  return mistake.offer(typed, right);
}

/// The type that GLSL or HLSL calls so; empty if none.
std::string typeCalled(StringRef word) {
  auto scalar = [](StringRef name) {
    return llvm::StringSwitch<StringRef>(name)
        .Cases({"float", "", "float32"}, "f32")
        .Cases({"half", "float16_t", "f16"}, "f16")
        .Cases({"double", "d"}, "f64")
        .Cases({"int", "uint", "i", "u", "u32", "int32"}, "i32")
        .Cases({"bool", "b"}, "i1")
        .Case("u8", "i8")
        .Case("u16", "i16")
        .Default("");
  };
  if (auto parts = match("^(i|u|b|d|f16)?(vec|mat)([234])(x([234]))?$", word); !parts.empty()) {
    // GLSL names a matrix's columns first.
    std::string rows = parts[2] == "vec" ? "" : cat(parts[5].empty() ? parts[3] : parts[5], "x");
    return cat("vector<", rows, parts[3], "x", scalar(parts[1]), ">");
  }
  if (auto parts = match("^(float|half|double|u?int|bool)([234](x[234])?)$", word); !parts.empty())
    return cat("vector<", parts[2], "x", scalar(parts[1]), ">");
  return word.size() > 1 ? scalar(word).str() : "";
}

bool teachTypeName(Mistake &mistake) {
  if (!mistake.message().contains("expected non-function type") &&
      !mistake.message().contains("expected type"))
    return false;
  StringRef word = wordAt(mistake.rest());
  if (mistake.before().rtrim().ends_with("x") || word.starts_with("x"))
    word.consume_front("x");
  if (!match("^[iu]?(image|sampler|texture)(2D|3D)", word).empty())
    return mistake.restate(cat("there is no type ", word,
                               "; an image is a memref such as "
                               "memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>"));
  std::string right = typeCalled(word);
  if (right.empty() && mistake.resolve(cat("!", word)) != cat("!", word))
    right = cat("!", word);
  if (right.empty())
    return false;
  mistake.pointAt(word);
  mistake.restate(cat("there is no type ", word, "; write ", right));
  return mistake.offer(word, right);
}

bool teachPunctuation(Mistake &mistake) {
  if (mistake.rest().starts_with(";")) {
    mistake.restate("unexpected ';': an operation ends without one");
    return mistake.offer(mistake.rest().take_front(), "", "Remove the semicolon");
  }
  if (mistake.message() == "expected operation name in quotes")
    mistake.moveToNextToken();
  StringRef rest = mistake.rest();
  if (rest.starts_with("#version"))
    return mistake.restate("this is GLSL, in a file that counts as MLIR; name it .comp or .glsl");
  if (!rest.starts_with("/*") && !rest.starts_with("# "))
    return false;
  mistake.restate("a comment starts with //, and runs to the end of its line");
  if (rest.starts_with("#"))
    mistake.offer(rest.take_front(), "//");
  else if (rest.find("*/") == rest.size() - 2)
    mistake.offer(rest, cat("//", rest.drop_front(2).drop_back(2).rtrim()), "Write //");
  return true;
}

} // namespace

bool teachSpelling(Mistake &mistake) {
  return teachPunctuation(mistake) || teachNumber(mistake) || teachTypeName(mistake);
}

} // namespace texel::lessons
