// texel-allocate-globals: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Globals.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"

namespace texel {
namespace {

/// An allocation starts as zero; anything else takes a pass.
void initialize(Emitter &emit, Value memory, memref::GlobalOp global, func::FuncOp host) {
  auto contents = dyn_cast<DenseElementsAttr>(global.getInitialValueAttr());
  MemRefType type = global.getType();
  if (!contents || contents == emit.getZeroAttr(contents.getType()) || type.getNumElements() == 0)
    return;
  OpBuilder::InsertionGuard restore(emit);
  auto index = [&](int64_t number) { return emit.integer(emit.getIndexType(), number); };
  SmallVector<Value> sizes =
      type.getRank() == 0 ? SmallVector<Value>{index(1)} : llvm::map_to_vector(type.getShape(), index);
  auto loop = scf::ParallelOp::create(emit, SmallVector<Value>(sizes.size(), index(0)), sizes,
                                      SmallVector<Value>(sizes.size(), index(1)));
  emit.setInsertionPointToStart(loop.getBody());
  ValueRange indices = loop.getBody()->getArguments().take_front(type.getRank());
  Value element;
  if (contents.isSplat()) {
    element = arith::ConstantOp::create(emit, cast<TypedAttr>(contents.getSplatValue<Attribute>()));
  } else {
    memref::GlobalOp table = global.clone();
    table.setConstant(true);
    table.setName(cat(global.getName(), "_start"));
    StringAttr name = SymbolTable(host->getParentOp()).insert(table, host->getIterator());
    element = memref::LoadOp::create(emit, memref::GetGlobalOp::create(emit, type, name), indices);
  }
  memref::StoreOp::create(emit, element, memory, indices);
}

/// Hands one global's memory down to the functions that use it, as a last argument.
class Threader {
public:
  Threader(memref::GlobalOp global, func::FuncOp host, Value memory) : global_(global) {
    memories_[host] = memory;
    visit(host);
  }

private:
  void visit(FunctionOpInterface function) {
    for (Operation *op : collect<Operation *>(function)) {
      auto use = dyn_cast<memref::GetGlobalOp>(op);
      if (use && symbols_.lookupNearestSymbolFrom(use, use.getNameAttr()) == global_)
        replaceOp(use, memoryIn(function));
      FunctionOpInterface callee = use ? nullptr : calleeOf(op, symbols_);
      if (callee && visited_.insert(callee).second)
        visit(callee);
      if (callee && memories_.contains(callee))
        argumentsOf(op).append(memoryIn(function));
    }
  }

  static MutableOperandRange argumentsOf(Operation *call) {
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(call))
      return launch.getKernelOperandsMutable();
    auto dispatch = dyn_cast<DispatchOp>(call);
    return dispatch ? dispatch.getArgumentsMutable() : MutableOperandRange(call);
  }

  Value memoryIn(FunctionOpInterface function) {
    Value &memory = memories_[function];
    if (memory)
      return memory;
    unsigned position = function.getArgumentTypes().size();
    NamedAttribute name(attr::kName, global_.getSymNameAttr());
    // A function takes any type, so this cannot fail.
    (void)function.insertArgument(position, global_.getType(),
                                  DictionaryAttr::get(global_.getContext(), name), global_.getLoc());
    return memory = function.getArgument(position);
  }

  memref::GlobalOp global_;
  SymbolTableCollection symbols_;
  DenseSet<Operation *> visited_;
  DenseMap<Operation *, Value> memories_;
};

} // namespace

LogicalResult allocateGlobals(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  for (memref::GlobalOp global : variablesOf(host)) {
    Emitter emit(global.getLoc(), OpBuilder::atBlockBegin(&host.front()));
    auto memory = memref::AllocOp::create(emit, global.getType());
    attachMemrefNames(host, {{memory, global.getName().str()}});
    initialize(emit, memory, global, host);
    Threader threader(global, host, memory);
  }
  return success();
}

} // namespace texel
