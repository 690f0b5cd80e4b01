// texel-size-launches: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Check.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/UpstreamForm.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/KnownValues.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

std::optional<Dim3> knownSize(ArrayRef<Value> threads, KnownValues &known) {
  Dim3 size{};
  for (auto [value, extent] : llvm::zip(threads, size)) {
    std::optional<int64_t> number = known.of(value);
    if (!number || *number < 1 || *number > UINT16_MAX)
      return std::nullopt;
    extent = *number;
  }
  return size;
}

LogicalResult replaceLaunch(gpu::LaunchFuncOp launch, func::FuncOp host, ModuleOp module, bool statedWins) {
  SymbolTableCollection symbols;
  FunctionOpInterface kernel = calleeOf(launch, symbols);
  Emitter emit(launch);
  SmallVector<Value> threads = {launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()};
  KnownValues known(host);
  std::optional<Dim3> size = knownSize(threads, known);
  if (std::optional<Dim3> stated = statedWorkgroup(kernel); stated && statedWins) {
    if (size && size != stated)
      launch.emitWarning() << "'threads' is ignored: '" << kernel.getName() << "' states a workgroup of "
                           << toString(*stated);
    size = stated;
    for (auto [value, extent] : llvm::zip(threads, *stated))
      value = emit.like(value, extent);
  } else if (!observesWorkgroup(kernel)) {
    // The size is then only a default, and not worth a compile for each input.
    size = known.argumentsUsed().empty() ? size : std::nullopt;
  } else if (size) {
    Choices choices = choicesOf(module);
    for (unsigned position : known.argumentsUsed())
      choices.specialize.insert(positionKey(position));
    setState<ChoicesAttr>(module, std::move(choices));
  } else {
    return launch.emitError()
           << "'" << kernel.getName()
           << "' observes its workgroup, whose size is compiled into it; give 'threads' positive "
              "constants, or compute them from arguments that --specialize names";
  }
  SmallVector<Value> grid;
  for (auto [blocks, each] :
       llvm::zip(std::array<Value, 3>{launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ()},
                 threads))
    grid.push_back(emit.cast(emit.mul(blocks, emit.cast(each, blocks.getType())), emit.getIndexType()));
  auto dispatch = DispatchOp::create(emit, launch.getKernel(), launch.getKernelOperands(), grid);
  if (size)
    dispatch.setWorkgroup(SmallVector<int64_t>(size->begin(), size->end()));
  launch.erase();
  return success();
}

} // namespace

LogicalResult sizeLaunches(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  bool statedWins = isUpstreamHost(host);
  for (gpu::LaunchFuncOp launch : collect<gpu::LaunchFuncOp>(host))
    if (failed(replaceLaunch(launch, host, module, statedWins)))
      return failure();
  return success();
}

} // namespace texel
