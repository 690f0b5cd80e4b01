// Indices as linear forms, and proofs that they lie in range. All arithmetic is modulo 2^32, as the kernel's
// is.
#pragma once

#include "compiler/passes/Launch.h"

namespace texel {

/// Equal for equal constants, fields and ids, even before they are merged; else the value's own.
const void *identityOf(Value value);

/// constant + the sum of factor × value
struct Linear {
  struct Term {
    Value value;
    int32_t factor;
  };
  SmallVector<Term, 2> terms;
  int32_t constant = 0;

  static Linear of(Value value);
  void add(const Linear &other, int32_t factor);
  bool hasTermsOf(const Linear &other) const;
  Value emit(Emitter &emitter) const;
};

/// The least and the greatest that an index can be, with loop counters and bounded terms taken out.
struct Bounds {
  Linear low;
  Linear high;
  static Bounds of(Value index, const Launch &launch);
};

/// Indices with the same terms whose constants lie in [low, high], against one extent.
struct Span {
  Value extent;
  Linear form;
  int32_t low;
  int32_t high;
};

/// Widens the span of `form` and `extent`, or adds one. Returns false for an absurd constant.
bool include(SmallVectorImpl<Span> &spans, Value extent, const Linear &form);

/// The index and extent of `index <u extent`, where the extent is a size and so not negative.
std::optional<std::pair<Value, Value>> asRangeTest(Value condition);

/// An index held within an image by `max(index, 0)`, `min(index, extent - 1)`, or both.
struct Clamp {
  Value index;
  bool hasFloor = false;
  /// A size; null if there is no ceiling.
  Value extent;
  static Clamp of(Value value);
};

/// What the enclosing `scf.if`s say is in range.
class RangeFacts {
public:
  /// Calls `visit` in order on each operation that has no regions; it may erase the operation.
  static void walk(func::FuncOp kernel, function_ref<void(Operation *, const RangeFacts &)> visit);

  /// Whether 0 <= index < extent for certain.
  bool proves(Value index, Value extent) const;
  /// Whether it leaves its index as it is, for certain.
  bool provesIdle(const Clamp &clamp) const;

private:
  void assume(Value condition);
  bool covers(const Linear &form, Value extent) const;
  void walk(Region &region, function_ref<void(Operation *, const RangeFacts &)> visit) const;

  Launch launch_;
  SmallVector<Span, 4> spans_;
};

/// Whether the hardware itself gives zero for this load or drops this store when it is out of range,
/// or the user has waived the guard.
bool needsNoGuard(Operation *access, const Lowering &lowering);

} // namespace texel
