// Holds a device's results to the reference, allowing for what Vulkan and `reassoc` leave open.
#pragma once

#include "app/model/compare/VariantDiff.h"

namespace texel {

class ReferenceJudge {
public:
  /// Runs the reference.
  ReferenceJudge(const Workbench &bench, ReferenceRequest request);

  const ReferenceResult &reference() const { return reference_; }

  /// With `inOrder`, a sum may also be as far off as the source's order leaves it.
  std::vector<OutputComparison> compare(const Signature &signature, const std::vector<Contents> &got,
                                        const CompareOptions &options, bool inOrder);

private:
  /// Null if it did not end. Most comparisons never need such a run.
  const ReferenceResult *leaned(uint32_t lean);

  const Workbench &bench_;
  ReferenceRequest request_;
  ReferenceResult reference_;
  std::map<uint32_t, ReferenceResult> leaned_;
  bool stopped_ = false;
};

/// Where the sides of a diff of one frame differ, but only as the orders of their sums may, counts that as
/// inexact.
void allowForOrders(VariantDiff &diff, const Workbench &bench, const Prepared &prepared);

} // namespace texel
