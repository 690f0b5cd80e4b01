// What Vulkan leaves to the device: the last bits of some functions, the side of a tie between texels, the
// precision of a level of detail, and the order of atomics and of sums that allow any.
//
// The reference gives the ideal result. A run that leans pushes each such result to one end of what is
// allowed, so the distance between the two shows how far the kernel magnifies it, element by element.
#pragma once

#include "compiler/reference/machine/Memory.h"
#include "compiler/reference/machine/Sums.h"

#include <map>

namespace texel::reference {

class Latitude {
public:
  /// Gives the instructions of `code` their error bounds. `lean` is as in ReferenceRequest.
  Latitude(Code &code, uint32_t lean, bool relaxed);

  /// -1, 0 or 1. Between them, the leans take even and odd choices in all four pairs of directions.
  int direction(uint32_t choice) const;

  /// After an instruction that has an error bound.
  void afterFunction(const Instruction &op, std::span<Datum> data);
  /// After an instruction that has a `sum`.
  void afterSum(const Instruction &op, std::span<Datum> data, Dim3 invocation) {
    sums_->afterStep(op, data, invocation, direction(sums_->numberOf(op)));
  }
  /// The invocations that can meet at an element: those of a launch, and in workgroup memory of one
  /// workgroup.
  using Party = std::pair<uint32_t, Dim3>;
  /// What an atomic on floats stores.
  Datum atomicResult(const Instruction &store, std::span<const Datum> data, const Memory &memory, Place place,
                     const Party &party, Dim3 invocation);

  /// One for each place where Vulkan promises too little for the results to be portable.
  std::vector<Diagnostic> notes() const;

private:
  /// The atomics on one element.
  struct Meeting {
    Party party;
    Dim3 first = {0, 0, 0};
    bool contended = false;
    /// The values that went into it, with what it held at first unless that was zero.
    uint32_t terms = 0;
  };

  const Code &code_;
  uint32_t lean_;
  std::optional<Sums> sums_;
  std::map<std::pair<const Memory *, size_t>, Meeting> meetings_;
  /// By site.
  std::map<uint32_t, double> widestAngles_;
  std::map<uint32_t, std::string> orderedAtomics_;
};

} // namespace texel::reference
