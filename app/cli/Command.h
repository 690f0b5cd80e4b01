// The table that parsing, the help, the man page and shell completion are all made from.
#pragma once

#include "app/model/stored/Project.h"
#include "compiler/core/support/Flags.h"

namespace texel::cli {

constexpr int kSuccess = 0;
constexpr int kFinding = 1;
constexpr int kFailure = 2;

struct Option {
  /// With its dashes.
  std::string_view name;
  /// What follows it; empty if nothing does.
  std::string_view value;
  std::string_view help;
};

/// A command line, parsed, with its file opened.
struct Invocation {
  /// The kernel or project, with the inputs and choices of the command line applied over it.
  /// With no FILE, it holds those alone.
  OpenedFile file;
  /// The command's own options, in the order given.
  std::vector<GivenFlag> options;
  /// The second file of a command that takes two, and the inputs and choices to apply over it.
  std::optional<std::string> otherPath;
  std::vector<GivenFlag> sharedFlags;

  const Source &source() const { return file.source; }
  const Choices &choices() const { return file.project.choices; }
  const InputSpec &inputs() const { return file.project.inputs; }

  bool has(const Option &option) const { return value(option).has_value(); }
  /// The last one given.
  std::optional<std::string> value(const Option &option) const;
  std::vector<std::string> values(const Option &option) const;
  /// Throw Error unless the value is a number from `least` up.
  std::optional<double> number(const Option &option, double least = 0) const;
  std::optional<uint32_t> count(const Option &option, uint32_t least = 0) const;
};

enum class FileUse : uint8_t { None, Optional, Required, OneOrTwo };

struct Command {
  /// Empty for the studio.
  std::string_view name;
  std::string_view summary;
  std::string_view description;
  /// A command that takes a file takes inputs and choices too.
  FileUse file = FileUse::Required;
  std::vector<Option> options;
  /// Whole command lines.
  std::vector<std::string_view> examples;
  /// Returns the exit status, or throws Error. The studio has none: see CommandLine.h.
  int (*run)(const Invocation &invocation) = nullptr;
};

/// The studio first.
std::span<const Command> commands();

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};
OptionGroup inputOptions();
OptionGroup choiceOptions();
/// The command's own options, then the inputs and the choices if it takes them.
std::vector<OptionGroup> optionsOf(const Command &command);

// Options that several commands share.
inline constexpr Option kJsonOption = {"--json", "", "Print the report as JSON"};
inline constexpr Option kDisplayDeviceOption = {
    "--display-device", "N|NAME", "The device that draws the window (default: the first that can)"};
inline constexpr Option kDeviceOption = {"--device", "N|NAME",
                                         "The device, by its number or part of its name in `texel devices`"};
inline constexpr Option kTimeoutOption = {"--timeout", "SECONDS",
                                          "Give up on a run after this long (default 60; 0 for never)"};
inline constexpr Option kToleranceOption = {
    "--tolerance", "E", "How far floats may differ and still be the same: relative, or absolute under 1"};
inline constexpr Option kFramesOption = {"--frames", "N",
                                         "Compare each of N frames, 60 to the second (default 1)"};
inline constexpr Option kQuietOption = {"--quiet", "", "Print no notes, except that a flag changes results"};
inline constexpr Option kVerboseOption = {"--verbose", "",
                                          "Also print the notes on capabilities and on scheduling"};

// One file each.
Command studioCommand();
Command compileCommand();
Command runCommand();
Command diffCommand();
Command checkCommand();
Command tuneCommand();
Command importCommand();
Command exportCommand();
Command lspCommand();
Command devicesCommand();
Command examplesCommand();
Command helpCommand();

} // namespace texel::cli
