// texel-expand-composites: see Passes.td.
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/types/Passes.h"

namespace texel {
namespace {

Term reduce(vector::CombiningKind kind, ArrayRef<Term> terms) {
  Term result = terms[0];
  for (Term term : terms.drop_front())
    result = combine(kind, result, term);
  return result;
}

Term dot(Term x, Term y) { return reduce(vector::CombiningKind::ADD, unpack(x * y)); }

Term cross(Term x, Term y) {
  return eachLane(3, [&](int64_t lane) {
    int64_t next = (lane + 1) % 3;
    int64_t last = (lane + 2) % 3;
    return x[next] * y[last] - x[last] * y[next];
  });
}

/// Drivers fuse the sums of products, and rearrange the other formulas.
Term pixelInstruction(Formula &emit, Operation *op, Terms in) {
  Type type = op->getResult(0).getType();
  if (!getElementTypeOrSelf(type).isF32() || !bitEnumContainsAll(emit.flags, arith::FastMathFlags::contract))
    return {};
  if (isa<DotOp>(op))
    return emit.instruction(spv::Op::OpDot, type, in);
  if (isa<CrossOp, LengthOp>(op))
    return emit.glsl(isa<CrossOp>(op) ? GLSLstd450Cross : GLSLstd450Length, in, type);
  if (!bitEnumContainsAll(emit.flags, arith::FastMathFlags::reassoc))
    return {};
  if (isa<MixOp>(op))
    return emit.glsl(GLSLstd450FMix, {in[0], in[1], in[0].like(in[2])});
  if (isa<FractOp, NormalizeOp>(op))
    return emit.glsl(isa<FractOp>(op) ? GLSLstd450Fract : GLSLstd450Normalize, in);
  return {};
}

Term pixelMaths(Formula &emit, Operation *op, Terms in) {
  if (Term instruction = pixelInstruction(emit, op, in))
    return instruction;
  if (isa<MixOp>(op))
    return in[0] * (1 - in[2]) + in[1] * in[2];
  if (isa<ClampOp>(op))
    return clamp(in[0], in[1], in[2]);
  if (isa<StepOp>(op))
    return select(in[1] < in[0], in[1].like(0), 1);
  if (isa<SmoothstepOp>(op)) {
    Term t = clamp((in[2] - in[0]) / (in[1] - in[0]), 0, 1);
    return (t * t) * (3 - 2 * t);
  }
  if (isa<FractOp>(op))
    return in[0] - floor(in[0]);
  if (isa<DotOp>(op))
    return dot(in[0], in[1]);
  if (isa<CrossOp>(op))
    return cross(in[0], in[1]);
  Term length = sqrt(dot(in[0], in[0]));
  return isa<LengthOp>(op) ? length : in[0] / length;
}

/// Lane 0 holds the lowest bits.
Term splice(Term source, Type result) {
  Type scalar = getElementTypeOrSelf(result);
  if (source.lanes() == lanesOf(result))
    return fromBits(source, scalar);
  int64_t from = source.width();
  int64_t to = scalar.getIntOrFloatBitWidth();
  Type integer = source.formula().getIntegerType(to);
  Term bits = bitsOf(source);
  auto lane = [&](int64_t index) {
    Terms pieces;
    for (int64_t piece = index * to / from; piece * from < (index + 1) * to; ++piece) {
      int64_t position = piece * from - index * to;
      pieces.push_back(position < 0 ? convert(bits[piece] >> -position, integer, Sign::Unsigned)
                                    : convert(bits[piece], integer, Sign::Unsigned) << position);
    }
    return reduce(vector::CombiningKind::OR, pieces);
  };
  return fromBits(eachLane(lanesOf(result), lane), scalar);
}

int64_t firstOf(ArrayAttr numbers) { return numbers.empty() ? 0 : cast<IntegerAttr>(numbers[0]).getInt(); }

Terms vectorOperation(Formula &emit, Operation *op, Terms in) {
  Type type = op->getResult(0).getType();
  if (auto reduction = dyn_cast<vector::ReductionOp>(op)) {
    Terms terms(in.begin() + 1, in.end());
    terms.append(unpack(in[0]));
    return {reduce(reduction.getKind(), terms)};
  }
  if (isa<vector::FMAOp>(op))
    return {emit.make<math::FmaOp>(in[0], in[1], in[2])};
  if (isa<vector::ToElementsOp>(op))
    return unpack(in[0]);
  if (isa<vector::BitCastOp>(op))
    return {splice(in[0], type)};
  if (isa<vector::StepOp>(op))
    return {eachLane(lanesOf(type),
                     [&](int64_t lane) { return emit(emit.integer(getElementTypeOrSelf(type), lane)); })};
  if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op))
    return {pack(ArrayRef<Term>(unpack(in[0])).slice(firstOf(slice.getOffsets()), lanesOf(type)))};
  if (auto slice = dyn_cast<vector::InsertStridedSliceOp>(op)) {
    Terms lanes = unpack(in[1]);
    llvm::copy(unpack(in[0]), lanes.begin() + firstOf(slice.getOffsets()));
    return {pack(lanes)};
  }
  if (isa<vector::ExtractOp>(op) && in.size() == 2)
    return {laneAt(in[0], emit.pinned(in[1]))};
  if (isa<vector::InsertOp>(op) && in.size() == 3) {
    Term position = emit.pinned(in[2]);
    return {eachLane(lanesOf(type),
                     [&](int64_t lane) { return select(equal(position, lane), in[0], in[1][lane]); })};
  }
  return {};
}

Terms expand(Formula &emit, Operation *op, bool relaxed) {
  Terms in = emit.termsOf(op->getOperands());
  auto takeFlags = [&] {
    auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
    emit.flags = relaxed ? arith::FastMathFlags::fast : flags ? flags.getValue() : arith::FastMathFlags::none;
  };
  if (isa<MixOp, ClampOp, StepOp, SmoothstepOp, FractOp, DotOp, CrossOp, LengthOp, NormalizeOp>(op)) {
    takeFlags();
    return {pixelMaths(emit, op, in)};
  }
  if (isa<vector::VectorDialect>(op->getDialect())) {
    takeFlags();
    return vectorOperation(emit, op, in);
  }
  if (isa<math::SincosOp>(op)) {
    takeFlags();
    return {emit.make<math::SinOp>(in[0]), emit.make<math::CosOp>(in[0])};
  }
  if (isa<math::IsNormalOp>(op)) {
    const llvm::fltSemantics &semantics = cast<FloatType>(in[0].scalar()).getFloatSemantics();
    Term size = abs(in[0]);
    // The first test keeps zero out where --relaxed has turned an f64's bound into zero.
    return {(size > 0) & (size >= APFloat::getSmallestNormalized(semantics).convertToDouble()) &
            (size < kInfinity)};
  }
  if (auto truncate = dyn_cast<arith::TruncFOp>(op); truncate && truncate.getRoundingmode()) {
    Type narrow = getElementTypeOrSelf(truncate.getType());
    arith::RoundingMode mode = *truncate.getRoundingmode();
    return {
        convert(mode == arith::RoundingMode::to_nearest_even ? in[0] : roundTo(in[0], narrow, mode), narrow)};
  }
  if (isa<ub::PoisonOp>(op))
    return {emit(emit.zero(op->getResult(0).getType()))};
  return {};
}

} // namespace

LogicalResult expandComposites(func::FuncOp kernel, Lowering &lowering) {
  expandAll(kernel, [&](Formula &emit, Operation *op) { return expand(emit, op, lowering.choices.relaxed); });
  return success();
}

} // namespace texel
