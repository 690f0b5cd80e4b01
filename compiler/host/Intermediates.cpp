#include "compiler/host/Intermediates.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Emitter.h"

namespace texel {

namespace {

/// Lists the users, each before what it uses, if they only ask for sizes.
bool gatherIdleUsers(Value memref, SmallVectorImpl<Operation *> &users) {
  for (Operation *user : memref.getUsers()) {
    auto dim = dyn_cast<memref::DimOp>(user);
    int64_t dimension = dim ? dim.getConstantIndex().value_or(-1) : -1;
    bool asksSize = dimension >= 0 && dimension < cast<MemRefType>(memref.getType()).getRank();
    if (keepsIndices(user) ? !gatherIdleUsers(user->getResult(0), users)
                           : !asksSize && !isa<memref::DeallocOp>(user))
      return false;
    users.push_back(user);
  }
  return true;
}

} // namespace

std::string intermediateName(Value allocated) {
  std::string name = typedNameOf(allocated);
  return name.empty() ? cat("line", locate(allocated.getLoc()).line) : name;
}

FailureOr<Argument> describeIntermediate(Value allocated) {
  FailureOr<Argument> memory = describeMemref(allocated.getLoc(), cast<MemRefType>(allocated.getType()));
  if (succeeded(memory)) {
    memory->name = intermediateName(allocated);
    memory->written = true;
    memory->mips = mayBeChain(allocated);
  }
  return memory;
}

void dropIfUnused(memref::AllocOp allocation) {
  SmallVector<Operation *> users;
  if (!gatherIdleUsers(allocation, users))
    return;
  auto host = allocation->getParentOfType<func::FuncOp>();
  SmallVector<Attribute> dropped;
  if (auto earlier = host->getAttrOfType<ArrayAttr>(attr::kFusedAway))
    llvm::append_range(dropped, earlier);
  if (FailureOr<Argument> memory = describeIntermediate(allocation); succeeded(memory))
    dropped.push_back(MemoryAttr::get(host.getContext(), std::move(*memory)));
  host->setAttr(attr::kFusedAway, ArrayAttr::get(host.getContext(), dropped));

  MemRefType type = allocation.getType();
  for (Operation *user : users) {
    if (auto dim = dyn_cast<memref::DimOp>(user)) {
      int64_t dimension = *dim.getConstantIndex();
      dim.replaceAllUsesWith(type.isDynamicDim(dimension)
                                 ? allocation.getOperand(type.getDynamicDimIndex(dimension))
                                 : Emitter(dim).like(dim, type.getDimSize(dimension)));
    }
    user->erase();
  }
  allocation.erase();
}

} // namespace texel
