// Reads parameters from their blocks. A block that GLSL could declare has a member for each; any other, and
// one with lanes that are not words, is an array of words.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/interface/Blocks.h"
#include "compiler/passes/interface/Members.h"
#include "compiler/passes/interface/Passes.h"
#include "compiler/passes/types/Formula.h"

namespace texel {
namespace {

constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kVectorBytes = 16;

/// A parameter as arrays of scalars or of vectors.
struct Declaration {
  Field field;
  Type element;
  /// The parameter's dimension for each level of the array, and the one along its vectors.
  SmallVector<size_t> levels;
  std::optional<size_t> lanes;
};

Declaration declare(const PlacedParameter &parameter) {
  const Field &whole = parameter.field;
  Builder builder(parameter.argument.getContext());
  Declaration member{{.name = whole.name, .offset = whole.offset, .block = whole.block},
                     parameter.element.isFloat() ? Type(builder.getF32Type()) : builder.getI32Type(),
                     llvm::to_vector(llvm::seq(whole.shape.size()))};
  std::ranges::sort(member.levels, {}, [&](size_t level) { return std::pair(~whole.strides[level], level); });
  if (size_t last = whole.shape.empty() ? 0 : member.levels.back();
      !whole.shape.empty() && whole.strides[last] == kWordBytes && whole.shape[last] >= 2 &&
      whole.shape[last] <= 4) {
    member.lanes = member.levels.pop_back_val();
    member.element = withLanes(member.element, whole.shape[last]);
  }
  for (size_t level : member.levels) {
    member.field.shape.push_back(whole.shape[level]);
    member.field.strides.push_back(whole.strides[level]);
  }
  return member;
}

/// The block's size, if it can have a member for each parameter.
std::optional<uint32_t> sizeWithMembers(const ParameterBlock &block) {
  std::vector<Member> members;
  for (const PlacedParameter &parameter : block.parameters) {
    if (placedBytesOf(parameter.element) != kWordBytes ||
        (parameter.element.bits != 1 && parameter.element.bits != 32))
      return std::nullopt;
    Declaration member = declare(parameter);
    members.push_back(Member::of(member.field, member.element, nullptr));
  }
  std::optional<std::vector<Member>> nested = nestMembers(std::move(members));
  std::optional<uint32_t> size = nested ? packedSizeOf(*nested, Packing::Std140) : std::nullopt;
  return nested && !size && block.space != Space::Uniform ? packedSizeOf(*nested, Packing::Std430) : size;
}

Value appendMember(func::FuncOp kernel, const ParameterBlock &block, const Field &field, Type element,
                   Location location) {
  Builder builder(kernel.getContext());
  SmallVector<NamedAttribute> attributes = {{attr::kMember, FieldAttr::get(kernel.getContext(), field)},
                                            {attr::kName, builder.getStringAttr(field.name)}};
  if (std::optional<DescriptorSlot> slot = block.slot; slot && block.slotIsUpstreams)
    attributes.emplace_back(
        attr::kUpstreamBinding,
        spirv::InterfaceVarABIAttr::get(slot->set, slot->binding, std::nullopt, kernel.getContext()));
  else if (slot)
    attributes.emplace_back(attr::kBinding, builder.getI64ArrayAttr({slot->set, slot->binding}));
  BlockArgument member = appendArgument(kernel,
                                        MemRefType::get(field.shape, element, MemRefLayoutAttrInterface(),
                                                        spaceAttribute(kernel.getContext(), block.space)),
                                        attributes);
  member.setLoc(location);
  return member;
}

Term load(Formula &emit, Value memref, ArrayRef<Term> indices) {
  return emit(memref::LoadOp::create(emit, memref, llvm::map_to_vector(indices, [&](Term index) {
                                       return emit.cast(index, emit.getIndexType());
                                     })));
}

/// Gives the lane at a position, or with one index less the row there, of this type.
using Reader = function_ref<Term(Formula &, Terms, Type)>;

void replaceUses(func::FuncOp kernel, BlockArgument parameter, Reader read) {
  for (ParameterOp part : collect<ParameterOp>(kernel))
    if (part.getArgument() == parameter.getArgNumber()) {
      Formula emit(part);
      replaceOp(part, read(emit, emit.termsOf(part.getIndices()), part.getType()).value());
    }
  if (parameter.use_empty())
    return;
  Formula emit(&kernel.front().front());
  emit.setLoc(parameter.getLoc());
  parameter.replaceAllUsesWith(read(emit, {}, parameter.getType()));
}

Term byLanes(Formula &emit, Terms position, Type type, function_ref<Term(const Terms &)> laneAt) {
  if (!isa<VectorType>(type))
    return laneAt(position);
  position.emplace_back();
  return eachLane(lanesOf(type), [&](int64_t lane) {
    position.back() = emit.word(lane);
    return laneAt(position);
  });
}

Term readMember(Formula &emit, const Declaration &member, Value memref, const Terms &position, Type type) {
  auto elementAt = [&](const Terms &at) {
    return load(emit, memref, llvm::map_to_vector(member.levels, [&](size_t level) { return at[level]; }));
  };
  Term value = isa<VectorType>(type) && member.lanes == position.size()
                   ? elementAt(position)
                   : byLanes(emit, position, type, [&](const Terms &at) {
                       if (!member.lanes)
                         return elementAt(at);
                       std::optional<int64_t> lane = getConstantIntValue(at[*member.lanes].value());
                       return lane ? elementAt(at)[*lane] : laneAt(elementAt(at), at[*member.lanes]);
                     });
  return getElementTypeOrSelf(type).isInteger(1) ? unequal(value, 0) : value;
}

Term readWords(Formula &emit, const Field &field, Value words, const Terms &position, Type type) {
  Type scalar = getElementTypeOrSelf(type);
  unsigned width = scalar.getIntOrFloatBitWidth();
  bool inVectors = isa<VectorType>(cast<MemRefType>(words.getType()).getElementType());
  auto wordAt = [&](Term byte) {
    return inVectors ? laneAt(load(emit, words, byte >> 4), (byte >> 2) & 3) : load(emit, words, byte >> 2);
  };
  return byLanes(emit, position, type, [&](const Terms &at) {
    Term byte = emit.word(field.offset);
    for (auto [index, stride] : llvm::zip(at, field.strides))
      byte = byte + index * stride;
    Term bits = wordAt(byte);
    if (width == 1)
      return unequal(bits, 0);
    if (width > 32)
      bits = convert(bits, emit.getI64Type(), Sign::Unsigned) |
             (convert(wordAt(byte + kWordBytes), emit.getI64Type(), Sign::Unsigned) << 32);
    else if (width <= 16)
      bits = bits >> ((byte & 3) * 8);
    return fromBits(convert(bits, emit.getIntegerType(width)), scalar);
  });
}

} // namespace

uint32_t loadFromBlock(func::FuncOp kernel, const ParameterBlock &block) {
  if (std::optional<uint32_t> size = sizeWithMembers(block)) {
    for (const PlacedParameter &parameter : block.parameters) {
      Declaration member = declare(parameter);
      Value memref = appendMember(kernel, block, member.field, member.element, parameter.argument.getLoc());
      replaceUses(kernel, parameter.argument, [&](Formula &emit, const Terms &position, Type type) {
        return readMember(emit, member, memref, position, type);
      });
    }
    return std::max<uint32_t>(*size, llvm::alignTo(block.end, kWordBytes));
  }
  // A uniform buffer's array has a stride of 16 bytes, but an engine's push constants may end at any word.
  bool isTight =
      block.space == Space::PushConstant && llvm::alignTo(block.end, kWordBytes) % kVectorBytes != 0;
  uint32_t stride = isTight ? kWordBytes : kVectorBytes;
  int64_t count = llvm::divideCeil(block.end, stride);
  Value words = appendMember(kernel, block,
                             {.name = "words", .block = block.name, .shape = {count}, .strides = {stride}},
                             withLanes(IntegerType::get(kernel.getContext(), 32), stride / kWordBytes),
                             block.parameters.front().argument.getLoc());
  for (const PlacedParameter &parameter : block.parameters)
    replaceUses(kernel, parameter.argument, [&](Formula &emit, const Terms &position, Type type) {
      return named(readWords(emit, parameter.field, words, position, type), parameter.field.name);
    });
  return count * stride;
}

void loadConstant(func::FuncOp kernel, const PlacedParameter &constant) {
  Value memref = appendMember(kernel, {.space = Space::PushConstant}, constant.field,
                              constant.argument.getType(), constant.argument.getLoc());
  replaceUses(kernel, constant.argument,
              [&](Formula &emit, const Terms &, Type) { return load(emit, memref, {}); });
}

} // namespace texel
