#include "compiler/core/program/SourceLanguage.h"

#include "compiler/core/support/Files.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace texel {
namespace {

/// The other stages count too, so that they are refused by name.
constexpr std::string_view kGlslExtensions[] = {"comp", "glsl", "cs",    "csh",   "glslh", "vert",
                                                "frag", "geom", "tesc",  "tese",  "mesh",  "task",
                                                "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"};

/// MLIR's aliases start with `#` too, but an `=` follows their name.
bool opensLikeGlsl(llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  for (text = text.ltrim(); text.starts_with("//"); text = text.ltrim())
    text = text.split('\n').second;
  if (text.starts_with("/*"))
    return true;
  if (!text.consume_front("#"))
    return false;
  text = text.ltrim(" \t");
  for (llvm::StringRef directive : {"version", "include", "define", "extension", "ifdef", "ifndef", "pragma"})
    if (text.consume_front(directive))
      return (text.starts_with(" ") || text.starts_with("\t")) && !text.ltrim().starts_with("=");
  return false;
}

} // namespace

SourceLanguage languageOf(const Source &source) {
  std::string extension = extensionOf(source.name);
  if (source.text.starts_with("\x03\x02\x23\x07") || source.text.starts_with("\x07\x23\x02\x03") ||
      extension == "spv")
    return SourceLanguage::Spirv;
  if (std::ranges::count(kGlslExtensions, extension) != 0 ||
      (extension != "mlir" && opensLikeGlsl(source.text)))
    return SourceLanguage::Glsl;
  return SourceLanguage::Mlir;
}

} // namespace texel
