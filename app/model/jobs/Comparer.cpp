#include "app/model/jobs/Comparer.h"

#include "app/model/variant/Player.h"

namespace texel {
namespace {

/// The code that is shown, without the loop guards of a live run; that run has proved that it ends. Where the
/// driver needed help with long loops or large arrays, the code that ran.
Program programToTime(const Outcome &outcome) {
  Program program = outcome.build().program;
  for (Kernel &kernel : program.kernels)
    if (!outcome.result.paused && kernel.runnable().scratchStart.empty())
      kernel.instrumented.reset();
  return program;
}

std::vector<Timing> timeBoth(Errand::Tools &tools, const Outcome &a, const Outcome &b) {
  std::array programs = {programToTime(a), programToTime(b)};
  std::array inputs = {a.order.hostInputs(), b.order.hostInputs()};
  std::array runs = {TimedRun{&programs[0], &inputs[0]}, TimedRun{&programs[1], &inputs[1]}};
  return tools.runner().time(runs, {.limits = tools.limits()});
}

} // namespace

void Comparer::update(const Session &session) {
  std::shared_ptr<const Outcome> a = session.a().outcome;
  std::shared_ptr<const Outcome> b = a ? session.b().outcome : nullptr;
  bool timed = b && !session.playing && !session.running() && !session.a().stale() && !session.b().stale();
  if (a == a_ && b == b_ && timed == timed_)
    return;
  if (timed_ || !b)
    errand_.cancel();
  a_ = a;
  b_ = b;
  timed_ = timed;
  timings_.clear();
  errors_.clear();
  if (!b) {
    outputs_.reset();
    return;
  }
  errand_.follow(
      [this, a, b, timed](Errand::Tools &tools) {
        const Build &first = a->build();
        const Build &second = b->build();
        CompareOptions options{
            .slack = slackBetween(first.program, second.program, tools.runner().device().target())};
        tools.report(
            [this, outputs = compareOutputs(first.signature(), outputsOf(first.signature(), a->result),
                                            second.signature(), outputsOf(second.signature(), b->result),
                                            options)] { outputs_ = outputs; });
        if (timed)
          tools.report([this, timings = timeBoth(tools, *a, *b)] { timings_ = timings; });
      },
      [this](const std::vector<Diagnostic> &errors) { errors_ = errors; });
}

} // namespace texel
