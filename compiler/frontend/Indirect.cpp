#include "compiler/frontend/Indirect.h"

#include "compiler/frontend/Calls.h"

namespace texel {

std::optional<IndirectGrid> indirectGridOf(FunctionOpInterface kernel) {
  for (uint32_t position = 0; position < kernel.getArgumentTypes().size(); ++position)
    if (auto fixed = kernel.getArgAttrOfType<DenseI32ArrayAttr>(position, attr::kLaunchSize)) {
      IndirectGrid grid{position};
      llvm::copy(fixed.asArrayRef().take_front(3), grid.fixed.begin());
      return grid;
    }
  return std::nullopt;
}

LogicalResult refuseOwnLaunchSizes(FunctionOpInterface entry) {
  for (FunctionOpInterface function : reachableFunctions(entry))
    for (unsigned position = 0; position < function.getArgumentTypes().size(); ++position)
      if (function.getArgAttr(position, attr::kLaunchSize))
        return emitError(function.getArgument(position).getLoc(),
                         "only the compiler sets texel.launch_size; for an indirect launch, give "
                         "gpu.launch_func a size that host code loaded");
  return success();
}

} // namespace texel
