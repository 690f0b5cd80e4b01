// texel-expand-composites: see Passes.td.
#include "compiler/dialect/Maths.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/BitFields.h"
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/Splice.h"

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

/// The one instruction for the operation, where it has one that its type and flags allow.
Term pixelInstruction(Formula &emit, PixelMaths maths, Type type, Terms in) {
  using enum arith::FastMathFlags;
  if (!getElementTypeOrSelf(type).isF32())
    return {};
  auto spread = [&] { return llvm::map_to_vector<4>(in, [&](Term x) { return in[0].like(x); }); };
  auto core = [&](spv::Op opcode) { return emit.instruction(opcode, type, spread()); };
  auto glsl = [&](GLSLstd450 number) { return emit.glsl(number, spread(), type); };
  auto nothing = [] { return Term(); };
#define TEXEL_PIXEL_MATHS(Name, instruction, needed)                                                         \
  if (maths == PixelMaths::Name && bitEnumContainsAll(emit.flags, needed))                                   \
    return instruction;
#include "compiler/dialect/Maths.def"
  return {};
}

Term pixelFormula(PixelMaths maths, Terms in) {
  switch (maths) {
  case PixelMaths::Mix:
    return in[0] * (1 - in[2]) + in[1] * in[2];
  case PixelMaths::Clamp:
    return clamp(in[0], in[1], in[2]);
  case PixelMaths::Step:
    return select(in[1] < in[0], in[1].like(0), 1);
  case PixelMaths::Smoothstep: {
    Term t = clamp((in[2] - in[0]) / (in[1] - in[0]), 0, 1);
    return (t * t) * (3 - 2 * t);
  }
  case PixelMaths::Fract:
    return in[0] - floor(in[0]);
  case PixelMaths::Dot:
    return dot(in[0], in[1]);
  case PixelMaths::Cross:
    return cross(in[0], in[1]);
  case PixelMaths::Length:
    return sqrt(dot(in[0], in[0]));
  case PixelMaths::Normalize:
    return in[0] / sqrt(dot(in[0], in[0]));
  }
  llvm_unreachable("every row has a case");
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
    return {in[0].lanes() == lanesOf(type) ? fromBits(in[0], getElementTypeOrSelf(type))
                                           : pack(splice(unpack(in[0]), getElementTypeOrSelf(type)))};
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
  if (std::optional<PixelMaths> maths = pixelMathsOf(op)) {
    takeFlags();
    Term instruction = pixelInstruction(emit, *maths, op->getResult(0).getType(), in);
    return {instruction ? instruction : pixelFormula(*maths, in)};
  }
  if (isa<vector::VectorDialect>(op->getDialect())) {
    takeFlags();
    return vectorOperation(emit, op, in);
  }
  if (Term bits = expandBitField(op, in))
    return {bits};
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
  expandAll(kernel, [&](Formula &emit, Operation *op) {
    HelperScope scope(emit);
    Terms results = expand(emit, op, lowering.choices.relaxed);
    // A formula with constants in it says more where it stands.
    if (!results.empty() && !isa<ReverseBitsOp>(op) &&
        llvm::none_of(op->getOperands(), [](Value in) { return matchPattern(in, m_Constant()); }))
      scope.closeFor(op, valuesOf(results),
                     helperFor(op, isa<ExtractBitsOp, InsertBitsOp>(op)
                                       ? "kept within the integer's width"
                                       : "step by step, so that all devices round alike"));
    return results;
  });
  return success();
}

} // namespace texel
