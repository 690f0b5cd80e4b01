// The texel dialect, and what a kernel's types mean.
#pragma once

#include "compiler/dialect/State.h"

namespace texel {

// Texel's own names (Error, Diagnostic) win over MLIR's.
using namespace mlir;

template <class E> bool isSpelling(Attribute attribute) {
  auto text = dyn_cast<StringAttr>(attribute);
  return text && fromName<E>(text.getValue());
}

inline bool isControlType(Type control, Type value) {
  return control == value || control == getElementTypeOrSelf(value);
}

} // namespace texel

#include "compiler/dialect/TexelDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "compiler/dialect/TexelAttributes.h.inc"
#define GET_OP_CLASSES
#include "compiler/dialect/TexelOps.h.inc"

namespace texel {

/// Where a memref lives. Default is a buffer as an argument, and Function memory as an `alloca`.
enum class Space : uint8_t {
  Default,
  StorageBuffer,
  Uniform,
  PushConstant,
  Workgroup,
  Private,
  Function,
  Image,
  Unknown
};

/// Reads upstream's numbered and named spaces too.
Space spaceOf(MemRefType type);
/// The `#spirv.storage_class` of a space other than Default and Unknown.
Attribute spaceAttribute(MLIRContext *context, Space space);

inline bool isImage(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && spaceOf(memref) == Space::Image;
}

/// A memref's `#texel.image`; all defaults for any other space.
ImageAttr viewOf(MemRefType type);
inline Edge edgeOf(MemRefType type) { return viewOf(type).getEdge().value_or(Edge::Zero); }
inline Filter filterOf(MemRefType type) { return viewOf(type).getFilter().value_or(Filter::Linear); }

/// How many of an image's last dimensions a mip level halves, and an offset moves along.
unsigned spatialRank(MemRefType image);
bool isCube(MemRefType image);
/// The lanes of a sampling coordinate: the spatial rank, or 3 for a cube's direction.
unsigned coordinateLanes(MemRefType image);

/// `scalar`, or a vector of it.
inline Type withLanes(Type scalar, int64_t lanes) {
  return lanes == 1 ? scalar : Type(VectorType::get({lanes}, scalar));
}
inline int64_t lanesOf(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

/// Nothing if kernels cannot hold values of this type.
std::optional<ElementType> elementTypeOf(Type type);

} // namespace texel
