// Where an argument's attributes put it, for an engine that has its own descriptor sets and blocks.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

namespace attr {
constexpr llvm::StringLiteral kBinding = "texel.binding";
constexpr llvm::StringLiteral kUpstreamBinding = "spirv.interface_var_abi";
constexpr llvm::StringLiteral kSampler = "texel.sampler";
constexpr llvm::StringLiteral kBlock = "texel.block";
constexpr llvm::StringLiteral kOffset = "texel.offset";
constexpr llvm::StringLiteral kStrides = "texel.strides";
constexpr llvm::StringLiteral kConstantId = "texel.constant_id";
} // namespace attr

/// What `--binding` calls the block of the parameters that are in no other, and an image's sampler.
constexpr llvm::StringLiteral kDefaultBlock = "parameters";
constexpr llvm::StringLiteral kSamplerSuffix = ".sampler";

struct Placement {
  /// A memref's, or that of a parameter's block.
  std::optional<DescriptorSlot> slot;
  bool slotIsUpstreams = false;

  // An image's.
  bool samplerApart = false;
  std::optional<DescriptorSlot> samplerSlot;

  // A parameter's. With neither a slot nor a block it is in the push constants.
  std::string block;
  bool inStorageBuffer = false;
  std::optional<uint32_t> offset;
  /// In bytes, for each dimension of its vector; or none.
  std::vector<uint32_t> strides;
  std::optional<uint32_t> constant;

  bool operator==(const Placement &) const = default;
};

bool isPlacementAttribute(StringRef name);

/// Skips what `checkPlacement` refuses.
Placement placementOf(FunctionOpInterface function, unsigned position);

/// Refuses attributes that are malformed, or do not suit the argument or each other.
LogicalResult checkPlacement(FunctionOpInterface function, unsigned position, const Argument &argument);

/// A parameter's lanes, as the dimensions of its vector.
Shape lanesShapeOf(const Argument &parameter);
/// The bytes of one lane in a block, where a boolean takes a word.
uint32_t placedBytesOf(ElementType element);

} // namespace texel
