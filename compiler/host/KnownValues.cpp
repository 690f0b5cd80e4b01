#include "compiler/host/KnownValues.h"

#include "compiler/frontend/Calls.h"
#include "compiler/host/ChoiceNames.h"
#include "compiler/host/HostCode.h"
#include "compiler/passes/State.h"

namespace texel {

std::optional<int64_t> KnownValues::of(Value value) {
  auto number = dyn_cast_if_present<IntegerAttr>(fold(value));
  return number ? std::optional(number.getValue().getSExtValue()) : std::nullopt;
}

std::optional<int64_t> KnownValues::extent(Value memref, int64_t dimension) {
  auto number = dyn_cast_if_present<IntegerAttr>(extentOf(memref, dimension));
  return number ? number.getInt() : usualExtent_;
}

void KnownValues::enter(DispatchOp launch, FunctionOpInterface copy) {
  SymbolTableCollection symbols;
  passed_.map((copy ? copy : calleeOf(launch, symbols)).getArguments(), launch.getArguments());
  known_.clear();
}

Attribute KnownValues::fold(Value value) {
  if (auto found = known_.find(value); found != known_.end())
    return found->second;
  Attribute result = compute(value);
  // Folders take `index` for 64 bits, which agrees with its 32 while no value is negative or too large.
  if (auto number = dyn_cast_if_present<IntegerAttr>(result);
      number && value.getType().isIndex() && !number.getValue().isIntN(31))
    result = nullptr;
  return known_[value] = result;
}

Attribute KnownValues::compute(Value value) {
  if (passed_.contains(value))
    return fold(passed_.lookup(value));
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    if (argument.getOwner() != &host_.front() || !value.getType().isIntOrIndex())
      return nullptr;
    unsigned position = argument.getArgNumber();
    const std::vector<ArgumentFacts> &facts = runOf(host_).arguments;
    const Signature &signature = signatureOfHost(host_);
    std::optional<Array> given = position < facts.size() ? facts[position].value : std::nullopt;
    if (!given && isSpecialized(choicesOf(host_), signature, position))
      given = signature.arguments[position].defaultValue;
    if (!given)
      return nullptr;
    used_.insert(position);
    return IntegerAttr::get(
        value.getType(),
        APInt(64, laneBits(*given, 0))
            .zextOrTrunc(value.getType().isIndex() ? 64 : value.getType().getIntOrFloatBitWidth()));
  }
  Operation *op = value.getDefiningOp();
  if (Attribute constant; matchPattern(op, m_Constant(&constant)))
    return constant;
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    std::optional<int64_t> dimension = of(dim.getIndex());
    Attribute extent = dimension ? extentOf(dim.getSource(), *dimension) : nullptr;
    return extent || !usualExtent_ ? extent : IntegerAttr::get(value.getType(), *usualExtent_);
  }
  SmallVector<Attribute> operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return fold(operand); });
  if (op->getNumRegions() != 0 || !isMemoryEffectFree(op) || llvm::is_contained(operands, nullptr))
    return nullptr;
  // Folding may change the operation.
  OwningOpRef<Operation *> copy = op->clone();
  SmallVector<OpFoldResult> results;
  if (failed(copy.get()->fold(operands, results)) || results.empty())
    return nullptr;
  OpFoldResult result = results[cast<OpResult>(value).getResultNumber()];
  return isa<Value>(result) ? fold(cast<Value>(result)) : cast<Attribute>(result);
}

Attribute KnownValues::extentOf(Value memref, int64_t dimension) {
  memref = withoutCasts(passed_.lookupOrDefault(withoutCasts(memref)));
  auto type = cast<MemRefType>(memref.getType());
  Builder builder(memref.getContext());
  if (dimension >= type.getRank())
    return nullptr;
  if (!type.isDynamicDim(dimension))
    return builder.getIndexAttr(type.getDimSize(dimension));
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(memref.getDefiningOp()))
    return fold(memref.getDefiningOp()->getOperand(type.getDynamicDimIndex(dimension)));
  if (auto window = memref.getDefiningOp<memref::SubViewOp>())
    return fold(window.getSizes()[type.getDynamicDimIndex(dimension)]);
  auto argument = dyn_cast<BlockArgument>(memref);
  const std::vector<ArgumentFacts> &facts = runOf(host_).arguments;
  if (!argument || argument.getOwner() != &host_.front() || argument.getArgNumber() >= facts.size() ||
      !facts[argument.getArgNumber()].shape)
    return nullptr;
  used_.insert(argument.getArgNumber());
  return builder.getIndexAttr(facts[argument.getArgNumber()].shape->at(dimension));
}

} // namespace texel
