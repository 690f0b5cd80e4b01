// Keeps the latest kernels, so that an edit recompiles only those that it changed.
#pragma once

#include "compiler/driver/CompileKernel.h"

#include <list>

namespace texel {

class KernelCache {
public:
  /// As `compileKernel`. A kernel that has only moved in its file is reused, with its new lines.
  Kernel compile(Workspace &workspace, ModuleOp module, const Outputs &outputs);

private:
  struct Entry {
    std::string key;
    std::vector<SourceLocation> places;
    Kernel kernel;
  };
  /// The latest first.
  std::list<Entry> entries_;
};

} // namespace texel
