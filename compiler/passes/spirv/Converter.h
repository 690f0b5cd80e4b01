// The conversion to the SPIR-V dialect: one walk over a kernel whose types and operations are all legal.
// Upstream's conversion is not used; it widens types and lowers loops wrongly, and knows almost no images.
#pragma once

#include "compiler/passes/spirv/InvocationIds.h"
#include "compiler/passes/spirv/Resources.h"

namespace texel {

inline bool isAtomic(spv::Op opcode) {
  return opcode >= spv::Op::OpAtomicLoad && opcode <= spv::Op::OpAtomicXor;
}

class Converter {
public:
  Converter(func::FuncOp kernel, Lowering &lowering)
      : kernel_(kernel), writer_(kernel, lowering), resources_(writer_), ids_(kernel, writer_) {}

  LogicalResult run();

private:
  using Values = SmallVector<Value>;

  Value converted(Value value) const { return values_.lookup(value); }
  Values converted(ValueRange values) const;

  // ConvertToSpirv.cpp
  /// Converts a block's operations with these arguments; returns its terminator's operands.
  Values convertBlock(Block &block, ValueRange arguments = {});
  /// Gives what an operation has just become its label.
  void passLabels(Operation &op);
  std::optional<Values> convertOperation(Operation *op);
  Values convertIf(scf::IfOp branch);
  Values convertFor(scf::ForOp loop);
  /// `test` gives the condition and then the values that go to `body`, or out of the loop.
  Values emitLoop(ValueRange first, function_ref<Values(ValueRange)> test,
                  function_ref<Values(ValueRange)> body, ArrayRef<Location> labels = {});

  // ConvertArithmetic.cpp; these give nothing for an operation that is not theirs.
  Value convertArithmetic(Operation *op, ValueRange in);
  std::optional<Values> convertExtended(Operation *op, ValueRange in);
  Value convertVector(Operation *op, ValueRange in);

  // ConvertMemory.cpp
  std::optional<Values> convertMemory(Operation *op);
  Value access(Value memref, ValueRange indices, Value stored);
  Value atomic(StringRef name, Value memref, Value pointer, ValueRange operands);
  spirv::Scope atomicScope(Value memref) const;
  Value convertImage(ImageInstructionOp instruction);

  // ConvertGpu.cpp
  std::optional<Values> convertGpu(Operation *op, ValueRange in);
  Values convertShuffle(gpu::ShuffleOp shuffle, ValueRange in);
  Value convertReduction(gpu::SubgroupReduceOp reduce, Value value);

  func::FuncOp kernel_;
  SpirvWriter writer_;
  Resources resources_;
  InvocationIds ids_;
  DenseMap<Value, Value> values_;
  bool failed_ = false;
};

} // namespace texel
