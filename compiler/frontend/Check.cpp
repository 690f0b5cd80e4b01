#include "compiler/frontend/Check.h"

#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Globals.h"
#include "compiler/frontend/Vectors.h"

#include "compiler/dialect/Graphics.h"
#include "llvm/ADT/StringSet.h"

namespace texel {
namespace {

bool isSupported(Operation *op) {
  // clang-format off
  static const llvm::StringSet<> operations = {
      "func.func", "func.call", "func.return", "ub.poison", "tensor.extract", "tensor.dim",
      "builtin.unrealized_conversion_cast",
      "memref.load", "memref.store", "memref.dim", "memref.rank", "memref.copy", "memref.atomic_rmw",
      "memref.generic_atomic_rmw", "memref.atomic_yield", "memref.alloca", "memref.alloca_scope",
      "memref.alloca_scope.return", "memref.alloc", "memref.dealloc", "memref.get_global", "memref.subview",
      "memref.cast", "memref.memory_space_cast", "memref.transpose", "memref.collapse_shape",
      "memref.expand_shape", "memref.assume_alignment", "memref.reinterpret_cast", "memref.reshape",
      "memref.extract_strided_metadata", "memref.view", "memref.prefetch",
      "gpu.func", "gpu.return", "gpu.launch_func", "gpu.global_id", "gpu.thread_id", "gpu.block_id",
      "gpu.block_dim", "gpu.grid_dim", "gpu.lane_id", "gpu.subgroup_id", "gpu.subgroup_size",
      "gpu.num_subgroups", "gpu.barrier", "gpu.subgroup_reduce", "gpu.all_reduce", "gpu.yield", "gpu.shuffle",
      "gpu.subgroup_broadcast", "gpu.printf",
      "affine.for", "affine.if", "affine.parallel", "affine.yield", "affine.load", "affine.store",
      "affine.apply", "affine.min", "affine.max", "affine.delinearize_index", "affine.linearize_index",
      "affine.vector_load", "affine.vector_store", "linalg.yield", "linalg.index"};
  // clang-format on
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "texel")
    return !isa<LoadOp, StoreOp, FieldOp, ParameterOp, InstructionOp, ImageInstructionOp, DispatchOp, SpanOp>(
        op);
  if (dialect == "vector")
    return !isa<vector::PrintOp, vector::VectorScaleOp>(op);
  // Structured operations, named or not, have a body.
  if (dialect == "linalg" && op->getNumRegions() == 1)
    return true;
  return llvm::is_contained({"arith", "math", "index", "scf", "cf"}, dialect) ||
         operations.contains(op->getName().getStringRef());
}

/// Bufferisation leaves none of these.
bool isOfHostCode(Operation *op) {
  return llvm::is_contained({"tensor", "bufferization", "linalg"}, op->getName().getDialectNamespace());
}

LogicalResult checkValue(Value value, Location location, bool tensors) {
  Type type = value.getType();
  if (isa<BaseMemRefType>(type))
    return checkMemrefType(location, type);
  if (isa<TensorType>(type)) {
    if (!tensors && !value.getDefiningOp<arith::ConstantOp>())
      return emitError(location,
                       "in a kernel a tensor may only be a constant table, read by tensor.extract; a "
                       "function that uses no gpu ids may compute on tensors");
    if (!isa<RankedTensorType>(type) || cast<RankedTensorType>(type).getEncoding())
      return emitError(location, "a tensor needs a rank, and no encoding; write one '?x' for each dimension");
    type = getElementTypeOrSelf(type);
  }
  return checkValueType(location, type);
}

bool sameMemory(Type from, Type to) {
  Space source = spaceOf(cast<MemRefType>(from));
  Space target = spaceOf(cast<MemRefType>(to));
  return (source == Space::Image) == (target == Space::Image) &&
         (source == target || source == Space::Default || target == Space::Default);
}

/// Whether it depends on where the elements lie in memory.
bool seesLayout(Operation *op) {
  return isa<memref::ReinterpretCastOp, memref::ExtractStridedMetadataOp, memref::ReshapeOp, memref::ViewOp,
             vector::TypeCastOp>(op);
}

LogicalResult checkCast(Operation *op) {
  if (isa<memref::MemorySpaceCastOp>(op) &&
      !sameMemory(op->getOperand(0).getType(), op->getResult(0).getType()))
    return op->emitError(
        "a cast cannot change where memory lives; it may give an image another edge or filter");
  if (seesLayout(op) && isImage(op->getOperand(0).getType()))
    return op->emitError(
        "only the device knows how an image lies in memory; use memref.subview, or a buffer");
  if (isa<UnrealizedConversionCastOp>(op) &&
      (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
       isa<MemRefType, TensorType>(op->getResultTypes()[0]) ||
       withoutSign(op->getOperand(0).getType()) != withoutSign(op->getResult(0).getType())))
    return op->emitError("this cast may only change an integer's sign; finish the conversion that left it "
                         "(mlir-opt --reconcile-unrealized-casts)");
  return success();
}

/// What a function comes to once its helpers are inlined.
struct Cost {
  uint64_t operations = 0;
  uint64_t allocaBytes = 0;
};

class Checker {
public:
  /// With `tensors`, the function and its helpers will be bufferised. Kernels are checked again on their own.
  explicit Checker(bool tensors) : tensors_(tensors) {}

  FailureOr<Cost> check(FunctionOpInterface function, bool host) {
    if (auto known = costs_.find({function, host}); known != costs_.end())
      return known->second;
    callers_.push_back(function);
    Cost cost;
    bool wholeImage = host && isHostFunction(function);
    WalkResult result = function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      bool onHost = host && !(wholeImage && insideWholeImageLoop(op));
      return failed(checkOperation(op, tensors_)) || failed(checkMemory(op, onHost, cost)) ||
                     failed(checkCall(op, onHost, cost))
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    callers_.pop_back();
    if (result.wasInterrupted())
      return failure();
    return costs_[{function, host}] = cost;
  }

private:
  static bool insideWholeImageLoop(Operation *op) {
    for (op = op->getParentOp(); op && !isa<FunctionOpInterface>(op); op = op->getParentOp())
      if (isWholeImageLoop(op) && op->getName().getStringRef() != "affine.for")
        return true;
    return false;
  }

  static LogicalResult checkOperation(Operation *op, bool tensors) {
    if (!isSupported(op) && !(tensors && isOfHostCode(op)))
      return op->emitError() << "'" << op->getName()
                             << "' is not supported in a kernel; docs/language.md lists the "
                             << "operations that are";
    for (Value result : op->getResults())
      if (failed(checkValue(result, op->getLoc(), tensors)))
        return failure();
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          if (failed(checkValue(argument, locateArgument(argument, op), tensors)))
            return failure();
    auto constant = dyn_cast<arith::ConstantOp>(op);
    if (constant && isa<ShapedType>(constant.getType()) &&
        !(tensors && isa<SplatElementsAttr>(constant.getValue())))
      return checkTable(op, constant.getValue());
    return success(succeeded(checkCast(op)) && succeeded(checkChainOperation(op)) &&
                   succeeded(checkVectorOperation(op)));
  }

  /// Memory is row-major whatever an allocation's type says, which only an operation that sees layouts can
  /// tell.
  LogicalResult checkLayouts(Operation *op) {
    if (seesLayout(op))
      layoutUser_ = op;
    if (isa<memref::AllocOp, memref::AllocaOp>(op) &&
        !cast<MemRefType>(op->getResult(0).getType()).getLayout().isIdentity())
      withLayout_ = op;
    if (!layoutUser_ || !withLayout_)
      return success();
    return withLayout_->emitError() << "memory is row-major, and '" << layoutUser_->getName()
                                    << "' could tell; allocate without a layout, and take a view";
  }

  static Location locateArgument(BlockArgument argument, Operation *owner) {
    return isa<UnknownLoc>(argument.getLoc()) ? owner->getLoc() : argument.getLoc();
  }

  LogicalResult checkMemory(Operation *op, bool host, Cost &cost) {
    if (failed(checkLayouts(op)))
      return failure();
    if (auto use = dyn_cast<memref::GetGlobalOp>(op))
      return checkGlobal(use, symbols_.lookupNearestSymbolFrom<memref::GlobalOp>(op, use.getNameAttr()));
    if (host || !isa<memref::AllocaOp, memref::AllocOp>(op))
      return success();
    MemRefType type = asStored(cast<MemRefType>(op->getResult(0).getType()));
    Space space = spaceOf(type);
    if (isa<memref::AllocOp>(op) && space != Space::Workgroup)
      return op->emitError(
          "a kernel can memref.alloc only in #gpu.address_space<workgroup>; use memref.alloca for "
          "an invocation's own memory, or allocate in a texel.pipeline");
    if (!llvm::is_contained({Space::Default, Space::Function, Space::Private, Space::Workgroup}, space))
      return op->emitError("memref.alloca needs Function or Private storage; leave the memory space out");
    if (!type.hasStaticShape())
      return op->emitError(
          "a GPU cannot allocate a size known only at run time; give this a static shape, as large "
          "as it can get");
    if (space == Space::Workgroup)
      return success();
    int64_t elements = elementCount(Shape(type.getShape().begin(), type.getShape().end()));
    cost.allocaBytes +=
        std::min<uint64_t>(elements, kMaxAllocaBytes + 1) * elementTypeOf(type.getElementType())->bytes();
    return success();
  }

  LogicalResult checkCall(Operation *op, bool host, Cost &cost) {
    cost.operations += expandedSizeOf(op);
    if (isa<gpu::LaunchFuncOp>(op) && !host)
      return op->emitError(
          "a kernel cannot launch another; mark this function 'attributes {texel.pipeline}'");
    if (isa<func::CallOp, gpu::LaunchFuncOp>(op)) {
      FunctionOpInterface callee = calleeOf(op, symbols_);
      if (!callee || callee.isExternal())
        return op->emitError("this calls a function with no body; define it in this file");
      if (llvm::is_contained(callers_, callee))
        return op->emitError() << "this call to '" << callee.getName()
                               << "' is recursive, and a GPU has no stack; write it as a loop";
      if (callers_.size() >= kMaxNesting)
        return op->emitError() << "calls are nested more than " << kMaxNesting << " deep; flatten them";
      bool launches = host && isKernelFunction(callee);
      FailureOr<Cost> called = check(callee, host && !launches);
      if (failed(called))
        return failure();
      cost.operations += launches ? 0 : called->operations;
      cost.allocaBytes += launches ? 0 : called->allocaBytes;
    }
    if (cost.operations > kMaxInlinedOperations)
      return op->emitError() << "with its helpers inlined and its vectors split this has more than "
                             << kMaxInlinedOperations
                             << " operations; use loops in place of repeated calls and of large vectors";
    if (cost.allocaBytes > kMaxAllocaBytes)
      return op->emitError() << "memref.alloca takes more than " << (kMaxAllocaBytes >> 10U)
                             << " KiB for each invocation; use a buffer";
    return success();
  }

  bool tensors_;
  SymbolTableCollection symbols_;
  SmallVector<FunctionOpInterface> callers_;
  DenseMap<std::pair<Operation *, int>, Cost> costs_;
  Operation *layoutUser_ = nullptr;
  Operation *withLayout_ = nullptr;
};

bool isWorkgroupMemory(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && spaceOf(memref) == Space::Workgroup;
}

} // namespace

LogicalResult checkMemrefType(Location location, Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return emitError(location, "a memref needs a rank; write one '?x' for each dimension");
  Type element = memref.getElementType();
  if (failed(checkValueType(location, element)))
    return failure();
  if (element != withoutSign(element))
    return emitError(location) << "the element type " << element << " has a sign; use "
                               << withoutSign(element);
  if (isWide(element) && isImage(memref))
    return emitError(location,
                     "an image's element is a scalar or a vector of 2 to 4; leave the memory space out to "
                     "make a buffer");
  if (spaceOf(memref) == Space::Unknown)
    return emitError(location)
           << "the memory space " << memref.getMemorySpace()
           << " has no meaning in a compute kernel; use #texel.image for an image, or none for a buffer";
  Shape known = {1};
  llvm::copy_if(asStored(memref).getShape(), std::back_inserter(known),
                [](int64_t size) { return size > 0; });
  if (elementCount(known) > INT32_MAX)
    return emitError(location,
                     "this memref has more elements than a 32-bit index can count; make it smaller");
  return success();
}

LogicalResult checkFunction(FunctionOpInterface root) {
  bool host = isHostFunction(root);
  return Checker(host).check(root, host);
}

bool observesWorkgroup(FunctionOpInterface kernel) {
  if (llvm::any_of(kernel.getFunctionBody().getArgumentTypes(), isWorkgroupMemory))
    return true;
  return reachesOperation(kernel, [](Operation *op) {
    if (isa_and_present<gpu::GPUDialect>(op->getDialect()))
      return !isa<gpu::GlobalIdOp, gpu::PrintfOp, gpu::ReturnOp>(op);
    return meetsSubgroup(op) || llvm::any_of(op->getResultTypes(), isWorkgroupMemory);
  });
}

} // namespace texel
