// Vectors as lists of lanes, and the operations that only move lanes.
#include "compiler/reference/translator/Translator.h"

#include "llvm/Support/SaveAndRestore.h"

namespace texel::reference {
namespace {

constexpr ElementType kRawBits = {ScalarKind::Integer, 64};

Position numbersIn(ArrayAttr numbers) {
  return llvm::map_to_vector<4>(numbers.getAsRange<IntegerAttr>(),
                                [](IntegerAttr number) { return number.getInt(); });
}

} // namespace

Translator::LaneList Translator::unpack(Register value, Type type) {
  if (!isa<VectorType>(type))
    return {{value}};
  if (!isWide(type))
    return llvm::map_to_vector(llvm::seq(lanesOf(type)), [&](int64_t index) { return Lane{value, index}; });
  // Code that never ends gives its results no lanes.
  Registers &held = wideLanes_[value];
  while (std::ssize(held) < lanesOf(type))
    held.push_back(fresh());
  return llvm::map_to_vector(held, [](Register lane) { return Lane{lane}; });
}

Register Translator::scalar(Lane lane) {
  return lane.index ? permute({{lane.holder, *lane.index}}) : lane.holder;
}

Register Translator::pack(ArrayRef<Lane> lanes, Type type) {
  if (!isa<VectorType>(type))
    return scalar(lanes[0]);
  if (!isWide(type))
    return permute(
        llvm::map_to_vector(lanes, [](Lane lane) { return std::pair(lane.holder, lane.index.value_or(0)); }));
  Register whole = fresh();
  wideLanes_[whole] = llvm::map_to_vector(lanes, [&](Lane lane) { return scalar(lane); });
  return whole;
}

Register Translator::generate(Type type, function_ref<Lane(Position)> laneAt) {
  LaneList made;
  for (int64_t lane = 0; lane < lanesOf(type); ++lane)
    made.push_back(laneAt(positionOf(lane, vectorShapeOf(type))));
  return pack(made, type);
}

Translator::Lane Translator::poisonLane(Fault fault) { return {constant({.poison = {site_, fault, 1}})}; }

Register Translator::choose(Register condition, Lane ifTrue, Lane ifFalse) {
  return compute({.opcode = Opcode::Select, .a = condition, .b = scalar(ifTrue), .c = scalar(ifFalse)});
}

Translator::LaneList Translator::outerMask() {
  auto masking = dyn_cast<vector::MaskOp>(op_->getParentOp());
  return masking ? unpack(masking.getMask()) : LaneList();
}

bool Translator::translateByLanes() {
  if (!usesWide(op_) ||
      !(op_->hasTrait<OpTrait::Elementwise>() ||
        isa<gpu::SubgroupReduceOp, gpu::ShuffleOp, gpu::SubgroupBroadcastOp>(op_)) ||
      isa<vector::FMAOp>(op_) || isa<TensorType>(op_->getResult(0).getType()))
    return false;
  Registers wholes = all(op_->getOperands());
  SmallVector<LaneList> in =
      llvm::map_to_vector(op_->getOperands(), [&](Value operand) { return unpack(operand); });
  SmallVector<LaneList> out(op_->getNumResults());
  for (int64_t lane = 0; lane < lanesOf(op_->getResult(0).getType()); ++lane) {
    llvm::SaveAndRestore quiet(translation_.records, false);
    for (auto [operand, lanes] : llvm::zip(op_->getOperands(), in))
      registers_[operand] = lanes[isWide(operand.getType()) ? lane : 0].holder;
    if (!translateArithmetic() && !translateGpu())
      unsupported();
    for (auto [result, lanes] : llvm::zip(op_->getResults(), out))
      lanes.push_back({of(result)});
  }
  for (auto [operand, whole] : llvm::zip(op_->getOperands(), wholes))
    registers_[operand] = whole;
  for (auto [result, lanes] : llvm::zip(op_->getResults(), out))
    bind(result, pack(lanes, result.getType()));
  return true;
}

void Translator::translatePositioned(Value whole, ArrayRef<OpFoldResult> position, Value inserted) {
  using enum arith::CmpIPredicate;
  Type type = op_->getResult(0).getType();
  ArrayRef<int64_t> shape = vectorShapeOf(whole.getType());
  int64_t count = lanesOf(inserted ? inserted.getType() : type);
  LaneList all = unpack(whole);
  LaneList part = inserted ? unpack(inserted) : LaneList(count, poisonLane(Fault::NoSuchLane));
  LaneList &result = inserted ? all : part;

  if (llvm::all_of(position, llvm::IsaPred<Attribute>)) {
    SmallVector<int64_t> fixed = *getConstantIntValues(position);
    int64_t first = laneOf(fixed, shape) * count;
    if (llvm::is_contained(fixed, vector::ExtractOp::kPoisonIndex))
      llvm::fill(result, poisonLane(Fault::NoSuchLane));
    else if (inserted)
      llvm::copy(part, all.begin() + first);
    else
      part.assign(all.begin() + first, all.begin() + first + count);
    return bindResult(pack(result, type));
  }

  Register chosen = indexConstant(0);
  Register exists = indexConstant(1);
  for (auto [index, size] : llvm::zip(position, shape)) {
    chosen = lanes("addi", kIndex, {lanes("muli", kIndex, {chosen, indexConstant(size)}), ofMixed(index)});
    exists = lanes("andi", kBool, {exists, compare(ult, kIndex, ofMixed(index), indexConstant(size))});
  }
  for (int64_t lane = 0; !inserted && lane < count; ++lane) {
    Instruction pick = {.opcode = Opcode::Pick, .a = chosen};
    for (int64_t first = 0; first < std::ssize(all); first += count)
      pick.list.push_back(scalar(all[first + lane]));
    part[lane] = {compute(std::move(pick))};
  }
  for (int64_t first = 0; inserted && first < std::ssize(all); first += count) {
    Register here = compare(eq, kIndex, chosen, indexConstant(first / count));
    for (auto [inPart, inAll] : llvm::zip(part, llvm::drop_begin(all, first)))
      inAll = {choose(here, inPart, inAll)};
  }
  Lane missing = poisonLane(Fault::NoSuchLane);
  for (Lane &lane : result)
    lane = {choose(exists, lane, missing)};
  bindResult(pack(result, type));
}

void Translator::translateBitcast(vector::BitCastOp op) {
  int64_t from = elementOf(op.getSource().getType()).bits;
  int64_t to = elementOf(op.getType()).bits;
  LaneList in = unpack(op.getSource());
  LaneList out;
  // A register holds a lane's bits, whatever its type. Lane 0 holds the lowest.
  for (int64_t low = 0; low < from * std::ssize(in); low += to) {
    Register bits = indexConstant(0);
    for (int64_t lane = low / from; lane * from < low + to; ++lane) {
      int64_t shift = (lane * from) - low;
      Register moved =
          lanes(shift < 0 ? "shrui" : "shli", kRawBits, {scalar(in[lane]), indexConstant(std::abs(shift))});
      bits = lanes("ori", kRawBits, {bits, moved});
    }
    out.push_back({lanes("andi", kRawBits, {bits, constant({{lowBits(UINT64_MAX, to)}})})});
  }
  bindResult(pack(out, op.getType()));
}

bool Translator::translateRearrangement() {
  Type type = op_->getResult(0).getType();
  ArrayRef<int64_t> from = vectorShapeOf(op_->getOperand(0).getType());
  ArrayRef<int64_t> to = vectorShapeOf(type);
  LaneList in;
  for (Value operand : op_->getOperands())
    in.append(unpack(operand));
  int64_t count = lanesOf(op_->getOperand(0).getType());
  LaneList out;

  if (isa<vector::ShapeCastOp, vector::FromElementsOp, UnrealizedConversionCastOp>(op_)) {
    out = in;
  } else if (isa<vector::ToElementsOp>(op_)) {
    bind(op_->getResults(), llvm::map_to_vector(in, [&](Lane lane) { return scalar(lane); }));
    return true;
  } else if (isa<vector::DeinterleaveOp>(op_)) {
    for (OpResult result : op_->getResults())
      bind(result, generate(type, [&](const Position &at) {
             return in[(2 * laneOf(at, to)) + result.getResultNumber()];
           }));
    return true;
  } else if (isa<vector::InterleaveOp>(op_)) {
    for (int64_t lane = 0; lane < count; ++lane)
      out.append({in[lane], in[count + lane]});
  } else if (auto shuffle = dyn_cast<vector::ShuffleOp>(op_)) {
    int64_t row = lanesOf(type) / to[0];
    for (int64_t source : shuffle.getMask())
      for (int64_t lane = 0; lane < row; ++lane)
        out.push_back(source < 0 ? poisonLane(Fault::NoSuchLane) : in[(source * row) + lane]);
  } else if (auto insert = dyn_cast<vector::InsertStridedSliceOp>(op_)) {
    out.assign(in.begin() + count, in.end());
    for (int64_t lane = 0; lane < count; ++lane) {
      Position at = numbersIn(insert.getOffsets());
      for (auto [index, step] :
           llvm::zip(llvm::drop_begin(at, to.size() - from.size()), positionOf(lane, from)))
        index += step;
      out[laneOf(at, to)] = in[lane];
    }
  } else if (isa<vector::BroadcastOp, vector::TransposeOp, vector::ExtractStridedSliceOp>(op_)) {
    auto sourceOf = [&](const Position &at) {
      Position source(ArrayRef(at).take_back(from.size()));
      if (auto transpose = dyn_cast<vector::TransposeOp>(op_))
        for (auto [index, dimension] : llvm::zip(at, transpose.getPermutation()))
          source[dimension] = index;
      else if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op_))
        for (auto [index, offset] : llvm::zip(source, numbersIn(slice.getOffsets())))
          index += offset;
      else
        for (auto [index, size] : llvm::zip(source, from))
          index %= size;
      return in[laneOf(source, from)];
    };
    bindResult(generate(type, sourceOf));
    return true;
  } else {
    return false;
  }
  bindResult(pack(out, type));
  return true;
}

bool Translator::translateVector() {
  if ((op_->getName().getDialectNamespace() != "vector" && !isa<UnrealizedConversionCastOp>(op_)) ||
      isa<vector::TypeCastOp, vector::PrintOp>(op_))
    return false;
  Type type = op_->getNumResults() != 0 ? op_->getResult(0).getType() : Type();
  auto maskBelow = [&](ArrayRef<Register> bounds) {
    return generate(type, [&](Position at) {
      // A mask of rank 0 has a bound too.
      at.resize(bounds.size());
      Register set = indexConstant(1);
      for (auto [index, bound] : llvm::zip(at, bounds))
        set = lanes("andi", kBool,
                    {set, compare(arith::CmpIPredicate::slt, kIndex, indexConstant(index), bound)});
      return Lane{set};
    });
  };

  if (auto extract = dyn_cast<vector::ExtractOp>(op_)) {
    translatePositioned(extract.getSource(), extract.getMixedPosition(), nullptr);
  } else if (auto insert = dyn_cast<vector::InsertOp>(op_)) {
    translatePositioned(insert.getDest(), insert.getMixedPosition(), insert.getValueToStore());
  } else if (auto bitcast = dyn_cast<vector::BitCastOp>(op_)) {
    translateBitcast(bitcast);
  } else if (isa<vector::StepOp>(op_)) {
    bindResult(generate(type, [&](const Position &at) { return Lane{indexConstant(at[0])}; }));
  } else if (isa<vector::CreateMaskOp>(op_)) {
    bindResult(maskBelow(all(op_->getOperands())));
  } else if (auto fixed = dyn_cast<vector::ConstantMaskOp>(op_)) {
    bindResult(maskBelow(
        llvm::map_to_vector(fixed.getMaskDimSizes(), [&](int64_t size) { return indexConstant(size); })));
  } else if (auto masking = dyn_cast<vector::MaskOp>(op_)) {
    Registers results = inlineRegion(masking.getMaskRegion(), {});
    if (masking.getPassthru()) {
      LaneList chosen = unpack(results[0], type);
      for (auto [lane, set, otherwise] :
           llvm::zip(chosen, unpack(masking.getMask()), unpack(masking.getPassthru())))
        lane = {choose(scalar(set), lane, otherwise)};
      results[0] = pack(chosen, type);
    }
    bind(op_->getResults(), results);
  } else {
    return type && op_->getNumOperands() != 0 && (translateVectorReduction() || translateRearrangement());
  }
  return true;
}

} // namespace texel::reference
