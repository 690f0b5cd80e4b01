// GLSL to SPIR-V, by glslang; and what the source says that SPIR-V loses.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/support/Diagnostic.h"

namespace texel::importer {

/// Numbers by name, in GLSL's order.
using InitialValues = std::map<std::string, std::vector<double>>;

struct CompiledGlsl {
  std::vector<uint32_t> words;
  /// The shader itself, then each file that it includes. An OpString is a position in this list.
  std::vector<Source> files;
  std::vector<Diagnostic> warnings;
  InitialValues constants;
  /// The initialisers of loose uniforms.
  InitialValues uniforms;
};

/// Text of Texel's own, around the user's.
struct Wrapper {
  std::string before;
  std::string after;
};

/// OpenGL's loose uniforms and missing bindings are accepted too. Throws Error.
CompiledGlsl compileGlsl(const Source &source, const Choices &choices, const Wrapper &wrapper = {});

/// The type of the last statement of the shader's first function, as GLSL spells it. Throws Error.
std::string typeOfLastStatement(const Source &source);

/// The text of an included file. Throws Error.
std::string readInclude(const std::string &path);

} // namespace texel::importer
