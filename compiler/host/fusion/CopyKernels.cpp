#include "compiler/host/fusion/CopyKernels.h"

#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Labels.h"
#include "compiler/host/HostCode.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/source/Independence.h"

namespace texel::fusion {

namespace {

bool canLaunch(memref::CopyOp copy, const Extents &extents) {
  auto isAllocated = [](Value memref) { return originsOf(memref).front().getDefiningOp() != nullptr; };
  int64_t rank = cast<MemRefType>(copy.getTarget().getType()).getRank();
  Assumptions assumed;
  return rank >= 1 && rank <= 3 && !mayLieInChain(copy.getTarget()) &&
         llvm::any_of(copy->getOperands(), isAllocated) && llvm::all_of(copy->getOperands(), keepsBytes) &&
         !mayOverlap(copy.getSource(), copy.getTarget()) &&
         storedFormatOf(copy.getSource()) == storedFormatOf(copy.getTarget()) &&
         extents.equal(*extents.domainOf(copy.getSource()), *extents.domainOf(copy.getTarget()), assumed);
}

func::FuncOp kernelFor(memref::CopyOp copy) {
  Emitter emit(unlabelled(copy.getLoc()), copy.getContext());
  auto kernel = func::FuncOp::create(emit, "copy", emit.getFunctionType(copy->getOperandTypes(), {}));
  emit.createBlock(&kernel.getBody(), {}, kernel.getArgumentTypes(), {emit.getLoc(), emit.getLoc()});
  kernel.setArgAttr(0, attr::kName, emit.getStringAttr("from"));
  kernel.setArgAttr(1, attr::kName, emit.getStringAttr("to"));
  SmallVector<Value> point;
  for (int64_t axis = cast<MemRefType>(copy.getTarget().getType()).getRank(); axis-- > 0;)
    point.push_back(gpu::GlobalIdOp::create(emit, static_cast<gpu::Dimension>(axis)));
  memref::StoreOp::create(emit, memref::LoadOp::create(emit, kernel.getArgument(0), point),
                          kernel.getArgument(1), point);
  func::ReturnOp::create(emit);
  return kernel;
}

} // namespace

CopyKernels::CopyKernels(func::FuncOp host, const Extents &extents) : host_(host) {
  SymbolTable symbols(host->getParentOp());
  for (memref::CopyOp copy : collect<memref::CopyOp>(host)) {
    if (!canLaunch(copy, extents))
      continue;
    StringAttr name = symbols.insert(kernelFor(copy), host->getIterator());
    kernels_.insert(name);
    Emitter emit(copy);
    DispatchOp::create(emit, FlatSymbolRefAttr::get(name), copy->getOperands(), ValueRange());
    copy.erase();
  }
}

void CopyKernels::restore() {
  for (DispatchOp launch : collect<DispatchOp>(host_))
    if (kernels_.contains(launch.getKernel().getRootReference())) {
      Emitter emit(launch);
      memref::CopyOp::create(emit, launch.getArguments()[0], launch.getArguments()[1]);
      launch.erase();
    }
}

} // namespace texel::fusion
