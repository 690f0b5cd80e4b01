// GLSL and SPIR-V, raised to the text of a kernel file. docs/shaders.md has the conventions.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Kernel.h"
#include "compiler/core/program/SourceLanguage.h"

namespace texel {

/// One that the untouched SPIR-V uses.
struct ShaderDescriptor {
  std::string name;
  BindingKind kind = BindingKind::StorageBuffer;
  uint32_t set = 0;
  uint32_t binding = 0;
  /// Its place in an array of descriptors.
  uint32_t element = 0;
  /// The kernel's argument; nothing for a sampler or a uniform block.
  std::optional<uint32_t> argument;
  ViewType view = ViewType::D2;
  bool multisampled = false;
  Sampler sampler;
  /// The one that a storage image states.
  std::optional<Format> format;
  /// A uniform block's size.
  uint32_t bytes = 0;
};

/// Where the untouched SPIR-V finds a parameter.
struct ShaderParameter {
  uint32_t argument = 0;
  /// Of a specialisation constant, which has no offset.
  std::optional<uint32_t> constantId;
  /// Its uniform block among the descriptors; nothing for the push constants.
  std::optional<uint32_t> descriptor;
  uint32_t offset = 0;
  /// Of its lanes, and the bytes between neighbours along each dimension; empty for a scalar.
  Shape shape;
  std::vector<uint32_t> strides;
};

struct ImportedShader {
  /// A kernel file, with one kernel.
  std::string text;
  /// For each line of `text`, the place in the shader that it came from; SPIR-V may have none, and then the
  /// line is 0.
  std::vector<SourceLocation> places;
  /// The names in `text` that end in a number only to tell a variable's values apart, as `sum_1` does.
  std::set<std::string> numbered;
  std::vector<Diagnostic> warnings;
  /// The files that `#include` read.
  std::vector<std::string> includes;

  // All that `--lowering direct` needs.
  /// What glslang made, with its OpLines, or the file's own words. For GLSL, the string "0" names the source.
  std::vector<uint32_t> spirv;
  std::string entryPoint;
  Dim3 workgroup = {1, 1, 1};
  std::vector<ShaderDescriptor> descriptors;
  std::vector<ShaderParameter> parameters;
  uint32_t pushConstantBytes = 0;
  uint64_t sharedBytes = 0;
};

/// Of the choices, `kernel`, `includeFolders`, `defines`, `samplers` and `constants` count. The last result
/// is kept, so asking again costs only a look at the included files. Throws Error.
ImportedShader importShader(const Source &source, const Choices &choices);

} // namespace texel
