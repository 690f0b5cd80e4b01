// Ends the program when a run outlasts its timeout in a place that cannot be interrupted.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <future>
#include <thread>

namespace texel::cli {

/// The last resort, for a call into the driver that the runtime's own timeout does not cover.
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
