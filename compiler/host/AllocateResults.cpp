// texel-allocate-results: see Passes.td.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"

namespace texel {
namespace {

MemRefType typeOfResult(Value memref, const Argument &result) {
  auto type = cast<MemRefType>(memref.getType());
  if (result.kind != ArgumentKind::Image)
    return type;
  return MemRefType::Builder(type).setMemorySpace(ImageAttr::get(
      type.getContext(), ImageMode::Auto, result.format, std::nullopt, result.imageKind, std::nullopt));
}

} // namespace

LogicalResult allocateResults(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  Operation *end = host.front().getTerminator();
  Emitter emit(end);
  DenseSet<Value> taken;
  Signature signature = signatureOfHost(host);
  for (auto [returned, result] : llvm::zip(
           end->getOpOperands(), MutableArrayRef(signature.arguments).take_back(host.getNumResults()))) {
    Value memory = withoutCasts(returned.get());
    result.mips |= mayBeChain(memory);
    bool isOwn = memory.getDefiningOp<memref::AllocOp>() && taken.insert(memory).second &&
                 storedFormatOf(memory).value_or(result.format) == result.format &&
                 mayBeChain(memory) == result.mips;
    returned.set(isOwn ? memory : copyToNewMemory(emit, memory, typeOfResult(memory, result)));
    if (result.mips)
      returned.get().getDefiningOp()->setAttr(attr::kMips, emit.getUnitAttr());
  }
  setState<SignatureAttr>(host, std::move(signature));
  host.setType(emit.getFunctionType(host.getArgumentTypes(), end->getOperandTypes()));
  return success();
}

} // namespace texel
