// The trace of the invocation that wrote one element, and a place in it.
#pragma once

#include "app/model/live/Session.h"
#include "compiler/reference/Trace.h"

namespace texel {

/// The name that a trace gives a memref: `level` for `level#2`.
std::string allocOf(const std::string &memref);

class Debugger {
public:
  explicit Debugger(Services &services) : errand_(services) {}

  void pick(const std::string &memref, Dim3 element, uint32_t level = 0);
  void stop();
  /// Traces again whenever the outcome is new.
  void update(const Session &session);

  bool active() const { return !memref_.empty(); }
  const std::string &memref() const { return memref_; }
  Dim3 element() const { return element_; }
  uint32_t level() const { return level_; }
  bool busy() const { return errand_.busy(); }
  const std::optional<Trace> &trace() const { return trace_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }

  /// It starts at the last step.
  size_t step() const { return step_; }
  /// Null without a trace.
  const TraceStep *current() const;
  /// Stays within the trace.
  void goTo(ptrdiff_t step);
  /// For each source line, its last step up to the current one.
  const std::map<uint32_t, const TraceStep *> &lineValues() const { return lineValues_; }

private:
  void show(std::optional<Trace> trace);

  std::string memref_;
  Dim3 element_{};
  uint32_t level_ = 0;
  std::shared_ptr<const Outcome> traced_;
  std::optional<Trace> trace_;
  std::vector<Diagnostic> errors_;
  size_t step_ = 0;
  std::map<uint32_t, const TraceStep *> lineValues_;
  Errand errand_;
};

} // namespace texel
