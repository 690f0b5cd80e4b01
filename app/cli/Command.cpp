#include "app/cli/Command.h"

#include <cmath>

namespace texel::cli {
namespace {

template <class Flags> OptionGroup groupOf(std::string_view title, const Flags &flags) {
  OptionGroup group{title};
  for (const auto &flag : flags)
    group.options.push_back({flag.name, flag.value, flag.help});
  return group;
}

} // namespace

std::span<const Command> commands() {
  static const Command all[] = {studioCommand(), compileCommand(), runCommand(),      diffCommand(),
                                checkCommand(),  tuneCommand(),    importCommand(),   exportCommand(),
                                lspCommand(),    devicesCommand(), examplesCommand(), helpCommand()};
  return all;
}

OptionGroup inputOptions() { return groupOf("Inputs", inputFlags()); }
OptionGroup choiceOptions() { return groupOf("Choices", choiceFlags()); }

std::vector<OptionGroup> optionsOf(const Command &command) {
  if (command.file == FileUse::None)
    return {{"Options", command.options}};
  return {{"Options", command.options}, inputOptions(), choiceOptions()};
}

std::vector<std::string> Invocation::values(const Option &option) const {
  std::vector<std::string> found;
  for (const auto &[name, text] : options)
    if (name == option.name)
      found.push_back(text);
  return found;
}

std::optional<std::string> Invocation::value(const Option &option) const {
  std::vector<std::string> all = values(option);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::optional<double> Invocation::number(const Option &option, double least) const {
  std::optional<std::string> text = value(option);
  std::optional<double> parsed = text ? parseNumber<double>(*text) : std::nullopt;
  if (text && (!parsed || !std::isfinite(*parsed) || *parsed < least))
    throw Error(cat(option.name, ": '", *text, "' is not a number from ", least, " up"));
  return parsed;
}

std::optional<uint32_t> Invocation::count(const Option &option, uint32_t least) const {
  std::optional<std::string> text = value(option);
  std::optional<uint32_t> parsed = text ? parseNumber<uint32_t>(*text) : std::nullopt;
  if (text && (!parsed || *parsed < least))
    throw Error(cat(option.name, ": '", *text, "' is not a whole number from ", least, " to ", UINT32_MAX));
  return parsed;
}

} // namespace texel::cli
