// Sums and products whose order is free have no one right rounding. The reference keeps them in a higher
// precision, and a run that leans moves them by what another order may cost.
#pragma once

#include "compiler/reference/machine/Code.h"

namespace texel::reference {

class Sums {
public:
  /// Finds the steps that feed themselves, through a loop's carried values or through memory, and may be
  /// reordered. Gives each its `sum`.
  Sums(Code &code, bool relaxed);

  /// The same for all the steps of one sum.
  uint32_t numberOf(const Instruction &op) const { return steps_[op.sum - 1].lanes; }
  /// Replaces the result of such a step. `direction` is -1, 0 or 1.
  void afterStep(const Instruction &op, std::span<Datum> data, Dim3 invocation, int direction);

private:
  /// One lane of a sum, after its last step.
  struct Lane {
    Dim3 invocation = {0, 0, 0};
    /// What the step gave. A step that starts from anything else starts a new sum.
    std::optional<uint64_t> bits;
    long double exact = 0;
    /// The sum of the terms' magnitudes.
    double size = 0;
    uint64_t steps = 0;
  };
  struct Step {
    /// Which of a, b and c is the sum so far.
    Register Instruction::*sofar = nullptr;
    size_t lanes = 0;
  };

  void findIn(Routine &routine, bool relaxed);

  std::vector<Step> steps_;
  std::vector<std::array<Lane, 4>> lanes_;
};

} // namespace texel::reference
