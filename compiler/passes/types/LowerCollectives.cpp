// texel-lower-collectives: see Passes.td.
#include "compiler/dialect/Graphics.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/Uniformity.h"

namespace texel {
namespace {

using Reduction = gpu::AllReduceOperation;

Term combine(Reduction kind, Term a, Term b) {
  // The two enumerations list the same kinds in the same order.
  return combine(static_cast<vector::CombiningKind>(kind), a, b);
}

template <class Op, class... Arguments> Term gpuId(Formula &emit, Arguments... arguments) {
  return emit(emit.cast(Op::create(emit, emit.getIndexType(), arguments..., nullptr), emit.getI32Type()));
}

/// A scalar of any type, after `move` has carried each of its words.
Term asWords(Term x, function_ref<Term(Term)> move) {
  if (x.width() == 32)
    return move(x);
  Term bits = bitsOf(x);
  auto moved = [&](Term part) {
    return convert(move(toWord(part, Sign::Unsigned)), bits.scalar(), Sign::Unsigned);
  };
  return fromBits(x.width() < 32 ? moved(bits) : moved(bits) | (moved(bits >> 32) << 32), x.scalar());
}

Reduction kindOfFold(Operation *op) {
  auto scan = dyn_cast<SubgroupScanOp>(op);
  return scan ? kindOf(scan) : cast<gpu::SubgroupReduceOp>(op).getOp();
}

/// What an exclusive scan gives its first lane.
Term identityOf(Reduction kind, Term like) {
  using enum Reduction;
  if (like.isFloat())
    return like.like(kind == ADD                           ? 0
                     : kind == MUL                         ? 1
                     : kind == MINNUMF || kind == MINIMUMF ? kInfinity
                                                           : -kInfinity);
  int64_t least = APInt::getSignedMinValue(like.width()).getSExtValue();
  return like.like(kind == MUL                    ? 1
                   : kind == AND || kind == MINUI ? -1
                   : kind == MAXSI                ? least
                   : kind == MINSI                ? ~least
                                                  : 0);
}

/// Whether a reduction or a scan in `lane` takes in the value of `other`.
Term takesIn(Operation *op, Term lane, Term other) {
  if (auto scan = dyn_cast<SubgroupScanOp>(op))
    return scan.getExclusive() ? other < lane : other <= lane;
  auto reduction = cast<gpu::SubgroupReduceOp>(op);
  std::optional<uint32_t> cluster = reduction.getClusterSize();
  return equal((other ^ lane) & (cluster ? ~((*cluster - 1) * reduction.getClusterStride()) : 0), 0);
}

/// A reduction or a scan, in the order of the lanes. `read` gives a lane's value, and whether that lane is
/// there.
Term foldLanes(Operation *op, Term own, Term lane, Term count, function_ref<Terms(Term)> read) {
  Formula &emit = own.formula();
  return emit.loop(
      {isa<SubgroupScanOp>(op) ? identityOf(kindOfFold(op), own) : own, emit(emit.boolean(false)),
       emit.word(0)},
      [&](ArrayRef<Term> now) { return now[2] < count; },
      [&](ArrayRef<Term> now) {
        Terms other = read(now[2]);
        Term counts = other[1] & takesIn(op, lane, now[2]);
        Term joined = select(now[1], combine(kindOfFold(op), now[0], other[0]), other[0]);
        return Terms{select(counts, joined, now[0]), now[1] | counts, now[2] + 1};
      })[0];
}

Term foldNatively(Operation *op, Term x, const Target &target) {
  Formula &emit = x.formula();
  auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op);
  auto scan = dyn_cast<SubgroupScanOp>(op);
  bool isExclusive = scan && scan.getExclusive();
  std::optional<uint32_t> cluster = scan ? std::nullopt : reduction.getClusterSize();
  auto reduce = [&](Term word, Reduction kind, std::optional<uint32_t> lanes) {
    return emit(gpu::SubgroupReduceOp::create(emit, word, kind, reduction && reduction.getUniform(), lanes));
  };
  auto fold = [&](Term word, Reduction kind) {
    return scan ? emit(SubgroupScanOp::create(emit, word.type(), stringifyEnum(kind), word, isExclusive))
                : reduce(word, kind, cluster);
  };
  Reduction kind = kindOfFold(op);
  bool clusterWorks =
      !cluster || (reduction.getClusterStride() == 1 && target.has(Capability::GroupNonUniformClustered));
  bool least = kind == Reduction::MINIMUMF || kind == Reduction::MINNUMF;
  if (clusterWorks && x.scalar().isF32() &&
      (least || kind == Reduction::MAXIMUMF || kind == Reduction::MAXNUMF)) {
    // SPIR-V's own leave the result undefined where every lane is NaN. These integers are in the order of the
    // floats, with NaN at the end that wins, or at the one that loses.
    bool nanFirst = kind == Reduction::MINIMUMF || kind == Reduction::MAXNUMF;
    auto reorder = [](Term bits) { return bits ^ (shiftSigned(bits, 31) >> 1); };
    // The very ends are what a scan of no lanes gives.
    int32_t inset = isExclusive ? 1 : 0;
    Term key = fold(select(isNan(x), nanFirst ? INT32_MIN + inset : INT32_MAX - inset, reorder(bitsOf(x))),
                    least ? Reduction::MINSI : Reduction::MAXSI);
    Term result = fromBits(reorder(key), x.scalar());
    return isExclusive ? select(equal(key, least ? INT32_MAX : INT32_MIN), identityOf(kind, x), result)
                       : result;
  }
  // Sign extension keeps the unsigned order too.
  if (clusterWorks && (x.isFloat() ? x.width() == 32 : x.width() <= 32)) {
    Term result = fold(x.isFloat() ? x : toWord(x), kind);
    if (isExclusive && x.width() < 32 && (kind == Reduction::MINSI || kind == Reduction::MAXSI))
      result = combine(kind, result, toWord(identityOf(kind, x)));
    return convert(result, x.scalar());
  }
  Term lane = gpuId<gpu::LaneIdOp>(emit);
  return foldLanes(op, x, lane, gpuId<gpu::SubgroupSizeOp>(emit), [&](Term source) {
    auto share = [&](Term word) {
      return fromBits(reduce(select(equal(lane, source), bitsOf(word), 0), Reduction::OR, {}), word.scalar());
    };
    return Terms{asWords(x, share), unequal(share(emit.word(1)), 0)};
  });
}

Term allOf(Term answers) {
  Term all = answers[0];
  for (int64_t lane = 1; lane < answers.lanes(); ++lane)
    all = all & answers[lane];
  return all;
}

/// Drivers differ on floats, so this compares their bits.
Term equalNatively(Term x) {
  Formula &emit = x.formula();
  auto vote = [&](StringRef kind, Term value) {
    return emit(SubgroupVoteOp::create(emit, emit.getI1Type(), kind, value));
  };
  Term bits = x.isFloat() ? select(equal(x, 0), bitsOf(x).like(0), bitsOf(x)) : x;
  Term same = allOf(eachLane(x.lanes(), [&](int64_t lane) {
    Term low = vote("equal", toWord(bits[lane], Sign::Unsigned));
    return x.width() > 32 ? low & vote("equal", toWord(bits[lane] >> 32)) : low;
  }));
  // Where one lane has a NaN, either all have it or the bits differ.
  return x.isFloat() ? same & allOf(~isNan(x)) : same;
}

/// Whether SPIR-V has it as it stands, whatever the kernel's types.
bool isOneInstruction(Operation *op) {
  auto vote = dyn_cast<SubgroupVoteOp>(op);
  return op->getNumOperands() == 0 || isa<SubgroupBallotOp>(op) || (vote && kindOf(vote) != Vote::Equal);
}

Terms lowerNatively(Formula &emit, Operation *op, const Target &target) {
  Terms in = emit.termsOf(op->getOperands());
  Term x = in[0];
  if (isa<gpu::SubgroupReduceOp, SubgroupScanOp>(op))
    return {eachLane(x.lanes(), [&](int64_t lane) { return foldNatively(op, x[lane], target); })};
  if (isa<SubgroupVoteOp>(op))
    return {equalNatively(x)};
  Terms results(1);
  auto swap = dyn_cast<QuadSwapOp>(op);
  auto move = [&](Term word) {
    if (swap && !target.has(Capability::GroupNonUniformQuad))
      return emit(gpu::ShuffleOp::create(emit, word.value(), emit.word(distanceOf(swap)).value(),
                                         gpuId<gpu::SubgroupSizeOp>(emit).value(), gpu::ShuffleMode::XOR)
                      .getShuffleResult());
    in[0] = word;
    return (results = emit.remake(op, in, word.type()))[0];
  };
  Term moved = eachLane(x.lanes(), [&](int64_t lane) { return asWords(x[lane], move); });
  results[0] = moved;
  return results;
}

std::optional<Capability> capabilityFor(Operation *op) {
  if (isa<gpu::SubgroupReduceOp, SubgroupScanOp>(op))
    return Capability::GroupNonUniformArithmetic;
  if (isa<SubgroupBallotOp>(op))
    return Capability::GroupNonUniformBallot;
  if (isa<SubgroupVoteOp>(op))
    return Capability::GroupNonUniformVote;
  if (isa<QuadSwapOp>(op))
    return Capability::GroupNonUniformQuad;
  if (isa<gpu::ShuffleOp>(op))
    return Capability::GroupNonUniformShuffle;
  if (isa<gpu::SubgroupBroadcastOp>(op))
    return op->getNumOperands() == 1 ? Capability::GroupNonUniformBallot : Capability::GroupNonUniformShuffle;
  if (isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp, gpu::NumSubgroupsOp, SubgroupElectOp>(op))
    return Capability::GroupNonUniform;
  return std::nullopt;
}

/// The lanes from the first of a cluster to the first of the next.
uint64_t spanOf(Operation *op) {
  auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op);
  return reduction ? uint64_t{reduction.getClusterSize().value_or(0)} * reduction.getClusterStride() : 0;
}

/// Passes values between the invocations of a workgroup.
class Exchange {
public:
  Exchange(func::FuncOp kernel, const Lowering &lowering)
      : kernel_(kernel), size_(lowering.kernel.shader.workgroup), count_(size_[0] * size_[1] * size_[2]),
        subgroup_(lowering.target.subgroupSize) {}

  LogicalResult allReduce(gpu::AllReduceOp op) {
    if (!op.getOp() && !op.getBody().hasOneBlock())
      return op.emitOpError("needs a body of one block; use scf.if or arith.select for its branches");
    Formula emit(op);
    HelperScope scope(emit);
    Term id = invocation(emit);
    Value slots = publish(emit(op.getValue()), id);
    emit.loop(
        emit.word(1), [&](ArrayRef<Term> step) { return step[0] < count_; },
        [&](ArrayRef<Term> step) {
          Term partner = named(id + named(step[0], "stride"), "partner");
          emit.when(equal(id & (2 * step[0] - 1), 0) & (partner < count_), [&] {
            Terms pair = {emit.load(slots, id), emit.load(slots, partner)};
            emit.store(op.getOp() ? combine(*op.getOp(), pair[0], pair[1])
                                  : emit.absorb(op.getBody().front(), pair)[0],
                       slots, id);
            return Terms();
          });
          gpu::BarrierOp::create(emit);
          return Terms{step[0] * 2};
        });
    Term total = emit.load(slots, emit.word(0));
    gpu::BarrierOp::create(emit);
    scope.close(total.value(), helperFor(op, "as a tree in workgroup memory"));
    replaceOp(op, total.value());
    return success();
  }

  Terms playSubgroup(Formula &emit, Operation *op) {
    Term id = invocation(emit);
    Term lane = named(id % subgroup_, "lane");
    if (isa<SubgroupElectOp>(op))
      return {equal(lane, 0)};
    if (op->getNumOperands() == 0) {
      Term value = isa<gpu::LaneIdOp>(op)         ? lane
                   : isa<gpu::SubgroupIdOp>(op)   ? id / subgroup_
                   : isa<gpu::SubgroupSizeOp>(op) ? emit.word(subgroup_)
                                                  : emit.word(llvm::divideCeil(count_, subgroup_));
      return {emit(emit.cast(value, emit.getIndexType()))};
    }
    Terms in = emit.termsOf(op->getOperands());
    Value slots = publish(in[0], id);
    auto read = [&](Term source) {
      Term there = below(source, subgroup_) & (id - lane + source < count_);
      return Terms{emit.load(slots, select(there, id - lane + source, id)), there};
    };
    Terms results;
    if (isa<gpu::SubgroupReduceOp, SubgroupScanOp>(op)) {
      results = {foldLanes(op, in[0], lane, emit.word(subgroup_), read)};
    } else if (isa<SubgroupBallotOp>(op)) {
      results = {eachLane(4, [&](int64_t word) { return ballotWord(emit, 32 * word, read); })};
    } else if (auto vote = dyn_cast<SubgroupVoteOp>(op)) {
      results = {poll(kindOf(vote), in[0], read)};
    } else if (auto swap = dyn_cast<QuadSwapOp>(op)) {
      results = {read(lane ^ distanceOf(swap))[0]};
    } else if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op)) {
      gpu::ShuffleMode mode = shuffle.getMode();
      Term source = mode == gpu::ShuffleMode::XOR    ? lane ^ in[1]
                    : mode == gpu::ShuffleMode::UP   ? lane - in[1]
                    : mode == gpu::ShuffleMode::DOWN ? lane + in[1]
                                                     : in[1];
      Term valid = below(lane, in[2]) & below(source, in[2]);
      results = {read(select(valid, source, lane))[0], valid};
    } else {
      results = {read(in.size() > 1 ? in[1] : emit.word(0))[0]};
    }
    gpu::BarrierOp::create(emit);
    return results;
  }

private:
  using Reader = function_ref<Terms(Term)>;

  Term ballotWord(Formula &emit, uint32_t first, Reader read) const {
    if (first >= subgroup_)
      return emit.word(0);
    return emit.loop(
        {emit.word(0), emit.word(0)},
        [&](ArrayRef<Term> now) { return now[1] < std::min(subgroup_ - first, 32U); },
        [&](ArrayRef<Term> now) {
          Terms other = read(now[1] + first);
          return Terms{now[0] | select(other[0] & other[1], emit.word(1) << now[1], 0), now[1] + 1};
        })[0];
  }

  /// A lane that is not there gives the asking one's own value, which changes no vote.
  Term poll(Vote kind, Term own, Reader read) const {
    Formula &emit = own.formula();
    return emit.loop(
        {emit(emit.boolean(kind != Vote::Any)), emit.word(0)},
        [&](ArrayRef<Term> now) { return now[1] < subgroup_; },
        [&](ArrayRef<Term> now) {
          Term other = read(now[1])[0];
          Term says = kind == Vote::Equal ? allOf(equal(other, own)) : other;
          return Terms{kind == Vote::Any ? now[0] | says : now[0] & says, now[1] + 1};
        })[0];
  }

  Term invocation(Formula &emit) const {
    auto along = [&](gpu::Dimension axis) { return gpuId<gpu::ThreadIdOp>(emit, axis); };
    return named((along(gpu::Dimension::z) * size_[1] + along(gpu::Dimension::y)) * size_[0] +
                     along(gpu::Dimension::x),
                 "invocation");
  }

  /// Workgroup memory that holds every invocation's value. A barrier must follow its last use.
  Value publish(Term value, Term id) {
    Formula &emit = value.formula();
    Value &slots = slots_[value.type()];
    if (!slots) {
      Emitter top(emit.getLoc(), OpBuilder::atBlockBegin(&kernel_.front()));
      slots =
          memref::AllocOp::create(top, MemRefType::get({count_}, value.type(), AffineMap(),
                                                       spaceAttribute(top.getContext(), Space::Workgroup)));
    }
    emit.store(value, named(slots, "exchange"), id);
    gpu::BarrierOp::create(emit);
    return slots;
  }

  func::FuncOp kernel_;
  Dim3 size_;
  uint32_t count_;
  uint32_t subgroup_;
  DenseMap<Type, Value> slots_;
};

LogicalResult checkTogether(func::FuncOp kernel, ArrayRef<Operation *> ops, Operation *lacking,
                            const Target &target) {
  Uniformity uniformity(kernel);
  for (Operation *op : ops)
    if (meetsSubgroup(op) && !uniformity.allReach(op))
      return op->emitOpError() << "cannot be emulated where invocations may have diverged, and the target '"
                               << target.name << "' lacks " << nameOf(*capabilityFor(lacking))
                               << "; move it out of the branch or loop, or choose a target that has it";
  return success();
}

} // namespace

LogicalResult lowerCollectives(func::FuncOp kernel, Lowering &lowering) {
  Exchange exchange(kernel, lowering);
  SmallVector<gpu::AllReduceOp> reductions;
  SmallVector<Operation *> ops;
  Operation *lacking = nullptr;
  Operation *shuffled = nullptr;
  kernel.walk([&](Operation *op) {
    if (auto reduction = dyn_cast<gpu::AllReduceOp>(op))
      reductions.push_back(reduction);
    std::optional<Capability> needed = capabilityFor(op);
    if (needed)
      ops.push_back(op);
    if (needed && !lowering.target.has(*needed)) {
      if (isa<QuadSwapOp>(op) && lowering.target.has(Capability::GroupNonUniformShuffle))
        shuffled = op;
      else if (!lacking || !meetsSubgroup(lacking))
        lacking = op;
    }
    if (spanOf(op) > lowering.target.subgroupSize)
      lowering.note(NoteTopic::Result, op->getLoc(),
                    cat("this cluster spans ", spanOf(op),
                        " lanes, so its result is undefined on the target's ", "subgroups of ",
                        lowering.target.subgroupSize));
  });
  // An instrument may end a loop early in any invocation, but only in a run that fails. A shader that pauses
  // emulates what the shown one does not, so nothing has checked it yet.
  if (lacking && (lowering.run.instruments == Instruments{} || lowering.run.instruments.pauseLoops) &&
      failed(checkTogether(kernel, ops, lacking, lowering.target)))
    return failure();
  for (gpu::AllReduceOp reduction : reductions)
    if (failed(exchange.allReduce(reduction)))
      return failure();

  if (!lacking) {
    if (shuffled && failed(lowering.emulate(shuffled->getLoc(), "texel.quad_swap", "GroupNonUniformQuad",
                                            "it is a shuffle")))
      return failure();
    for (Operation *op : ops) {
      Formula emit(op);
      if (isOneInstruction(op))
        continue;
      HelperScope scope(emit);
      SmallVector<Value, 4> results = valuesOf(lowerNatively(emit, op, lowering.target));
      scope.close(results, helperFor(op, "by the instructions that the subgroups have"));
      replaceOp(op, results);
    }
    return success();
  }

  std::string missing(nameOf(*capabilityFor(lacking)));
  if (failed(lowering.emulate(
          lacking->getLoc(), lacking->getName().getStringRef().str(), missing,
          cat("workgroup memory stands in for subgroups of ", lowering.target.subgroupSize))))
    return failure();
  for (Operation *op : ops) {
    Formula emit(op);
    HelperScope scope(emit);
    SmallVector<Value, 4> results = valuesOf(exchange.playSubgroup(emit, op));
    scope.close(results, helperFor(op, "with workgroup memory in the place of subgroups"));
    replaceOp(op, results);
  }
  return success();
}

} // namespace texel
