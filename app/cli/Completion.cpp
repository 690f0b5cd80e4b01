// Shell completion scripts.
#include "app/cli/Help.h"

#include "compiler/core/choices/Workarounds.h"
#include "compiler/target/Targets.h"

namespace texel::cli {
namespace {

/// The words that can follow an option; none if it takes a file or free text.
std::string wordsFor(const Option &option) {
  if (option.name == "--mode")
    return join(spellings(ImageMode{}), " ");
  if (option.name == "--target")
    return "device " + join(builtinTargets(), " ");
  if (option.name == "--workarounds" && !option.value.empty())
    return cat(join(spellings(WorkaroundSet{}), " "), " +", join(spellings(Workaround{}), " +"), " -",
               join(spellings(Workaround{}), " -"));
  bool listsWords = option.value.find_first_not_of("abcdefghijklmnopqrstuvwxyz|") == std::string_view::npos;
  return listsWords ? join(split(option.value, '|'), " ") : "";
}

/// With spaces between them.
std::string commandNames() {
  std::vector<std::string_view> names;
  for (const Command &command : commands().subspan(1))
    names.push_back(command.name);
  return join(names, " ");
}

std::string bashScript() {
  std::string optionCases;
  std::set<std::string> valueCases;
  for (const Command &command : commands()) {
    std::string options = "--help";
    for (const OptionGroup &group : optionsOf(command))
      for (const Option &option : group.options) {
        options += cat(" ", option.name);
        if (std::string words = wordsFor(option); !words.empty())
          valueCases.insert(cat("    ", option.name, ") words='", words, "' ;;\n"));
      }
    // The studio's case takes any word, so it goes last.
    optionCases.insert(
        0, cat("      ", command.name.empty() ? "*" : command.name, ") words='", options, "' ;;\n"));
  }
  return cat("_texel() {\n"
             "  local current=${COMP_WORDS[COMP_CWORD]} words=\n"
             "  if [[ $current == -* ]]; then\n"
             "    case ${COMP_WORDS[1]} in\n",
             optionCases,
             "    esac\n"
             "  elif ((COMP_CWORD == 1)); then\n"
             "    words='",
             commandNames(),
             "'\n"
             "  fi\n"
             "  case ${COMP_WORDS[COMP_CWORD-1]} in\n",
             join(valueCases, ""),
             "  esac\n"
             "  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
             "}\n"
             "complete -o default -F _texel texel\n");
}

/// Bash's, for a zsh that sources it or autoloads it. An autoloaded file must also serve the first Tab.
std::string zshScript() {
  return cat("#compdef texel\nautoload -U +X bashcompinit && bashcompinit\n", bashScript(),
             "_texel_zsh() { compset -P '[^-]*='; _bash_complete -o default -F _texel }\n"
             "compdef _texel_zsh texel\n"
             "[[ $funcstack[1] != _texel ]] || _texel_zsh\n");
}

std::string fishScript() {
  auto quoted = [](std::string_view text) { return cat("'", join(split(text, '\''), "\\'"), "'"); };
  std::string text;
  for (const Command &command : commands()) {
    std::string when = command.name.empty() ? cat("'not __fish_seen_subcommand_from ", commandNames(), "'")
                                            : cat("'__fish_seen_subcommand_from ", command.name, "'");
    if (!command.name.empty())
      text += cat("complete -c texel -n __fish_use_subcommand -a ", command.name, " -d ",
                  quoted(command.summary), "\n");
    for (const OptionGroup &group : optionsOf(command))
      for (const Option &option : group.options) {
        bool isLong = option.name.starts_with("--");
        std::string words = wordsFor(option);
        text +=
            cat("complete -c texel -n ", when, isLong ? " -l " : " -s ", option.name.substr(isLong ? 2 : 1),
                option.value.empty() ? ""
                : words.empty()      ? " -r"
                                     : " -x -a " + quoted(words),
                " -d ", quoted(option.help), "\n");
      }
  }
  return text;
}

} // namespace

std::string completionScript(std::string_view shell) {
  if (shell == "bash")
    return bashScript();
  if (shell == "zsh")
    return zshScript();
  if (shell == "fish")
    return fishScript();
  throw Error(cat("--completion: '", shell, "' is not known; use one of bash, zsh, fish"));
}

} // namespace texel::cli
