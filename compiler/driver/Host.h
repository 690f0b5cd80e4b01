// Turns a pipeline or a whole-image function into host code and the kernels that it launches.
#pragma once

#include "compiler/core/program/Program.h"
#include "compiler/dialect/Texel.h"

namespace texel {

/// A kernel to compile, for the memrefs that its launches pass it.
struct KernelJob {
  FunctionOpInterface function;
  /// By `positionKey`.
  std::map<std::string, Format> formats;
  bool gridGiven = false;
  /// A `gpu.launch_func`'s constant block size.
  std::optional<Dim3> workgroup;
  /// For each argument, the entry's arguments that launches pass it; nothing stands for any other value.
  std::vector<std::set<std::optional<uint32_t>>> sources;
};

/// Fills the program's host code and intermediates; `jobs[i]` is to become `program.kernels[i]`. It
/// changes the IR. `names` are the values' names in the source.
LogicalResult lowerHost(func::FuncOp entry, const DenseMap<Value, std::string> &names, Program &program,
                        std::vector<KernelJob> &jobs);

} // namespace texel
