// texel-legalize-storage: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/interface/Passes.h"
#include "compiler/passes/types/Atomics.h"
#include "compiler/passes/types/Cells.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/Retyper.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

/// The capability for 8 or 16-bit lanes in a space that the host sees.
Capability narrowAccess(Space space, unsigned bytes) {
  using enum Capability;
  if (space == Space::Uniform)
    return bytes == 1 ? UniformAndStorageBuffer8BitAccess : UniformAndStorageBuffer16BitAccess;
  if (space == Space::PushConstant)
    return bytes == 1 ? StoragePushConstant8 : StoragePushConstant16;
  return bytes == 1 ? StorageBuffer8BitAccess : StorageBuffer16BitAccess;
}

/// The words of a cell: as many as divide an element.
unsigned wordsPerCell(Type element) {
  int64_t bytes = lanesOf(element) * laneBytesOf(element);
  return bytes % 16 == 0 ? 4 : bytes % 8 == 0 ? 2 : 1;
}

class StorageLegalizer {
public:
  explicit StorageLegalizer(Lowering &lowering) : lowering_(lowering), target_(lowering.target) {}

  LogicalResult run(func::FuncOp kernel) {
    SmallVector<Value> memrefs;
    llvm::copy_if(kernel.getArguments(), std::back_inserter(memrefs), [&](BlockArgument argument) {
      return !kernel.getArgAttr(argument.getArgNumber(), attr::kMember);
    });
    int64_t widenedBytes = 0;
    kernel.walk([&](Operation *op) {
      if (!isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(op))
        return;
      memrefs.push_back(op->getResult(0));
      auto type = cast<MemRefType>(memrefs.back().getType());
      Type element = type.getElementType();
      if (spaceOf(type) == Space::Workgroup)
        widenedBytes +=
            type.getNumElements() * llvm::PowerOf2Ceil(lanesOf(element)) * laneBytesOf(widened(element));
    });
    packsWorkgroup_ = widenedBytes > target_.limits.sharedBytes;
    for (Value memref : memrefs)
      if (isa<MemRefType>(memref.getType()) && !isImage(memref.getType()) && failed(legalize(memref)))
        return failure();
    for (auto [global, converted] : tables_) {
      global.setType(converted.first);
      global.setInitialValueAttr(converted.second);
    }
    return success();
  }

private:
  /// The scalar that holds a lane in memory that only the kernel sees.
  Type widened(Type element) const {
    Type scalar = getElementTypeOrSelf(element);
    Builder builder(scalar.getContext());
    if (isNative(scalar, target_) && !scalar.isInteger(1))
      return scalar;
    return isa<FloatType>(scalar) ? Type(builder.getF32Type())
                                  : builder.getIntegerType(laneBytesOf(scalar) == 8 ? 64 : 32);
  }

  /// The scalar that holds a lane where the layout is fixed.
  Type container(Type element, bool atomic) const {
    Type scalar = getElementTypeOrSelf(element);
    if (isa<FloatType>(scalar) && isNative(scalar, target_) && !atomic)
      return scalar;
    return IntegerType::get(scalar.getContext(), 8 * laneBytesOf(scalar));
  }

  /// What the target lacks for 64-bit atomics in a space; empty if nothing.
  std::string lackForWideAtomics(Space space) const {
    if (!target_.has(Capability::Int64Atomics))
      return "Int64Atomics";
    return space == Space::Workgroup && !target_.sharedInt64Atomics ? "shaderSharedInt64Atomics" : "";
  }

  std::unique_ptr<Cells> atomicCells(Type element, Space space) const {
    unsigned bytes = laneBytesOf(element);
    if (bytes == 4 || (bytes == 8 && lackForWideAtomics(space).empty()))
      return Cells::ofLanes(element, container(element, true), false);
    return Cells::ofWords(element, 1);
  }

  std::unique_ptr<Cells> localCells(Value memref, Space space) const {
    Type element = cast<MemRefType>(memref.getType()).getElementType();
    Type scalar = widened(element);
    if (memref.getDefiningOp<memref::GetGlobalOp>() && scalar.isInteger(8) &&
        worksAround(lowering_, Workaround::ByteTable, memref.getLoc()))
      scalar = IntegerType::get(scalar.getContext(), 32);
    bool grows = laneBytesOf(scalar) > laneBytesOf(element);
    if (!isNative(scalar, target_) || (space == Space::Workgroup && packsWorkgroup_ && grows))
      return Cells::ofWords(element, memref.getDefiningOp<memref::GetGlobalOp>() ? 1 : wordsPerCell(element));
    return Cells::ofLanes(element, scalar, false);
  }

  std::unique_ptr<Cells> visibleCells(MemRefType type, Space space) const {
    Type element = type.getElementType();
    Type scalar = container(element, false);
    unsigned bytes = laneBytesOf(element);
    bool native = bytes < 4 ? target_.has(narrowAccess(space, bytes)) : isNative(scalar, target_);
    if (type.getRank() == 0) {
      // A field is aligned for words, and padded to them.
      if (native && !getElementTypeOrSelf(element).isInteger(1))
        return Cells::ofLanes(element, scalar, false);
      return Cells::ofWords(element, llvm::divideCeil(lanesOf(element) * bytes, 4));
    }
    // A uniform buffer's array has a stride of 16 bytes.
    if (space == Space::Uniform && (!native || wordsPerCell(element) != 4))
      return Cells::ofWords(element, 4);
    return native ? Cells::ofLanes(element, scalar, lanesOf(element) == 3)
                  : Cells::ofWords(element, wordsPerCell(element));
  }

  LogicalResult announce(Operation *access, MemRefType type, Space space, bool visible) {
    Type scalar = getElementTypeOrSelf(type.getElementType());
    unsigned bytes = laneBytesOf(scalar);
    auto simple = dyn_cast<memref::AtomicRMWOp>(access);
    Location location = access->getLoc();
    if (isAtomic(access) && isa<FloatType>(scalar) &&
        (!simple ||
         llvm::is_contained({arith::AtomicRMWKind::addf, arith::AtomicRMWKind::mulf}, simple.getKind())))
      lowering_.note(
          NoteTopic::Result, location,
          "float atomics round in whatever order the invocations reach them, so the result can change "
          "with the device, the choices and the run");
    if (std::string lack = lackForWideAtomics(space); isAtomic(access) && bytes == 8 && !lack.empty()) {
      if (!worksByWords(access))
        return emitError(location)
               << "this atomic on " << spelling(scalar) << " needs " << lack
               << ", which the target lacks; without it only addi, andi, ori or xori whose "
                  "result is unused is exact. Choose a target that has it";
      return lowering_.emulate(location, "a 64-bit atomic", lack, "each word is updated by itself");
    }
    if (isAtomic(access) && bytes < 4)
      lowering_.note(NoteTopic::Emulation, location,
                     cat("an atomic on ", spelling(scalar), " updates the whole word around it"));
    else if (simple && !atomicOpcode(simple.getKind()))
      lowering_.note(NoteTopic::Emulation, location, "this atomic is a loop of compare-and-swap");
    if (!visible || bytes >= 4 || target_.has(narrowAccess(space, bytes)) ||
        (type.getRank() == 0 && scalar.isInteger(1)))
      return success();
    return lowering_.emulate(location, cat("access to ", spelling(scalar), " in memory"),
                             std::string(nameOf(narrowAccess(space, bytes))), "packed in 32-bit words");
  }

  void retype(Value memref, const Cells &cells) {
    auto type = cast<MemRefType>(memref.getType());
    SmallVector<int64_t, 1> shape(type.getShape());
    if (type.getRank() == 1 && type.hasStaticShape())
      shape[0] = cells.cellsFor(shape[0]);
    auto converted = MemRefType::get(shape, cells.cell(), AffineMap(), type.getMemorySpace());
    if (auto argument = dyn_cast<BlockArgument>(memref))
      return setArgumentType(argument, converted);
    memref.setType(converted);
    auto use = memref.getDefiningOp<memref::GetGlobalOp>();
    if (!use || converted == type)
      return;
    auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(use, use.getNameAttr());
    if (!tables_.contains(global))
      tables_[global] = {converted,
                         cells.convertTable(cast<DenseElementsAttr>(global.getInitialValueAttr()))};
  }

  /// No other invocation sees this memory.
  static void dropAtomics(Value memref) {
    for (Operation *op : llvm::to_vector(llvm::make_filter_range(memref.getUsers(), isAtomic))) {
      Formula emit(op);
      Term old = emit(memref::LoadOp::create(emit, memref, indicesOf(op)));
      memref::StoreOp::create(emit, updatedBy(op, old), memref, indicesOf(op));
      replaceOp(op, old.value());
    }
  }

  LogicalResult legalize(Value memref) {
    auto type = cast<MemRefType>(memref.getType());
    Space space = spaceOf(type);
    if (space == Space::Function || space == Space::Private)
      dropAtomics(memref);
    bool visible = space == Space::StorageBuffer || space == Space::Uniform || space == Space::PushConstant;
    bool atomic = llvm::any_of(memref.getUsers(), isAtomic);
    std::unique_ptr<Cells> cells = atomic    ? atomicCells(type.getElementType(), space)
                                   : visible ? visibleCells(type, space)
                                             : localCells(memref, space);
    if (cells->cell() == type.getElementType() && !atomic)
      return success();
    retype(memref, *cells);
    // Uses are listed newest first.
    SmallVector<Operation *> accesses(memref.getUsers());
    for (Operation *access : llvm::reverse(accesses)) {
      if (!isa<memref::LoadOp, memref::StoreOp>(access) && !isAtomic(access))
        continue;
      if (failed(announce(access, type, space, visible)))
        return failure();
      Formula emit(access);
      HelperScope scope(emit);
      // The access goes, and so may what follows it.
      Operation *end = Emitter(access->getNextNode()).i32(0).getDefiningOp();
      HelperText text = accessHelper(isAtomic(access)               ? "update"
                                     : access->getNumResults() != 0 ? "read"
                                                                    : "write",
                                     memref,
                                     cat("One ", spelling(type.getElementType()), " of *, which is held as ",
                                         spelling(cells->cell()), "."));
      Term index = type.getRank() == 0 ? emit.word(0) : emit.pinned(indicesOf(access)[0]);
      if (auto load = dyn_cast<memref::LoadOp>(access))
        cells->load(emit, load, index);
      else if (auto store = dyn_cast<memref::StoreOp>(access))
        cells->store(emit, store, index);
      else
        cells->atomic(emit, access, memref, index);
      emit.setInsertionPoint(end);
      if (type.getRank() != 0)
        scope.close({}, text);
      end->erase();
    }
    return success();
  }

  Lowering &lowering_;
  const Target &target_;
  bool packsWorkgroup_ = false;
  DenseMap<memref::GlobalOp, std::pair<MemRefType, DenseElementsAttr>> tables_;
};

} // namespace

LogicalResult legalizeStorage(func::FuncOp kernel, Lowering &lowering) {
  return StorageLegalizer(lowering).run(kernel);
}

} // namespace texel
