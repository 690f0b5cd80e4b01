// What a kernel's types mean.
#include "compiler/dialect/Texel.h"

namespace texel {
namespace {

struct SpaceSpelling {
  Space space;
  spirv::StorageClass storageClass;
  /// As in upstream's `mapMemorySpaceToVulkanStorageClass`.
  int64_t number;
};

constexpr SpaceSpelling kSpaces[] = {
    {Space::StorageBuffer, spirv::StorageClass::StorageBuffer, 0},
    {Space::Workgroup, spirv::StorageClass::Workgroup, 3},
    {Space::Uniform, spirv::StorageClass::Uniform, 4},
    {Space::Private, spirv::StorageClass::Private, 5},
    {Space::Function, spirv::StorageClass::Function, 6},
    {Space::PushConstant, spirv::StorageClass::PushConstant, 7},
    {Space::Image, spirv::StorageClass::Image, 12},
};

} // namespace

Space spaceOf(MemRefType type) {
  Attribute space = type.getMemorySpace();
  if (!space)
    return Space::Default;
  if (isa<ImageAttr>(space))
    return Space::Image;
  if (auto address = dyn_cast<gpu::AddressSpaceAttr>(space)) {
    if (address.getValue() == gpu::AddressSpace::Workgroup)
      return Space::Workgroup;
    return address.getValue() == gpu::AddressSpace::Private ? Space::Private : Space::StorageBuffer;
  }
  auto named = dyn_cast<spirv::StorageClassAttr>(space);
  auto numbered = dyn_cast<IntegerAttr>(space);
  for (const SpaceSpelling &known : kSpaces)
    if ((named && named.getValue() == known.storageClass) ||
        (numbered && numbered.getValue() == known.number))
      return known.space;
  return Space::Unknown;
}

Attribute spaceAttribute(MLIRContext *context, Space space) {
  for (const SpaceSpelling &known : kSpaces)
    if (known.space == space)
      return spirv::StorageClassAttr::get(context, known.storageClass);
  return {};
}

ImageAttr viewOf(MemRefType type) {
  if (auto image = dyn_cast_if_present<ImageAttr>(type.getMemorySpace()))
    return image;
  return ImageAttr::get(type.getContext(), ImageMode::Auto, std::nullopt, std::nullopt, ImageKind::Plain,
                        std::nullopt);
}

unsigned spatialRank(MemRefType image) {
  bool layered = viewOf(image).getKind() != ImageKind::Plain && image.getRank() > 1;
  return image.getRank() - (layered ? 1 : 0);
}

bool isCube(MemRefType image) {
  ImageKind kind = viewOf(image).getKind();
  return kind == ImageKind::Cube || kind == ImageKind::CubeArray;
}

unsigned coordinateLanes(MemRefType image) { return isCube(image) ? 3 : spatialRank(image); }

std::optional<ElementType> elementTypeOf(Type type) {
  ElementType element;
  if (auto vector = dyn_cast<VectorType>(type)) {
    if (vector.getRank() != 1 || vector.isScalable() || vector.getDimSize(0) < 2 || vector.getDimSize(0) > 4)
      return std::nullopt;
    element.lanes = vector.getDimSize(0);
    type = vector.getElementType();
  }
  if (type.isIndex()) {
    element.kind = ScalarKind::Index;
    return element;
  }
  if (type.isSignlessInteger() && type.getIntOrFloatBitWidth() >= 1 && type.getIntOrFloatBitWidth() <= 64)
    element.kind = ScalarKind::Integer;
  else if (type.isBF16())
    element.kind = ScalarKind::BFloat;
  else if (!type.isF16() && !type.isF32() && !type.isF64())
    return std::nullopt;
  element.bits = type.getIntOrFloatBitWidth();
  return element;
}

} // namespace texel
