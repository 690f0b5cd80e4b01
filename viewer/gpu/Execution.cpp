#include "viewer/gpu/Execution.h"

#include "viewer/gpu/Checks.h"

namespace texel::gpu {
namespace {

constexpr uint32_t kQuietNan = 0x7FC00000;

bool allZero(std::span<const std::byte> bytes) {
  return bytes.empty() ||
         (bytes[0] == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

bool bindsDecoded(const Binding &binding, const Layout &layout) {
  return layout.isImage && infoOf(layout.format).compressed && binding.format != layout.format;
}

/// Transfers reach a multisampled image only through its buffer.
Form copyable(Form form) { return form == Form::Multisample ? Form::Buffer : form; }

/// A range cannot be empty, but one byte holds no word.
void fitRange(Descriptor &descriptor, const Layout &layout) {
  if (descriptor.kind >= BindingKind::UniformTexelBuffer) {
    descriptor.format = vulkanFormat(layout.format);
    descriptor.bytes = layout.bytes();
  } else if (descriptor.kind == BindingKind::StorageBuffer && !layout.isImage) {
    descriptor.bytes = std::max<uint64_t>((layout.bytes() + 3) / 4 * 4, 1);
  }
}

bool sharesItsAlloc(const Plan &plan, const PlannedResource &resource) {
  return std::ranges::count(plan.resources, resource.location, &PlannedResource::location) > 1;
}

/// Such a one may hold another's contents by now.
bool isUnseen(const Program &program, const PlannedResource &resource) {
  return std::ranges::any_of(
      program.unseen, [&](uint32_t index) { return program.intermediates[index].name == resource.name; });
}

/// By resource, counting the source's launches from 0; none where a copy or a fused kernel wrote last.
std::vector<std::optional<uint32_t>> lastWritingLaunches(const Program &program, const Plan &plan) {
  std::vector<std::optional<uint32_t>> launches(plan.resources.size());
  uint32_t launch = 0;
  for (const Step &step : plan.steps) {
    if (step.kind == StepKind::Copy)
      launches[plan.ownerOf(step.resource(1))].reset();
    if (step.kind != StepKind::Launch)
      continue;
    const Kernel &kernel = program.kernels[step.kernel];
    for (const Binding &binding : kernel.runnable().bindings)
      if (binding.role == BindingRole::Argument && binding.written)
        launches[plan.ownerOf(step.resource(binding.argument))] =
            kernel.parts.empty() ? std::optional(launch) : std::nullopt;
    launch += std::max<size_t>(kernel.parts.size(), 1);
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
      most = kernel.signature.grid.indirect ? UINT64_MAX : most;
    }
  for (auto [kernel, most] : mostWorkgroups)
    prepareKernel(kernel, most, watch);
  chooseFirstForms();
  for (size_t i = 0; i < memrefs_.size(); ++i)
    memrefs_[i].storage = newStorage(plan_.resources[i]);
}

void Execution::chooseFirstForms() {
  // Backwards, so that the first launch has the last word.
  for (auto step = plan_.steps.rbegin(); step != plan_.steps.rend(); ++step)
    if (step->kind == StepKind::Launch)
      for (const Binding &binding : program_.kernels[step->kernel].runnable().bindings)
        if (binding.role == BindingRole::Argument) {
          uint32_t index = plan_.ownerOf(step->resource(binding.argument));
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
    if (step.kind == StepKind::Launch && snapshotBytes_ != 0 && !times.passes.empty())
      takeSnapshots(commands, step, times.passes.size() - 1);
  }
  fetchReports(commands);
}

void Execution::takeSnapshots(Commands &commands, const Step &step, size_t pass) {
  // A device has few allocations to give, however small.
  constexpr uint64_t kLeastBytes = 1U << 20U;
  for (const Binding &binding : program_.kernels[step.kernel].runnable().bindings) {
    if (binding.role != BindingRole::Argument || !binding.written)
      continue;
    uint32_t index = step.resource(binding.argument);
    const PlannedResource &owner = plan_.resources[plan_.ownerOf(index)];
    Storage &written = *memrefs_[plan_.ownerOf(index)].storage;
    uint64_t bytes = std::max(owner.layout.bytes(), kLeastBytes);
    if (bytes > snapshotBytes_ || !written.currentForm())
      continue;
    snapshotBytes_ -= bytes;
    std::shared_ptr<Storage> kept = newStorage(owner);
    copy(commands, written, *kept, *written.currentForm());
    snapshots_.push_back(
        {pass, owner.name, Resource(kept), plan_.resources[index].levelOf.value_or(LevelOf{}).level});
  }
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
  if (plan_.resources[step.resource(0)].levelOf || plan_.resources[step.resource(1)].levelOf)
    return copyOneLevel(commands, step, times);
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

Descriptor Execution::bindArgument(Commands &commands, const Binding &binding, uint32_t index, Times &times) {
  Form form = formOf(binding);
  const std::optional<LevelOf> &view = plan_.resources[index].levelOf;
  Memref &memref = memrefs_[plan_.ownerOf(index)];
  std::shared_ptr<Storage> storage = memref.storage;
  bool staged = view && form == Form::Buffer;
  if (bindsDecoded(binding, storage->layout())) {
    if (!memref.shared)
      commands.flush();
    storage = decodedOf(*storage, form, commands.watch());
  } else if (!staged) {
    makeCurrent(commands, memref, form, times);
  }
  if (staged)
    return {binding.kind,
            {.buffer = stageLevel(commands, index, *storage, times), .writes = binding.written}};
  if (form == Form::Buffer)
    return {binding.kind, {.buffer = storage->buffer(), .writes = binding.written}};
  const std::shared_ptr<DeviceImage> &image = storage->image(form);
  bool sampled = binding.kind == BindingKind::CombinedImageSampler;
  return {binding.kind,
          {.image = image, .writes = binding.written},
          image->view(static_cast<vk::ImageViewType>(binding.view), image->info().format,
                      binding.kind != BindingKind::StorageImage && !view, view ? view->level : 0),
          sampled ? context_->sampler(binding.sampler, infoOf(binding.format).isInteger()) : vk::Sampler()};
}

std::vector<Descriptor> Execution::bind(Commands &commands, const Step &step, const PackedFields &fields,
                                        Times &times) {
  KernelState &state = kernels_[step.kernel];
  const Shader &shader = program_.kernels[step.kernel].runnable();
  const std::vector<Binding> &bindings = shader.bindings;
  if (state.constants != fields.constants) {
    state.constants = fields.constants;
    state.pipeline = context_->pipelines().get(shader, state.constants);
  }
  std::vector<Descriptor> descriptors;
  for (const Binding &binding : bindings) {
    switch (binding.role) {
    case BindingRole::Argument:
      descriptors.push_back(bindArgument(commands, binding, step.resource(binding.argument), times));
      if (shader.measuresBuffers)
        fitRange(descriptors.back(), plan_.resources[step.resource(binding.argument)].layout);
      break;
    case BindingRole::SpilledFields:
      update(commands, state.spilled, fields.spilled);
      descriptors.push_back({binding.kind, {.buffer = state.spilled}});
      break;
    case BindingRole::Parameters: {
      std::shared_ptr<Buffer> &block = state.blocks[binding.name];
      if (!block)
        block = context_->makeBuffer(binding.bytes, MemoryUse::Device, binding.name);
      update(commands, block, fields.blocks.at(binding.name));
      descriptors.push_back({binding.kind, {.buffer = block}});
      break;
    }
    case BindingRole::Sampler:
      descriptors.push_back(
          {.kind = binding.kind,
           .sampler = context_->sampler(binding.sampler, infoOf(binding.format).isInteger())});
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
      // A level in buffer mode goes back to its chain after the launch.
      index = formOf(binding) == Form::Buffer ? index : plan_.ownerOf(index);
      if (written.emplace(index, formOf(binding)).first->second != formOf(binding))
        throw Error(step.location, cat("this launch writes '", plan_.resources[index].name,
                                       "' through two arguments in different modes; give both one mode"));
      memrefs_[index].storage->markWritten(formOf(binding));
    }
  return descriptors;
}

void Execution::flushIfFull(Commands &commands) {
  if (commands.full())
    flush(commands);
}

void Execution::flush(Commands &commands) {
  fetchReports(commands);
  commands.flush();
  failed_ = std::ranges::any_of(kernels_, [](const KernelState &kernel) {
    return kernel.report && kernel.reportWords()[report::kFailedSite] != 0;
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
    KernelMessages some =
        decodeReport(kernels_[step.kernel].reportWords(), program_.kernels[step.kernel].runnable().sites);
    all.messages.insert(all.messages.end(), some.messages.begin(), some.messages.end());
    all.dropped += some.dropped;
  }
  return all;
}

RunResult Execution::result() const {
  RunResult result{.arguments = std::vector<Resource>(program_.signature.arguments.size()),
                   .probe = Resource(probe_),
                   .messages = messages(),
                   .snapshots = snapshots_};
  std::vector<std::optional<uint32_t>> lastLaunches = lastWritingLaunches(program_, plan_);
  for (size_t i = 0; i < memrefs_.size(); ++i) {
    const PlannedResource &resource = plan_.resources[i];
    if (resource.argument)
      result.arguments[*resource.argument] = Resource(memrefs_[i].storage);
    else if (!resource.levelOf && !isUnseen(program_, resource))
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
