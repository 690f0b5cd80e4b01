// Brings a copy of a launched kernel into the form that fusion reads.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/host/fusion/Part.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/schedule/CostModel.h"
#include "compiler/passes/source/Inline.h"

namespace texel::fusion {

namespace {

LogicalResult flatten(func::FuncOp body) {
  // The kernel's own lowering will say the same.
  ScopedDiagnosticHandler quiet(body.getContext(), [](mlir::Diagnostic &) { return success(); });
  if (failed(inlineCalls(body, [](func::CallOp, func::FuncOp) { return true; })))
    return failure();
  Lowering lowering(body);
  return lowerLoops(body, lowering);
}

void mergeIds(Part &part) {
  SmallVector<gpu::GlobalIdOp> written = collect<gpu::GlobalIdOp>(*part.body);
  Emitter emit(part.body->getLoc(), OpBuilder::atBlockBegin(&part.body->front()));
  for (unsigned axis = 0; axis < 3; ++axis)
    part.ids[axis] = gpu::GlobalIdOp::create(emit, static_cast<gpu::Dimension>(axis));
  for (gpu::GlobalIdOp id : written)
    replaceOp(id, part.ids[static_cast<size_t>(id.getDimension())]);
}

void inlineConstants(Part &part, const Extents &extents) {
  Emitter emit(part.body->getLoc(), OpBuilder::atBlockBegin(&part.body->front()));
  for (auto [argument, given] : llvm::zip(part.body->getArguments(), part.launch.getArguments())) {
    if (!given.getType().isIntOrIndex())
      continue;
    std::optional<int64_t> constant = getConstantIntValue(given);
    if (Extent extent = extents.of(given); !constant && !extent.source && given.getType().isIndex())
      constant = std::max<int64_t>(extent.number, 0);
    if (constant)
      argument.replaceAllUsesWith(emit.like(given, *constant));
  }
}

bool followsAnId(Value index, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 8;
  Operation *op = depth < kMaxDepth ? index.getDefiningOp() : nullptr;
  return op && (isa<gpu::GlobalIdOp>(op) || llvm::any_of(op->getOperands(), [&](Value operand) {
                  return followsAnId(operand, depth + 1);
                }));
}

/// A window moves with the point in every dimension. A loop that goes along rows is a reduction or a
/// contraction, which later passes must still find.
bool readsWindow(scf::ForOp loop) {
  bool found = false;
  for (memref::LoadOp load : collect<memref::LoadOp>(loop)) {
    size_t moving = llvm::count_if(load.getIndices(), [](Value index) { return followsAnId(index); });
    if (!isa<BlockArgument>(withoutCasts(load.getMemref())) || moving == 0)
      continue;
    if (moving != load.getIndices().size())
      return false;
    found = true;
  }
  return found;
}

/// Spells the bounds as constants, if they are.
bool fixBounds(scf::ForOp loop) {
  Steps steps;
  Emitter emit(loop);
  for (OpOperand &bound : loop->getOpOperands().take_front(3)) {
    std::optional<int64_t> constant = steps.constantOf(bound.get());
    if (!constant || (*constant < 0 && loop.getUnsignedCmp()))
      return false;
    bound.set(emit.like(bound.get(), *constant));
  }
  return true;
}

void unrollWindows(func::FuncOp body) {
  // A loop's bounds may become constant only once the loop around it is unrolled.
  constexpr int kRounds = 3;
  uint64_t size = sizeOf(body);
  for (int round = 0; round < kRounds; ++round)
    for (scf::ForOp loop : collect<scf::ForOp>(body)) {
      if (!readsWindow(loop) || !fixBounds(loop) || !collect<memref::AllocaOp>(loop).empty())
        continue;
      uint64_t trips = tripCount(loop).value_or(kMaxUnrolledTrips + 1);
      if (trips > kMaxUnrolledTrips || size + (trips * sizeOf(loop)) > kUnrollBudget)
        continue;
      size += trips * sizeOf(loop);
      unroll(loop);
    }
}

/// Takes out the tests and remainders that keep an id within a size which the grid has anyway.
class GridTests {
public:
  GridTests(Part &part, const Extents &extents) : part_(part), extents_(extents) {}

  void fold() {
    for (arith::RemUIOp rest : collect<arith::RemUIOp>(*part_.body))
      if (rest.getType().isIndex() && isWithin(rest.getLhs(), rest.getRhs()))
        rest.replaceAllUsesWith(rest.getLhs());
    SmallVector<std::pair<scf::IfOp, bool>> decided;
    for (scf::IfOp branch : collect<scf::IfOp>(*part_.body))
      if (std::optional<bool> holds = decide(branch.getCondition(), 0))
        decided.emplace_back(branch, *holds);
    for (auto [branch, holds] : decided) {
      Region &taken = holds ? branch.getThenRegion() : branch.getElseRegion();
      replaceOp(branch, taken.empty() ? SmallVector<Value>() : spliceBefore(branch, taken.front()));
    }
  }

private:
  /// The host's size that a value of the kernel is.
  std::optional<Extent> extentOf(Value size) {
    Stepped stepped = steps_.of(size);
    if (!stepped.base)
      return Extent{nullptr, stepped.constant};
    auto dim = stepped.base.getDefiningOp<memref::DimOp>();
    auto argument = dyn_cast<BlockArgument>(dim ? withoutCasts(dim.getSource()) : stepped.base);
    if (stepped.constant != 0 || !argument || argument.getOwner() != &part_.body->front())
      return std::nullopt;
    Value given = part_.launch.getArguments()[argument.getArgNumber()];
    if (!dim)
      return given.getType().isIndex() ? std::optional(extents_.of(given)) : std::nullopt;
    int64_t dimension = steps_.constantOf(dim.getIndex()).value_or(-1);
    bool exists = dimension >= 0 && dimension < cast<MemRefType>(given.getType()).getRank();
    return exists ? std::optional(extents_.of(given, dimension)) : std::nullopt;
  }

  bool isWithin(Value index, Value size) {
    Stepped id = steps_.of(index);
    size_t axis = llvm::find(part_.ids, id.base) - part_.ids.begin();
    std::optional<Extent> extent = axis < 3 && id.constant == 0 ? extentOf(size) : std::nullopt;
    return extent && extents_.equal(part_.domain[axis], *extent, part_.assumed);
  }

  std::optional<bool> decide(Value condition, unsigned depth) {
    using enum arith::CmpIPredicate;
    constexpr unsigned kMaxDepth = 4;
    Operation *op = depth < kMaxDepth ? condition.getDefiningOp() : nullptr;
    if (isa_and_present<arith::AndIOp, arith::OrIOp>(op)) {
      std::optional<bool> first = decide(op->getOperand(0), depth + 1);
      return first && first == decide(op->getOperand(1), depth + 1) ? first : std::nullopt;
    }
    std::optional<arith::CmpIPredicate> predicate = op ? integerPredicateOf(op) : std::nullopt;
    if (!predicate || !llvm::is_contained({slt, ult, sge, uge}, *predicate) ||
        !isWithin(op->getOperand(0), op->getOperand(1)))
      return std::nullopt;
    return predicate == slt || predicate == ult;
  }

  Part &part_;
  const Extents &extents_;
  Steps steps_;
};

} // namespace

void dropDeadCode(func::FuncOp kernel) {
  SmallVector<Operation *> all = collect<Operation *>(kernel);
  for (Operation *op : llvm::reverse(all))
    if (op->getNumRegions() == 0 && !isa<gpu::GlobalIdOp>(op) && isOpTriviallyDead(op))
      op->erase();
}

LogicalResult normalize(Part &part, const Extents &extents, bool unrolls) {
  // It stands beside its helpers for as long as it needs them.
  auto body = cast<func::FuncOp>(OpBuilder(part.kernel).clone(*part.kernel));
  body.setName(part.name() + ".part");
  LogicalResult flat = flatten(body);
  body->remove();
  part.body = body;
  if (failed(flat))
    return failure();
  mergeIds(part);
  inlineConstants(part, extents);
  if (unrolls)
    unrollWindows(body);
  // Invocations outside the grid run too, where they have a workgroup to serve.
  if (!part.signature.observesWorkgroup)
    GridTests(part, extents).fold();
  dropDeadCode(body);
  return success();
}

} // namespace texel::fusion
