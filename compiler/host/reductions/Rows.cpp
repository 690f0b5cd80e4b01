#include "compiler/host/reductions/Rows.h"

#include "compiler/host/reductions/Sharing.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"

namespace texel {
namespace {

/// Less than this is not worth a grid.
constexpr uint64_t kLeastWork = 1024;
constexpr size_t kMostLoops = 16;

/// Loops with the same bounds, none inside another.
using Family = SetVector<Operation *>;

bool hostCanCompute(Value value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 6;
  Operation *op = value.getDefiningOp();
  if (!op)
    return isa<func::FuncOp>(value.getParentBlock()->getParentOp());
  auto dim = dyn_cast<memref::DimOp>(op);
  bool isKnown =
      dim ? dim.getConstantIndex() >= 0 &&
                dim.getConstantIndex() < cast<MemRefType>(dim.getSource().getType()).getRank()
          : isa<arith::ConstantOp, arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::IndexCastOp>(op);
  return isKnown && depth < kMaxDepth &&
         llvm::all_of(op->getOperands(), [&](Value operand) { return hostCanCompute(operand, depth + 1); });
}

Value computeOnHost(Emitter &emit, Value value, IRMapping &copies) {
  if (!copies.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      computeOnHost(emit, operand, copies);
    emit.clone(*value.getDefiningOp(), copies);
  }
  return copies.lookup(value);
}

/// The arguments that the kernel writes, if its only other effects are to read and to use memory of its own.
std::optional<SetVector<Value>> writtenArguments(func::FuncOp kernel) {
  SetVector<Value> written;
  for (Operation *op : collect<Operation *>(kernel)) {
    if (auto store = dyn_cast<memref::StoreOp>(op)) {
      if (!store.getMemref().getDefiningOp<memref::AllocaOp>())
        written.insert(store.getMemref());
    } else if (op != kernel && !isa<memref::AllocaOp>(op) &&
               !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() && !isMemoryEffectFree(op) &&
               !hasSingleEffect<MemoryEffects::Read>(op)) {
      return std::nullopt;
    }
  }
  auto isPlain = [&](Value memref) {
    return memref.getParentBlock() == &kernel.front() && asArgument(memref) &&
           edgeOf(cast<MemRefType>(memref.getType())) == Edge::Zero &&
           llvm::all_of(memref.getUsers(), llvm::IsaPred<memref::LoadOp, memref::StoreOp, memref::DimOp>);
  };
  return !written.empty() && llvm::all_of(written, isPlain) ? std::optional(written) : std::nullopt;
}

/// Adds the loops whose counters are this index, counted from the last, of all the accesses.
bool gatherLoops(Value memref, int64_t fromEnd, Family &family) {
  for (Operation *access : memref.getUsers()) {
    if (isa<memref::DimOp>(access))
      continue;
    scf::ForOp loop = scf::getForInductionVarOwner(access->getOperands().take_back(fromEnd + 1)[0]);
    if (!loop || loop.getNumResults() != 0 || loop.getUnsignedCmp() ||
        (!family.empty() && !llvm::equal(family[0]->getOperands(), loop->getOperands())))
      return false;
    family.insert(loop);
  }
  return true;
}

/// Loops in which all that the kernel writes is reached, and whose counters keep their turns apart.
std::optional<Family> findFamily(func::FuncOp kernel, ArrayRef<Value> written, int64_t fromEnd) {
  Family family;
  for (Value memref : written) {
    int64_t rank = cast<MemRefType>(memref.getType()).getRank();
    if (fromEnd >= rank || !gatherLoops(memref, fromEnd, family))
      return std::nullopt;
  }
  auto isInside = [&](Operation *op) {
    return llvm::any_of(family, [&](Operation *loop) { return loop->isProperAncestor(op); });
  };
  auto first = cast<scf::ForOp>(family[0]);
  bool suits = family.size() <= kMostLoops && llvm::none_of(family, isInside) &&
               llvm::all_of(collect<memref::AllocaOp>(kernel), isInside) &&
               getConstantIntValue(first.getStep()).value_or(0) > 0 &&
               hostCanCompute(first.getLowerBound()) && hostCanCompute(first.getUpperBound());
  return suits ? std::optional(family) : std::nullopt;
}

} // namespace

bool makeGridOfRows(Draft &draft) {
  func::FuncOp kernel = draft.function();
  std::optional<SetVector<Value>> written = writtenArguments(kernel);
  KnownValues estimates(draft.host(), kUsualExtent);
  estimates.enter(draft.launches()[0], kernel);
  if (!written || !collect<gpu::GlobalIdOp>(kernel).empty() || !draft.runsOnce() ||
      workIn(kernel, estimates) < kLeastWork)
    return false;

  // Two axes at most, which leaves one for lanes.
  SmallVector<std::array<Value, 3>, 2> axes;
  for (int64_t fromEnd = 0; fromEnd < 4 && axes.size() < 2; ++fromEnd) {
    std::optional<Family> family = findFamily(kernel, written->getArrayRef(), fromEnd);
    if (!family)
      continue;
    auto first = cast<scf::ForOp>((*family)[0]);
    // They must outlive the loops around them, which finding reductions replaces.
    for (Value bound : first->getOperands())
      hoistBefore(kernel.front().findAncestorOpInBlock(*first), bound);
    auto [low, high, step] = axes.emplace_back(
        std::array<Value, 3>{first.getLowerBound(), first.getUpperBound(), first.getStep()});
    for (Operation *loop : *family) {
      Emitter emit(loop);
      Value id = gpu::GlobalIdOp::create(emit, static_cast<gpu::Dimension>(axes.size() - 1));
      spliceBefore(loop, loop->getRegion(0).front(), emit.add(emit.mul(id, step), low));
      loop->erase();
    }
  }
  if (axes.empty() || findReductions(kernel).empty())
    return false;

  for (DispatchOp launch : draft.launches()) {
    Emitter emit(launch);
    IRMapping copies;
    copies.map(kernel.getArguments(), launch.getArguments());
    SmallVector<Value, 3> grid(3, emit.integer(emit.getIndexType(), 1));
    for (auto [extent, bounds] : llvm::zip(grid, axes)) {
      Value low = computeOnHost(emit, bounds[0], copies);
      Value length = emit.sub(emit.maxS(computeOnHost(emit, bounds[1], copies), low), low);
      extent = arith::CeilDivSIOp::create(emit, length, computeOnHost(emit, bounds[2], copies));
    }
    launch.getGridMutable().assign(grid);
    launch.removeWorkgroupAttr();
  }
  draft.adopt();
  draft.makePipeline();
  return true;
}

} // namespace texel
