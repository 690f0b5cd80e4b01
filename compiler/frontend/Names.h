// The names typed for values, which MLIR's parser drops, kept in the IR.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Gives each operation of a function that has memrefs among its results or its blocks' arguments their
/// names, as `texel.names`.
void attachMemrefNames(FunctionOpInterface function, const DenseMap<Value, std::string> &names);
/// The same for a memref that a pass allocates.
void nameMemref(Operation *allocation, StringRef name);
/// Takes them off again, inside `root`.
void dropMemrefNames(Operation *root);

/// The name of a function's argument, or of such a memref; else empty.
std::string typedNameOf(Value value);

/// For IR that Texel did not parse: reads the names of a function's arguments from its file, into
/// `texel.name`.
void recoverArgumentNames(FunctionOpInterface kernel);

} // namespace texel
