// Saved work, and the command that repeats it.
#pragma once

#include "app/model/variant/InputSpec.h"

namespace texel {

constexpr std::string_view kProjectExtension = ".texel";
/// A kernel's path that starts with this names a built-in example: `example:blur`.
constexpr std::string_view kExamplePrefix = "example:";
constexpr std::string_view kStandardInput = "-";

/// As `InputSpec::values`.
using ParameterValues = std::map<std::string, std::string>;

/// Variant A of a comparison, or one of the table of variants.
struct Pinned {
  Choices choices;
  /// Its own text, where that differs from the kernel's.
  std::optional<std::string> text;
  /// Its own parameters, unless it follows the project's.
  std::optional<ParameterValues> values;
  bool operator==(const Pinned &) const = default;
};

/// In memory, paths are absolute or relative to the working folder. In the file they are relative to it.
struct Project {
  std::string kernel;
  InputSpec inputs;
  /// The current choices: variant B, if one is pinned.
  Choices choices;
  std::optional<Pinned> pinned;
  std::vector<Pinned> variants;
  bool operator==(const Project &) const = default;
};

/// A kernel file or a built-in example. Throws Error.
Source loadSource(const std::string &path);

struct OpenedFile {
  Project project;
  Source source;
  /// Whether the file was a project, and not a kernel.
  bool isProject = false;
  /// As given.
  std::string path;
  /// A picture that the studio was asked to open, which becomes the first input.
  std::string picture;
};

/// By its extension.
bool isInputFile(const std::string &path);

/// A project or a kernel, told apart by content; a kernel gives a project with nothing else set.
/// Inputs are not opened here, so a missing one does not stop the rest. Throws Error.
OpenedFile openFile(const std::string &path);

/// Writes through a temporary name. Throws Error.
void saveProject(const Project &project, const std::string &path);

/// The words as one line that a POSIX shell, or `parseChoices`, splits into the same words.
std::string quoteWords(const std::vector<std::string> &words);

/// `.ktx2` for compressed blocks; else `.png`, `.exr` or `.npy`: the first that suits the argument.
std::string_view usualExtension(const Argument &argument);

/// The `texel run` line for a state, with an `--out` for each argument that `signature` writes.
std::string runCommand(const Project &project, const Signature &signature, uint32_t frames = 1);

} // namespace texel
