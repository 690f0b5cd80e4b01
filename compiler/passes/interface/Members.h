// A block's members as a shader declares them.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// One dimension of an array.
struct ArrayLevel {
  uint32_t count = 0;
  uint32_t stride = 0;
  bool operator==(const ArrayLevel &) const = default;
};

struct Member {
  /// A block's member that `texel.member` describes.
  static Member of(const Field &field, Type element, Value memref);

  std::string name;
  /// From the start of the struct that it is in.
  uint32_t offset = 0;
  /// From the outermost in.
  SmallVector<ArrayLevel, 2> levels;
  /// The innermost element, and the memref that stands for it all; or else the members of a struct.
  Type element;
  Value memref;
  std::vector<Member> members;
};

/// Sorts members by their offsets, and makes those that take turns into an array of structs. Nothing if
/// some overlap in another way.
std::optional<std::vector<Member>> nestMembers(std::vector<Member> members);

enum class Packing : uint8_t { Std140, Std430 };

/// The size of a block that GLSL can declare with these rules, and offsets for its own members; else nothing.
std::optional<uint32_t> packedSizeOf(const std::vector<Member> &members, Packing packing);

} // namespace texel
