// The window.
#pragma once

#include "app/model/stored/Project.h"

namespace texel {

/// As `DeviceOptions::selector`.
struct StudioDevices {
  std::string compute;
  std::string display;
};

/// Runs the studio until it is closed, and returns the exit status. If `first` names no kernel, its inputs
/// and choices go to the default example. Throws Error if there is no display or no driver.
int runStudio(OpenedFile first, const StudioDevices &devices);

} // namespace texel
