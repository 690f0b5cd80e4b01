// texel-fold-views: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

MemRefType typeOfView(Value view) { return cast<MemRefType>(view.getType()); }

Value indexValue(Emitter &emit, OpFoldResult mixed) {
  auto value = dyn_cast<Value>(mixed);
  return value ? value : emit.integer(emit.getIndexType(), *getConstantIntValue(mixed));
}

Value sizeAlong(Emitter &emit, Value view, unsigned dimension) {
  view = withoutCasts(view);
  Operation *op = view.getDefiningOp();
  if (!typeOfView(view).isDynamicDim(dimension) || !makesView(op))
    return emit.cast(extentOf(emit, emit.getLoc(), view, dimension), emit.getIndexType());
  if (auto transpose = dyn_cast<memref::TransposeOp>(op))
    return sizeAlong(emit, transpose.getIn(), transpose.getPermutation().getDimPosition(dimension));
  Value size = emit.integer(emit.getIndexType(), 1);
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
    ReassociationIndices group = collapse.getReassociationIndices()[dimension];
    for (int64_t part : group)
      size = emit.mul(size, sizeAlong(emit, collapse.getSrc(), part));
    return size;
  }
  // A subview or an expansion lists its dynamic sizes in order.
  unsigned position = typeOfView(view).getDynamicDimIndex(dimension);
  if (auto window = dyn_cast<memref::SubViewOp>(op))
    size = window.getSizes()[position];
  else
    size = cast<memref::ExpandShapeOp>(op).getOutputShape()[position];
  return emit.maxS(size, emit.like(size, 0));
}

/// The same element's indices in what `view` views.
SmallVector<Value> parentIndices(Emitter &emit, Operation *view, ArrayRef<Value> indices) {
  Value source = view->getOperand(0);
  SmallVector<Value> parent(typeOfView(source).getRank(), emit.integer(emit.getIndexType(), 0));
  if (auto window = dyn_cast<memref::SubViewOp>(view)) {
    llvm::SmallBitVector dropped = window.getDroppedDims();
    for (auto [dimension, offset, stride] :
         llvm::enumerate(window.getMixedOffsets(), window.getMixedStrides())) {
      parent[dimension] = indexValue(emit, offset);
      if (!dropped.test(dimension))
        parent[dimension] =
            emit.add(emit.mul(indices.consume_front(), indexValue(emit, stride)), parent[dimension]);
    }
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(view)) {
    for (auto [dimension, index] : llvm::enumerate(indices))
      parent[transpose.getPermutation().getDimPosition(dimension)] = index;
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(view)) {
    for (auto [index, group] : llvm::zip(parent, expand.getReassociationIndices()))
      for (int64_t part : group)
        index = emit.add(emit.mul(index, sizeAlong(emit, expand, part)), indices[part]);
  } else {
    for (auto [index, group] :
         llvm::zip(indices, cast<memref::CollapseShapeOp>(view).getReassociationIndices())) {
      Value rest = index;
      for (int64_t part : llvm::reverse(ArrayRef(group).drop_front())) {
        Value size = emit.maxS(sizeAlong(emit, source, part), emit.like(rest, 1));
        parent[part] = emit.remU(rest, size);
        rest = emit.divU(rest, size);
      }
      parent[group[0]] = rest;
    }
  }
  return parent;
}

/// An element of a whole memref, and whether the views on the way had it in range (null if they must).
struct Element {
  Value memref;
  SmallVector<Value> indices;
  Edge edge = Edge::Zero;
  Value inRange;
};

class Folder {
public:
  explicit Folder(const Choices &choices) : unchecked_(choices.unchecked) {}

  void fold(Operation *op) {
    Emitter emit(op);
    TypeSwitch<Operation *>(op)
        .Case([&](memref::LoadOp load) {
          foldLoad(op, resolve(emit, load.getMemref(), load.getIndices(), true));
        })
        .Case([&](FetchOp fetch) { foldFetch(emit, fetch); })
        .Case([&](memref::StoreOp store) {
          Element element = resolve(emit, store.getMemref(), store.getIndices(), false);
          emit.guard(StoreOp::create(emit, store.getValue(), element.memref, element.indices, true),
                     element.inRange);
          store.erase();
        })
        .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>([&](auto atomic) {
          Element element = resolve(emit, atomic.getMemref(), atomic.getIndices(), false);
          applyRule(emit, element);
          atomic.getMemrefMutable().assign(element.memref);
          atomic.getIndicesMutable().assign(element.indices);
          emit.guard(atomic, element.inRange);
        })
        .Case([&](memref::DimOp dim) { replaceOp(op, anyDimension(emit, dim.getSource(), dim.getIndex())); })
        .Case([&](memref::RankOp rank) {
          replaceOp(op, emit.like(rank, typeOfView(rank.getMemref()).getRank()));
        })
        .Case([&](SamplesOp samples) { replaceOp(op, sizeAlong(emit, samples.getImage(), 0)); })
        .Case([&](LevelsOp levels) {
          replaceOp(op, emit.cast(levelCount(emit, levels.getImage()), emit.getIndexType()));
        })
        .Case([&](SizeOp size) { replaceOp(op, sizeAtLevel(emit, size)); });
  }

private:
  void applyRule(Emitter &emit, Element &element) const {
    if (unchecked_ && element.edge == Edge::Zero)
      return;
    for (auto [dimension, index] : llvm::enumerate(element.indices)) {
      Value size = sizeAlong(emit, element.memref, dimension);
      if (element.edge == Edge::Zero) {
        element.inRange = emit.both(element.inRange, emit.inRange(index, size));
        continue;
      }
      // An empty view has no edge to follow.
      element.inRange = emit.both(element.inRange, emit.inRange(emit.like(size, 0), size));
      index = emit.applyEdge(element.edge, index, emit.maxS(size, emit.like(size, 1)));
    }
  }

  Element resolve(Emitter &emit, Value view, ValueRange indices, bool followsEdges) const {
    Element element{view, indices};
    while (true) {
      element.edge = followsEdges ? edgeOf(typeOfView(element.memref)) : Edge::Zero;
      element.memref = withoutCasts(element.memref);
      Operation *op = element.memref.getDefiningOp();
      if (!makesView(op))
        return element;
      applyRule(emit, element);
      element.indices = parentIndices(emit, op, element.indices);
      element.memref = op->getOperand(0);
    }
  }

  static LoadOp foldLoad(Operation *op, const Element &element, Value level = {}) {
    Emitter emit(op);
    auto load = LoadOp::create(emit, element.memref, element.indices, element.edge, level);
    replaceOp(op, element.inRange ? emit.select(element.inRange, load, emit.zero(load.getType()))
                                  : load.getResult());
    return load;
  }

  void foldFetch(Emitter &emit, FetchOp fetch) const {
    SmallVector<Value> indices = fetch.getIndices();
    Value offset = fetch.getOffset();
    for (int64_t axis = 0; offset && axis < lanesOf(offset.getType()); ++axis) {
      Value &index = indices[indices.size() - 1 - axis];
      index = emit.add(index, emit.cast(emit.lane(offset, axis), index.getType()));
    }
    Element element = resolve(emit, fetch.getImage(), indices, true);
    bool whole = element.memref == withoutCasts(fetch.getImage());
    Value level = fetch.getLevel();
    if (level && !whole && edgeOf(fetch.getImage().getType()) == Edge::Zero)
      element.inRange = emit.both(element.inRange, emit.inRange(level, emit.like(level, 1)));
    bool extend = fetch.getSignExtend() || fetch.getZeroExtend();
    LoadOp load = foldLoad(fetch, element, whole ? level : nullptr);
    load.setExtend(extend);
    DenseIntElementsAttr lanes;
    if (!offset || !whole)
      return;
    if (std::optional<int64_t> scalar = getConstantIntValue(offset))
      load.setOffset(ArrayRef{static_cast<int32_t>(*scalar)});
    else if (matchPattern(offset, m_Constant(&lanes)))
      load.setOffset(llvm::to_vector(lanes.getValues<int32_t>()));
  }

  static Value anyDimension(Emitter &emit, Value view, Value dimension) {
    Value size = emit.like(dimension, 0);
    for (int64_t i = 0; i < typeOfView(view).getRank(); ++i)
      size = emit.select(emit.compare(arith::CmpIPredicate::eq, dimension, emit.like(dimension, i)),
                         sizeAlong(emit, view, i), size);
    return size;
  }

  static Value levelCount(Emitter &emit, Value view) {
    auto image = dyn_cast<BlockArgument>(withoutCasts(view));
    return image ? levelsOf(emit, emit.getLoc(), image) : emit.i32(1);
  }

  static Value sizeAtLevel(Emitter &emit, SizeOp size) {
    auto image = dyn_cast<BlockArgument>(withoutCasts(size.getImage()));
    if (!image || !size.getLevel())
      return sizeAlong(emit, size.getImage(), size.getDimension());
    Value level =
        emit.applyEdge(Edge::Clamp, emit.cast(size.getLevel(), emit.getI32Type()), levelCount(emit, image));
    return emit.cast(extentOf(emit, emit.getLoc(), image, size.getDimension(), level), emit.getIndexType());
  }

  bool unchecked_;
};

} // namespace

LogicalResult foldViews(func::FuncOp kernel, Lowering &lowering) {
  Folder folder(lowering.choices);
  SmallVector<Operation *> views;
  for (Operation *op : collect<Operation *>(kernel)) {
    if (auto poison = dyn_cast<ub::PoisonOp>(op);
        poison && isa<MemRefType>(poison.getType()) && !poison->use_empty())
      return op->emitError("this memref is never given a value");
    if (makesView(op) || (isa<ub::PoisonOp>(op) && op->use_empty()))
      views.push_back(op);
    else
      folder.fold(op);
  }
  for (Operation *view : llvm::reverse(views)) {
    if (!view->use_empty())
      return view->user_begin()->emitError("this operation cannot take a view; pass it the whole memref");
    view->erase();
  }
  return success();
}

} // namespace texel
