#include "compiler/passes/ExtractKernel.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Emitter.h"

namespace texel {
namespace {

/// A `gpu.func`'s attributions become allocations.
void adoptBody(func::FuncOp kernel) {
  Block &entry = kernel.front();
  Emitter emit(&entry.front());
  for (BlockArgument memory : entry.getArguments().drop_front(kernel.getArgumentTypes().size())) {
    emit.setLoc(isa<UnknownLoc>(memory.getLoc()) ? kernel.getLoc() : memory.getLoc());
    auto type = cast<MemRefType>(memory.getType());
    memory.replaceAllUsesWith(spaceOf(type) == Space::Workgroup ? Value(memref::AllocOp::create(emit, type))
                                                                : memref::AllocaOp::create(emit, type));
  }
  entry.eraseArguments(
      [&](BlockArgument argument) { return argument.getArgNumber() >= kernel.getArgumentTypes().size(); });
  kernel.walk([](gpu::ReturnOp exit) {
    Emitter before(exit);
    func::ReturnOp::create(before);
    exit.erase();
  });
}

} // namespace

OwningOpRef<ModuleOp> extractKernel(FunctionOpInterface kernel, const Signature &signature) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(kernel.getLoc());
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  SmallVector<FunctionOpInterface> functions = reachableFunctions(kernel);
  SymbolTableCollection symbols;
  DenseSet<Operation *> tables;
  for (FunctionOpInterface function : functions)
    function->walk([&](memref::GetGlobalOp use) {
      if (Operation *table = symbols.lookupNearestSymbolFrom(use, use.getNameAttr());
          tables.insert(table).second)
        builder.clone(*table);
    });
  for (FunctionOpInterface helper : llvm::drop_begin(functions))
    SymbolTable::setSymbolVisibility(builder.clone(*helper), SymbolTable::Visibility::Private);

  auto copy = func::FuncOp::create(builder, kernel.getLoc(), kernel.getName(),
                                   cast<FunctionType>(kernel.getFunctionType()));
  IRMapping values;
  kernel.getFunctionBody().cloneInto(&copy.getBody(), values);
  if (ArrayAttr attributes = kernel.getArgAttrsAttr())
    copy.setArgAttrsAttr(attributes);
  adoptBody(copy);

  auto sizeAttribute = [&](Dim3 size) { return builder.getI64ArrayAttr({size[0], size[1], size[2]}); };
  if (signature.grid.size)
    copy->setAttr("texel.grid", sizeAttribute(*signature.grid.size));
  else if (signature.grid.argument)
    copy->setAttr("texel.grid", builder.getStringAttr(signature.arguments[*signature.grid.argument].name));
  if (signature.workgroup)
    copy->setAttr("texel.workgroup", sizeAttribute(*signature.workgroup));
  if (signature.localSize)
    copy->setAttr("texel.shader", builder.getUnitAttr());
  return module;
}

func::FuncOp kernelIn(ModuleOp module) { return cast<func::FuncOp>(module.getBody()->back()); }

} // namespace texel
