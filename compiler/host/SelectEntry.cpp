// texel-select-entry: see Passes.td.
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Globals.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Read.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// The host code of a kernel that stands alone.
func::FuncOp launchOnce(FunctionOpInterface kernel) {
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel.getContext());
  auto host = func::FuncOp::create(builder, cat(kernel.getName(), ".launch"),
                                   cast<FunctionType>(kernel.getFunctionType()));
  host.setPrivate();
  SymbolTable(kernel->getParentOfType<ModuleOp>()).insert(host);
  SymbolRefAttr name = SymbolRefAttr::get(kernel);
  if (auto holder = dyn_cast<gpu::GPUModuleOp>(kernel->getParentOp()))
    name = SymbolRefAttr::get(holder.getSymNameAttr(), SymbolRefAttr::get(kernel));
  builder.setInsertionPointToStart(host.addEntryBlock());
  DispatchOp::create(builder, name, host.getArguments(), ValueRange());
  func::ReturnOp::create(builder);
  return host;
}

} // namespace

LogicalResult selectProgramEntry(ModuleOp module) {
  const Choices &choices = choicesOf(module);
  FailureOr<FunctionOpInterface> entry = selectEntry(module, choices.kernel);
  if (failed(entry))
    return failure();
  if (!stateOf<RunAttr>(module)) {
    module.walk(recoverArgumentNames);
    if (failed(openEntry(*entry, DenseMap<Value, std::string>())))
      return failure();
  }
  FailureOr<Signature> signature = signatureOf(*entry, choices.formats);
  if (failed(signature))
    return failure();
  func::FuncOp host = signature->isPipeline ? dyn_cast<func::FuncOp>(**entry) : launchOnce(*entry);
  if (!host)
    return entry->emitError("a pipeline is host code, so it must be a func.func");
  // Its host code will allocate and fill them, or take the levels.
  signature->isPipeline |= !variablesOf(host).empty() || reachesOperation(host, llvm::IsaPred<LevelOp>);
  // --format may have changed these from what the types say.
  for (auto [position, argument] : llvm::enumerate(signature->arguments))
    if (argument.kind == ArgumentKind::Image && argument.role == ArgumentRole::Passed) {
      host.setArgAttr(position, attr::kImage,
                      ImageAttr::get(host.getContext(), ImageMode::Auto, argument.format, std::nullopt,
                                     argument.imageKind, std::nullopt));
      if (argument.mips)
        host.setArgAttr(position, attr::kMips, UnitAttr::get(host.getContext()));
    }
  host->removeAttr(attr::kPrints);
  setState<SignatureAttr>(host, std::move(*signature));
  return success();
}

} // namespace texel
