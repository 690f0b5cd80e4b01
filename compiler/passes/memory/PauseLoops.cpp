// texel-pause-loops: see Passes.td.
//
// The places where an invocation can pause are the heads of loops and the barriers, numbered from 1 in the
// order of the text. One variable, `at`, says what it is doing:
//
//   0: running      k: on its way back to place k      -k: paused at place k, and on its way out
//
// The loops and branches around places are the skeleton, which runs whatever `at` is, and leads to place k.
// Each stretch of other work runs only while `at` is 0. A value that outlives its stretch lives in a
// variable, and all variables are restored when a dispatch begins and saved when the invocation pauses.
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/memory/Iterations.h"
#include "compiler/passes/memory/Reporter.h"
#include "compiler/passes/memory/Scratch.h"
#include "compiler/passes/types/Formula.h"

namespace texel {
namespace {

/// The `at` of an invocation that has ended: a place that it never finds.
constexpr int64_t kEnded = INT32_MAX;
/// An allocation of at most this many elements stays in registers, and is saved like a variable.
constexpr int64_t kMaxCopiedElements = 4;

/// The numbers of the places in an operation, its own first.
struct Places {
  int64_t first = 0;
  int64_t count = 0;
  /// What one iteration adds to the driver's count. It passes once through a loop that no invocation enters.
  int64_t iterations = 0;
};

class Pauser {
public:
  Pauser(func::FuncOp kernel, Lowering &lowering)
      : kernel_(kernel), sites_(lowering.kernel.shader.sites), firstSite_(std::ssize(sites_)),
        start_(&kernel.front().front()) {}

  void run() {
    Formula top(start_);
    top.setLoc(kernel_.getLoc());
    // What comes before this runs in every dispatch.
    start_ = top.i32(0).getDefiningOp();
    top.setInsertionPoint(start_);
    at_ = allocate(top.getI32Type());
    left_ = allocate(top.getI32Type());
    again_ = allocate(top.getI1Type());
    write(top, left_, top.load(scratchBuffer(kernel_), top.word(scratch::kIterations)));
    // The host moves the flag here between dispatches. While any invocation is in a loop, barriers hold.
    released_ = top.load(flatReport(kernel_), top.word(report::kWasPaused)) >= 0;

    number(kernel_.front());
    hoistInvariants(kernel_.front());
    rebuild(kernel_.front(), start_->getNextNode());
    for (scf::IfOp stretch : stretches_)
      demoteEscaping(stretch);
    keepState();
  }

private:
  Value allocate(Type element, int64_t count = 1) {
    Emitter emit(kernel_.getLoc(), OpBuilder::atBlockBegin(&kernel_.front()));
    return memref::AllocaOp::create(
        emit,
        MemRefType::get({count}, element, AffineMap(), spaceAttribute(emit.getContext(), Space::Function)));
  }
  static Term read(Formula &emit, Value variable) { return emit.load(variable, emit.word(0)); }
  static void write(Formula &emit, Value variable, Term value) { emit.store(value, variable, emit.word(0)); }

  /// Finds the skeleton; returns the iterations that one pass through the block adds to the driver's count.
  int64_t number(Block &block) {
    int64_t iterations = 0;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      Places places{.first = std::ssize(sites_) - firstSite_ + 1};
      if (isa<scf::ForOp, scf::WhileOp, gpu::BarrierOp>(op)) {
        Operation *loop = isa<gpu::BarrierOp>(op) ? op.getParentOfType<LoopLikeOpInterface>() : &op;
        sites_.push_back({ReportKind::LoopCut, locate((loop ? suspectAround(loop) : &op)->getLoc())});
        places.iterations = 1;
      }
      for (Region &region : op.getRegions())
        if (isa<scf::SCFDialect>(op.getDialect()) && !region.empty())
          places.iterations += number(region.front());
      iterations += places.iterations + static_cast<int64_t>(hiddenIterations(&op));
      places.count = std::ssize(sites_) - firstSite_ + 1 - places.first;
      if (places.count != 0)
        skeleton_[&op] = places;
    }
    return iterations;
  }

  bool isInvariant(Operation *op) const {
    if (isa<memref::AllocaOp, memref::AllocOp>(op))
      return true;
    auto load = dyn_cast<memref::LoadOp>(op);
    if (load && hasAttribute(asArgument(load.getMemref()), attr::kField))
      return true;
    return op->getNumRegions() == 0 && !op->hasTrait<OpTrait::IsTerminator>() && isPure(op) &&
           llvm::all_of(op->getOperands(),
                        [&](Value operand) { return invariant_.contains(operand.getDefiningOp()); });
  }

  /// What depends only on ids and fields is computed afresh in each dispatch, and need not be saved.
  void hoistInvariants(Block &block) {
    Block::iterator first = &block == start_->getBlock() ? std::next(start_->getIterator()) : block.begin();
    for (Operation &op : llvm::make_early_inc_range(llvm::make_range(first, block.end()))) {
      if (isInvariant(&op)) {
        op.moveBefore(start_);
        invariant_.insert(&op);
      }
      for (Region &region : op.getRegions())
        if (skeleton_.contains(&op) && !region.empty())
          hoistInvariants(region.front());
    }
  }

  /// Has each use of `value` read `variable` instead, but for those inside `except`.
  static void readInstead(Value value, Value variable, Operation *except = nullptr) {
    for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
      if (except && except->isProperAncestor(use.getOwner()))
        continue;
      Formula emit(use.getOwner());
      use.set(read(emit, variable));
    }
  }

  SmallVector<Value> variablesFor(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return allocate(value.getType()); });
  }

  /// Writes an operation's operands to variables, and takes them from it.
  static void assignOperands(Operation *op, ValueRange variables, ValueRange old = {}) {
    Formula emit(op);
    // One of them may be the old value of another, which must be read first.
    for (auto [value, variable] : llvm::zip(old, variables))
      readInstead(value, variable);
    for (auto [variable, value] : llvm::zip(variables, op->getOperands()))
      write(emit, variable, emit(value));
    op->setOperands({});
  }

  /// The same branch with its results in variables.
  Operation *withoutResults(scf::IfOp branch) {
    SmallVector<Value> variables = variablesFor(branch.getResults());
    Emitter emit(branch);
    auto plain = scf::IfOp::create(emit, TypeRange(), branch.getCondition(), false, false);
    for (auto [from, to] : llvm::zip(branch->getRegions(), plain->getRegions())) {
      to.takeBody(from);
      if (!to.empty())
        assignOperands(to.front().getTerminator(), variables);
    }
    for (auto [result, variable] : llvm::zip(branch.getResults(), variables))
      readInstead(result, variable);
    branch.erase();
    return plain;
  }

  /// A loop that carries only whether to go on, and whose body is the old test, then the old body if the test
  /// held. Its uses of what the test forwards are mended by demoteEscaping.
  Operation *withoutCarriedValues(scf::WhileOp loop, const Places &places) {
    SmallVector<Value> variables = variablesFor(loop.getInits());
    scf::ConditionOp test = loop.getConditionOp();
    for (auto [forwarded, argument, result] :
         llvm::zip(test.getArgs(), loop.getAfterArguments(), loop.getResults())) {
      argument.replaceAllUsesWith(forwarded);
      result.replaceAllUsesWith(forwarded);
    }
    loop.getAfterBody()->eraseArguments(0, loop.getNumResults());
    assignOperands(loop, variables);
    assignOperands(loop.getYieldOp(), variables, loop.getBeforeArguments());

    Formula emit(test);
    auto body = scf::IfOp::create(emit, TypeRange(), test.getCondition(), false, false);
    body.getThenRegion().takeBody(loop.getAfter());
    if (places.count > 1)
      skeleton_[body] = {};
    write(emit, again_, emit(test.getCondition()));

    emit.setInsertionPoint(loop);
    Value unset = emit.boolean(false);
    emit.loop(
        emit(unset), [](ArrayRef<Term> go) { return go[0]; }, [](ArrayRef<Term> go) { return Terms(go); });
    auto plain = cast<scf::WhileOp>(loop->getPrevNode());
    spliceBefore(plain.getYieldOp(), *loop.getBeforeBody());
    loop.erase();
    return plain;
  }

  void makePausable(scf::WhileOp loop, const Places &places) {
    Formula emit(loop);
    Term at = read(emit, at_);
    loop->setOperands({(equal(at, 0) | below(at - places.first, places.count)).value()});

    emit.setInsertionPointToStart(loop.getAfterBody());
    at = read(emit, at_);
    Term left = read(emit, left_);
    Term here = equal(at, 0) | equal(at, places.first);
    write(emit, at_, select(here, select(left > 0, emit.word(0), emit.word(-places.first)), at));
    write(emit, left_, select(here, left - places.iterations, left));

    emit.setInsertionPoint(loop.getYieldOp());
    loop.getYieldOp()->setOperands({(read(emit, again_) & equal(read(emit, at_), 0)).value()});
  }

  void makePausable(gpu::BarrierOp barrier, int64_t place) {
    Formula emit(barrier);
    Term at = read(emit, at_);
    Term waits = select(emit(released_), emit.word(0), emit.word(-place));
    write(emit, at_, select(equal(at, 0), emit.word(-place), select(equal(at, place), waits, at)));
    barrier.erase();
  }

  /// Puts the operations from `first` up to `end` under a test that the invocation is running.
  void wrapStretch(Operation *first, Operation *end) {
    if (first == end)
      return;
    Formula emit(first);
    auto stretch = scf::IfOp::create(emit, equal(read(emit, at_), 0), false);
    stretch.thenBlock()->getOperations().splice(stretch.thenBlock()->begin(),
                                                end->getBlock()->getOperations(), first->getIterator(),
                                                end->getIterator());
    stretches_.push_back(stretch);
  }

  /// Rebuilds the skeleton in a block, from `first` on.
  void rebuild(Block &block, Operation *first) {
    Operation *before = first->getPrevNode();
    SmallVector<std::pair<Operation *, Places>> bones;
    for (Operation &op : llvm::make_early_inc_range(llvm::make_range(first->getIterator(), block.end()))) {
      if (!skeleton_.contains(&op))
        continue;
      Places places = skeleton_.lookup(&op);
      skeleton_.erase(&op);
      Operation *bone = isa<scf::ForOp>(op) ? toWhile(cast<scf::ForOp>(op)) : &op;
      if (auto loop = dyn_cast<scf::WhileOp>(bone))
        bone = withoutCarriedValues(loop, places);
      else if (auto branch = dyn_cast<scf::IfOp>(bone))
        bone = withoutResults(branch);
      bones.emplace_back(bone, places);
    }
    auto next = [&] { return before ? before->getNextNode() : &block.front(); };
    for (auto [bone, places] : bones) {
      wrapStretch(next(), bone);
      before = bone;
    }
    wrapStretch(next(), block.getTerminator());
    for (auto [bone, places] : bones) {
      if (auto barrier = dyn_cast<gpu::BarrierOp>(bone)) {
        makePausable(barrier, places.first);
      } else if (auto loop = dyn_cast<scf::WhileOp>(bone)) {
        rebuild(*loop.getAfterBody(), &loop.getAfterBody()->front());
        makePausable(loop, places);
      } else {
        for (Region &region : bone->getRegions())
          if (!region.empty())
            rebuild(region.front(), &region.front().front());
      }
    }
  }

  /// Backwards, as copies of an operation make uses of the values before it.
  void demoteEscaping(scf::IfOp stretch) {
    auto escapes = [&](OpOperand &use) { return !stretch->isProperAncestor(use.getOwner()); };
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*stretch.thenBlock())))
      for (Value value : op.getResults()) {
        if (value.getType().isIndex()) {
          // Memory holds no index, and each is a cast.
          for (OpOperand &use : llvm::make_early_inc_range(value.getUses()))
            if (escapes(use))
              use.set(Emitter(use.getOwner()).clone(op)->getResult(0));
        } else if (llvm::any_of(value.getUses(), escapes)) {
          Value variable = allocate(value.getType());
          readInstead(value, variable, stretch);
          Formula emit(stretch.thenYield());
          write(emit, variable, emit(value));
        }
      }
  }

  static void copy(Formula &emit, Value from, Value to) {
    for (int64_t i = 0; i < cast<MemRefType>(from.getType()).getNumElements(); ++i)
      emit.store(emit.load(from, emit.word(i)), to, emit.word(i));
  }

  void keepState() {
    Formula restore(start_);
    SmallVector<std::pair<Value, Value>> saved;
    for (Operation *op : llvm::filter_to_vector(collect<Operation *>(kernel_),
                                                llvm::IsaPred<memref::AllocaOp, memref::AllocOp>)) {
      Value memory = op->getResult(0);
      auto type = cast<MemRefType>(memory.getType());
      if (memory == left_ || memory == again_)
        continue;
      if (spaceOf(type) != Space::Workgroup && type.getNumElements() <= kMaxCopiedElements) {
        Value twin = allocate(type.getElementType(), type.getNumElements());
        copy(restore, twin, memory);
        saved.emplace_back(memory, twin);
        op = twin.getDefiningOp();
      }
      op->setAttr(attr::kKept, restore.getUnitAttr());
    }

    Formula emit(kernel_.front().getTerminator());
    emit.setLoc(kernel_.getLoc());
    Term at = read(emit, at_);
    write(emit, at_, select(at < 0, -at, emit.word(kEnded)));
    for (auto [memory, twin] : saved)
      copy(emit, memory, twin);
    emit.when(at < 0, [&] {
      Term inLoop =
          select(read(emit, left_) > 0, emit.word(0), emit.word(static_cast<int32_t>(report::kPausedInLoop)));
      raiseReportWord(emit, kernel_, report::kPaused, (firstSite_ - at) | inLoop);
      return Terms();
    });
  }

  func::FuncOp kernel_;
  std::vector<ReportSite> &sites_;
  /// The site of place 1; the other places' follow it.
  int64_t firstSite_;
  Operation *start_;
  DenseMap<Operation *, Places> skeleton_;
  DenseSet<Operation *> invariant_;
  SmallVector<scf::IfOp> stretches_;
  Value at_;
  /// The iterations that this dispatch may still run.
  Value left_;
  /// The verdict of the test of the loop whose iteration has just ended.
  Value again_;
  Value released_;
};

} // namespace

LogicalResult pauseLoops(func::FuncOp kernel, Lowering &lowering) {
  if (!lowering.run.instruments.pauseLoops)
    return success();
  Pauser(kernel, lowering).run();
  lowering.kernel.shader.pauses = true;
  return success();
}

} // namespace texel
