#include "app/cli/Parse.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <unistd.h>

namespace texel::cli {
namespace {

/// `; did you mean X?` if a name lies within a slip or two of `word`.
std::string suggestion(std::string_view word, const std::vector<std::string_view> &names) {
  std::string best;
  unsigned least = 3;
  for (std::string_view name : names)
    if (unsigned distance = llvm::StringRef(word).edit_distance(name);
        distance < least && distance < word.size()) {
      least = distance;
      best = cat("; did you mean ", name, "?");
    }
  return best;
}

const Command *commandNamed(std::string_view name) {
  for (const Command &command : commands())
    if (command.name == name)
      return &command;
  return nullptr;
}

/// A first word that is no command is a file for the studio, unless it looks like a mistyped command.
void rejectUnknownCommand(const std::string &word) {
  if (word.starts_with('-') || word.find_first_of("./:") != std::string::npos ||
      access(word.c_str(), F_OK) == 0)
    return;
  std::vector<std::string_view> names;
  for (const Command &command : commands())
    if (!command.name.empty())
      names.push_back(command.name);
  std::string hint = suggestion(word, names);
  throw Error(cat("'", word, "' is neither a command nor a file",
                  hint.empty() ? "; the commands are " + join(names, ", ") : hint));
}

const Command &takeCommand(std::vector<std::string> &arguments) {
  bool asksForHelp = !arguments.empty() && (arguments.front() == "--help" || arguments.front() == "-h");
  const Command *command =
      arguments.empty() ? nullptr : commandNamed(asksForHelp ? "help" : arguments.front());
  if (command) {
    arguments.erase(arguments.begin());
    return *command;
  }
  if (!arguments.empty())
    rejectUnknownCommand(arguments.front());
  return commands().front();
}

} // namespace

ParsedLine parseCommandLine(std::vector<std::string> arguments) {
  ParsedLine line{&takeCommand(arguments)};
  // `texel help run` is `texel run --help`.
  if (line.command->name == "help" && !arguments.empty() && !arguments.front().starts_with('-')) {
    line.command = arguments.front() == "studio" ? &commands().front() : &takeCommand(arguments);
    line.wantsHelp = true;
    return line;
  }
  std::string spelled = cat("texel", line.command->name.empty() ? "" : " ", line.command->name);
  std::string seeHelp = cat("; see `", spelled, " --help`");

  std::vector<FlagSyntax> known = {{"--help"}, {"-h"}};
  std::vector<std::string_view> names;
  for (const OptionGroup &group : optionsOf(*line.command))
    for (const Option &option : group.options) {
      known.push_back({option.name, option.value});
      names.push_back(option.name);
    }

  SortedWords sorted = sortWords(arguments, known);
  line.options = std::move(sorted.flags);
  line.wantsHelp = std::ranges::any_of(
      line.options, [](const GivenFlag &option) { return option.name == "--help" || option.name == "-h"; });
  if (line.wantsHelp)
    return line;

  if (!sorted.unknown.empty()) {
    std::string hint = suggestion(sorted.unknown.front(), names);
    throw Error(cat("`", spelled, "` has no option ", sorted.unknown.front(), hint.empty() ? seeHelp : hint));
  }
  FileUse use = line.command->file;
  size_t most = use == FileUse::None ? 0 : use == FileUse::OneOrTwo ? 2 : 1;
  constexpr std::string_view kCounts[] = {"no file", "one file", "one or two files"};
  if (sorted.operands.size() > most)
    throw Error(cat("`", spelled, "` takes ", kCounts[most], ", so '", sorted.operands[most],
                    "' is one word too many", seeHelp));
  for (const std::string &word : sorted.operands)
    (line.file ? line.otherFile : line.file) = word;
  if (!line.file && (use == FileUse::Required || use == FileUse::OneOrTwo))
    throw Error(cat("`", spelled, "` needs a kernel or a project file", seeHelp));
  return line;
}

OpenedFile openWithFlags(const std::optional<std::string> &path, std::span<const GivenFlag> flags) {
  OpenedFile file = path ? openFile(*path) : OpenedFile{};
  Project &project = file.project;
  for (const GivenFlag &flag : flags) {
    if (project.pinned)
      applyFlag(choiceFlags(), flag, project.pinned->choices);
    if (!applyFlag(choiceFlags(), flag, project.choices))
      applyFlag(inputFlags(), flag, project.inputs);
    if (InputSpec own; project.pinned && project.pinned->values && applyFlag(inputFlags(), flag, own))
      for (const auto &[name, value] : own.values)
        (*project.pinned->values)[name] = value;
  }
  return file;
}

Invocation invocationOf(const ParsedLine &line) {
  if (line.command->file == FileUse::None)
    return {.options = line.options};
  bool opensPicture = line.command->name.empty() && line.file && isInputFile(*line.file);
  Invocation invocation{.file = openWithFlags(opensPicture ? std::nullopt : line.file, line.options),
                        .otherPath = line.otherFile};
  if (opensPicture)
    invocation.file.picture = *line.file;
  for (const GivenFlag &flag : line.options) {
    bool isOwn = std::ranges::count(line.command->options, flag.name, &Option::name) != 0;
    (isOwn ? invocation.options : invocation.sharedFlags).push_back(flag);
  }
  return invocation;
}

} // namespace texel::cli
