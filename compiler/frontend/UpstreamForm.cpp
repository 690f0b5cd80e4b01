#include "compiler/frontend/UpstreamForm.h"

#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Names.h"

namespace texel {
namespace {

bool isConstant(Value value) { return matchPattern(value, m_Constant()); }

/// Whether running the kernel alone loses nothing of the operation. A function with no body could not be run,
/// and after the launch it most likely prints the result.
bool isHarmless(Operation &op, bool afterLaunch) {
  if (auto call = dyn_cast<func::CallOp>(op)) {
    SymbolTableCollection symbols;
    return afterLaunch && calleeOf(call, symbols).isExternal();
  }
  return isMemoryEffectFree(&op) || isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp,
                                        gpu::HostRegisterOp, gpu::HostUnregisterOp>(op);
}

/// The allocation's type with its constant sizes in it; null if one is not constant.
MemRefType staticTypeOf(Operation &allocation) {
  auto type = cast<MemRefType>(allocation.getResult(0).getType());
  SmallVector<int64_t> shape(type.getShape());
  unsigned next = 0;
  for (int64_t &extent : shape)
    if (ShapedType::isDynamic(extent))
      extent = getConstantIntValue(allocation.getOperand(next++)).value_or(-1);
  bool isKnown = llvm::all_of(shape, [](int64_t extent) { return extent >= 0; });
  return isKnown && type.getLayout().isIdentity() ? type.clone(shape) : nullptr;
}

void exposeAllocations(func::FuncOp host) {
  for (Operation &op : llvm::make_early_inc_range(host.front())) {
    MemRefType type = isa<memref::AllocOp, memref::AllocaOp>(op) ? staticTypeOf(op) : nullptr;
    if (!type)
      continue;
    OpBuilder builder(&op);
    Value allocated = op.getResult(0);
    NamedAttrList attributes;
    attributes.set(attr::kAllocated, builder.getUnitAttr());
    if (Attribute mips = op.getAttr(attr::kMips))
      attributes.set(attr::kMips, mips);
    if (std::string name = typedNameOf(allocated); !name.empty())
      attributes.set("texel.name", builder.getStringAttr(name));
    unsigned position = host.getNumArguments();
    // A func.func takes any type, so this cannot fail.
    (void)host.insertArgument(position, type, attributes.getDictionary(host.getContext()), op.getLoc());
    Value argument = host.getArgument(position);
    if (type != allocated.getType())
      argument = memref::CastOp::create(builder, op.getLoc(), allocated.getType(), argument);
    allocated.replaceAllUsesWith(argument);
    op.erase();
  }
}

/// Positions count too, where the host has no order of its own.
void addAliases(func::FuncOp host, bool withPositions) {
  std::map<std::string, std::set<unsigned>> meanings;
  SymbolTableCollection symbols;
  host.walk([&](gpu::LaunchFuncOp launch) {
    for (auto [position, operand] : llvm::enumerate(launch.getKernelOperands())) {
      auto argument = dyn_cast<BlockArgument>(withoutCasts(operand));
      if (!argument || argument.getOwner() != &host.front())
        continue;
      std::string positional = cat("arg", position);
      if (std::string name = argumentName(calleeOf(launch, symbols), position); name != positional)
        meanings[name].insert(argument.getArgNumber());
      if (withPositions)
        meanings[positional].insert(argument.getArgNumber());
    }
  });
  for (unsigned position = 0; position < host.getNumArguments(); ++position)
    meanings.erase(argumentName(host, position));
  for (unsigned position = 0; position < host.getNumArguments(); ++position) {
    SmallVector<StringRef> aliases;
    for (const auto &[name, arguments] : meanings)
      if (arguments == std::set{position})
        aliases.push_back(name);
    if (!aliases.empty())
      host.setArgAttr(position, attr::kAliases, Builder(host.getContext()).getStrArrayAttr(aliases));
  }
}

} // namespace

bool launchesKernels(FunctionOpInterface function) {
  return isa<func::FuncOp>(function) &&
         reachesOperation(function, llvm::IsaPred<gpu::LaunchFuncOp, gpu::LaunchOp>);
}

bool isUpstreamHost(FunctionOpInterface function) {
  return !function->hasAttr("texel.pipeline") && launchesKernels(function);
}

SmallVector<func::FuncOp> hostFunctionsOf(ModuleOp module) {
  SmallVector<func::FuncOp> hosts;
  DenseSet<Operation *> called;
  module.walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
    if (function.isPublic() && isUpstreamHost(function)) {
      hosts.push_back(function);
      for (SmallVector<FunctionOpInterface> reached = reachableFunctions(function);
           FunctionOpInterface callee : llvm::drop_begin(reached))
        called.insert(callee);
    }
    return WalkResult::skip();
  });
  llvm::erase_if(hosts, [&](func::FuncOp host) { return called.contains(host); });
  return hosts;
}

bool onlyLaunches(func::FuncOp host) {
  unsigned launches = 0;
  for (Operation &op : host.getOps()) {
    if (isa<gpu::LaunchFuncOp>(op))
      ++launches;
    else if (!isHarmless(op, launches != 0))
      return false;
  }
  return launches == 1 && host.getBody().hasOneBlock();
}

bool isPlainHost(func::FuncOp host) {
  if (!onlyLaunches(host) || !host.getOps<func::CallOp>().empty())
    return false;
  gpu::LaunchFuncOp launch = *host.getOps<gpu::LaunchFuncOp>().begin();
  SymbolTableCollection symbols;
  FunctionOpInterface kernel = calleeOf(launch, symbols);
  DenseSet<Value> passed;
  for (auto [position, operand] : llvm::enumerate(launch.getKernelOperands())) {
    bool plain = isConstant(operand);
    if (auto argument = dyn_cast<BlockArgument>(operand))
      plain = argument.getArgNumber() == position && !host.getArgAttr(position, "texel.default") &&
              argumentName(host, position) == argumentName(kernel, position);
    else if (auto allocation = operand.getDefiningOp<memref::AllocOp>())
      plain = host.getNumArguments() == 0 && allocation.getType().hasStaticShape() &&
              passed.insert(operand).second;
    if (!plain)
      return false;
  }
  return llvm::all_of(launch->getOperands().take_front(launch.getKernelOperands().getBeginOperandIndex()),
                      [](Value size) { return getConstantIntValue(size).value_or(0) > 0; });
}

std::optional<Dim3> statedWorkgroup(FunctionOpInterface kernel) {
  if (auto abi = kernel->getAttrOfType<spirv::EntryPointABIAttr>("spirv.entry_point_abi");
      abi && abi.getWorkgroupSize())
    return sizeIn(abi.getWorkgroupSize());
  Attribute known = kernel->getAttr("known_block_size");
  return known ? sizeIn(known) : std::nullopt;
}

void exposeMemory(func::FuncOp host) {
  bool standsAlone = host.getNumArguments() == 0 && host.getNumResults() == 0;
  if (standsAlone)
    exposeAllocations(host);
  addAliases(host, standsAlone);
}

} // namespace texel
