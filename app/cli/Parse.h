// From the program's arguments to a command and its Invocation.
#pragma once

#include "app/cli/Command.h"

namespace texel::cli {

struct ParsedLine {
  const Command *command = nullptr;
  std::optional<std::string> file;
  /// Every option, in the order given.
  std::vector<GivenFlag> options;
  bool wantsHelp = false;
  std::optional<std::string> otherFile;
};

/// `arguments` lacks the program's name. Throws Error.
ParsedLine parseCommandLine(std::vector<std::string> arguments);

/// Opens a file, and applies those of the flags that are inputs and choices. Throws Error.
OpenedFile openWithFlags(const std::optional<std::string> &path, std::span<const GivenFlag> flags);

/// Opens the file and applies the inputs and choices. Throws Error.
Invocation invocationOf(const ParsedLine &line);

} // namespace texel::cli
