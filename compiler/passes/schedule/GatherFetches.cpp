// texel-gather: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"
#include "compiler/passes/schedule/CostModel.h"

#include <spirv/unified1/spirv.hpp11>

namespace texel {
namespace {

using Step = std::pair<int32_t, int32_t>;

/// The loads of one block that differ only by constant steps (y, x).
struct Neighbourhood {
  Value image;
  Linear y;
  Linear x;
  std::map<Step, LoadOp> loads;
};

bool canGather(LoadOp load) {
  BlockArgument argument = asArgument(load.getMemref());
  ImageAttr image = argument ? imageOf(argument) : ImageAttr();
  return image && image.getMode() == ImageMode::Fetch && image.getKind() == ImageKind::Plain &&
         load.getIndices().size() == 2 && load.getType().isF32() && !load.getLevel() &&
         !load->hasAttr(attr::kLeftToHardware);
}

void gatherQuad(Neighbourhood &group, Step corner) {
  auto [y, x] = corner;
  // In the order of a gather's lanes.
  const Step steps[] = {{y + 1, x}, {y + 1, x + 1}, {y, x + 1}, {y, x}};
  SmallVector<std::pair<int64_t, LoadOp>> members;
  for (auto [lane, step] : llvm::enumerate(steps))
    if (auto found = group.loads.find(step); found != group.loads.end())
      members.emplace_back(lane, found->second);
  if (members.size() < 2)
    return;
  auto [firstLane, first] =
      *llvm::min_element(members, [](auto a, auto b) { return a.second->isBeforeInBlock(b.second); });
  Emitter emit(first);
  // The point where the four texels meet is half a texel from any that would pick others.
  auto coordinate = [&](unsigned dimension, int32_t step) -> Value {
    Value place = arith::SIToFPOp::create(emit, emit.getF32Type(),
                                          emit.add(first.getIndices()[dimension], emit.i32(step)));
    Value size = arith::SIToFPOp::create(emit, emit.getF32Type(),
                                         extentOf(emit, emit.getLoc(), group.image, dimension));
    return arith::MulFOp::create(emit, place, arith::DivFOp::create(emit, emit.f32(1), size));
  };
  Value u = coordinate(1, x + 1 - steps[firstLane].second);
  Value point = emit.pack({u, coordinate(0, y + 1 - steps[firstLane].first)});
  auto gather = ImageInstructionOp::create(
      emit, withLanes(emit.getF32Type(), 4), static_cast<uint32_t>(spv::Op::OpImageGather), group.image,
      ViewType::D2, ValueRange{point, emit.i32(0)}, 0, ValueRange(), nullptr,
      emit.getStringAttr(nameOf(Filter::Nearest)), emit.getStringAttr(nameOf(Edge::Clamp)), nullptr);
  for (auto [lane, load] : members) {
    load.replaceAllUsesWith(inPlaceOf(load, emit.lane(gather.getResult(), lane)));
    group.loads.erase(steps[lane]);
  }
}

} // namespace

LogicalResult gatherFetches(func::FuncOp kernel, Lowering &lowering) {
  if (!wantsGathers(lowering))
    return success();
  for (Block *block : collect<Block *>(kernel)) {
    std::vector<Neighbourhood> groups;
    for (LoadOp load : block->getOps<LoadOp>()) {
      if (!canGather(load))
        continue;
      Neighbourhood own{
          load.getMemref(), Linear::of(load.getIndices()[0]), Linear::of(load.getIndices()[1]), {}};
      auto group = llvm::find_if(groups, [&](const Neighbourhood &other) {
        return other.image == own.image && other.y.hasTermsOf(own.y) && other.x.hasTermsOf(own.x);
      });
      (group == groups.end() ? groups.emplace_back(own) : *group).loads[{own.y.constant, own.x.constant}] =
          load;
    }
    for (Neighbourhood &group : groups)
      while (!group.loads.empty()) {
        auto [corner, load] = *group.loads.begin();
        size_t before = group.loads.size();
        gatherQuad(group, corner);
        if (group.loads.size() != before)
          lowering.note(NoteTopic::Schedule, load.getLoc(),
                        "neighbouring fetches are gathered, four texels at once");
        group.loads.erase(corner);
      }
  }
  return simplify(kernel, lowering);
}

} // namespace texel
