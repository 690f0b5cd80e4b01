#include "compiler/frontend/Chains.h"

#include "compiler/frontend/Calls.h"

namespace texel {
namespace {

bool hasMips(Value memory) {
  auto argument = dyn_cast<BlockArgument>(memory);
  if (!argument)
    return memory.getDefiningOp()->hasAttr(attr::kMips);
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  return function && argument.getOwner()->isEntryBlock() &&
         function.getArgAttr(argument.getArgNumber(), attr::kMips);
}

/// Goes back through control flow, and through the views that `enters` allows.
bool comesFrom(Value memref, function_ref<bool(Operation *)> enters, function_ref<bool(Value)> test) {
  SetVector<Value> all;
  all.insert(memref);
  for (size_t i = 0; i < all.size(); ++i) {
    if (Operation *op = all[i].getDefiningOp(); enters(op))
      all.insert(op->getOperand(0));
    all.insert_range(sourcesOf(all[i]));
  }
  return llvm::any_of(all, test);
}

/// A level's number as a value, which is null for a constant, plus a constant.
std::pair<Value, int32_t> numberOf(LevelOp level) {
  Value base = level.getLevel();
  uint32_t offset = 0;
  while (true) {
    if (std::optional<int64_t> constant = getConstantIntValue(base))
      return {nullptr, offset + *constant};
    Operation *op = base.getDefiningOp();
    std::optional<int64_t> step = isa_and_present<arith::AddIOp, arith::SubIOp>(op)
                                      ? getConstantIntValue(op->getOperand(1))
                                      : std::nullopt;
    if (!step)
      return {base, offset};
    offset = isa<arith::AddIOp>(op) ? offset + *step : offset - *step;
    base = op->getOperand(0);
  }
}

LogicalResult checkLevel(LevelOp level) {
  MemRefType type = level.getImage().getType();
  auto shrinks = [](int64_t extent) { return ShapedType::isStatic(extent) && extent > 1; };
  if (isConstantIntValue(level.getLevel(), 0) ||
      llvm::none_of(type.getShape().take_back(spatialRank(type)), shrinks))
    return success();
  return level.emitError("a level is smaller than its image and has the same type, so that type cannot fix "
                         "its size; memref.cast the image to one with '?' for each side");
}

} // namespace

LevelOp levelBehind(Value view) {
  for (Operation *op = view.getDefiningOp(); makesView(op); op = op->getOperand(0).getDefiningOp())
    if (auto level = dyn_cast<LevelOp>(op))
      return level;
  return nullptr;
}

bool mayBeChain(Value memref) { return comesFrom(memref, keepsIndices, hasMips); }

bool mayLieInChain(Value memref) {
  return comesFrom(memref, makesView,
                   [](Value source) { return hasMips(source) || source.getDefiningOp<LevelOp>(); });
}

bool areDifferentLevels(Value a, Value b) {
  LevelOp first = levelBehind(a);
  LevelOp second = levelBehind(b);
  if (!first || !second || withoutCasts(first.getImage()) != withoutCasts(second.getImage()))
    return false;
  auto [base, offset] = numberOf(first);
  auto [otherBase, otherOffset] = numberOf(second);
  return base == otherBase && offset != otherOffset;
}

LogicalResult checkChainOperation(Operation *op) {
  if (auto level = dyn_cast<LevelOp>(op))
    return checkLevel(level);
  if (!isa<memref::AllocOp, memref::AllocaOp>(op) || !op->hasAttr(attr::kMips))
    return success();
  auto type = cast<MemRefType>(op->getResult(0).getType());
  if (!isImage(type) || viewOf(type).getKind() == ImageKind::Multisample)
    return op->emitError("texel.mips needs an image that is not multisampled");
  return success();
}

void shareChainsWithPrevious(Signature &signature) {
  for (const Argument &argument : signature.arguments)
    if (argument.previousOf && argument.mips)
      signature.arguments[*argument.previousOf].mips = true;
  for (Argument &argument : signature.arguments)
    argument.mips |= argument.previousOf && signature.arguments[*argument.previousOf].mips;
}

} // namespace texel
