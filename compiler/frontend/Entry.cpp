// Which functions are kernels, and which are host code.
#include "compiler/frontend/Entry.h"

#include "compiler/frontend/Calls.h"

namespace texel {
namespace {

bool isPipeline(FunctionOpInterface function) { return function->hasAttr("texel.pipeline"); }

bool isDeviceOperation(Operation *op) {
  return isa_and_present<gpu::GPUDialect>(op->getDialect()) && !isa<gpu::LaunchFuncOp>(op);
}

/// Whole-image loops at the top level, or under host loops and branches.
bool hasWholeImageLoop(Region &region) {
  return llvm::any_of(region.getOps(), [](Operation &op) {
    return isWholeImageLoop(&op) ||
           (isa<scf::ForOp, scf::IfOp>(op) && llvm::any_of(op.getRegions(), hasWholeImageLoop));
  });
}

std::string namesOf(ArrayRef<FunctionOpInterface> functions) {
  return join(llvm::map_range(functions, [](FunctionOpInterface function) { return function.getName(); }),
              ", ");
}

bool namesOneOf(StringRef key, StringRef function, ArrayRef<std::string> arguments, unsigned position) {
  auto matches = [&](StringRef name) {
    return name == arguments[position] || name == positionKey(position) ||
           (name == cat("arg", position) && !llvm::is_contained(arguments, name));
  };
  return matches(key) || (key.consume_front(function) && key.consume_front(".") && matches(key));
}

} // namespace

bool isWholeImageLoop(Operation *op) {
  OperationName name = op->getName();
  return isa<scf::ParallelOp, scf::ForallOp>(op) || name.getDialectNamespace() == "linalg" ||
         name.getStringRef() == "affine.for" || name.getStringRef() == "affine.parallel";
}

bool isHostFunction(FunctionOpInterface function) {
  if (isPipeline(function))
    return true;
  return isa<func::FuncOp>(function) && !function->hasAttr("texel.grid") &&
         hasWholeImageLoop(function.getFunctionBody()) && !reachesOperation(function, isDeviceOperation);
}

bool isKernelFunction(FunctionOpInterface function) {
  if (isHostFunction(function))
    return false;
  auto touchesDevice = [](Operation *op) {
    bool accesses = isAtomic(op) || isa<memref::LoadOp, memref::StoreOp, SampleOp, GatherOp, FetchOp>(op);
    return accesses || isDeviceOperation(op) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return function->walk(touchesDevice).wasInterrupted();
}

SmallVector<FunctionOpInterface> entriesOf(ModuleOp module) {
  SmallVector<FunctionOpInterface> entries;
  bool upstreamForm = false;
  module.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    auto device = dyn_cast<gpu::GPUFuncOp>(*function);
    bool isKernel = device && device.isKernel();
    bool isPublic =
        isa<func::FuncOp>(function) && function.isPublic() && !isa<gpu::GPUModuleOp>(function->getParentOp());
    upstreamForm |= isKernel;
    if (!function.isExternal() && (isKernel || isPublic || isPipeline(function)))
      entries.push_back(function);
    return WalkResult::skip();
  });
  if (upstreamForm)
    llvm::erase_if(entries,
                   [](FunctionOpInterface entry) { return isa<func::FuncOp>(entry) && !isPipeline(entry); });
  return entries;
}

FailureOr<FunctionOpInterface> selectEntry(ModuleOp module, StringRef name) {
  SmallVector<FunctionOpInterface> entries = entriesOf(module);
  if (entries.empty())
    return emitError(module.getLoc(),
                     "this file has no kernel; write a public func.func, or a gpu.func marked 'kernel'");
  if (!name.empty()) {
    for (FunctionOpInterface entry : entries)
      if (entry.getName() == name || entry.getName() == name.drop_front(name.starts_with("@") ? 1 : 0))
        return entry;
    return emitError(entries[0].getLoc())
           << "--kernel: there is no kernel '" << name << "'; this file has " << namesOf(entries);
  }
  SmallVector<FunctionOpInterface> pipelines = llvm::filter_to_vector(entries, isPipeline);
  if (pipelines.size() == 1)
    return pipelines[0];
  if (entries.size() == 1)
    return entries[0];
  return emitError(entries[1].getLoc()) << "this file has several kernels (" << namesOf(entries)
                                        << "); pick one with --kernel NAME, or mark helpers 'private'";
}

std::string argumentName(FunctionOpInterface function, unsigned position) {
  auto typed = function.getArgAttrOfType<StringAttr>(position, "texel.name");
  return typed ? typed.str() : cat("arg", position);
}

bool namesArgument(StringRef key, const Signature &signature, unsigned position) {
  return namesOneOf(
      key, signature.name,
      llvm::map_to_vector(signature.arguments, [](const Argument &argument) { return argument.name; }),
      position);
}

bool namesArgument(StringRef key, FunctionOpInterface function, unsigned position) {
  SmallVector<std::string> names;
  for (unsigned i = 0; i < function.getArgumentTypes().size(); ++i)
    names.push_back(argumentName(function, i));
  return namesOneOf(key, function.getName(), names, position);
}

std::string positionKey(unsigned position) { return cat("#", position); }

} // namespace texel
