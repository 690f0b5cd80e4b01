// `texel tune` in the background.
#pragma once

#include "app/model/jobs/Errand.h"
#include "app/model/tune/Tune.h"

#include <utility>

namespace texel {

class Tuner {
public:
  explicit Tuner(Services &services) : errand_(services) {}

  void start(const Variant &variant, const InputSpec &spec);
  /// Keeps what it has measured.
  void stop() { errand_.cancel(); }
  void clear();

  bool busy() const { return errand_.busy(); }
  float progress() const { return progress_; }
  /// It grows during the search.
  const TuneReport &report() const { return report_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }
  /// Once, after a search has ended.
  std::optional<Variant> takeWinner() { return std::exchange(winner_, std::nullopt); }

private:
  float progress_ = 0;
  TuneReport report_;
  std::optional<Variant> winner_;
  std::vector<Diagnostic> errors_;
  Errand errand_;
};

} // namespace texel
