// texel-plan-memory: see Passes.td.
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Lowering.h"

namespace texel {

LogicalResult planMemory(ModuleOp module) {
  for (Operation *op : collect<Operation *>(hostOf(module))) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      FailureOr<Argument> memory = describeMemref(op->getLoc(), cast<MemRefType>(op->getResult(0).getType()));
      if (failed(memory))
        return failure();
      std::string name = typedNameOf(op->getResult(0));
      memory->name = name.empty() ? cat("line", memory->location.line) : name;
      memory->written = true;
      setState<MemoryAttr>(op, std::move(*memory));
    }
  }
  return success();
}

} // namespace texel
