// The source map, which travels as OpLine.
#include "compiler/emit/Binary.h"
#include "compiler/emit/Emit.h"

#include <utility>

namespace texel {
namespace {

using spv::Op;

/// Whether it computes a plain value: by the specification's numbering, a composite, image, conversion,
/// arithmetic, relational or bit instruction.
bool computes(Op opcode) {
  bool handle = opcode == Op::OpSampledImage || opcode == Op::OpImage || opcode == Op::OpImageWrite;
  return opcode == Op::OpExtInst || (opcode >= Op::OpVectorExtractDynamic && opcode <= Op::OpBitCount &&
                                     !handle && opcode != Op::OpUMulExtended);
}

} // namespace

StrippedModule stripLines(const Words &module) {
  Binary binary = Binary::of(module);
  StrippedModule stripped;
  uint32_t line = 0;
  bool inFunction = false;
  std::erase_if(binary.instructions, [&](const Instruction &instruction) {
    Op opcode = instruction.opcode;
    if (opcode == Op::OpLine || opcode == Op::OpNoLine)
      line = opcode == Op::OpLine ? instruction.operands[1] : 0;
    if (opcode == Op::OpLine || opcode == Op::OpNoLine || opcode == Op::OpString)
      return true;
    inFunction |= opcode == Op::OpFunction;
    bool hasLine = inFunction
                       ? opcode != Op::OpLabel && opcode != Op::OpFunction && opcode != Op::OpFunctionEnd
                       : opcode == Op::OpVariable;
    stripped.sourceLines.push_back(hasLine ? line : 0);
    return false;
  });
  stripped.words = binary.words();
  return stripped;
}

std::vector<uint32_t> lineResults(const Words &module) {
  std::vector<uint32_t> results;
  uint32_t line = 0;
  std::optional<uint32_t> last;
  for (const Instruction &instruction : Binary::of(module).instructions) {
    if (instruction.opcode != Op::OpLine)
      last = computes(instruction.opcode) ? std::optional(instruction.operands[1]) : std::nullopt;
    else if (std::exchange(line, instruction.operands[1]) != instruction.operands[1] && last)
      results.push_back(*last);
  }
  return results;
}

} // namespace texel
