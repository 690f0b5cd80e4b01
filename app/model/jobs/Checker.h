// `texel check` in the background.
#pragma once

#include "app/model/compare/Check.h"
#include "app/model/jobs/Errand.h"

namespace texel {

class Checker {
public:
  explicit Checker(Services &services) : errand_(services) {}

  void start(const Variant &variant, const InputSpec &spec);
  /// Stops it, and forgets its report.
  void clear();

  bool busy() const { return errand_.busy(); }
  float progress() const { return progress_; }
  /// The text that the report is about.
  const std::string &text() const { return text_; }
  const std::optional<CheckReport> &report() const { return report_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }

private:
  float progress_ = 0;
  std::string text_;
  std::optional<CheckReport> report_;
  std::vector<Diagnostic> errors_;
  Errand errand_;
};

} // namespace texel
