#include "compiler/core/program/Plan.h"

#include "compiler/core/program/HostArithmetic.h"
#include "compiler/core/support/SizeText.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace texel {
namespace {

/// Drivers promise 4096 allocations, and an intermediate may take two.
constexpr size_t kMaxLiveIntermediates = 1024;

Layout declaredLayout(const Argument &argument) {
  if (argument.kind != ArgumentKind::Image)
    return {.shape = argument.shape, .element = argument.element};
  return {.isImage = true, .shape = argument.shape, .format = argument.format, .kind = argument.imageKind};
}

bool shapeFits(const Shape &declared, const Shape &shape) {
  return std::ranges::equal(declared, shape, [](int64_t want, int64_t extent) {
    return extent >= 0 && extent <= INT32_MAX && (want == kDynamic || want == extent);
  });
}

void checkInput(const Argument &argument, const Contents &contents) {
  Layout want = declaredLayout(argument), given = layoutOf(contents);
  bool sameType = want.isImage ? given.format == want.format : given.element.bytes() == want.element.bytes();
  if (given.isImage != want.isImage || !sameType || !shapeFits(want.shape, given.shape))
    throw Error(argument.location, cat("'", argument.name, "' takes ", want.isImage ? "an image" : "an array",
                                       " of ", toString(want), ", but was given ", toString(given)));
  size_t size = std::visit([](const auto &held) { return held.bytes.size(); }, contents);
  if (size != given.bytes() && (size != 0 || argument.kind == ArgumentKind::Parameter))
    throw Error(argument.location,
                cat("'", argument.name, "' needs ", given.bytes(), " bytes, but was given ", size));
}

void checkSpecialized(const Argument &argument, const Array &fixed, const Contents &contents) {
  bool same = true;
  if (argument.kind == ArgumentKind::Parameter)
    same = std::get<Array>(contents).bytes == fixed.bytes;
  else
    for (size_t i = 0; i < shapeOf(contents).size(); ++i)
      same = same && shapeOf(contents)[i] == signedLane(fixed, i);
  if (!same)
    throw Error(argument.location, cat("'", argument.name, "' differs from what --specialize fixed it to; ",
                                       "compile again, or drop the flag"));
}

Array integer(ElementType type, int64_t number) {
  Array value = zeroArray(type, {});
  setLaneBits(value, 0, static_cast<uint64_t>(number));
  return value;
}

class Planner {
public:
  Planner(const Program &program, const Inputs &inputs) : program_(program), inputs_(inputs) {}

  Plan run() {
    bindArguments();
    bindResults(evaluate(program_.host, {}));
    clearLate();
    shareIntermediates();
    return std::move(plan_);
  }

private:
  void bindArguments() {
    const Signature &signature = program_.signature;
    if (inputs_.arguments.size() != signature.arguments.size())
      throw Error(signature.location, cat("'", signature.name, "' takes ", signature.arguments.size(),
                                          " arguments, but was given ", inputs_.arguments.size()));
    if (inputs_.grid && signature.isPipeline)
      throw Error(signature.location,
                  cat("'", signature.name, "' sets the grid of each launch itself; drop --grid"));
    registers_.resize(std::max<size_t>(program_.registerCount, signature.arguments.size()));
    for (uint32_t i = 0; i < signature.arguments.size(); ++i) {
      const Argument &argument = signature.arguments[i];
      const Contents &contents = inputs_.arguments[i];
      if (argument.role != ArgumentRole::Passed)
        continue;
      checkInput(argument, contents);
      if (auto fixed = program_.specialized.find(i); fixed != program_.specialized.end())
        checkSpecialized(argument, fixed->second, contents);
      if (argument.kind == ArgumentKind::Parameter)
        registers_[i] = std::get<Array>(contents);
      else
        registers_[i] = addResource({argument.name, argument.location, layoutOf(contents), i});
    }
  }

  /// Each is an allocation of its own, and they are the last arguments.
  void bindResults(const std::vector<Operand> &results) {
    auto argument = static_cast<uint32_t>(program_.signature.arguments.size() - results.size());
    for (const Operand &result : results) {
      PlannedResource &made = plan_.resources[std::get<uint32_t>(result)];
      made.name = program_.signature.arguments[argument].name;
      made.argument = argument++;
    }
  }

  uint32_t addResource(PlannedResource resource) {
    plan_.resources.push_back(std::move(resource));
    return static_cast<uint32_t>(plan_.resources.size() - 1);
  }

  void addStep(Step step) {
    if (plan_.steps.size() == kMaxPlanSteps)
      throw Error(step.location, cat("the pipeline takes more than ", kMaxPlanSteps,
                                     " steps; shorten its loops, or spread them over frames"));
    plan_.steps.push_back(std::move(step));
  }

  void spend(const HostOp &op) {
    if (++operations_ > kMaxHostOperations)
      throw Error(op.location, cat("the pipeline's own code runs for more than ", kMaxHostOperations,
                                   " operations; shorten its loops, or move the work into a kernel"));
  }

  const Array &value(const HostOp &op, size_t operand) const {
    return std::get<Array>(registers_[op.operands[operand]]);
  }
  PlannedResource &resource(const HostOp &op, size_t operand) {
    return plan_.resources[std::get<uint32_t>(registers_[op.operands[operand]])];
  }
  std::vector<Operand> valuesOf(std::span<const Register> registers) const {
    std::vector<Operand> values;
    for (Register index : registers)
      values.push_back(registers_[index]);
    return values;
  }
  void assign(std::span<const Register> registers, std::vector<Operand> values) {
    for (size_t i = 0; i < registers.size(); ++i)
      registers_[registers[i]] = std::move(values[i]);
  }

  std::vector<Operand> evaluate(const HostRegion &region, std::vector<Operand> arguments) {
    if (!arguments.empty())
      assign(region.arguments, std::move(arguments));
    for (const HostOp &op : region.ops) {
      spend(op);
      assign(op.results, evaluate(op));
    }
    return valuesOf(region.yields);
  }

  std::vector<Operand> evaluate(const HostOp &op) {
    switch (op.opcode) {
    case HostOpcode::Constant:
      return {op.constant};
    case HostOpcode::Dim:
      return {integer({ScalarKind::Index}, resource(op, 0).layout.shape.at(op.index))};
    case HostOpcode::Alloc:
      return {allocate(op)};
    case HostOpcode::Level:
      return {level(op)};
    case HostOpcode::Levels:
      return {integer({ScalarKind::Index}, resource(op, 0).layout.levels)};
    case HostOpcode::Span:
      return {span(op)};
    case HostOpcode::Copy:
      copy(op);
      return {};
    case HostOpcode::Require:
      if (signedLane(value(op, 0)) == 0)
        throw Error(op.location, op.message);
      return {};
    case HostOpcode::Launch:
      launch(op);
      return {};
    case HostOpcode::For:
      return loop(op);
    case HostOpcode::If: {
      size_t taken = signedLane(value(op, 0)) != 0 ? 0 : 1;
      return taken < op.regions.size() ? evaluate(op.regions[taken], {}) : std::vector<Operand>{};
    }
    case HostOpcode::Select:
      return {select(op)};
    default:
      std::vector<const Array *> operands(op.operands.size());
      for (size_t i = 0; i < operands.size(); ++i)
        operands[i] = &value(op, i);
      return {evaluateArithmetic(op, operands)};
    }
  }

  Operand select(const HostOp &op) const {
    const Array &condition = value(op, 0);
    if (condition.element.lanes == 1)
      return registers_[op.operands[signedLane(condition) != 0 ? 1 : 2]];
    Array result = value(op, 2);
    for (size_t lane = 0; lane < condition.element.lanes; ++lane)
      if (signedLane(condition, lane) != 0)
        setLaneBits(result, lane, laneBits(value(op, 1), lane));
    return result;
  }

  std::vector<Operand> loop(const HostOp &op) {
    ElementType type = value(op, 0).element;
    int64_t first = signedLane(value(op, 0)), end = signedLane(value(op, 1)), step = signedLane(value(op, 2));
    if (step <= 0)
      throw Error(op.location, cat("this loop's step is ", step, "; it must be positive"));
    std::vector<Operand> carried = valuesOf(std::span(op.operands).subspan(3));
    for (int64_t counter = first; counter < end;) {
      spend(op);
      carried.insert(carried.begin(), integer(type, counter));
      carried = evaluate(op.regions[0], std::move(carried));
      if (__builtin_add_overflow(counter, step, &counter))
        break;
    }
    return carried;
  }

  uint32_t allocate(const HostOp &op) {
    const Argument &declared = program_.intermediates[op.index];
    Layout layout = declaredLayout(declared);
    size_t next = 0;
    for (int64_t &extent : layout.shape) {
      if (extent == kDynamic)
        extent = signedLane(value(op, next++));
      if (extent < 0)
        throw Error(op.location, cat("'", declared.name, "' would have an extent of ", extent,
                                     "; keep it from going under 1 with arith.maxsi"));
    }
    if (declared.mips)
      layout.levels = fullLevelCount(layout.shape, layout.kind);
    uint32_t index = addResource({declared.name, declared.location, layout});
    allocOf_[index] = op.index;
    addStep({.kind = StepKind::Zero, .location = op.location, .operands = {index}});
    return index;
  }

  /// One level has one resource, however often it is asked for.
  uint32_t level(const HostOp &op) {
    auto chain = std::get<uint32_t>(registers_[op.operands[0]]);
    const PlannedResource &whole = plan_.resources[chain];
    int64_t number = signedLane(value(op, 1));
    if (number < 0 || number >= whole.layout.levels)
      throw Error(op.location, noSuchLevel(whole.name, number, whole.layout.levels));
    if (whole.levelOf)
      return chain;
    LevelOf place{chain, static_cast<uint32_t>(number)};
    auto [known, isNew] = levels_.try_emplace(place);
    if (isNew) {
      PlannedResource view{cat(whole.name, "@", number), op.location, whole.layout};
      view.layout.shape = levelShape(whole.layout.shape, whole.layout.kind, place.level);
      view.layout.levels = 1;
      view.levelOf = place;
      known->second = addResource(std::move(view));
    }
    return known->second;
  }

  Array span(const HostOp &op) const {
    const Shader &shader = program_.kernels[op.index].runnable();
    Array points = zeroArray(op.type, {});
    for (size_t axis = 0; axis < 3; ++axis)
      setLaneBits(points, axis, uint64_t{shader.workgroup[axis]} * shader.block[axis]);
    return points;
  }

  /// The level that stores to an operand go to.
  LevelOf placeOf(const HostOp &op, size_t operand) {
    return resource(op, operand)
        .levelOf.value_or(LevelOf{std::get<uint32_t>(registers_[op.operands[operand]])});
  }

  void copy(const HostOp &op) {
    PlannedResource &from = resource(op, 0), &to = resource(op, 1);
    auto firstLevel = [](Layout layout) {
      layout.levels = 1;
      return layout.bytes();
    };
    if (from.layout.shape != to.layout.shape || firstLevel(from.layout) != firstLevel(to.layout))
      throw Error(op.location, cat("cannot copy '", from.name, "' (", toString(from.layout), ") to '",
                                   to.name, "' (", toString(to.layout), "); give them one size and format"));
    if (placeOf(op, 0) == placeOf(op, 1))
      return;
    plan_.resources[placeOf(op, 1).chain].written = true;
    addStep({.kind = StepKind::Copy, .location = op.location, .operands = valuesOf(op.operands)});
  }

  Dim3 gridOf(const HostOp &op, const Signature &kernel) {
    size_t count = kernel.arguments.size();
    if (inputs_.grid)
      return *inputs_.grid;
    if (op.operands.size() > count) {
      auto axis = [&](size_t i) {
        return static_cast<uint32_t>(std::clamp<int64_t>(signedLane(value(op, count + i)), 0, UINT32_MAX));
      };
      return {axis(0), axis(1), axis(2)};
    }
    if (kernel.grid.indirect)
      return {1, 1, 1};
    if (kernel.grid.argument)
      return kernel.grid.over(resource(op, *kernel.grid.argument).layout.shape);
    if (kernel.grid.size)
      return *kernel.grid.size;
    throw Error(kernel.location, cat("nothing gives the grid of '", kernel.name,
                                     "'; put texel.grid on the kernel, or pass --grid XxY"));
  }

  /// The compiler sees only the memrefs that are one value; these were chosen by a branch or a loop, or are
  /// levels. A chain counts as its level 0, unless the kernel makes no use of it.
  void refuseAliases(const HostOp &op, const Signature &signature) {
    const std::vector<Argument> &arguments = signature.arguments;
    for (size_t i = 0; i < arguments.size(); ++i)
      for (size_t other = 0; arguments[i].written && other < arguments.size(); ++other)
        if (other != i && arguments[other].kind != ArgumentKind::Parameter &&
            placeOf(op, other) == placeOf(op, i) &&
            (&resource(op, other) == &resource(op, i) || arguments[other].read || arguments[other].written))
          throw Error(op.location, cat("this passes '", resource(op, i).name, "' twice to '", signature.name,
                                       "', which writes it; write to an intermediate, or pass it once"));
  }

  void launch(const HostOp &op) {
    const Kernel &kernel = program_.kernels[op.index];
    const std::vector<Argument> &arguments = kernel.signature.arguments;
    for (size_t i = 0; i < arguments.size(); ++i)
      if (arguments[i].kind != ArgumentKind::Parameter &&
          !shapeFits(arguments[i].shape, resource(op, i).layout.shape))
        throw Error(op.location, cat("'", kernel.signature.name, "' takes '", arguments[i].name, "' as ",
                                     sizeText(arguments[i].shape), ", but '", resource(op, i).name, "' is ",
                                     sizeText(resource(op, i).layout.shape)));
    refuseAliases(op, kernel.signature);
    Dim3 grid = kernel.signature.rounded(gridOf(op, kernel.signature));
    if (std::ranges::max(grid) > INT32_MAX)
      throw Error(op.location, cat("the grid is ", std::ranges::max(grid),
                                   " long, and an index holds at most ", INT32_MAX, "; use a smaller grid"));
    if (std::ranges::min(grid) == 0)
      return;
    for (const Binding &binding : kernel.runnable().bindings)
      if (binding.role == BindingRole::Argument && binding.written)
        plan_.resources[placeOf(op, binding.argument).chain].written = true;
    addStep({StepKind::Launch, op.location, op.index,
             valuesOf(std::span(op.operands).first(arguments.size())), grid});
  }

  bool isUnseen(uint32_t resource) const { return program_.unseen.contains(allocOf_.at(resource)); }

  /// An intermediate that nobody looks at begins with its first use, and without one it never does.
  void clearLate() {
    std::map<uint32_t, Step> waiting;
    for (Step &step : std::exchange(plan_.steps, {})) {
      if (step.kind == StepKind::Zero && isUnseen(step.resource(0))) {
        waiting[step.resource(0)] = std::move(step);
        continue;
      }
      for (const Operand &operand : step.operands)
        if (const auto *index = std::get_if<uint32_t>(&operand);
            index && waiting.contains(plan_.ownerOf(*index)))
          plan_.steps.push_back(std::move(waiting.extract(plan_.ownerOf(*index)).mapped()));
      plan_.steps.push_back(std::move(step));
    }
  }

  /// Lets an alloc in a loop take the resource of an earlier turn that nothing uses any more; and one that
  /// nobody looks at, that of any other such.
  void shareIntermediates() {
    std::vector<size_t> lastUse(plan_.resources.size());
    forEachMemref([&](size_t step, uint32_t &index) { lastUse[plan_.ownerOf(index)] = step; });

    std::vector<PlannedResource> kept;
    std::vector<uint32_t> renamed(plan_.resources.size());
    std::vector<size_t> busyUntil;
    std::map<uint32_t, std::vector<uint32_t>> ofAlloc;
    auto keep = [&](uint32_t index) {
      kept.push_back(plan_.resources[index]);
      busyUntil.push_back(0);
      return static_cast<uint32_t>(kept.size() - 1);
    };
    for (uint32_t i = 0; i < plan_.resources.size(); ++i)
      if (plan_.resources[i].argument)
        renamed[i] = keep(i);
    for (size_t i = 0; i < plan_.steps.size(); ++i) {
      if (plan_.steps[i].kind != StepKind::Zero || plan_.resources[plan_.steps[i].resource(0)].argument)
        continue;
      uint32_t index = plan_.steps[i].resource(0);
      const PlannedResource &made = plan_.resources[index];
      std::vector<uint32_t> &earlier = ofAlloc[isUnseen(index) ? UINT32_MAX : allocOf_[index]];
      auto free = std::ranges::find_if(
          earlier, [&](uint32_t other) { return busyUntil[other] < i && kept[other].layout == made.layout; });
      if (free == earlier.end()) {
        if (kept.size() >= kMaxLiveIntermediates)
          throw Error(plan_.steps[i].location, cat("the pipeline makes more than ", kMaxLiveIntermediates,
                                                   " different intermediates; allocate outside the loop"));
        free = earlier.insert(free, keep(index));
        if (earlier.size() > 1 && !isUnseen(index))
          kept.back().name += cat("#", earlier.size());
      }
      renamed[index] = *free;
      busyUntil[*free] = lastUse[index];
      kept[*free].written |= made.written;
    }
    std::erase_if(plan_.steps, [&](const Step &step) {
      return step.kind == StepKind::Zero && isUnseen(step.resource(0)) &&
             !program_.intermediates[allocOf_[step.resource(0)]].read;
    });
    std::map<LevelOf, uint32_t> views;
    forEachMemref([&](size_t, uint32_t &index) {
      if (std::optional<LevelOf> place = plan_.resources[index].levelOf) {
        auto [view, isNew] = views.try_emplace({renamed[place->chain], place->level}, kept.size());
        if (isNew)
          kept[keep(index)].levelOf = view->first;
        renamed[index] = view->second;
      }
      index = renamed[index];
    });
    plan_.resources = std::move(kept);
  }

  template <class Visit> void forEachMemref(Visit visit) {
    for (size_t i = 0; i < plan_.steps.size(); ++i)
      for (Operand &operand : plan_.steps[i].operands)
        if (auto *index = std::get_if<uint32_t>(&operand))
          visit(i, *index);
  }

  const Program &program_;
  const Inputs &inputs_;
  Plan plan_;
  std::vector<Operand> registers_;
  /// For each intermediate resource, its place in `Program::intermediates`.
  std::map<uint32_t, uint32_t> allocOf_;
  std::map<LevelOf, uint32_t> levels_;
  size_t operations_ = 0;
};

uint32_t fieldWord(const Field &field, const Plan &plan, const Step &launch, FieldSettings settings) {
  switch (field.source) {
  case FieldSource::Extent:
    return static_cast<uint32_t>(
        plan.resources[launch.resource(field.argument)].layout.shape.at(field.index));
  case FieldSource::Levels:
    return plan.resources[launch.resource(field.argument)].layout.levels;
  case FieldSource::Grid:
    return launch.grid.at(field.index);
  case FieldSource::LoopBudget:
    return settings.loopBudget;
  case FieldSource::ProbeIteration:
    return settings.probeIteration;
  default:
    return 0;
  }
}

void put(Bytes &block, const Field &field, std::span<const std::byte> bytes) {
  if (field.offset + bytes.size() > block.size())
    throw Error(cat("the field '", field.name, "' lies outside its block"));
  std::ranges::copy(bytes, block.begin() + field.offset);
}

void putLanes(Bytes &block, const Field &field, const Array &value) {
  uint32_t size = value.element.laneBytes();
  Field lane = {.name = field.name};
  for (size_t index = 0; index < value.bytes.size() / size; ++index) {
    lane.offset = field.offset;
    for (size_t rest = index, dimension = field.shape.size(); dimension-- > 0; rest /= field.shape[dimension])
      lane.offset += rest % field.shape[dimension] * field.strides[dimension];
    put(block, lane, std::span(value.bytes).subspan(index * size, size));
  }
}

} // namespace

uint64_t Layout::bytes() const {
  constexpr int64_t kWidestElement = 32;
  int64_t count = elementCount(shape);
  if (count > INT64_MAX / kWidestElement / 2)
    return INT64_MAX;
  if (count == 0)
    return 0;
  return isImage ? levelOffset(format, shape, kind, levels) : static_cast<uint64_t>(count) * element.bytes();
}

Layout layoutOf(const Contents &contents) {
  if (const auto *image = std::get_if<Image>(&contents))
    return {true, image->shape, {}, image->format, image->kind, image->levels};
  const auto &array = std::get<Array>(contents);
  return {.shape = array.shape, .element = array.element};
}

Contents zeroContents(const Layout &layout) {
  if (layout.isImage)
    return zeroImage(layout.format, layout.kind, layout.shape, layout.levels);
  return zeroArray(layout.element, layout.shape);
}

std::string toString(const Layout &layout) {
  return cat(sizeText(layout.shape), " ", layout.isImage ? cat(layout.format) : toString(layout.element));
}

Plan makePlan(const Program &program, const Inputs &inputs) { return Planner(program, inputs).run(); }

std::string noSuchLevel(const std::string &image, int64_t level, uint32_t levels) {
  return cat("'", image, "' has no level ", level,
             levels == 1 ? ": it has only level 0; texel.mips gives an image a chain, down to 1x1"
                         : cat(": its levels are 0 to ", levels - 1, "; texel.levels counts them"));
}

Dim3 workgroupCount(const Shader &shader, Dim3 grid) {
  Dim3 count{};
  for (size_t axis = 0; axis < 3; ++axis) {
    uint64_t points = uint64_t{shader.workgroup[axis]} * shader.block[axis];
    count[axis] = static_cast<uint32_t>((grid[axis] + points - 1) / points);
  }
  return count;
}

PackedFields packFields(const Shader &shader, const Plan &plan, const Step &launch, FieldSettings settings) {
  PackedFields packed{Bytes(shader.pushConstantBytes), Bytes(shader.spilledBytes)};
  for (const Binding &binding : shader.bindings)
    if (binding.role == BindingRole::Parameters)
      packed.blocks[binding.name].resize(binding.bytes);
  for (const Field &field : shader.fields) {
    Bytes &block = field.constant         ? packed.constants[*field.constant] = Bytes(field.size)
                   : !field.block.empty() ? packed.blocks.at(field.block)
                   : field.spilled        ? packed.spilled
                                          : packed.pushConstants;
    if (!field.shape.empty()) {
      putLanes(block, field, std::get<Array>(launch.operands[field.argument]));
    } else if (field.source == FieldSource::Parameter) {
      // A narrow value in a wider field leaves the rest zero.
      std::span<const std::byte> value = std::get<Array>(launch.operands[field.argument]).bytes;
      value = value.subspan(std::min<size_t>(field.index, value.size()));
      put(block, field, value.first(std::min<size_t>(field.size, value.size())));
    } else {
      uint32_t word = fieldWord(field, plan, launch, settings);
      put(block, field, std::as_bytes(std::span(&word, 1)));
    }
  }
  return packed;
}

void setBase(const Shader &shader, Dim3 base, Bytes &pushConstants) {
  for (const Field &field : shader.fields)
    if (field.source == FieldSource::Base)
      put(pushConstants, field, std::as_bytes(std::span(&base.at(field.index), 1)));
}

} // namespace texel
