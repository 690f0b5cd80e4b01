#include "app/cli/Tokenize.h"

#include "compiler/core/support/Diagnostic.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace texel::cli {

Tokens tokenize(std::vector<std::string> arguments, const std::vector<KnownOption> &known) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const KnownOption &option : known) {
    CLI::Option *added = option.takesValue ? app.add_option(option.name) : app.add_flag(option.name);
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->disable_flag_override();
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError &error) {
    throw Error(std::string("cannot read the options: ") + error.what() + "; see --help");
  }
  Tokens tokens{{}, app.remaining()};
  std::map<const CLI::Option *, size_t> taken;
  for (const CLI::Option *option : app.parse_order()) {
    const std::string &value = option->results().at(taken[option]++);
    // CLI11 leaves the equals sign of `-o=FILE` in the value.
    bool hasSign = option->get_lnames().empty() && value.starts_with('=');
    tokens.options.emplace_back(option->get_name(), value.substr(hasSign ? 1 : 0));
  }
  return tokens;
}

} // namespace texel::cli
