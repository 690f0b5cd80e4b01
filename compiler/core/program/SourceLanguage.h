// The languages that a kernel is read from.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace texel {

enum class SourceLanguage : uint8_t { Mlir, Glsl, Spirv };

/// By SPIR-V's magic number, else by the name's extension, else by an opening preprocessor line. A SPIR-V
/// source's text is the file's bytes.
SourceLanguage languageOf(const Source &source);

inline bool isShader(const Source &source) { return languageOf(source) != SourceLanguage::Mlir; }

} // namespace texel
