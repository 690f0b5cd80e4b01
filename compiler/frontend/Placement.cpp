#include "compiler/frontend/Placement.h"

namespace texel {
namespace {

/// No block is larger.
constexpr uint32_t kMostBytes = 1U << 24U;

/// A number, or a list of them, each from 0 to `most`; nothing for any other attribute.
std::optional<std::vector<uint32_t>> numbersIn(Attribute attribute, uint32_t most) {
  auto list = dyn_cast_if_present<ArrayAttr>(attribute);
  std::vector<uint32_t> numbers;
  for (Attribute item : list ? list.getValue() : ArrayRef(attribute)) {
    auto number = dyn_cast_if_present<IntegerAttr>(item);
    if (!number || number.getValue().isNegative() || number.getValue().ugt(most))
      return std::nullopt;
    numbers.push_back(number.getValue().getZExtValue());
  }
  return numbers;
}

std::optional<uint32_t> numberIn(Attribute attribute, uint32_t most) {
  auto numbers = isa_and_present<IntegerAttr>(attribute) ? numbersIn(attribute, most) : std::nullopt;
  return numbers ? std::optional(numbers->front()) : std::nullopt;
}

std::optional<DescriptorSlot> slotIn(Attribute attribute) {
  std::optional<std::vector<uint32_t>> numbers = numbersIn(attribute, kLastSlot.binding);
  if (auto upstreams = dyn_cast_if_present<spirv::InterfaceVarABIAttr>(attribute))
    numbers = {upstreams.getDescriptorSet(), upstreams.getBinding()};
  if (!numbers || numbers->size() != 2 || (*numbers)[0] > kLastSlot.set || (*numbers)[1] > kLastSlot.binding)
    return std::nullopt;
  return DescriptorSlot{(*numbers)[0], (*numbers)[1]};
}

/// What an attribute needs and lacks; empty if nothing.
std::string lackOf(StringRef name, Attribute value, const Placement &placed, const Argument &argument) {
  auto unless = [](bool met, const std::string &need) { return met ? "" : need; };
  bool parameter = argument.kind == ArgumentKind::Parameter;
  std::string slots = cat("a set up to ", kLastSlot.set, " and a binding up to ", kLastSlot.binding);
  uint32_t alignment = std::min(placedBytesOf(argument.element), 4U);
  auto isAligned = [&](uint32_t bytes) { return bytes % alignment == 0; };
  if (name == attr::kBinding)
    return unless(slotIn(value).has_value(), slots + ", as in [1, 0]");
  if (name == attr::kUpstreamBinding) {
    using enum spirv::StorageClass;
    auto abi = dyn_cast<spirv::InterfaceVarABIAttr>(value);
    if (abi &&
        !llvm::is_contained({Uniform, StorageBuffer, PushConstant}, abi.getStorageClass().value_or(Uniform)))
      return "the storage class Uniform, StorageBuffer or PushConstant, or none";
    return unless(abi && slotIn(value), slots);
  }
  if (name == attr::kSampler)
    return unless(argument.kind == ArgumentKind::Image && (isa<UnitAttr>(value) || placed.samplerSlot),
                  cat("an image, and no value or ", slots, ", as in [1, 0]"));
  if (name == attr::kBlock)
    return unless(parameter && !placed.block.empty(), R"(a parameter, and a name such as "camera")");
  if (name == attr::kOffset)
    return unless(parameter && placed.offset && isAligned(*placed.offset),
                  cat("a parameter, and a count of bytes that is a multiple of ", alignment));
  if (name == attr::kStrides)
    return unless(
        parameter && !placed.strides.empty() && placed.strides.size() == lanesShapeOf(argument).size() &&
            llvm::all_of(placed.strides, isAligned) && !llvm::is_contained(placed.strides, 0U),
        cat("a parameter that is a vector, and for each of its dimensions a count of bytes that is a "
            "multiple of ",
            alignment, ", as in [16, 4]"));
  return unless(parameter && placed.constant && lanesShapeOf(argument).empty() && !placed.slot &&
                    placed.block.empty() && !placed.offset,
                "a scalar parameter that is in no block, and a number");
}

} // namespace

bool isPlacementAttribute(StringRef name) {
  using namespace attr;
  return llvm::is_contained({kBinding, kUpstreamBinding, kSampler, kBlock, kOffset, kStrides, kConstantId},
                            name);
}

Placement placementOf(FunctionOpInterface function, unsigned position) {
  auto given = [&](StringRef name) { return function.getArgAttr(position, name); };
  Placement placed;
  placed.slot = slotIn(given(attr::kBinding));
  if (auto abi = dyn_cast_if_present<spirv::InterfaceVarABIAttr>(given(attr::kUpstreamBinding));
      abi && !placed.slot && abi.getStorageClass() != spirv::StorageClass::PushConstant) {
    placed.slot = slotIn(abi);
    placed.slotIsUpstreams = true;
    placed.inStorageBuffer = abi.getStorageClass() == spirv::StorageClass::StorageBuffer;
  }
  placed.samplerApart = static_cast<bool>(given(attr::kSampler));
  placed.samplerSlot = slotIn(given(attr::kSampler));
  if (auto block = dyn_cast_if_present<StringAttr>(given(attr::kBlock)))
    placed.block = block.str();
  placed.offset = numberIn(given(attr::kOffset), kMostBytes);
  placed.strides = numbersIn(given(attr::kStrides), kMostBytes).value_or(std::vector<uint32_t>());
  placed.constant = numberIn(given(attr::kConstantId), INT32_MAX);
  return placed;
}

LogicalResult checkPlacement(FunctionOpInterface function, unsigned position, const Argument &argument) {
  Placement placed = placementOf(function, position);
  Location location = function.getArgument(position).getLoc();
  for (NamedAttribute attribute : function.getArgAttrs(position))
    if (StringRef name = attribute.getName(); isPlacementAttribute(name))
      if (std::string lack = lackOf(name, attribute.getValue(), placed, argument); !lack.empty())
        return emitError(location) << name << " on '" << argument.name << "' needs " << lack;
  if (function.getArgAttr(position, attr::kBinding) && function.getArgAttr(position, attr::kUpstreamBinding))
    return emitError(location) << "'" << argument.name << "' has both " << attr::kBinding << " and "
                               << attr::kUpstreamBinding << "; keep one";
  return success();
}

Shape lanesShapeOf(const Argument &parameter) {
  return parameter.element.lanes > 1 ? Shape{parameter.element.lanes} : parameter.shape;
}

uint32_t placedBytesOf(ElementType element) { return element.bits == 1 ? 4 : element.laneBytes(); }

} // namespace texel
