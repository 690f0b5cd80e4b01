#include "compiler/host/reductions/Survey.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Check.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Indirect.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// Each takes several loops, and drivers are slow to compile many.
constexpr size_t kMostReductions = 8;
/// A loop of more turns takes longer than a lane's share usually does.
constexpr uint64_t kLongLoop = 64;

/// Whether a long loop is left in `op` once these reductions are shared.
bool keepsLongLoop(Operation *op, ArrayRef<SharedReduction> reductions, KnownValues &estimates) {
  auto visit = [&](LoopLikeOpInterface loop) {
    bool isShared = llvm::any_of(reductions, [&](const SharedReduction &shared) {
      return shared.reduction.outer() == loop.getOperation() && !shared.reduction.combiner.orderedChain();
    });
    return !isShared && workOf(loop, estimates) > kLongLoop ? WalkResult::interrupt() : WalkResult::skip();
  };
  return op->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

GridShape shapeOf(ArrayRef<Value> grid, func::FuncOp host, KnownValues &estimates) {
  GridShape shape;
  for (auto [extent, spare] : llvm::zip(grid, shape.spare)) {
    KnownValues known(host);
    std::optional<int64_t> size = known.of(extent);
    spare = size == 1 && known.argumentsUsed().empty();
    shape.guessed |= !size;
    uint64_t estimate = std::max<int64_t>(estimates.of(extent).value_or(kUsualExtent), 1);
    shape.points = std::min<uint64_t>(shape.points * estimate, INT32_MAX);
  }
  return shape;
}

} // namespace

bool mayHoldReduction(FunctionOpInterface kernel) {
  // A probe shows what one invocation computes, and other invocations may wait on such memory.
  bool isShared = llvm::any_of(llvm::seq<unsigned>(kernel.getNumArguments()), [&](unsigned position) {
    return kernel.getArgAttr(position, attr::kCoherent) || kernel.getArgAttr(position, attr::kVolatile);
  });
  return !isShared && choicesOf(kernel).lowering == LoweringKind::Texel && !runOf(kernel).gridGiven &&
         !indirectGridOf(kernel) && kernel.front().getNumArguments() == kernel.getArgumentTypes().size() &&
         reachesOperation(
             kernel, [](Operation *op) { return isa<LoopLikeOpInterface>(op) || isWholeImageLoop(op); }) &&
         !observesWorkgroup(kernel) && !reachesOperation(kernel, llvm::IsaPred<ProbeOp>);
}

Survey surveyOf(Draft &draft) {
  SmallVector<Reduction, 1> reductions = findReductions(draft.function());
  if (reductions.empty() || !draft.hasGrid())
    return {};
  KnownValues estimates(draft.host(), kUsualExtent);
  Survey survey;
  DispatchOp largest;
  std::array<bool, 3> spare = survey.grid.spare;
  for (DispatchOp launch : draft.launches()) {
    GridShape shape = shapeOf(draft.gridOf(launch), draft.host(), estimates);
    std::ranges::transform(spare, shape.spare, spare.begin(), std::logical_and());
    if (!largest || shape.points > survey.grid.points)
      std::tie(survey.grid, largest) = std::pair(shape, launch);
  }
  survey.grid.spare = spare;
  if (survey.grid.firstSpare() == 3)
    return {};
  KnownValues known(draft.host());
  known.enter(largest, draft.function());
  estimates.enter(largest, draft.function());
  for (const Reduction &reduction : reductions) {
    std::optional<Profile> profile = profileOf(reduction, survey.grid, known, estimates);
    // Every lane computes what its nest needs.
    if (profile && survey.reductions.size() < kMostReductions &&
        llvm::none_of(needsOf(reduction, draft.function().front()),
                      [&](Operation *op) { return keepsLongLoop(op, survey.reductions, estimates); }))
      survey.reductions.push_back({reduction, *profile});
  }
  survey.keepsLongLoop = keepsLongLoop(draft.function(), survey.reductions, estimates);
  return survey;
}

uint64_t sharersOf(DispatchOp launch) {
  SymbolTableCollection symbols;
  FunctionOpInterface kernel = calleeOf(launch, symbols);
  if (!mayHoldReduction(kernel))
    return 1;
  Draft draft(kernel, launch);
  Survey survey = succeeded(draft.prepare()) ? surveyOf(draft) : Survey();
  // The reduction with the fewest sets the pace.
  std::optional<uint64_t> fewest;
  for (const SharedReduction &shared : survey.reductions) {
    uint64_t sharers = shared.reduction.combiner.orderedChain()
                           ? 1
                           : mostSharers(shared.profile, survey.grid, targetOf(launch));
    fewest = std::min(fewest.value_or(sharers), sharers);
  }
  return survey.keepsLongLoop ? 1 : fewest.value_or(1);
}

} // namespace texel
