// Programs built by hand from the GLSL in shaders/.
#pragma once

#include "viewer/gpu/Runner.h"

#include <gmock/gmock.h>

namespace texel::test {

constexpr ElementType kI32{ScalarKind::Integer, 32, 1};
constexpr ElementType kIndex{ScalarKind::Index, 32, 1};

Array number(int64_t value, ElementType type = kI32);
/// An r32ui image whose texels count up from `first`.
Image countingImage(int64_t width, int64_t height, uint32_t first = 0);
std::vector<uint32_t> wordsOf(const Contents &contents);
std::vector<uint32_t> counting(size_t count, uint32_t first);

Argument imageArgument(const std::string &name, bool written);
Argument bufferArgument(const std::string &name, size_t rank);
Argument parameter(const std::string &name, ElementType type = kI32);

/// (src, dst, amount): dst = src + amount, from a sampled image to a storage image.
Kernel addToImage();
/// (data, amount): data += amount, as a storage buffer, with `amount` spilled.
Kernel addInPlace(const Argument &data);
/// (data, turns): see spin.comp.
Kernel spin();
/// (src, data): each texel's red, by fetch_sample.comp if `src` is multisampled, else by fetch_red.comp.
Kernel fetchInto(const Argument &src, Format boundAs);

Program programOf(const Kernel &kernel);
HostOp hostOp(HostOpcode opcode, std::vector<Register> operands, std::vector<Register> results = {},
              uint32_t index = 0);
HostOp constant(Register result, Array value);

/// The default device, opened once.
const Device &device();

inline auto throwsError(const std::string &text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

} // namespace texel::test
