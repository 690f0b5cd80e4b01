#include "compiler/emit/cross/SpirvCross.h"

#include <regex>

namespace texel {

std::vector<Id> valuesToName(const Words &module) {
  std::vector<Id> values = lineResults(module);
  Editor parsed(module);
  // A variable of 8 or 16 bits needs a device that computes with them, where a store alone does not.
  std::erase_if(values, [&](Id value) {
    spv::Op opcode = parsed.definitionOf(value).opcode;
    return opcode >= spv::OpUConvert && opcode <= spv::OpFConvert &&
           parsed.widthOf(parsed.typeOf(value)) < 32;
  });
  // It would move a read past a write to the same image, and only a variable can be `precise`.
  parsed.forEach([&](const Instruction &instruction) {
    if (instruction.opcode == spv::OpImageRead)
      values.push_back(instruction.operands[1]);
  });
  for (const auto &[opcode, operands] : parsed.declarations())
    if (opcode == spv::OpDecorate && operands[1] == spv::DecorationNoContraction)
      values.push_back(operands[0]);
  return values;
}

std::string withDoublesFromWords(const std::string &constant, const char *spelling) {
  if (constant.find("Double(0x") == std::string::npos)
    return constant;
  static const std::regex kBits(R"(\w+Double\(0x([0-9a-f]{8})([0-9a-f]{8})ull?[^)]*\))");
  return std::regex_replace(constant, kBits, spelling);
}

void replaceAll(std::string &text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

Listing mapLines(std::string text) {
  Listing listing;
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
