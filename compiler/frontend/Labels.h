// What a reader of the emitted code is told about a value: its name, and the helper functions that it is
// shown in. Labels travel on locations, so copies keep them, and they never change the code that runs.
//
// A pass that builds with an Emitter and ends with `replaceOp` keeps all labels. It adds its own with
// `named` and `HelperScope`.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// A function of the emitted text.
struct HelperText {
  /// It ends in `_` if the results are the two words of a number, named `..._low` and `..._high`.
  std::string name;
  /// One line.
  std::string comment;
  /// The parameters' names between spaces, in the order in which the result's expression first uses them;
  /// single letters are then sorted. To make a constant a parameter, list the constants too, with `_` for
  /// those that stay. A helper that accesses memory lists its coordinates, `x` first. Where the names do not
  /// fit, the parameters are named after the arguments.
  std::string parameters{};
};

/// A location, taken apart.
struct Label {
  static Label of(Location location);
  Location location() const;

  Location place;
  /// One for each result, or none; some may be empty.
  SmallVector<StringAttr, 1> names{};
  /// Whether the compiler chose the names.
  bool madeUp = false;
  /// From the outermost in; `textOf` reads them.
  SmallVector<ArrayAttr, 2> helpers{};
  /// Bit n says that the value is what `helpers[n]` returns.
  uint32_t returnedBy = 0;
};

HelperText textOf(ArrayAttr helper);
/// For what stands in for an operation: `remsi_i32`, and "arith.remsi on i32, " before `why`.
HelperText helperFor(Operation *op, StringRef why);
/// The same for a formula that is fitted to a constant last operand, which the name then tells.
HelperText fittedHelperFor(Operation *op, StringRef why);
/// `verb_NAME`, which takes a memref's coordinates. In `comment`, `*` stands for its name.
HelperText accessHelper(StringRef verb, Value memref, StringRef comment);
/// For the step of a counter that could otherwise wrap around.
HelperText nextIndexHelper();

/// A location without its label.
Location unlabelled(Location location);
/// The location of the steps that lead to an operation's result: in its helpers, but not named or returned.
Location stepsOf(Location location);
/// The location of one value, where its operation may have several.
Location locationOf(Value value);

/// Gives values the names that the source has for them.
void attachValueNames(const DenseMap<Value, std::string> &names);
/// Upstream's rewrites give an operation's location to all that they make of it. This leaves its name to the
/// last.
void unnameSteps(Operation *root);
/// Names a value for its purpose, such as `in_range`, unless it is null, a constant, or has a name.
void nameValue(Value value, const Twine &purpose);
template <class V> V named(V value, const Twine &purpose) {
  nameValue(value, purpose);
  return value;
}
/// The name that a value has, or else `otherwise`.
std::string nameOr(Value value, StringRef otherwise);

/// `to` takes the place of `from`, and so its name and its part in helpers.
void passLabel(Value from, Value to);
inline Value inPlaceOf(Value from, Value to) {
  passLabel(from, to);
  return to;
}
/// The same where `from` stays, as a step towards `to`.
void moveLabel(Value from, Value to);

/// Shows what a builder makes, from now until `close`, as a helper function. The builder must then be in the
/// same block again. Scopes nest.
class HelperScope {
public:
  explicit HelperScope(ImplicitLocOpBuilder &builder);

  /// `results` are what the helper returns. With none, it ends with the last operation.
  void close(ValueRange results, const HelperText &text);
  /// The same for what stands in for `op`, if that is anything. The parameters are its operands, in their
  /// order.
  void closeFor(Operation *op, ValueRange results, HelperText text);
  template <class V> V returning(V result, const HelperText &text) {
    close(Value(result), text);
    return result;
  }

private:
  llvm::iterator_range<Block::iterator> operations() const;

  ImplicitLocOpBuilder &builder_;
  Operation *before_;
};

} // namespace texel
