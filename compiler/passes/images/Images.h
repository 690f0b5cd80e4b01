// What the image passes share: views, and how an instruction is put together.
#pragma once

#include "compiler/passes/Lowering.h"
#include "compiler/passes/types/Formula.h"

namespace texel {

/// The image argument that a memref views; null for any other memref.
BlockArgument imageBehind(Value view);
/// Whether only casts lie between a view and its argument.
bool viewsWhole(Value view);

/// The format of what is bound.
const FormatInfo &formatOf(BlockArgument image);
/// How loads, stores and queries see an image, or how sampling does.
ViewType viewTypeOf(BlockArgument image, bool sampling);
/// Whether a `texel.sample` or a `texel.fetch` can reach another level than the first.
bool usesLevels(Operation *op);
/// Whether `key` is one of the choices' names for this argument.
bool isNamed(StringRef key, BlockArgument argument);

/// A `texel.image_instruction` in the making.
struct ImageInstruction {
  spv::Op opcode;
  BlockArgument image;
  Terms arguments;
  /// Each image operand and its ids; the map keeps them in SPIR-V's order.
  std::map<spv::ImageOperandsShift, Terms> operands = {};
  std::optional<Sampler> sampler = {};
  DenseI32ArrayAttr offsets = {};

  /// A null type gives no result.
  Term create(Formula &emit, Type result) const;
};

/// A scalar or a vector of i32 constants.
Term constantWords(Formula &emit, ArrayRef<int32_t> words);
bool allWithin(ArrayRef<int32_t> numbers, int32_t least, int32_t greatest);

} // namespace texel
