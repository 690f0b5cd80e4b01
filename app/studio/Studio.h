// The window.
#pragma once

#include "app/model/stored/Project.h"

namespace texel {

/// Runs the studio until it is closed, and returns the exit status. With no `file`, it opens the default
/// example under the inputs and choices of `flags`. Throws Error if there is no display or no driver.
int runStudio(const std::optional<OpenedFile> &file, const Project &flags, const std::string &device);

} // namespace texel
