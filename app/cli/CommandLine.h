// The entry to the command line.
#pragma once

#include "app/cli/Command.h"

namespace texel::cli {

/// `arguments` lacks the program's name. Returns the exit status. A program with no `openStudio` hands a
/// line that asks for the window over to texel-studio.
int runCommandLine(const std::vector<std::string> &arguments, decltype(Command::run) openStudio = nullptr);

} // namespace texel::cli
