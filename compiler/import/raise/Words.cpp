// Scalars and vectors in a block that is an array of words.
#include "compiler/import/raise/Raiser.h"

#include <algorithm>

namespace texel::importer {
namespace {

/// Whether the row at these positions fills whole words, with nothing between its lanes.
bool fillsWords(const Leaf &leaf, size_t positionCount) {
  Type row = leaf.type.inner(positionCount);
  auto strides = std::span(leaf.strides).first(positionCount);
  return leaf.offset % 4 == 0 && row.lanes() * row.bits % 32 == 0 &&
         std::ranges::all_of(strides, [](uint32_t stride) { return stride % 4 == 0; }) &&
         (row.shape.empty() || leaf.strides.back() == row.bits / 8);
}

} // namespace

Raiser::Address Raiser::addressOf(const Leaf &leaf, const Values &positions) {
  int64_t constant = leaf.offset;
  Value *words = build_.word(0);
  Value *bytes = build_.word(0);
  for (size_t i = 0; i < positions.size(); ++i) {
    int64_t stride = leaf.strides.at(i);
    Value *position = build_.toWord(positions[i]);
    if (std::optional<int64_t> known = integerIn(position))
      constant += *known * stride % (int64_t{1} << 40);
    else if (stride % 4 == 0)
      words = build_.plus(words, build_.times(position, build_.word(stride / 4)));
    else
      bytes = build_.plus(bytes, build_.times(position, build_.word(stride)));
  }
  words = build_.plus(words, build_.word(constant >> 2));
  if (isConstant(bytes))
    return {words, build_.word((constant & 3) * 8)};
  bytes = build_.plus(bytes, build_.word(constant & 3));
  return {build_.plus(words, build_.apply("arith.shrsi", {bytes, build_.word(2)})),
          build_.shiftLeft(build_.both(bytes, build_.word(3)), 3)};
}

Value *Raiser::readWords(const Cell &cell, Values positions) {
  Type type = cell.leaf.type.inner(positions.size());
  Type word = Type::integer(32);
  if (fillsWords(cell.leaf, positions.size())) {
    Value *words = loadElement(cell.holder, {addressOf(cell.leaf, positions).word},
                               word.withLanes(type.lanes() * type.bits / 32), cell.reading);
    return build_.reinterpret(words, type);
  }
  if (type.shape.empty()) {
    Address address = addressOf(cell.leaf, positions);
    Value *bits = build_.apply("arith.shrui",
                               {loadElement(cell.holder, {address.word}, word, cell.reading), address.shift});
    return build_.convert("arith.bitcast", build_.resize(bits, type.bits, false), type);
  }
  Values lanes;
  positions.emplace_back();
  for (int64_t lane = 0; lane < type.lanes(); ++lane) {
    positions.back() = build_.word(lane);
    lanes.push_back(readWords(cell, positions));
  }
  return build_.stack(lanes);
}

void Raiser::writeWords(const Cell &cell, Values positions, Value *value) {
  const Type &type = value->type;
  if (fillsWords(cell.leaf, positions.size()))
    return storeElement(build_.reinterpret(value, Type::integer(32).withLanes(type.lanes() * type.bits / 32)),
                        cell.holder, {addressOf(cell.leaf, positions).word});
  if (type.shape.empty()) {
    if (type.bits >= 32)
      throw Refusal("this member of a block is not aligned");
    // Another invocation may be writing the rest of the word.
    Address address = addressOf(cell.leaf, positions);
    auto placed = [&](Value *bits) { return build_.apply("arith.shli", {bits, address.shift}); };
    Value *bits = build_.resize(build_.convert("arith.bitcast", value, Type::integer(type.bits)), 32, false);
    atomic("andi", build_.negate(placed(build_.word((int64_t{1} << type.bits) - 1))), cell.holder,
           {address.word});
    atomic("ori", placed(bits), cell.holder, {address.word});
    return;
  }
  positions.emplace_back();
  for (int64_t lane = 0; lane < type.lanes(); ++lane) {
    positions.back() = build_.word(lane);
    writeWords(cell, positions, build_.lane(value, lane));
  }
}

} // namespace texel::importer
