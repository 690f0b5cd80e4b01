// One launch of the source, as fusion sees it: where it reads and writes, and what it costs.
#pragma once

#include "compiler/host/fusion/Extents.h"
#include "compiler/host/fusion/Steps.h"

namespace texel::fusion {

struct Read {
  memref::LoadOp load;
  /// From the invocation's own point; nothing if the indices are any others.
  std::optional<Offset> offset;
  /// How often it runs for one point.
  double times = 1;

  Edge edge() const { return edgeOf(memref::LoadOp(load).getMemRefType()); }
};

/// What a launch does with one of its memrefs.
struct Use {
  /// The host's, without casts; null for a parameter.
  Value memory;
  SmallVector<Read> reads;
  /// A use that is no plain load, store or query of a size.
  Operation *opaque = nullptr;
  bool written = false;
  /// The only store, if it gives every element a value, each from the invocation at that place, and if the
  /// launch reads no more than that element, beforehand.
  memref::StoreOp fill;

  bool isRead() const { return opaque || !reads.empty(); }
  /// Whether what the memory held before matters.
  bool needsContents() const { return isRead() || (written && !fill); }
};

struct Part {
  /// With `unrolls`, loops of constant length are counted out, so that their loads get offsets.
  Part(DispatchOp launch, const Extents &extents, bool unrolls);

  std::string name() const { return FunctionOpInterface(kernel).getName().str(); }

  DispatchOp launch;
  FunctionOpInterface kernel;
  /// Why it can be in no fused kernel; then the rest is not filled in.
  std::string whyAlone;
  /// Why it cannot be computed inside another.
  std::string whyNoProducer;

  Signature signature;
  Domain domain;
  /// A copy of the kernel in one block of `scf`, with no helpers, and with the launch's constants in place.
  OwningOpRef<func::FuncOp> body;
  /// The body's only global ids.
  std::array<Value, 3> ids;
  /// By argument.
  std::vector<Use> uses;
  Assumptions assumed;

  /// Whether it may be computed for a point outside its grid, and the result dropped.
  bool speculatable = true;
  /// Whether its ids go into nothing but the offsets of its reads and fills.
  bool usesIdsAsOffsets = true;

  /// For one point: the arithmetic, in instructions; and the samples and other reads that `uses` lacks.
  double operations = 0;
  double otherReads = 0;
  /// What each copy of it adds to a kernel.
  double size = 0;
  double loops = 0;
  double allocations = 0;
  /// Whether it has a long loop over memory, as a reduction or a contraction has; and how many invocations
  /// will share one point of it.
  bool isLong = false;
  double sharers = 1;
};

/// Leaves the ids.
void dropDeadCode(func::FuncOp kernel);
/// Makes `part.body` and `part.ids`. Fails for a kernel that the lowering will refuse.
LogicalResult normalize(Part &part, const Extents &extents, bool unrolls);
/// Fills in the costs, and the `times` of each read.
void weigh(Part &part);

} // namespace texel::fusion
