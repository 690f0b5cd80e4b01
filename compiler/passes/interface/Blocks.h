// Gives a place in a block to each parameter that needs more than the next free bytes of the push constants:
// matrices, arrays, and all that the user has placed.
#pragma once

#include "compiler/frontend/Placement.h"
#include "compiler/passes/Lowering.h"

namespace texel {

struct PlacedParameter {
  BlockArgument argument;
  /// Of one lane.
  ElementType element;
  Placement asked;
  /// With its `shape` and `strides`, unless it is a scalar.
  Field field;
};

struct ParameterBlock {
  /// Empty for the push constants.
  std::string name;
  Space space = Space::Uniform;
  std::optional<DescriptorSlot> slot;
  bool slotIsUpstreams = false;
  std::vector<PlacedParameter> parameters;
  /// Past the last byte of any parameter.
  uint32_t end = 0;
};

struct ParameterLayout {
  /// The push constants come first.
  std::vector<ParameterBlock> blocks;
  std::vector<PlacedParameter> constants;
  /// The parameters that take the next free bytes.
  SmallVector<BlockArgument> plain;
};

/// A matrix or an array goes in the push constants if that leaves `reserved` bytes beside the plain
/// parameters.
FailureOr<ParameterLayout> layOutParameters(func::FuncOp kernel, const Lowering &lowering, uint32_t reserved);

/// The slot that `--binding` gives an argument, or with `suffix` something of its.
std::optional<DescriptorSlot> chosenSlot(BlockArgument argument, const Choices &choices,
                                         StringRef suffix = "");

/// Replaces the uses of a block's parameters by loads from new arguments, and gives the block's size.
uint32_t loadFromBlock(func::FuncOp kernel, const ParameterBlock &block);
/// The same for a specialisation constant.
void loadConstant(func::FuncOp kernel, const PlacedParameter &constant);

} // namespace texel
