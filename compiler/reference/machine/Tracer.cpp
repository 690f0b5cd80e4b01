#include "compiler/reference/machine/Tracer.h"

#include <cmath>
#include <utility>

namespace texel::reference {
namespace {

std::string valueText(ElementType type, const Datum &value) {
  std::vector<std::string> lanes;
  lanes.reserve(type.lanes);
  for (unsigned lane = 0; lane < type.lanes; ++lane)
    lanes.push_back((value.poison.lanes >> lane & 1U) != 0 ? "poison"
                                                           : laneToString(type, value.lanes[lane]));
  return type.lanes == 1 ? lanes[0] : cat("[", join(lanes, ", "), "]");
}

bool holdsNan(ElementType type, const Datum &value) {
  for (unsigned lane = 0; type.isFloat() && lane < type.lanes; ++lane)
    if (std::isnan(floatValue(value.lanes[lane], type)))
      return true;
  return false;
}

} // namespace

Tracer::Tracer(const TraceRequest &request, std::string memref, std::optional<uint32_t> launch, Dim3 focus)
    : request_(request), memref_(std::move(memref)), launch_(launch), focus_(focus) {
  result_.memref = memref_;
}

void Tracer::beginPass(const std::string &kernel, uint32_t launch) {
  passes_ = launch + 1;
  active_ = !launch_ || launch == *launch_;
  current_ = {.memref = memref_, .kernel = kernel, .launch = launch};
  log_ = {};
}

void Tracer::endPass() {
  active_ = false;
  if (!current_.written)
    return;
  current_.findings = std::move(log_.findings);
  current_.messages = std::move(log_.messages);
  result_ = std::exchange(current_, {.launch = current_.launch});
  copied_ = false;
}

void Tracer::step(const Site &site, ElementType type, const Datum &value) {
  bool isNan = holdsNan(type, value);
  if (isNan && !current_.firstNan) {
    current_.firstNan = current_.steps.size();
  } else if (current_.steps.size() >= request_.maxSteps) {
    ++current_.droppedSteps;
    return;
  }
  current_.steps.push_back({site.location, site.name, toString(type), valueText(type, value), isNan});
}

void Tracer::read(const Memory &memory, Place place) {
  if (memory.storage == Storage::Device && current_.steps.size() < request_.maxSteps &&
      current_.reads.size() < size_t{request_.maxSteps} * 4)
    current_.reads.push_back({memory.name, memory.argument, memory.coordinates(place), place.level,
                              static_cast<uint32_t>(current_.steps.size())});
}

std::optional<Place> Tracer::watched(const Memory &memory) const {
  if (memory.storage != Storage::Device || memory.name != memref_ || request_.level >= memory.levels())
    return std::nullopt;
  const Shape &shape = memory.shape(request_.level);
  Dim3 extent = extentOf(shape);
  auto [x, y, z] = request_.element;
  size_t element = (((size_t{z} * extent[1]) + y) * extent[0]) + x;
  if (x >= extent[0] || y >= extent[1] || element >= static_cast<size_t>(elementCount(shape)))
    return std::nullopt;
  return Place{element, request_.level};
}

void Tracer::wrote(Memory &memory, Place place, Dim3 invocation, Dim3 workgroup) {
  if (active_ && memref_.empty() && memory.storage == Storage::Device)
    result_.memref = current_.memref = memref_ = memory.name;
  std::optional<Place> target = active_ ? watched(memory) : std::nullopt;
  if (!target || target->element != place.element || target->level != place.level)
    return;
  current_.written = true;
  current_.invocation = invocation;
  current_.workgroup = workgroup;
  current_.result = valueText(memory.element, memory.load(place));
}

void Tracer::copied(const Site &site, const View &from, const View &target) {
  Memory &to = *target.memory;
  std::optional<Place> place = launch_ ? std::nullopt : watched(to);
  // The level as both views count it.
  uint32_t level = request_.level - target.level.value_or(0);
  if (!place || level >= std::min(from.levels(), target.levels()))
    return;
  beginPass(site.name, current_.launch);
  read(*from.memory, {place->element, from.level.value_or(level)});
  step({site.location, "store"}, to.element, to.load(*place));
  wrote(to, *place, request_.element, {0, 0, 0});
  endPass();
  copied_ = true;
}

} // namespace texel::reference
