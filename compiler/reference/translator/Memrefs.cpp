// Accesses, views, allocations and image lookups.
#include "compiler/reference/translator/Translator.h"

#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Entry.h"

namespace texel::reference {
namespace {

Bytes tableBytes(DenseElementsAttr table, ElementType element) {
  Array array = zeroArray({element.kind, element.bits}, {table.getNumElements()});
  size_t lane = 0;
  if (element.isFloat())
    for (const APFloat &value : table.getValues<APFloat>())
      setLaneBits(array, lane++, value.bitcastToAPInt().getZExtValue());
  else
    for (const APInt &value : table.getValues<APInt>())
      setLaneBits(array, lane++, lowBits(value.getZExtValue(), element.bits));
  return std::move(array.bytes);
}

} // namespace

ViewSettings Translator::settingsOf(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref ? ViewSettings{viewOf(memref).getEdge(), filterOf(memref), viewOf(memref).getKind()}
                : ViewSettings{};
}

uint32_t Translator::describe(Value memref, Storage storage) {
  auto type = cast<ShapedType>(memref.getType());
  if (!type.hasRank())
    unsupported();
  if (auto stored = dyn_cast<MemRefType>(type))
    type = asStored(stored);
  MemrefInfo info = {.name = translation_.names.lookup(memref),
                     .element = elementOf(type.getElementType()),
                     .settings = settingsOf(type),
                     .storage = storage};
  if (info.name.empty())
    info.name = cat("line", locate(memref.getLoc()).line);
  for (int64_t extent : type.getShape())
    info.shape.push_back(ShapedType::isDynamic(extent) ? kDynamic : extent);
  code_.memrefs.push_back(std::move(info));
  return code_.memrefs.size() - 1;
}

Register Translator::fixedMemory(Value memref, Storage storage, const void *key, Attribute contents) {
  if (auto known = fixed_.find(key); known != fixed_.end())
    return known->second;
  uint32_t number = describe(memref, storage);
  MemrefInfo &info = code_.memrefs[number];
  auto table = dyn_cast_if_present<DenseElementsAttr>(contents);
  if (llvm::is_contained(info.shape, kDynamic) || (storage == Storage::Constant && !table))
    unsupported();
  if (table)
    info.bytes = tableBytes(table, info.element);
  Register view = fresh(true);
  routine_.fixedMemory.emplace_back(view, number);
  if (key)
    fixed_[key] = view;
  return view;
}

Register Translator::load(Register view, ArrayRef<Register> indices, bool atomic) {
  Instruction load = {.opcode = Opcode::Load, .rule = {.mode = atomic}, .a = view, .list = indices};
  Type wide = wideElements_.lookup(view);
  if (!wide)
    return compute(load);
  return generate(wide, [&](const Position &position) {
    load.list.resize(indices.size());
    for (int64_t index : position)
      load.list.push_back(indexConstant(index));
    return Lane{compute(load)};
  });
}

void Translator::store(Register view, ArrayRef<Register> indices, Type type, Register value, bool atomic) {
  record(op_->getLoc(), "store", type, value);
  Instruction store = {
      .opcode = Opcode::Store, .rule = {.mode = atomic}, .a = view, .b = value, .list = indices};
  if (!isWide(type)) {
    emit(store);
    return;
  }
  for (auto [lane, held] : llvm::enumerate(unpack(value, type))) {
    store.b = held.holder;
    store.list.resize(indices.size());
    for (int64_t index : positionOf(lane, vectorShapeOf(type)))
      store.list.push_back(indexConstant(index));
    emit(store);
  }
}

Register Translator::dimension(Register view, int64_t dimension) {
  return compute({.opcode = Opcode::Dim, .a = view, .b = indexConstant(dimension)});
}

bool Translator::translateAccess() {
  // An invocation runs undisturbed until it waits, so a load and a store make an atomic.
  auto atomic = [&](Value memref, ValueRange indices, function_ref<Register(Register)> change) {
    routine_.hasAtomics |= spaceOf(cast<MemRefType>(memref.getType())) != Space::Workgroup;
    Register old = load(of(memref), all(indices), true);
    Register changed = change(old);
    bindResult(old);
    store(of(memref), all(indices), op_->getResult(0).getType(), changed, true);
  };
  auto lookUp = [&](Opcode opcode, auto op, Lookup lookup) {
    lookup.coordinate = of(op.getCoordinate());
    lookup.layer = of(op.getLayer());
    lookup.reference = of(op.getReference());
    lookup.offset = of(op.getOffset());
    lookup.compare = op.getCompare();
    bindResult(compute({.opcode = opcode,
                        .rule = {elementOf(op.getCoordinate().getType()), elementOf(op.getType())},
                        .a = of(op.getImage()),
                        .number = static_cast<uint32_t>(code_.lookups.size())}));
    code_.lookups.push_back(std::move(lookup));
  };

  Registers in = all(op_->getOperands());
  if (isa<memref::LoadOp>(op_) || op_->getName().getStringRef() == "tensor.extract") {
    bindResult(load(in[0], ArrayRef(in).drop_front()));
  } else if (isa<memref::StoreOp>(op_)) {
    store(in[1], ArrayRef(in).drop_front(2), op_->getOperand(0).getType(), in[0]);
  } else if (auto simple = dyn_cast<memref::AtomicRMWOp>(op_)) {
    atomic(simple.getMemref(), simple.getIndices(), [&](Register old) {
      return lanes(combinerOf(arith::stringifyEnum(simple.getKind()), false), elementOf(simple.getType()),
                   {old, in[0]});
    });
  } else if (auto generic = dyn_cast<memref::GenericAtomicRMWOp>(op_)) {
    atomic(generic.getMemref(), generic.getIndices(),
           [&](Register old) { return inlineRegion(generic.getAtomicBody(), old)[0]; });
  } else if (isa<memref::CopyOp>(op_)) {
    emit({.opcode = Opcode::Copy, .a = in[0], .b = in[1]});
  } else if (isa<memref::DimOp>(op_) || op_->getName().getStringRef() == "tensor.dim") {
    bindResult(compute({.opcode = Opcode::Dim, .a = in[0], .b = in[1]}));
  } else if (isa<memref::RankOp>(op_)) {
    bindResult(indexConstant(cast<ShapedType>(op_->getOperand(0).getType()).getRank()));
  } else if (auto size = dyn_cast<SizeOp>(op_)) {
    bindResult(compute({.opcode = Opcode::Dim,
                        .a = in[0],
                        .b = indexConstant(size.getDimension()),
                        .c = of(size.getLevel())}));
  } else if (auto stored = dyn_cast<QuantizeOp>(op_)) {
    bindResult(compute({.opcode = Opcode::Quantize,
                        .rule = {elementOf(stored.getType()), elementOf(stored.getType())},
                        .a = in[0],
                        .number = static_cast<uint32_t>(stored.getFormat())}));
  } else if (isa<LevelsOp>(op_)) {
    bindResult(compute({.opcode = Opcode::Levels, .a = in[0]}));
  } else if (isa<SamplesOp>(op_)) {
    bindResult(dimension(in[0], 0));
  } else if (auto fetch = dyn_cast<FetchOp>(op_)) {
    Registers indices = all(fetch.getIndices());
    for (int64_t axis = 0; fetch.getOffset() && axis < lanesOf(fetch.getOffset().getType()); ++axis) {
      Register &index = indices[indices.size() - 1 - axis];
      index = lanes("addi", kIndex, {index, permute({{of(fetch.getOffset()), axis}})});
    }
    bindResult(
        compute({.opcode = Opcode::Load, .a = in[0], .b = of(fetch.getLevel()), .list = ArrayRef(indices)}));
  } else if (auto sample = dyn_cast<SampleOp>(op_)) {
    lookUp(Opcode::Sample, sample,
           {.lod = of(sample.getLod()),
            .gradX = of(sample.getGradX()),
            .gradY = of(sample.getGradY()),
            .bias = of(sample.getBias()),
            .minLod = of(sample.getMinLod())});
  } else if (auto gather = dyn_cast<GatherOp>(op_)) {
    lookUp(
        Opcode::Gather, gather,
        {.component = gather.getComponent(), .offsets = gather.getOffsets().value_or(ArrayRef<int32_t>())});
  } else {
    return isa<memref::DeallocOp, memref::PrefetchOp>(op_);
  }
  return true;
}

bool Translator::translateAllocation() {
  if (!isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(op_))
    return false;
  Value result = op_->getResult(0);
  auto type = cast<MemRefType>(result.getType());
  bool isShared = spaceOf(type) == Space::Workgroup;
  if (auto named = dyn_cast<memref::GetGlobalOp>(op_)) {
    auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(op_, named.getNameAttr());
    if (global.getConstant() || isShared) {
      bindResult(global.getConstant() ? fixedMemory(result, Storage::Constant, global.getOperation(),
                                                    global.getInitialValueAttr())
                                      : fixedMemory(result, Storage::Workgroup, global.getOperation()));
      return true;
    }
    auto [variable, isNew] = translation_.variables.try_emplace(global, code_.memrefs.size());
    if (isNew) {
      MemrefInfo &info = code_.memrefs[describe(result, Storage::Device)];
      info.name = global.getName();
      if (auto first = dyn_cast<DenseElementsAttr>(global.getInitialValueAttr()))
        info.bytes = tableBytes(first, info.element);
    }
    bindResult(compute({.opcode = Opcode::Global, .number = variable->second}, true));
    return true;
  }
  if (isShared) {
    bindResult(fixedMemory(result, Storage::Workgroup, nullptr));
    return true;
  }

  Instruction allocate = {.opcode = Opcode::Allocate,
                          .number = describe(result, onHost_ ? Storage::Device : Storage::Private)};
  if (onHost_ && isImage(type))
    code_.memrefs[allocate.number].format =
        translation_.workspace.take(describeMemref(op_->getLoc(), type)).format;
  code_.memrefs[allocate.number].mips = mayBeChain(result);
  llvm::append_range(allocate.list, extentsOf(type, op_->getOperands()));
  bindResult(compute(allocate, true));
  return true;
}

} // namespace texel::reference
