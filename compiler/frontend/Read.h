// From a source and its choices to the function that they select. The compiler and the reference both start
// here.
#pragma once

#include "compiler/frontend/Parse.h"

namespace texel {

/// Parses the module that `--module` names; else the whole file, or where that is not valid the only module
/// that has `--kernel`. Throws Error.
OwningOpRef<ModuleOp> readModule(Workspace &workspace, const Source &source, const Choices &choices);

/// Runs `--passes`, and finds the entry. Throws Error.
FunctionOpInterface findEntry(Workspace &workspace, ModuleOp module, const Source &source,
                              const Choices &choices);

/// Readies the entry to be run, keeping the `names` typed for its values. Host code is left with one spelling
/// for each thing: memrefs for what it takes and returns, stores to logs for what it prints, and
/// `gpu.launch_func` and `memref` operations for those of `gpu` that it may use.
LogicalResult openEntry(FunctionOpInterface entry, const DenseMap<Value, std::string> &names);

} // namespace texel
