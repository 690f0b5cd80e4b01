#include "compiler/host/fusion/Work.h"

#include "compiler/host/HostCode.h"

namespace texel::fusion {

namespace {

const FormatInfo *formatOf(const Use &use) {
  std::optional<Format> format = storedFormatOf(use.memory);
  return format ? &infoOf(*format) : nullptr;
}

/// The texture unit sets the pace of an image's loads, and the cache's bandwidth that of a buffer's.
double fetchTime(double bytes) { return 10 + (2.5 * bytes); }

double loadTime(const Use &use, const Read &read, const LoadRates &rates) {
  double bytes = std::max(bytesOf(use), 4.0);
  return !formatOf(use) || (rates.buffers && isPlainData(use) && read.offset)
             ? bytes * rates.fromBuffer
             : fetchTime(bytes) * rates.fromImage;
}

double roundingTime(const Use &use) {
  const FormatInfo *format = formatOf(use);
  if (isPlainData(use))
    return 0;
  return format->channels * (format->numeric == Numeric::Srgb    ? 40
                             : format->numeric == Numeric::Float ? 2
                                                                 : 4);
}

int32_t spanOf(const Points &points, size_t axis) {
  if (points.empty())
    return 0;
  auto [least, most] = std::ranges::minmax(points, {}, [&](Offset point) { return point[axis]; });
  return most[axis] - least[axis] + 1;
}

/// Returns how many loads are new, where neighbours share theirs.
double addLoads(const Read &read, const Points &points, Points &steps, Points &loaded) {
  size_t before = loaded.size();
  if (read.offset && steps.insert(*read.offset).second)
    for (Offset point : points)
      loaded.insert(point + *read.offset);
  return read.offset ? loaded.size() - before : points.size() * read.times;
}

} // namespace

Type elementOf(const Use &use) { return cast<MemRefType>(use.memory.getType()).getElementType(); }

double bytesOf(const Use &use) {
  const FormatInfo *format = formatOf(use);
  if (format)
    return format->compressed ? 1 : format->bytes;
  return elementTypeOf(getElementTypeOrSelf(elementOf(use)))->bytes() * lanesOf(elementOf(use));
}

bool isPlainData(const Use &use) { return !formatOf(use) || formatOf(use)->bits[0] == 32; }

Points blockOf(Dim3 block) {
  Points points;
  for (uint32_t y = 0; y < block[1]; ++y)
    for (uint32_t x = 0; x < block[0]; ++x)
      points.insert({static_cast<int32_t>(x), static_cast<int32_t>(y), 0});
  return points;
}

void Work::add(const Work &other, double times, double copies) {
  operations += times * other.operations;
  loads += times * other.loads;
  shared += times * other.shared;
  registers = std::max(registers, other.registers);
  size += copies * other.size;
  loops += copies * other.loops;
  allocations += copies * other.allocations;
  for (auto [index, count] : other.evaluations)
    evaluations[index] += times * count;
}

Work Counter::count(size_t top, const Points &points) {
  Work work;
  Loaded loaded;
  work.needed[top] = points;
  for (size_t index = top + 1; index-- > group_.first && work.size < kMaxBlockSize;) {
    for (Slot slot : group_.stored)
      if (top == group_.last && slot.part == index && !tiled_.contains(index))
        work.needed[index].insert(points.begin(), points.end());
    countPart(index, work, loaded);
  }
  return work;
}

void Counter::countPart(size_t index, Work &work, Loaded &loaded) {
  const Part &part = chain_.part(index);
  const Points &points = work.needed[index];
  auto times = static_cast<double>(points.size());
  work.add({.operations = part.operations,
            .loads = part.otherReads * fetchTime(4),
            .size = part.size,
            .loops = part.loops,
            .allocations = part.allocations,
            .evaluations = {{index, 1}}},
           times, times);
  for (Slot slot : points.empty() ? SmallVector<Slot>() : chain_.slots(index, index)) {
    const Use &use = chain_.use(slot);
    work.operations += use.written ? times * roundingTime(use) : 0;
    Points steps;
    auto producer = group_.producers.find(slot);
    bool isProduced = producer != group_.producers.end();
    if (isProduced && !tiled_.contains(producer->second.part))
      countProduced(use, producer->second.part, points, steps, work);
    else
      for (const Read &read : use.reads) {
        const void *memory = isProduced ? &chain_.use(producer->second) : use.memory.getAsOpaquePointer();
        double loads = addLoads(read, points, steps, loaded[memory]);
        work.loads += isProduced ? 0 : loads * loadTime(use, read, rates_);
        work.shared += isProduced ? loads * 4 * lanesOf(elementOf(use)) : 0;
        work.operations += loads * rates_.instructions;
      }
    // A block goes row by row, and holds on to those that a later row needs.
    if (!steps.empty())
      work.registers += (spanOf(points, 0) + spanOf(steps, 0) - 1.0) * std::max(spanOf(steps, 1) - 1, 1) *
                        lanesOf(elementOf(use));
  }
}

void Counter::countProduced(const Use &use, size_t producer, const Points &points, Points &steps,
                            Work &work) {
  constexpr double kEdgeRule = 6;
  auto copies = static_cast<double>(points.size());
  for (const Read &read : use.reads) {
    Reach reach = group_.reaches.at(read.load);
    if (reach == Reach::Far) {
      if (!alone_.contains(producer))
        alone_.emplace(producer, count(producer, {Offset{}}));
      work.add(alone_[producer], copies * read.times, copies);
      work.add({.operations = kEdgeRule, .size = 2 * kEdgeRule}, copies * read.times, copies);
      continue;
    }
    for (Offset step : candidatesOf(*read.offset, atEdge_ ? read.edge() : Edge::Zero))
      if (steps.insert(step).second)
        for (Offset point : points)
          work.needed[producer].insert(point + step);
    if (atEdge_ && reach == Reach::Near)
      work.size += copies * (read.edge() == Edge::Mirror ? 8 : 2);
  }
}

} // namespace texel::fusion
