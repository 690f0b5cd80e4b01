// texel-flatten: see Passes.td.
#include "compiler/frontend/Entry.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

Value flatIndex(Emitter &emit, Value memref, ValueRange indices) {
  Value flat;
  for (auto [dimension, given] : llvm::enumerate(indices)) {
    auto cast = given.getType().isIndex() ? given.getDefiningOp<arith::IndexCastOp>() : nullptr;
    Value index = cast ? cast.getIn() : emit.cast(given, emit.getI32Type());
    flat = flat ? emit.add(emit.mul(flat, extentOf(emit, emit.getLoc(), memref, dimension)), index) : index;
  }
  return emit.cast(flat ? flat : emit.i32(0), emit.getIndexType());
}

MemRefType flatten(Value memref, Space space) {
  for (Operation *user : llvm::to_vector(memref.getUsers())) {
    Emitter emit(user);
    TypeSwitch<Operation *>(user)
        .Case([&](LoadOp load) {
          replaceOp(
              load,
              memref::LoadOp::create(emit, memref, flatIndex(emit, memref, load.getIndices())).getResult());
        })
        .Case([&](StoreOp store) {
          memref::StoreOp::create(emit, store.getValue(), memref,
                                  flatIndex(emit, memref, store.getIndices()));
          store.erase();
        })
        .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>([&](auto atomic) {
          atomic.getIndicesMutable().assign(flatIndex(emit, memref, atomic.getIndices()));
        });
  }
  auto type = cast<MemRefType>(memref.getType());
  // SPIR-V has no empty arrays, and a guarded load reads element 0.
  int64_t size = type.hasStaticShape() ? std::max<int64_t>(type.getNumElements(), 1) : ShapedType::kDynamic;
  return MemRefType::get({size}, type.getElementType(), MemRefLayoutAttrInterface(),
                         spaceAttribute(type.getContext(), space));
}

FailureOr<Space> chooseBufferSpace(func::FuncOp kernel, BlockArgument buffer, Lowering &lowering) {
  auto type = cast<MemRefType>(buffer.getType());
  std::string name = argumentName(buffer);
  bool asked = llvm::any_of(lowering.choices.uniform,
                            [&](StringRef key) { return namesArgument(key, kernel, buffer.getArgNumber()); });
  if (asked && imageOf(buffer))
    return emitError(buffer.getLoc())
           << "--uniform names the image '" << name << "', but only a buffer can be uniform";
  if (!asked && spaceOf(type) != Space::Uniform && spaceOf(type) != Space::PushConstant)
    return Space::StorageBuffer;
  if (!isConstantMemory(buffer))
    return emitError(buffer.getLoc())
           << "--uniform names '" << name << "', but the kernel writes it, and a uniform buffer is read-only";
  std::optional<Shape> shape = lowering.knownShape(buffer);
  uint32_t limit = lowering.target.limits.uniformBufferBytes;
  if (shape && elementCount(*shape) * elementTypeOf(type.getElementType())->bytes() > limit)
    return emitError(buffer.getLoc())
           << "'" << name << "' is larger than the " << limit << " bytes of a uniform buffer on the target '"
           << lowering.target.name << "'; make it a storage buffer";
  lowering.note(NoteTopic::Mode, buffer.getLoc(), cat("'", name, "' is bound as a uniform buffer"));
  return Space::Uniform;
}

/// Nothing else sees an invocation's own memory, and SPIR-V has no atomics on it.
void lowerPrivateAtomics(Value memref) {
  for (Operation *user : llvm::to_vector(memref.getUsers())) {
    Emitter emit(user);
    if (auto atomic = dyn_cast<memref::AtomicRMWOp>(user)) {
      Value old = memref::LoadOp::create(emit, memref, atomic.getIndices());
      Value next = atomic.getKind() == arith::AtomicRMWKind::assign
                       ? atomic.getValue()
                       : arith::getReductionOp(atomic.getKind(), emit, emit.getLoc(), old, atomic.getValue());
      memref::StoreOp::create(emit, next, memref, atomic.getIndices());
      replaceOp(atomic, old);
    } else if (auto generic = dyn_cast<memref::GenericAtomicRMWOp>(user)) {
      Value old = memref::LoadOp::create(emit, memref, generic.getIndices());
      memref::StoreOp::create(emit, spliceBefore(generic, generic.getAtomicBody().front(), old)[0], memref,
                              generic.getIndices());
      replaceOp(generic, old);
    }
  }
}

void flattenTable(memref::GlobalOp global, MemRefType type) {
  auto contents = cast<DenseElementsAttr>(global.getInitialValueAttr());
  auto flat = RankedTensorType::get(type.getShape(), type.getElementType());
  global.setType(type);
  global.setInitialValueAttr(contents.empty() ? Builder(type.getContext()).getZeroAttr(flat)
                                              : contents.reshape(flat));
}

} // namespace

LogicalResult flattenMemrefs(func::FuncOp kernel, Lowering &lowering) {
  for (BlockArgument argument : kernel.getArguments()) {
    if (!isa<MemRefType>(argument.getType()) || isImage(argument.getType()))
      continue;
    FailureOr<Space> space = chooseBufferSpace(kernel, argument, lowering);
    if (failed(space))
      return failure();
    setArgumentType(argument, flatten(argument, *space));
  }
  SymbolTable symbols(kernel->getParentOp());
  DenseSet<StringAttr> usedTables;
  for (Operation *op :
       llvm::filter_to_vector(collect<Operation *>(kernel),
                              llvm::IsaPred<memref::AllocaOp, memref::AllocOp, memref::GetGlobalOp>)) {
    Value memref = op->getResult(0);
    auto table = dyn_cast<memref::GetGlobalOp>(op);
    Space space = table ? Space::Private : spaceOf(cast<MemRefType>(memref.getType()));
    memref.setType(flatten(memref, space == Space::Default ? Space::Function : space));
    if (table && usedTables.insert(table.getNameAttr().getAttr()).second)
      flattenTable(symbols.lookup<memref::GlobalOp>(table.getName()), cast<MemRefType>(memref.getType()));
    else if (!table && space != Space::Workgroup)
      lowerPrivateAtomics(memref);
  }
  for (memref::GlobalOp global : llvm::make_early_inc_range(kernel->getBlock()->getOps<memref::GlobalOp>()))
    if (!usedTables.contains(global.getSymNameAttr()))
      global.erase();
  return success();
}

} // namespace texel
