// Background work that uses the compiler or the device.
#pragma once

#include "app/model/jobs/Worker.h"
#include "app/model/variant/Variant.h"

#include <chrono>

namespace texel {

using Clock = std::chrono::steady_clock;

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// What all background work shares. It belongs to the main thread.
struct Services {
  Mailbox mailbox;
  Device compute;
  /// The window's. A CPU device has one queue, so there this is a second Device, which no kernel holds up.
  Device display;

  bool shareDevice() const { return &compute.adapter() == &display.adapter(); }
};

/// One job at a time, with a compiler process and a runner of its own. Callbacks run on the main thread.
class Errand {
public:
  /// What a job may use, on its own thread.
  class Tools {
  public:
    /// Throws Cancelled if the job is no longer wanted.
    CompilerProcess &compiler();
    Runner &runner();
    RunLimits limits() const;
    Workbench bench() { return {compiler(), runner(), limits(), true}; }
    /// Has the main thread call `callback`, unless the job is cancelled first.
    void report(std::function<void()> callback);

  private:
    friend Errand;
    Tools(Errand &errand, Device device, uint64_t epoch, const std::atomic<bool> &cancelled)
        : errand_(errand), device_(std::move(device)), epoch_(epoch), cancelled_(cancelled) {}

    Errand &errand_;
    Device device_;
    uint64_t epoch_;
    const std::atomic<bool> &cancelled_;
  };

  using Job = std::function<void(Tools &)>;
  using Failure = std::function<void(const std::vector<Diagnostic> &)>;

  explicit Errand(Services &services) : services_(services) {}
  ~Errand() { cancel(); }

  /// Runs `job` after the running one, in place of any that waits. What it throws goes to `failed`.
  void follow(Job job, Failure failed);
  /// The same, but cancels the running one.
  void restart(Job job, Failure failed);
  void cancel();
  /// Waits for the jobs to end.
  void finish() { worker_.waitUntilIdle(); }
  /// Until the last job's reports have been delivered.
  bool busy() const { return finished_ != started_; }

private:
  void run(const Job &job, const Failure &failed, Tools &tools);

  Services &services_;
  /// Counts cancellations.
  uint64_t epoch_ = 0;
  uint64_t started_ = 0;
  uint64_t finished_ = 0;
  std::mutex compilerMutex_;
  std::unique_ptr<CompilerProcess> compiler_;
  std::optional<Runner> runner_;
  Worker worker_;
};

} // namespace texel
