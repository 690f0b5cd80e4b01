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

LogicalResult replaceLaunch(gpu::LaunchFuncOp launch) {
  auto size = getConstantIntValues(
      getAsOpFoldResult(ValueRange{launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()}));
  if (!size || llvm::any_of(*size, [](int64_t extent) { return extent < 1 || extent > UINT16_MAX; }))
    return launch.emitError(
        "a workgroup's size is compiled into its kernel; give 'threads' positive constants");
  Emitter emit(launch);
  SmallVector<Value> grid = {emit.mul(launch.getGridSizeX(), launch.getBlockSizeX()),
                             emit.mul(launch.getGridSizeY(), launch.getBlockSizeY()),
                             emit.mul(launch.getGridSizeZ(), launch.getBlockSizeZ())};
  DispatchOp::create(emit, launch.getKernel(), launch.getKernelOperands(), grid).setWorkgroup(*size);
  launch.erase();
  return success();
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
  return success(llvm::all_of(collect<gpu::LaunchFuncOp>(host),
                              [](gpu::LaunchFuncOp launch) { return succeeded(replaceLaunch(launch)); }));
}

} // namespace texel
