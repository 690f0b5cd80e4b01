// A SPIR-V module as a list of instructions.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace texel {

struct Instruction {
  spv::Op opcode = spv::Op::OpNop;
  std::vector<uint32_t> operands;

  /// The literal string that starts at an operand.
  std::string textAt(size_t operand) const;
  Instruction &addText(std::string_view text);
};

struct Binary {
  std::array<uint32_t, 5> header{};
  std::vector<Instruction> instructions;

  /// The words must be a well-formed module.
  static Binary of(std::span<const uint32_t> words);
  std::vector<uint32_t> words() const;
  uint32_t newId() { return header[3]++; }
};

} // namespace texel
