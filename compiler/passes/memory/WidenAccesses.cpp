// texel-widen: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/contractions/Passes.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {
namespace {

/// Accesses of one kind to the elements of one quad, with nothing between them that could tell.
struct Quad {
  Value memref;
  Linear row;
  int32_t first;
  SmallVector<std::pair<int32_t, Operation *>, 4> members;

  bool stores() const { return isa<memref::StoreOp>(members[0].second); }
  bool has(int32_t lane) const { return llvm::is_contained(llvm::make_first_range(members), lane); }
  bool canBeWide() const { return stores() ? members.size() == kQuad : members.size() > 1; }
};

Value memrefOf(Operation *access) { return access->getOperand(isa<memref::StoreOp>(access) ? 1 : 0); }

Value indexOf(Operation *access) {
  auto cast = access->getOperands().back().getDefiningOp<arith::IndexCastOp>();
  return cast ? cast.getIn() : Value();
}

/// Joins neighbours that do something under the same condition, as the guarded stores of a quad do. Returns
/// whether there were any.
bool joinBranches(Block &block) {
  bool joined = false;
  scf::IfOp open;
  for (Operation &op : block) {
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        joined |= joinBranches(inner);
    auto branch = dyn_cast<scf::IfOp>(op);
    if (!branch || !branch.getElseRegion().empty()) {
      open = op.getNumRegions() == 0 && isMemoryEffectFree(&op) ? open : nullptr;
      continue;
    }
    if (open && open.getCondition() == branch.getCondition()) {
      open.thenYield().erase();
      branch.thenBlock()->getOperations().splice(branch.thenBlock()->begin(),
                                                 open.thenBlock()->getOperations());
      open.erase();
      joined = true;
    }
    open = branch;
  }
  return joined;
}

class Widener {
public:
  Widener(func::FuncOp kernel, Lowering &lowering) : kernel_(kernel), lowering_(lowering) {
    bool asked = wantsQuads(kernel, lowering);
    uint32_t bound = 0;
    for (BlockArgument argument : kernel.getArguments()) {
      auto type = dyn_cast<MemRefType>(argument.getType());
      if (!type || spaceOf(type) != Space::StorageBuffer || argument.use_empty() ||
          hasAttribute(argument, attr::kRole))
        continue;
      ++bound;
      bool plain = !hasAttribute(argument, attr::kVolatile) && !hasAttribute(argument, attr::kCoherent) &&
                   llvm::none_of(argument.getUsers(), isAtomic);
      if (isConstantMemory(argument))
        constant_.insert(argument);
      if (plain && holdsWords(argument) && (asked || constant_.contains(argument) || isOnlyStored(argument)))
        views_[argument] = nullptr;
    }
    spareBindings_ =
        lowering.target.limits.storageBuffers - std::min(bound, lowering.target.limits.storageBuffers);
    if (!asked && views_.size() > spareBindings_)
      views_.clear();
    kernel.walk([&](memref::AllocOp shared) {
      if (asked && holdsWords(shared) && shared.getType().getNumElements() % kQuad == 0)
        views_[shared] = nullptr;
    });
  }

  void run() {
    kernel_.walk([&](Block *block) { findQuads(*block); });
    DenseMap<Value, size_t> served;
    for (const Quad &quad : quads_)
      served[quad.memref] += quad.canBeWide() ? quad.members.size() : 0;
    // With every access wide, nothing needs the memory as scalars.
    DenseSet<Value> whole;
    for (auto [memref, count] : served)
      if (count == memref.getNumUses())
        whole.insert(memref);
    for (Quad &quad : quads_)
      if (quad.canBeWide() && (whole.contains(quad.memref) || mayAddView(quad.memref)))
        widen(quad);
      else if (quad.stores() && asArgument(quad.memref) && Launch::of(kernel_).localSize &&
               hasAttribute(asArgument(quad.memref), "texel.binding"))
        storePairs(quad);
  }

private:
  static bool isOnlyStored(Value memref) {
    return llvm::all_of(memref.getUsers(), llvm::IsaPred<memref::StoreOp>);
  }

  bool mayAddView(Value memref) {
    if (views_[memref] || !asArgument(memref) || spareBindings_ == 0)
      return views_[memref] != nullptr;
    --spareBindings_;
    return true;
  }

  void findQuads(Block &block) {
    // By memref, the places in `quads_` of those that can still grow. Loads move up to the first, and stores
    // down to the last.
    DenseMap<Value, SmallVector<size_t>> open;
    for (Operation &op : block) {
      if (!isa<memref::LoadOp, memref::StoreOp>(op)) {
        if (isMemoryEffectFree(&op) || isa<ImageInstructionOp>(op))
          continue;
        for (auto &[memref, quads] : open)
          if (!constant_.contains(memref))
            quads.clear();
      } else if (views_.contains(memrefOf(&op))) {
        place(&op, open[memrefOf(&op)]);
      }
    }
  }

  void place(Operation *access, SmallVector<size_t> &open) {
    bool stores = isa<memref::StoreOp>(access);
    Linear form = indexOf(access) ? Linear::of(indexOf(access)) : Linear();
    std::optional<int32_t> lane = indexOf(access) ? laneInQuad(form, access) : std::nullopt;
    int32_t first = form.constant & ~3;
    auto isSame = [&](size_t quad) {
      return lane && quads_[quad].first == first && quads_[quad].row.hasTermsOf(form);
    };
    // Stores to other quads of a row cannot meet.
    llvm::erase_if(open, [&](size_t quad) {
      const Quad &other = quads_[quad];
      return other.stores() != stores ||
             (stores && (!lane || !other.row.hasTermsOf(form) || (isSame(quad) && other.has(*lane))));
    });
    if (!lane)
      return;
    auto same = llvm::find_if(llvm::reverse(open), isSame);
    size_t quad = same == open.rend() ? quads_.size() : *same;
    if (quad == quads_.size()) {
      open.push_back(quad);
      quads_.push_back({memrefOf(access), form, first, {}});
    }
    quads_[quad].members.emplace_back(*lane, access);
  }

  Value viewOf(Value memref, Location location) {
    Value &view = views_[memref];
    if (view)
      return view;
    auto type = cast<MemRefType>(memref.getType());
    Type quad = withLanes(type.getElementType(), kQuad);
    BlockArgument buffer = asArgument(memref);
    lowering_.note(NoteTopic::Schedule, location,
                   cat(buffer ? cat("'", argumentName(buffer), "'") : "workgroup memory",
                       " is accessed 16 bytes at a time"));
    if (!buffer) {
      memref.setType(type.clone({type.getNumElements() / kQuad}, quad));
      return view = memref;
    }
    return view = addView(buffer, quad, "_quads");
  }

  Value addView(BlockArgument buffer, Type element, StringRef suffix) {
    Builder builder(kernel_.getContext());
    if (!constant_.contains(buffer) && !isOnlyStored(buffer))
      kernel_.setArgAttr(buffer.getArgNumber(), attr::kAliased, builder.getUnitAttr());
    NamedAttrList attributes(kernel_.getArgAttrDict(buffer.getArgNumber()));
    attributes.set(attr::kName, builder.getStringAttr(argumentName(buffer) + suffix));
    attributes.set(attr::kViewOf, builder.getI32IntegerAttr(buffer.getArgNumber()));
    return appendArgument(kernel_, cast<MemRefType>(buffer.getType()).clone({ShapedType::kDynamic}, element),
                          attributes.getAttrs());
  }

  static Value indexOfQuad(Emitter &emit, Quad &quad) {
    // Not `row`, which may name a load that another quad has replaced since.
    Linear row = Linear::of(indexOf(quad.members[0].second));
    row.constant = 0;
    // Signed, since only the sum need not be negative.
    return emit.cast(emit.add(emit.shrS(row.emit(emit), emit.i32(2)), emit.i32(quad.first / 4)),
                     emit.getIndexType());
  }

  void widen(Quad &quad) {
    Emitter emit(quad.stores() ? quad.members.back().second : quad.members[0].second);
    Value view = viewOf(quad.memref, emit.getLoc());
    if (quad.stores()) {
      SmallVector<Value, kQuad> lanes(kQuad);
      for (auto [lane, store] : quad.members)
        lanes[lane] = store->getOperand(0);
      memref::StoreOp::create(emit, emit.pack(lanes), view, indexOfQuad(emit, quad));
    } else {
      Value four = memref::LoadOp::create(emit, view, indexOfQuad(emit, quad));
      for (auto [lane, load] : quad.members)
        load->replaceAllUsesWith(ValueRange(inPlaceOf(load->getResult(0), emit.lane(four, lane))));
    }
    for (auto [lane, access] : quad.members)
      access->erase();
  }

  /// A shader's vec2 and vec3 fields were stored 8 bytes at a time. Its views share a binding, so cost none.
  void storePairs(Quad &quad) {
    for (int32_t half : {0, 1}) {
      auto members =
          llvm::filter_to_vector(quad.members, [&](const auto &member) { return member.first / 2 == half; });
      if (members.size() != 2)
        continue;
      Value &view = pairs_[quad.memref];
      view =
          view ? view
               : addView(asArgument(quad.memref), withLanes(getElementTypeOrSelf(quad.memref), 2), "_pairs");
      Emitter emit(members[1].second);
      Value index = emit.shrS(indexOf(members[1].second), emit.i32(1));
      llvm::sort(members, llvm::less_first());
      memref::StoreOp::create(emit,
                              emit.pack({members[0].second->getOperand(0), members[1].second->getOperand(0)}),
                              view, emit.cast(index, emit.getIndexType()));
      for (auto [lane, store] : members)
        store->erase();
    }
  }

  func::FuncOp kernel_;
  Lowering &lowering_;
  /// The memrefs that may have a wide view, and the view once it is made.
  DenseMap<Value, Value> views_;
  DenseMap<Value, Value> pairs_;
  DenseSet<Value> constant_;
  uint32_t spareBindings_ = 0;
  std::vector<Quad> quads_;
};

} // namespace

LogicalResult widenAccesses(func::FuncOp kernel, Lowering &lowering) {
  bool asked = wantsQuads(kernel, lowering);
  if (!asked &&
      (Launch::of(kernel).block[0] % kQuad != 0 || isTiled(kernel) || lowering.choices.opt == OptLevel::None))
    return success();
  // The conditions of inner branches become one value only once the outer ones are joined.
  while (asked && joinBranches(kernel.front()))
    if (failed(simplify(kernel, lowering)))
      return failure();
  Widener(kernel, lowering).run();
  return simplify(kernel, lowering);
}

} // namespace texel
