// texel-fold-views: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/source/ByteViews.h"
#include "compiler/passes/source/Views.h"

namespace texel {
namespace {

/// An element of a whole memref or of a `memref.view`, and whether the views on the way had it in range (null
/// if they must). Indices past a memref's rank are those of a lane.
struct Element {
  Value memref;
  SmallVector<Value> indices;
  Edge edge = Edge::Zero;
  Value inRange;
  /// Whether `inRange` answers for the whole memref too.
  bool tested = false;
};

size_t rankOf(Value view) { return typeOfView(view).getRank(); }

LogicalResult checkAccess(Operation *op) {
  if (auto retyped = dyn_cast<vector::TypeCastOp>(op);
      retyped && isa<VectorType>(unitOf(retyped)) && !isa<VectorType>(retyped.getType().getElementType()))
    return op->emitError(
        "this memory holds vectors of 2 to 4, whose lanes have no addresses; load whole vectors");
  if (isAtomic(op)) {
    // The value of a simple atomic comes before its memref.
    Value memory = storeOf(op->getOperand(isa<memref::AtomicRMWOp>(op) ? 1 : 0));
    if (auto bytes = memory.getDefiningOp<memref::ViewOp>(); bytes && !sharesUnits(bytes))
      return op->emitError(
          "an atomic cannot span the bytes of a memref.view; give it memory of its own type");
  }
  if (auto poison = dyn_cast<ub::PoisonOp>(op);
      poison && isa<MemRefType>(poison.getType()) && !poison->use_empty())
    return op->emitError("this memref is never given a value");
  return success();
}

class Folder {
public:
  explicit Folder(const Choices &choices) : unchecked_(choices.unchecked) {}

  /// The source is contiguous, and starts at its base.
  Operation *asReinterpretation(memref::ReshapeOp op) const {
    Formula emit(op);
    MemRefType type = typeOfView(op);
    SmallVector<OpFoldResult> sizes(type.getRank());
    SmallVector<OpFoldResult> strides(type.getRank());
    Value stride = emit.integer(emit.getIndexType(), 1);
    for (int64_t i = type.getRank(); i-- > 0;) {
      Value size = type.isDynamicDim(i)
                       ? emit.cast(load(emit, op.getShape(), emit.like(stride, i)), stride.getType())
                       : emit.like(stride, type.getDimSize(i));
      sizes[i] = size;
      strides[i] = std::exchange(stride, emit.mul(stride, size));
    }
    auto anew =
        memref::ReinterpretCastOp::create(emit, type, op.getSource(), emit.getIndexAttr(0), sizes, strides);
    replaceOp(op, anew.getResult());
    return anew;
  }

  void fold(Operation *op) {
    Formula emit(op);
    TypeSwitch<Operation *>(op)
        .Case([&](memref::LoadOp access) {
          replaceOp(op, load(emit, access.getMemref(), access.getIndices()));
        })
        .Case([&](FetchOp fetch) { foldFetch(emit, fetch); })
        .Case([&](memref::StoreOp access) {
          store(emit, access.getValue(), access.getMemref(), access.getIndices());
          op->erase();
        })
        .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>([&](auto atomic) {
          Element element = resolve(emit, atomic.getMemref(), atomic.getIndices(), false);
          if (!element.tested)
            applyRule(emit, element);
          atomic.getMemrefMutable().assign(element.memref);
          atomic.getIndicesMutable().assign(element.indices);
          emit.guard(atomic, element.inRange);
        })
        .Case([&](memref::PrefetchOp) { op->erase(); })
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
    for (auto [dimension, index] :
         llvm::enumerate(MutableArrayRef(element.indices).take_front(rankOf(element.memref)))) {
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
      element.tested = false;
      if (auto bytes = dyn_cast<memref::ViewOp>(op)) {
        if (!sharesUnits(bytes))
          return element;
        element.indices = sourceIndicesOf(emit, bytes, element.indices);
        element.memref = op->getOperand(0);
        continue;
      }
      size_t rank = rankOf(element.memref);
      element.memref = op->getOperand(0);
      if (isa<vector::TypeCastOp>(op))
        continue;
      SmallVector<Value> lane(ArrayRef(element.indices).drop_front(rank));
      element.indices.truncate(rank);
      if (restartsAtBase(op))
        enterBase(emit, element, positionInBase(emit, op, element.indices));
      else
        element.indices = parentIndices(emit, op, element.indices);
      element.indices.append(lane);
    }
  }

  void enterBase(Emitter &emit, Element &element, Value position) const {
    Value base = element.memref = baseOf(element.memref);
    Operation *maker = base.getDefiningOp();
    if (rankOf(base) == 1 || (rankOf(base) > 1 && maker && !isa<memref::AllocOp, memref::AllocaOp>(maker))) {
      element.indices = delinearize(emit, base, position);
      return;
    }
    // The place stands as the last index. texel-flatten makes the same of that, with no division.
    Value zero = emit.like(position, 0);
    Value count = emit.like(position, 1);
    for (size_t dimension = 0; dimension < rankOf(base); ++dimension)
      count = emit.mul(count, sizeAlong(emit, base, dimension));
    Value inside = unchecked_ ? nullptr : emit.inRange(position, count);
    element.inRange = emit.both(element.inRange, inside);
    element.indices.assign(rankOf(base), zero);
    if (rankOf(base) != 0)
      element.indices.back() = inside ? emit.select(inside, position, zero) : position;
    element.tested = true;
  }

  /// Calls `visit` on each unit of a view's element, with its position there.
  void forEachUnit(Emitter &emit, Value view, ValueRange indices, bool followsEdges,
                   function_ref<void(const Element &, const Position &)> visit) const {
    ArrayRef<int64_t> shape =
        vectorShapeOf(getElementTypeOrSelf(view)).drop_back(vectorShapeOf(unitOf(view)).size());
    for (int64_t unit = 0; unit < elementCount({shape.begin(), shape.end()}); ++unit) {
      Position at = positionOf(unit, shape);
      SmallVector<Value> all = indices;
      for (int64_t index : at)
        all.push_back(emit.integer(emit.getIndexType(), index));
      visit(resolve(emit, view, all, followsEdges), at);
    }
  }

  Value load(Formula &emit, Value view, ValueRange indices) const {
    Type type = getElementTypeOrSelf(view);
    Value whole;
    forEachUnit(emit, view, indices, true, [&](const Element &element, const Position &at) {
      Value unit = orZero(emit, element,
                          element.memref.getDefiningOp<memref::ViewOp>() ? loadBytes(emit, element)
                                                                         : loadUnit(emit, element));
      whole = unit.getType() == type
                  ? unit
                  : vector::InsertOp::create(emit, unit, whole ? whole : emit.zero(type), at);
    });
    return whole;
  }

  void store(Formula &emit, Value value, Value view, ValueRange indices, Value condition = {}) const {
    forEachUnit(emit, view, indices, false, [&](const Element &element, const Position &at) {
      Value unit = value.getType() == unitOf(view) ? value : vector::ExtractOp::create(emit, value, at);
      Value wanted = emit.both(condition, element.inRange);
      if (element.memref.getDefiningOp<memref::ViewOp>())
        storeBytes(emit, unit, element, wanted);
      else
        emit.guard(StoreOp::create(emit, unit, element.memref, element.indices, !element.tested), wanted);
    });
  }

  static LoadOp loadUnit(Emitter &emit, const Element &element, Value level = {}) {
    auto load = LoadOp::create(emit, element.memref, element.indices,
                               element.tested ? std::nullopt : std::optional(element.edge), level);
    load.getResult().setType(unitOf(element.memref));
    return load;
  }

  static Value orZero(Emitter &emit, const Element &element, Value loaded) {
    return element.inRange ? emit.select(element.inRange, loaded, emit.zero(loaded.getType())) : loaded;
  }

  Value loadBytes(Formula &emit, const Element &element) const {
    auto view = element.memref.getDefiningOp<memref::ViewOp>();
    Terms bytes;
    for (Value index : sourceIndicesOf(emit, view, element.indices))
      bytes.push_back(emit(load(emit, view.getSource(), index)));
    return joinBytes(bytes, unitOf(view));
  }

  void storeBytes(Formula &emit, Value unit, const Element &element, Value condition) const {
    auto view = element.memref.getDefiningOp<memref::ViewOp>();
    Terms bytes = bytesOf(emit(unit));
    for (auto [byte, index] : llvm::zip(bytes, sourceIndicesOf(emit, view, element.indices)))
      store(emit, byte, view.getSource(), index, condition);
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
    LoadOp load = loadUnit(emit, element, whole ? level : nullptr);
    load.setExtend(fetch.getSignExtend() || fetch.getZeroExtend());
    replaceOp(fetch, orZero(emit, element, load));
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
  SmallVector<Value> allocations;
  for (Operation *op : collect<Operation *>(kernel)) {
    if (failed(checkAccess(op)))
      return failure();
    if (auto reshape = dyn_cast<memref::ReshapeOp>(op))
      op = folder.asReinterpretation(reshape);
    if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op))
      resolveMetadata(metadata);
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      retypePool(allocations.emplace_back(op->getResult(0)));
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
  for (Value memory : allocations)
    memory.setType(asStored(typeOfView(memory)));
  for (BlockArgument argument : kernel.getArguments())
    if (auto type = dyn_cast<MemRefType>(argument.getType()); type && isWide(type.getElementType()))
      setArgumentType(argument, asStored(type));
  return success();
}

} // namespace texel
