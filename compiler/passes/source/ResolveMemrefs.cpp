// texel-resolve-memrefs: see Passes.td.
#include "compiler/passes/source/ResolveMemrefs.h"

#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace texel {
namespace {

constexpr size_t kMaxCandidates = 64;

/// An operand, and a value that control flow hands it on to.
struct Flow {
  OpOperand *from;
  Value to;
};

SmallVector<Flow> memrefFlows(func::FuncOp kernel) {
  SmallVector<Flow> flows;
  auto connect = [&](MutableArrayRef<OpOperand> operands, ValueRange values) {
    for (auto [operand, value] : llvm::zip(operands, values))
      if (isa<MemRefType>(value.getType()))
        flows.push_back({&operand, value});
  };
  kernel.walk([&](Operation *op) {
    Operation *parent = op->getParentOp();
    if (isa<arith::SelectOp>(op)) {
      connect(op->getOpOperands().drop_front(), {op->getResult(0), op->getResult(0)});
    } else if (isa<scf::ConditionOp>(op)) {
      connect(op->getOpOperands().drop_front(), parent->getResults());
      connect(op->getOpOperands().drop_front(), parent->getRegion(1).getArguments());
    } else if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
      connect(loop.getInitsMutable(), loop.getRegionIterArgs());
      connect(*loop.getYieldedValuesMutable(), loop.getRegionIterArgs());
      if (isa<scf::ForOp>(op)) {
        connect(loop.getInitsMutable(), op->getResults());
        connect(*loop.getYieldedValuesMutable(), op->getResults());
      }
    } else if (isa<scf::YieldOp>(op) && isa<scf::IfOp>(parent)) {
      connect(op->getOpOperands(), parent->getResults());
    }
  });
  return flows;
}

/// Repeats each use of `chosen`, which is `candidates[number]`, for every candidate.
void distribute(Value chosen, Value number, ArrayRef<Value> candidates) {
  while (!chosen.use_empty()) {
    Operation *user = *chosen.user_begin();
    Emitter emit(user);
    auto copyFor = [&](Value candidate) {
      Operation *copy = emit.clone(*user);
      copy->replaceUsesOfWith(chosen, candidate);
      return copy;
    };
    if (llvm::any_of(user->getResultTypes(), llvm::IsaPred<MemRefType>)) {
      SmallVector<Operation *> copies = llvm::map_to_vector(candidates, copyFor);
      // The numbers of memref.extract_strided_metadata.
      for (OpResult result : user->getResults().drop_front()) {
        Value picked = copies[0]->getResult(result.getResultNumber());
        for (size_t i = 1; i < copies.size(); ++i)
          picked = emit.select(emit.compare(arith::CmpIPredicate::eq, number, emit.i32(i)),
                               copies[i]->getResult(result.getResultNumber()), picked);
        result.replaceAllUsesWith(picked);
      }
      distribute(user->getResult(0), number,
                 llvm::map_to_vector(copies, [](Operation *copy) -> Value { return copy->getResult(0); }));
      user->erase();
      continue;
    }
    std::function<ValueRange(size_t)> branchFrom = [&](size_t first) -> ValueRange {
      if (first + 1 == candidates.size())
        return copyFor(candidates[first])->getResults();
      Value matches = emit.compare(arith::CmpIPredicate::eq, number, emit.i32(first));
      auto branch = scf::IfOp::create(emit, user->getResultTypes(), matches, false, false);
      OpBuilder::InsertionGuard restore(emit);
      emit.createBlock(&branch.getThenRegion());
      scf::YieldOp::create(emit, copyFor(candidates[first])->getResults());
      emit.createBlock(&branch.getElseRegion());
      scf::YieldOp::create(emit, branchFrom(first + 1));
      return branch.getResults();
    };
    replaceOp(user, branchFrom(0));
  }
}

Operation *ownerOf(Value value) {
  return value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
}

/// Moves a candidate to the top of the kernel, where every use can see it.
bool moveToTop(func::FuncOp kernel, Value value, Operation *top, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (!op || depth > kMaxCandidates)
    return ownerOf(value) == kernel;
  if (op->getBlock() == top->getBlock() && op->isBeforeInBlock(top))
    return true;
  if (op->getNumRegions() != 0 || (isa<arith::SelectOp>(op) && isa<MemRefType>(value.getType())) ||
      !(isPure(op) || isa<memref::AllocaOp, memref::AllocOp>(op)) ||
      !llvm::all_of(op->getOperands(),
                    [&](Value operand) { return moveToTop(kernel, operand, top, depth + 1); }))
    return false;
  op->moveBefore(top);
  return true;
}

} // namespace

LogicalResult numberMemrefs(func::FuncOp kernel, ChoiceRewriter rewrite) {
  SmallVector<Flow> flows = memrefFlows(kernel);
  if (flows.empty())
    return success();
  SetVector<Value> carried;
  llvm::EquivalenceClasses<Value> families;
  for (const Flow &flow : flows) {
    carried.insert(flow.to);
    families.insert(flow.to);
  }
  DenseMap<OpOperand *, Value> firstTarget;
  for (const Flow &flow : flows)
    families.unionSets(carried.contains(flow.from->get())
                           ? flow.from->get()
                           : firstTarget.try_emplace(flow.from, flow.to).first->second,
                       flow.to);

  Emitter emit(&kernel.front().front());
  Value unknown = emit.i32(0);
  DenseMap<Value, SetVector<Value>> candidates;
  SmallVector<std::pair<OpOperand *, size_t>> numbers;
  for (const Flow &flow : flows) {
    Value source = flow.from->get();
    if (carried.contains(source))
      continue;
    SetVector<Value> &family = candidates[families.getLeaderValue(flow.to)];
    // Lifting branches leaves poison on the paths where a value is never used.
    bool poison = source.getDefiningOp<ub::PoisonOp>() != nullptr;
    if (!poison && (!moveToTop(kernel, source, unknown.getDefiningOp()) ||
                    (family.insert(source), family.size() > kMaxCandidates)))
      return ownerOf(flow.to)->emitError(
          "this chooses at run time between views that are made along the way; carry "
          "their offsets instead, and take the view afterwards");
    numbers.emplace_back(flow.from, poison ? 0 : llvm::find(family, source) - family.begin());
  }
  for (auto [operand, number] : numbers)
    operand->set(Emitter(operand->getOwner()).i32(number));

  DenseSet<OpOperand *> handedOn;
  for (const Flow &flow : flows)
    handedOn.insert(flow.from);
  // Stand-ins keep the old type for the accesses while the values themselves become numbers.
  SmallVector<UnrealizedConversionCastOp> standIns;
  for (Value value : carried) {
    if (candidates[families.getLeaderValue(value)].empty())
      return ownerOf(value)->emitError("this memref is never given a value");
    emit.setInsertionPointAfterValue(value);
    auto standIn = UnrealizedConversionCastOp::create(emit, value.getType(), value);
    value.replaceUsesWithIf(standIn.getResult(0), [&](OpOperand &use) {
      return use.getOwner() != standIn && !handedOn.contains(&use);
    });
    value.setType(emit.getI32Type());
    standIns.push_back(standIn);
  }
  for (UnrealizedConversionCastOp standIn : standIns) {
    Value number = standIn.getOperand(0);
    rewrite(standIn.getResult(0), number, candidates[families.getLeaderValue(number)].getArrayRef());
    standIn.erase();
  }
  return success();
}

LogicalResult resolveMemrefs(func::FuncOp kernel, Lowering &) { return numberMemrefs(kernel, distribute); }

} // namespace texel
