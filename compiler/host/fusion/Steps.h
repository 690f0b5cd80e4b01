// A kernel's indices as constant steps from its ids.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel::fusion {

/// Along x, y and z.
using Offset = std::array<int32_t, 3>;

inline Offset operator+(Offset a, Offset b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

/// `base + constant`, modulo 2^32.
struct Stepped {
  /// Null for a constant.
  Value base;
  int64_t constant = 0;
};

/// Sees through the sums, products and casts of the source, which nothing has folded yet. Its answers hold
/// until the kernel changes.
class Steps {
public:
  /// Any other value is its own base.
  Stepped of(Value integer);
  std::optional<int64_t> constantOf(Value integer);

private:
  Stepped compute(Operation *op);

  DenseMap<Value, Stepped> known_;
  unsigned depth_ = 0;
};

} // namespace texel::fusion
