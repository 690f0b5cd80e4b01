// Texel's two programs lie in one folder, and each starts the other.
#pragma once

#include <string>
#include <vector>

namespace texel {

/// The path of the program `name`, beside the running one.
std::string programBeside(std::string_view name);

/// A path that names this very file until the process ends, even after an upgrade has replaced it: parent
/// and child must be of one build. Throws Error.
std::string pinProgram(const std::string &path);

/// Continues this process as another program. Throws Error.
[[noreturn]] void becomeProgram(const std::string &path, std::vector<std::string> arguments);

} // namespace texel
