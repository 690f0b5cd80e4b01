// Finds a file's kernels and pipelines, and what they take. Nothing here changes the IR; failures are
// emitted as located errors.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/dialect/Texel.h"

namespace texel {

/// Every function that `--kernel` could name.
SmallVector<FunctionOpInterface> entriesOf(ModuleOp module);

/// The one called `name`; if that is empty, the only pipeline or else the only kernel, or else the host
/// function that is `main` or that calls all others.
FailureOr<FunctionOpInterface> selectEntry(ModuleOp module, StringRef name);

/// Whether it runs once, on the host: a `texel.pipeline`, a function that launches kernels, or one with
/// no operation of a kernel that has whole-image loops, results or tensors, or allocates or prints.
bool isHostFunction(FunctionOpInterface function);

/// Whether a call from host code runs this function as a kernel.
bool isKernelFunction(FunctionOpInterface function);

/// Whether `op`, standing in host code, is a loop nest that becomes a pass.
bool isWholeImageLoop(Operation *op);

/// Checks the function and all that it calls (operations, types, recursion, budgets), and describes it.
/// `formats` is `--format`. The images of a kernel that a pipeline calls take their real formats from
/// the memrefs passed, not from here.
FailureOr<Signature> signatureOf(FunctionOpInterface function,
                                 const std::map<std::string, Format> &formats = {});

/// Dynamic strides and offsets fit a whole row-major memref, as other compilers' signatures need.
bool isRowMajor(MemRefType type);

/// Describes a memref as an argument or a host allocation: kind, element, shape and format.
FailureOr<Argument> describeMemref(Location location, MemRefType type, std::optional<Format> format = {});

/// The name typed for an argument, or else `argN`.
std::string argumentName(FunctionOpInterface function, unsigned position);

/// Whether `key`, a NAME of the choices, means this argument. `argN` means a position only where no argument
/// has that name.
bool namesArgument(StringRef key, const Signature &signature, unsigned position);
bool namesArgument(StringRef key, FunctionOpInterface function, unsigned position);

/// A key that means this position, whatever the arguments are called.
std::string positionKey(unsigned position);

} // namespace texel
