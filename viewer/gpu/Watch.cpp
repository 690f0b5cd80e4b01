#include "viewer/gpu/Watch.h"

#include <algorithm>

namespace texel::gpu {
namespace {

/// How long the device may go on after the work was told to stop, before it counts as lost.
constexpr double kOverdueGraceSeconds = 2;
constexpr double kCancelledGraceSeconds = 10;

} // namespace

void Watch::check() const {
  if (cancelled())
    throw RunCancelled();
  if (overdue())
    throw Error(std::vector{whyStopped()});
}

void Watch::await(Hardware &hardware, const std::function<bool()> &ends) const {
  std::optional<double> giveUpAt;
  while (!ends()) {
    if (hardware.lost)
      throw DeviceLost("the device was lost, and must be opened again");
    if (!giveUpAt && overdue())
      giveUpAt = seconds() + kOverdueGraceSeconds;
    if (!giveUpAt && cancelled())
      giveUpAt = seconds() + kCancelledGraceSeconds;
    if (giveUpAt && seconds() > *giveUpAt) {
      hardware.lost = true;
      throw DeviceLost(std::vector{whyStopped()});
    }
  }
}

void Watch::whileCompiling(const Signature &kernel, const std::function<void()> &work) const {
  compiles_.push_back({kernel.name, kernel.location, seconds()});
  work();
  compiles_.back().ended = seconds();
}

const Watch::Compile *Watch::slowCompile() const {
  double total = 0;
  for (const Compile &compile : compiles_)
    total += secondsOf(compile);
  if (total <= seconds() / 2 && (compiles_.empty() || compiles_.back().ended))
    return nullptr;
  return &*std::ranges::max_element(compiles_, {},
                                    [&](const Compile &compile) { return secondsOf(compile); });
}

Diagnostic Watch::whyStopped() const {
  std::string stopped =
      overdue() ? cat("the run timed out after ", limits_.timeoutSeconds, " s") : "the run does not stop";
  std::string_view orWait = overdue() ? ", or allow more time with --timeout SECONDS" : "";
  if (const Compile *slow = slowCompile())
    return {Severity::Error, slow->location,
            cat(stopped, ": the driver is slow to compile '", slow->kernel,
                "'; give the kernel fewer loops and accesses, lower --coarsen", orWait)};
  return {Severity::Error, runningLoop_.value_or(SourceLocation{}),
          cat(stopped, runningLoop_ ? " in this loop" : "", "; look for an endless loop", orWait)};
}

} // namespace texel::gpu
