#include "compiler/passes/Pipeline.h"

#include "compiler/passes/Launch.h"
#include "compiler/passes/images/Passes.h"
#include "compiler/passes/types/Passes.h"

namespace texel {
namespace {

constexpr PassInfo kSimplify = {"simplify", "Fold, merge equal values and drop dead ones", simplify};
constexpr PassInfo kContract = {"contract", "Fuse products into sums where fastmath allows", contractFloats};

constexpr PassInfo kPipeline[] = {
    {"describe", "Check the kernel and record its formats and grid", describeKernel},
    {"inline", "Inline helpers and structure branches", inlineHelpers},
    {"lower-loops", "Turn linalg, affine, parallel loops and copies into scf.for", lowerLoops},
    {"resolve-memrefs", "Branch on memrefs that are chosen at run time", resolveMemrefs},
    {"lower-tables", "Turn constant tensors into constant globals", lowerTables},
    {"relax", "Apply --relaxed", relaxFloats},
    // Sampling in the kernel is written as loads from the same view, so it comes while views exist.
    {"choose-modes", "Choose fetch, read or buffer for each image", chooseModes},
    {"lower-sampling", "Sample by the hardware or in the kernel", lowerSampling},
    // Nothing may fold before these two: upstream's folders assume indices in range, and 64 bits wide.
    {"fold-views", "Access whole memrefs, guarding the ranges of views", foldViews},
    {"pin-index", "Turn index into i32", pinIndex},
    {"specialize", "Apply --specialize", specialize},
    kSimplify,
    // Instruments come after the schedule is chosen, so that they do not change it; and before the grid is
    // mapped, so that they report the source's ids.
    {"choose-schedule", "Choose the workgroup and the block", chooseSchedule},
    {"unroll", "Unroll constant loops", unrollLoops},
    kContract,
    {"lower-reports", "Write assertions, prints and probes to buffers", lowerReports},
    {"guard-loops", "Stop and report runaway loops", guardLoops},
    {"map-grid", "Guard the grid's edge and coarsen", mapGrid},
    kSimplify,
    // These need indices as plain sums, which guards would hide.
    {"stage", "Stage a stencil's window in workgroup memory", stageWindows},
    {"share-loads", "Order a block's work by its loads", shareLoads},
    {"hoist-guards", "Copy the kernel for blocks in the interior", hoistGuards},
    {"guard-ranges", "Guard the accesses that may be out of range", guardRanges},
    kSimplify,
    {"gather", "Turn neighbouring fetches into gathers", gatherFetches},
    {"lower-images", "Turn image accesses into instructions or buffer accesses", lowerImages},
    {"flatten", "Give memrefs rank 1 and a storage class", flattenMemrefs},
    kSimplify,
    {"widen", "Move four neighbouring elements of a buffer at once", widenAccesses},
    {"claim-words", "Find narrow stores that need no atomics", claimWords},
    // Last of all that asks the host for values.
    {"lower-fields", "Lay out the push constants", lowerFields},
    // Types are legalised here, so that the conversion never has to widen anything.
    {"lower-collectives", "Lower workgroup and subgroup reductions", lowerCollectives},
    {"expand-composites", "Spell out operations of several steps", expandComposites},
    kContract,
    {"legalize-storage", "Give memory the elements that its storage class can hold", legalizeStorage},
    {"emulate-floats", "Compute missing float types in f32", emulateFloats},
    {"expand-maths", "Expand arithmetic that SPIR-V defines otherwise", expandMaths},
    {"emulate-integers", "Compute missing integer types in wider ones", emulateIntegers},
    {"emulate-wide-integers", "Compute i64 in pairs of words", emulateWideIntegers},
    {"avoid-driver-faults", "Spell otherwise what drivers get wrong", avoidDriverFaults},
    // After all that make loops.
    {"rotate-loops", "Carry the results that a loop's test computes", rotateLoops},
    kSimplify,
    {"convert-to-spirv", "Convert to the SPIR-V dialect", convertToSpirv},
};

} // namespace

std::span<const PassInfo> pipeline() { return kPipeline; }

LogicalResult runPass(const PassInfo &pass, func::FuncOp kernel, Lowering &lowering) {
  Launch launch = Launch::of(kernel);
  lowering.kernel.shader.workgroup = launch.size();
  lowering.kernel.shader.block = launch.block;
  return pass.run(kernel, lowering);
}

LogicalResult lowerKernel(ModuleOp module, Lowering &lowering,
                          function_ref<LogicalResult(const PassInfo &)> afterPass) {
  func::FuncOp kernel = kernelIn(module);
  for (const PassInfo &pass : kPipeline)
    if (failed(runPass(pass, kernel, lowering)) || failed(afterPass(pass)))
      return failure();
  return success();
}

} // namespace texel
