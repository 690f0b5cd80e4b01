#include "compiler/host/Pipeline.h"

#include "compiler/host/Passes.h"
#include "compiler/passes/Adaptor.h"

namespace texel {

#include "compiler/host/Passes.h.inc"

namespace {

using namespace impl;

constexpr PassMaker kPipeline[] = {
    pass<SelectEntryBase, selectProgramEntry>,
    pass<InlineHostBase, inlineHost>,
    pass<DecomposeLinalgBase, decomposeLinalg>,
    pass<BufferizeBase, bufferize>,
    pass<AllocateResultsBase, allocateResults>,
    // While linalg still has its maps. With this the signature is complete.
    pass<InferSizesBase, inferSizes>,
    pass<SizeLaunchesBase, sizeLaunches>,
    pass<AllocateGlobalsBase, allocateGlobals>,
    pass<LowerHostLoopsBase, lowerHostLoops>,
    // What it adds is for the device too.
    pass<LaunchIndirectlyBase, launchIndirectly>,
    pass<PlaceHostCodeBase, placeHostCode>,
    pass<SinkArgumentsBase, sinkArguments>,
    // From here on the host function touches memory only by launches and whole copies.
    pass<OutlineBase, outline>,
    pass<PassLevelsBase, passLevels>,
    // Before the passes that make a kernel observe its workgroup, which no producer may.
    pass<FuseBase, fuse>,
    pass<SpreadSumsBase, spreadSums>,
    pass<ParallelizeReductionsBase, parallelizeReductions>,
    // After outlining, so that kernels keep the operations that were written.
    pass<LegalizeHostBase, legalizeHost>,
    pass<InferFormatsBase, inferFormats>,
    pass<PlanMemoryBase, planMemory>,
    // Last, since all before may read a kernel's body.
    pass<SplitKernelsBase, splitKernels>,
};

} // namespace

std::span<const PassMaker> hostPipeline() { return kPipeline; }

std::span<const PassMaker> describingPasses() {
  return {kPipeline, llvm::find(kPipeline, pass<InferSizesBase, inferSizes>) + 1};
}

} // namespace texel
