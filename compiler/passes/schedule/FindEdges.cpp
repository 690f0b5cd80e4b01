// texel-find-edges: see Passes.td.
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"

namespace texel {
namespace {

void adoptEdgeRule(LoadOp load) {
  BlockArgument image = asArgument(load.getMemref());
  if (!image || !imageOf(image) || load.getEdge() != Edge::Zero || load.getLevel() || load.getOffset())
    return;
  SmallVector<Value> indices;
  for (auto [dimension, index] : llvm::enumerate(load.getIndices())) {
    Clamp clamp = Clamp::of(index);
    auto extent = clamp.extent ? clamp.extent.getDefiningOp<FieldOp>() : nullptr;
    if (!clamp.hasFloor || !extent || extent.getArgument() != image.getArgNumber() ||
        extent.getIndex() != dimension)
      return;
    indices.push_back(clamp.index);
  }
  load.getIndicesMutable().assign(indices);
  load.setEdgeAttr(StringAttr::get(load.getContext(), nameOf(Edge::Clamp)));
}

/// Neither an id nor a size is negative.
void dropSign(arith::CmpIOp test) {
  auto id = test.getLhs().getDefiningOp<arith::IndexCastOp>();
  auto size = test.getRhs().getDefiningOp<FieldOp>();
  if (test.getPredicate() == arith::CmpIPredicate::slt && id && id.getIn().getDefiningOp<gpu::GlobalIdOp>() &&
      size && size.getSource() == FieldSource::Extent)
    test.setPredicate(arith::CmpIPredicate::ult);
}

} // namespace

LogicalResult findEdges(func::FuncOp kernel, Lowering &lowering) {
  bool hasClamps = false;
  kernel.walk([&](Operation *op) {
    hasClamps |= isa<arith::MinSIOp>(op);
    TypeSwitch<Operation *>(op).Case<LoadOp>(adoptEdgeRule).Case<arith::CmpIOp>(dropSign);
  });
  return hasClamps ? simplify(kernel, lowering) : success();
}

} // namespace texel
