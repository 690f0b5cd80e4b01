#include "compiler/emit/Binary.h"

#include <algorithm>

namespace texel {

std::string Instruction::textAt(size_t operand) const {
  std::string text;
  for (size_t byte = operand * 4; byte < operands.size() * 4; ++byte) {
    auto character = static_cast<char>(operands[byte / 4] >> (byte % 4 * 8));
    if (character == 0)
      break;
    text += character;
  }
  return text;
}

Instruction &Instruction::addText(std::string_view text) {
  size_t start = operands.size();
  operands.resize(start + (text.size() / 4) + 1);
  for (size_t byte = 0; byte < text.size(); ++byte)
    operands[start + (byte / 4)] |= uint32_t{static_cast<unsigned char>(text[byte])} << (byte % 4 * 8);
  return *this;
}

Binary Binary::of(std::span<const uint32_t> words) {
  Binary binary;
  std::copy_n(words.begin(), binary.header.size(), binary.header.begin());
  for (words = words.subspan(binary.header.size()); !words.empty();) {
    size_t count = std::clamp<size_t>(words[0] >> spv::WordCountShift, 1, words.size());
    std::span<const uint32_t> operands = words.subspan(1, count - 1);
    binary.instructions.push_back(
        {static_cast<spv::Op>(words[0] & spv::OpCodeMask), {operands.begin(), operands.end()}});
    words = words.subspan(count);
  }
  return binary;
}

std::vector<uint32_t> Binary::words() const {
  std::vector<uint32_t> words(header.begin(), header.end());
  for (const Instruction &instruction : instructions) {
    auto count = static_cast<uint32_t>(instruction.operands.size() + 1);
    words.push_back((count << spv::WordCountShift) | static_cast<uint32_t>(instruction.opcode));
    words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
  }
  return words;
}

} // namespace texel
