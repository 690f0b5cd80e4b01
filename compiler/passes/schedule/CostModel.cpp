#include "compiler/passes/schedule/CostModel.h"

#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"

namespace texel {
namespace {

/// What one grid point does, with constant loops counted out.
struct Work {
  uint64_t operations = 0;
  uint64_t loads = 0;
  bool irregular = false;
};

void count(Region &region, uint64_t times, Work &work) {
  for (Operation &op : region.getOps()) {
    uint64_t trips = 1;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      trips = tripCount(loop).value_or(kMaxUnrolledTrips + 1);
    work.irregular |=
        trips > kMaxUnrolledTrips ||
        isa<scf::WhileOp, memref::AllocaOp, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op);
    work.operations += times;
    if (isa<LoadOp, ImageInstructionOp>(op) && asArgument(op.getOperand(0)))
      work.loads += times;
    for (Region &inner : op.getRegions())
      count(inner, std::min(times * std::min(trips, kUnrollBudget), kUnrollBudget), work);
  }
}

Work workOf(func::FuncOp kernel) {
  Work work;
  count(kernel.getBody(), 1, work);
  return work;
}

bool tunesForGpu(const Lowering &lowering) {
  return lowering.target.processor == Processor::Gpu && lowering.choices.opt == OptLevel::Speed;
}

bool decide(Switch choice, bool byDefault) {
  return choice == Switch::Auto ? byDefault : choice == Switch::On;
}

bool hasRows(func::FuncOp kernel) {
  if (std::optional<int64_t> rows = constantGridExtent(kernel, 1))
    return *rows > 1;
  return llvm::any_of(collect<gpu::GlobalIdOp>(kernel),
                      [](gpu::GlobalIdOp id) { return id.getDimension() == gpu::Dimension::y; });
}

} // namespace

ImageMode preferredMode(BlockArgument, const Lowering &) { return ImageMode::Fetch; }

Dim3 preferredBlock(func::FuncOp kernel, const Lowering &lowering) {
  Work work = workOf(kernel);
  if (!tunesForGpu(lowering) || !hasRows(kernel) || work.irregular || work.operations > kUnrollBudget)
    return {1, 1, 1};
  return {1, 4, 1};
}

Dim3 preferredWorkgroup(func::FuncOp kernel, const Lowering &lowering) {
  if (!hasRows(kernel))
    return {128, 1, 1};
  return lowering.target.processor == Processor::Gpu ? Dim3{32, 4, 1} : Dim3{16, 8, 1};
}

bool wantsUnrolling(func::FuncOp kernel, const Lowering &lowering) {
  const Choices &choices = lowering.choices;
  return Launch::of(kernel).points() > 1 || choices.gather == Switch::On ||
         (choices.opt == OptLevel::Speed && (tunesForGpu(lowering) || !choices.specialize.empty()));
}

bool wantsHoisting(func::FuncOp, const Lowering &lowering) {
  return decide(lowering.choices.hoist, tunesForGpu(lowering) || lowering.choices.gather == Switch::On);
}

bool wantsStaging(func::FuncOp, const Lowering &lowering) { return decide(lowering.choices.stage, false); }

bool wantsGathers(func::FuncOp, const Lowering &lowering) { return decide(lowering.choices.gather, false); }

} // namespace texel
