// Compiles many variants at once, each as far as the driver's own code.
#pragma once

#include "app/model/Variant.h"

#include <deque>

namespace texel {

class CompilerPool {
public:
  /// One compiler for each core, within reason.
  CompilerPool();

  size_t size() const { return compilers_.size(); }
  /// None for a request that the compiler or the device refuses, or that was not done when `stop`
  /// became true. `stop` is polled on this thread.
  std::vector<std::optional<Program>> compile(std::span<const CompileRequest> requests, const Device &device,
                                              const std::function<bool()> &stop);

private:
  std::deque<CompilerProcess> compilers_;
};

} // namespace texel
