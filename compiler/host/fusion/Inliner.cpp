// A launch is cloned for each point that is needed, with its ids moved there. Its code does not depend on who
// asked, so texel-simplify merges what the points of a block have in common.
//
// Clamping and mirroring would break that, since they move an index. So a producer is computed at the plain
// offsets, and the reader picks among those values by range tests, which texel-hoist-guards takes out of the
// interior.
#include "compiler/host/fusion/Inliner.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/host/HostCode.h"
#include "compiler/passes/Launch.h"

namespace texel::fusion {

namespace {

constexpr std::array<llvm::StringLiteral, 3> kAxes = {"column", "row", "layer"};

template <class Op> Op copyOf(Op op, const IRMapping &copies) {
  return cast<Op>(copies.lookup(op.getOperation()));
}

/// Memory rounds a product, so the reader's sum must not take it in unrounded.
void keepRounded(Value stored) {
  using enum arith::FastMathFlags;
  SetVector<Value> sources;
  sources.insert(stored);
  for (size_t i = 0; i < sources.size(); ++i) {
    Operation *op = sources[i].getDefiningOp();
    if (!op || !isa<FloatType>(getElementTypeOrSelf(sources[i])))
      continue;
    if (auto product = dyn_cast<arith::MulFOp>(op))
      product.setFastmath(bitEnumClear(product.getFastmath(), contract | reassoc));
    else if (auto quotient = dyn_cast<arith::DivFOp>(op))
      quotient.setFastmath(bitEnumClear(quotient.getFastmath(), contract | reassoc));
    else if (isa<arith::NegFOp, arith::SelectOp>(op) || isa<vector::VectorDialect>(op->getDialect()))
      sources.insert_range(op->getOperands());
    else if (isa<scf::IfOp, scf::ForOp>(op))
      sources.insert_range(sourcesOf(sources[i]));
  }
}

void wrapAround(memref::LoadOp load) {
  ImageAttr view = viewOf(load.getMemRefType());
  auto wrapping = ImageAttr::get(load.getContext(), view.getMode(), view.getFormat(), Edge::Wrap,
                                 view.getKind(), view.getFilter());
  Emitter emit(load);
  load.getMemrefMutable().assign(
      viewAs(emit, load.getMemref(), MemRefType::Builder(load.getMemRefType()).setMemorySpace(wrapping)));
}

} // namespace

void Inliner::runRoot(Offset at) {
  // Before the root writes what they may read.
  SmallVector<Value> values;
  for (Slot slot : group_.stored)
    values.push_back(surroundings_.fromTile ? contentsOf(slot, at) : evaluate(slot.part, at)[slot.position]);
  evaluate(group_.last, at);
  for (auto [slot, value] : llvm::zip(group_.stored, values)) {
    Value memory = kernel_.viewFor(slot);
    ArrayRef<int64_t> shape = cast<MemRefType>(chain_.use(slot).memory.getType()).getShape();
    emit_.setLoc(unlabelled(chain_.use(slot).fill->getLoc()));
    SmallVector<Value> indices(shape.size());
    Value rest = origin_[2];
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      size_t dimension = shape.size() - 1 - axis;
      indices[dimension] = axis < 2 ? coordinate(axis, at[axis]) : rest;
      if (axis < 2 || dimension == 0)
        continue;
      Value extent = kernel_.valueOf(kernel_.extents().of(chain_.use(slot).memory, dimension));
      indices[dimension] = emit_.remU(rest, extent);
      rest = emit_.divU(rest, extent);
    }
    memref::StoreOp::create(emit_, value, memory, indices);
  }
}

Value Inliner::contentsOf(Slot written, Offset at) {
  Value &loaded = contents_[{written, at}];
  if (!loaded && surroundings_.fromTile)
    loaded = surroundings_.fromTile(written, at);
  if (loaded)
    return loaded;
  loaded = evaluate(written.part, at)[written.position];
  std::optional<Format> format = storedFormatOf(chain_.use(written).memory);
  if (format && format != losslessFormat(*elementTypeOf(loaded.getType())))
    loaded = named(QuantizeOp::create(emit_, unlabelled(chain_.use(written).fill->getLoc()), loaded, *format)
                       .getResult(),
                   chain_.nameOf(written));
  else
    keepRounded(loaded);
  return loaded;
}

IRMapping Inliner::mapInputs(size_t index, Offset at) {
  const Part &part = chain_.part(index);
  IRMapping values;
  for (size_t axis = 0; axis < 3; ++axis)
    values.map(part.ids[axis], coordinate(axis, at[axis]));
  for (BlockArgument argument : part.body.get().getArguments()) {
    Slot slot{index, argument.getArgNumber()};
    if (!chain_.use(slot).memory && !argument.use_empty())
      values.map(argument, kernel_.parameterFor(slot));
    else if (chain_.use(slot).memory && group_.isBound(slot))
      values.map(argument, kernel_.viewFor(slot));
  }
  return values;
}

Inliner::Results &Inliner::evaluate(size_t index, Offset at) {
  if (auto known = results_.find({index, at}); known != results_.end())
    return known->second;
  SmallVector<Slot> slots = chain_.slots(index, index);
  DenseMap<Operation *, Value> taps;
  for (Slot slot : slots)
    for (const Read &read : chain_.use(slot).reads)
      if (group_.producers.contains(slot) && group_.reaches.at(read.load) != Reach::Far)
        taps[read.load] = readNear(slot, read, at);

  IRMapping copies = mapInputs(index, at);
  for (Operation &op : chain_.part(index).body.get().front().without_terminator())
    if (!isa<gpu::GlobalIdOp>(op))
      emit_.clone(op, copies);

  for (Slot slot : slots)
    for (const Read &read : chain_.use(slot).reads) {
      memref::LoadOp copy = copyOf(read.load, copies);
      if (group_.producers.contains(slot)) {
        Value tap = taps.lookup(read.load);
        replaceOp(copy, tap ? tap : readFar(group_.producers.at(slot), copy, read.edge()));
      } else if (group_.periodic.contains(index)) {
        wrapAround(copy);
      }
    }
  Results &results = results_[{index, at}];
  for (Slot slot : slots)
    detach(slot, copies, results);
  return results;
}

/// Takes a producer's store out of its copy; and, where nothing is bound, what else mentions the memref.
void Inliner::detach(Slot slot, const IRMapping &copies, Results &results) {
  const Use &use = chain_.use(slot);
  if (use.fill && slot.part != group_.last) {
    memref::StoreOp store = copyOf(use.fill, copies);
    results[slot.position] = store.getValue();
    store.erase();
  }
  if (group_.isBound(slot))
    return;
  std::function<void(Value)> eraseCopiesOfUsers = [&](Value view) {
    auto isOriginal = [&](Operation *user) { return chain_.part(slot.part).body.get()->isAncestor(user); };
    for (Operation *user : llvm::filter_to_vector(view.getUsers(), isOriginal)) {
      if (keepsIndices(user)) {
        eraseCopiesOfUsers(user->getResult(0));
        copies.lookup(user)->erase();
      } else if (auto dim = dyn_cast<memref::DimOp>(user)) {
        Value size = kernel_.valueOf(kernel_.extents().of(use.memory, *dim.getConstantIndex()));
        for (Value &stored : llvm::make_second_range(results))
          stored = stored == copyOf(dim, copies).getResult() ? size : stored;
        replaceOp(copyOf(dim, copies), size);
      }
    }
  };
  eraseCopiesOfUsers(chain_.part(slot.part).body.get().getArgument(slot.position));
}

Value Inliner::readNear(Slot reader, const Read &read, Offset at) {
  Slot written = group_.producers.at(reader);
  Offset step = *read.offset;
  emit_.setLoc(unlabelled(read.load->getLoc()));
  if (group_.reaches.at(read.load) == Reach::Same || read.edge() == Edge::Wrap || surroundings_.interior)
    return contentsOf(written, at + step);
  if (read.edge() != Edge::Zero)
    return pickAlong(2, written, read.edge(), at, step);
  Value value = contentsOf(written, at + step);
  emit_.setLoc(unlabelled(read.load->getLoc()));
  const Domain &domain = chain_.part(written.part).domain;
  Value inside;
  for (size_t axis = 0; axis < 3; ++axis)
    if (step[axis] != 0 ||
        (!group_.aligned.contains(reader) && domain[axis] != chain_.part(reader.part).domain[axis]))
      inside = emit_.both(inside, isInside(domain, axis, at[axis] + step[axis]));
  return inside ? emit_.select(inside, value, emit_.zero(value.getType())) : value;
}

/// Applies an edge rule along the axes up to `axis`. The reader's own point is in range, or nothing uses its
/// result; so the rule lands no further from it than the step.
Value Inliner::pickAlong(int axis, Slot written, Edge edge, Offset at, Offset step) {
  Location location = emit_.getLoc();
  if (axis < 0) {
    Value value = contentsOf(written, at);
    emit_.setLoc(location);
    return value;
  }
  auto valueAt = [&](int32_t distance) {
    Offset there = at;
    there[axis] += distance;
    return pickAlong(axis - 1, written, edge, there, step);
  };
  const Domain &domain = chain_.part(written.part).domain;
  int32_t wanted = step[axis];
  Value value = valueAt(0);
  if (wanted == 0)
    return value;
  if (edge == Edge::Clamp) {
    for (int32_t distance = 0; distance != wanted;) {
      distance += wanted < 0 ? -1 : 1;
      Value further = valueAt(distance);
      value = select(isInside(domain, axis, at[axis] + distance), further, value);
    }
    return value;
  }
  Value mirrored = emit_.applyEdge(edge, coordinate(axis, at[axis] + wanted), kernel_.valueOf(domain[axis]));
  for (int32_t distance = -std::abs(wanted); distance <= std::abs(wanted); ++distance)
    if (distance != 0 && distance != wanted) {
      Value other = valueAt(distance);
      Value matches =
          emit_.compare(arith::CmpIPredicate::eq, mirrored, coordinate(axis, at[axis] + distance));
      value = select(matches, other, value);
    }
  Value unmoved = valueAt(wanted);
  return select(isInside(domain, axis, at[axis] + wanted), unmoved, value);
}

Value Inliner::readFar(Slot written, memref::LoadOp load, Edge edge) {
  Emitter emit(load);
  Point point;
  point.fill(emit.integer(emit.getIndexType(), 0));
  Value inside;
  for (auto [dimension, given] : llvm::enumerate(load.getIndices())) {
    Extent size = kernel_.extents().of(chain_.use(written).memory, dimension);
    Value extent = kernel_.valueOf(size);
    if (edge == Edge::Zero)
      inside = emit.both(inside, emit.inRange(given, extent));
    else if (size.source || size.number < 1)
      inside = emit.both(inside, emit.inRange(emit.like(extent, 0), extent));
    bool mayBeEmpty = edge == Edge::Wrap || edge == Edge::Mirror;
    Value index =
        edge == Edge::Zero
            ? given
            : emit.applyEdge(edge, given, mayBeEmpty ? emit.maxS(extent, emit.like(extent, 1)) : extent);
    size_t axis = std::min<size_t>(load.getIndices().size() - 1 - dimension, 2);
    point[axis] = axis == 2 && dimension != 0 ? emit.add(emit.mul(point[2], extent), index) : index;
  }
  Value zero = emit.zero(load.getType());
  if (!inside || group_.speculatable.contains(written.part)) {
    Value value = Inliner(group_, kernel_, emit, point).contentsOf(written, {});
    return inside ? emit.select(inside, value, zero) : value;
  }
  auto branch = scf::IfOp::create(emit, load.getType(), inside, true);
  emit.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(emit, zero);
  emit.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(emit, Inliner(group_, kernel_, emit, point).contentsOf(written, {}));
  return branch.getResult(0);
}

Value Inliner::coordinate(size_t axis, int32_t offset) {
  Value &value = coordinates_[{axis, offset}];
  if (!value)
    value = offset == 0 ? origin_[axis]
                        : named(emit_.add(origin_[axis], emit_.like(origin_[axis], offset)), kAxes[axis]);
  return value;
}

Value Inliner::isInside(const Domain &domain, size_t axis, int32_t offset) {
  std::pair key(coordinate(axis, offset), kernel_.valueOf(domain[axis]));
  Value &test = tests_[key];
  if (!test) {
    test = named(emit_.inRange(key.first, key.second), Twine(kAxes[axis]) + "_inside");
    test.getDefiningOp()->setAttr(attr::kTestsEdge, emit_.getUnitAttr());
  }
  return test;
}

Value Inliner::select(Value condition, Value a, Value b) {
  Value &value = selections_[{condition, a, b}];
  return value = value ? value : emit_.select(condition, a, b);
}

} // namespace texel::fusion
