// texel-hoist-guards: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"
#include "compiler/passes/schedule/CostModel.h"

namespace texel {
namespace {

/// Past this size a second copy costs more in the instruction cache and the driver than guards do.
constexpr uint64_t kMaxCopiedOperations = 30'000;

class Hoister {
public:
  Hoister(func::FuncOp kernel, scf::IfOp guard) : launch_(Launch::of(kernel)), guard_(guard), emit_(guard) {}

  void visit(Operation *op, const RangeFacts &facts, const Lowering &lowering) {
    if (!guard_->isProperAncestor(op))
      return;
    if (auto test = op->getNumResults() == 1 ? asRangeTest(op->getResult(0)) : std::nullopt;
        test && testsGrid(op))
      demand(test->first, test->second, facts);
    if (!isa<LoadOp, StoreOp>(op))
      return;
    auto load = dyn_cast<LoadOp>(op);
    Value memref = load ? load.getMemref() : cast<StoreOp>(op).getMemref();
    if (!asArgument(memref) || (load && load.getLevel()))
      return;
    ValueRange indices = load ? load.getIndices() : cast<StoreOp>(op).getIndices();
    for (auto [dimension, index] : llvm::enumerate(indices)) {
      Clamp clamp = Clamp::of(index);
      if (clamp.extent)
        demand(clamp.index, clamp.extent, facts);
      if (!needsNoGuard(op, lowering) &&
          (!load || dimension + 1 != indices.size() || !isNarrowHalo(load, index)))
        demand(clamp.index, extentOf(emit_, emit_.getLoc(), memref, dimension), facts);
    }
  }

  /// Returns whether there was anything to hoist.
  bool finish() {
    for (auto &[extent, bounds] : pending_)
      if (isInvariant(bounds.low) && isInvariant(bounds.high) && include(spans_, extent, bounds.low) &&
          include(spans_, extent, bounds.high) && !bounds.low.hasTermsOf(bounds.high))
        ordered_.push_back(bounds);
    if (spans_.empty())
      return false;
    for (const Bounds &bounds : ordered_) {
      Value low = bounds.low.emit(emit_);
      interior_ =
          emit_.both(interior_, emit_.compare(arith::CmpIPredicate::sle, low, bounds.high.emit(emit_)));
    }
    for (Span &span : spans_)
      for (int32_t end : {span.low, span.high}) {
        span.form.constant = end;
        interior_ = emit_.both(interior_, emit_.inRange(span.form.emit(emit_), span.extent));
      }
    SmallVector<int32_t> alignedRows = requireAlignedRows();
    Block *body = guard_.thenBlock();
    emit_.createBlock(&guard_.getThenRegion());
    auto versions = scf::IfOp::create(emit_, TypeRange(), named(interior_, "in_interior"), false, false);
    if (!alignedRows.empty())
      versions->setAttr(attr::kAlignedRows, emit_.getDenseI32ArrayAttr(alignedRows));
    scf::YieldOp::create(emit_);
    versions.getThenRegion().getBlocks().splice(versions.getThenRegion().end(),
                                                guard_.getThenRegion().getBlocks(), body);
    IRMapping values;
    versions.getThenRegion().cloneInto(&versions.getElseRegion(), values);
    return true;
  }

private:
  /// A column or two beside a wide block are cheaper to clamp everywhere, once for all rows, than to send the
  /// image's side workgroups down the slow path.
  bool isNarrowHalo(LoadOp load, Value column) const {
    auto width = static_cast<int32_t>(launch_.block[0]);
    int32_t step = Linear::of(column).constant;
    return width % 4 == 0 && load.getEdge() == Edge::Clamp &&
           bufferedBytes(asArgument(load.getMemref())) == 4 &&
           ((step >= -2 && step < 0) || (step >= width && step < width + 2));
  }

  /// texel-widen can serve a block of four columns only where a buffer's rows start on 16 bytes.
  SmallVector<int32_t> requireAlignedRows() {
    SmallVector<int32_t> pairs;
    for (BlockArgument argument : guard_->getBlock()->getArguments()) {
      auto type = dyn_cast<MemRefType>(argument.getType());
      if (launch_.block[0] % 4 != 0 || !type || type.getRank() < 2 ||
          !type.isDynamicDim(type.getRank() - 1) || bufferedBytes(argument) != 4)
        continue;
      Value rest = emit_.bitAnd(extentOf(emit_, emit_.getLoc(), argument, type.getRank() - 1), emit_.i32(3));
      interior_ = emit_.both(interior_, emit_.compare(arith::CmpIPredicate::eq, rest, emit_.i32(0)));
      pairs.append({static_cast<int32_t>(argument.getArgNumber()), static_cast<int32_t>(type.getRank() - 1)});
    }
    return pairs;
  }

  /// The tests that texel-map-grid made for a block's points, and fusion for edge rules; the user's own may
  /// well be false in the interior.
  bool testsGrid(Operation *test) {
    return test->hasAttr(attr::kTestsEdge) || unlabelled(test->getLoc()) == unlabelled(guard_.getLoc());
  }

  bool isInvariant(const Linear &form) {
    return llvm::all_of(form.terms,
                        [&](const Linear::Term &term) { return hoistBefore(guard_, term.value); });
  }

  void demand(Value index, Value extent, const RangeFacts &facts) {
    if (facts.proves(index, extent))
      return;
    Bounds bounds = Bounds::of(index, launch_);
    // A constant index that is not proven may be out of range everywhere.
    if (bounds.low.terms.empty() || bounds.high.terms.empty())
      return;
    // Hoisting moves operations out from under the walk, so it waits until the walk is over.
    pending_.push_back({extent, bounds});
  }

  Launch launch_;
  scf::IfOp guard_;
  Emitter emit_;
  SmallVector<std::pair<Value, Bounds>, 0> pending_;
  SmallVector<Span, 8> spans_;
  /// Windows of a size known only at run time, which must not have wrapped around.
  SmallVector<Bounds, 0> ordered_;
  Value interior_;
};

} // namespace

LogicalResult hoistGuards(func::FuncOp kernel, Lowering &lowering) {
  if (!wantsHoisting(lowering) || sizeOf(kernel) > kMaxCopiedOperations)
    return success();
  for (scf::IfOp guard : llvm::to_vector(kernel.getOps<scf::IfOp>())) {
    if (!guard->hasAttr(attr::kInGrid))
      continue;
    Hoister hoister(kernel, guard);
    RangeFacts::walk(kernel,
                     [&](Operation *op, const RangeFacts &facts) { hoister.visit(op, facts, lowering); });
    if (hoister.finish())
      lowering.note(NoteTopic::Schedule, kernel.getLoc(),
                    "blocks in the interior run a copy of the kernel with no range guards");
  }
  return success();
}

} // namespace texel
