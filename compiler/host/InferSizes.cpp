// texel-infer-sizes: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Parse.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Lowering.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace texel {
namespace {

/// A constant, plus multiples of the dynamic extents of the program's arguments.
struct Sum {
  int64_t constant = 0;
  /// By argument and dimension.
  std::map<std::pair<uint32_t, uint32_t>, int64_t> factors;
};
/// Nothing stands for a size that is no such sum.
using Size = std::optional<Sum>;

/// a + factor * b, while all numbers stay within an index.
Size addMultiple(Size a, int64_t factor, const Size &b) {
  auto fits = [](int64_t number) { return llvm::isInt<32>(number); };
  if (!a || !b || !fits(factor) || !fits(b->constant))
    return std::nullopt;
  a->constant += factor * b->constant;
  for (auto [extent, times] : b->factors)
    a->factors[extent] += factor * times;
  if (!fits(a->constant) || !llvm::all_of(llvm::make_second_range(a->factors), fits))
    return std::nullopt;
  std::erase_if(a->factors, [](const auto &term) { return term.second == 0; });
  return a;
}

Size multiply(const Size &a, const Size &b) {
  if (a && a->factors.empty())
    return addMultiple(Sum{}, a->constant, b);
  return b && b->factors.empty() ? addMultiple(Sum{}, b->constant, a) : std::nullopt;
}

/// `operands` are the dimensions, then the symbols.
Size evaluate(AffineExpr expression, unsigned dimensions, ArrayRef<Size> operands) {
  if (auto number = dyn_cast<AffineConstantExpr>(expression))
    return Sum{number.getValue()};
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return operands[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return operands[dimensions + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Size a = evaluate(binary.getLHS(), dimensions, operands);
  Size b = evaluate(binary.getRHS(), dimensions, operands);
  return binary.getKind() == AffineExprKind::Add   ? addMultiple(a, 1, b)
         : binary.getKind() == AffineExprKind::Mul ? multiply(a, b)
                                                   : std::nullopt;
}

/// A window that starts before the first element, or on an image with an edge rule, is meant to reach
/// outside.
bool staysInRange(Value memref, AffineExpr index, unsigned loops) {
  if (isa<AffineConstantExpr>(index) || !index.isPureAffine() ||
      viewOf(cast<MemRefType>(memref.getType())).getEdge())
    return false;
  Size first = evaluate(index, loops, SmallVector<Size>(loops, Sum{}));
  return first && first->constant >= 0;
}

class SizeFinder {
public:
  std::vector<SizeRule> run(func::FuncOp host) {
    host.walk([&](Operation *op) {
      if (auto structured = dyn_cast<linalg::LinalgOp>(op); structured && structured.hasPureBufferSemantics())
        visit(structured);
      else if (auto copy = dyn_cast<memref::CopyOp>(op))
        for (unsigned dimension = 0; dimension < cast<MemRefType>(copy.getSource().getType()).getRank();
             ++dimension)
          require(op,
                  addMultiple(extent(copy.getTarget(), dimension), -1, extent(copy.getSource(), dimension)),
                  true);
    });
    return std::move(rules_);
  }

private:
  Size sizeOf(OpFoldResult size) {
    if (std::optional<int64_t> constant = getConstantIntValue(size))
      return Sum{*constant};
    Value value = cast<Value>(size);
    if (auto found = known_.find(value); found != known_.end())
      return found->second;
    Size computed = value.getDefiningOp() ? compute(value.getDefiningOp()) : std::nullopt;
    return known_[value] = computed;
  }

  Size compute(Operation *op) {
    if (auto dim = dyn_cast<memref::DimOp>(op); dim && dim.getConstantIndex())
      return extent(dim.getSource(), *dim.getConstantIndex());
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
      return evaluate(apply.getMap().getResult(0), apply.getMap().getNumDims(),
                      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return sizeOf(operand); }));
    if (isa<arith::AddIOp, arith::SubIOp>(op))
      return addMultiple(sizeOf(op->getOperand(0)), isa<arith::AddIOp>(op) ? 1 : -1,
                         sizeOf(op->getOperand(1)));
    return isa<arith::MulIOp>(op) ? multiply(sizeOf(op->getOperand(0)), sizeOf(op->getOperand(1)))
                                  : std::nullopt;
  }

  Size extent(Value memref, uint64_t dimension) {
    memref = withoutCasts(memref);
    auto type = dyn_cast<MemRefType>(memref.getType());
    if (!type || dimension >= type.getShape().size())
      return std::nullopt;
    if (!type.isDynamicDim(dimension))
      return Sum{type.getDimSize(dimension)};
    Operation *op = memref.getDefiningOp();
    if (auto argument = dyn_cast<BlockArgument>(memref);
        argument && isa<func::FuncOp>(argument.getOwner()->getParentOp()))
      return Sum{0, {{{argument.getArgNumber(), dimension}, 1}}};
    if (isa_and_present<memref::AllocOp, memref::AllocaOp>(op))
      return sizeOf(op->getOperand(type.getDynamicDimIndex(dimension)));
    if (auto window = dyn_cast_if_present<memref::SubViewOp>(op))
      return sizeOf(window.getSizes()[type.getDynamicDimIndex(dimension)]);
    if (auto level = dyn_cast_if_present<LevelOp>(op); level && isConstantIntValue(level.getLevel(), 0))
      return extent(level.getImage(), dimension);
    if (auto transpose = dyn_cast_if_present<memref::TransposeOp>(op))
      return extent(transpose.getIn(), transpose.getPermutation().getDimPosition(dimension));
    if (auto collapse = dyn_cast_if_present<memref::CollapseShapeOp>(op)) {
      Size product = Sum{1};
      for (SmallVector<ReassociationIndices, 4> groups = collapse.getReassociationIndices();
           int64_t member : groups[dimension])
        product = multiply(product, extent(collapse.getSrc(), member));
      return product;
    }
    return std::nullopt;
  }

  /// The last turn of the loops reaches the last element of each operand; with a stride, one near it.
  void visit(linalg::LinalgOp op) {
    SmallVector<Size> lastTurns(op.getNumLoops());
    auto forEachIndex = [&](function_ref<void(Value, AffineExpr, const Size &)> use) {
      for (OpOperand &operand : op->getOpOperands())
        for (auto [dimension, index] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
          use(operand.get(), index, addMultiple(extent(operand.get(), dimension), -1, Sum{1}));
    };
    forEachIndex([&](Value, AffineExpr index, const Size &last) {
      if (auto loop = dyn_cast<AffineDimExpr>(index); loop && !lastTurns[loop.getPosition()])
        lastTurns[loop.getPosition()] = last;
    });
    forEachIndex([&](Value memref, AffineExpr index, const Size &last) {
      bool exact = isa<AffineDimExpr>(index);
      if (exact || staysInRange(memref, index, lastTurns.size()))
        require(op, addMultiple(last, -1, evaluate(index, lastTurns.size(), lastTurns)), exact);
    });
  }

  void require(Operation *op, const Size &difference, bool exact) {
    if (!difference || difference->factors.empty())
      return;
    SizeRule rule{locate(op->getLoc()), {}, difference->constant, exact};
    for (auto [extent, factor] : difference->factors)
      rule.terms.push_back({extent.first, extent.second, factor});
    rules_.push_back(std::move(rule));
  }

  DenseMap<Value, Size> known_;
  std::vector<SizeRule> rules_;
};

} // namespace

LogicalResult inferSizes(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  Signature signature = signatureOfHost(host);
  signature.sizeRules = SizeFinder().run(host);
  setState<SignatureAttr>(host, std::move(signature));
  return success();
}

} // namespace texel
