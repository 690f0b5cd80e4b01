// Ends the program when a run outlasts its timeout in a place that cannot be interrupted.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <future>
#include <thread>

namespace texel::cli {

/// The runtime stops between slices, but not inside the driver's own compiler.
class Watchdog {
public:
  /// With 0 seconds it never fires.
  Watchdog(double seconds, Diagnostic failure);
  ~Watchdog();
  Watchdog(const Watchdog &) = delete;
  Watchdog &operator=(const Watchdog &) = delete;

private:
  std::promise<void> done_;
  std::thread thread_;
};

} // namespace texel::cli
