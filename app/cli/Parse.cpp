#include "app/cli/Parse.h"

#include "app/cli/Tokenize.h"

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

template <class Flags, class Target>
bool applyFlag(const Flags &flags, Target &target, std::string_view name, std::string_view value) {
  auto flag = std::find_if(flags.begin(), flags.end(), [&](const auto &known) { return known.name == name; });
  if (flag != flags.end())
    flag->apply(target, value);
  return flag != flags.end();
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

  std::vector<KnownOption> known = {{"--help"}, {"-h"}};
  std::vector<std::string_view> names;
  for (const OptionGroup &group : optionsOf(*line.command))
    for (const Option &option : group.options) {
      known.push_back({std::string(option.name), !option.value.empty()});
      names.push_back(option.name);
      if (!option.value.empty() && !arguments.empty() &&
          (arguments.back() == option.name || arguments.back() == cat(option.name, "=")))
        throw Error(cat(option.name, " needs a value: ", option.value, seeHelp));
    }

  Tokens tokens = tokenize(std::move(arguments), known);
  line.options = std::move(tokens.options);
  line.wantsHelp = std::any_of(line.options.begin(), line.options.end(), [](const auto &option) {
    return option.first == "--help" || option.first == "-h";
  });
  if (line.wantsHelp)
    return line;

  bool onlyFiles = false;
  for (const std::string &word : tokens.rest) {
    if (word == "--" && !std::exchange(onlyFiles, true))
      continue;
    if (word.size() > 1 && word.front() == '-' && !onlyFiles) {
      std::string name = word.substr(0, word.find('='));
      std::string hint = suggestion(name, names);
      throw Error(cat("`", spelled, "` has no option ", name, hint.empty() ? seeHelp : hint));
    }
    if (line.file || line.command->file == FileUse::None)
      throw Error(cat("`", spelled, "` takes ", line.file ? "one file" : "no file", ", so '", word,
                      "' is one word too many", seeHelp));
    line.file = word;
  }
  if (!line.file && line.command->file == FileUse::Required)
    throw Error(cat("`", spelled, "` needs a kernel or a project file", seeHelp));
  return line;
}

Invocation invocationOf(const ParsedLine &line) {
  Invocation invocation{line.file ? openFile(*line.file) : OpenedFile{}};
  Project &project = invocation.file.project;
  for (const auto &[name, value] : line.options) {
    if (project.pinned)
      applyFlag(choiceFlags(), project.pinned->choices, name, value);
    if (!applyFlag(choiceFlags(), project.choices, name, value) &&
        !applyFlag(inputFlags(), project.inputs, name, value))
      invocation.options.emplace_back(name, value);
  }
  return invocation;
}

} // namespace texel::cli
