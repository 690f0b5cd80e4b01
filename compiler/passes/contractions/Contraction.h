// A kernel seen as a contraction. Each grid point runs a prologue that only reads, one nest of loops that
// carries sums, and an epilogue. The nest uses factors: loaded values that whole rows, columns or layers of
// the grid have in common. Only what depends on what matters, so indices and arithmetic may be anything.
#pragma once

#include "compiler/passes/Launch.h"

#include <bitset>

namespace texel {

/// Some of the grid's axes; bit 0 is x.
using Axes = std::bitset<3>;

/// What a value depends on.
struct Dependence {
  Axes axes;
  /// On z only by way of `Contraction::batch`.
  bool batch = false;
  /// On something that the nest loads.
  bool loaded = false;
  /// On a loop's counter.
  bool counted = false;
  /// On a sum so far, or on memory that the kernel writes.
  bool own = false;

  void add(const Dependence &other);
  bool isUniform() const { return axes.none() && !batch && !counted && !own; }
};

struct Factor {
  Value value;
  Axes axes;
  /// The operations of the nest that compute it, in order.
  SmallVector<Operation *> work;
  /// Whether neighbours in memory belong to successive steps of the sum, and not to neighbouring points.
  bool liesAlongSum = true;
};

struct Contraction {
  /// The i32 ids; null where the kernel does not use one.
  std::array<Value, 3> ids;
  /// Where z counts through several loops, `z / n` for a uniform n; else null.
  arith::DivUIOp batch;
  SmallVector<Operation *> prologue;
  /// Outermost first. Their bounds are uniform, and their steps positive constants.
  SmallVector<scf::ForOp> loops;
  SmallVector<Operation *> epilogue;
  SmallVector<Factor, 2> factors;
  /// The operations that make the next sums from the factors, in order.
  SmallVector<Operation *> step;
  DenseMap<Value, Dependence> dependences;
  /// Whether only its weights are shared, and each point loads the other factor for itself.
  bool depthwise = false;

  func::FuncOp kernel() const { return cast<func::FuncOp>(outermost()->getParentOp()); }
  scf::ForOp outermost() const { return loops.front(); }
  scf::ForOp innermost() const { return loops.back(); }
  /// Whether a factor is common to the layers of one batch only.
  bool sharesWithinBatch() const;
};

/// The contraction, or why the kernel is none. It may rearrange the kernel, so give it a copy.
std::variant<Contraction, std::string> findContraction(func::FuncOp kernel, const Choices &choices);

} // namespace texel
