#include "compiler/host/OwnKernel.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Lowering.h"

namespace texel {

FunctionOpInterface copyKernel(DispatchOp launch) {
  SymbolTableCollection symbols;
  FunctionOpInterface kernel = calleeOf(launch, symbols);
  Operation *copy = kernel->clone();
  auto name = FlatSymbolRefAttr::get(SymbolTable(kernel->getParentOp()).insert(copy, kernel->getIterator()));
  bool isNested = !launch.getKernel().getNestedReferences().empty();
  launch.setKernelAttr(isNested ? SymbolRefAttr::get(launch.getKernel().getRootReference(), name) : name);
  return cast<FunctionOpInterface>(copy);
}

FunctionOpInterface ownKernel(DispatchOp launch) {
  SymbolTableCollection symbols;
  FunctionOpInterface original = calleeOf(launch, symbols);
  SymbolRefAttr name = launch.getKernel();
  FunctionOpInterface copy = copyKernel(launch);
  if (llvm::any_of(collect<DispatchOp>(launch->getParentOfType<func::FuncOp>()),
                   [&](DispatchOp other) { return other.getKernel() == name; }))
    return copy;
  // Other functions of the file may still call the original, so the two swap names.
  StringAttr spare = SymbolTable::getSymbolName(copy);
  (void)SymbolTable::replaceAllSymbolUses(original, spare, launch->getParentOfType<ModuleOp>());
  SymbolTable::setSymbolName(original, spare);
  SymbolTable::setSymbolName(copy, name.getLeafReference());
  launch.setKernelAttr(name);
  return copy;
}

BlockArgument passToKernel(DispatchOp launch, FunctionOpInterface kernel, Value value,
                           const std::string &name) {
  unsigned position = launch.getArguments().size();
  NamedAttrList attributes;
  if (!name.empty())
    attributes.set(attr::kName, StringAttr::get(launch.getContext(), name));
  // A function takes any type, so this cannot fail.
  (void)kernel.insertArgument(position, value.getType(), attributes.getDictionary(launch.getContext()),
                              value.getLoc());
  launch.getArgumentsMutable().append(value);
  return kernel.getArgument(position);
}

} // namespace texel
