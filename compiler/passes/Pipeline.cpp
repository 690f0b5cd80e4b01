#include "compiler/passes/Pipeline.h"

#include "compiler/passes/Adaptor.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/contractions/Passes.h"
#include "compiler/passes/images/Passes.h"
#include "compiler/passes/interface/Passes.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/vectors/Passes.h"
#include "compiler/passes/workarounds/Passes.h"

namespace texel {

#include "compiler/passes/Passes.h.inc"

namespace {

using namespace impl;

constexpr PassMaker kSimplify = pass<SimplifyBase, simplify>;
constexpr PassMaker kContract = pass<ContractBase, contractFloats>;

constexpr PassMaker kPipeline[] = {
    pass<DescribeBase, describeKernel>,
    pass<InlineBase, inlineHelpers>,
    pass<LowerLoopsBase, lowerLoops>,
    // Before an access may be copied, which it could not be inside a vector.mask.
    pass<DecomposeVectorsBase, decomposeVectors>,
    pass<SplitParametersBase, splitParameters>,
    pass<ResolveMemrefsBase, resolveMemrefs>,
    pass<LowerTablesBase, lowerTables>,
    pass<LowerVectorAccessesBase, lowerVectorAccesses>,
    pass<RelaxBase, relaxFloats>,
    // Sampling in the kernel is written as loads from the same view, so it comes while views exist.
    pass<ChooseModesBase, chooseModes>,
    pass<LowerSamplingBase, lowerSampling>,
    // Nothing may fold before these three: upstream's folders assume indices in range, and 64 bits wide.
    pass<FoldViewsBase, foldViews>,
    pass<SplitVectorsBase, splitVectors>,
    pass<PinIndexBase, pinIndex>,
    pass<SpecializeBase, specialize>,
    kSimplify,
    pass<FindEdgesBase, findEdges>,
    // While ids are the source's, and loops whole. The next passes leave its schedule alone.
    pass<TileContractionBase, tileContraction>,
    // Instruments come after the schedule is chosen, so that they do not change it; and before the grid is
    // mapped, so that they report the source's ids.
    pass<ChooseScheduleBase, chooseSchedule>,
    pass<UnrollBase, unrollLoops>,
    kContract,
    pass<LowerReportsBase, lowerReports>,
    pass<GuardLoopsBase, guardLoops>,
    pass<MapGridBase, mapGrid>,
    kSimplify,
    // These need indices as plain sums, which guards would hide.
    pass<StageBase, stageWindows>,
    pass<GatherAtomicsBase, gatherAtomics>,
    pass<ShareLoadsBase, shareLoads>,
    pass<HoistGuardsBase, hoistGuards>,
    pass<AlignQuadsBase, alignQuads>,
    pass<GuardRangesBase, guardRanges>,
    kSimplify,
    pass<GatherBase, gatherFetches>,
    pass<LowerImagesBase, lowerImages>,
    pass<FlattenBase, flattenMemrefs>,
    kSimplify,
    pass<WidenBase, widenAccesses>,
    pass<ClaimWordsBase, claimWords>,
    // After all that make use of what a field is: never negative, and the same for all invocations.
    pass<ReadGridBase, readGrid>,
    pass<MeasureBase, measureResources>,
    // Last of all that asks the host for values.
    pass<LowerFieldsBase, lowerFields>,
    // Types are legalised here, so that the conversion never has to widen anything.
    pass<LowerCollectivesBase, lowerCollectives>,
    // Instruments that must see every loop, barrier and allocation, while types may still be emulated.
    pass<PauseLoopsBase, pauseLoops>,
    pass<DetectCutsBase, detectCuts>,
    pass<UseScratchBase, useScratch>,
    pass<ExpandCompositesBase, expandComposites>,
    kContract,
    pass<LegalizeStorageBase, legalizeStorage>,
    pass<EmulateFloatsBase, emulateFloats>,
    pass<ExpandMathsBase, expandMaths>,
    pass<EmulateIntegersBase, emulateIntegers>,
    pass<EmulateWideIntegersBase, emulateWideIntegers>,
    pass<AvoidDriverFaultsBase, avoidDriverFaults>,
    // After all that make loops.
    pass<RotateLoopsBase, rotateLoops>,
    kSimplify,
    // After the last folding, so that it sees the constants that the driver will.
    pass<HideZerosBase, hideZeros>,
    pass<ConvertToSpirvBase, convertToSpirv>,
};

} // namespace

std::span<const PassMaker> kernelPipeline() { return kPipeline; }

std::span<const PassMaker> openingPasses() { return kernelPipeline().first(2); }

} // namespace texel
