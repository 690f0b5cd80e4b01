// Runs and times Programs on a Device.
#pragma once

#include "compiler/core/program/Plan.h"
#include "compiler/core/program/Report.h"
#include "viewer/gpu/Device.h"

#include <functional>

namespace texel {

namespace gpu {
class Storage;
class InputCache;
} // namespace gpu

/// A memref on the device. Its contents never change while a Resource refers to them, whatever runs
/// later. A copy is another handle, and any thread may use one. An empty one stands for a parameter.
class Resource {
public:
  Resource() = default;
  explicit Resource(std::shared_ptr<gpu::Storage> storage) : storage_(std::move(storage)) {}

  explicit operator bool() const { return storage_ != nullptr; }
  const Layout &layout() const;
  /// Copies the contents to the host, waiting for the device.
  Contents download() const;

  const std::shared_ptr<gpu::Storage> &storage() const { return storage_; }
  bool operator==(const Resource &) const = default;

private:
  std::shared_ptr<gpu::Storage> storage_;
};

/// The caller asked for the work to stop. The device is still good.
class RunCancelled : public Error {
public:
  RunCancelled() : Error("the run was cancelled") {}
};

/// Long work goes in slices, and stops between them.
struct RunLimits {
  /// Polled on the running thread; true throws RunCancelled.
  std::function<bool()> cancelled;
  /// 0 for none. Past it the run throws Error, or DeviceLost if a slice does not end.
  double timeoutSeconds = 0;
};

struct RunOptions {
  RunLimits limits;
  FieldSettings fields;
  /// Arguments that start from what is on the device already; of their Inputs only the layout is
  /// read, and it must match. See `feedback`.
  std::map<uint32_t, Resource> resident;
  /// Whether every image of the result must be ready for `nativeOf` (Native.h).
  bool forDisplay = false;
  /// The memory that `RunResult::snapshots` may take; launches past it get none.
  uint64_t snapshotBytes = 0;
};

/// One launch, in the order run.
struct PassTime {
  /// Its place in `Program::kernels`.
  uint32_t kernel = 0;
  SourceLocation location;
  Dim3 grid = {0, 0, 0};
  double milliseconds = 0;
};

struct Intermediate {
  /// The alloc's name; `name#2` and so on where one alloc left several.
  std::string name;
  SourceLocation location;
  Resource resource;
  /// Where one alloc left several: the last launch that wrote this one, by which a trace tells them apart.
  std::optional<uint32_t> lastLaunch;
};

/// A memref as a launch that wrote it left it.
struct LaunchSnapshot {
  /// Its place in `RunResult::passes`.
  size_t pass = 0;
  std::string name;
  Resource resource;
  /// The one that was written.
  uint32_t level = 0;
};

struct RunResult {
  /// Every argument after the run.
  std::vector<Resource> arguments;
  std::vector<Intermediate> intermediates;
  /// Of the last launch with a Probe binding: a buffer of vector<4xf32> in the shape [y, x] of
  /// its grid, or [z, y, x] if z is over 1.
  Resource probe;
  /// A failed assertion or a stopped loop is a message, not an Error: see `failureOf` in Report.h.
  KernelMessages messages;
  std::vector<PassTime> passes;
  std::vector<LaunchSnapshot> snapshots;
  /// GPU time, by timestamps: the passes and the copies between them.
  double milliseconds = 0;
  /// Wall time that the driver took to compile and to run.
  double driverMilliseconds = 0;
  /// The size of the inputs that had to be uploaded.
  uint64_t uploadedBytes = 0;
  /// Whether the driver cut a loop, so that the program ran again with `Kernel::pausing`.
  bool paused = false;
  /// Of `driverMilliseconds`: submitting the commands, and waiting for them.
  double submitMilliseconds = 0;
  double waitMilliseconds = 0;
};

/// `RunOptions::resident` for the frame after `last`: each `previousOf` argument gets what the other held.
std::map<uint32_t, Resource> feedback(const Signature &signature, const RunResult &last);

/// What the pointers refer to must outlive the call to `time`.
struct TimedRun {
  const Program *program = nullptr;
  const Inputs *inputs = nullptr;
  std::map<uint32_t, Resource> resident;
};

struct TimingOptions {
  RunLimits limits;
  FieldSettings fields;
  /// Every run goes once untimed, and then in turn for this long.
  double warmUpSeconds = 0.05;
  /// Rounds go on for `seconds`, within these counts. A round times each run once.
  double seconds = 0.5;
  uint32_t minRounds = 3;
  uint32_t maxRounds = 51;
};

/// GPU times in milliseconds.
struct Timing {
  double median = 0;
  /// The first and third quartiles.
  double low = 0;
  double high = 0;
  std::vector<double> samples;
  /// Each launch's median.
  std::vector<PassTime> passes;
  /// The sizes of the memrefs that each launch reads, plus those that it writes.
  uint64_t bytesMoved = 0;

  /// Half the distance between the quartiles.
  double spread() const { return (high - low) / 2; }
  double gigabytesPerSecond() const {
    return median > 0 ? static_cast<double>(bytesMoved) / median / 1e6 : 0;
  }
};

/// Keeps the last call's inputs on the device, and uploads only those whose bytes changed. For one
/// thread at a time; a Device can have several. In Inputs, a memref with no `bytes` stands for zeros.
/// Failures throw Error.
class Runner {
public:
  explicit Runner(Device device);
  Runner(Runner &&) noexcept;
  Runner &operator=(Runner &&) noexcept;
  ~Runner();

  const Device &device() const { return device_; }

  /// Every run starts from `inputs`, also for arguments that it writes.
  RunResult run(const Program &program, const Inputs &inputs, const RunOptions &options = {});
  /// The same, but frees each input's bytes once they are on the device.
  RunResult run(const Program &program, Inputs &&inputs, const RunOptions &options = {});

  /// Times the runs interleaved, so that a change in the device's speed touches all alike.
  std::vector<Timing> time(std::span<const TimedRun> runs, const TimingOptions &options = {});

private:
  Device device_;
  std::unique_ptr<gpu::InputCache> inputs_;
};

} // namespace texel
