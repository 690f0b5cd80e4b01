// texel-emulate-wide-integers: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/Retyper.h"
#include "compiler/passes/types/WordPair.h"

namespace texel {
namespace {

Term compare(arith::CmpIPredicate predicate, WordPair a, WordPair b) {
  using enum arith::CmpIPredicate;
  if (predicate == eq || predicate == ne)
    return predicate == eq ? equal(a, b) : ~equal(a, b);
  Sign sign = llvm::is_contained({slt, sle, sgt, sge}, predicate) ? Sign::Signed : Sign::Unsigned;
  Term strict = llvm::is_contained({slt, ult, sge, uge}, predicate) ? less(a, b, sign) : less(b, a, sign);
  return llvm::is_contained({slt, ult, sgt, ugt}, predicate) ? strict : ~strict;
}

std::optional<WordPair> arithmetic(Operation *op, WordPair a, WordPair b) {
  if (isa<arith::AddIOp>(op))
    return a + b;
  if (isa<arith::SubIOp>(op))
    return a - b;
  if (isa<arith::MulIOp>(op))
    return a * b;
  if (isa<arith::DivUIOp>(op))
    return a / b;
  if (isa<arith::RemUIOp>(op))
    return a % b;
  if (isa<arith::DivSIOp>(op))
    return divideSigned(a, b);
  if (isa<arith::AndIOp>(op))
    return WordPair{a.low & b.low, a.high & b.high};
  if (isa<arith::OrIOp>(op))
    return WordPair{a.low | b.low, a.high | b.high};
  if (isa<arith::XOrIOp>(op))
    return WordPair{a.low ^ b.low, a.high ^ b.high};
  if (isa<arith::ShLIOp>(op))
    return a << b.low;
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op))
    return shiftRight(a, b.low, isa<arith::ShRSIOp>(op) ? Sign::Signed : Sign::Unsigned);
  if (isa<arith::MinSIOp, arith::MinUIOp>(op))
    return select(less(a, b, isa<arith::MinSIOp>(op) ? Sign::Signed : Sign::Unsigned), a, b);
  if (isa<arith::MaxSIOp, arith::MaxUIOp>(op))
    return select(less(a, b, isa<arith::MaxSIOp>(op) ? Sign::Signed : Sign::Unsigned), b, a);
  return std::nullopt;
}

/// The conversions to i64.
std::optional<WordPair> widen(Formula &emit, Operation *op, Term in) {
  if (isa<arith::ExtSIOp>(op))
    return WordPair{toWord(in), shiftSigned(toWord(in), 31)};
  if (isa<arith::ExtUIOp>(op)) {
    Term low = toWord(in, Sign::Unsigned);
    return WordPair{low, low.like(0)};
  }
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return fromFloat(in);
  if (!isa<arith::BitcastOp>(op))
    return std::nullopt;
  Terms words;
  for (Term lane : unpack(in))
    words.push_back(emit.instruction(spv::Op::OpBitcast, withLanes(emit.getI32Type(), 2), lane));
  return WordPair{eachLane(in.lanes(), [&](int64_t lane) { return words[lane][0]; }),
                  eachLane(in.lanes(), [&](int64_t lane) { return words[lane][1]; })};
}

/// The conversions from i64.
std::optional<Terms> narrow(Formula &emit, Operation *op, WordPair in) {
  Type to = getElementTypeOrSelf(op->getResult(0));
  if (isa<arith::TruncIOp>(op))
    return Terms{convert(in.low, to)};
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return Terms{toFloat(in, to, isa<arith::SIToFPOp>(op) ? Sign::Signed : Sign::Unsigned)};
  if (!isa<arith::BitcastOp>(op))
    return std::nullopt;
  if (!to.isF64())
    return Terms{in.low, in.high};
  return Terms{eachLane(in.low.lanes(), [&](int64_t lane) {
    return emit.instruction(spv::Op::OpBitcast, to, pack({in.low[lane], in.high[lane]}));
  })};
}

class WideRetyper final : public Retyper {
public:
  using Retyper::Retyper;

private:
  SmallVector<Type, 2> partsOf(Type scalar) const override {
    return SmallVector<Type, 2>(scalar.isInteger(64) ? 2 : 0, IntegerType::get(scalar.getContext(), 32));
  }

  LogicalResult announce(Operation *op, Type /*scalar*/) override {
    return lowering().emulate(op->getLoc(), "i64 arithmetic", "Int64", "computed in pairs of 32-bit words");
  }

  std::optional<Terms> rewrite(Formula &emit, Operation *op, ArrayRef<Term> in) override {
    HelperScope scope(emit);
    std::optional<Terms> results = inWords(emit, op, in);
    if (results && !in.empty()) {
      HelperText text = helperFor(op, "which the target lacks: in pairs of words");
      if (results->size() == 2) {
        text.name += "_";
        // Shifts and masks that only move words about are better without names.
        std::string name =
            nameOr(op->getResult(0),
                   isa<arith::ExtUIOp, arith::ShLIOp, arith::ShRUIOp, arith::OrIOp>(op) ? "" : "wide");
        for (size_t i = 0; i < 2 && !name.empty(); ++i)
          nameValue((*results)[i], name + (i == 0 ? "_low" : "_high"));
      }
      scope.close(valuesOf(*results), text);
    }
    return results;
  }

  std::optional<Terms> inWords(Formula &emit, Operation *op, ArrayRef<Term> in) {
    if (!isa<arith::ArithDialect>(op->getDialect()))
      return std::nullopt;
    if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
      auto word = [&](unsigned position) {
        return mapConstant(emit, constant, convertTypes(op->getResultTypes())[0], [&](Attribute lane) {
          return emit.getIntegerAttr(emit.getI32Type(),
                                     cast<IntegerAttr>(lane).getValue().extractBits(32, position));
        });
      };
      return Terms{word(0), word(32)};
    }
    if (in.size() == 2)
      return narrow(emit, op, {in[0], in[1]});
    if (auto comparison = dyn_cast<arith::CmpIOp>(op))
      return Terms{compare(comparison.getPredicate(), {in[0], in[1]}, {in[2], in[3]})};
    std::optional<WordPair> result =
        in.size() == 1 ? widen(emit, op, in[0]) : arithmetic(op, {in[0], in[1]}, {in[2], in[3]});
    return result ? std::optional(Terms{result->low, result->high}) : std::nullopt;
  }
};

} // namespace

LogicalResult emulateWideIntegers(func::FuncOp kernel, Lowering &lowering) {
  if (lowering.target.has(Capability::Int64))
    return success();
  for (scf::ForOp loop : collect<scf::ForOp>(kernel))
    if (loop.getInductionVar().getType().isInteger(64))
      toWhile(loop);
  return WideRetyper(lowering).run(kernel);
}

} // namespace texel
