// What every pass over a kernel is given. Passes.td describes the passes, and Pipeline.cpp lists them in
// order.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// One pass's view of the state that its module carries (State.h). What it adds is written back when it ends.
class Lowering {
public:
  explicit Lowering(func::FuncOp function);
  Lowering(const Lowering &) = delete;
  ~Lowering();

  const Choices &choices;
  const Target &target;
  const RunFacts &run;
  /// Passes fill `images`, the reasons and the shader's interface.
  Kernel kernel;

  /// Records a decision, once for each line and message.
  void note(NoteTopic topic, Location location, const std::string &message);

  /// To be called before emulating what the target lacks. Under `--unsupported error` it emits
  /// "`what` needs `missing`, which the target lacks" and fails; else it notes `how` on the line.
  LogicalResult emulate(Location location, const std::string &what, const std::string &missing,
                        const std::string &how);

  /// The shape of an argument in the coming run, where it is static or known.
  std::optional<Shape> knownShape(BlockArgument argument) const;

private:
  ModuleOp module_;
  /// This pass's, and from the first of those on the earlier passes' too.
  SmallVector<Attribute> notes_;
};

/// Attributes of a kernel's arguments. The source's arguments keep their positions; passes append others.
namespace attr {
/// A string: the name typed.
constexpr llvm::StringLiteral kName = "texel.name";
/// An ImageAttr: the image's format and kind, from texel-describe; its mode, from texel-choose-modes,
/// which also replaces a compressed format by the decoded one where the binding holds that. It stays
/// on an image that becomes a buffer.
constexpr llvm::StringLiteral kImage = "texel.image";
constexpr llvm::StringLiteral kCoherent = "texel.coherent";
constexpr llvm::StringLiteral kVolatile = "texel.volatile";
/// The name of the mode in which an engine binds the image.
constexpr llvm::StringLiteral kBoundFor = "texel.bound_for";
/// A RoleAttr, on an appended buffer.
constexpr llvm::StringLiteral kRole = RoleAttr::name;
/// A FieldAttr, on an appended memref of rank 0.
constexpr llvm::StringLiteral kField = FieldAttr::name;
/// A unit attribute on a `memref.store` to a narrow element: no other invocation touches its word.
constexpr llvm::StringLiteral kOwnsWord = "texel.owns_word";
} // namespace attr

std::string argumentName(BlockArgument argument);
ImageAttr imageOf(BlockArgument argument);

/// Changes an argument's type, and the function's with it.
void setArgumentType(BlockArgument argument, Type type);

/// A dimension of a whole memref (an argument, an allocation or a global), as an i32.
Value extentOf(OpBuilder &builder, Location location, Value memref, unsigned dimension);
/// The same at a mip level, which must be in range; `level` is an i32, or null for 0.
Value extentOf(OpBuilder &builder, Location location, Value memref, unsigned dimension, Value level);
/// An image argument's count of mip levels, as an i32.
Value levelsOf(OpBuilder &builder, Location location, BlockArgument image);

/// The operations of a type inside `root`, inner ones first, as a list that edits do not disturb.
template <class Op> SmallVector<Op> collect(Operation *root) {
  SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  return ops;
}

} // namespace texel
