#include "compiler/passes/vectors/Pieces.h"

#include "compiler/frontend/Vectors.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {
namespace {

Value assemblePiece(Emitter &emit, ArrayRef<Lane> lanes, Type type) {
  Value holder = lanes[0].holder;
  auto scalarOf = [&](Lane lane) { return emit.lane(lane.holder, lane.index); };
  if (lanes.size() == 1 || llvm::any_of(lanes, [&](Lane lane) { return lane.holder != holder; }))
    return emit.pack(llvm::map_to_vector(lanes, scalarOf));
  SmallVector<int64_t> order = llvm::map_to_vector(lanes, [](Lane lane) { return lane.index; });
  if (llvm::all_equal(order))
    return emit.splat(scalarOf(lanes[0]), type);
  if (llvm::equal(order, llvm::seq(lanesOf(holder.getType()))))
    return holder;
  return vector::ShuffleOp::create(emit, holder, holder, order);
}

} // namespace

SmallVector<Type> pieceTypesOf(Type type) {
  if (!isWide(type))
    return {type};
  ArrayRef<int64_t> shape = vectorShapeOf(type);
  int64_t row = shape.empty() ? 1 : shape.back();
  SmallVector<Type> types;
  for (int64_t lane = 0; lane < lanesOf(type); lane += lanesOf(types.back()))
    types.push_back(withLanes(getElementTypeOrSelf(type), std::min(kQuad, row - (lane % row))));
  return types;
}

LaneList lanesIn(ValueRange pieces) {
  LaneList lanes;
  for (Value piece : pieces)
    for (int64_t index = 0; index < lanesOf(piece.getType()); ++index)
      lanes.push_back({piece, index});
  return lanes;
}

SmallVector<Value> assemble(Emitter &emit, ArrayRef<Lane> lanes, Type type) {
  SmallVector<Value> pieces;
  for (Type piece : pieceTypesOf(type)) {
    pieces.push_back(assemblePiece(emit, lanes.take_front(lanesOf(piece)), piece));
    lanes = lanes.drop_front(lanesOf(piece));
  }
  return pieces;
}

} // namespace texel
