// A `gpu.launch` as a kernel and its launch. Upstream's outlining copies the body, which loses the names
// typed in it, and passes views, which a kernel cannot take.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/HostSpellings.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Parse.h"

#include "mlir/Transforms/RegionUtils.h"

namespace texel {
namespace {

template <class Id> void replaceIds(OpBuilder &builder, gpu::KernelDim3 ids) {
  for (auto [axis, id] : llvm::enumerate(std::array{ids.x, ids.y, ids.z}))
    if (Value old = id; !old.use_empty())
      old.replaceAllUsesWith(Id::create(builder, old.getLoc(), static_cast<gpu::Dimension>(axis)));
}

/// Returns how many of the body's arguments these were.
unsigned replaceAllIds(OpBuilder &builder, gpu::LaunchOp launch) {
  replaceIds<gpu::BlockIdOp>(builder, launch.getBlockIds());
  replaceIds<gpu::ThreadIdOp>(builder, launch.getThreadIds());
  replaceIds<gpu::GridDimOp>(builder, launch.getGridSize());
  replaceIds<gpu::BlockDimOp>(builder, launch.getBlockSize());
  if (launch.hasClusterSize()) {
    replaceIds<gpu::ClusterIdOp>(builder, *launch.getClusterIds());
    replaceIds<gpu::ClusterDimOp>(builder, *launch.getClusterSize());
  }
  return launch.getNumConfigRegionAttributes();
}

bool isRepeated(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() || (makesView(op) && !isa<LevelOp>(op));
}

/// A copy of a global that can change would be other memory, so the host passes it.
void passMutableGlobals(gpu::LaunchOp launch) {
  launch.walk([&](memref::GetGlobalOp use) {
    auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(use, use.getNameAttr());
    if (!global.getConstant() && spaceOf(use.getType()) != Space::Workgroup)
      use->moveBefore(launch);
  });
}

/// Gives the body, in place of its ids, an argument for each value that it must be passed. Returns those.
SmallVector<Value> isolateBody(gpu::LaunchOp launch) {
  Block &body = launch.getBody().front();
  auto builder = OpBuilder::atBlockBegin(&body);
  body.eraseArguments(0, replaceAllIds(builder, launch));
  passMutableGlobals(launch);
  SetVector<Value> used;
  getUsedValuesDefinedAbove(launch.getBody(), used);
  SmallVector<Value> passed;
  IRMapping inside;
  for (Value value : used) {
    bringIn(builder, value, inside, isRepeated, [&](Value outer) {
      passed.push_back(outer);
      return body.insertArgument(passed.size() - 1, outer.getType(), outer.getLoc());
    });
    replaceAllUsesInRegionWith(value, inside.lookup(value), launch.getBody());
  }
  return passed;
}

void outlineLaunch(gpu::LaunchOp launch, FunctionOpInterface host,
                   const DenseMap<Value, std::string> &names) {
  SmallVector<Value> passed = isolateBody(launch);
  ImplicitLocOpBuilder builder(launch.getLoc(), launch.getContext());
  std::string name = cat(host.getName(), "_line", locate(launch.getLoc()).line);
  auto holder = gpu::GPUModuleOp::create(builder, name);
  SymbolTable(host->getParentOp()).insert(holder, host->getIterator());
  host->getParentOp()->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), builder.getUnitAttr());

  builder.setInsertionPointToStart(holder.getBody());
  auto kernel =
      gpu::GPUFuncOp::create(builder, name, builder.getFunctionType(ValueRange(passed).getTypes(), {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), builder.getUnitAttr());
  kernel->setAttr(gpu::GPUFuncOp::getNumWorkgroupAttributionsAttrName(),
                  builder.getI64IntegerAttr(launch.getNumWorkgroupAttributions()));
  kernel.getBody().takeBody(launch.getBody());
  for (gpu::TerminatorOp end : llvm::to_vector(kernel.getOps<gpu::TerminatorOp>())) {
    builder.setInsertionPoint(end);
    gpu::ReturnOp::create(builder);
    end.erase();
  }
  dropMemrefNames(kernel);
  for (auto [position, value] : llvm::enumerate(passed))
    if (names.contains(value))
      kernel.setArgAttr(position, "texel.name", builder.getStringAttr(names.lookup(value)));
  SymbolTable table(holder);
  copySymbols(kernel, host, table);

  builder.setInsertionPoint(launch);
  gpu::LaunchFuncOp::create(builder, kernel, launch.getGridSizeOperandValues(),
                            launch.getBlockSizeOperandValues(), launch.getDynamicSharedMemorySize(), passed);
  replaceBesideToken(launch, {});
}

} // namespace

void outlineLaunches(FunctionOpInterface function, const DenseMap<Value, std::string> &names) {
  function->walk<WalkOrder::PreOrder>([&](gpu::LaunchOp launch) {
    outlineLaunch(launch, function, names);
    return WalkResult::skip();
  });
}

} // namespace texel
