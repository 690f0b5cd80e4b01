// texel-plan-memory: see Passes.td.
#include "compiler/host/HostCode.h"
#include "compiler/host/Intermediates.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {

LogicalResult planMemory(ModuleOp module) {
  for (Operation *op : collect<Operation *>(hostOf(module))) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      FailureOr<Argument> memory = describeIntermediate(op->getResult(0));
      if (failed(memory))
        return failure();
      memory->read = mayAddStages(choicesOf(module)) && !op->removeAttr(attr::kOverwritten);
      setState<MemoryAttr>(op, std::move(*memory));
    }
  }
  return success();
}

} // namespace texel
