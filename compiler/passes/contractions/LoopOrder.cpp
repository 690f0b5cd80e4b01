#include "compiler/passes/contractions/LoopOrder.h"

#include "compiler/passes/State.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace texel {

void orderForTiles(linalg::LinalgOp op, SmallVectorImpl<unsigned> &parallel) {
  if (op.getNumDpsInputs() < 2 || op.getNumReductionLoops() == 0 || !mayAddStages(choicesOf(op)))
    return;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto placeOf = [&](unsigned loop) {
    return maps.back().getResultPosition(getAffineDimExpr(loop, op.getContext()));
  };
  llvm::sort(parallel,
             [&](unsigned a, unsigned b) { return std::pair(placeOf(a), a) < std::pair(placeOf(b), b); });
  if (parallel.size() <= 3)
    return;
  auto leads = [&](AffineMap moving, AffineMap still, unsigned third) {
    return llvm::any_of(std::array{third, parallel.end()[-2], parallel.back()}, [&](unsigned loop) {
      return moving.isFunctionOfDim(loop) && !still.isFunctionOfDim(loop);
    });
  };
  for (unsigned *loop = parallel.end() - 2; loop != parallel.begin();) {
    --loop;
    if (leads(maps[0], maps[1], *loop) && leads(maps[1], maps[0], *loop)) {
      std::rotate(loop, loop + 1, parallel.end() - 2);
      return;
    }
  }
}

} // namespace texel
