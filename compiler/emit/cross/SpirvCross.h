// What the writers that are built on SPIRV-Cross share.
#pragma once

#include "compiler/emit/cross/Rewrites.h"
#include "compiler/emit/cross/UserNames.h"

#include <spirv_cross/spirv_glsl.hpp>

#include <algorithm>

namespace texel {

/// The values that get a statement of their own: each source line's result, so that the lines of the two
/// correspond, and those whose meaning SPIRV-Cross loses when it moves them into their uses.
std::vector<Id> valuesToName(const Words &module);

/// `Compiler` is SPIRV-Cross's for one language.
template <class Compiler> class CrossCompiler : public Compiler {
public:
  explicit CrossCompiler(const Words &module) : Compiler(module) {
    this->options.version = 450;
    this->options.emit_line_directives = true;
    for (Id id : valuesToName(module))
      this->forced_temporaries.insert(id);
  }

protected:
  using Type = spirv_cross::SPIRType;

  Instruction decode(const spirv_cross::Instruction &instruction) const {
    const uint32_t *operands = this->stream(instruction);
    return {static_cast<spv::Op>(instruction.op), {operands, operands + instruction.length}};
  }

  /// Puts text before the declarations, once.
  void prepend(const std::string &text) {
    if (std::ranges::count(this->header_lines, text) != 0)
      return;
    this->header_lines.push_back(text);
    this->force_recompile_guarantee_forward_progress();
  }

  /// Gives an instruction's result a statement of its own.
  void emitValue(const Instruction &instruction, const std::string &expression) {
    this->emit_op(instruction.operands[0], instruction.operands[1], expression, false);
  }
};

void replaceAll(std::string &text, std::string_view from, std::string_view to);

/// SPIRV-Cross spells an infinite or NaN double by a 64-bit integer, which the device may lack. In
/// `spelling`, `$1` is the high word's digits and `$2` the low word's.
std::string withDoublesFromWords(const std::string &constant, const char *spelling);

/// Turns the `#line` directives of SPIRV-Cross's text into the source map.
Listing mapLines(std::string text);

} // namespace texel
