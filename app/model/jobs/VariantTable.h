// The time, the size and the error of the variants that were kept, and of the current one.
#pragma once

#include "app/model/compare/VariantDiff.h"
#include "app/model/live/Session.h"

namespace texel {

class VariantTable {
public:
  struct Row {
    /// Why it did not compile or run; the rest is then empty.
    std::string failure;
    Timing timing;
    uint64_t spirvBytes = 0;
    /// Against the first row that ran.
    std::vector<OutputComparison> outputs;
  };

  /// Whether the table is in view.
  bool shown = false;

  explicit VariantTable(Services &services) : errand_(services) {}

  void update(const Session &session);
  void clear();

  /// Those of `Session::kept`, then the current state; empty until they are measured.
  const std::vector<Row> &rows() const { return rows_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }
  bool busy() const { return errand_.busy(); }

private:
  std::vector<KeptVariant> variants_;
  InputSpec inputs_;
  std::vector<Row> rows_;
  std::vector<Diagnostic> errors_;
  Errand errand_;
};

/// Its choices, and how its text and its parameters differ from `current`'s.
std::string describeVariant(const KeptVariant &kept, const KeptVariant &current);

} // namespace texel
