// How instructions that the SPIR-V dialect cannot say travel through it: as calls to imported functions
// whose names spell them.
//
//   texel.op.95._._.2._#1    opcode 95; then an argument, an argument, the literal 2, an argument
//   texel.glsl.81#2          instruction 81 of GLSL.std.450, on all the arguments
#pragma once

#include <string_view>

namespace texel::marked {

constexpr std::string_view kCore = "texel.op.";
constexpr std::string_view kGlsl = "texel.glsl.";
constexpr std::string_view kId = "_";
/// What follows tells functions of one spelling and different types apart.
constexpr char kOverload = '#';

/// Nor can it name members. A struct's own name does: `texel.struct.0$push_block$gain$size`.
constexpr std::string_view kStruct = "texel.struct.";
constexpr char kNameSeparator = '$';
/// The struct of this name stands for the type of samplers.
constexpr std::string_view kSampler = "texel.sampler";

} // namespace texel::marked
