// Whether host code can still see what a memref holds.
#include "compiler/frontend/Calls.h"
#include "compiler/host/Intermediates.h"
#include "compiler/host/fusion/Chain.h"
#include "compiler/passes/source/Independence.h"

namespace texel::fusion {

namespace {

bool isMemref(Value value) { return isa<MemRefType>(value.getType()); }

class Liveness {
public:
  explicit Liveness(Context &context) : context_(context) {}

  /// From just before `first` on.
  bool isLive(Value memory, Operation *first) {
    // Coming round to the same question again shows no reader.
    if (!asked_.insert({memory, first}).second)
      return false;
    for (Operation *op = first; !op->hasTrait<OpTrait::IsTerminator>(); op = op->getNextNode()) {
      if (!touches(op, memory))
        continue;
      auto loop = dyn_cast<scf::ForOp>(op);
      if (!loop)
        return !overwrites(op, memory);
      return isLiveAtHead(memory, loop, loop.getInitArgs());
    }
    return isLiveAtEnd(memory, first->getBlock()->getTerminator());
  }

private:
  static bool touches(Operation *root, Value memory) {
    auto visit = [&](Operation *op) {
      bool found =
          !isa<memref::DimOp, memref::DeallocOp>(op) && !keepsIndices(op) &&
          llvm::any_of(op->getOperands(), [&](Value operand) { return mayOverlap(operand, memory); });
      return found ? WalkResult::interrupt() : WalkResult::advance();
    };
    return root->walk(visit).wasInterrupted();
  }

  bool overwrites(Operation *op, Value memory) {
    if (auto copy = dyn_cast<memref::CopyOp>(op))
      return withoutCasts(copy.getTarget()) == memory && !mayOverlap(copy.getSource(), memory);
    auto launch = dyn_cast<DispatchOp>(op);
    if (!launch)
      return false;
    const Part &part = context_.partOf(launch);
    return part.whyAlone.empty() && part.assumed.empty() && llvm::all_of(part.uses, [&](const Use &use) {
             return !use.memory || !mayOverlap(use.memory, memory) ||
                    (use.memory == memory && use.fill && !use.needsContents());
           });
  }

  /// Where the loop is about to run its body with `carried`, or to end with them.
  bool isLiveAtHead(Value memory, scf::ForOp loop, ValueRange carried) {
    Value inside = memory;
    Value after = memory;
    for (auto [value, argument, result] : llvm::zip(carried, loop.getRegionIterArgs(), loop.getResults())) {
      if (!isMemref(value) || !mayOverlap(value, memory))
        continue;
      if (withoutCasts(value) != memory || after != memory)
        return true;
      inside = argument;
      after = result;
    }
    // What the body allocated or was handed, and does not hand on, can be reached only by another name.
    if (after == memory && loop->isAncestor(memory.getParentBlock()->getParentOp()))
      return !sourcesOf(memory).empty();
    return isLive(inside, &loop.getBody()->front()) || isLive(after, loop->getNextNode());
  }

  bool isLiveAtEnd(Value memory, Operation *end) {
    Operation *parent = end->getParentOp();
    if (auto loop = dyn_cast<scf::ForOp>(parent))
      return isLiveAtHead(memory, loop, end->getOperands());
    if (touches(end, memory))
      return true;
    if (isa<scf::IfOp>(parent))
      return isLive(memory, parent->getNextNode());
    return parent != context_.host;
  }

  Context &context_;
  DenseSet<std::pair<Value, Operation *>> asked_;
};

} // namespace

bool Context::isLiveAfter(Value memory, Operation *op) {
  auto outlivesTheProgram = [&](Value origin) {
    return !isa_and_present<memref::AllocOp, memref::AllocaOp>(origin.getDefiningOp()) ||
           run.kept.contains(intermediateName(origin));
  };
  return llvm::any_of(originsOf(memory), outlivesTheProgram) ||
         Liveness(*this).isLive(memory, op->getNextNode());
}

} // namespace texel::fusion
