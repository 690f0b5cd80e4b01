// texel-choose-schedule: see Passes.td.
#include "compiler/dialect/Graphics.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/contractions/Passes.h"
#include "compiler/passes/schedule/CostModel.h"

namespace texel {
namespace {

constexpr uint64_t kMaxBlockPoints = 256;

struct Obstacle {
  Location location;
  std::string reason;
};

Operation *firstWorkgroupUse(func::FuncOp kernel) {
  Operation *first = kernel;
  kernel.walk([&](Operation *op) {
    if (!isa<memref::AllocOp>(op) && !meetsSubgroup(op) &&
        (!isa<gpu::GPUDialect>(op->getDialect()) || isa<gpu::GlobalIdOp, gpu::PrintfOp>(op)))
      return WalkResult::advance();
    first = op;
    return WalkResult::interrupt();
  });
  return first;
}

/// A load of a written argument at other indices than its stores'.
std::optional<Obstacle> readOfNeighbour(BlockArgument memref) {
  SmallVector<ValueRange> stored;
  for (Operation *user : memref.getUsers())
    if (auto store = dyn_cast<StoreOp>(user))
      stored.push_back(store.getIndices());
  bool storesAgree =
      llvm::all_of(stored, [&](ValueRange indices) { return llvm::equal(indices, stored[0]); });
  for (Operation *user : memref.getUsers()) {
    auto load = dyn_cast<LoadOp>(user);
    if (load && !stored.empty() && !(storesAgree && llvm::equal(stored[0], load.getIndices())))
      return Obstacle{load.getLoc(), cat("this reads '", argumentName(memref),
                                         "' where a neighbouring invocation may write it")};
  }
  return std::nullopt;
}

std::optional<Obstacle> obstacleToCoarsening(func::FuncOp kernel, const Launch &launch) {
  if (launch.observesWorkgroup)
    return Obstacle{firstWorkgroupUse(kernel)->getLoc(),
                    "the kernel observes its workgroup (by ids, shared memory, barriers or subgroups)"};
  for (BlockArgument argument : kernel.getArguments()) {
    if (hasAttribute(argument, attr::kVolatile))
      return Obstacle{argument.getLoc(), cat("'", argumentName(argument),
                                             "' is volatile, so invocations may wait for each other")};
    if (std::optional<Obstacle> obstacle =
            isa<MemRefType>(argument.getType()) ? readOfNeighbour(argument) : std::nullopt)
      return obstacle;
  }
  return std::nullopt;
}

bool fits(Dim3 size, const Limits &limits) {
  return llvm::all_of(
             llvm::seq(3),
             [&](int axis) { return size[axis] >= 1 && size[axis] <= limits.workgroupSize[axis]; }) &&
         uint64_t{size[0]} * size[1] * size[2] <= limits.workgroupInvocations;
}

LogicalResult chooseWorkgroup(func::FuncOp kernel, Launch &launch, Lowering &lowering) {
  const std::optional<Dim3> &asked = lowering.choices.workgroup;
  const Limits &limits = lowering.target.limits;
  std::string why = asked ? "as asked" : "from the source";
  if (launch.observesWorkgroup) {
    lowering.kernel.workgroupFixed =
        cat("the kernel observes its workgroup, which is ", toString(launch.size()));
    why = "fixed, since the kernel observes it";
    if (asked && asked != launch.workgroup)
      return emitError(firstWorkgroupUse(kernel)->getLoc())
             << "--workgroup " << toString(*asked)
             << " would change the result: " << lowering.kernel.workgroupFixed
             << "; drop the flag, or change texel.workgroup in the source";
  } else if (asked) {
    launch.workgroup = asked;
  } else if (!launch.workgroup || !fits(launch.size(), limits) ||
             replacesWorkgroup(kernel, launch, lowering)) {
    launch.workgroup = preferredWorkgroup(kernel, lowering);
    why = "by the cost model";
  }
  if (!fits(launch.size(), limits))
    return kernel.emitError() << "a workgroup of " << toString(launch.size())
                              << " is too large for the target '" << lowering.target.name
                              << "', which allows " << limits.workgroupInvocations << " invocations within "
                              << toString(limits.workgroupSize) << "; make it smaller";
  lowering.note(NoteTopic::Schedule, kernel.getLoc(), cat("workgroup ", toString(launch.size()), ": ", why));
  return success();
}

LogicalResult chooseBlock(func::FuncOp kernel, Launch &launch, Lowering &lowering) {
  const std::optional<Dim3> &asked = lowering.choices.coarsen;
  uint64_t points = asked ? uint64_t{(*asked)[0]} * (*asked)[1] : 1;
  if (std::optional<Obstacle> obstacle = obstacleToCoarsening(kernel, launch)) {
    lowering.kernel.coarsenIllegal = obstacle->reason;
    if (points == 1)
      return success();
    return emitError(obstacle->location)
           << "--coarsen " << toString(*asked) << " is refused: " << obstacle->reason << "; drop the flag";
  }
  if (points > kMaxBlockPoints || (points > 1 && points * sizeOf(kernel) > kBlockBudget))
    return kernel.emitError() << "--coarsen " << toString(*asked) << " is refused: a block may have "
                              << kMaxBlockPoints << " points and " << kBlockBudget
                              << " operations; ask for a smaller one";
  launch.block = asked ? *asked : preferredBlock(kernel, lowering);
  if (launch.points() > 1)
    lowering.note(NoteTopic::Schedule, kernel.getLoc(),
                  cat("each invocation computes a block of ", toString(launch.block), ": ",
                      asked ? "as asked" : "by the cost model"));
  return success();
}

} // namespace

LogicalResult chooseSchedule(func::FuncOp kernel, Lowering &lowering) {
  if (isTiled(kernel))
    return success();
  Launch launch = Launch::of(kernel);
  if (failed(chooseBlock(kernel, launch, lowering)) || failed(chooseWorkgroup(kernel, launch, lowering)))
    return failure();
  launch.attachTo(kernel);
  return success();
}

} // namespace texel
