#include "app/cli/Watchdog.h"

#include "app/cli/Terminal.h"
#include "compiler/core/support/Temporaries.h"

namespace texel::cli {

Watchdog::Watchdog(double seconds, Diagnostic failure) {
  // The runtime's own message names the pass, so it gets the first chance.
  constexpr double kGraceSeconds = 3;
  constexpr double kForeverSeconds = 1e9;
  if (seconds <= 0 || seconds > kForeverSeconds)
    return;
  thread_ = std::thread([seconds, failure = std::move(failure), done = done_.get_future()] {
    if (done.wait_for(std::chrono::duration<double>(seconds + kGraceSeconds)) == std::future_status::ready)
      return;
    printToError(render(failure));
    temporaries::removeAll();
    std::_Exit(kFailure);
  });
}

Watchdog::~Watchdog() {
  done_.set_value();
  if (thread_.joinable())
    thread_.join();
}

} // namespace texel::cli
