#include "compiler/passes/interface/Blocks.h"

#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/interface/Passes.h"

namespace texel {
namespace {

constexpr uint32_t kVectorBytes = 16;
/// An array that std140 would pad to more than this has no padding.
constexpr uint64_t kMostPaddedBytes = 4096;

PlacedParameter describe(func::FuncOp kernel, BlockArgument argument) {
  auto original = kernel.getArgAttrOfType<TypeAttr>(argument.getArgNumber(), attr::kParameterType);
  Type type = original ? original.getValue() : argument.getType();
  ArrayRef<int64_t> shape = vectorShapeOf(type);
  return {argument,
          *elementTypeOf(getElementTypeOrSelf(type)),
          placementOf(kernel, argument.getArgNumber()),
          {.name = argumentName(argument),
           .argument = argument.getArgNumber(),
           .shape = {shape.begin(), shape.end()}}};
}

bool isArray(const Shape &shape) {
  return shape.size() > 1 || (shape.size() == 1 && (shape[0] < 2 || shape[0] > 4));
}

/// Those of std140, where the last dimension is a vector if it can be.
std::vector<uint32_t> usualStrides(const Shape &shape, uint32_t laneBytes, bool padded = true) {
  std::vector<uint32_t> strides(shape.size());
  uint64_t size = laneBytes;
  for (size_t i = shape.size(); i-- > 0; size *= shape[i]) {
    if (padded && (i + 1 < shape.size() || isArray({shape[i]})))
      size = llvm::alignTo(size, kVectorBytes);
    strides[i] = size;
  }
  return padded && size > kMostPaddedBytes && shape.back() != 3 ? usualStrides(shape, laneBytes, false)
                                                                : strides;
}

uint64_t spanOf(const Field &field, uint32_t laneBytes) {
  uint64_t span = laneBytes;
  for (auto [count, stride] : llvm::zip(field.shape, field.strides))
    span += (count - 1) * uint64_t{stride};
  return span;
}

/// Gives a parameter its strides, and the offset asked for or else the first from `free` on. Returns the
/// first byte that another may then take.
uint64_t place(PlacedParameter &parameter, uint64_t free) {
  Field &field = parameter.field;
  uint32_t laneBytes = placedBytesOf(parameter.element);
  field.strides =
      parameter.asked.strides.empty() ? usualStrides(field.shape, laneBytes) : parameter.asked.strides;
  uint64_t span = spanOf(field, laneBytes);
  bool padded = isArray(field.shape) || !parameter.asked.strides.empty();
  uint64_t alignment = padded ? kVectorBytes : std::max<uint64_t>(llvm::PowerOf2Ceil(span), 4);
  uint64_t offset = parameter.asked.offset.value_or(llvm::alignTo(free, alignment));
  // Both are past every limit where they are cut.
  field.offset = std::min<uint64_t>(offset, INT32_MAX);
  field.size = std::min<uint64_t>(span, INT32_MAX);
  return std::max(free, offset + llvm::alignTo(span, padded && !parameter.asked.offset ? kVectorBytes : 1));
}

class Planner {
public:
  Planner(func::FuncOp kernel, const Lowering &lowering) : kernel_(kernel), lowering_(lowering) {
    layout_.blocks.push_back({.space = Space::PushConstant});
  }

  FailureOr<ParameterLayout> run(uint32_t reserved) {
    std::vector<PlacedParameter> all;
    for (BlockArgument argument : kernel_.getArguments())
      if (!isa<MemRefType>(argument.getType()))
        applyFlags(all.emplace_back(describe(kernel_, argument)));
    // A parameter that has only a slot joins the block that another has named.
    std::ranges::sort(all, {}, [](const PlacedParameter &each) {
      return std::pair(each.asked.block.empty(), each.field.argument);
    });
    std::vector<PlacedParameter> arrays;
    for (PlacedParameter &parameter : all) {
      const Placement &asked = parameter.asked;
      if (asked.constant && failed(addConstant(parameter)))
        return failure();
      if (asked.constant)
        continue;
      if (asked.slot || !asked.block.empty()) {
        if (failed(addToBlock(parameter)))
          return failure();
      } else if (asked.offset || !asked.strides.empty()) {
        layout_.blocks[0].parameters.push_back(parameter);
      } else if (!isArray(parameter.field.shape)) {
        layout_.plain.push_back(parameter.argument);
        // With the most padding that it may need.
        uint32_t bytes = elementTypeOf(parameter.argument.getType())->bytes();
        reserved += parameter.argument.use_empty() ? 0 : (2 * llvm::PowerOf2Ceil(std::max(bytes, 4U))) - 4;
      } else if (isRead(parameter.argument)) {
        arrays.push_back(parameter);
      }
    }
    for (PlacedParameter &array : arrays)
      if (failed(addArray(array, reserved)))
        return failure();
    for (ParameterBlock &block : layout_.blocks)
      if (failed(finish(block)))
        return failure();
    return std::move(layout_);
  }

private:
  bool isRead(BlockArgument array) const {
    return llvm::any_of(collect<ParameterOp>(kernel_),
                        [&](ParameterOp read) { return read.getArgument() == array.getArgNumber(); });
  }

  std::optional<DescriptorSlot> chosenSlotOfBlock(const std::string &name) const {
    const auto &chosen = lowering_.choices.bindings;
    // An argument's name beats a block's.
    if (llvm::any_of(kernel_->getRegion(0).getArguments(), [&](BlockArgument argument) {
          return isa<MemRefType>(argument.getType()) && argumentName(argument) == name;
        }))
      return std::nullopt;
    for (const std::string &key : {cat(SymbolTable::getSymbolName(kernel_).getValue(), ".", name), name})
      if (chosen.contains(key))
        return chosen.at(key);
    return std::nullopt;
  }

  void applyFlags(PlacedParameter &parameter) const {
    Placement &asked = parameter.asked;
    if (std::optional<DescriptorSlot> own = chosenSlot(parameter.argument, lowering_.choices)) {
      asked = {.slot = own};
      return;
    }
    if (asked.constant || (asked.block.empty() && asked.slot))
      return;
    std::string block = asked.block.empty() ? kDefaultBlock.str() : asked.block;
    if (std::optional<DescriptorSlot> slot = chosenSlotOfBlock(block)) {
      asked.block = block;
      asked.slot = slot;
      asked.slotIsUpstreams = false;
    }
  }

  LogicalResult addConstant(PlacedParameter constant) {
    constant.field.constant = constant.asked.constant;
    constant.field.size = placedBytesOf(constant.element);
    Location location = constant.argument.getLoc();
    for (const PlacedParameter &other : layout_.constants)
      if (other.field.constant == constant.field.constant)
        return emitError(location) << "'" << constant.field.name << "' and '" << other.field.name
                                   << "' are both specialisation constant " << *other.field.constant
                                   << "; give each its own";
    if (constant.argument.use_empty())
      return success();
    if (constant.element.bits != 1 && constant.element.bits != 32)
      return emitError(location)
             << "the specialisation constant '" << constant.field.name
             << "' needs 32 bits, or to be an i1; convert it in the kernel, or --specialize it";
    layout_.constants.push_back(std::move(constant));
    return success();
  }

  LogicalResult addToBlock(const PlacedParameter &parameter) {
    const Placement &asked = parameter.asked;
    std::vector<ParameterBlock> &blocks = layout_.blocks;
    auto block = std::ranges::find_if(blocks, [&](const ParameterBlock &known) {
      return asked.block.empty() ? known.slot == asked.slot : known.name == asked.block;
    });
    if (block == blocks.end()) {
      std::string name = asked.block.empty() ? kDefaultBlock.str() : asked.block;
      if (std::ranges::count(blocks, name, &ParameterBlock::name) != 0)
        name += cat("_", asked.slot->set, "_", asked.slot->binding);
      block =
          blocks.insert(blocks.end(), {name, asked.inStorageBuffer ? Space::StorageBuffer : Space::Uniform});
    }
    if (block->slot && asked.slot && block->slot != asked.slot)
      return emitError(parameter.argument.getLoc())
             << "the block '" << block->name << "' is at " << toString(*block->slot) << ", but '"
             << parameter.field.name << "' puts it at " << toString(*asked.slot)
             << "; give its members one slot";
    if (asked.slot)
      block->slot = asked.slot;
    block->slotIsUpstreams |= asked.slotIsUpstreams;
    block->parameters.push_back(parameter);
    return success();
  }

  LogicalResult addArray(PlacedParameter array, uint32_t reserved) {
    std::vector<PlacedParameter> &pushed = layout_.blocks[0].parameters;
    pushed.push_back(array);
    if (placeAll(pushed) + reserved <= lowering_.target.limits.pushConstantBytes)
      return success();
    pushed.pop_back();
    array.asked.block = kDefaultBlock;
    return addToBlock(array);
  }

  /// Those without an offset follow the others, in the order of the arguments.
  static uint64_t placeAll(std::vector<PlacedParameter> &parameters) {
    std::ranges::sort(parameters, {}, [](const PlacedParameter &each) {
      return std::pair(!each.asked.offset, each.field.argument);
    });
    uint64_t free = 0;
    for (PlacedParameter &parameter : parameters)
      free = place(parameter, free);
    return free;
  }

  LogicalResult finish(ParameterBlock &block) const {
    const Target &target = lowering_.target;
    bool pushed = block.space == Space::PushConstant;
    uint32_t limit = pushed ? target.limits.pushConstantBytes : target.limits.uniformBufferBytes;
    uint64_t end = placeAll(block.parameters);
    std::map<uint32_t, const Field *> owners;
    for (PlacedParameter &parameter : block.parameters) {
      Field &field = parameter.field;
      field.block = block.name;
      Location location = parameter.argument.getLoc();
      if (uint64_t{field.offset} + field.size > limit)
        return emitError(location) << "'" << field.name << "' ends at byte "
                                   << uint64_t{field.offset} + field.size << ", but "
                                   << (pushed ? "the push constants" : "a uniform buffer")
                                   << " of the target '" << target.name << "' may have " << limit << "; "
                                   << (pushed ? "move it to a block, with texel.block or --binding"
                                              : "pass it as a buffer");
      if (const Field *other = claimBytes(parameter, owners))
        return emitError(location) << (other == &field ? cat("the lanes of '", field.name, "'")
                                                       : cat("'", field.name, "' and '", other->name, "'"))
                                   << " overlap; check texel.offset and texel.strides";
    }
    block.end = end;
    return success();
  }

  /// Gives the owner of a byte that is taken, or null.
  static const Field *claimBytes(const PlacedParameter &parameter,
                                 std::map<uint32_t, const Field *> &owners) {
    const Field &field = parameter.field;
    for (int64_t lane = 0; lane < elementCount(field.shape); ++lane) {
      uint32_t first = field.offset;
      for (auto [index, stride] : llvm::zip(positionOf(lane, field.shape), field.strides))
        first += index * stride;
      for (uint32_t byte = first; byte < first + placedBytesOf(parameter.element); ++byte)
        if (auto [owner, isNew] = owners.try_emplace(byte, &field); !isNew)
          return owner->second;
    }
    return nullptr;
  }

  func::FuncOp kernel_;
  const Lowering &lowering_;
  ParameterLayout layout_;
};

} // namespace

FailureOr<ParameterLayout> layOutParameters(func::FuncOp kernel, const Lowering &lowering,
                                            uint32_t reserved) {
  return Planner(kernel, lowering).run(reserved);
}

std::optional<DescriptorSlot> chosenSlot(BlockArgument argument, const Choices &choices, StringRef suffix) {
  auto kernel = cast<func::FuncOp>(argument.getOwner()->getParentOp());
  std::optional<DescriptorSlot> chosen;
  for (const auto &[key, slot] : choices.bindings)
    // `KERNEL.NAME` beats `NAME`.
    if (StringRef name = key; name.consume_back(suffix) &&
                              namesArgument(name, kernel, argument.getArgNumber()) &&
                              (!chosen || name.starts_with(cat(kernel.getName(), "."))))
      chosen = slot;
  return chosen;
}

} // namespace texel
