// What GLSL ES shares with GLSL.
#pragma once

#include "compiler/emit/cross/SpirvCross.h"

namespace texel {

extern const std::string_view kGlslWords;
constexpr tree::Dialect kGlslDialect = {.signedWraps = true, .likeGlsl = true, .selectLanes = "mix"};

class GlslCompiler : public CrossCompiler<spirv_cross::CompilerGLSL> {
public:
  explicit GlslCompiler(const Translation &module);

  /// The text, still with stand-ins for its names.
  std::string write();

private:
  std::string constant_expression_vector(const spirv_cross::SPIRConstant &constant, uint32_t column) override;
  std::string bitcast_glsl_op(const Type &to, const Type &from) override;
  void emit_instruction(const spirv_cross::Instruction &encoded) override;
  bool lacksFunction(const Instruction &sample);
  void emitIntrinsic(const Instruction &sample);
};

/// The rewrites that both need.
void prepareForGlsl(Editor &module);

} // namespace texel
