#include "app/model/tune/SearchSpace.h"

#include "compiler/core/program/Plan.h"

#include <algorithm>

namespace texel {
namespace {

// Each list has the sizes that most often win first.
constexpr Dim3 kLineWorkgroups[] = {{256, 1, 1}, {128, 1, 1}, {512, 1, 1}, {64, 1, 1}, {1024, 1, 1}};
constexpr Dim3 kPlaneWorkgroups[] = {{32, 4, 1},  {64, 2, 1},  {16, 8, 1}, {32, 8, 1}, {32, 2, 1},
                                     {128, 1, 1}, {16, 16, 1}, {64, 4, 1}, {8, 16, 1}, {8, 32, 1},
                                     {256, 1, 1}, {8, 8, 1},   {32, 16, 1}};
constexpr Dim3 kVolumeWorkgroups[] = {{8, 8, 4}, {8, 4, 4}, {16, 4, 2}};
constexpr Dim3 kLineBlocks[] = {{4, 1, 1}, {1, 1, 1}, {2, 1, 1}, {8, 1, 1}};
constexpr Dim3 kPlaneBlocks[] = {{1, 4, 1},  {4, 2, 1},  {1, 8, 1},  {4, 4, 1}, {1, 1, 1},
                                 {4, 1, 1},  {2, 4, 1},  {8, 2, 1},  {2, 8, 1}, {1, 2, 1},
                                 {1, 16, 1}, {2, 2, 1},  {4, 8, 1},  {8, 4, 1}, {2, 1, 1},
                                 {8, 1, 1},  {2, 16, 1}, {4, 16, 1}, {8, 8, 1}};
constexpr Dim3 kGatherBlocks[] = {{4, 2, 1}, {4, 4, 1}};
constexpr size_t kSeedBlocks = 5;
constexpr uint32_t kDepths[] = {2, 3, 1, 4, 6};

/// To name such a kernel would undo the fusion.
bool isAlsoFused(const Kernel &kernel, const Program &program) {
  return std::ranges::any_of(program.kernels, [&](const Kernel &other) {
    return std::ranges::count(other.parts, kernel.signature.name) != 0;
  });
}

/// The longest grid along each axis.
Dim3 largestGrid(const Program &program, const Inputs &inputs) {
  Dim3 largest = {1, 1, 1};
  for (const Step &step : makePlan(program, inputs).steps)
    for (size_t axis = 0; axis < 3; ++axis)
      largest[axis] = std::max(largest[axis], step.grid[axis]);
  return largest;
}

/// The first of each list, then the second of each, and so on.
std::vector<Choices> interleave(const std::vector<std::vector<Choices>> &lists) {
  std::vector<Choices> all;
  for (size_t place = 0, before = SIZE_MAX; before != all.size(); ++place) {
    before = all.size();
    for (const std::vector<Choices> &list : lists)
      if (place < list.size())
        all.push_back(list[place]);
  }
  return all;
}

} // namespace

SearchSpace::SearchSpace(Choices given, const Program &program, const Target &target, const Inputs &inputs)
    : given_(std::move(given)), cpu_(target.processor == Processor::Cpu) {
  auto anyKernelFree = [&](std::string Kernel::*refusal) {
    return std::ranges::any_of(program.kernels,
                               [&](const Kernel &kernel) { return (kernel.*refusal).empty(); });
  };
  Dim3 grid = largestGrid(program, inputs);
  bool line = grid[1] == 1 && grid[2] == 1;
  using Sizes = std::span<const Dim3>;
  if (!given_.workgroup && anyKernelFree(&Kernel::workgroupFixed))
    for (Sizes sizes : {line ? Sizes(kLineWorkgroups) : Sizes(kPlaneWorkgroups),
                        grid[2] > 1 ? Sizes(kVolumeWorkgroups) : Sizes()})
      for (Dim3 size : sizes)
        if (size[0] * size[1] * size[2] <= target.limits.workgroupInvocations)
          workgroups_.push_back(size);
  if (!given_.coarsen && anyKernelFree(&Kernel::coarsenIllegal))
    for (Dim3 size : line ? Sizes(kLineBlocks) : Sizes(kPlaneBlocks))
      blocks_.push_back(size);
  images_ = freeImagesOf(program);
  groupings_ = groupings(program);
  for (uint32_t i = 0; i < program.signature.arguments.size(); ++i)
    if (const Argument &argument = program.signature.arguments[i];
        std::ranges::count(argument.shape, kDynamic) != 0 && !program.specialized.contains(i))
      sizes_.insert(argument.name);
  start_ = pinned(given_, program);
  // Known sizes take away guards, so the best block may be another with them.
  if (!program.signature.isPipeline)
    start_.specialize.insert(sizes_.begin(), sizes_.end());
}

std::vector<SearchSpace::FreeImage> SearchSpace::freeImagesOf(const Program &program) const {
  std::vector<FreeImage> images;
  for (const Kernel &kernel : program.kernels) {
    if (given_.mode || isAlsoFused(kernel, program))
      continue;
    std::string prefix = kernel.signature.name + ".";
    for (const ImageDecision &decision : kernel.images) {
      const Argument &argument = kernel.signature.arguments[decision.argument];
      std::string position = cat("arg", decision.argument);
      if (std::ranges::any_of(std::array{argument.name, position, prefix + argument.name, prefix + position},
                              [&](const std::string &name) { return given_.modes.contains(name); }))
        continue;
      FreeImage image{program.signature.isPipeline ? prefix + argument.name : argument.name, decision.mode,
                      argument.written};
      for (ImageMode mode : {ImageMode::Buffer, ImageMode::Fetch, ImageMode::Read})
        if (!decision.illegal.contains(mode))
          image.legal.push_back(mode);
      if (image.legal.size() > 1)
        images.push_back(std::move(image));
    }
  }
  return images;
}

std::vector<Choices> SearchSpace::groupings(const Program &program) const {
  std::vector<Choices> all;
  if (!program.signature.isPipeline || given_.fuse == Switch::Off)
    return all;
  Choices from = given_;
  from.fuse = given_.fuse.value_or(Switch::Auto);
  Choices eager = from;
  eager.fuse = Switch::On;
  all.push_back(eager);
  for (uint32_t depth : kDepths)
    if (!given_.fuseDepth)
      all.emplace_back(eager).fuseDepth = depth;
  // Each boundary between two kernels, the other way.
  for (const Kernel &kernel : program.kernels) {
    for (size_t i = 0; i + 1 < kernel.parts.size(); ++i)
      all.emplace_back(from).fusions.try_emplace(kernel.parts[i], Switch::Off);
    all.emplace_back(from).fusions.try_emplace(
        kernel.parts.empty() ? kernel.signature.name : kernel.parts.back(), Switch::On);
  }
  return all;
}

std::vector<std::vector<Choices>> SearchSpace::resized(const Choices &from, const Program &program,
                                                       bool blocks) const {
  auto byKernel = blocks ? &Choices::blocks : &Choices::workgroups;
  std::vector<std::vector<Choices>> lists;
  for (const Kernel &kernel : program.kernels) {
    const std::string &name = kernel.signature.name;
    if (!(blocks ? kernel.coarsenIllegal : kernel.workgroupFixed).empty() ||
        (given_.*byKernel).contains(name) || isAlsoFused(kernel, program))
      continue;
    std::vector<Choices> &list = lists.emplace_back();
    for (Dim3 size : blocks ? blocks_ : workgroups_)
      if (program.kernels.size() > 1)
        (list.emplace_back(from).*byKernel)[name] = size;
      else
        list.emplace_back(from).*(blocks ? &Choices::coarsen : &Choices::workgroup) = size;
  }
  return lists;
}

Choices SearchSpace::pinned(Choices choices, const Program &program) const {
  for (const FreeImage &image : freeImagesOf(program))
    choices.modes[image.name] = image.mode;
  // The flags then name the same kernels for `compile` and `export`.
  if (!choices.fuse &&
      std::ranges::any_of(program.kernels, [](const Kernel &kernel) { return !kernel.parts.empty(); }))
    choices.fuse = Switch::Auto;
  if (program.kernels.size() == 1 && !workgroups_.empty())
    choices.workgroup = program.kernels[0].shader.workgroup;
  if (program.kernels.size() == 1 && !blocks_.empty())
    choices.coarsen = Dim3{program.kernels[0].shader.block[0], program.kernels[0].shader.block[1], 1};
  return choices;
}

Choices SearchSpace::withModes(Choices choices, ImageMode forInputs, ImageMode forOutputs) const {
  for (const FreeImage &image : images_)
    if (ImageMode mode = image.written ? forOutputs : forInputs; std::ranges::count(image.legal, mode) != 0)
      choices.modes[image.name] = mode;
  return choices;
}

std::vector<Choices> SearchSpace::seeds() const {
  using enum ImageMode;
  std::vector<std::vector<Choices>> lists = {groupings_};
  for (auto [forInputs, forOutputs] : {std::pair(Fetch, Read), {Buffer, Buffer}, {Fetch, Buffer}}) {
    // A CPU has time for few candidates, and lavapipe loads from buffers several times slower.
    if (cpu_ && forInputs == Buffer)
      continue;
    Choices choices = withModes(start_, forInputs, forOutputs);
    std::vector<Choices> &list = lists.emplace_back();
    for (size_t i = 0; i < std::min(kSeedBlocks, blocks_.size()); ++i)
      list.emplace_back(choices).coarsen = blocks_[i];
    list.push_back(choices);
  }
  // Staging pays with a block of its own, so it is seldom a neighbour's gain.
  if (given_.stage == Switch::Auto && !blocks_.empty()) {
    Choices staged = withModes(start_, Fetch, Buffer);
    staged.stage = Switch::On;
    staged.coarsen = blocks_[0];
    lists.push_back({staged});
  }
  // So do gathers, which need a block that reads squares.
  if (given_.gather == Switch::Auto && std::ranges::count(blocks_, kGatherBlocks[0]) != 0) {
    Choices gathered = withModes(start_, Fetch, Buffer);
    gathered.gather = Switch::On;
    std::vector<Choices> &list = lists.emplace_back();
    for (Dim3 block : kGatherBlocks)
      list.emplace_back(gathered).coarsen = block;
  }
  return interleave(lists);
}

std::vector<Choices> SearchSpace::neighbours(const Choices &choices, const Program &program) const {
  Choices from = pinned(choices, program);
  std::vector<Choices> blocks = interleave(resized(from, program, true));
  std::vector<Choices> workgroups = interleave(resized(from, program, false));
  std::vector<Choices> modes, switches;
  for (const FreeImage &image : freeImagesOf(program))
    for (ImageMode mode : image.legal)
      modes.emplace_back(from).modes[image.name] = mode;
  switches.emplace_back(from).specialize = given_.specialize;
  switches.emplace_back(from).specialize.insert(sizes_.begin(), sizes_.end());
  for (Switch Choices::*option : {&Choices::stage, &Choices::hoist, &Choices::gather})
    for (Switch setting : {Switch::On, Switch::Off})
      if (given_.*option == Switch::Auto)
        switches.emplace_back(from).*option = setting;
  std::vector<Choices> all = interleave({blocks, workgroups, modes, switches});
  std::erase(all, from);
  return all;
}

Choices plainChoices(Choices choices) {
  choices.coarsen = Dim3{1, 1, 1};
  choices.blocks.clear();
  choices.stage = choices.gather = choices.hoist = Switch::Off;
  return choices;
}

std::string summarizeLowering(const Program &program) {
  std::vector<std::string> kernels;
  for (const Kernel &kernel : program.kernels) {
    std::string text = program.kernels.size() > 1 ? kernel.signature.name + ": " : "";
    text += cat(toString(kernel.shader.workgroup), ", block ", toString(kernel.shader.block));
    for (const ImageDecision &image : kernel.images)
      text += cat(&image == kernel.images.data() ? ", " : " ",
                  kernel.signature.arguments[image.argument].name, "=", image.mode);
    kernels.push_back(text);
  }
  return join(kernels, "; ");
}

} // namespace texel
