#include "viewer/gpu/Execution.h"

#include "viewer/gpu/Checks.h"

#include <future>
#include <thread>

namespace texel::gpu {
namespace {

constexpr uint32_t kQuietNan = 0x7FC00000;
constexpr uint64_t kReportBytes = report::kWords * sizeof(uint32_t);

bool allZero(std::span<const std::byte> bytes) {
  return bytes.empty() ||
         (bytes[0] == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

bool bindsDecoded(const Binding &binding, const Layout &layout) {
  return layout.isImage && infoOf(layout.format).compressed && binding.format != layout.format;
}

/// Transfers reach a multisampled image only through its buffer.
Form copyable(Form form) { return form == Form::Multisample ? Form::Buffer : form; }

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

std::span<const uint32_t> wordsOf(const Buffer &buffer) {
  return {reinterpret_cast<const uint32_t *>(buffer.mapped), report::kWords};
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

bool sharesItsAlloc(const Plan &plan, const PlannedResource &resource) {
  return std::ranges::count(plan.resources, resource.location, &PlannedResource::location) > 1;
}

/// By resource, counting launches from 0; none where a copy wrote last.
std::vector<std::optional<uint32_t>> lastWritingLaunches(const Program &program, const Plan &plan) {
  std::vector<std::optional<uint32_t>> launches(plan.resources.size());
  uint32_t launch = 0;
  for (const Step &step : plan.steps) {
    if (step.kind == StepKind::Copy)
      launches[step.resource(1)].reset();
    if (step.kind != StepKind::Launch)
      continue;
    for (const Binding &binding : program.kernels[step.kernel].runnable().bindings)
      if (binding.role == BindingRole::Argument && binding.written)
        launches[step.resource(binding.argument)] = launch;
    ++launch;
  }
  return launches;
}

} // namespace

double Times::total() const {
  double sum = copies;
  for (const PassTime &pass : passes)
    sum += pass.milliseconds;
  return sum;
}

Execution::Execution(std::shared_ptr<Context> context, const Program &program, const Inputs &inputs,
                     FieldSettings fields, const Watch &watch)
    : context_(std::move(context)), program_(program), fields_(fields), plan_(makePlan(program, inputs)),
      memrefs_(plan_.resources.size()), kernels_(program.kernels.size()) {
  std::map<uint32_t, uint64_t> mostWorkgroups;
  for (const Step &step : plan_.steps)
    if (step.kind == StepKind::Launch) {
      const Kernel &kernel = program.kernels[step.kernel];
      checkLaunch(context_->hardware(), kernel, plan_, step);
      uint64_t &most = mostWorkgroups[step.kernel];
      most = std::max(most, Slice{.size = workgroupCount(kernel.runnable(), step.grid)}.workgroups());
    }
  for (auto [kernel, most] : mostWorkgroups)
    prepareKernel(kernel, most, watch);
  chooseFirstForms();
  for (size_t i = 0; i < memrefs_.size(); ++i)
    memrefs_[i].storage = newStorage(plan_.resources[i]);
}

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

void Execution::chooseFirstForms() {
  // Backwards, so that the first launch has the last word.
  for (auto step = plan_.steps.rbegin(); step != plan_.steps.rend(); ++step)
    if (step->kind == StepKind::Launch)
      for (const Binding &binding : program_.kernels[step->kernel].runnable().bindings)
        if (binding.role == BindingRole::Argument) {
          uint32_t index = step->resource(binding.argument);
          memrefs_[index].firstForm =
              bindsDecoded(binding, plan_.resources[index].layout) ? Form::Buffer : formOf(binding);
        }
}

std::shared_ptr<Storage> Execution::newStorage(const PlannedResource &resource) const {
  return std::make_shared<Storage>(context_, resource.layout, resource.name, resource.location);
}

std::shared_ptr<Storage> Execution::residentStorage(const PlannedResource &resource, const Resource &given,
                                                    Form form, const Watch &watch) const {
  if (given.layout() != resource.layout)
    throw Error(resource.location,
                cat("'", resource.name, "' is ", toString(resource.layout), ", but would start from ",
                    toString(given.layout()), "; give both one size and format"));
  if (given.storage()->context() == context_)
    return given.storage();
  std::shared_ptr<Storage> moved = newStorage(resource);
  upload(*moved, form, bytesOf(download(*given.storage(), watch)), watch);
  return moved;
}

void Execution::startFrom(size_t index, std::shared_ptr<Storage> contents) {
  Memref &memref = memrefs_[index];
  memref.shared = !plan_.resources[index].written;
  (memref.shared ? memref.storage : memref.start) = std::move(contents);
}

void Execution::load(const Inputs &inputs, const std::map<uint32_t, Resource> &resident, InputCache &cache,
                     const Watch &watch) {
  for (size_t i = 0; i < memrefs_.size() && plan_.resources[i].argument; ++i) {
    const PlannedResource &resource = plan_.resources[i];
    std::span<const std::byte> bytes = bytesOf(inputs.arguments[*resource.argument]);
    if (auto given = resident.find(*resource.argument); given != resident.end() && given->second)
      startFrom(i, residentStorage(resource, given->second, memrefs_[i].firstForm, watch));
    else if (!allZero(bytes))
      startFrom(i, cache.get(context_, resource, bytes, memrefs_[i].firstForm, watch));
  }
}

uint64_t Execution::consume(Inputs &inputs, const std::map<uint32_t, Resource> &resident,
                            const Watch &watch) {
  consumed_ = true;
  bool mayRunAgain =
      std::ranges::any_of(program_.kernels, [](const Kernel &kernel) { return kernel.pausing.has_value(); });
  uint64_t uploaded = 0;
  for (size_t i = 0; i < memrefs_.size() && plan_.resources[i].argument; ++i) {
    const PlannedResource &resource = plan_.resources[i];
    Contents &input = inputs.arguments[*resource.argument];
    std::span<const std::byte> bytes = bytesOf(input);
    if (auto given = resident.find(*resource.argument); given != resident.end() && given->second) {
      startFrom(i, residentStorage(resource, given->second, memrefs_[i].firstForm, watch));
    } else if (!allZero(bytes)) {
      upload(*memrefs_[i].storage, memrefs_[i].firstForm, bytes, watch);
      uploaded += bytes.size();
    }
    if (!mayRunAgain)
      std::visit([](auto &held) { held.bytes = Bytes(); }, input);
  }
  return uploaded;
}

void Execution::shareScratch(const Execution &other) {
  scratch_ = true;
  for (size_t i = 0; i < std::min(memrefs_.size(), other.memrefs_.size()); ++i)
    if (!memrefs_[i].shared && !other.memrefs_[i].shared &&
        plan_.resources[i].layout == other.plan_.resources[i].layout)
      memrefs_[i].storage = other.memrefs_[i].storage;
}

void Execution::restart(Commands &commands) {
  failed_ = false;
  for (size_t i = 0; i < memrefs_.size() && plan_.resources[i].argument; ++i) {
    Memref &memref = memrefs_[i];
    const Signature &signature = program_.signature;
    if (scratch_ && plan_.resources[i].written && !signature.isPipeline &&
        !signature.arguments[*plan_.resources[i].argument].read) {
      memref.storage->markWritten(memref.firstForm);
    } else if (memref.start) {
      settle(*memref.start, copyable(memref.firstForm), commands.watch());
      copy(commands, *memref.start, *memref.storage, copyable(memref.firstForm));
    } else if (!memref.shared && !consumed_) {
      memref.storage->markZero();
    }
  }
  for (const KernelState &kernel : kernels_)
    if (kernel.report)
      fill(commands, kernel.report, 0);
}

void Execution::record(Commands &commands, Times &times) {
  restart(commands);
  for (const Step &step : plan_.steps) {
    flushIfFull(commands);
    if (failed_)
      break;
    if (step.kind == StepKind::Zero)
      memrefs_[step.resource(0)].storage->markZero();
    else if (step.kind == StepKind::Copy)
      copyMemref(commands, step, times);
    else
      launch(commands, step, times);
  }
  fetchReports(commands);
}

void Execution::makeCurrent(Commands &commands, Memref &memref, Form form, Times &times) {
  Storage &storage = *memref.storage;
  if (memref.shared)
    return settle(storage, form, commands.watch());
  // Changing the form of what a pass wrote is a cost of the modes chosen; clearing is none.
  TimeSink sink;
  if (!times.passes.empty() && storage.currentForm() && !storage.isCurrent(form))
    sink = [&times](double milliseconds) { times.copies += milliseconds; };
  if (commands.full())
    commands.flush();
  commands.timed(sink, [&] { refresh(commands, storage, form); });
}

void Execution::copyMemref(Commands &commands, const Step &step, Times &times) {
  Memref &from = memrefs_[step.resource(0)], &to = memrefs_[step.resource(1)];
  const Layout &source = from.storage->layout(), &target = to.storage->layout();
  bool alike =
      source.isImage && target.isImage && source.format == target.format && source.kind == target.kind;
  Form form = alike ? copyable(to.firstForm) : Form::Buffer;
  makeCurrent(commands, from, form, times);
  if (target.levels > source.levels)
    makeCurrent(commands, to, form, times);
  commands.timed([&times](double milliseconds) { times.copies += milliseconds; },
                 [&] { copy(commands, *from.storage, *to.storage, form); });
  // At a cautious gigabyte a second.
  commands.expect(context_->hardware().isCpu() ? static_cast<double>(target.bytes()) / 1e6 : 0);
}

Descriptor Execution::bindArgument(Commands &commands, const Binding &binding, Memref &memref, Times &times) {
  Form form = formOf(binding);
  std::shared_ptr<Storage> storage = memref.storage;
  if (bindsDecoded(binding, storage->layout())) {
    if (!memref.shared)
      commands.flush();
    storage = decodedOf(*storage, form, commands.watch());
  } else {
    makeCurrent(commands, memref, form, times);
  }
  if (form == Form::Buffer)
    return {binding.kind, {.buffer = storage->buffer(), .writes = binding.written}};
  const std::shared_ptr<DeviceImage> &image = storage->image(form);
  bool sampled = binding.kind == BindingKind::CombinedImageSampler;
  return {binding.kind,
          {.image = image, .writes = binding.written},
          image->view(static_cast<vk::ImageViewType>(binding.view), image->info().format, sampled),
          sampled ? context_->sampler(binding.sampler, infoOf(binding.format).isInteger()) : vk::Sampler()};
}

std::vector<Descriptor> Execution::bind(Commands &commands, const Step &step, const Bytes &spilled,
                                        Times &times) {
  KernelState &state = kernels_[step.kernel];
  const std::vector<Binding> &bindings = program_.kernels[step.kernel].runnable().bindings;
  std::vector<Descriptor> descriptors;
  for (const Binding &binding : bindings) {
    switch (binding.role) {
    case BindingRole::Argument:
      descriptors.push_back(
          bindArgument(commands, binding, memrefs_[step.resource(binding.argument)], times));
      break;
    case BindingRole::SpilledFields:
      update(commands, state.spilled, spilled);
      descriptors.push_back({binding.kind, {.buffer = state.spilled}});
      break;
    case BindingRole::Report:
      descriptors.push_back({binding.kind, {.buffer = state.report, .writes = true}});
      break;
    case BindingRole::Scratch:
      descriptors.push_back(
          {binding.kind, {.buffer = state.scratch->prepare(commands, step.grid), .writes = binding.written}});
      break;
    case BindingRole::Probe: {
      auto [x, y, z] = step.grid;
      Layout layout{.shape = z > 1 ? Shape{z, y, x} : Shape{y, x}, .element = {ScalarKind::Float, 32, 4}};
      if (!probe_ || probe_->layout() != layout)
        probe_ = newStorage({"the probe", step.location, layout});
      fill(commands, probe_->buffer(), kQuietNan);
      probe_->markWritten(Form::Buffer);
      descriptors.push_back({binding.kind, {.buffer = probe_->buffer(), .writes = true}});
    }
    }
  }
  std::map<uint32_t, Form> written;
  for (const Binding &binding : bindings)
    if (binding.role == BindingRole::Argument && binding.written) {
      uint32_t index = step.resource(binding.argument);
      if (written.emplace(index, formOf(binding)).first->second != formOf(binding))
        throw Error(step.location, cat("this launch writes '", plan_.resources[index].name,
                                       "' through two arguments in different modes; give both one mode"));
      memrefs_[index].storage->markWritten(formOf(binding));
    }
  return descriptors;
}

void Execution::launch(Commands &commands, const Step &step, Times &times) {
  KernelState &state = kernels_[step.kernel];
  const Shader &shader = program_.kernels[step.kernel].runnable();
  Dim3 count = workgroupCount(shader, step.grid), limit = context_->hardware().target.limits.workgroupCount;
  bool sliced = canSlice(shader, count);
  if (!sliced && !std::ranges::equal(count, limit, std::less_equal()))
    throw Error(step.location,
                cat("this launch takes ", join(count, "x"), " workgroups, over the device's limit of ",
                    join(limit, "x"), "; use larger workgroups or a smaller grid"));
  PackedFields fields = packFields(shader, plan_, step, fields_);
  std::vector<Descriptor> descriptors = bind(commands, step, fields.spilled, times);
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
    uint32_t site = wordsOf(*state.reported)[report::kPaused] & ~report::kPausedInLoop;
    if (site == 0 || failed_)
      return watch.setRunningLoop(std::nullopt);
    watch.setRunningLoop(program_.kernels[step.kernel].runnable().sites.at(site - 1).location);
    if (2000 * (watch.seconds() - began) < commands.sliceMilliseconds())
      count = std::min(2 * count, kMostInSubmission);
  }
}

void Execution::flushIfFull(Commands &commands) {
  if (commands.full())
    flush(commands);
}

void Execution::flush(Commands &commands) {
  fetchReports(commands);
  commands.flush();
  failed_ = std::ranges::any_of(kernels_, [](const KernelState &kernel) {
    return kernel.report && wordsOf(*kernel.reported)[report::kFailedSite] != 0;
  });
}

void Execution::fetchReports(Commands &commands) {
  for (const KernelState &kernel : kernels_)
    if (kernel.report)
      copyBytes(commands, kernel.report, 0, kernel.reported, 0, kReportBytes);
}

KernelMessages Execution::messages() const {
  KernelMessages all;
  std::set<uint32_t> seen;
  for (const Step &step : plan_.steps) {
    if (step.kind != StepKind::Launch || !kernels_[step.kernel].report || !seen.insert(step.kernel).second)
      continue;
    KernelMessages some = decodeReport(wordsOf(*kernels_[step.kernel].reported),
                                       program_.kernels[step.kernel].runnable().sites);
    all.messages.insert(all.messages.end(), some.messages.begin(), some.messages.end());
    all.dropped += some.dropped;
  }
  return all;
}

RunResult Execution::result() const {
  RunResult result{.arguments = std::vector<Resource>(program_.signature.arguments.size()),
                   .probe = Resource(probe_),
                   .messages = messages()};
  std::vector<std::optional<uint32_t>> lastLaunches = lastWritingLaunches(program_, plan_);
  for (size_t i = 0; i < memrefs_.size(); ++i) {
    const PlannedResource &resource = plan_.resources[i];
    if (resource.argument)
      result.arguments[*resource.argument] = Resource(memrefs_[i].storage);
    else
      result.intermediates.push_back({resource.name, resource.location, Resource(memrefs_[i].storage),
                                      sharesItsAlloc(plan_, resource) ? lastLaunches[i] : std::nullopt});
  }
  return result;
}

uint64_t Execution::bytesMoved() const {
  uint64_t bytes = 0;
  for (const Step &step : plan_.steps) {
    std::set<std::pair<uint32_t, bool>> accesses;
    if (step.kind == StepKind::Copy)
      accesses = {{step.resource(0), false}, {step.resource(1), true}};
    if (step.kind == StepKind::Launch)
      for (const Binding &binding : program_.kernels[step.kernel].runnable().bindings) {
        if (binding.role == BindingRole::Argument && binding.read)
          accesses.emplace(step.resource(binding.argument), false);
        if (binding.role == BindingRole::Argument && binding.written)
          accesses.emplace(step.resource(binding.argument), true);
      }
    for (auto [index, written] : accesses)
      bytes += plan_.resources[index].layout.bytes();
  }
  return bytes;
}

} // namespace texel::gpu
