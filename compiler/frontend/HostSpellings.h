// The steps of `openEntry`. Each changes how the source says something, and not what it says.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

// HostSpellings.cpp
/// Gives the constants that the entry reaches their `dense_resource` data as `dense`.
void inlineResources(FunctionOpInterface entry);
/// Memory has one home and launches run in order, so allocations and copies of `gpu` and `bufferization`
/// become those of `memref`, and tokens, waits and releases go.
void respellHostOperations(FunctionOpInterface function);
/// Leaves the name typed for a linalg operation's tensor on it, for the memory that will hold it.
void nameTensors(FunctionOpInterface function, const DenseMap<Value, std::string> &names);
/// Has the entry take and return memrefs in place of tensors, and return them in place of values.
LogicalResult passByMemref(func::FuncOp entry);

// SplitTables.cpp
/// Makes each constant that is too large for a kernel's table a tensor, joined from smaller ones.
void splitTables(FunctionOpInterface function);

// OutlineLaunches.cpp
/// Turns each `gpu.launch` into a `gpu.launch_func` of a new kernel.
void outlineLaunches(FunctionOpInterface function, const DenseMap<Value, std::string> &names);

// RunnerCalls.cpp
/// Whether it is a `vector.print`, or a call to a function with no body that upstream's runners provide.
bool callsRunner(Operation *op);
/// Replaces those: a fill by `linalg.fill`, and a print by stores to the logs of Printing.h, which the entry
/// gains as results.
LogicalResult lowerRunnerCalls(func::FuncOp entry);
/// The same for an entry that is a kernel, which can have none.
LogicalResult refusePrints(FunctionOpInterface kernel);

} // namespace texel
