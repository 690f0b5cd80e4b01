#include "compiler/host/HostCode.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Lowering.h"

namespace texel {

func::FuncOp hostOf(ModuleOp module) {
  func::FuncOp host;
  module.walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
    host = stateOf<SignatureAttr>(function) ? function : host;
    return WalkResult::skip();
  });
  if (!host)
    throw Error(locate(module.getLoc()), "run texel-select-entry first, which finds the program's entry");
  return host;
}

SmallVector<Value, 2> sourcesOf(Value memref) {
  auto result = dyn_cast<OpResult>(memref);
  Operation *op = result ? result.getOwner() : memref.getParentBlock()->getParentOp();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op); loop && !isa<scf::WhileOp>(op)) {
    // Results and carried arguments alike end with the last carried value.
    size_t fromEnd =
        result ? op->getNumResults() - result.getResultNumber()
               : memref.getParentBlock()->getNumArguments() - cast<BlockArgument>(memref).getArgNumber();
    if (fromEnd <= loop.getInits().size() && fromEnd <= loop.getYieldedValues().size())
      return {loop.getInits().take_back(fromEnd)[0], loop.getYieldedValues().take_back(fromEnd)[0]};
  }
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return {branch.thenYield().getOperand(result.getResultNumber()),
            branch.elseYield().getOperand(result.getResultNumber())};
  if (auto choice = dyn_cast<arith::SelectOp>(op))
    return {choice.getTrueValue(), choice.getFalseValue()};
  return {};
}

std::optional<Format> storedFormatOf(Value memref) {
  if (!isImage(memref.getType()))
    return std::nullopt;
  memref = rootOf(memref);
  while (!sourcesOf(memref).empty())
    memref = rootOf(sourcesOf(memref)[0]);
  auto type = cast<MemRefType>(memref.getType());
  auto argument = dyn_cast<BlockArgument>(memref);
  bool isPassedIn = argument && isa<func::FuncOp>(argument.getOwner()->getParentOp());
  std::optional<Format> format = (isPassedIn ? imageOf(argument) : viewOf(type)).getFormat();
  return format ? format : losslessFormat(*elementTypeOf(type.getElementType()));
}

LogicalResult refuseDeviceValue(Operation *user) {
  return user->emitError(
      "this needs a view, a table or a loaded value, which host code cannot have; pass whole "
      "memrefs and scalars, and do this inside a kernel");
}

} // namespace texel
