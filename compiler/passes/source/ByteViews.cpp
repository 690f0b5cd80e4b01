#include "compiler/passes/source/ByteViews.h"

#include "compiler/frontend/Vectors.h"
#include "compiler/passes/source/Views.h"
#include "compiler/passes/types/Splice.h"

namespace texel {
namespace {

int64_t sizeOfUnit(Type unit) { return elementTypeOf(unit)->bytes(); }

} // namespace

void retypePool(Value allocation) {
  Type unit;
  for (Operation *user : allocation.getUsers()) {
    auto view = dyn_cast<memref::ViewOp>(user);
    std::optional<int64_t> shift = view ? getConstantIntValue(view.getByteShift()) : std::nullopt;
    if (!shift || !llvm::isUInt<31>(*shift) || (unit && unit != unitOf(view)) ||
        *shift % sizeOfUnit(unitOf(view)) != 0)
      return;
    unit = unitOf(view);
  }
  if (MemRefType type = typeOfView(allocation); unit && type.getNumElements() % sizeOfUnit(unit) == 0)
    allocation.setType(type.clone({type.getNumElements() / sizeOfUnit(unit)}, unit));
}

bool sharesUnits(memref::ViewOp view) {
  return typeOfView(view->getOperand(0)).getElementType() == unitOf(view);
}

SmallVector<Value> sourceIndicesOf(Emitter &emit, memref::ViewOp view, ArrayRef<Value> indices) {
  MemRefType stored = asStored(view.getType());
  size_t rank = view.getType().getRank();
  Value position = linearize(emit, view, indices.take_front(rank));
  for (auto [index, size] : llvm::drop_begin(llvm::zip(indices, stored.getShape()), rank))
    position = emit.add(emit.mul(position, emit.like(position, size)), index);
  int64_t bytes = sizeOfUnit(stored.getElementType());
  if (sharesUnits(view))
    return {emit.add(position, emit.divU(view.getByteShift(), emit.like(position, bytes)))};
  Value first = emit.add(emit.mul(position, emit.like(position, bytes)), view.getByteShift());
  return llvm::map_to_vector(llvm::seq(bytes),
                             [&](int64_t byte) { return emit.add(first, emit.like(first, byte)); });
}

Value joinBytes(ArrayRef<Term> bytes, Type unit) {
  Formula &emit = bytes[0].formula();
  ElementType type = *elementTypeOf(unit);
  Term bits =
      convert(pack(splice(bytes, emit.getIntegerType(8 * type.laneBytes()))), emit.getIntegerType(type.bits));
  return type.kind == ScalarKind::Index ? emit.cast(bits, unit)
                                        : fromBits(bits, getElementTypeOrSelf(unit)).value();
}

Terms bytesOf(Term unit) {
  Formula &emit = unit.formula();
  ElementType type = *elementTypeOf(unit.type());
  Term bits = type.kind == ScalarKind::Index ? emit(emit.cast(unit, withLanes(emit.getI32Type(), type.lanes)))
                                             : bitsOf(unit);
  bits = convert(bits, emit.getIntegerType(8 * type.laneBytes()),
                 type.bits == 1 ? Sign::Unsigned : Sign::Signed);
  return splice(unpack(bits), emit.getI8Type());
}

} // namespace texel
