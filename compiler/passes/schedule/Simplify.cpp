// texel-simplify: see Passes.td.
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

struct SameOperation : DenseMapInfo<Operation *> {
  static unsigned getHashValue(const Operation *op) {
    return OperationEquivalence::computeHash(
        const_cast<Operation *>(op), OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue, OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(const Operation *a, const Operation *b) {
    if (a == b || a == getEmptyKey() || a == getTombstoneKey() || b == getEmptyKey() ||
        b == getTombstoneKey())
      return a == b;
    return OperationEquivalence::isEquivalentTo(const_cast<Operation *>(a), const_cast<Operation *>(b),
                                                OperationEquivalence::IgnoreLocations);
  }
};

/// `value` as base + constant.
std::pair<Value, int64_t> splitConstant(Value value) {
  if (auto sum = value.getDefiningOp<arith::AddIOp>())
    if (std::optional<int64_t> constant = getConstantIntValue(sum.getRhs()))
      return {sum.getLhs(), *constant};
  return {value, 0};
}

Value normalizeSum(Operation *op) {
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) || !op->getResult(0).getType().isInteger(32))
    return {};
  Emitter emit(op);
  auto [left, a] = splitConstant(op->getOperand(0));
  auto [right, b] = splitConstant(op->getOperand(1));
  std::optional<int64_t> constant = getConstantIntValue(op->getOperand(1));
  if (isa<arith::MulIOp>(op))
    return constant && a != 0 ? emit.add(emit.mul(left, right), emit.i32(a * *constant)) : Value();
  int64_t sign = isa<arith::AddIOp>(op) ? 1 : -1;
  if (constant)
    return a != 0 || sign < 0 ? emit.add(left, emit.i32(a + (sign * *constant))) : Value();
  if (a == 0 && b == 0)
    return {};
  Value base = sign > 0 ? emit.add(left, right) : emit.sub(left, right);
  return emit.add(base, emit.i32(a + (sign * b)));
}

Value foldTableLoad(LoadOp load, SymbolTableCollection &symbols) {
  auto table = load.getMemref().getDefiningOp<memref::GetGlobalOp>();
  std::optional<SmallVector<int64_t>> indices =
      table ? getConstantIntValues(getAsOpFoldResult(load.getIndices())) : std::nullopt;
  if (!indices)
    return {};
  Emitter emit(load);
  int64_t position = 0;
  for (auto [index, size] : llvm::zip(*indices, table.getType().getShape())) {
    if (index < 0 || index >= size)
      return emit.zero(load.getType());
    position = (position * size) + index;
  }
  auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(table, table.getNameAttr());
  auto contents = cast<DenseElementsAttr>(global.getInitialValueAttr());
  return arith::ConstantOp::create(emit, cast<TypedAttr>(contents.getValues<Attribute>()[position]));
}

/// Whether an f32 is for certain finite and has no sign bit: a few sums and modest multiples of normalised
/// texels.
bool isModest(Value value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 6;
  Operation *op = depth < kMaxDepth ? value.getDefiningOp() : nullptr;
  if (APFloat constant(0.0F); op && matchPattern(value, m_ConstantFloat(&constant)))
    return constant.convertToDouble() >= 0x1p-8 && constant.convertToDouble() <= 0x1p8;
  if (auto load = dyn_cast_if_present<LoadOp>(op)) {
    BlockArgument image = asArgument(load.getMemref());
    return image && imageOf(image) && infoOf(*imageOf(image).getFormat()).numeric == Numeric::Unorm;
  }
  if (isa_and_present<vector::ExtractOp>(op))
    return isModest(op->getOperand(0), depth);
  if (isa_and_present<arith::DivFOp>(op) && !matchPattern(op->getOperand(1), m_Constant()))
    return false;
  return isa_and_present<arith::AddFOp, arith::MulFOp, arith::DivFOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) { return isModest(operand, depth + 1); });
}

/// A filter's tap of weight zero needs no load where the texel cannot be a NaN or an infinity.
Value foldZeroTap(Operation *op) {
  if (!isa<arith::MulFOp, math::FmaOp>(op) || !getElementTypeOrSelf(op->getResult(0)).isF32())
    return nullptr;
  for (unsigned side : {0, 1})
    if (Value zero = op->getOperand(side);
        matchPattern(zero, m_PosZeroFloat()) && isModest(op->getOperand(1 - side))) {
      Emitter emit(op);
      return isa<math::FmaOp>(op)
                 ? arith::AddFOp::create(emit, op->getOperand(2), zero, cast<math::FmaOp>(op).getFastmath())
                 : zero;
    }
  return nullptr;
}

bool ignoresSign(Operation *user) {
  return isa<math::AbsFOp, LengthOp>(user) ||
         (isa<arith::MulFOp, DotOp>(user) && user->getOperand(0) == user->getOperand(1));
}

bool mayFold(Operation *op) {
  // Later passes expect an index as a cast; and a narrow constant needs a capability that a narrow store does
  // not.
  if (isa<arith::IndexCastOp>(op))
    return false;
  if (isa<arith::TruncIOp, arith::TruncFOp>(op) &&
      llvm::any_of(op->getUsers(), llvm::IsaPred<memref::StoreOp>))
    return false;
  return isa<arith::ArithDialect, math::MathDialect, vector::VectorDialect>(op->getDialect()) &&
         !isa<arith::ConstantOp>(op);
}

class Simplifier {
public:
  explicit Simplifier(func::FuncOp kernel) : entry_(kernel.front()) {}

  void simplifyBlock(Block &block) {
    size_t outerCount = scoped_.size();
    for (Operation *op = &block.front(); op;) {
      Operation *before = op->getPrevNode();
      if (rewrite(op)) {
        op = before ? before->getNextNode() : &block.front();
        continue;
      }
      Operation *next = op->getNextNode();
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          simplifyBlock(inner);
      merge(op);
      op = next;
    }
    for (Operation *op : llvm::drop_begin(scoped_, outerCount))
      known_.erase(op);
    scoped_.truncate(outerCount);
  }

private:
  /// Whether it replaced the operation, by others that are yet to be simplified.
  bool rewrite(Operation *op) {
    SmallVector<Value> values;
    Emitter emit(op);
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      std::optional<int64_t> condition = getConstantIntValue(branch.getCondition());
      if (!condition)
        return false;
      if (Region &taken = *condition != 0 ? branch.getThenRegion() : branch.getElseRegion(); !taken.empty())
        values = spliceBefore(op, taken.front());
    } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
      if (tripCount(loop) != 0)
        return false;
      values = loop.getInitArgs();
    } else if (isa<ub::PoisonOp>(op)) {
      values = {emit.zero(op->getResult(0).getType())};
    } else if (Value folded = foldZeroTap(op)) {
      values = {folded};
    } else if (!mayFold(op) || failed(emit.tryFold(op, values)) || values.empty()) {
      auto load = dyn_cast<LoadOp>(op);
      values = {load ? foldTableLoad(load, symbols_) : normalizeSum(op)};
      if (!values[0])
        return false;
    }
    replaceOp(op, values);
    return true;
  }

  bool dependsOnOperandsAlone(Operation *op) {
    if (op->getNumRegions() != 0 || op->getNumResults() == 0 || isa<gpu::SubgroupBroadcastOp>(op))
      return false;
    if (bool isFree = isMemoryEffectFree(op); isFree || !isa<LoadOp, memref::LoadOp, ImageInstructionOp>(op))
      return isFree;
    auto [constant, isNew] = constantMemory_.try_emplace(op->getOperand(0));
    if (isNew)
      constant->second = isConstantMemory(op->getOperand(0));
    return constant->second;
  }

  void merge(Operation *op) {
    if (!dependsOnOperandsAlone(op))
      return;
    if (isa<arith::SubFOp>(op) && llvm::all_of(op->getUsers(), ignoresSign)) {
      // Neighbours in a block often square the same difference, each from its own side.
      op->setOperands({op->getOperand(1), op->getOperand(0)});
      if (!known_.contains(op))
        op->setOperands({op->getOperand(1), op->getOperand(0)});
    }
    auto [twin, isNew] = known_.insert(op);
    if (!isNew) {
      if (*twin != op)
        replaceOp(op, (*twin)->getResults());
      return;
    }
    // Constants, fields and ids go to the top, where all can share them.
    Operation *source = isa<arith::IndexCastOp>(op) ? op->getOperand(0).getDefiningOp() : nullptr;
    if (op->getNumOperands() != 0 &&
        !(source && source->getNumOperands() == 0 && isa<gpu::GPUDialect>(source->getDialect()))) {
      scoped_.push_back(op);
      return;
    }
    if (Operation *place = lastAtTop_ ? lastAtTop_->getNextNode() : &entry_.front(); place != op)
      op->moveBefore(place);
    lastAtTop_ = op;
  }

  Block &entry_;
  Operation *lastAtTop_ = nullptr;
  DenseSet<Operation *, SameOperation> known_;
  SmallVector<Operation *> scoped_;
  DenseMap<Value, bool> constantMemory_;
  SymbolTableCollection symbols_;
};

/// Returns whether the block must stay whatever uses it: it has a volatile access, or may never end.
bool dropDeadCode(Block &block) {
  bool pinned = false;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    bool stays = isa<scf::WhileOp>(op) || (isa<LoadOp, memref::LoadOp, ImageInstructionOp>(op) &&
                                           hasAttribute(asArgument(op.getOperand(0)), attr::kVolatile));
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        stays |= dropDeadCode(inner);
    pinned |= stays;
    if (!stays && isOpTriviallyDead(&op))
      op.erase();
  }
  return pinned;
}

} // namespace

LogicalResult simplify(func::FuncOp kernel, Lowering &) {
  Simplifier(kernel).simplifyBlock(kernel.front());
  dropDeadCode(kernel.front());
  return success();
}

} // namespace texel
