// GLSL, HLSL and MSL, by SPIRV-Cross. Its `#line` directives become the source map.
#include "compiler/emit/Emit.h"

#include <spirv_cross/spirv_hlsl.hpp>
#include <spirv_cross/spirv_msl.hpp>

namespace texel {
namespace {

/// Gives each source line's result a statement of its own, so that the lines of the two correspond.
template <class Compiler> class LineByLine : public Compiler {
public:
  explicit LineByLine(const Words &module) : Compiler(module) {
    for (uint32_t id : lineResults(module))
      this->forced_temporaries.insert(id);
  }
};

std::string translate(spirv_cross::CompilerGLSL &compiler, bool vulkanGlsl) {
  spirv_cross::CompilerGLSL::Options options = compiler.get_common_options();
  options.version = 450;
  options.vulkan_semantics = vulkanGlsl;
  options.emit_line_directives = true;
  compiler.set_common_options(options);
  return compiler.compile();
}

std::string translate(const Words &module, Language language) {
  if (language == Language::Glsl) {
    LineByLine<spirv_cross::CompilerGLSL> glsl(module);
    return translate(glsl, true);
  }
  if (language == Language::Hlsl) {
    LineByLine<spirv_cross::CompilerHLSL> hlsl(module);
    spirv_cross::CompilerHLSL::Options options;
    options.shader_model = 62;
    options.enable_16bit_types = true;
    hlsl.set_hlsl_options(options);
    return translate(hlsl, false);
  }
  LineByLine<spirv_cross::CompilerMSL> msl(module);
  spirv_cross::CompilerMSL::Options options;
  options.set_msl_version(2, 3);
  msl.set_msl_options(options);
  return translate(msl, false);
}

} // namespace

Listing crossCompile(const Words &module, Language language) {
  Listing listing;
  std::string text;
  try {
    text = translate(module, language);
  } catch (const spirv_cross::CompilerError &error) {
    listing.error = cat("SPIRV-Cross cannot write this kernel as ", language, ": ", error.what());
    return listing;
  }
  while (text.ends_with('\n'))
    text.pop_back();
  uint32_t sourceLine = 0;
  for (std::string_view line : split(text, '\n')) {
    if (line.starts_with("#line ")) {
      sourceLine = parseNumber<uint32_t>(split(line, ' ')[1]).value_or(0);
    } else if (line.find("GL_GOOGLE_cpp_style_line_directive") == std::string_view::npos) {
      listing.text += cat(line, "\n");
      // Declarations, which are not indented, and lone braces come from no line.
      listing.sourceLines.push_back(
          line.starts_with(' ') && line.find_first_not_of(" {}") != std::string_view::npos ? sourceLine : 0);
    }
  }
  return listing;
}

} // namespace texel
