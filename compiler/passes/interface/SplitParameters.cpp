// texel-split-parameters: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/interface/Passes.h"

namespace texel {
namespace {

/// The part of a parameter that `indices` lead to.
Value readPart(Emitter &emit, unsigned argument, SmallVector<Value> indices, Type type) {
  if (!isWide(type))
    return ParameterOp::create(emit, type, argument, indices);
  auto whole = cast<VectorType>(type);
  Type part = whole.getRank() == 1 ? whole.getElementType() : Type(VectorType::Builder(whole).dropDim(0));
  Value result = ub::PoisonOp::create(emit, type);
  indices.emplace_back();
  for (int64_t index = 0; index < whole.getDimSize(0); ++index) {
    indices.back() = emit.integer(emit.getIndexType(), index);
    result = vector::InsertOp::create(emit, readPart(emit, argument, indices, part), result, index);
  }
  return result;
}

/// Follows the extractions from `part`, so that only what is used is read.
void replaceUses(Value part, unsigned argument, const SmallVector<Value> &indices, Emitter definition) {
  for (Operation *user : llvm::to_vector(part.getUsers())) {
    auto extract = dyn_cast<vector::ExtractOp>(user);
    if (!extract)
      continue;
    Emitter emit(extract);
    SmallVector<Value> inner = indices;
    for (auto [index, size] : llvm::zip(extract.getMixedPosition(), vectorShapeOf(part.getType()))) {
      // A position that does not exist gives poison, so any part will do for it.
      auto computed = dyn_cast<Value>(index);
      inner.push_back(
          computed ? emit.minU(computed, emit.like(computed, size - 1))
                   : emit.integer(emit.getIndexType(), std::max<int64_t>(*getConstantIntValue(index), 0)));
    }
    replaceUses(extract.getResult(), argument, inner, emit);
    extract.erase();
  }
  if (!part.use_empty())
    part.replaceAllUsesWith(inPlaceOf(part, readPart(definition, argument, indices, part.getType())));
}

} // namespace

LogicalResult splitParameters(func::FuncOp kernel, Lowering &) {
  for (BlockArgument parameter : kernel.getArguments()) {
    if (!isWide(parameter.getType()))
      continue;
    // The builder's place must outlive the extractions.
    Emitter top(kernel.getLoc(), OpBuilder::atBlockBegin(&kernel.front()));
    Operation *start = top.i32(0).getDefiningOp();
    replaceUses(parameter, parameter.getArgNumber(), {}, Emitter(start));
    start->erase();
    kernel.setArgAttr(parameter.getArgNumber(), attr::kParameterType, TypeAttr::get(parameter.getType()));
    // It stays only to keep the positions of the others.
    setArgumentType(parameter, IntegerType::get(kernel.getContext(), 32));
  }
  return success();
}

} // namespace texel
