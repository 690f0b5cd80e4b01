// Which functions are kernels, and which are host code.
#include "compiler/frontend/Entry.h"

#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/UpstreamForm.h"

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

/// An argument's names, the one typed first.
using Names = SmallVector<std::string, 1>;

bool namesOneOf(StringRef key, StringRef function, ArrayRef<Names> arguments, unsigned position) {
  auto matches = [&](StringRef name) {
    auto has = [&](const Names &names) { return llvm::is_contained(names, name); };
    return has(arguments[position]) || name == positionKey(position) ||
           (name == cat("arg", position) && llvm::none_of(arguments, has));
  };
  return matches(key) || (key.consume_front(function) && key.consume_front(".") && matches(key));
}

bool allocates(FunctionOpInterface function) {
  return llvm::any_of(function.getFunctionBody().getOps<memref::AllocOp>(),
                      [](memref::AllocOp memory) { return spaceOf(memory.getType()) != Space::Workgroup; });
}

} // namespace

bool isWholeImageLoop(Operation *op) {
  OperationName name = op->getName();
  return isa<scf::ParallelOp, scf::ForallOp>(op) || name.getDialectNamespace() == "linalg" ||
         name.getStringRef() == "affine.for" || name.getStringRef() == "affine.parallel";
}

bool isHostFunction(FunctionOpInterface function) {
  if (isPipeline(function) || launchesKernels(function))
    return true;
  return isa<func::FuncOp>(function) && !function->hasAttr("texel.grid") &&
         (hasWholeImageLoop(function.getFunctionBody()) || allocates(function)) &&
         !reachesOperation(function, isDeviceOperation);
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
    llvm::erase_if(entries, [](FunctionOpInterface entry) {
      return isa<func::FuncOp>(entry) && !isPipeline(entry) && !launchesKernels(entry);
    });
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
  SmallVector<FunctionOpInterface> kernels = llvm::filter_to_vector(entries, llvm::IsaPred<gpu::GPUFuncOp>);
  if (kernels.size() == 1 && pipelines.empty())
    return kernels[0];
  if (entries.size() == 1)
    return entries[0];
  if (SmallVector<func::FuncOp> hosts = hostFunctionsOf(module); hosts.size() == 1 && pipelines.empty())
    return FunctionOpInterface(hosts[0]);
  return emitError(entries[1].getLoc()) << "this file has several kernels (" << namesOf(entries)
                                        << "); pick one with --kernel NAME, or mark helpers 'private'";
}

std::string argumentName(FunctionOpInterface function, unsigned position) {
  auto typed = function.getArgAttrOfType<StringAttr>(position, "texel.name");
  return typed ? typed.str() : cat("arg", position);
}

bool namesArgument(StringRef key, const Signature &signature, unsigned position) {
  SmallVector<Names> names;
  for (const Argument &argument : signature.arguments)
    llvm::append_range(names.emplace_back(Names{argument.name}), argument.aliases);
  return namesOneOf(key, signature.name, names, position);
}

bool namesArgument(StringRef key, FunctionOpInterface function, unsigned position) {
  SmallVector<Names> names;
  for (unsigned i = 0; i < function.getArgumentTypes().size(); ++i) {
    Names &own = names.emplace_back(Names{argumentName(function, i)});
    if (auto aliases = function.getArgAttrOfType<ArrayAttr>(i, attr::kAliases))
      for (Attribute alias : llvm::make_filter_range(aliases, llvm::IsaPred<StringAttr>))
        own.push_back(cast<StringAttr>(alias).str());
  }
  return namesOneOf(key, function.getName(), names, position);
}

std::string positionKey(unsigned position) { return cat("#", position); }

} // namespace texel
