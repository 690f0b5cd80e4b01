// texel-lower-images: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/images/Images.h"
#include "compiler/passes/images/Passes.h"
#include "compiler/passes/images/Texels.h"
#include "compiler/passes/types/Atomics.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

using Operand = spv::ImageOperandsShift;

/// The stores whose value is one that an image of the same format gave, which needs no rounding.
DenseSet<Operation *> findExactStores(func::FuncOp kernel) {
  DenseMap<Value, const FormatInfo *> formats;
  auto inherit = [&](Value result, ValueRange sources) {
    const FormatInfo *common = nullptr;
    for (Value source : sources) {
      const FormatInfo *format = formats.lookup(source);
      if (format ? common && common != format : !matchPattern(source, m_AnyZeroFloat()))
        return;
      common = format ? format : common;
    }
    if (common)
      formats[result] = common;
  };
  DenseSet<Operation *> stores;
  kernel.walk([&](Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op)) {
      if (BlockArgument image = imageBehind(load.getMemref());
          image && getElementTypeOrSelf(load.getType()).isF32())
        formats[load] = &formatOf(image);
    } else if (auto store = dyn_cast<StoreOp>(op)) {
      if (BlockArgument image = imageBehind(store.getMemref());
          image && formats.lookup(store.getValue()) == &formatOf(image))
        stores.insert(op);
    } else if (isa<arith::SelectOp, arith::MinNumFOp, arith::MaxNumFOp, arith::MinimumFOp, arith::MaximumFOp>(
                   op)) {
      inherit(op->getResult(0), op->getOperands().take_back(2));
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      for (auto [position, result] : llvm::enumerate(branch.getResults()))
        inherit(result, {branch.thenYield().getOperand(position), branch.elseYield().getOperand(position)});
    }
  });
  return stores;
}

StoreRounding roundingOf(const Lowering &lowering) {
  if (lowering.choices.relaxed)
    return StoreRounding::Relaxed;
  // Vulkan lets a multiply-add round twice, as it does on Polaris, Vega and Navi 10.
  return lowering.target.driver.id == DriverId::Nvidia ? StoreRounding::Fused : StoreRounding::Exact;
}

Terms pinnedIndices(Formula &emit, Operation *atomic) {
  return llvm::map_to_vector<4>(indicesOf(atomic), [&](Value index) { return emit.pinned(index); });
}

class HardwareImage {
public:
  HardwareImage(BlockArgument image, Lowering &lowering)
      : image_(image), format_(formatOf(image)), lowering_(lowering),
        multisampled_(imageOf(image).getKind() == ImageKind::Multisample) {}

  LogicalResult load(Formula &emit, LoadOp op) {
    bool fetch = imageOf(image_).getMode() == ImageMode::Fetch;
    Terms indices = emit.termsOf(op.getIndices());
    ArrayRef<int32_t> offset = op.getOffset().value_or(ArrayRef<int32_t>());
    bool moves = fetch && takesOffset(offset);
    for (size_t axis = 0; moves && axis < offset.size(); ++axis)
      indices.rbegin()[axis] = indices.rbegin()[axis] - offset[axis];
    ImageInstruction instruction =
        access(emit, fetch ? spv::Op::OpImageFetch : spv::Op::OpImageRead, indices);
    if (moves)
      instruction.operands[Operand::ConstOffset] = {constantWords(emit, offset)};
    // A storage image is only chosen where the level is the first.
    if (fetch && !multisampled_)
      instruction.operands[Operand::Lod] = {op.getLevel() ? emit(op.getLevel()) : emit.word(0)};
    if (op.getExtend() && lowering_.target.spirv >= Version{1, 4})
      instruction.operands[format_.numeric == Numeric::Sint ? Operand::SignExtend : Operand::ZeroExtend];
    else if (op.getExtend() &&
             failed(lowering_.emulate(op.getLoc(), "the SignExtend or ZeroExtend operand", "SPIR-V 1.4",
                                      "the image's own type extends the same way")))
      return failure();
    Term texel = instruction.create(emit, withLanes(channelType(emit.getContext(), format_), 4));
    replaceOp(op, toElement(texel, format_, op.getType()).value());
    return success();
  }

  void store(Formula &emit, StoreOp op, bool exact) {
    Term channels = toChannels(emit(op.getValue()), format_);
    ImageInstruction instruction = access(emit, spv::Op::OpImageWrite, emit.termsOf(op.getIndices()));
    HelperScope scope(emit);
    Term rounded = exact ? channels : roundChannels(channels, format_, roundingOf(lowering_));
    rounded = scope.returning(
        storableChannels(rounded, format_, lowering_),
        {cat("round_to_", format_.format),
         cat("The nearest value of ", format_.format, ", whichever way the device rounds a store."),
         "value"});
    instruction.arguments.push_back(withChannels(rounded, 4));
    instruction.create(emit, {});
    op.erase();
  }

  void atomic(Formula &emit, Operation *op) {
    Terms indices = pinnedIndices(emit, op);
    auto perform = [&](spv::Op opcode, ArrayRef<Term> values) {
      ImageInstruction instruction{
          opcode, image_, {coordinate(indices), multisampled_ ? indices[0] : emit.word(0)}};
      instruction.arguments.append(values.begin(), values.end());
      return instruction.create(emit, emit.getI32Type());
    };
    auto simple = dyn_cast<memref::AtomicRMWOp>(op);
    if (std::optional<spv::Op> opcode = simple ? atomicOpcode(simple.getKind()) : std::nullopt)
      return replaceOp(op, perform(*opcode, emit(simple.getValue())).value());
    Terms state = emit.loop(
        {perform(spv::Op::OpAtomicOr, emit.word(0)), emit(emit.boolean(true))},
        [](ArrayRef<Term> now) { return now[1]; },
        [&](ArrayRef<Term> now) {
          Term seen = perform(spv::Op::OpAtomicCompareExchange, {updatedBy(op, now[0]), now[0]});
          return Terms{seen, unequal(seen, now[0])};
        });
    replaceOp(op, state[0].value());
  }

private:
  Term coordinate(ArrayRef<Term> indices) const {
    return pack(Terms(llvm::reverse(indices.drop_front(multisampled_ ? 1 : 0))));
  }

  bool takesOffset(ArrayRef<int32_t> offset) const {
    const Limits &limits = lowering_.target.limits;
    int64_t axes = cast<MemRefType>(image_.getType()).getRank() -
                   (imageOf(image_).getKind() == ImageKind::Plain ? 0 : 1);
    return std::ssize(offset) == axes && allWithin(offset, limits.minTexelOffset, limits.maxTexelOffset);
  }

  ImageInstruction access(Formula &emit, spv::Op opcode, ArrayRef<Term> indices) const {
    ImageInstruction instruction{opcode, image_, {coordinate(indices)}};
    if (multisampled_)
      instruction.operands[Operand::Sample] = {indices[0]};
    bool isVolatile = hasAttribute(image_, attr::kVolatile);
    // Without the memory model, decorations on the variable say the same.
    if (opcode == spv::Op::OpImageFetch || !lowering_.target.has(Capability::VulkanMemoryModel) ||
        !(isVolatile || hasAttribute(image_, attr::kCoherent)))
      return instruction;
    instruction.operands[opcode == spv::Op::OpImageWrite ? Operand::MakeTexelAvailable
                                                         : Operand::MakeTexelVisible] = {
        emit.word(static_cast<int64_t>(spv::Scope::QueueFamily))};
    instruction.operands[Operand::NonPrivateTexel];
    if (isVolatile)
      instruction.operands[Operand::VolatileTexel];
    return instruction;
  }

  BlockArgument image_;
  const FormatInfo &format_;
  Lowering &lowering_;
  bool multisampled_;
};

class BufferImage {
public:
  /// Changes the argument's type.
  BufferImage(BlockArgument image, const Lowering &lowering)
      : image_(image), format_(formatOf(image)), rounding_(roundingOf(lowering)) {
    Emitter emit(image.getLoc(), OpBuilder::atBlockBegin(image.getOwner()));
    for (int64_t dimension = 0; dimension < cast<MemRefType>(image.getType()).getRank(); ++dimension)
      extents_.push_back(extentOf(emit, unlabelled(image.getLoc()), image, dimension));
    MLIRContext *context = image.getContext();
    setArgumentType(image, MemRefType::get({ShapedType::kDynamic}, texelType(context, format_), AffineMap(),
                                           spaceAttribute(context, Space::StorageBuffer)));
  }

  void load(Formula &emit, LoadOp op) {
    Term texel = emit.load(image_, positionOf(emit, emit.termsOf(op.getIndices()), op.getLevel()));
    HelperScope scope(emit);
    Term channels = scope.returning(
        decodeTexel(texel, format_),
        {cat("decode_", format_.format), cat("The channels of a texel of ", format_.format, "."), "texel"});
    replaceOp(op, toElement(channels, format_, op.getType()).value());
  }

  void store(Formula &emit, StoreOp op) {
    Term channels = toChannels(emit(op.getValue()), format_);
    HelperScope scope(emit);
    Term texel = scope.returning(encodeTexel(channels, format_, rounding_),
                                 {cat("encode_", format_.format),
                                  cat("The nearest texel of ", format_.format, ", as a buffer holds it."),
                                  "channels"});
    emit.store(texel, image_, positionOf(emit, emit.termsOf(op.getIndices()), {}));
    op.erase();
  }

  /// The texel is the element, so only the indices change.
  void atomic(Formula &emit, Operation *op) {
    size_t count = indicesOf(op).size();
    op->setOperands(op->getNumOperands() - count, count,
                    emit.indices(image_, positionOf(emit, pinnedIndices(emit, op), {})));
  }

private:
  Term extentAt(Formula &emit, size_t dimension, Term level) const {
    Term extent = emit(extents_[dimension]);
    return !level || (dimension == 0 && imageOf(image_).getKind() != ImageKind::Plain)
               ? extent
               : max(extent >> level, 1);
  }

  /// The texels before a level. It is counted where the level is defined, once for all the loads from it.
  Value startOf(Value level, Location location) {
    Value &start = starts_[level];
    if (start)
      return start;
    Formula emit(location, level.getContext());
    emit.setInsertionPointAfterValue(level);
    // Here the level may not have passed its range guard yet.
    Term count = emit(level) & 31;
    HelperScope scope(emit);
    start = emit.loop(
        {emit.word(0), emit.word(0)}, [&](ArrayRef<Term> now) { return now[1] < count; },
        [&](ArrayRef<Term> now) {
          Term texels = extentAt(emit, 0, now[1]);
          for (size_t dimension = 1; dimension < extents_.size(); ++dimension)
            texels = texels * extentAt(emit, dimension, now[1]);
          return Terms{now[0] + texels, now[1] + 1};
        })[0];
    return scope.returning(
        start, {argumentName(image_) + "_level_start", "The number of texels before a mip level."});
  }

  Term positionOf(Formula &emit, ArrayRef<Term> indices, Value level) {
    if (level && matchPattern(level, m_Zero()))
      level = {};
    Term position = indices[0];
    for (size_t dimension = 1; dimension < indices.size(); ++dimension)
      position = position * extentAt(emit, dimension, emit(level)) + indices[dimension];
    return level ? position + emit(startOf(level, emit.getLoc())) : position;
  }

  BlockArgument image_;
  const FormatInfo &format_;
  StoreRounding rounding_;
  SmallVector<Value> extents_;
  DenseMap<Value, Value> starts_;
};

} // namespace

LogicalResult lowerImages(func::FuncOp kernel, Lowering &lowering) {
  DenseSet<Operation *> exactStores = findExactStores(kernel);
  for (QuantizeOp op : collect<QuantizeOp>(kernel)) {
    Formula emit(op);
    replaceOp(op, quantize(emit(op.getValue()), infoOf(op.getFormat()), roundingOf(lowering)).value());
  }
  for (Operation *op : llvm::filter_to_vector(collect<Operation *>(kernel), llvm::IsaPred<PackOp, UnpackOp>))
    lowerPacking(op, roundingOf(lowering));
  for (BlockArgument image : kernel.getArguments()) {
    if (!imageOf(image))
      continue;
    SmallVector<Operation *> accesses(image.getUsers());
    HardwareImage hardware(image, lowering);
    std::optional<BufferImage> buffer;
    if (imageOf(image).getMode() == ImageMode::Buffer)
      buffer.emplace(image, lowering);
    for (Operation *access : accesses) {
      Formula emit(access);
      auto load = dyn_cast<LoadOp>(access);
      if (auto store = dyn_cast<StoreOp>(access))
        buffer ? buffer->store(emit, store) : hardware.store(emit, store, exactStores.contains(store));
      else if (isAtomic(access))
        buffer ? buffer->atomic(emit, access) : hardware.atomic(emit, access);
      else if (load && buffer)
        buffer->load(emit, load);
      else if (load && failed(hardware.load(emit, load)))
        return failure();
    }
  }
  return success();
}

} // namespace texel
