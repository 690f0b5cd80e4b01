// The passes over a whole program. Passes.td says what each does.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

LogicalResult selectProgramEntry(ModuleOp module);
LogicalResult inlineHost(ModuleOp module);
LogicalResult decomposeLinalg(ModuleOp module);
LogicalResult bufferize(ModuleOp module);
LogicalResult allocateResults(ModuleOp module);
LogicalResult inferSizes(ModuleOp module);
LogicalResult sizeLaunches(ModuleOp module);
LogicalResult allocateGlobals(ModuleOp module);
LogicalResult lowerHostLoops(ModuleOp module);
LogicalResult launchIndirectly(ModuleOp module);
LogicalResult placeHostCode(ModuleOp module);
LogicalResult sinkArguments(ModuleOp module);
LogicalResult outline(ModuleOp module);
LogicalResult passLevels(ModuleOp module);
LogicalResult fuse(ModuleOp module);
LogicalResult spreadSums(ModuleOp module);
LogicalResult parallelizeReductions(ModuleOp module);
LogicalResult legalizeHost(ModuleOp module);
LogicalResult inferFormats(ModuleOp module);
LogicalResult planMemory(ModuleOp module);
LogicalResult splitKernels(ModuleOp module);

} // namespace texel
