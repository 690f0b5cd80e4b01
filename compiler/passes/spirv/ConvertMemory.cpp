// Loads, stores, atomics and image instructions.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/spirv/Converter.h"

namespace texel {
namespace {

using spv::ImageOperandsMask;
using spv::Op;

StringRef atomicName(arith::AtomicRMWKind kind) {
  using enum arith::AtomicRMWKind;
  static const std::map<arith::AtomicRMWKind, StringRef> names = {
      {addi, "AtomicIAdd"}, {andi, "AtomicAnd"},  {ori, "AtomicOr"},
      {xori, "AtomicXor"},  {maxs, "AtomicSMax"}, {maxu, "AtomicUMax"},
      {mins, "AtomicSMin"}, {minu, "AtomicUMin"}, {assign, "AtomicExchange"}};
  auto found = names.find(kind);
  return found == names.end() ? "" : found->second;
}

bool has(uint32_t mask, ImageOperandsMask operands) { return (mask & static_cast<uint32_t>(operands)) != 0; }

bool isQuery(Op opcode) { return opcode >= Op::OpImageQuerySizeLod && opcode <= Op::OpImageQuerySamples; }

Value constantOffsets(SpirvWriter &writer, ArrayRef<int32_t> numbers) {
  auto pair = VectorType::get({2}, writer.getIntegerType(32, true));
  SmallVector<Attribute> offsets;
  for (; !numbers.empty(); numbers = numbers.drop_front(2))
    offsets.push_back(DenseElementsAttr::get(pair, numbers.take_front(2)));
  return writer.constant(spirv::ArrayType::get(pair, 4), writer.getArrayAttr(offsets));
}

/// Drivers and cross-compilers read a constant offset by its type's sign.
Value signedConstant(SpirvWriter &writer, Value value) {
  Attribute constant = value.getDefiningOp() ? value.getDefiningOp()->getAttr("value") : Attribute();
  Type lane = writer.getIntegerType(32, true);
  Type type = withLanes(lane, lanesOf(value.getType()));
  if (auto lanes = dyn_cast_if_present<DenseElementsAttr>(constant))
    return writer.constant(type, lanes.bitcast(lane));
  auto scalar = dyn_cast_if_present<IntegerAttr>(constant);
  return scalar ? writer.constant(type, IntegerAttr::get(lane, scalar.getValue())) : value;
}

} // namespace

Value Converter::access(Value memref, ValueRange indices, Value stored) {
  if (Value constant = resources_.constantIn(memref))
    return constant;
  Value pointer = resources_.pointerTo(memref, converted(indices));
  Type type = stored ? Type() : getElementTypeOrSelf(memref);
  bool isVolatile = hasAttribute(asArgument(memref), attr::kVolatile);
  bool shared = spaceOf(cast<MemRefType>(memref.getType())) == Space::Workgroup;
  if (!writer_.usesMemoryModel() ||
      !(shared || isVolatile || hasAttribute(asArgument(memref), attr::kCoherent)))
    return stored ? writer_.op("Store", {}, {pointer, stored}) : writer_.op("Load", type, pointer);

  using enum spv::MemoryAccessMask;
  auto mask = static_cast<uint32_t>(NonPrivatePointer | (stored ? MakePointerAvailable : MakePointerVisible) |
                                    (isVolatile ? Volatile : MaskNone));
  Value scope = writer_.word(static_cast<uint32_t>(atomicScope(memref)));
  return stored ? writer_.instruction(Op::OpStore, {}, {pointer, stored, mask, scope})
                : writer_.instruction(Op::OpLoad, type, {pointer, mask, scope});
}

spirv::Scope Converter::atomicScope(Value memref) const {
  if (spaceOf(cast<MemRefType>(memref.getType())) == Space::Workgroup)
    return spirv::Scope::Workgroup;
  return writer_.usesMemoryModel() ? spirv::Scope::QueueFamily : spirv::Scope::Device;
}

Value Converter::atomic(StringRef name, Value memref, Value pointer, ValueRange operands) {
  Type type = operands[0].getType();
  if (type.isInteger(64)) {
    writer_.require(Capability::Int64Atomics);
    writer_.lowering().kernel.shader.requirements.sharedInt64Atomics |=
        atomicScope(memref) == spirv::Scope::Workgroup;
  }
  Attribute relaxed = writer_.getAttr<spirv::MemorySemanticsAttr>(spirv::MemorySemantics::None);
  SmallVector<NamedAttribute> attributes = {
      {"memory_scope", writer_.getAttr<spirv::ScopeAttr>(atomicScope(memref))}};
  if (operands.size() == 1)
    attributes.emplace_back("semantics", relaxed);
  else
    attributes.append({{"equal_semantics", relaxed}, {"unequal_semantics", relaxed}});
  Values all = {pointer};
  llvm::append_range(all, operands);
  return writer_.op(name, type, all, attributes);
}

std::optional<Converter::Values> Converter::convertMemory(Operation *op) {
  if (isa<memref::AllocaOp, memref::AllocOp, memref::GetGlobalOp>(op))
    return Values();
  if (auto instruction = dyn_cast<ImageInstructionOp>(op))
    return Values{convertImage(instruction)};
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return Values{access(load.getMemref(), load.getIndices(), nullptr)};
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return Values{access(store.getMemref(), store.getIndices(), converted(store.getValue()))};
  if (auto update = dyn_cast<memref::AtomicRMWOp>(op); update && !atomicName(update.getKind()).empty()) {
    Value pointer = resources_.pointerTo(update.getMemref(), converted(update.getIndices()[0]));
    return Values{
        atomic(atomicName(update.getKind()), update.getMemref(), pointer, converted(update.getValue()))};
  }
  auto update = dyn_cast<memref::GenericAtomicRMWOp>(op);
  if (!update)
    return std::nullopt;
  // Compare and exchange until the value that the body saw is the one that was replaced.
  Value pointer = resources_.pointerTo(update.getMemref(), converted(update.getIndices()[0]));
  auto attempt = [&](ValueRange expected) {
    Value wanted = convertBlock(update.getAtomicBody().front(), expected)[0];
    Value found =
        named(atomic("AtomicCompareExchange", update.getMemref(), pointer, {wanted, expected[0]}), "found");
    nameValue(expected[0], nameOr(update.getResult(), "expected"));
    return Values{writer_.op("INotEqual", writer_.getI1Type(), {found, expected[0]}), found, expected[0]};
  };
  // The two are equal at the end, and only the carried one survives on lavapipe.
  auto retry = [](ValueRange values) { return Values{values[0]}; };
  return Values{emitLoop(writer_.op("Load", update.getType(), pointer), attempt, retry)[1]};
}

Value Converter::convertImage(ImageInstructionOp instruction) {
  auto opcode = static_cast<Op>(instruction.getOpcode());
  uint32_t mask = instruction.getMask();
  if (isQuery(opcode))
    writer_.require(Capability::ImageQuery);
  if (has(mask, ImageOperandsMask::Offset | ImageOperandsMask::ConstOffsets))
    writer_.require(Capability::ImageGatherExtended);
  if (has(mask, ImageOperandsMask::MinLod))
    writer_.require(Capability::MinLod);
  if (has(mask, ImageOperandsMask::SignExtend | ImageOperandsMask::ZeroExtend))
    writer_.requireVersion({1, 4});

  const Resources::Handles &handles = resources_.handlesOf(instruction);
  Value pointer = writer_.addressOf(handles.image);
  Type handle = cast<spirv::PointerType>(pointer.getType()).getPointeeType();
  auto sampled = dyn_cast<spirv::SampledImageType>(handle);
  auto imageType = cast<spirv::ImageType>(sampled ? sampled.getImageType() : handle);
  // Texels of a signed format are signed in SPIR-V, and signless everywhere else here.
  auto asTexel = [&](Type type) { return withLanes(imageType.getElementType(), lanesOf(type)); };
  Value result = instruction.getResult();
  Type type = !result ? Type() : isQuery(opcode) ? result.getType() : asTexel(result.getType());
  Values in = converted(instruction.getArguments());
  auto finish = [&](Value value) { return result ? writer_.bitcast(value, result.getType()) : value; };

  if (isAtomic(opcode)) {
    Value texel = writer_.instruction(Op::OpImageTexelPointer,
                                      spirv::PointerType::get(type, spirv::StorageClass::Image),
                                      {pointer, in[0], in[1]});
    SmallVector<Word> operands = {texel,
                                  writer_.word(static_cast<uint32_t>(atomicScope(instruction.getImage())))};
    operands.append(in.size() - 2, writer_.word(0));
    for (Value value : llvm::drop_begin(in, 2))
      operands.emplace_back(writer_.bitcast(value, type));
    return finish(writer_.instruction(opcode, type, operands));
  }

  Value image = writer_.op("Load", handle, pointer);
  if (sampled && !instruction.getFilter())
    image = writer_.op("Image", imageType, image);
  if (handles.sampler) {
    Value sampler = writer_.op("Load", cast<spirv::PointerType>(handles.sampler->type).getPointeeType(),
                               writer_.addressOf(*handles.sampler));
    image =
        writer_.instruction(Op::OpSampledImage, spirv::SampledImageType::get(imageType), {image, sampler});
  }
  if (opcode == Op::OpImageWrite)
    in[1] = writer_.bitcast(in[1], asTexel(in[1].getType()));
  in.insert(in.begin(), image);
  if (mask == 0 && (opcode == Op::OpImageFetch || opcode == Op::OpImageRead || opcode == Op::OpImageWrite))
    return finish(writer_.op(opcode == Op::OpImageFetch ? "ImageFetch"
                             : result                   ? "ImageRead"
                                                        : "ImageWrite",
                             type, in));

  SmallVector<Word> operands(in.begin(), in.end());
  if (mask != 0)
    operands.emplace_back(mask);
  Values extras = converted(instruction.getExtras());
  if (has(mask, ImageOperandsMask::ConstOffset)) {
    Value &offset = extras[has(mask, ImageOperandsMask::Grad)  ? 2
                           : has(mask, ImageOperandsMask::Lod) ? 1
                                                               : 0];
    offset = signedConstant(writer_, offset);
  }
  // A gather has no operand that would come before ConstOffsets.
  if (std::optional<ArrayRef<int32_t>> offsets = instruction.getOffsets())
    operands.emplace_back(constantOffsets(writer_, *offsets));
  llvm::append_range(operands, extras);
  return finish(writer_.instruction(opcode, type, operands));
}

} // namespace texel
