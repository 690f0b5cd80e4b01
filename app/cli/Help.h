// The help, the man page and shell completion.
#pragma once

#include "app/cli/Command.h"

namespace texel::cli {

std::string overview();
std::string helpOf(const Command &command);
std::string workaroundsHelp();
/// In troff, for section 1.
std::string manPage();
/// A script for bash, zsh or fish. Throws Error for another shell.
std::string completionScript(std::string_view shell);

} // namespace texel::cli
