#include "app/model/jobs/Debugger.h"

#include <algorithm>

namespace texel {

std::string allocOf(const std::string &memref) { return memref.substr(0, memref.find('#')); }

void Debugger::pick(const std::string &memref, Dim3 element, uint32_t level) {
  memref_ = memref;
  element_ = element;
  level_ = level;
  traced_.reset();
}

void Debugger::stop() {
  errand_.cancel();
  pick("", {});
  show(std::nullopt);
}

void Debugger::show(std::optional<Trace> trace) {
  trace_ = std::move(trace);
  errors_.clear();
  goTo(PTRDIFF_MAX);
}

void Debugger::update(const Session &session) {
  constexpr double kTraceSeconds = 120;
  if (!active() || session.playing || !session.b().outcome || session.b().outcome == traced_)
    return;
  traced_ = session.b().outcome;
  errand_.restart(
      [this, outcome = traced_, memref = memref_, element = element_, level = level_](Errand::Tools &tools) {
        const Build &build = outcome->build();
        const Variant &variant = build.order.variant;
        TraceRequest request{{variant.source, variant.choices, build.target(), outcome->order.hostInputs()},
                             allocOf(memref),
                             element};
        request.level = level;
        request.run.choices.kernel = build.signature().name;
        for (const Intermediate &made : outcome->result.intermediates)
          if (made.name == memref)
            request.launch = made.lastLaunch;
        tools.report([this, trace = tools.compiler().trace(request, kTraceSeconds)] { show(trace); });
      },
      [this](const std::vector<Diagnostic> &errors) {
        show(std::nullopt);
        errors_ = errors;
      });
}

const TraceStep *Debugger::current() const {
  return trace_ && !trace_->steps.empty() ? &trace_->steps[step_] : nullptr;
}

void Debugger::goTo(ptrdiff_t step) {
  lineValues_.clear();
  step_ = 0;
  if (!trace_ || trace_->steps.empty())
    return;
  step_ = std::clamp<ptrdiff_t>(step, 0, std::ssize(trace_->steps) - 1);
  for (const TraceStep &done : std::span(trace_->steps).first(step_ + 1))
    lineValues_[done.location.line] = &done;
}

} // namespace texel
