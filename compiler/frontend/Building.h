// Pieces of IR that the frontend and the passes over host code both make.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// A memref's or a tensor's, each a constant where its type has it.
SmallVector<Value> extentsOf(ImplicitLocOpBuilder &builder, Value shaped);

void fillMemory(ImplicitLocOpBuilder &builder, Value value, Value memref);
/// A row-major allocation with the shape, element and space of `type`.
Value copyToNewMemory(ImplicitLocOpBuilder &builder, Value memref, MemRefType type);

/// A vector's lanes in row-major order; a scalar alone.
SmallVector<Value> scalarsOf(ImplicitLocOpBuilder &builder, Value value);

/// The memref that holds one scalar or vector: of rank 0 if that can be an element, else of its shape.
MemRefType cellFor(Type type);
void storeToCell(ImplicitLocOpBuilder &builder, Value value, Value cell);
Value loadFromCell(ImplicitLocOpBuilder &builder, Type type, Value cell);

/// Replaces an operation, whose last result may be a `gpu` token that `results` lack, and erases it.
void replaceBesideToken(Operation *op, ValueRange results);

/// Maps `value` in `inside` to its like in another function, at the builder. The operations that make it are
/// repeated there as far back as `repeats` says, and `pass` gives what stands for the values before those.
void bringIn(OpBuilder &builder, Value value, IRMapping &inside, function_ref<bool(Operation *)> repeats,
             function_ref<Value(Value)> pass);

/// Copies into `table` the functions and globals that `user` names, and those that they name, from around
/// `origin`.
void copySymbols(Operation *user, Operation *origin, SymbolTable &table);

} // namespace texel
