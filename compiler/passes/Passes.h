// The passes of source/, schedule/, memory/ and spirv/. Passes.td says what each does.
#pragma once

#include "compiler/passes/Lowering.h"

namespace texel {

using PassFunction = LogicalResult(func::FuncOp, Lowering &);

// source/: from all that the language allows to a small core.
LogicalResult describeKernel(ModuleOp module);
PassFunction inlineHelpers, lowerLoops, resolveMemrefs, lowerTables, foldViews, pinIndex, specialize;
// schedule/: who computes what, and in which order.
PassFunction simplify, relaxFloats, findEdges, chooseSchedule, unrollLoops, contractFloats, mapGrid,
    stageWindows, gatherAtomics, shareLoads, hoistGuards, gatherFetches;
// memory/: guards, instruments and layout.
PassFunction readGrid, measureResources;
PassFunction lowerReports, guardLoops, guardRanges, flattenMemrefs, widenAccesses, claimWords, lowerFields,
    pauseLoops, detectCuts, useScratch;
// spirv/: it replaces the kernel by a `spirv.module`.
PassFunction convertToSpirv;

/// Whether a parallel loop will run in parallel, as in host code, or in order, as inside a kernel.
enum class Spread : uint8_t { OverGrid, Never };

/// Rewrites the whole-image loops under `root` (linalg, affine, scf.forall) as `scf.parallel` and `scf.for`.
LogicalResult lowerToParallelLoops(Operation *root, Spread spread);

} // namespace texel
