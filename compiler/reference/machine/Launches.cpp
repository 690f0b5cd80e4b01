// From the entry's inputs to the invocations of each workgroup.
#include "compiler/core/program/Plan.h"
#include "compiler/reference/machine/Machine.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace texel::reference {
namespace {

uint64_t volume(Dim3 size) { return elementCount({size[0], size[1], size[2]}); }

/// Tiles for a kernel that cannot tell: the unit of sampling.
Dim3 tileFor(Dim3 grid) { return grid[1] == 1 && grid[2] == 1 ? Dim3{64, 1, 1} : Dim3{16, 8, 1}; }

void checkInput(const Argument &argument, const Contents &contents) {
  const Shape &shape = shapeOf(contents);
  auto fits = [](int64_t declared, int64_t given) { return declared == kDynamic || declared == given; };
  const auto *array = std::get_if<Array>(&contents);
  if ((argument.kind == ArgumentKind::Image) == (array != nullptr) ||
      (array && array->element != argument.element) || !std::ranges::equal(argument.shape, shape, fits))
    throw Error(argument.location,
                cat("the input for '", argument.name, "' does not have its type and shape"));
}

void copyInto(Memory &copy, uint32_t level, const View &view) {
  Locator locator;
  for (int64_t element = 0; element < elementCount(view.shape); ++element) {
    delinearize(element, view.shape, locator.indices);
    if (std::optional<Place> place = locator.locate(view, 0, true))
      copy.store({static_cast<size_t>(element), level}, view.memory->load(*place));
  }
}

Contents contentsOf(const View &view, const Argument &result, bool mips) {
  const Image *image = view.memory->image();
  uint32_t levels = mips ? fullLevelCount(view.shape, result.imageKind) : 1;
  if (!view.parent && !view.level && (!image || (image->format == result.format && image->levels == levels)))
    return view.memory->contents();
  Memory copy(result.name, Storage::Device, result.element,
              image ? Contents(Image{result.format, result.imageKind, view.shape, levels})
                    : Array{result.element, view.shape});
  for (uint32_t level = 0; level < std::min(levels, view.levels()); ++level)
    copyInto(copy, level, oneLevelOf(view, level));
  return copy.release();
}

} // namespace

Machine::Invocation Machine::invocationOf(const Routine &routine) {
  return {&routine, routine.registers, std::vector<ViewPointer>(routine.registers.size())};
}

void Machine::bindFixedMemory(Invocation &self) const {
  for (auto [view, number] : self.routine->fixedMemory) {
    const MemrefInfo &info = code_.memrefs[number];
    self.views[view] = wholeView(std::make_shared<Memory>(info, info.shape), info.settings);
  }
}

void Machine::bindInputs(Invocation &entry, const Inputs &inputs) const {
  const Signature &signature = entry.routine->signature;
  if (inputs.arguments.size() != signature.arguments.size())
    throw Error(signature.location, cat("'", signature.name, "' takes ", signature.arguments.size(),
                                        " arguments, but was given ", inputs.arguments.size()));
  auto nextLane = entry.routine->parameterLanes.begin();
  for (uint32_t i = 0; i < inputs.arguments.size(); ++i) {
    const Argument &argument = signature.arguments[i];
    if (argument.role != ArgumentRole::Passed)
      continue;
    checkInput(argument, inputs.arguments[i]);
    auto memory =
        std::make_shared<Memory>(argument.name, Storage::Device, argument.element, inputs.arguments[i]);
    memory->argument = i;
    memory->mayRace = argument.written;
    if (argument.kind == ArgumentKind::Parameter)
      for (size_t lane = 0; std::cmp_less(lane, elementCount(argument.shape)); ++lane)
        entry.data[argument.shape.empty() ? i : *nextLane++] = memory->load({lane});
    entry.views[i] = wholeView(std::move(memory), entry.routine->argumentViews[i]);
  }
}

ReferenceResult Machine::run(const Inputs &inputs) {
  const Routine &routine = code_.routines.front();
  Invocation entry = invocationOf(routine);
  bindInputs(entry, inputs);
  bindFixedMemory(entry);
  if (routine.signature.isPipeline)
    execute(entry);
  else
    launch(entry, inputs.grid, std::nullopt);

  // Before any memory is released, since a result may show an argument.
  std::vector<Contents> returned;
  const std::vector<Argument> &arguments = routine.signature.arguments;
  for (size_t i = routine.argumentViews.size(); i < inputs.arguments.size() && !options_.tracer; ++i) {
    const View &view = *entry.views[entry.stoppedAt().list[returned.size()]];
    bool isChain = view.levels() > 1 && (!view.memory->argument || arguments[*view.memory->argument].mips);
    returned.push_back(contentsOf(view, arguments[i], arguments[i].mips || isChain));
  }
  ReferenceResult result = {.findings = std::move(log_.findings),
                            .messages = std::move(log_.messages),
                            .workgroupsRun = workgroupsRun_,
                            .workgroupsInAll = workgroupsInAll_};
  for (uint32_t i = 0; i < routine.argumentViews.size(); ++i) {
    Memory &memory = *entry.views[i]->memory;
    if (workgroupsRun_ != workgroupsInAll_ && memory.mayRace && !options_.tracer) {
      std::vector<uint8_t> &covered = result.covered[i];
      covered.resize(memory.numberOf({0, memory.levels()}));
      for (size_t element = 0; element < covered.size(); ++element)
        covered[element] = memory.history.wasStored(element) ? 1 : 0;
    }
    result.arguments.push_back(memory.release());
  }
  std::ranges::move(returned, std::back_inserter(result.arguments));
  return result;
}

void Machine::launchFromHost(const Invocation &host, const Instruction &op) {
  Invocation kernel = invocationOf(code_.routines[op.number]);
  size_t count = kernel.routine->signature.arguments.size();
  for (size_t i = 0; i < count; ++i) {
    kernel.data[i] = defined(host, op.list[i], op);
    kernel.views[i] = host.views[op.list[i]];
  }
  for (Register passed = op.a; Register lane : kernel.routine->parameterLanes)
    kernel.data[lane] = defined(host, passed++, op);
  bindFixedMemory(kernel);
  if (op.list.size() == count) {
    launch(kernel, std::nullopt, std::nullopt);
    return;
  }
  Dim3 grid;
  Dim3 threads;
  for (size_t axis = 0; axis < 3; ++axis) {
    int32_t blocks = defined(host, op.list[count + axis], op).index();
    threads[axis] = std::max(defined(host, op.list[count + 3 + axis], op).index(), 0);
    grid[axis] = std::max(blocks, 0) * threads[axis];
  }
  launch(kernel, grid, threads);
}

void Machine::launch(const Invocation &prototype, std::optional<Dim3> grid, std::optional<Dim3> workgroup) {
  const Routine &kernel = *prototype.routine;
  const Signature &signature = kernel.signature;
  if (!grid)
    grid = signature.grid.argument ? signature.grid.over(prototype.views[*signature.grid.argument]->shape)
                                   : signature.grid.size;
  if (!grid)
    throw Error(signature.location,
                cat("'", signature.name, "' has no grid of its own; give it a 'texel.grid', or pass --grid"));
  if (volume(*grid) == 0)
    return;
  grid_ = signature.rounded(*grid);
  workgroupSize_ = signature.observesWorkgroup
                       ? workgroup.value_or(signature.workgroup.value_or(tileFor(grid_)))
                       : tileFor(grid_);
  for (size_t axis = 0; axis < 3; ++axis)
    workgroupCount_[axis] = ((grid_[axis] - 1) / workgroupSize_[axis]) + 1;

  // Invocations that never wait can take turns in one set of registers.
  std::vector<Invocation> members(kernel.waits.empty() ? 1 : volume(workgroupSize_), prototype);
  // What atomics and passes leave is final only after every invocation.
  bool partWillDo = &kernel == &code_.routines.front() && !kernel.hasAtomics;
  std::vector<uint64_t> chosen = partWillDo ? chooseWorkgroups() : std::vector<uint64_t>{};
  uint64_t count = chosen.empty() ? volume(workgroupCount_) : chosen.size();
  workgroupsInAll_ += volume(workgroupCount_);
  beginPass(signature.name, signature.location);
  for (uint64_t i = 0; i < count && !(partWillDo && options_.tracer && options_.tracer->found()); ++i)
    runWorkgroup(members, chosen.empty() ? i : chosen[i]);
  endPass();
}

/// In order; empty for all. A sample holds the corners, then clusters spread over the grid and its edges:
/// neighbours run together, so that races between them show.
std::vector<uint64_t> Machine::chooseWorkgroups() const {
  std::set<uint64_t> chosen;
  auto choose = [&](uint64_t x, uint64_t y, uint64_t z) {
    auto within = [&](uint64_t index, size_t axis) {
      return std::min<uint64_t>(index, workgroupCount_[axis] - 1);
    };
    chosen.insert((((within(z, 2) * workgroupCount_[1]) + within(y, 1)) * workgroupCount_[0]) + within(x, 0));
  };
  if (options_.onlyAround) {
    auto [x, y, z] = *options_.onlyAround;
    choose(x / workgroupSize_[0], y / workgroupSize_[1], z / workgroupSize_[2]);
    return {*chosen.begin()};
  }
  uint64_t wanted = std::max<uint64_t>(options_.maxInvocations / volume(workgroupSize_), 1);
  if (options_.maxInvocations == 0 || volume(workgroupCount_) <= 2 * wanted)
    return {};

  for (uint64_t corner = 0; corner < 8; ++corner)
    choose((corner & 1U) * UINT32_MAX, (corner >> 1U & 1U) * UINT32_MAX, (corner >> 2U) * UINT32_MAX);
  uint64_t state = 0;
  auto pick = [&](size_t axis) -> uint64_t {
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    uint64_t side = state >> 60U;
    return side < 2 ? side * UINT32_MAX : (state >> 28U) % workgroupCount_[axis];
  };
  while (chosen.size() < wanted) {
    uint64_t x = pick(0);
    uint64_t y = pick(1);
    uint64_t z = pick(2);
    choose(x, y, z);
    choose(x + 1, y, z);
    choose(x, y + 1, z);
    choose(x, y, z + 1);
  }
  return {chosen.begin(), chosen.end()};
}

void Machine::runWorkgroup(std::vector<Invocation> &members, uint64_t index) {
  const Routine &kernel = *members.front().routine;
  Dim3 origin;
  for (size_t axis = 0; axis < 3; ++axis) {
    workgroup_[axis] = index % workgroupCount_[axis];
    origin[axis] = workgroup_[axis] * workgroupSize_[axis];
    index /= workgroupCount_[axis];
  }
  ++workgroupsRun_;
  clock_.beginWorkgroup(origin, workgroupSize_);
  for (auto [view, number] : kernel.fixedMemory)
    if (code_.memrefs[number].storage == Storage::Workgroup)
      members.front().views[view]->memory->forget();

  for (uint32_t local = 0, count = volume(workgroupSize_); local < count; ++local) {
    Invocation &self = members[kernel.waits.empty() ? 0 : local];
    Dim3 offset = localId(local, workgroupSize_);
    self.next = 0;
    self.local = local;
    self.id = {origin[0] + offset[0], origin[1] + offset[1], origin[2] + offset[2]};
    self.inGrid = self.id[0] < grid_[0] && self.id[1] < grid_[1] && self.id[2] < grid_[2];
    self.traced = options_.tracer && options_.tracer->follows(self.id);
    if (self.inGrid || kernel.signature.observesWorkgroup)
      execute(self);
  }
  if (!kernel.waits.empty())
    runTogether(members);
}

void Machine::beginPass(const std::string &kernel, const SourceLocation &location) {
  if (launches_ == kMaxPlanSteps)
    throw Error(location, cat("the host code launches over ", kMaxPlanSteps, " passes; shorten its loops"));
  inPass_ = checkRaces_ = true;
  clock_.beginPass();
  if (options_.tracer)
    options_.tracer->beginPass(kernel, launches_);
  ++launches_;
}

void Machine::beginPoint(Invocation &self, const Instruction &op) {
  // The loop's iteration, which its counter keeps in the second lane.
  auto axis = [&](Register counter) {
    return counter == kNone ? 0 : static_cast<uint32_t>(self.data[counter].lanes[1]);
  };
  self.id = workgroup_ = {axis(op.a), axis(op.b), axis(op.c)};
  self.traced = options_.tracer && options_.tracer->follows(self.id);
  clock_.beginWorkgroup(self.id, {1, 1, 1});
}

void Machine::endPass() {
  inPass_ = checkRaces_ = false;
  log_.endPass();
  if (options_.tracer)
    options_.tracer->endPass();
}

uint32_t Machine::builtin(const Invocation &self, const Instruction &op) const {
  switch (static_cast<Builtin>(op.rule.mode)) {
  case Builtin::GlobalId:
    return self.id[op.number];
  case Builtin::ThreadId:
    return self.id[op.number] % workgroupSize_[op.number];
  case Builtin::BlockId:
    return workgroup_[op.number];
  case Builtin::BlockDim:
    return workgroupSize_[op.number];
  case Builtin::GridDim:
    return workgroupCount_[op.number];
  case Builtin::LaneId:
    return self.local % options_.subgroupSize;
  case Builtin::SubgroupId:
    return self.local / options_.subgroupSize;
  case Builtin::SubgroupSize:
    return options_.subgroupSize;
  case Builtin::SubgroupCount:
    return ((volume(workgroupSize_) - 1) / options_.subgroupSize) + 1;
  case Builtin::LocalIndex:
    return self.local;
  case Builtin::GroupInvocations:
    return volume(workgroupSize_);
  }
  return 0;
}

} // namespace texel::reference
