// texel-place-host-code: see Passes.td.
//
// What is marked for the device and touches memory gathers in a group, until the host next does something
// that must come after it. Unmarked arithmetic and allocations in between stay, ahead of the group. Of a
// group's values that are used later, the pure ones are made again after it; so are loads from memory that
// never changes again; and the rest go through cells.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/host/Cells.h"
#include "compiler/host/ChosenMemrefs.h"
#include "compiler/host/DeviceValues.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/InnerAllocations.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"
#include "compiler/passes/source/Independence.h"

#include "mlir/IR/Iterators.h"

namespace texel {
namespace {

/// A longer loop that computes a value gets a kernel of its own, which may then be made parallel.
constexpr uint64_t kMaxShortLoop = 64;

bool isPureStep(Operation *op) { return op->getNumRegions() == 0 && isMemoryEffectFree(op); }

void eraseUnused(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOnDevice(op) && isOpTriviallyDead(op))
      op->erase();
  });
}

/// The loads after which nothing writes their memory, and which can therefore be put off.
DenseSet<Operation *> findLastingLoads(func::FuncOp host) {
  DenseSet<Operation *> lasting;
  DenseSet<Value> written;
  bool writesChoice = false;
  auto noteWrites = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()) &&
          (isa<DispatchOp>(op) ? accessOf(rootOf(operand)).written()
                               : hasEffect<MemoryEffects::Write>(op, operand))) {
        written.insert(rootOf(operand));
        writesChoice |= !isOwnMemory(rootOf(operand));
      }
  };
  for (Operation &top : llvm::reverse(host.front())) {
    top.walk(noteWrites);
    top.walk([&](memref::LoadOp load) {
      if (Value root = rootOf(load.getMemref());
          isOwnMemory(root) && !written.contains(root) && !(writesChoice && accessOf(root).written()))
        lasting.insert(load);
    });
  }
  return lasting;
}

bool isLongReduction(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return op->getNumResults() != 0 &&
         (isa<scf::ParallelOp>(op) || (loop && tripCount(loop).value_or(UINT64_MAX) > kMaxShortLoop));
}

/// The whole images and the levels that it uses.
SmallVector<Value> imagesOf(Operation *root) {
  SmallVector<Value> images;
  root->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (LevelOp level = levelBehind(operand); isImage(operand.getType()))
        images.push_back(level ? level.getResult() : rootOf(operand));
  });
  return images;
}

class Placer {
public:
  explicit Placer(func::FuncOp host)
      : host_(host), lasting_(findLastingLoads(host)), maxMemories_(targetOf(host).limits.storageBuffers) {}

  LogicalResult place(Block &block) {
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
      if (failed(visit(op)))
        return failure();
    return success();
  }

private:
  bool usesGroup(Operation *op) const {
    return llvm::any_of(op->getOperands(),
                        [&](Value value) { return members_.contains(value.getDefiningOp()); });
  }

  LogicalResult visit(Operation *op) {
    bool isPure = isPureStep(op) && !op->hasTrait<OpTrait::IsTerminator>();
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      return llvm::any_of(op->getOperands(), isDeviceValue) ? refuseDeviceValue(op) : success();
    if (isPure && !usesGroup(op))
      return success();
    if (isOnDevice(op) || reach_)
      return join(op);
    close();
    if (isa<scf::ParallelOp>(op))
      return removeInnerAllocations(op);
    for (Region &region : op->getRegions())
      if (!region.empty() && failed(place(region.front())))
        return failure();
    return success();
  }

  LogicalResult join(Operation *op) {
    if (launches(op) || op->hasTrait<OpTrait::IsTerminator>())
      return refuseDeviceValue(op);
    if (op->getNumRegions() != 0 && failed(removeInnerAllocations(op)))
      return failure();
    SetVector<Value> memories = memoriesOf(op);
    size_t added = llvm::count_if(memories, [&](Value memory) { return !memories_.contains(memory); });
    // One binding is kept for a cell or a report.
    if (!reach_ &&
        (isLongReduction(op) || meetsLevel(op) || (added != 0 && memories_.size() + added >= maxMemories_)))
      close();
    members_.insert(op);
    memories_.insert_range(memories);
    images_.insert_range(imagesOf(op));
    holdUsersOfMemrefs(op);
    if (op == reach_)
      reach_ = nullptr;
    if (!reach_ && isLongReduction(op))
      close();
    return success();
  }

  /// A level is bound apart from its chain, so one kernel cannot rely on both being the same memory.
  bool meetsLevel(Operation *op) const {
    return llvm::any_of(imagesOf(op), [&](Value image) {
      return llvm::any_of(images_, [&](Value other) {
        return image != other && (levelBehind(image) || levelBehind(other)) && mayOverlap(image, other);
      });
    });
  }

  /// No cell holds a memref, so the group must reach to the last use of one that it chose.
  void holdUsersOfMemrefs(Operation *op) {
    if (isPureStep(op) && !reach_)
      return;
    for (Value result : op->getResults())
      for (Operation *user : result.getUsers())
        if (Operation *top = op->getBlock()->findAncestorOpInBlock(*user);
            isa<MemRefType>(result.getType()) && (!reach_ || reach_->isBeforeInBlock(top)))
          reach_ = top;
  }

  bool canRepeat(Operation *op) const { return isPureStep(op) || lasting_.contains(op); }

  void close() {
    if (members_.empty())
      return;
    ImplicitLocOpBuilder after(members_.front()->getLoc(), members_.back());
    auto group = scf::ExecuteRegionOp::create(after, TypeRange());
    Block *body = after.createBlock(&group.getRegion());
    Operation *end = scf::YieldOp::create(after);
    for (Operation *member : members_)
      member->moveBefore(end);
    after.setInsertionPointAfter(group);
    exportValues(group, after);
    eraseUnused(group);
    if (body->without_terminator().empty())
      group.erase();
    members_.clear();
    memories_.clear();
    images_.clear();
  }

  void exportValues(scf::ExecuteRegionOp group, ImplicitLocOpBuilder &after) {
    auto isOutside = [&](OpOperand &use) { return !group->isAncestor(use.getOwner()); };
    SmallVector<Value> wanted;
    for (Operation *member : members_)
      for (Value result : member->getResults())
        if (llvm::any_of(result.getUses(), isOutside))
          wanted.push_back(result);
    auto throughCell = [&](Value value) -> Value {
      if (!members_.contains(value.getDefiningOp()))
        return value;
      Value cell = newCell(value, host_);
      ImplicitLocOpBuilder inside(value.getLoc(), group.getRegion().front().getTerminator());
      spill(inside, value, cell);
      return reload(after, value.getType(), cell);
    };
    IRMapping outside;
    for (Value value : wanted)
      bringIn(
          after, value, outside, [&](Operation *op) { return members_.contains(op) && canRepeat(op); },
          throughCell);
    for (Value value : wanted)
      value.replaceUsesWithIf(outside.lookup(value), isOutside);
  }

  func::FuncOp host_;
  DenseSet<Operation *> lasting_;
  uint32_t maxMemories_;
  /// The open group, the memory that it uses, and the operation that it must still take in.
  SetVector<Operation *> members_;
  DenseSet<Value> memories_;
  DenseSet<Value> images_;
  Operation *reach_ = nullptr;
};

} // namespace

LogicalResult placeHostCode(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  if (host->hasAttr(attr::kPlaced))
    return success();
  host->setAttr(attr::kPlaced, UnitAttr::get(host.getContext()));
  // The runtime frees memory.
  host.walk([](memref::DeallocOp release) { release.erase(); });
  for (const auto &[op, positions] : markDeviceOperations(host))
    handOnThroughCells(op, positions);
  if (failed(Placer(host).place(host.front())))
    return failure();
  eraseUnused(host);
  return success();
}

} // namespace texel
