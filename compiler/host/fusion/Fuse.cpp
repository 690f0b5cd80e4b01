// texel-fuse: see Passes.td.
//
// Host code is cut into chains of launches (Chain.h), each of which is read as a function from a point to the
// values stored there (Part.h). The cheapest way to cut a chain into groups (Grouping.h) is found first, and
// only then does each group become a kernel (Inliner.h).
#include "compiler/frontend/Chains.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Intermediates.h"
#include "compiler/host/KernelRemarks.h"
#include "compiler/host/Passes.h"
#include "compiler/host/fusion/CopyKernels.h"
#include "compiler/host/fusion/Rewrite.h"
#include "compiler/host/fusion/UnrollSteps.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

#include <list>

namespace texel {

namespace {

bool mayFuse(func::FuncOp host) {
  const Choices &choices = choicesOf(host);
  SmallVector<Operation *> steps =
      llvm::filter_to_vector(collect<Operation *>(host), llvm::IsaPred<DispatchOp, memref::CopyOp>);
  return (mayAddStages(choices) || !choices.fusions.empty()) && choices.lowering == LoweringKind::Texel &&
         (steps.size() > 1 || (steps.size() == 1 && steps[0]->getParentOfType<scf::ForOp>()));
}

/// Whether anything but a later launch of the same block may have written it.
bool isWrittenBefore(Value memory, Operation *launch) {
  if (isa<BlockArgument>(memory) &&
      memory.getParentBlock()->getParentOp() == launch->getParentOfType<func::FuncOp>())
    return false;
  return !memory.getDefiningOp<memref::AllocOp>() || memory.getParentBlock() != launch->getBlock() ||
         llvm::any_of(memory.getUsers(), [&](Operation *user) {
           return !isMemoryEffectFree(user) &&
                  launch->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(launch);
         });
}

/// Moves each launch that could be a producer down to the first that reads its results, past those that have
/// nothing to do with it.
void sinkProducers(const fusion::Chain &chain) {
  auto meets = [](const fusion::Part &a, const fusion::Part &b, auto test) {
    return llvm::any_of(a.uses, [&](const fusion::Use &first) {
      return llvm::any_of(b.uses, [&](const fusion::Use &second) {
        return first.memory && first.memory == second.memory && test(first, second);
      });
    });
  };
  std::list<const fusion::Part *> order;
  for (size_t index = chain.size(); index-- > 0;) {
    const fusion::Part &part = chain.part(index);
    auto next = llvm::find_if(order, [&](const fusion::Part *later) {
      return meets(part, *later, [](const auto &a, const auto &b) { return a.written || b.written; });
    });
    auto isInTheWay = [&](const fusion::Part *other) {
      return !other->whyNoProducer.empty() || other->isLong;
    };
    bool sinks = next != order.end() && part.whyNoProducer.empty() &&
                 std::any_of(order.begin(), next, isInTheWay) &&
                 meets(part, **next,
                       [](const auto &a, const auto &b) { return a.written && !b.opaque && b.isRead(); });
    if (sinks)
      part.launch->moveBefore((*next)->launch);
    order.insert(sinks ? next : order.begin(), &part);
  }
}

/// Where a chain reads an intermediate that was written before it began.
void noteBreaks(const fusion::Chain &chain) {
  for (fusion::Slot slot : chain.slots(0, chain.size() - 1)) {
    const fusion::Part &part = chain.part(slot.part);
    const fusion::Use &use = chain.use(slot);
    if (use.isRead() && !chain.flow(slot).writer && isWrittenBefore(use.memory, chain.part(0).launch))
      noteOnKernel(
          part.kernel, NoteTopic::Schedule, part.launch->getLoc(),
          cat("what wrote '", chain.nameOf(slot), "' is not fused into '", part.name(),
              "': a copy, a branch, a turn of a loop or a launch that stays alone lies between them"));
  }
}

} // namespace

LogicalResult fuse(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  if (!mayFuse(host))
    return success();
  fusion::Context context(host);
  fusion::CopyKernels copies(host, context.extents);
  for (scf::ForOp loop : collect<scf::ForOp>(host))
    fusion::unrollSteps(loop, context);
  for (memref::AllocOp allocation : collect<memref::AllocOp>(host))
    if (!mayBeChain(allocation) && !context.isLiveAfter(allocation, allocation))
      allocation->setAttr(attr::kOverwritten, UnitAttr::get(module.getContext()));
  for (DispatchOp launch : collect<DispatchOp>(host))
    if (const fusion::Part &part = context.partOf(launch); !part.whyAlone.empty())
      noteOnKernel(part.kernel, NoteTopic::Schedule, launch.getLoc(),
                   cat("'", part.name(), "' is not fused with any other: ", part.whyAlone));

  for (Block *block : collect<Block *>(host))
    for (const fusion::Chain &chain : fusion::Chain::allIn(*block, context))
      sinkProducers(chain);

  // What is live where is settled before anything changes.
  std::vector<fusion::Chain> chains;
  for (Block *block : collect<Block *>(host))
    llvm::append_range(chains, fusion::Chain::allIn(*block, context));
  fusion::Rewriter rewriter(context);
  for (const fusion::Chain &chain : chains) {
    noteBreaks(chain);
    rewriter.rewrite(chain, fusion::chooseGroups(chain, context));
  }
  rewriter.finish();
  copies.restore();
  return success();
}

} // namespace texel
