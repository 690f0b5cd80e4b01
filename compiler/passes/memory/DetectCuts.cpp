// texel-detect-cuts: see Passes.td.
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/memory/Iterations.h"
#include "compiler/passes/memory/Reporter.h"
#include "compiler/passes/types/Formula.h"

namespace texel {

LogicalResult detectCuts(func::FuncOp kernel, Lowering &lowering) {
  if (!lowering.run.instruments.cutLoops)
    return success();
  SmallVector<LoopLikeOpInterface> loops = collect<LoopLikeOpInterface>(kernel);
  auto *likeliest = llvm::find_if(
      loops, [](Operation *loop) { return !isa<scf::ForOp>(loop) || !tripCount(cast<scf::ForOp>(loop)); });
  Operation *suspect =
      loops.empty() ? kernel : suspectAround(likeliest == loops.end() ? loops[0] : *likeliest);
  // It must be the last site: the greatest is the one that the report keeps.
  std::vector<ReportSite> &sites = lowering.kernel.shader.sites;
  sites.push_back({ReportKind::LoopCut, locate(suspect->getLoc())});

  Formula emit(kernel.front().getTerminator());
  emit.setLoc(kernel.getLoc());
  // A driver would unroll a loop whose length it knew.
  Term trips = (emit(idAlong<gpu::BlockIdOp>(emit, 0)) & 1) + 2;
  Term counted = emit.loop(
      emit.word(0), [&](ArrayRef<Term> count) { return count[0] < trips; },
      [](ArrayRef<Term> count) { return Terms{count[0] + 1}; })[0];
  emit.when(unequal(counted, trips), [&] {
    raiseReportWord(emit, kernel, report::kFailedSite, emit.i32(std::ssize(sites)));
    return Terms();
  });
  return success();
}

} // namespace texel
