#include "app/model/jobs/Checker.h"

namespace texel {

void Checker::start(const Variant &variant, const InputSpec &spec) {
  clear();
  text_ = variant.source.text;
  errand_.follow(
      [this, variant, spec](Errand::Tools &tools) {
        CheckOptions options;
        options.progress = [&](size_t done, size_t all) {
          tools.report(
              [this, share = static_cast<float>(done) / static_cast<float>(all)] { progress_ = share; });
        };
        tools.report([this, report = check(tools.bench(), variant, spec, options)] { report_ = report; });
      },
      [this](const std::vector<Diagnostic> &errors) { errors_ = errors; });
}

void Checker::clear() {
  errand_.cancel();
  progress_ = 0;
  report_.reset();
  errors_.clear();
}

} // namespace texel
