#include "compiler/frontend/Unheeded.h"

#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Placement.h"
#include "compiler/frontend/UpstreamForm.h"

namespace texel {
namespace {

void warn(Location location, StringRef attribute, const Twine &why) {
  emitWarning(location) << attribute << " is ignored: " << why;
}

void checkOperation(Operation *op) {
  for (NamedAttribute attribute : op->getDiscardableAttrs()) {
    StringRef key = attribute.getName();
    bool givesChain = key == "texel.mips" && isa<memref::AllocOp, memref::AllocaOp>(op);
    if (key.starts_with("texel.") && key != "texel.names" && !givesChain)
      warn(op->getLoc(), key, cat("'", op->getName().getStringRef(), "' takes no such attribute"));
  }
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op); launch && launch.hasClusterSize())
    warn(op->getLoc(), "'clusters'", "Vulkan has no clusters of workgroups");
}

/// A kernel's own attributes are checked with its signature.
void checkFunction(FunctionOpInterface function, bool isKernel) {
  for (NamedAttribute attribute : function->getDiscardableAttrs())
    if (StringRef key = attribute.getName();
        !isKernel && key.starts_with("texel.") && key != "texel.pipeline")
      warn(function.getLoc(), key, cat("'", function.getName(), "' is not run as a kernel"));
}

void checkArgument(FunctionOpInterface function, unsigned position, bool isEntry, bool isKernel) {
  BlockArgument argument = function.getArgument(position);
  for (NamedAttribute attribute : function.getArgAttrs(position)) {
    StringRef key = attribute.getName();
    bool ofAccesses = key == "texel.coherent" || key == "texel.volatile" || key == "texel.bound_for" ||
                      key == "texel.lanes" || isPlacementAttribute(key);
    if ((!key.starts_with("texel.") && !ofAccesses) || key == "texel.name" || key == attr::kAliases ||
        key == attr::kAllocated)
      continue;
    if (ofAccesses && !isKernel)
      warn(argument.getLoc(), key, "it counts only on a kernel's argument");
    else if (!ofAccesses && !isEntry)
      warn(argument.getLoc(), key, "it counts only on an argument of the entry");
  }
}

/// An argument with `texel.previous` takes the format that `--format` leaves its source with.
void checkPreviousFormats(FunctionOpInterface entry, const Choices &choices) {
  auto formatOf = [&](unsigned position) -> std::optional<Format> {
    for (const auto &[key, format] : choices.formats)
      if (namesArgument(key, entry, position))
        return format;
    auto type = cast<MemRefType>(entry.getArgument(position).getType());
    std::optional<ElementType> element = elementTypeOf(type.getElementType());
    return viewOf(type).getFormat() || !element ? viewOf(type).getFormat() : losslessFormat(*element);
  };
  auto images =
      llvm::filter_to_vector(llvm::seq<unsigned>(entry.getArgumentTypes().size()), [&](unsigned position) {
        return !choices.formats.empty() && isImage(entry.getArgument(position).getType());
      });
  for (unsigned position : images)
    for (unsigned source : images)
      if (auto name = entry.getArgAttrOfType<StringAttr>(position, "texel.previous");
          name && namesArgument(name, entry, source) && formatOf(position) && formatOf(source) &&
          formatOf(position) != formatOf(source))
        emitWarning(entry.getArgument(position).getLoc())
            << "'" << argumentName(entry, position) << "' has the format " << nameOf(*formatOf(source))
            << ", not " << nameOf(*formatOf(position)) << ", since it holds the previous frame of '"
            << name.getValue() << "'; give both one format";
}

void checkHostFunctions(ModuleOp module, FunctionOpInterface kernel) {
  for (func::FuncOp host : hostFunctionsOf(module))
    if (llvm::is_contained(reachableFunctions(host), kernel) && !isPlainHost(host))
      emitWarning(host.getLoc()) << "the host code of '" << host.getName()
                                 << "' is left out: this is the kernel '" << kernel.getName()
                                 << "' alone; --kernel " << host.getName() << " takes the whole program";
}

} // namespace

void dropOwnProbes(ModuleOp module) {
  module.walk([](ProbeOp probe) {
    warn(probe.getLoc(), "texel.probe", "name the value with --probe");
    probe.erase();
  });
}

void warnOfUnheeded(ModuleOp module, FunctionOpInterface entry, const Choices &choices) {
  bool isHost = isHostFunction(entry);
  SmallVector<FunctionOpInterface> functions = reachableFunctions(entry);
  DenseSet<Operation *> kernels;
  if (!isHost)
    kernels.insert(entry);
  SymbolTableCollection symbols;
  for (FunctionOpInterface function : functions)
    if (isHost && !isKernelFunction(function))
      function->walk([&](Operation *op) {
        if (FunctionOpInterface callee = calleeOf(op, symbols); callee && isKernelFunction(callee))
          kernels.insert(callee);
      });

  checkOperation(module);
  for (FunctionOpInterface function : functions) {
    checkFunction(function, kernels.contains(function));
    for (unsigned position = 0; position < function.getArgumentTypes().size(); ++position)
      checkArgument(function, position, function == entry, kernels.contains(function));
    function.getFunctionBody().walk(checkOperation);
  }
  checkPreviousFormats(entry, choices);
  if (isa<gpu::GPUFuncOp>(entry))
    checkHostFunctions(module, entry);
}

} // namespace texel
