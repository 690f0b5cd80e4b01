// The languages that a kernel's code is written out in.
#pragma once

#include "compiler/core/support/Text.h"

#include <cstdint>

/// A row and the function `writeID`, in compiler/emit/languages/ID.cpp, are all that a language needs. New
/// rows go last, since other programs hold the values. The columns: ID, name, title, extension, syntax.
#define TEXEL_LANGUAGES(ROW)                                                                                 \
  ROW(SpirvAssembly, "spvasm", "SPIR-V", "spvasm", Spirv)                                                    \
  ROW(Glsl, "glsl", "GLSL", "comp", Shader)                                                                  \
  ROW(Hlsl, "hlsl", "HLSL", "hlsl", Shader)                                                                  \
  ROW(Msl, "msl", "MSL", "metal", Shader)                                                                    \
  ROW(Mlir, "mlir", "MLIR", "mlir", Mlir)                                                                    \
  ROW(Essl, "essl", "GLSL ES", "essl", Shader)

namespace texel {

#define TEXEL_ENUMERATOR(id, ...) id,
enum class Language : uint8_t { TEXEL_LANGUAGES(TEXEL_ENUMERATOR) };
#undef TEXEL_ENUMERATOR

/// As `--emit` takes them.
Spellings spellings(Language);

/// How a listing is highlighted, folded and compared. `Shader` is the family of C; `Machine` is a driver's.
enum class Syntax : uint8_t { Spirv, Shader, Mlir, Machine };

struct LanguageInfo {
  /// For people: `GLSL`.
  std::string_view title;
  /// Of its files, without the dot.
  std::string_view extension;
  Syntax syntax = Syntax::Shader;

  /// What starts a comment, with a space after it.
  std::string_view comment() const { return syntax == Syntax::Spirv ? "; " : "// "; }
};

const LanguageInfo &infoOf(Language language);

/// Those that an export writes, and that the studio shows beside the SPIR-V.
std::vector<Language> shaderLanguages();

} // namespace texel
