#pragma once

#include <string>
#include <vector>

namespace texel::cli {

/// Runs the command that the program's arguments name, reports any error, and returns the exit status.
int runCommandLine(std::vector<std::string> arguments);

} // namespace texel::cli
