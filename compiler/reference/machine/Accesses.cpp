// The instructions that touch memory.
#include "compiler/reference/machine/Machine.h"
#include "compiler/reference/machine/Sampling.h"

#include <algorithm>
#include <cmath>

namespace texel::reference {
namespace {

constexpr int64_t kMaxElements = int64_t{1} << 31U;
constexpr ElementType kF32;

bool isAtomic(const Instruction &op) { return op.rule.mode == 1; }

std::string_view verbOf(Touch touch) {
  return touch == Touch::Read ? "reads" : touch == Touch::Write ? "writes" : "atomically changes";
}

uint32_t nearestLevel(const View &view, int64_t level) {
  return applyEdge(level, view.levels(), Edge::Clamp);
}

std::string shapeText(const Shape &shape) { return cat("[", join(shape, ", "), "]"); }

} // namespace

void Machine::readIndices(const Invocation &self, const Instruction &op) {
  locator_.indices.resize(op.list.size());
  for (size_t i = 0; i < op.list.size(); ++i)
    locator_.indices[i] = defined(self, op.list[i], op).index();
}

void Machine::noteMiss(const Invocation &self, const Instruction &op, std::string_view outcome) {
  const View &view = *locator_.missed;
  if (view.settings.edge || !self.inGrid)
    return;
  find(self, FindingKind::OutOfRange, op.site, [&] {
    return cat(shapeText(locator_.indices), " is out of range for ", view.isWhole() ? "'" : "a view of '",
               view.memory->name, "' of shape ", shapeText(view.shape), ", so ", outcome);
  });
}

void Machine::touch(const Invocation &self, const Instruction &op, Memory &memory, Place place, Touch touch) {
  if (!memory.mayRace || !checkRaces_)
    return;
  std::optional<Access> other =
      clock_.touch(memory.history.at(memory.numberOf(place)), memory.storage == Storage::Workgroup,
                   self.local, op.site, touch);
  if (!other)
    return;
  find(self, FindingKind::DataRace, op.site, [&] {
    return cat("data race: this ", verbOf(touch), " ", memory.describe(place), ", which invocation (",
               join(clock_.invocationOf(*other), ", "), ") ", verbOf(other->touch), " at line ",
               code_.sites[other->site].location.line, " with no barrier between them");
  });
}

Datum Machine::load(const Invocation &self, const Instruction &op, const View &view, int64_t level) {
  Memory &memory = *view.memory;
  if (isAtomic(op) && !self.inGrid && memory.storage == Storage::Device)
    return {};
  uint32_t nearest = level == 0 ? 0 : nearestLevel(view, level);
  if (nearest != level && view.settings.edge.value_or(Edge::Zero) == Edge::Zero) {
    if (!view.settings.edge)
      find(self, FindingKind::OutOfRange, op.site, [&] {
        return cat("level ", level, " is out of range for '", memory.name, "', so the load gives zero");
      });
    return {};
  }
  std::optional<Place> place = locator_.locate(view, nearest, !isAtomic(op));
  if (!place) {
    if (!isAtomic(op))
      noteMiss(self, op, "the load gives zero");
    return {};
  }
  if (view.pun)
    return loadPunned(self, op, *view.pun, place->element);
  if (!isAtomic(op))
    touch(self, op, memory, *place, Touch::Read);
  if (self.traced)
    options_.tracer->read(memory, *place);
  Datum value = memory.load(*place);
  if (value.poison.fault != Fault::Uninitialized)
    return value;
  // A copy may carry along what nothing has written, as long as nothing loads it.
  if (op.opcode == Opcode::Copy)
    return value;
  find(self, FindingKind::UninitializedRead, op.site,
       [&] { return cat("uninitialised read: nothing has been stored to ", memory.describe(*place)); });
  return {};
}

void Machine::store(const Invocation &self, const Instruction &op, const View &view, const Datum &value) {
  Memory &memory = *view.memory;
  bool lasts = memory.storage == Storage::Device;
  if (lasts && !self.inGrid)
    return;
  std::optional<Place> place = locator_.locate(view, 0, false);
  if (!place) {
    noteMiss(self, op, isAtomic(op) ? "the atomic is dropped" : "the store is dropped");
    return;
  }
  if (view.pun)
    return storePunned(self, op, *view.pun, place->element, value);
  if (memory.storage == Storage::Constant || (memory.image() && infoOf(memory.image()->format).compressed))
    throw Error(
        code_.sites[op.site].location,
        cat("'", memory.name, "' is constant or compressed, so it cannot be written; store elsewhere"));
  if (lasts && value.poison.fault == Fault::Uninitialized)
    find(self, FindingKind::UninitializedRead, op.site, [&] {
      return cat("uninitialised read: nothing was stored to what is copied to ", memory.describe(*place));
    });
  else if (lasts && value.poison.lanes != 0)
    reportPoison(self, value.poison, op.site);
  touch(self, op, memory, *place, isAtomic(op) ? Touch::Atomic : Touch::Write);
  if (value.poison.fault == Fault::Uninitialized && !lasts)
    memory.forget(*place);
  else if (isAtomic(op) && memory.element.isFloat() && inPass_ && options_.latitude)
    memory.store(*place, options_.latitude->atomicResult(op, self.data, memory, *place,
                                                         {launches_, lasts ? Dim3{} : workgroup_}, self.id));
  else
    memory.store(*place, value);
  if (options_.tracer)
    options_.tracer->wrote(memory, *place, self.id, workgroup_);
}

void Machine::copy(const Invocation &self, const Instruction &op) {
  const View &from = *self.views[op.a];
  const View &to = *self.views[op.b];
  if (from.shape != to.shape) {
    std::string message =
        cat("'memref.copy' needs equal shapes, but '", from.memory->name, "' has ", shapeText(from.shape),
            " and '", to.memory->name, "' has ", shapeText(to.shape));
    if (!inPass_)
      throw Error(code_.sites[op.site].location, message);
    find(self, FindingKind::Undefined, op.site, [&] { return message; });
    return;
  }
  bool whole = !inPass_ && from.isWhole() && to.isWhole();
  if (!whole || !to.memory->assign(*from.memory)) {
    copyElements(self, op, from, to);
    for (uint32_t level = 1; whole && level < std::min(from.levels(), to.levels()); ++level)
      copyElements(self, op, oneLevelOf(from, level), oneLevelOf(to, level));
  }
  auto isMemory = [](const View &view) { return !view.parent && !view.pun; };
  if (!inPass_ && isMemory(from) && isMemory(to) && options_.tracer)
    options_.tracer->copied(code_.sites[op.site], from, to);
}

void Machine::copyElements(const Invocation &self, const Instruction &op, const View &from, const View &to) {
  Shape indices(from.shape.size());
  for (int64_t element = 0, count = elementCount(from.shape); element < count; ++element) {
    locator_.indices = indices;
    Datum value = load(self, op, from, 0);
    locator_.indices = indices;
    store(self, op, to, value);
    for (size_t i = indices.size(); i-- > 0;) {
      if (++indices[i] < from.shape[i])
        break;
      indices[i] = 0;
    }
  }
}

Datum Machine::dimension(const Invocation &self, const Instruction &op) {
  const View &view = *self.views[op.a];
  const Shape &shape = view.shapeAt(op.c == kNone ? 0 : nearestLevel(view, defined(self, op.c, op).index()));
  uint64_t dimension = defined(self, op.b, op).lanes[0];
  return dimension < shape.size() ? indexDatum(shape[dimension])
                                  : Datum{.poison = {op.site, Fault::NoSuchLane, 1}};
}

void Machine::allocate(Invocation &self, const Instruction &op) {
  const MemrefInfo &info = code_.memrefs[op.number];
  ViewPointer &view = self.views[op.result];
  if (info.storage == Storage::Private && view.use_count() == 1 && view->memory.use_count() == 1) {
    view->memory->forget();
    return;
  }
  readIndices(self, op);
  const Shape &shape = locator_.indices;
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }) ||
      elementCount(shape) > kMaxElements)
    throw Error(code_.sites[op.site].location,
                cat("cannot allocate '", info.name, "' with shape ", shapeText(shape), "; check its sizes"));
  view = wholeView(std::make_shared<Memory>(info, shape), info.settings);
}

ViewPointer Machine::variable(uint32_t number) {
  const MemrefInfo &info = code_.memrefs[number];
  ViewPointer &view = variables_[number];
  if (!view)
    view = wholeView(std::make_shared<Memory>(info, info.shape), info.settings);
  return view;
}

Datum Machine::lookUp(const Invocation &self, const Instruction &op) {
  const View &view = *self.views[op.a];
  Memory &memory = *view.memory;
  if (!memory.image())
    throw Error(code_.sites[op.site].location,
                cat("'", memory.name, "' is a buffer; only an image can be sampled"));
  const Lookup &lookup = code_.lookups[op.number];
  auto point = [&](Register value) {
    Point numbers{};
    for (unsigned lane = 0; value != kNone && lane < op.rule.from.lanes; ++lane)
      numbers[lane] = floatValue(defined(self, value, op).lanes[lane], kF32);
    return numbers;
  };
  auto number = [&](Register value) {
    return value == kNone ? 0 : floatValue(defined(self, value, op).lanes[0], kF32);
  };

  SampleRequest request = {.coordinate = point(lookup.coordinate),
                           .layer = lookup.layer == kNone ? 0 : defined(self, lookup.layer, op).index(),
                           .compare = lookup.compare,
                           .reference = number(lookup.reference),
                           .lod = number(lookup.lod),
                           .bias = number(lookup.bias)};
  for (unsigned lane = 0; lookup.offset != kNone && lane < op.rule.from.lanes; ++lane)
    request.offset[lane] = static_cast<int32_t>(defined(self, lookup.offset, op).lanes[lane]);
  if (lookup.gradX != kNone)
    request.gradients = {point(lookup.gradX), point(lookup.gradY)};
  if (lookup.minLod != kNone)
    request.minLod = number(lookup.minLod);
  if (options_.latitude)
    request.lean = {options_.latitude->direction(0), options_.latitude->direction(1)};

  bool cube = view.settings.kind == ImageKind::Cube || view.settings.kind == ImageKind::CubeArray;
  auto [x, y, z] = request.coordinate;
  if (!std::isfinite(x + y + z) || (cube && request.coordinate == Point{}))
    return {.poison = {op.site, Fault::BadCoordinate, static_cast<uint8_t>((1U << op.rule.to.lanes) - 1)}};

  auto read = [&](Place place) {
    touch(self, op, memory, place, Touch::Read);
    if (self.traced)
      options_.tracer->read(memory, place);
    return memory.texel(place);
  };
  TexelReader reader = std::ref(read);
  ImageSampler sampler(view, request, locator_, reader);
  return toElement(op.opcode == Opcode::Sample ? sampler.sample()
                                               : sampler.gather(lookup.component, lookup.offsets),
                   op.rule.to);
}

} // namespace texel::reference
