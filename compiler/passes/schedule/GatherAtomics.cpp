// texel-gather-atomics: see Passes.td.
#include "compiler/passes/schedule/GatherAtomics.h"

#include "compiler/dialect/Graphics.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"
#include "compiler/passes/types/Formula.h"

namespace texel {
namespace {

using enum arith::AtomicRMWKind;

/// A larger table would leave room for few workgroups at a time.
constexpr int64_t kMaxTableBytes = 32 << 10;
/// The elements that a table has of a line whose length is not known.
constexpr int64_t kUsualElements = 256;
/// As many copies of a table as a subgroup has lanes leave no two of them to contend.
constexpr int64_t kMaxCopies = 32;

bool isUnused(Value value) {
  return llvm::all_of(value.getUses(), [](OpOperand &use) {
    auto branch = dyn_cast<scf::IfOp>(use.getOwner()->getParentOp());
    return branch && isa<scf::YieldOp>(use.getOwner()) && isUnused(branch.getResult(use.getOperandNumber()));
  });
}

/// An argument that a kernel touches only by atomics of one kind, and of whose values it sees nothing. So
/// their terms may be joined in any groups, and reach it at any time.
struct Tally {
  BlockArgument memref;
  arith::AtomicRMWKind kind;
  Type element;
  /// An estimate.
  std::optional<int64_t> elements;

  int64_t bytes() const { return element.getIntOrFloatBitWidth() / 8; }
  bool fitsTable() const { return elements && *elements > 0 && *elements * bytes() <= kMaxTableBytes; }
};

SmallVector<Tally> talliesOf(func::FuncOp kernel, const Lowering &lowering) {
  SmallVector<Tally> tallies;
  bool hasWide = lowering.target.has(Capability::Int64Atomics) && lowering.target.sharedInt64Atomics;
  for (BlockArgument memref : kernel.getArguments()) {
    auto first = memref.use_empty() ? nullptr : dyn_cast<memref::AtomicRMWOp>(*memref.user_begin());
    auto isAlike = [&](Operation *user) {
      auto atomic = dyn_cast<memref::AtomicRMWOp>(user);
      return atomic && atomic.getKind() == first.getKind() && atomic.getMemref() == memref &&
             isUnused(atomic);
    };
    if (!first || first.getKind() == assign || !llvm::all_of(memref.getUsers(), isAlike) ||
        llvm::any_of(std::array{attr::kCoherent, attr::kVolatile, attr::kRole},
                     [&](StringRef name) { return hasAttribute(memref, name); }))
      continue;
    unsigned width = first.getType().getIntOrFloatBitWidth();
    if (width != 32 && (width != 64 || !hasWide))
      continue;
    Tally &tally = tallies.emplace_back(Tally{memref, first.getKind(), first.getType()});
    if (std::optional<Shape> shape = lowering.knownShape(memref))
      tally.elements = elementCount(*shape);
    else if (first.getIndices().size() == 1)
      tally.elements = kUsualElements;
  }
  return tallies;
}

Term identityOf(Formula &emit, const Tally &tally, const Lowering &lowering) {
  arith::AtomicRMWKind kind = tally.kind;
  if (kind == addf)
    return emit(emit.real(tally.element, -0.0));
  // Their identity is a NaN.
  if (lowering.choices.relaxed && (kind == maxnumf || kind == minnumf))
    kind = kind == maxnumf ? maximumf : minimumf;
  return emit(arith::getIdentityValue(kind, tally.element, emit, emit.getLoc()));
}

Term extentAlong(Formula &emit, Value memref, unsigned dimension) {
  return emit(extentOf(emit, emit.getLoc(), memref, dimension));
}

/// The place of an atomic's element in row-major order.
Term placeOf(Formula &emit, memref::AtomicRMWOp atomic) {
  Term place = emit.word(0);
  for (auto [dimension, index] : llvm::enumerate(atomic.getIndices()))
    place = (place * extentAlong(emit, atomic.getMemref(), dimension)) + emit.pinned(index);
  return place;
}

void eraseAtomic(memref::AtomicRMWOp atomic) { replaceOp(atomic, Emitter(atomic).zero(atomic.getType())); }

/// The lanes that aim at the subgroup's lowest element leave one atomic between them.
void gatherInSubgroup(memref::AtomicRMWOp atomic, const Tally &tally, const Lowering &lowering) {
  using Reduction = gpu::AllReduceOperation;
  static const std::map<arith::AtomicRMWKind, Reduction> kReductions = {
      {addf, Reduction::ADD},        {addi, Reduction::ADD},          {mulf, Reduction::MUL},
      {muli, Reduction::MUL},        {andi, Reduction::AND},          {ori, Reduction::OR},
      {xori, Reduction::XOR},        {mins, Reduction::MINSI},        {maxs, Reduction::MAXSI},
      {minu, Reduction::MINUI},      {maxu, Reduction::MAXUI},        {minnumf, Reduction::MINNUMF},
      {maxnumf, Reduction::MAXNUMF}, {minimumf, Reduction::MINIMUMF}, {maximumf, Reduction::MAXIMUMF}};
  Formula emit(atomic);
  auto reduce = [&](Term value, Reduction kind) {
    return emit(gpu::SubgroupReduceOp::create(emit, value, kind, false));
  };
  Term place = placeOf(emit, atomic);
  Term lane = emit.pinned(gpu::LaneIdOp::create(emit, emit.getIndexType(), nullptr));
  Term joins = named(equal(place, reduce(place, Reduction::MINUI)), "joins");
  Term term = emit(atomic.getValue());
  Term total = reduce(select(joins, term, identityOf(emit, tally, lowering)), kReductions.at(tally.kind));
  Term leads = equal(lane, reduce(select(joins, lane, -1), Reduction::MINUI));
  atomic.getValueMutable().assign(select(joins, total, term));
  emit.guard(atomic, leads | ~joins);
}

/// Whether neighbouring invocations surely aim at different elements.
bool followsX(memref::AtomicRMWOp atomic) {
  return llvm::any_of(atomic.getIndices(), [](Value index) {
    auto cast = index.getDefiningOp<arith::IndexCastOp>();
    return cast && llvm::any_of(Linear::of(cast.getIn()).terms, [](const Linear::Term &term) {
             auto source = term.value.getDefiningOp<arith::IndexCastOp>();
             Operation *id = source ? source.getIn().getDefiningOp() : nullptr;
             return isa_and_present<gpu::GlobalIdOp, gpu::ThreadIdOp>(id) &&
                    id->getAttrOfType<gpu::DimensionAttr>("dimension").getValue() == gpu::Dimension::x;
           });
  });
}

/// A tally's first elements in workgroup memory. The copies of one element lie side by side.
class Table {
public:
  Table(func::FuncOp kernel, const Tally &tally, int64_t copies, Location location, const Lowering &lowering)
      : tally_(tally), copies_(copies), emit_(location, OpBuilder::atBlockBegin(&kernel.front())) {
    Dim3 size = Launch::of(kernel).size();
    invocations_ = int64_t{size[0]} * size[1] * size[2];
    memory_ = memref::AllocOp::create(
        emit_, MemRefType::get({*tally.elements * copies}, tally.element, MemRefLayoutAttrInterface(),
                               spaceAttribute(kernel.getContext(), Space::Workgroup)));
    nameValue(memory_, argumentName(tally.memref) + "_table");
    invocation_ = emit_.word(0);
    for (unsigned axis = 3; axis-- > 0;)
      if (size[axis] > 1)
        invocation_ = (invocation_ * size[axis]) + emit_(idAlong<gpu::ThreadIdOp>(emit_, axis));
    nameValue(invocation_, "invocation");
    identity_ = identityOf(emit_, tally, lowering);
    shareOut(*tally.elements * copies,
             [&](Term slot) { StoreOp::create(emit_, identity_, memory_, slot.value(), false); });
    gpu::BarrierOp::create(emit_);
  }

  void divert(memref::AtomicRMWOp atomic) {
    emit_.setInsertionPoint(atomic);
    Term place = placeOf(emit_, atomic);
    Term slot = (place * copies_) + (invocation_ % copies_);
    auto gathered = memref::AtomicRMWOp::create(emit_, tally_.kind, atomic.getValue(), memory_,
                                                emit_.indices(memory_, slot));
    if (atomic.getMemRefType().hasStaticShape())
      return eraseAtomic(atomic);
    emit_.setInsertionPoint(gathered);
    Term isHeld = below(place, *tally_.elements);
    Term isNotHeld = ~isHeld;
    emit_.guard(gathered, isHeld);
    Emitter(atomic).guard(atomic, isNotHeld);
  }

  void flushBefore(Operation *end) {
    emit_.setInsertionPoint(end);
    gpu::BarrierOp::create(emit_);
    shareOut(*tally_.elements, [&](Term place) {
      Term total;
      for (int64_t copy = 0; copy < copies_; ++copy) {
        // Neighbours start at different copies, which lie in different banks.
        Term slot = (place * copies_) + (((place * copies_ / kMaxCopies) + copy) % copies_);
        Term part = emit_(LoadOp::create(emit_, memory_, slot.value()));
        total = total ? combine(tally_.kind, total, part) : part;
      }
      emit_.when(unequal(bitsOf(named(total, "total")), bitsOf(identity_)), [&] {
        memref::AtomicRMWOp::create(emit_, tally_.kind, total, tally_.memref, indicesAt(place));
        return Terms();
      });
    });
  }

private:
  /// Has the workgroup visit each number under `count` once.
  void shareOut(int64_t count, function_ref<void(Term)> visit) {
    auto loop = scf::ForOp::create(emit_, emit_.i32(0), emit_.i32(count), emit_.i32(invocations_));
    OpBuilder::InsertionGuard restore(emit_);
    emit_.setInsertionPointToStart(loop.getBody());
    Term number = named(emit_(named(loop.getInductionVar(), "first")) + invocation_, "slot");
    emit_.when(count % invocations_ == 0 ? emit_(emit_.boolean(true)) : below(number, count), [&] {
      visit(number);
      return Terms();
    });
  }

  SmallVector<Value> indicesAt(Term place) {
    SmallVector<Value> indices(cast<MemRefType>(tally_.memref.getType()).getRank());
    for (size_t dimension = indices.size(); dimension-- > 0;) {
      Term extent = extentAlong(emit_, tally_.memref, dimension);
      indices[dimension] = emit_.cast(dimension == 0 ? place : place % extent, emit_.getIndexType());
      place = place / extent;
    }
    return indices;
  }

  const Tally &tally_;
  int64_t copies_;
  Formula emit_;
  int64_t invocations_ = 1;
  Value memory_;
  Term invocation_;
  Term identity_;
};

/// What the kernel's own workgroup memory, and what later passes may add for it, leaves free.
int64_t freeSharedBytes(func::FuncOp kernel, const Lowering &lowering) {
  int64_t bytes = lowering.target.limits.sharedBytes;
  kernel.walk([&](Operation *op) {
    if (isa<gpu::AllReduceOp>(op) || meetsSubgroup(op))
      bytes = 0;
    auto type =
        isa<memref::AllocOp, memref::AllocaOp>(op) ? cast<MemRefType>(op->getResult(0).getType()) : nullptr;
    if (type && spaceOf(type) == Space::Workgroup) {
      ElementType element = *elementTypeOf(type.getElementType());
      bytes -= llvm::alignTo(
          type.getNumElements() * std::max(element.laneBytes(), 4U) * llvm::PowerOf2Ceil(element.lanes), 32);
    }
  });
  return bytes;
}

} // namespace

bool hasTableOfAtomics(func::FuncOp kernel, const Lowering &lowering) {
  return llvm::any_of(talliesOf(kernel, lowering), [](const Tally &tally) { return tally.fitsTable(); });
}

LogicalResult gatherAtomics(func::FuncOp kernel, Lowering &lowering) {
  // Invocations that have paused apart cannot meet in a subgroup.
  if (lowering.choices.opt != OptLevel::Speed || lowering.run.instruments.pauseLoops)
    return success();
  Launch launch = Launch::of(kernel);
  int64_t invocations = int64_t{launch.size()[0]} * launch.size()[1] * launch.size()[2];
  int64_t points = invocations * launch.points();
  int64_t freeBytes = freeSharedBytes(kernel, lowering);
  const Target &target = lowering.target;
  bool hasSubgroups = target.processor != Processor::Unknown && !launch.observesWorkgroup &&
                      target.has(Capability::GroupNonUniformArithmetic) &&
                      invocations % target.subgroupSize == 0;
  SmallVector<Tally> tallies = invocations > 1 ? talliesOf(kernel, lowering) : SmallVector<Tally>();
  for (const Tally &tally : tallies) {
    auto atomics = llvm::map_to_vector(tally.memref.getUsers(), llvm::CastTo<memref::AtomicRMWOp>);
    // Clearing and flushing a table must cost little beside the atomics that it takes.
    int64_t copies = 0;
    if (tally.fitsTable() && *tally.elements <= 4 * points)
      copies = llvm::bit_floor<uint64_t>(
          std::clamp<int64_t>(std::min(freeBytes, kMaxTableBytes) / (*tally.elements * tally.bytes()), 0,
                              std::clamp<int64_t>(points / 4 / *tally.elements, 1, kMaxCopies)));
    Location location = atomics.back().getLoc();
    std::string name = cat("the atomics on '", argumentName(tally.memref), "' gather in ");
    if (hasSubgroups && copies < 4 && tally.bytes() == 4 && !llvm::all_of(atomics, followsX)) {
      for (memref::AtomicRMWOp atomic : atomics)
        gatherInSubgroup(atomic, tally, lowering);
      lowering.note(NoteTopic::Schedule, location, name + "each subgroup");
    }
    if (copies == 0)
      continue;
    freeBytes -= llvm::alignTo(copies * *tally.elements * tally.bytes(), 32);
    Table table(kernel, tally, copies, location, lowering);
    for (memref::AtomicRMWOp atomic : atomics)
      table.divert(atomic);
    table.flushBefore(kernel.front().getTerminator());
    lowering.note(NoteTopic::Schedule, location, name + "workgroup memory");
  }
  return tallies.empty() ? success() : simplify(kernel, lowering);
}

} // namespace texel
