// Which functions are kernels, and which are host code.
#include "compiler/frontend/Entry.h"

#include "compiler/dialect/Graphics.h"
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/HostSpellings.h"
#include "compiler/frontend/UpstreamForm.h"

namespace texel {
namespace {

bool isPipeline(FunctionOpInterface function) { return function->hasAttr("texel.pipeline"); }

bool managesDevice(Operation *op) {
  return isa<gpu::LaunchOp, gpu::LaunchFuncOp, gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp, gpu::MemsetOp,
             gpu::WaitOp, gpu::HostRegisterOp, gpu::HostUnregisterOp>(op);
}

bool isDeviceOperation(Operation *op) {
  return (isa_and_present<gpu::GPUDialect>(op->getDialect()) && !managesDevice(op)) || meetsSubgroup(op);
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

/// Whether no kernel could have it.
bool needsHost(Operation *op) {
  if (auto memory = dyn_cast<memref::AllocOp>(op))
    return spaceOf(memory.getType()) != Space::Workgroup;
  bool makesTensor =
      !isa<arith::ConstantOp>(op) && llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
  return makesTensor || managesDevice(op) || callsRunner(op) || isa<memref::ReallocOp>(op);
}

/// Whether a launch could give a kernel such an argument.
bool canBePassed(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref ? isRowMajor(memref) : elementTypeOf(getElementTypeOrSelf(type)).has_value();
}

/// The `main`, or else the function that no other of them calls; null unless there is just one.
FunctionOpInterface outermostOf(SmallVector<FunctionOpInterface> entries) {
  auto isMain = [](FunctionOpInterface entry) { return entry.getName() == "main" && isHostFunction(entry); };
  if (llvm::count_if(entries, isMain) == 1)
    return *llvm::find_if(entries, isMain);
  DenseSet<Operation *> called;
  SymbolTableCollection symbols;
  for (FunctionOpInterface entry : entries)
    for (FunctionOpInterface caller :
         called.contains(entry) ? SmallVector<FunctionOpInterface>() : reachableFunctions(entry))
      caller->walk([&](Operation *op) { called.insert(calleeOf(op, symbols)); });
  llvm::erase_if(entries, [&](FunctionOpInterface entry) { return called.contains(entry); });
  return entries.size() == 1 && isHostFunction(entries[0]) ? entries[0] : nullptr;
}

} // namespace

bool isWholeImageLoop(Operation *op) {
  OperationName name = op->getName();
  return isa<scf::ParallelOp, scf::ForallOp>(op) || name.getDialectNamespace() == "linalg" ||
         name.getStringRef() == "affine.for" || name.getStringRef() == "affine.parallel";
}

bool isHostFunction(FunctionOpInterface function) {
  if (isPipeline(function) || function->hasAttr(attr::kHost) || launchesKernels(function))
    return true;
  return isa<func::FuncOp>(function) && !function->hasAttr("texel.grid") &&
         !reachesOperation(function, isDeviceOperation) &&
         (function.getNumResults() != 0 ||
          llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<TensorType>) ||
          hasWholeImageLoop(function.getFunctionBody()) || reachesOperation(function, needsHost));
}

bool isKernelFunction(FunctionOpInterface function) {
  if (isHostFunction(function))
    return false;
  if (!llvm::all_of(function.getArgumentTypes(), canBePassed) && !function->hasAttr("texel.grid") &&
      !needsInvocations(function))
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
  if (FunctionOpInterface outermost = pipelines.empty() ? outermostOf(entries) : nullptr)
    return outermost;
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
