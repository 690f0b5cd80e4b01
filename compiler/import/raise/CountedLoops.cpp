// A loop that counts up to a bound becomes an `scf.for`, which the scheduler can unroll.
#include "compiler/import/raise/Raiser.h"

namespace texel::importer {
namespace {

struct Count {
  /// Which of the carried values it is.
  size_t counter;
  Value *bound;
  Value *step;
  bool isInclusive;
  bool isUnsigned;
};

/// Whether all that the test's block does, but for the test, is the same in each turn.
bool onlyTests(const Op &loop) {
  const Block &before = *loop.blocks[0];
  auto isCarried = [&](const Value *value) { return value->block == &before && !value->op; };
  return positionIn(before.yields, loop.test) == before.yields.size() &&
         std::ranges::all_of(before.ops, [&](const Op *op) {
           return op == loop.test->op || (op->form == Form::Plain && op->effect == Effect::None &&
                                          std::ranges::none_of(op->operands, isCarried) &&
                                          std::ranges::count(op->operands, loop.test) == 0);
         });
}

std::optional<Count> countOf(const Op &loop) {
  const Block &before = *loop.blocks[0];
  const Block &after = *loop.blocks[1];
  const Op *test = madeBy(loop.test, "arith.cmpi");
  if (!test || test->word.size() != 3 || !onlyTests(loop) ||
      !std::ranges::all_of(before.arguments,
                           [&](Value *carried) { return std::ranges::count(before.yields, carried) == 1; }))
    return std::nullopt;
  size_t side = test->word[1] == 'l' ? 0 : 1;
  Value *bound = test->operands[1 - side];
  size_t counter = positionIn(before.arguments, test->operands[side]);
  if (counter == before.arguments.size() || positionIn(before.arguments, bound) != before.arguments.size() ||
      bound->type != Type::integer(32))
    return std::nullopt;
  const Op *next = madeBy(after.yields[counter], "arith.addi");
  if (!next || next->operands[0] != after.arguments[positionIn(before.yields, before.arguments[counter])] ||
      integerIn(next->operands[1]).value_or(0) <= 0)
    return std::nullopt;
  bool isInclusive = test->word[2] == 'e';
  bool isUnsigned = test->word[0] == 'u';
  // No bound lies past the greatest number.
  if (isInclusive && integerIn(bound) == (isUnsigned ? -1 : INT32_MAX))
    return std::nullopt;
  bool staysSmall = integerIn(loop.operands[counter]).value_or(-1) >= 0 &&
                    integerIn(bound).value_or(-1) >= 0 && integerIn(bound) < INT32_MAX / 2;
  return Count{counter, bound, next->operands[1], isInclusive, isUnsigned && !staysSmall};
}

} // namespace

Values Raiser::addLoop(Op loop, const std::vector<Type> &results) {
  std::optional<Count> count = countOf(loop);
  if (!count)
    return build_.add(std::move(loop), results)->results;
  Block &before = *loop.blocks[0];
  Block &body = *loop.blocks[1];
  std::erase(before.ops, loop.test->op);
  moveOps(before, build_.block(), build_.block().ops);

  Op counted = {
      .form = Form::For, .name = "scf.for", .word = count->isUnsigned ? "unsigned" : "", .blocks = {&body}};
  counted.operands = {loop.operands[count->counter],
                      build_.plus(count->bound, build_.word(count->isInclusive ? 1 : 0)), count->step};
  Values forwarded = std::exchange(body.arguments, {nullptr});
  std::vector<Type> types;
  for (size_t i = 0; i < before.arguments.size(); ++i) {
    Value *argument = forwarded[positionIn(before.yields, before.arguments[i])];
    // The counter is carried too, in case its last value is needed.
    if (i == count->counter)
      body.arguments[0] =
          std::exchange(argument, raising_.draft.newValue(argument->type, &body, argument->name));
    body.arguments.push_back(argument);
    counted.operands.push_back(loop.operands[i]);
    types.push_back(argument->type);
  }
  Values last = build_.add(std::move(counted), types)->results;
  Values values = before.yields;
  for (size_t i = 0; i < values.size(); ++i)
    if (size_t carried = positionIn(before.arguments, values[i]); carried < last.size())
      values[i] = last[carried];
    else
      forwarded[i]->replacement = values[i];
  return values;
}

} // namespace texel::importer
