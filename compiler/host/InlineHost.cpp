// texel-inline-host: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/source/Inline.h"

namespace texel {
namespace {

/// In a whole-image loop, a function that only loads and stores is a helper of that loop.
bool isLaunch(func::CallOp call, func::FuncOp callee) {
  if (!isKernelFunction(callee))
    return false;
  for (Operation *outer = call->getParentOp(); outer; outer = outer->getParentOp())
    if (isWholeImageLoop(outer))
      return needsInvocations(callee);
  return true;
}

} // namespace

LogicalResult inlineHost(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  if (failed(
          inlineCalls(host, [](func::CallOp call, func::FuncOp callee) { return !isLaunch(call, callee); })))
    return failure();
  for (func::CallOp call : collect<func::CallOp>(host)) {
    if (call.getNumResults() != 0)
      return call.emitError("a kernel returns nothing to host code; store its result to a memref");
    Emitter emit(call);
    DispatchOp::create(emit, call.getCalleeAttr(), call.getOperands(), ValueRange());
    call.erase();
  }
  return success();
}

} // namespace texel
