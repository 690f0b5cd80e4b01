// The loops of a kernel whose turns other invocations could take over.
#pragma once

#include "compiler/host/reductions/Combiner.h"

namespace texel {

/// Loops, outermost first, that hand their carried values straight through to the innermost. Their bounds
/// stand before the nest, which only branches enclose. Neither it nor what it needs writes memory, or reads
/// what the kernel may have written by then.
struct Reduction {
  SmallVector<scf::ForOp, 2> nest;
  Combiner combiner;

  scf::ForOp outer() const { return nest.front(); }
  /// The same in a copy of the kernel.
  Reduction in(const IRMapping &copies) const;
};

/// In the kernel's order. Its loops must be `scf.for`, and are brought into that form where they can be.
SmallVector<Reduction, 1> findReductions(func::FuncOp kernel);

/// The operations inside `root` that decide whether the nest runs, and compute its bounds and its terms.
SetVector<Operation *> needsOf(const Reduction &reduction, Block &root);

} // namespace texel
