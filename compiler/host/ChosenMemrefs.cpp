#include "compiler/host/ChosenMemrefs.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/source/Independence.h"
#include "compiler/passes/source/ResolveMemrefs.h"

#include "mlir/Transforms/RegionUtils.h"

namespace texel {

SetVector<Value> memoriesOf(Operation *op) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(op->getRegions(), used);
  used.insert_range(op->getOperands());
  SetVector<Value> roots;
  for (Value value : used)
    if (isa<MemRefType>(value.getType()))
      roots.insert(rootOf(value));
  return roots;
}

bool mayMeetItself(Operation *op) {
  SetVector<Value> roots = memoriesOf(op);
  SetVector<Value> written;
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (isa<MemRefType>(operand.getType()) && hasEffect<MemoryEffects::Write>(inner, operand))
        written.insert(rootOf(operand));
  });
  return llvm::any_of(roots, [&](Value root) {
    auto overlaps = [&](Value other) { return mayOverlap(root, other); };
    return llvm::any_of(written, overlaps) &&
           llvm::any_of(roots, [&](Value other) { return other != root && overlaps(other); });
  });
}

LogicalResult spellChoicesAsSelects(func::FuncOp host) {
  for (Operation *op : collect<Operation *>(host))
    for (Value result : op->getResults())
      for (Value source : isa<MemRefType>(result.getType()) ? sourcesOf(result) : SmallVector<Value, 2>())
        if (rootOf(source).getParentBlock() != &host.front() && sourcesOf(rootOf(source)).empty())
          return success();
  return numberMemrefs(host, [](Value chosen, Value number, ArrayRef<Value> candidates) {
    Emitter emit(chosen.getDefiningOp());
    Value memref = candidates[0];
    for (auto [position, candidate] : llvm::drop_begin(llvm::enumerate(candidates)))
      memref =
          emit.select(emit.compare(arith::CmpIPredicate::eq, number, emit.i32(position)), candidate, memref);
    chosen.replaceAllUsesWith(memref);
  });
}

} // namespace texel
