// How an Execution has the driver compile a kernel, and turns a launch into dispatches.
#include "viewer/gpu/Execution.h"

#include "viewer/gpu/Checks.h"

#include <future>
#include <thread>

namespace texel::gpu {
namespace {

Pace firstGuess(const Shader &shader, const Pipeline &pipeline, bool cpu) {
  double invocations = static_cast<double>(shader.workgroup[0]) * shader.workgroup[1] * shader.workgroup[2];
  if (!pipeline.hasLoop) {
    double guess = invocations * static_cast<double>(shader.spirv.size()) * (cpu ? 2e-8 : 1e-10);
    return {guess, guess / 1000};
  }
  // A first slice of some 4,000 grid points on a CPU, and of 250,000 on a GPU.
  double guess = invocations * shader.block[0] * shader.block[1] * (cpu ? 6e-3 : 4e-4);
  return {guess, guess / (cpu ? 32 : 1e6)};
}

bool canSlice(const Shader &shader, Dim3 count) {
  for (uint32_t axis = 0; axis < 3; ++axis)
    if (count[axis] > 1 && std::ranges::none_of(shader.fields, [&](const Field &field) {
          return field.source == FieldSource::Base && field.index == axis;
        }))
      return false;
  return true;
}

/// On a thread that can be left behind, since nothing interrupts the driver.
std::shared_ptr<const Pipeline> compile(const std::shared_ptr<Context> &context, const Kernel &kernel,
                                        const Watch &watch) {
  std::packaged_task build(
      [context, shader = kernel.runnable()] { return context->pipelines().get(shader); });
  std::future<std::shared_ptr<const Pipeline>> built = build.get_future();
  std::thread builder(std::move(build));
  try {
    watch.whileCompiling(kernel.signature, [&] {
      watch.await(context->hardware(),
                  [&] { return built.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready; });
    });
  } catch (...) {
    builder.detach();
    throw;
  }
  builder.join();
  return built.get();
}

} // namespace

void Execution::prepareKernel(uint32_t index, uint64_t mostWorkgroups, const Watch &watch) {
  KernelState &state = kernels_[index];
  const Kernel &kernel = program_.kernels[index];
  const Shader &shader = kernel.runnable();
  for (const Binding &binding : shader.bindings) {
    if (binding.role == BindingRole::SpilledFields)
      state.spilled = context_->makeBuffer(shader.spilledBytes, MemoryUse::Device, "parameters");
    if (binding.role == BindingRole::Report) {
      state.report = context_->makeBuffer(kReportBytes, MemoryUse::Device, "messages");
      state.reported = context_->makeBuffer(kReportBytes, MemoryUse::Download, "messages");
      std::memset(state.reported->mapped, 0, kReportBytes);
    }
    if (binding.role == BindingRole::Scratch)
      state.scratch.emplace(*context_, kernel, mostWorkgroups);
  }
  state.pipeline = compile(context_, kernel, watch);
  state.pace = firstGuess(shader, *state.pipeline, context_->hardware().isCpu());
}

void Execution::launch(Commands &commands, const Step &step, Times &times) {
  if (program_.kernels[step.kernel].signature.grid.indirect)
    launchIndirectly(commands, step, times);
  else
    launchInSlices(commands, step, times);
  returnLevels(commands, step, times);
}

void Execution::launchIndirectly(Commands &commands, const Step &step, Times &times) {
  constexpr uint64_t kBytes = IndirectGrid::kWords * sizeof(uint32_t);
  KernelState &state = kernels_[step.kernel];
  const Kernel &kernel = program_.kernels[step.kernel];
  const Shader &shader = kernel.runnable();
  Memref &size = memrefs_[step.resource(kernel.signature.grid.indirect->argument)];
  makeCurrent(commands, size, Form::Buffer, times);
  const std::shared_ptr<Buffer> &counts = size.storage->buffer();
  if (!launchSizes_)
    launchSizes_ =
        context_->makeBuffer(plan_.steps.size() * kBytes, MemoryUse::Download, "sizes of launches");
  uint64_t offset = (&step - plan_.steps.data()) * kBytes;
  auto fetchGrid = [&] { copyBytes(commands, counts, 0, launchSizes_, offset, kBytes); };
  auto fetchedGrid = [words = launchSizes_->mapped + offset] {
    Dim3 grid;
    std::memcpy(grid.data(), words + (IndirectGrid::kGridWord * sizeof(uint32_t)), sizeof grid);
    return grid;
  };

  // These instruments need slices, or memory for each workgroup, so the host must learn the grid.
  if (fields_.loopBudget != kNoLoopBudget || shader.scratchBytes != 0 || shader.pauses ||
      std::ranges::count(shader.bindings, BindingRole::Probe, &Binding::role) != 0) {
    fetchGrid();
    flush(commands);
    Step direct = step;
    direct.grid = fetchedGrid();
    if (failed_ || std::ranges::min(direct.grid) == 0)
      return times.passes.push_back({step.kernel, step.location, direct.grid});
    checkLaunch(context_->hardware(), kernel, plan_, direct);
    return launchInSlices(commands, direct, times);
  }

  PackedFields fields = packFields(shader, plan_, step, fields_);
  std::vector<Descriptor> descriptors = bind(commands, step, fields, times);
  if (context_->hardware().isCpu() && !std::exchange(state.dispatched, true))
    compileByDispatch(commands, step, [&] {
      commands.dispatch(state.pipeline, descriptors, fields.pushConstants, {0, 0, 0});
    });
  // Only for the report. It also has the dispatch wait for the counts, whether or not they are bound.
  fetchGrid();
  size_t pass = times.passes.size();
  times.passes.push_back({step.kernel, step.location});
  TimeSink sink = [&times, pass, fetchedGrid](double milliseconds) {
    times.passes[pass].milliseconds = milliseconds;
    times.passes[pass].grid = fetchedGrid();
  };
  commands.dispatch(state.pipeline, descriptors, fields.pushConstants, {}, sink, counts.get());
}

void Execution::launchInSlices(Commands &commands, const Step &step, Times &times) {
  KernelState &state = kernels_[step.kernel];
  const Shader &shader = program_.kernels[step.kernel].runnable();
  Dim3 count = workgroupCount(shader, step.grid), limit = context_->hardware().target.limits.workgroupCount;
  bool sliced = canSlice(shader, count);
  if (!sliced && !std::ranges::equal(count, limit, std::less_equal()))
    throw Error(step.location,
                cat("this launch takes ", join(count, "x"), " workgroups, over the device's limit of ",
                    join(limit, "x"), "; use larger workgroups or a smaller grid"));
  PackedFields fields = packFields(shader, plan_, step, fields_);
  std::vector<Descriptor> descriptors = bind(commands, step, fields, times);
  auto dispatch = [&](Dim3 workgroups, TimeSink sink = {}) {
    commands.dispatch(state.pipeline, descriptors, fields.pushConstants, workgroups, std::move(sink));
  };
  if (context_->hardware().isCpu() && !std::exchange(state.dispatched, true))
    compileByDispatch(commands, step, [&] { dispatch({0, 0, 0}); });

  size_t pass = times.passes.size();
  times.passes.push_back({step.kernel, step.location, step.grid});
  for (Slicer slicer(count, limit); !slicer.done();) {
    flushIfFull(commands);
    if (failed_)
      return;
    double most = std::min(commands.sliceMilliseconds() / state.pace.milliseconds(), 1e18);
    // Fewer workgroups than the device runs at once would end no sooner.
    uint64_t least = context_->hardware().isCpu() ? std::thread::hardware_concurrency() : 256;
    uint64_t room = state.scratch ? state.scratch->capacity() : UINT64_MAX;
    Slice slice =
        slicer.take(sliced ? std::min(std::max(static_cast<uint64_t>(most), least), room) : UINT64_MAX);
    setBase(shader, slice.base, fields.pushConstants);
    commands.expect(state.pace.milliseconds() * static_cast<double>(slice.workgroups()));
    TimeSink sink = [&times, &state, pass, slice](double milliseconds) {
      times.passes[pass].milliseconds += milliseconds;
      state.pace.observe(slice.workgroups(), milliseconds);
    };
    if (shader.pauses) {
      state.scratch->clear(commands, slice.workgroups());
      dispatchUntilDone(commands, step, [&] { dispatch(slice.size); }, sink);
    } else {
      dispatch(slice.size, sink);
    }
  }
}

/// lavapipe compiles at a pipeline's first dispatch. In a submission of its own, that can be told from a run.
void Execution::compileByDispatch(Commands &commands, const Step &step,
                                  const std::function<void()> &dispatchNothing) {
  flush(commands);
  dispatchNothing();
  commands.watch().whileCompiling(program_.kernels[step.kernel].signature, [&] { commands.flush(); });
}

void Execution::dispatchUntilDone(Commands &commands, const Step &step, const std::function<void()> &dispatch,
                                  const TimeSink &sink) {
  constexpr uint32_t kMostInSubmission = 256;
  constexpr uint64_t kWord = sizeof(uint32_t);
  const KernelState &state = kernels_[step.kernel];
  const Watch &watch = commands.watch();
  auto dispatchAgain = [&] {
    copyBytes(commands, state.report, report::kPaused * kWord, state.report, report::kWasPaused * kWord,
              kWord);
    commands.with({{.buffer = state.report, .writes = true}})
        .fillBuffer(*state.report->handle, report::kPaused * kWord, kWord, 0);
    dispatch();
  };
  // A dispatch after the last does nothing, and costs less than asking after each.
  for (uint32_t count = 1;;) {
    double began = watch.seconds();
    commands.timed(sink, [&] {
      for (uint32_t i = 0; i < count; ++i)
        dispatchAgain();
    });
    flush(commands);
    uint32_t site = state.reportWords()[report::kPaused] & ~report::kPausedInLoop;
    if (site == 0 || failed_)
      return watch.setRunningLoop(std::nullopt);
    watch.setRunningLoop(program_.kernels[step.kernel].runnable().sites.at(site - 1).location);
    if ((watch.seconds() - began) * 1000 < commands.sliceMilliseconds() / 2)
      count = std::min(2 * count, kMostInSubmission);
  }
}

} // namespace texel::gpu
