// The kernel while it is being raised: a tree of operations that is tidied, and then printed as MLIR.
#pragma once

#include "compiler/core/pixels/Element.h"
#include "compiler/core/support/Text.h"

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <utility>

namespace texel::importer {

/// As an OpLine gives it; `file` is an OpString.
struct Place {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// Why a shader cannot be imported. With no place, it stands at the instruction being raised.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string &message, Place where = {}, std::string name = "")
      : runtime_error(message), place(where), about(std::move(name)) {}
  Place place;
  /// The identifier whose declaration stands in for a missing place.
  std::string about;
};

/// A scalar or a vector of any shape, or a memref of those.
struct Type {
  ScalarKind kind = ScalarKind::Integer;
  uint32_t bits = 32;
  Shape shape;
  bool isMemory = false;
  Shape extents;
  /// A memref's memory space, or with `!` the alias that stands for the whole type.
  std::string space;

  static Type integer(uint32_t bits) { return {ScalarKind::Integer, bits}; }
  static Type real(uint32_t bits) { return {ScalarKind::Float, bits}; }
  static Type index() { return {ScalarKind::Index, 32}; }

  bool isFloat() const { return kind == ScalarKind::Float; }
  bool isBoolean() const { return bits == 1; }
  int64_t lanes() const { return elementCount(shape); }
  Type scalar() const { return {kind, bits}; }
  Type shaped(Shape other) const { return {kind, bits, std::move(other)}; }
  Type withLanes(int64_t count) const { return count == 1 ? scalar() : shaped({count}); }
  /// What is left once the first `count` dimensions are indexed.
  Type inner(size_t count) const;
  Type element() const { return shaped(shape); }
  Type memory(Shape sizes, std::string where = "") const;
  std::string text() const;
  bool operator==(const Type &) const = default;
};

struct Op;
struct Block;
struct Routine;

struct Value {
  Type type;
  /// Null for a block's argument.
  Op *op = nullptr;
  Block *block = nullptr;
  std::string name;
  /// What stands in its place, once the draft is tidied.
  Value *replacement = nullptr;
  bool live = false;
};
using Values = std::vector<Value *>;

struct Block {
  Values arguments;
  std::vector<Op *> ops;
  Values yields;
};

/// - If and Switch: the operand chooses a block, and a Switch's last is its default.
/// - While: the operands go to the first block, whose `yields` go to the second or, once `test` fails, out.
/// - For: the operands are the bounds, the step and the carried values; the first argument is the counter.
/// - Swap: a `memref.generic_atomic_rmw`.
enum class Form : uint8_t { Plain, Constant, If, Switch, While, For, Call, Swap };
/// Reads: the result depends on when it runs. Writes: it stays, whatever uses it.
enum class Effect : uint8_t { None, Reads, Writes };

struct Op {
  Form form = Form::Plain;
  std::string name;
  /// What follows the name, with `%` for each operand in turn.
  std::string syntax;
  Values operands;
  Values results;
  Effect effect = Effect::None;
  /// A comparison's predicate, an id's axis, or `unsigned` on a For.
  std::string word;
  /// A constant's lanes as bits; a shuffle's lanes; a Switch's cases; or positions, with kDynamic for an
  /// operand.
  std::vector<int64_t> numbers;
  std::vector<Block *> blocks;
  Value *test = nullptr;
  Routine *callee = nullptr;
  Place place;
  bool live = false;
};

struct Routine {
  std::string name;
  Place place;
  Block constants;
  Block body;
  /// Whether each result is wanted.
  std::vector<bool> wanted;
  bool writes = false;
};

/// A constant `memref.global`.
struct Table {
  std::string name;
  /// A vector, whose dimensions are the memref's.
  Type type;
  std::vector<int64_t> lanes;
};

struct KernelArgument {
  Value *value = nullptr;
  std::vector<std::string> attributes;
  /// The identifier by which its declaration is found, where SPIR-V has no place for it.
  std::string declaredAs;
};

struct Draft {
  /// Each helper stands before its callers, and the kernel is the last.
  std::vector<Routine *> routines;
  std::vector<KernelArgument> arguments;
  std::vector<std::string> attributes;
  /// Each alias, with its `!`, and its type.
  std::vector<std::pair<std::string, std::string>> aliases;
  std::vector<Table> tables;

  Value *newValue(Type type, Block *block, std::string name = "");
  /// Throws a Refusal once there are too many.
  Op *newOp();
  Block *newBlock() { return &blocks_.emplace_back(); }
  Routine *newRoutine() { return &routines_.emplace_back(); }

private:
  std::deque<Value> values_;
  std::deque<Op> ops_;
  std::deque<Block> blocks_;
  std::deque<Routine> routines_;
};

/// The operation that makes a value, if it has this name.
inline const Op *madeBy(const Value *value, std::string_view name) {
  return value->op && value->op->name == name ? value->op : nullptr;
}
inline bool isConstant(const Value *value) { return value->op && value->op->form == Form::Constant; }
/// The integer that is in each lane, counted as signed; `true` is -1.
std::optional<int64_t> integerIn(const Value *value);
int64_t signExtend(int64_t bits, uint32_t width);

/// Calls `visit` on each operation of a block, and of the blocks inside it.
template <class Visit> void forEachOp(const Block &block, const Visit &visit) {
  for (Op *op : block.ops) {
    visit(*op);
    for (Block *inner : op->blocks)
      forEachOp(*inner, visit);
  }
}

size_t positionIn(const Values &values, const Value *value);

/// Moves a block's operations to the end of `ops`, which are those of `to`.
void moveOps(Block &from, Block &to, std::vector<Op *> &ops);

/// A lane as MLIR writes it.
std::string laneText(const Type &type, int64_t bits);
/// A scalar's number, or `dense<...>`.
std::string literalOf(const Type &type, std::span<const int64_t> lanes);
/// A string as MLIR writes it, with no `%` left in it.
std::string quoted(std::string_view text);
/// What is left of a name that MLIR can spell and a flag can name; it may be empty.
std::string identifierFrom(std::string_view name);

} // namespace texel::importer
