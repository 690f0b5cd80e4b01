// A kernel's memory as SPIR-V variables, and the shader's interface that follows from it.
#pragma once

#include "compiler/passes/spirv/SpirvWriter.h"

namespace texel {

struct Member;

class Resources {
public:
  explicit Resources(SpirvWriter &writer) : writer_(writer), shader_(writer.lowering().kernel.shader) {}

  /// Declares what the kernel's arguments, allocations and tables need; fails past the target's limits.
  LogicalResult declare(func::FuncOp kernel);

  /// A pointer to an element.
  Value pointerTo(Value memref, ValueRange indices);
  /// The first extent of a buffer, as the source has it, from its range.
  Value lengthOf(BlockArgument buffer);
  /// The specialisation constant that a memref stands for, or null.
  Value constantIn(Value memref);

  struct Handles {
    SpirvWriter::Variable image;
    /// Where it stands apart.
    std::optional<SpirvWriter::Variable> sampler;
  };
  /// The variables that an image instruction uses.
  const Handles &handlesOf(ImageInstructionOp instruction) const { return images_.at(instruction); }

private:
  struct Memory {
    SpirvWriter::Variable variable;
    /// A function's variable, in place of a module's.
    Value local;
    /// The way to an element, if the variable is a struct: a member, or nothing for the next index.
    SmallVector<std::optional<uint32_t>, 2> path;
    /// Whether it is an array of vectors of two elements.
    bool inPairs = false;
    bool isConstant = false;
  };

  /// Declares a descriptor's variable, which gets its slot once all are known.
  SpirvWriter::Variable bind(Binding binding, Type type, BlockArgument argument);
  void markVolatile(const SpirvWriter::Variable &variable, BlockArgument argument);
  void declareImage(BlockArgument image);
  const SpirvWriter::Variable &samplerFor(const Binding &image, BlockArgument argument);
  Type imageType(const Binding &binding);
  void declareBuffer(BlockArgument buffer);
  void declareTable(memref::GetGlobalOp table);
  void declareAllocation(Operation *op);
  void requireStorage(Type element, Space space);
  LogicalResult checkLimits(func::FuncOp kernel) const;

  // DeclareBlocks.cpp
  void declareBlocks(func::FuncOp kernel);
  void declareBlock(const std::string &name, std::vector<Member> members);
  void addPaths(const std::vector<Member> &members, Memory outer);
  void declareConstant(BlockArgument memref, const Field &field);

  SpirvWriter &writer_;
  Shader &shader_;
  DenseMap<Value, Memory> memories_;
  DenseMap<Operation *, Handles> images_;
  std::map<std::tuple<std::optional<DescriptorSlot>, Sampler, bool>, SpirvWriter::Variable> samplers_;
  /// For each binding.
  SmallVector<BlockArgument> owners_;
  SmallVector<Operation *> declarations_;
  SymbolTableCollection symbols_;
  Operation *lastShared_ = nullptr;
};

} // namespace texel
