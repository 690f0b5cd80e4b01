// texel-sink-arguments: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/DeviceValues.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Lowering.h"

#include "mlir/Analysis/TopologicalSortUtils.h"

namespace texel {
namespace {

/// The operations that a kernel must repeat to have the values, each after those that it uses.
SetVector<Operation *> makersOf(ArrayRef<Value> values, DeviceValues &deviceValues) {
  SetVector<Operation *> makers;
  SmallVector<Value> pending(values);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if ((deviceValues.contains(value) || matchPattern(value, m_Constant())) &&
        makers.insert(value.getDefiningOp()))
      llvm::append_range(pending, value.getDefiningOp()->getOperands());
  }
  return topologicalSort(makers);
}

/// Has the launch run a copy of its kernel, and returns that.
FunctionOpInterface copyKernel(DispatchOp launch) {
  SymbolTableCollection symbols;
  FunctionOpInterface kernel = calleeOf(launch, symbols);
  Operation *copy = kernel->clone();
  auto name = FlatSymbolRefAttr::get(SymbolTable(kernel->getParentOp()).insert(copy, kernel->getIterator()));
  bool isNested = !launch.getKernel().getNestedReferences().empty();
  launch.setKernelAttr(isNested ? SymbolRefAttr::get(launch.getKernel().getRootReference(), name) : name);
  return cast<FunctionOpInterface>(copy);
}

void sink(DispatchOp launch, DeviceValues &deviceValues) {
  SmallVector<Value> passed = launch.getArguments();
  SmallVector<Value> sunk = llvm::filter_to_vector(
      passed, [&](Value value) { return !isa<MemRefType>(value.getType()) && deviceValues.contains(value); });
  SetVector<Operation *> makers = makersOf(sunk, deviceValues);
  // A gpu.module cannot see the host's tables.
  if (sunk.empty() || llvm::any_of(makers, llvm::IsaPred<memref::GetGlobalOp>))
    return;

  FunctionOpInterface kernel = copyKernel(launch);
  IRMapping inside;
  inside.map(passed, kernel.getArguments());
  auto builder = OpBuilder::atBlockBegin(&kernel.front());
  for (Operation *maker : makers) {
    for (Value operand : maker->getOperands()) {
      if (inside.contains(operand))
        continue;
      NamedAttrList attributes;
      if (std::string name = typedNameOf(operand); !name.empty())
        attributes.set(attr::kName, builder.getStringAttr("host_" + name));
      // A function takes any type, so this cannot fail.
      (void)kernel.insertArgument(passed.size(), operand.getType(),
                                  attributes.getDictionary(builder.getContext()), operand.getLoc());
      inside.map(operand, kernel.getArgument(passed.size()));
      passed.push_back(operand);
    }
    dropMemrefNames(builder.clone(*maker, inside));
  }
  llvm::BitVector spent(passed.size());
  for (auto [position, value] : llvm::enumerate(passed))
    if (llvm::is_contained(sunk, value)) {
      kernel.getArgument(position).replaceAllUsesWith(inside.lookup(value));
      spent.set(position);
    }
  (void)kernel.eraseArguments(spent);
  llvm::erase_if(passed, [&](Value value) { return llvm::is_contained(sunk, value); });
  launch.getArgumentsMutable().assign(passed);
}

} // namespace

LogicalResult sinkArguments(ModuleOp module) {
  DeviceValues deviceValues;
  for (DispatchOp launch : collect<DispatchOp>(hostOf(module)))
    sink(launch, deviceValues);
  return success();
}

} // namespace texel
