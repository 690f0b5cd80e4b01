#include "compiler/host/reductions/Team.h"

#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"

namespace texel {
namespace {

/// How many values one invocation joins between two barriers.
constexpr uint32_t kFanIn = 16;

Terms loadAll(const Team::Meeting &meeting, Term index) {
  Terms values;
  for (auto [memory, type] : llvm::zip(meeting.memories, meeting.types))
    values.push_back(fromStored(index.formula().load(memory, index), type));
  return values;
}

Terms storeAll(const Team::Meeting &meeting, ArrayRef<Term> values, Term index) {
  for (auto [memory, value] : llvm::zip(meeting.memories, values))
    index.formula().store(toStored(value), memory, index);
  return {};
}

} // namespace

Team::Team(Formula &emit, const Layout &layout, const Target &target)
    : emit_(emit), layout_(layout), target_(target) {
  Term zero = emit.word(0);
  own = {{zero, zero, zero}, zero, emit(emit.boolean(true))};
  helped = own;
  lane = zero;
  if (layout.lanes() == 1) {
    for (unsigned axis = 0; axis < 3; ++axis)
      own.ids[axis] = layout.spare[axis] ? zero : emit(idAlong<gpu::GlobalIdOp>(emit, axis));
    helped = own;
    return;
  }
  Term invocation = zero;
  for (unsigned axis = 3; axis-- > 0;) {
    if (layout.workgroup[axis] == 1)
      continue;
    Term thread = emit(idAlong<gpu::ThreadIdOp>(emit, axis));
    invocation = (invocation * layout.workgroup[axis]) + thread;
    if (layout.spare[axis])
      own.inGrid = own.inGrid & equal(thread, 0);
    else
      own.place = (own.place * layout.workgroup[axis]) + thread;
  }
  lane = layout.lanesAdjoin ? invocation % layout.lanes() : invocation / layout.points();
  if (layout.points() > 1)
    helped.place = layout.lanesAdjoin ? invocation / layout.lanes() : invocation % layout.points();
  Term rest = helped.place;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (layout.spare[axis])
      continue;
    auto size = gpu::GridDimOp::create(emit, static_cast<gpu::Dimension>(axis));
    size->setAttr(attr::kInInvocations, emit.getUnitAttr());
    own.ids[axis] = emit(idAlong<gpu::GlobalIdOp>(emit, axis));
    helped.ids[axis] = (emit(idAlong<gpu::BlockIdOp>(emit, axis)) * layout.workgroup[axis]) +
                       (rest % layout.workgroup[axis]);
    rest = rest / layout.workgroup[axis];
    for (Point *point : {&own, &helped})
      point->inGrid = point->inGrid & below(point->ids[axis], emit.pinned(size));
    nameValue(helped.ids[axis], "helped");
  }
  if (!layout.lanesAdjoin)
    helped.ids[GridShape{layout.spare}.firstUsed()].value().getDefiningOp()->setAttr(attr::kFollowsX,
                                                                                     emit.getUnitAttr());
  nameValue(lane, "lane");
  nameValue(own.inGrid, "finishes");
  nameValue(helped.inGrid, "helps");
}

uint32_t Team::subgroupSpan(const Combiner &combiner) const {
  // Only a device's own target knows the size of its subgroups.
  const SubgroupControl &control = target_.subgroupControl;
  bool sizeIsSure =
      target_.processor != Processor::Unknown && (control.minSize == control.maxSize || control.requiredSize);
  uint32_t span = std::min(layout_.lanes(), target_.subgroupSize);
  bool suits = layout_.lanesAdjoin && llvm::isPowerOf2_32(span) && layout_.lanes() % span == 0 &&
               layout_.invocations() % target_.subgroupSize == 0 && !combiner.onlyChains().empty() &&
               llvm::all_of(combiner.types(), [](Type type) {
                 Type scalar = getElementTypeOrSelf(type);
                 return lanesOf(type) <= 4 && (scalar.isF32() || scalar.isInteger(32));
               });
  bool isOffered = target_.has(Capability::GroupNonUniformArithmetic) &&
                   (span == target_.subgroupSize || target_.has(Capability::GroupNonUniformClustered));
  return sizeIsSure && suits && isOffered ? span : 1;
}

Team::Meeting Team::join(Terms partial, const Combiner &combiner) {
  uint32_t span = subgroupSpan(combiner);
  if (span > 1)
    for (auto [value, chain] : llvm::zip_equal(partial, combiner.onlyChains()))
      // The two enumerations list the same kinds in the same order.
      value = emit_(
          gpu::SubgroupReduceOp::create(emit_, value, static_cast<gpu::AllReduceOperation>(chain.kind), true,
                                        span < target_.subgroupSize ? std::optional(span) : std::nullopt));

  uint32_t count = layout_.lanes() / span;
  Meeting meeting{{}, SmallVector<Type>(combiner.types()), layout_.lanesAdjoin ? count : 1};
  for (Type type : meeting.types)
    meeting.memories.push_back(named<Value>(
        memref::AllocOp::create(emit_, MemRefType::get({count * layout_.points()}, storedType(type),
                                                       MemRefLayoutAttrInterface(),
                                                       spaceAttribute(emit_.getContext(), Space::Workgroup))),
        "lane_results"));
  Term first = helped.place * meeting.pitch;
  auto indexOf = [&](Term number) { return first + (number * (layout_.lanesAdjoin ? 1 : layout_.points())); };
  emit_.when(equal(lane % span, 0), [&] { return storeAll(meeting, partial, indexOf(lane / span)); });
  gpu::BarrierOp::create(emit_);
  for (; count > 1; count = llvm::divideCeil(count, kFanIn)) {
    uint32_t fewer = llvm::divideCeil(count, kFanIn);
    emit_.when(lane < fewer, [&] {
      Terms state = loadAll(meeting, indexOf(lane));
      state.push_back(lane + fewer);
      state = emit_.loop(
          state, [&](ArrayRef<Term> now) { return named(now.back(), "other") < count; },
          [&](ArrayRef<Term> now) {
            Terms after = combiner.join(now.drop_back(), loadAll(meeting, indexOf(now.back())));
            after.push_back(now.back() + fewer);
            return after;
          });
      return storeAll(meeting, state, indexOf(lane));
    });
    gpu::BarrierOp::create(emit_);
  }
  return meeting;
}

Terms Team::totalOf(const Meeting &meeting) { return loadAll(meeting, own.place * meeting.pitch); }

} // namespace texel
