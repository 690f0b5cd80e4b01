// Marks spread forwards from what the host can never do. A loop or a branch is marked as a whole if a marked
// value steers it, or if it holds marked operations and nothing that would gain from a launch of its own.
#include "compiler/host/DeviceValues.h"

#include "compiler/frontend/Calls.h"
#include "compiler/host/Scalars.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/source/Independence.h"

namespace texel {
namespace {

/// A loop that turns more often than this is not worth a launch for each turn's sequential work.
constexpr uint64_t kMaxMixedTurns = 1024;

bool hasAny(Operation *root, function_ref<bool(Operation *)> test) {
  return root->walk([&](Operation *op) { return test(op) ? WalkResult::interrupt() : WalkResult::advance(); })
      .wasInterrupted();
}

bool isPass(Operation *op) {
  return isa<DispatchOp, memref::AllocOp, memref::CopyOp>(op) ||
         (isa<scf::ParallelOp>(op) && op->getNumResults() == 0);
}

/// Whether it writes memory outside any parallel loop.
bool writesInSequence(Operation *root) {
  auto visit = [&](Operation *op) {
    auto versions = dyn_cast<scf::IfOp>(op->getParentOp());
    bool isFallback =
        versions && versions->hasAttr(attr::kVersions) && op->getBlock() == versions.elseBlock();
    if (isPass(op) || (isFallback && op != root))
      return WalkResult::skip();
    bool writes = op->getNumRegions() == 0 && hasEffect<MemoryEffects::Write>(op);
    return writes || isa<cf::AssertOp, memref::GenericAtomicRMWOp>(op) ? WalkResult::interrupt()
                                                                       : WalkResult::advance();
  };
  return root->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

/// How often the passes inside may run, up to just over the limit.
uint64_t turnsOf(Operation *op) {
  uint64_t inner = isPass(op) ? 1 : 0;
  for (Region &region : isPass(op) ? MutableArrayRef<Region>() : op->getRegions())
    for (Operation &member : region.getOps())
      inner = std::max(inner, turnsOf(&member));
  auto loop = dyn_cast<scf::ForOp>(op);
  uint64_t own = loop ? tripCount(loop).value_or(UINT32_MAX) : 1;
  return std::min(llvm::SaturatingMultiply(own, inner), kMaxMixedTurns + 1);
}

/// Whether a loop or a branch stays on the host, though some of what it holds cannot.
bool steersPasses(Operation *op) {
  if (launches(op))
    return true;
  if (isa<scf::ForOp>(op) && writesInSequence(op) && (!hasAny(op, isPass) || turnsOf(op) > kMaxMixedTurns))
    return false;
  return hasAny(op, isPass) || llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>);
}

bool hostHas(Operation *op) {
  if (auto dim = dyn_cast<memref::DimOp>(op))
    return dim.getConstantIndex().has_value();
  if (isPass(op) || op->hasTrait<OpTrait::IsTerminator>() ||
      isa<scf::ForOp, scf::IfOp, memref::AllocaOp, memref::CastOp, memref::MemorySpaceCastOp, LevelOp,
          LevelsOp, SpanOp>(op))
    return true;
  auto isHeld = [](Type type) { return isa<MemRefType>(type) || elementTypeOf(type); };
  return llvm::all_of(op->getOperandTypes(), isHeld) && llvm::all_of(op->getResultTypes(), isHeld) &&
         (scalarStepOf(op) || hasHostSpelling(op));
}

class Marker {
public:
  llvm::MapVector<Operation *, llvm::BitVector> run(func::FuncOp host) {
    host.getBody().walk([&](Operation *op) {
      if (!hostHas(op))
        mark(op);
    });
    while (!pending_.empty())
      for (OpOperand &use : pending_.pop_back_val().getUses())
        visit(use);
    handedOn_.remove_if([](const auto &entry) { return isOnDevice(entry.first); });
    return std::move(handedOn_);
  }

private:
  bool steers(Operation *op) {
    auto [known, isNew] = steering_.try_emplace(op);
    return isNew ? known->second = steersPasses(op) : known->second;
  }

  void mark(Operation *op) {
    if (isOnDevice(op) || launches(op))
      return;
    markOnDevice(op);
    llvm::append_range(pending_, op->getResults());
    if (Operation *parent = op->getParentOp(); isa<scf::ForOp, scf::IfOp>(parent) && !steers(parent))
      mark(parent);
  }

  void handOn(Operation *op, unsigned position) {
    Value result = op->getResult(position);
    if (!steers(op) || isa<MemRefType>(result.getType()))
      return mark(op);
    llvm::BitVector &positions = handedOn_.try_emplace(op, op->getNumResults()).first->second;
    if (positions.test(position))
      return;
    positions.set(position);
    pending_.push_back(result);
    if (auto loop = dyn_cast<scf::ForOp>(op))
      pending_.push_back(loop.getRegionIterArg(position));
  }

  void visit(OpOperand &use) {
    Operation *user = use.getOwner();
    auto loop = dyn_cast<scf::ForOp>(user);
    if (loop && use.getOperandNumber() >= loop.getNumControlOperands())
      handOn(loop, use.getOperandNumber() - loop.getNumControlOperands());
    else if (isa<scf::YieldOp>(user) && isa<scf::ForOp, scf::IfOp>(user->getParentOp()))
      handOn(user->getParentOp(), use.getOperandNumber());
    else if (!user->hasTrait<OpTrait::IsTerminator>() && !isa<memref::AllocOp, memref::AllocaOp>(user))
      mark(user);
  }

  SmallVector<Value> pending_;
  DenseMap<Operation *, bool> steering_;
  llvm::MapVector<Operation *, llvm::BitVector> handedOn_;
};

} // namespace

void dropDeviceMarks(Operation *root) {
  root->walk([](Operation *op) { op->removeAttr(attr::kOnDevice); });
}

bool isRepeatedInKernels(Operation *op) {
  return isOnDevice(op) || op->hasTrait<OpTrait::ConstantLike>() || (makesView(op) && !isa<LevelOp>(op));
}

llvm::MapVector<Operation *, llvm::BitVector> markDeviceOperations(func::FuncOp host) {
  return Marker().run(host);
}

bool launches(Operation *root) { return hasAny(root, llvm::IsaPred<DispatchOp>); }

} // namespace texel
