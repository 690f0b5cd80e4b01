// Holds work to its RunLimits, and says what took the time when it runs out.
#pragma once

#include "viewer/gpu/Context.h"
#include "viewer/gpu/Runner.h"

#include <chrono>

namespace texel::gpu {

/// Counts from when the work began. For one thread.
class Watch {
public:
  explicit Watch(RunLimits limits = {}) : limits_(std::move(limits)) {}

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  /// Throws if the work must stop.
  void check() const;
  /// Waits for what cannot be interrupted; `ends` waits a moment itself. If that goes on long after the work
  /// had to stop, the device is lost.
  void await(Hardware &hardware, const std::function<bool()> &ends) const;

  /// Runs `work`, whose time is the driver's compiler's.
  void whileCompiling(const Signature &kernel, const std::function<void()> &work) const;
  /// Names the loop that is known to be running, if one is.
  void setRunningLoop(std::optional<SourceLocation> loop) const { runningLoop_ = std::move(loop); }

private:
  using Clock = std::chrono::steady_clock;
  struct Compile {
    std::string kernel;
    SourceLocation location;
    double began = 0;
    std::optional<double> ended;
  };

  bool cancelled() const { return limits_.cancelled && limits_.cancelled(); }
  bool overdue() const { return limits_.timeoutSeconds > 0 && seconds() > limits_.timeoutSeconds; }
  double secondsOf(const Compile &compile) const { return compile.ended.value_or(seconds()) - compile.began; }
  /// The longest compile, if the driver is still compiling or has done so for most of the time.
  const Compile *slowCompile() const;
  Diagnostic whyStopped() const;

  RunLimits limits_;
  Clock::time_point start_ = Clock::now();
  // These only word the message.
  mutable std::vector<Compile> compiles_;
  mutable std::optional<SourceLocation> runningLoop_;
};

} // namespace texel::gpu
