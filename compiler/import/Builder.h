// Adds operations to a routine. It folds what SPIR-V spells the long way, and makes nothing twice.
//
// Vectors of two or three integers are mostly coordinates, so their arithmetic is written lane by lane: the
// scheduler then sees each index as a plain sum.
#pragma once

#include "compiler/import/Draft.h"

#include <functional>
#include <map>
#include <unordered_map>

namespace texel::importer {

class Builder {
public:
  Builder(Draft &draft, Routine &routine, Dim3 workgroup)
      : draft_(draft), routine_(routine), workgroup_(workgroup), open_{{&routine.body, {}}} {}

  /// Of the operations that come next.
  Place place;

  Block &block() { return *open_.back().block; }
  /// Operations go into `inner` until it is left.
  void enter(Block *inner) { open_.push_back({inner, {}}); }
  void leave();

  Op *add(Op op, const std::vector<Type> &results);
  Value *make(std::string name, Values operands, std::string syntax, const Type &result,
              Effect effect = Effect::None);
  /// One with no result.
  void act(std::string name, Values operands, std::string syntax);

  /// Lanes are bits.
  Value *constant(const Type &type, std::vector<int64_t> lanes);
  Value *integer(const Type &type, int64_t number);
  Value *real(const Type &type, double number);
  Value *like(const Value *model, int64_t number) { return integer(model->type, number); }
  Value *zero(const Type &type) { return integer(type, 0); }
  Value *word(int64_t number) { return integer(Type::integer(32), number); }
  Value *index(int64_t number) { return integer(Type::index(), number); }
  Value *boolean(bool truth) { return integer(Type::integer(1), truth ? 1 : 0); }

  /// An operation whose operands and result have one type. `flags` are its `fastmath`.
  Value *apply(const std::string &name, const Values &operands, std::string_view flags = "");
  Value *plus(Value *a, Value *b) { return apply("arith.addi", {a, b}); }
  Value *minus(Value *a, Value *b) { return apply("arith.subi", {a, b}); }
  Value *times(Value *a, Value *b) { return apply("arith.muli", {a, b}); }
  Value *both(Value *a, Value *b) { return apply("arith.andi", {a, b}); }
  Value *either(Value *a, Value *b) { return apply("arith.ori", {a, b}); }
  Value *shiftLeft(Value *a, int64_t count) { return apply("arith.shli", {a, like(a, count)}); }
  Value *shiftRight(Value *a, int64_t count) { return apply("arith.shrui", {a, like(a, count)}); }
  Value *compare(const std::string &predicate, Value *a, Value *b);
  Value *negate(Value *condition);
  Value *select(Value *condition, Value *a, Value *b);

  /// A cast, by its name, to lanes of the type `to`.
  Value *convert(const std::string &name, Value *value, const Type &to);
  Value *resize(Value *value, uint32_t bits, bool isSigned);
  /// The same bits, in any number of lanes.
  Value *reinterpret(Value *value, const Type &to);
  Value *toIndex(Value *value);
  Value *toWord(Value *index);
  /// An id or a size of `gpu`, as a word.
  Value *id(const std::string &name, const std::string &axis = "");
  Value *extent(Value *memref, int64_t dimension);

  // Vectors.cpp
  /// Positions are integers or indices.
  Value *extract(Value *vector, std::span<Value *const> positions);
  Value *insert(Value *part, Value *vector, std::span<Value *const> positions);
  /// A row of a vector; a scalar is its own only lane.
  Value *lane(Value *vector, int64_t position);
  Values lanes(Value *vector);
  /// A vector with one more dimension than its parts.
  Value *stack(const Values &parts);
  /// The same, but one scalar stays as it is.
  Value *pack(const Values &parts) { return parts.size() == 1 ? parts[0] : stack(parts); }
  Value *splat(Value *scalar, const Shape &shape);

private:
  struct Open {
    Block *block;
    std::vector<std::string> keys;
  };

  Value *foldIntegers(const std::string &name, Value *a, Value *b);
  Value *globalIdFrom(Value *scaled, Value *local);
  Value *selectBooleans(Value *condition, Value *a, Value *b);
  Value *byLanes(const Values &operands, const std::function<Value *(const Values &)> &each);
  Value *knownLane(Value *vector, int64_t position);
  Value *loadFromTable(Value *constant, std::span<Value *const> positions);
  Value *regroup(const Values &lanes);
  Op positioned(std::string name, Values operands, std::span<Value *const> positions);

  Draft &draft_;
  Routine &routine_;
  Dim3 workgroup_;
  std::vector<Open> open_;
  std::unordered_map<std::string, Op *> known_;
  std::map<std::pair<std::string, std::vector<int64_t>>, Value *> constants_;
};

/// `%, %, %`
std::string placeholders(size_t count);
/// ` fastmath<flags>`, or nothing.
std::string fastMath(std::string_view flags);

} // namespace texel::importer
