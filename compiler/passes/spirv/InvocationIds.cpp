#include "compiler/passes/spirv/InvocationIds.h"

#include "compiler/dialect/Graphics.h"
#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

/// The first operation whose result depends on which invocations share a subgroup, or on their order.
Operation *findLaneUse(func::FuncOp kernel) {
  Operation *first = nullptr;
  kernel.walk([&](Operation *op) {
    if (!first && (meetsSubgroup(op) || isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::NumSubgroupsOp>(op)))
      first = op;
  });
  return first;
}

} // namespace

void requireSubgroups(SpirvWriter &writer, Capability capability) {
  writer.require(Capability::GroupNonUniform);
  writer.require(capability);
  writer.requireVersion({1, 3});
}

InvocationIds::InvocationIds(func::FuncOp kernel, SpirvWriter &writer)
    : writer_(writer), size_(writer.lowering().kernel.shader.workgroup) {
  Operation *use = findLaneUse(kernel);
  if (!use)
    return;
  writer_.moveTo(unlabelled(use->getLoc()));
  Lowering &lowering = writer.lowering();
  uint32_t count = size_[0] * size_[1] * size_[2];
  lowering.kernel.shader.flatWorkgroup =
      count != size_[0] && count <= lowering.target.limits.workgroupSize[0];
  if (count % lowering.target.subgroupSize != 0)
    lowering.note(NoteTopic::Result, use->getLoc(),
                  cat("a workgroup of ", count, " does not fill subgroups of ", lowering.target.subgroupSize,
                      ", so which lane an invocation gets is the device's choice"));
  HelperScope scope(writer_);
  place_ = named(
      scope.returning(placeByLane(),
                      {"place_by_lane",
                       "Numbers a workgroup's invocations in the order of its subgroups and their lanes."}),
      "place");
}

Value InvocationIds::placeByLane() {
  using enum spirv::BuiltIn;
  Type i32 = writer_.getI32Type();
  Value size = ofSubgroup(SubgroupSize);
  Value first = writer_.op("IMul", i32, {ofSubgroup(SubgroupId), size});
  Value byLane = writer_.op("IAdd", i32, {first, ofSubgroup(SubgroupLocalInvocationId)});
  Value lanes = writer_.op("IMul", i32, {ofSubgroup(NumSubgroups), size});
  Value full =
      writer_.op("IEqual", writer_.getI1Type(), {lanes, writer_.word(size_[0] * size_[1] * size_[2])});
  return writer_.op("Select", i32, {full, byLane, writer_.builtin(LocalInvocationIndex, i32)});
}

Value InvocationIds::component(spirv::BuiltIn which, gpu::Dimension axis) {
  Value ids = writer_.builtin(which, withLanes(writer_.getI32Type(), 3));
  return writer_.op("CompositeExtract", writer_.getI32Type(), ids,
                    {{"indices", writer_.getI32ArrayAttr(static_cast<int32_t>(axis))}});
}

Value InvocationIds::thread(gpu::Dimension axis) {
  if (!place_)
    return component(spirv::BuiltIn::LocalInvocationId, axis);
  auto position = static_cast<size_t>(axis);
  uint32_t inner = 1;
  uint32_t outer = 1;
  for (size_t other = 0; other < size_.size(); ++other)
    (other < position ? inner : outer) *= other == position ? 1 : size_[other];
  Type i32 = writer_.getI32Type();
  Value id = inner == 1 ? place_ : writer_.op("UDiv", i32, {place_, writer_.word(inner)});
  return outer == 1 ? id : writer_.op("UMod", i32, {id, writer_.word(size_[position])});
}

Value InvocationIds::global(gpu::Dimension axis) {
  if (!place_)
    return component(spirv::BuiltIn::GlobalInvocationId, axis);
  Type i32 = writer_.getI32Type();
  Value first = writer_.op("IMul", i32, {block(axis), writer_.word(size_[static_cast<size_t>(axis)])});
  return writer_.op("IAdd", i32, {first, thread(axis)});
}

Value InvocationIds::ofSubgroup(spirv::BuiltIn which) {
  requireSubgroups(writer_, Capability::GroupNonUniform);
  return writer_.builtin(which, writer_.getI32Type());
}

} // namespace texel
