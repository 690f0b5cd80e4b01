// What a function calls, and what becomes of its memrefs.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// What a call or a launch runs; null for any other operation.
FunctionOpInterface calleeOf(Operation *op, SymbolTableCollection &symbols);

/// `root`, and each function with a body that it can reach, once.
SmallVector<FunctionOpInterface> reachableFunctions(FunctionOpInterface root);

/// Whether any operation that `root` can reach passes the test.
bool reachesOperation(FunctionOpInterface root, function_ref<bool(Operation *)> test);

/// The function whose argument this is.
func::FuncOp kernelOf(BlockArgument argument);

bool isAtomic(Operation *op);

/// Whether `op`, which may be null, gives a view of its first operand.
bool makesView(Operation *op);

/// What a chain of views starts from.
Value rootOf(Value memref);

/// Whether a root is an argument, an allocation or a global, and so stands for no other memref.
bool isOwnMemory(Value root);

/// The memrefs that a choice, a branch or a loop may hand on as this one; none for any other.
SmallVector<Value, 2> sourcesOf(Value memref);

/// Whether `op`, which may be null, gives a view of all of its first operand, by the same indices.
bool keepsIndices(Operation *op);

/// What a chain of such views starts from.
Value withoutCasts(Value memref);

/// How a memref argument is used, through views, control flow and calls.
struct Access {
  bool read = false;
  bool stored = false;
  bool atomic = false;
  bool sampled = false;
  /// Whether the first top-level operation that touches it reads it.
  bool readFirst = false;
  bool written() const { return stored || atomic; }
};
Access accessOf(Value memref);

/// Whether it, or a function that it calls, uses ids, barriers or subgroups.
bool needsInvocations(FunctionOpInterface function);

} // namespace texel
