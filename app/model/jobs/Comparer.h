// Compares the pixels of A and B, and then times them.
#pragma once

#include "app/model/compare/VariantDiff.h"
#include "app/model/live/Session.h"

namespace texel {

class Comparer {
public:
  explicit Comparer(Services &services) : errand_(services) {}

  void update(const Session &session);

  /// Of the newest pair of outcomes that it has got to.
  const std::optional<std::vector<OutputComparison>> &outputs() const { return outputs_; }
  /// A's and B's; empty until they are measured.
  const std::vector<Timing> &timings() const { return timings_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }
  bool busy() const { return errand_.busy(); }

private:
  std::shared_ptr<const Outcome> a_;
  std::shared_ptr<const Outcome> b_;
  bool timed_ = false;
  std::optional<std::vector<OutputComparison>> outputs_;
  std::vector<Timing> timings_;
  std::vector<Diagnostic> errors_;
  Errand errand_;
};

} // namespace texel
