// texel-widen: see Passes.td.
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"

namespace texel {
namespace {

/// The accesses of one kind, in one block, to the elements of one quad.
struct Quad {
  BlockArgument buffer;
  Linear row;
  int32_t first;
  SmallVector<std::pair<int32_t, Operation *>, 4> members;
};

Value memrefOf(Operation *access) { return access->getOperand(isa<memref::StoreOp>(access) ? 1 : 0); }

Value indexOf(Operation *access) {
  auto cast = access->getOperands().back().getDefiningOp<arith::IndexCastOp>();
  return cast ? cast.getIn() : Value();
}

class Widener {
public:
  Widener(func::FuncOp kernel, Lowering &lowering) : kernel_(kernel), lowering_(lowering) {
    uint32_t bound = 0;
    for (BlockArgument argument : kernel.getArguments()) {
      auto type = dyn_cast<MemRefType>(argument.getType());
      if (!type || spaceOf(type) != Space::StorageBuffer || argument.use_empty() ||
          hasAttribute(argument, attr::kRole))
        continue;
      ++bound;
      bool plain = !hasAttribute(argument, attr::kVolatile) && !hasAttribute(argument, attr::kCoherent);
      bool oneWay =
          isConstantMemory(argument) || llvm::all_of(argument.getUsers(), llvm::IsaPred<memref::StoreOp>);
      if (plain && oneWay && (type.getElementType().isF32() || type.getElementType().isInteger(32)))
        views_[argument] = nullptr;
    }
    if (bound + views_.size() > lowering.target.limits.storageBuffers)
      views_.clear();
  }

  void widen(Block &block) {
    std::map<std::tuple<unsigned, size_t, int32_t>, Quad> quads;
    SmallVector<Linear> rows;
    for (Operation &op : block) {
      if (!isa<memref::LoadOp, memref::StoreOp>(op) || !views_.contains(memrefOf(&op)) || !indexOf(&op))
        continue;
      Linear form = Linear::of(indexOf(&op));
      if (!llvm::all_of(form.terms, [&](const Linear::Term &term) {
            return term.factor % 4 == 0 || isMultipleOfFour(term.value, &op);
          }))
        continue;
      size_t row =
          llvm::find_if(rows, [&](const Linear &known) { return known.hasTermsOf(form); }) - rows.begin();
      if (row == rows.size())
        rows.push_back(form);
      BlockArgument buffer = asArgument(memrefOf(&op));
      int32_t first = form.constant & ~3;
      quads.try_emplace({buffer.getArgNumber(), row, first}, Quad{buffer, form, first, {}})
          .first->second.members.emplace_back(form.constant & 3, &op);
    }
    for (auto &[key, quad] : quads) {
      if (isa<memref::StoreOp>(quad.members[0].second))
        widenStores(quad);
      else if (quad.members.size() > 1)
        widenLoads(quad);
    }
  }

private:
  /// By its factors, or by a test that texel-hoist-guards made.
  static bool isMultipleOfFour(Value value, Operation *user) {
    if (auto product = value.getDefiningOp<arith::MulIOp>())
      return isMultipleOfFour(product.getRhs(), user);
    auto field = value.getDefiningOp<FieldOp>();
    for (Region *region = user->getParentRegion(); field && region; region = region->getParentRegion())
      if (auto buffers = region->getParentOp()->getAttrOfType<DenseI32ArrayAttr>(attr::kAlignedRows);
          buffers && region->getRegionNumber() == 0)
        for (ArrayRef<int32_t> pairs = buffers; !pairs.empty(); pairs = pairs.drop_front(2))
          if (field.getSource() == FieldSource::Extent && std::cmp_equal(field.getArgument(), pairs[0]) &&
              std::cmp_equal(field.getIndex(), pairs[1]))
            return true;
    return false;
  }

  Value viewOf(BlockArgument buffer, Location location) {
    Value &view = views_[buffer];
    if (view)
      return view;
    Builder builder(kernel_.getContext());
    auto type = cast<MemRefType>(buffer.getType());
    NamedAttrList attributes(kernel_.getArgAttrDict(buffer.getArgNumber()));
    attributes.set(attr::kName, builder.getStringAttr(argumentName(buffer) + "_quads"));
    attributes.set(attr::kViewOf, builder.getI32IntegerAttr(buffer.getArgNumber()));
    lowering_.note(NoteTopic::Schedule, location,
                   cat("'", argumentName(buffer), "' is accessed 16 bytes at a time"));
    return view = appendArgument(kernel_,
                                 type.clone({ShapedType::kDynamic}, withLanes(type.getElementType(), 4)),
                                 attributes.getAttrs());
  }

  static Value indexOfQuad(Emitter &emit, Quad &quad) {
    quad.row.constant = 0;
    // Signed, since only the sum need not be negative.
    return emit.cast(emit.add(emit.shrS(quad.row.emit(emit), emit.i32(2)), emit.i32(quad.first / 4)),
                     emit.getIndexType());
  }

  void widenLoads(Quad &quad) {
    Emitter emit(quad.members[0].second);
    Value four = memref::LoadOp::create(emit, viewOf(quad.buffer, emit.getLoc()), indexOfQuad(emit, quad));
    for (auto [lane, load] : quad.members)
      load->replaceAllUsesWith(ValueRange(emit.lane(four, lane)));
  }

  void widenStores(Quad &quad) {
    SmallVector<Value, 4> lanes(4);
    for (auto [lane, store] : quad.members)
      lanes[lane] = store->getOperand(0);
    if (quad.members.size() != 4 || llvm::is_contained(lanes, Value()))
      return;
    // The stores move down to the last, so no other may lie between them.
    Operation *last = quad.members.back().second;
    for (Operation *op = quad.members[0].second; op != last; op = op->getNextNode())
      if (!llvm::is_contained(llvm::make_second_range(quad.members), op) &&
          (op->getNumRegions() != 0 || llvm::is_contained(op->getOperands(), quad.buffer) ||
           llvm::is_contained(op->getOperands(), views_[quad.buffer])))
        return;
    Emitter emit(last);
    memref::StoreOp::create(emit, emit.pack(lanes), viewOf(quad.buffer, emit.getLoc()),
                            indexOfQuad(emit, quad));
    for (auto [lane, store] : quad.members)
      store->erase();
  }

  func::FuncOp kernel_;
  Lowering &lowering_;
  /// The buffers that may have a wide view, and the view once it is made.
  DenseMap<Value, Value> views_;
};

} // namespace

LogicalResult widenAccesses(func::FuncOp kernel, Lowering &lowering) {
  if (Launch::of(kernel).block[0] % 4 != 0 || lowering.choices.opt == OptLevel::None)
    return success();
  Widener widener(kernel, lowering);
  for (Block *block : collect<Block *>(kernel))
    widener.widen(*block);
  return simplify(kernel, lowering);
}

} // namespace texel
