#include "compiler/host/Cells.h"

#include "compiler/frontend/Building.h"
#include "compiler/host/DeviceValues.h"

namespace texel {
namespace {

/// Marks what the builder makes while it lives, but for the constants that the host has.
class MarkAll : public OpBuilder::Listener {
public:
  explicit MarkAll(OpBuilder &builder) : builder_(builder) { builder.setListener(this); }
  MarkAll(const MarkAll &) = delete;
  ~MarkAll() override { builder_.setListener(nullptr); }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (!isa<arith::ConstantOp>(op))
      markOnDevice(op);
  }

private:
  OpBuilder &builder_;
};

void handOnThroughCell(OpResult result) {
  Operation *op = result.getOwner();
  Value cell = newCell(result, op->getParentOfType<func::FuncOp>());
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    spill(builder, loop.getTiedLoopInit(result)->get(), cell);
    builder.setInsertionPointToStart(loop.getBody());
    loop.getRegionIterArg(result.getResultNumber())
        .replaceAllUsesWith(reload(builder, result.getType(), cell));
  }
  for (Region &region : op->getRegions()) {
    builder.setInsertionPoint(region.front().getTerminator());
    spill(builder, region.front().getTerminator()->getOperand(result.getResultNumber()), cell);
  }
  builder.setInsertionPointAfter(op);
  result.replaceAllUsesWith(reload(builder, result.getType(), cell));
}

void dropResults(Operation *op, const llvm::BitVector &positions) {
  auto loop = dyn_cast<scf::ForOp>(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands().drop_back(loop ? positions.size() : 0),
                       {}, op->getAttrs());
  SmallVector<Value> kept;
  for (OpResult result : op->getResults())
    if (!positions.test(result.getResultNumber())) {
      kept.push_back(result);
      state.addTypes(result.getType());
      if (loop)
        state.addOperands(loop.getTiedLoopInit(result)->get());
    }
  for (Region &region : op->getRegions()) {
    region.front().getTerminator()->eraseOperands(positions);
    region.front().eraseArguments([&](BlockArgument argument) {
      return argument.getArgNumber() != 0 && positions.test(argument.getArgNumber() - 1);
    });
    state.addRegion()->takeBody(region);
  }
  for (auto [old, replacement] : llvm::zip(kept, OpBuilder(op).create(state)->getResults()))
    old.replaceAllUsesWith(replacement);
  op->erase();
}

} // namespace

Value newCell(Value value, func::FuncOp host) {
  auto builder = OpBuilder::atBlockBegin(&host.front());
  return memref::AllocOp::create(builder, value.getLoc(), cellFor(value.getType()));
}

void spill(ImplicitLocOpBuilder &builder, Value value, Value cell) {
  MarkAll marks(builder);
  storeToCell(builder, value, cell);
}

Value reload(ImplicitLocOpBuilder &builder, Type type, Value cell) {
  MarkAll marks(builder);
  return loadFromCell(builder, type, cell);
}

void handOnThroughCells(Operation *op, const llvm::BitVector &positions) {
  for (unsigned position : positions.set_bits())
    handOnThroughCell(op->getResult(position));
  dropResults(op, positions);
}

} // namespace texel
