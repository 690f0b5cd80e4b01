#include "app/model/jobs/Tuner.h"

namespace texel {

void Tuner::start(const Variant &variant, const InputSpec &spec) {
  clear();
  errand_.follow(
      [this, variant, spec](Errand::Tools &tools) {
        TuneOptions options;
        options.progress = [&](double done, const TuneReport &soFar) {
          tools.report([this, done, soFar] {
            progress_ = static_cast<float>(done);
            report_ = soFar;
          });
        };
        Workbench bench = tools.bench();
        tools.report(
            [this, source = variant.source, report = tune(bench, prepare(bench, variant, spec), options)] {
              report_ = report;
              winner_ = {source, report.winner().choices};
            });
      },
      [this](const std::vector<Diagnostic> &errors) { errors_ = errors; });
}

void Tuner::clear() {
  errand_.cancel();
  progress_ = 0;
  report_ = {};
  winner_.reset();
  errors_.clear();
}

} // namespace texel
