// Compiles many variants at once, each as far as the driver's own code.
#pragma once

#include "app/model/variant/Variant.h"

#include <cmath>
#include <deque>
#include <mutex>

namespace texel {

class CompilerPool {
public:
  /// One compiler for each core, within reason.
  CompilerPool();

  size_t size() const { return compilers_.size(); }
  /// None for a request that the compiler or the device refuses, or that was not done when `stop`
  /// became true. `stop` is polled on this thread. The driver cannot be stopped, so it is not given code
  /// that it would likely need more than `driverSeconds` for.
  std::vector<std::optional<Program>> compile(std::span<const CompileRequest> requests, const Device &device,
                                              const std::function<bool()> &stop,
                                              double driverSeconds = HUGE_VAL);

private:
  bool precompile(const Program &program, const Device &device, double driverSeconds);

  std::deque<CompilerProcess> compilers_;
  std::mutex mutex_;
  /// The program that the driver has taken longest over.
  double slowestSeconds_ = 0;
  double slowestWords_ = 1;
};

} // namespace texel
