#include "viewer/gpu/Runner.h"

#include "viewer/gpu/Checks.h"
#include "viewer/gpu/Execution.h"

#include <cmath>
#include <deque>

namespace texel {
namespace {

using namespace gpu;

/// Trims the cache however the loading ends: it must not go on trusting addresses of the caller's.
class TrimOnExit {
public:
  explicit TrimOnExit(InputCache &cache) : cache_(cache) {}
  TrimOnExit(const TrimOnExit &) = delete;
  TrimOnExit &operator=(const TrimOnExit &) = delete;
  ~TrimOnExit() { cache_.trim(); }

private:
  InputCache &cache_;
};

void prepareForDisplay(const RunResult &result, const Watch &watch) {
  std::vector<Resource> resources = result.arguments;
  resources.push_back(result.probe);
  for (const Intermediate &intermediate : result.intermediates)
    resources.push_back(intermediate.resource);
  for (const LaunchSnapshot &snapshot : result.snapshots)
    resources.push_back(snapshot.resource);
  for (const Resource &resource : resources)
    if (resource)
      prepareForDisplay(*resource.storage(), watch);
}

/// The same program with loops that pause; nothing if it has none that could.
std::optional<Program> withPauses(Program program) {
  bool changed = false;
  for (Kernel &kernel : program.kernels)
    if (kernel.pausing) {
      kernel.instrumented = std::exchange(kernel.pausing, std::nullopt);
      changed = true;
    }
  return changed ? std::optional(std::move(program)) : std::nullopt;
}

/// Gives an execution its inputs, and returns the bytes that it uploaded.
using Load = std::function<uint64_t(Execution &, const Watch &)>;

RunResult runOnce(Adapter &adapter, const Program &program, const Inputs &inputs, const RunOptions &options,
                  const Load &load, const Watch &watch) {
  watch.check();
  double began = watch.seconds();
  std::shared_ptr<Context> context = adapter.contextFor(checkProgram(adapter.hardware(), program));
  Execution execution(context, program, inputs, options.fields, watch);
  double compiled = watch.seconds();
  uint64_t uploaded = load(execution, watch);
  double loaded = watch.seconds();

  Times times;
  Commands commands(context, watch);
  execution.keepSnapshots(options.snapshotBytes);
  execution.record(commands, times);
  commands.flush();
  RunResult result = execution.result();
  result.driverMilliseconds = (compiled - began + watch.seconds() - loaded) * 1000;
  result.milliseconds = times.total();
  result.passes = std::move(times.passes);
  result.submitMilliseconds = commands.submitMilliseconds();
  result.waitMilliseconds = commands.waitMilliseconds();
  result.uploadedBytes = uploaded;
  return result;
}

/// Shaders that pause are slower, so they run only once the driver has cut a loop.
RunResult runWhole(Adapter &adapter, const Program &program, const Inputs &inputs, const RunOptions &options,
                   const Load &load) {
  return guarded(adapter.hardware(), [&] {
    Watch watch(options.limits);
    RunResult result = runOnce(adapter, program, inputs, options, load, watch);
    if (std::optional<Program> pausing = wasCut(result.messages) ? withPauses(program) : std::nullopt) {
      result = {};
      result = runOnce(adapter, *pausing, inputs, options, load, watch);
      result.paused = true;
    }
    if (options.forDisplay)
      prepareForDisplay(result, watch);
    failOnValidationMessages();
    return result;
  });
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  double place = share * static_cast<double>(values.size() - 1);
  auto below = static_cast<size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

Timing summarize(const std::vector<Times> &rounds, uint64_t bytesMoved) {
  Timing timing{.passes = rounds.front().passes, .bytesMoved = bytesMoved};
  for (const Times &times : rounds)
    timing.samples.push_back(times.total());
  timing.low = quantile(timing.samples, 0.25);
  timing.median = quantile(timing.samples, 0.5);
  timing.high = quantile(timing.samples, 0.75);
  for (size_t pass = 0; pass < timing.passes.size(); ++pass) {
    std::vector<double> samples(rounds.size());
    std::ranges::transform(rounds, samples.begin(),
                           [&](const Times &times) { return times.passes.at(pass).milliseconds; });
    timing.passes[pass].milliseconds = quantile(samples, 0.5);
  }
  return timing;
}

/// Runs each once, starting at `first` so that none always follows the same idle moment.
std::vector<Times> runRound(std::deque<Execution> &executions, Commands &commands, size_t first) {
  std::vector<Times> times(executions.size());
  for (size_t turn = 0; turn < executions.size(); ++turn) {
    size_t i = (first + turn) % executions.size();
    commands.barrier();
    executions[i].record(commands, times[i]);
  }
  commands.flush();
  return times;
}

void requireResults(const std::deque<Execution> &executions) {
  for (const Execution &execution : executions)
    if (std::optional<Diagnostic> failure = failureOf(execution.messages()))
      throw Error(failure->location, failure->message);
}

} // namespace

const Layout &Resource::layout() const { return storage_->layout(); }

Contents Resource::download() const {
  return guarded(storage_->context()->hardware(), [&] {
    Contents contents = gpu::download(*storage_, Watch());
    failOnValidationMessages();
    return contents;
  });
}

std::map<uint32_t, Resource> feedback(const Signature &signature, const RunResult &last) {
  std::map<uint32_t, Resource> resident;
  for (uint32_t i = 0; i < signature.arguments.size(); ++i)
    if (std::optional<uint32_t> other = signature.arguments[i].previousOf;
        other && *other < last.arguments.size())
      resident[i] = last.arguments[*other];
  return resident;
}

Runner::Runner(Device device) : device_(std::move(device)), inputs_(std::make_unique<InputCache>()) {}
Runner::Runner(Runner &&) noexcept = default;
Runner &Runner::operator=(Runner &&) noexcept = default;
Runner::~Runner() = default;

RunResult Runner::run(const Program &program, const Inputs &inputs, const RunOptions &options) {
  return runWhole(device_.adapter(), program, inputs, options, [&](Execution &execution, const Watch &watch) {
    TrimOnExit trim(*inputs_);
    uint64_t before = inputs_->uploaded();
    execution.load(inputs, options.resident, *inputs_, watch);
    return inputs_->uploaded() - before;
  });
}

RunResult Runner::run(const Program &program, Inputs &&inputs, const RunOptions &options) {
  return runWhole(device_.adapter(), program, inputs, options, [&](Execution &execution, const Watch &watch) {
    inputs_->trim();
    return execution.consume(inputs, options.resident, watch);
  });
}

std::vector<Timing> Runner::time(std::span<const TimedRun> runs, const TimingOptions &options) {
  Adapter &adapter = device_.adapter();
  if (runs.empty())
    return {};
  return guarded(adapter.hardware(), [&] {
    Watch watch(options.limits);
    DeviceNeeds needs;
    for (const TimedRun &run : runs)
      addNeeds(needs, checkProgram(adapter.hardware(), *run.program));
    std::shared_ptr<Context> context = adapter.contextFor(needs);
    std::deque<Execution> executions;
    {
      TrimOnExit trim(*inputs_);
      for (const TimedRun &run : runs) {
        watch.check();
        executions.emplace_back(context, *run.program, *run.inputs, options.fields, watch);
        executions.back().load(*run.inputs, run.resident, *inputs_, watch);
        executions.back().shareScratch(executions.front());
      }
    }

    Commands commands(context, watch);
    runRound(executions, commands, 0);
    std::deque<Program> pausing;
    std::vector<TimedRun> again(runs.begin(), runs.end());
    for (size_t i = 0; i < runs.size(); ++i)
      if (auto program = wasCut(executions[i].messages()) ? withPauses(*runs[i].program) : std::nullopt)
        again[i].program = &pausing.emplace_back(std::move(*program));
    if (!pausing.empty()) {
      executions.clear();
      return time(again, options);
    }
    requireResults(executions);
    for (double end = watch.seconds() + options.warmUpSeconds; watch.seconds() < end;)
      runRound(executions, commands, 0);
    std::vector<std::vector<Times>> rounds(runs.size());
    double end = watch.seconds() + options.seconds;
    for (uint32_t round = 0;
         round < std::max(options.minRounds, 1U) || (round < options.maxRounds && watch.seconds() < end);
         ++round) {
      std::vector<Times> times = runRound(executions, commands, round);
      requireResults(executions);
      for (size_t i = 0; i < runs.size(); ++i)
        rounds[i].push_back(std::move(times[i]));
    }
    failOnValidationMessages();
    std::vector<Timing> timings(runs.size());
    for (size_t i = 0; i < runs.size(); ++i)
      timings[i] = summarize(rounds[i], executions[i].bytesMoved());
    return timings;
  });
}

} // namespace texel
