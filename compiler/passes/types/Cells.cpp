#include "compiler/passes/types/Cells.h"

#include "compiler/passes/Lowering.h"
#include "compiler/passes/types/Atomics.h"

namespace texel {
namespace {

using Kind = arith::AtomicRMWKind;

/// A value as memory holds it: a boolean as 0 or 1, and other integers sign-extended.
Term encode(Term value, Type container) {
  if (isa<FloatType>(container) || value.scalar() == container)
    return convert(value, container);
  // Going through a word keeps a boolean's byte out of any arithmetic.
  if (value.width() == 1)
    return convert(toWord(value, Sign::Unsigned), container);
  return convert(bitsOf(value), container, value.isFloat() ? Sign::Unsigned : Sign::Signed);
}

Term decode(Term held, Type scalar) {
  if (held.isFloat())
    return convert(held, scalar);
  if (scalar.isInteger(1))
    held = toWord(held, Sign::Unsigned);
  return fromBits(convert(held, held.formula().getIntegerType(scalar.getIntOrFloatBitWidth())), scalar);
}

APInt encode(Attribute constant, unsigned width) {
  if (auto real = dyn_cast<FloatAttr>(constant))
    return real.getValue().bitcastToAPInt().zext(width);
  APInt bits = cast<IntegerAttr>(constant).getValue();
  return bits.getBitWidth() == 1 ? bits.zext(width) : bits.sext(width);
}

DenseElementsAttr tableOf(Type scalar, ArrayRef<Attribute> values) {
  return DenseElementsAttr::get(RankedTensorType::get({std::ssize(values)}, scalar), values);
}

Term simpleAtomic(Kind kind, Term value, Value memref, Term index) {
  Formula &emit = value.formula();
  return emit(memref::AtomicRMWOp::create(emit, kind, value, memref, emit.indices(memref, index)));
}

/// Gives the cell's old value.
Term genericAtomic(Formula &emit, Value memref, Term index, function_ref<Term(Term)> update) {
  auto op = memref::GenericAtomicRMWOp::create(emit, memref, emit.indices(memref, index));
  OpBuilder::InsertionGuard restore(emit);
  emit.setInsertionPointToStart(&op.getRegion().front());
  memref::AtomicYieldOp::create(emit, update(emit(op.getCurrentValue())));
  return emit(op);
}

/// Looks through the branches that guard a range.
bool isUnused(Value value) {
  return llvm::all_of(value.getUses(), [](OpOperand &use) {
    auto branch = dyn_cast<scf::IfOp>(use.getOwner()->getParentOp());
    return branch && isa<scf::YieldOp>(use.getOwner()) && isUnused(branch.getResult(use.getOperandNumber()));
  });
}

class LaneCells final : public Cells {
public:
  LaneCells(Type element, Type container, bool split)
      : scalar_(getElementTypeOrSelf(element)), container_(container), lanes_(lanesOf(element)),
        split_(split) {}

  Type cell() const override { return withLanes(container_, split_ ? 1 : lanes_); }
  int64_t cellsFor(int64_t elements) const override { return split_ ? elements * lanes_ : elements; }

  DenseElementsAttr convertTable(DenseElementsAttr table) const override {
    return tableOf(container_,
                   llvm::map_to_vector(table.getValues<Attribute>(), [&](Attribute value) -> Attribute {
                     if (isa<FloatType>(container_))
                       return FloatAttr::get(container_, cast<FloatAttr>(value).getValueAsDouble());
                     return IntegerAttr::get(container_, encode(value, container_.getIntOrFloatBitWidth()));
                   }));
  }

  void load(Formula &emit, memref::LoadOp op, Term index) const override {
    auto lane = [&](int64_t at) {
      return decode(emit.load(op->getOperand(0), index * lanes_ + at), scalar_);
    };
    replaceOp(
        op, (split_ ? eachLane(lanes_, lane) : decode(emit.load(op->getOperand(0), index), scalar_)).value());
  }

  void store(Formula &emit, memref::StoreOp op, Term index) const override {
    Term value = emit(op.getValueToStore());
    if (!split_)
      emit.store(encode(value, container_), op->getOperand(1), index);
    for (int64_t lane = 0; split_ && lane < lanes_; ++lane)
      emit.store(encode(value[lane], container_), op->getOperand(1), index * lanes_ + lane);
    op.erase();
  }

  void atomic(Formula &emit, Operation *op, Value memref, Term index) const override {
    auto simple = dyn_cast<memref::AtomicRMWOp>(op);
    // Sign extension keeps every kind right but the sum.
    bool direct =
        simple && atomicOpcode(simple.getKind()) && (scalar_ == container_ || simple.getKind() != Kind::addi);
    Term old =
        direct ? simpleAtomic(simple.getKind(), encode(emit(simple.getValue()), container_), memref, index)
               : genericAtomic(emit, memref, index, [&](Term held) {
                   return encode(updatedBy(op, decode(held, scalar_)), container_);
                 });
    replaceOp(op, decode(old, scalar_).value());
  }

private:
  Type scalar_;
  Type container_;
  int64_t lanes_;
  bool split_;
};

class WordCells final : public Cells {
public:
  WordCells(Type element, unsigned wordsPerCell)
      : scalar_(getElementTypeOrSelf(element)), word_(IntegerType::get(element.getContext(), 32)),
        lanes_(lanesOf(element)), laneBits_(8 * laneBytesOf(element)), wordsPerCell_(wordsPerCell) {}

  Type cell() const override { return withLanes(word_, wordsPerCell_); }
  int64_t cellsFor(int64_t elements) const override {
    return llvm::divideCeilSigned(elements * lanes_ * laneBits_, 32 * wordsPerCell_);
  }

  /// Tables are packed only for their 64-bit scalars.
  DenseElementsAttr convertTable(DenseElementsAttr table) const override {
    SmallVector<Attribute> words;
    for (Attribute value : table.getValues<Attribute>())
      for (unsigned position : {0, 32})
        words.push_back(IntegerAttr::get(word_, encode(value, 64).extractBits(32, position)));
    return tableOf(word_, words);
  }

  void load(Formula &emit, memref::LoadOp op, Term index) const override {
    Value memref = op->getOperand(0);
    Term held;
    if (ownsWords(memref)) {
      Terms words = loadWords(emit, memref, index);
      held = eachLane(lanes_, [&](int64_t lane) { return laneOfWords(words, lane); });
    } else {
      held = eachLane(lanes_, [&](int64_t lane) {
        // Folding merges the loads of lanes that share a word.
        Place place = placeOf(index, lane);
        return loadWord(emit, memref, place.word) >> place.shift;
      });
    }
    // A narrow value that is only widened again never needs its own type.
    for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
      if (isa<arith::ExtUIOp>(user) && user->getResult(0).getType() == held.type())
        replaceOp(user, lowBits(held, scalar_.getIntOrFloatBitWidth()).value());
    replaceOp(op, decode(held, scalar_).value());
  }

  void store(Formula &emit, memref::StoreOp op, Term index) const override {
    Value memref = op->getOperand(1);
    Terms words = wordsOf(emit(op.getValueToStore()));
    if (ownsWords(memref)) {
      int64_t cells = std::ssize(words) / wordsPerCell_;
      for (int64_t at = 0; at < cells; ++at)
        emit.store(pack(ArrayRef<Term>(words).slice(at * wordsPerCell_, wordsPerCell_)), memref,
                   index * cells + at);
    } else {
      // Three lanes may lie in two words, so they go one by one.
      int64_t together = lanes_ == 3 ? 1 : lanes_;
      for (int64_t lane = 0; lane < lanes_; lane += together)
        storeField(op, placeOf(index, lane), laneOfWords(words, lane), together * laneBits_);
    }
    op.erase();
  }

  void atomic(Formula &emit, Operation *op, Value memref, Term index) const override {
    if (laneBits_ == 64)
      return splitAtomic(emit, op, memref, index);
    Place place = placeOf(index, 0);
    auto placed = [&](Term value) { return lowBits(wordsOf(value)[0], laneBits_) << place.shift; };
    Term others = ~(lowBits(emit.word(-1), laneBits_) << place.shift);
    auto simple = dyn_cast<memref::AtomicRMWOp>(op);
    Term old;
    if (simple && llvm::is_contained({Kind::andi, Kind::ori, Kind::xori}, simple.getKind())) {
      Term value = placed(emit(simple.getValue()));
      old = simpleAtomic(simple.getKind(), simple.getKind() == Kind::andi ? value | others : value, memref,
                         place.word);
    } else {
      old = genericAtomic(emit, memref, place.word, [&](Term word) {
        return (word & others) | placed(updatedBy(op, decode(word >> place.shift, scalar_)));
      });
    }
    replaceOp(op, decode(old >> place.shift, scalar_).value());
  }

private:
  struct Place {
    Term word;
    Term shift;
  };

  int64_t wordCount() const { return llvm::divideCeilSigned(lanes_ * laneBits_, int64_t{32}); }

  /// Whether no word holds two elements. A field of rank 0 is padded to whole words.
  bool ownsWords(Value memref) const {
    return lanes_ * laneBits_ % 32 == 0 || cast<MemRefType>(memref.getType()).getRank() == 0;
  }

  Place placeOf(Term index, int64_t lane) const {
    if (lanes_ == 3) {
      Term at = index * 3 + lane;
      return {at >> llvm::Log2_64(32 / laneBits_), (at * laneBits_) & 31};
    }
    int64_t bits = lanes_ * laneBits_;
    return {index >> llvm::Log2_64(32 / bits), ((index * bits) & 31) + lane * laneBits_};
  }

  Term loadWord(Formula &emit, Value memref, Term word) const {
    if (wordsPerCell_ == 1)
      return emit.load(memref, word);
    return laneAt(emit.load(memref, word >> llvm::Log2_64(wordsPerCell_)), word & (wordsPerCell_ - 1));
  }

  Terms loadWords(Formula &emit, Value memref, Term index) const {
    Terms words;
    int64_t count = wordCount();
    while (std::ssize(words) < count) {
      if (count % wordsPerCell_ == 0)
        words.append(
            unpack(emit.load(memref, index * (count / wordsPerCell_) + std::ssize(words) / wordsPerCell_)));
      else
        words.push_back(loadWord(emit, memref, index * count + words.size()));
    }
    return words;
  }

  /// An i64, or a word with the lane in its low bits.
  Term laneOfWords(ArrayRef<Term> words, int64_t lane) const {
    if (laneBits_ < 64)
      return words[lane * laneBits_ / 32] >> (lane * laneBits_ % 32);
    Type wide = words[0].formula().getI64Type();
    return convert(words[2 * lane], wide, Sign::Unsigned) |
           (convert(words[2 * lane + 1], wide, Sign::Unsigned) << 32);
  }

  Terms wordsOf(Term value) const {
    Formula &emit = value.formula();
    Terms words;
    if (laneBits_ == 64) {
      for (Term lane : unpack(encode(value, emit.getI64Type())))
        words.append({toWord(lane), toWord(lane >> 32)});
      return words;
    }
    auto cut = value.value().getDefiningOp<arith::TruncIOp>();
    bool wasWord = cut && value.width() == laneBits_ && getElementTypeOrSelf(cut.getIn()) == word_;
    for (auto [lane, bits] : llvm::enumerate(unpack(wasWord ? emit(cut.getIn()) : encode(value, word_)))) {
      size_t shift = lane * laneBits_ % 32;
      if (shift == 0)
        words.push_back(lowBits(bits, laneBits_));
      else
        words.back() = words.back() | (lowBits(bits, laneBits_) << shift);
    }
    return words;
  }

  /// Other invocations may be writing the rest of the word.
  void storeField(memref::StoreOp op, Place place, Term bits, unsigned width) const {
    Formula &emit = bits.formula();
    Value memref = op->getOperand(1);
    Term others = ~(lowBits(emit.word(-1), width) << place.shift);
    Term field = lowBits(bits, width) << place.shift;
    if (op->hasAttr(attr::kOwnsWord)) {
      emit.store((emit.load(memref, place.word) & others) | field, memref, place.word);
      return;
    }
    simpleAtomic(Kind::andi, others | field, memref, place.word);
    simpleAtomic(Kind::ori, field, memref, place.word);
  }

  void splitAtomic(Formula &emit, Operation *op, Value memref, Term index) const {
    auto simple = cast<memref::AtomicRMWOp>(op);
    Terms words = wordsOf(emit(simple.getValue()));
    Term low = simpleAtomic(simple.getKind(), words[0], memref, index * 2);
    if (simple.getKind() == Kind::addi)
      words[1] = words[1] + toWord(below(low + words[0], low), Sign::Unsigned);
    unsigned highBits = scalar_.getIntOrFloatBitWidth() - 32;
    if (simple.getKind() == Kind::addi && highBits < 32)
      genericAtomic(emit, memref, index * 2 + 1,
                    [&](Term high) { return signExtend(high + words[1], highBits); });
    else
      simpleAtomic(simple.getKind(), words[1], memref, index * 2 + 1);
    replaceOp(op, emit.zero(scalar_));
  }

  Type scalar_;
  Type word_;
  int64_t lanes_;
  int64_t laneBits_;
  int64_t wordsPerCell_;
};

} // namespace

unsigned laneBytesOf(Type element) { return elementTypeOf(getElementTypeOrSelf(element))->laneBytes(); }

bool worksByWords(Operation *atomic) {
  auto simple = dyn_cast<memref::AtomicRMWOp>(atomic);
  return simple && isUnused(simple.getResult()) &&
         llvm::is_contained({Kind::addi, Kind::andi, Kind::ori, Kind::xori}, simple.getKind());
}

std::unique_ptr<Cells> Cells::ofLanes(Type element, Type container, bool split) {
  return std::make_unique<LaneCells>(element, container, split);
}

std::unique_ptr<Cells> Cells::ofWords(Type element, unsigned wordsPerCell) {
  return std::make_unique<WordCells>(element, wordsPerCell);
}

} // namespace texel
