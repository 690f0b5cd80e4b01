// A kernel's memory as SPIR-V variables, and the shader's interface that follows from it.
#pragma once

#include "compiler/passes/spirv/SpirvWriter.h"

namespace texel {

class Resources {
public:
  explicit Resources(SpirvWriter &writer) : writer_(writer), shader_(writer.lowering().kernel.shader) {}

  /// Declares what the kernel's arguments, allocations and tables need; fails past the target's limits.
  LogicalResult declare(func::FuncOp kernel);

  /// A pointer to an element; `index` is null for a field.
  Value pointerTo(Value memref, Value index);

  /// The variable of the binding that an image instruction uses.
  const SpirvWriter::Variable &variableOf(ImageInstructionOp instruction) const {
    return images_.at(instruction);
  }

private:
  struct Memory {
    SpirvWriter::Variable variable;
    /// A function's variable, in place of a module's.
    Value local;
    /// Its place in the variable's struct, if that is one.
    std::optional<uint32_t> member;
    /// Whether it is an array of vectors of two elements.
    bool inPairs = false;
  };

  SmallVector<NamedAttribute> bind(Binding binding, BlockArgument argument);
  void markVolatile(const SpirvWriter::Variable &variable, BlockArgument argument);
  void declareImage(BlockArgument image);
  Type imageType(const Binding &binding);
  void declareBuffer(BlockArgument buffer);
  void declareFields(func::FuncOp kernel, Space space);
  void declareTable(memref::GetGlobalOp table);
  void declareAllocation(Operation *op);
  void requireStorage(Type element, Space space);
  LogicalResult checkLimits(func::FuncOp kernel) const;

  SpirvWriter &writer_;
  Shader &shader_;
  DenseMap<Value, Memory> memories_;
  DenseMap<Operation *, SpirvWriter::Variable> images_;
  SymbolTableCollection symbols_;
  Operation *lastShared_ = nullptr;
};

} // namespace texel
