#include "compiler/frontend/Globals.h"

#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Calls.h"

namespace texel {
namespace {

/// What a helper returns is not followed into its callers.
bool mayBeWritten(memref::GetGlobalOp use) {
  return accessOf(use).written() || llvm::any_of(use->getParentOfType<FunctionOpInterface>().getResultTypes(),
                                                 llvm::IsaPred<MemRefType>);
}

/// Whether every element starts alike, so that no table has to hold them.
bool startsUniform(memref::GlobalOp global) {
  return global.isUninitialized() || isa_and_present<SplatElementsAttr>(global.getInitialValueAttr());
}

} // namespace

SmallVector<memref::GlobalOp> variablesOf(FunctionOpInterface root) {
  SymbolTableCollection symbols;
  SetVector<memref::GlobalOp> variables;
  for (FunctionOpInterface function : reachableFunctions(root))
    function->walk([&](memref::GetGlobalOp use) {
      auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(use, use.getNameAttr());
      if (!global.getConstant() && spaceOf(global.getType()) != Space::Workgroup &&
          (global.isUninitialized() || global.getType().getNumElements() > kMaxTableElements ||
           mayBeWritten(use)))
        variables.insert(global);
    });
  return SmallVector<memref::GlobalOp>(variables.getArrayRef());
}

LogicalResult checkGlobal(memref::GetGlobalOp use, memref::GlobalOp global) {
  Space space = spaceOf(global.getType());
  if (space == Space::Image)
    return use.emitError("a global cannot be an image; pass the image as an argument");
  if (global.getConstant()) {
    if (accessOf(use).written())
      return use.emitError(
          "this constant table is written; drop 'constant', or copy it to a memref.alloca first");
    return checkTable(use, global.getInitialValueAttr());
  }
  if (space == Space::Workgroup) {
    if (global.isExternal() || global.isUninitialized())
      return success();
    return use.emitError("workgroup memory starts undefined; store its first contents in the kernel");
  }
  if (global.isExternal())
    return use.emitError("nothing defines this global; give it '= dense<...>' or '= uninitialized'");
  if (space != Space::Default && space != Space::StorageBuffer &&
      (global.isUninitialized() || mayBeWritten(use)))
    return use.emitError("a global that changes is a buffer or workgroup memory; leave its memory space out");
  return startsUniform(global) ? success() : checkTable(use, global.getInitialValueAttr());
}

LogicalResult checkTable(Operation *op, Attribute contents) {
  auto table = dyn_cast_if_present<DenseElementsAttr>(contents);
  if (!table)
    return op->emitError("a table needs its contents written as dense<[...]>");
  if (table.getNumElements() > kMaxTableElements)
    return op->emitError() << "this table has more than " << kMaxTableElements
                           << " elements; pass it as a buffer";
  return success();
}

} // namespace texel
