// Making views, and reaching through those that give memory another element.
#include "compiler/core/program/Plan.h"
#include "compiler/reference/machine/Machine.h"

#include <algorithm>

namespace texel::reference {
namespace {

/// The elements of a pun's source that hold one of its own.
struct Cover {
  Cover(const Pun &pun, size_t element) : unit(pun.source->element()) {
    int64_t size = unit.bytes();
    int64_t begin = static_cast<int32_t>(pun.shift + (element * pun.element.bytes()));
    skipped = ((begin % size) + size) % size;
    first = (begin - skipped) / size;
    count = (skipped + pun.element.bytes() + size - 1) / size;
  }

  void put(const Datum &value, ElementType element, int64_t at) {
    toBytes(value, element, &bytes[at]);
    for (unsigned byte = 0; byte < element.bytes(); ++byte)
      poisoned[at + byte] = (value.poison.lanes >> (byte / element.laneBytes()) & 1U) != 0;
    if (value.poison.fault != Fault::None)
      poison = {value.poison.site, value.poison.fault};
  }

  Datum get(ElementType element, int64_t at) const {
    Datum value = fromBytes(&bytes[at], element);
    value.poison = poison;
    for (unsigned byte = 0; byte < element.bytes(); ++byte)
      value.poison.lanes |= (poisoned[at + byte] ? 1U : 0U) << (byte / element.laneBytes());
    return value;
  }

  static constexpr size_t kMaxBytes = 3 * sizeof(Datum::lanes);

  ElementType unit;
  int64_t first = 0;
  int64_t count = 0;
  /// The bytes of the first that come before the element.
  int64_t skipped = 0;
  std::array<std::byte, kMaxBytes> bytes{};
  std::array<bool, kMaxBytes> poisoned{};
  Poison poison;
};

} // namespace

ViewPointer Machine::makeView(const Invocation &self, const Instruction &op) {
  const ViewPointer &source = self.views[op.a];
  const MemrefInfo &type = code_.memrefs[op.number];
  auto number = [&](size_t i) { return defined(self, op.list[i], op).index(); };
  View view = {.memory = source->memory, .parent = source, .pun = source->pun};
  if (op.opcode == Opcode::Cast) {
    view = *source;
    for (size_t i = 0; i < type.shape.size(); ++i)
      if (type.shape[i] != kDynamic && type.shape[i] != view.shape[i])
        find(self, FindingKind::Undefined, op.site, [&] {
          return cat("the cast says that dimension ", i, " is ", type.shape[i], ", but it is ",
                     view.shape[i]);
        });
  } else if (op.opcode == Opcode::Reshape) {
    for (size_t i = 0; i < op.list.size(); ++i)
      view.shape.push_back(number(i));
    view.linear = true;
    view.origin = {0};
    view.axes.resize(view.shape.size());
    for (size_t i = view.shape.size(); i-- > 1;)
      view.axes[i - 1].stride = static_cast<int32_t>(view.axes[i].stride * view.shape[i]);
  } else if (op.opcode == Opcode::Reinterpret) {
    while (view.parent->parent)
      view.parent = view.parent->parent;
    view.linear = true;
    view.origin = {number(0)};
    for (size_t i = 1; i < op.list.size(); i += 2) {
      view.shape.push_back(number(i));
      view.axes.push_back({0, number(i + 1)});
    }
  } else if (op.opcode == Opcode::Pun) {
    for (size_t i = 0; i < op.list.size(); ++i)
      view.shape.push_back(number(i));
    view.parent = nullptr;
    view.pun = std::make_shared<Pun>(Pun{source, defined(self, op.b, op).index(), type.element});
  } else if (op.opcode == Opcode::Transpose) {
    view.origin.resize(op.list.size());
    for (uint32_t dimension : op.list) {
      view.shape.push_back(source->shape[dimension]);
      view.axes.push_back({dimension, 1});
    }
  } else {
    for (uint32_t dimension = 0; dimension < source->shape.size(); ++dimension) {
      size_t first = size_t{dimension} * 4;
      view.origin.push_back(number(first));
      if (op.list[first + 3] == kNone)
        continue;
      view.shape.push_back(number(first + 1));
      view.axes.push_back({dimension, number(first + 2)});
    }
  }
  view.settings = type.settings;
  return std::make_shared<View>(std::move(view));
}

ViewPointer Machine::levelView(const Invocation &self, const Instruction &op) {
  View view = *self.views[op.a];
  int32_t level = defined(self, op.b, op).index();
  if (level >= 0 && level < int64_t{view.levels()})
    return std::make_shared<View>(oneLevelOf(std::move(view), level));
  if (!inPass_)
    throw Error(code_.sites[op.site].location, noSuchLevel(view.memory->name, level, view.levels()));
  // In a kernel it is an image with no texels.
  view.shape = code_.memrefs[op.number].shape;
  std::ranges::replace(view.shape, kDynamic, 0);
  view.level = 0;
  view.parent = nullptr;
  return std::make_shared<View>(std::move(view));
}

Datum Machine::loadPunned(const Invocation &self, const Instruction &op, const Pun &pun, size_t element) {
  Cover cover(pun, element);
  for (int64_t i = 0; i < cover.count; ++i) {
    delinearize(cover.first + i, pun.source->shape, locator_.indices);
    cover.put(load(self, op, *pun.source, 0), cover.unit, i * cover.unit.bytes());
  }
  return cover.get(pun.element, cover.skipped);
}

void Machine::storePunned(const Invocation &self, const Instruction &op, const Pun &pun, size_t element,
                          const Datum &value) {
  Cover cover(pun, element);
  if (pun.element.bytes() < cover.unit.bytes())
    throw Error(code_.sites[op.site].location, "this stores a part of a vector in memory; store all of it");
  cover.put(value, pun.element, cover.skipped);
  for (int64_t i = 0; i < cover.count; ++i) {
    delinearize(cover.first + i, pun.source->shape, locator_.indices);
    store(self, op, *pun.source, cover.get(cover.unit, i * cover.unit.bytes()));
  }
}

} // namespace texel::reference
