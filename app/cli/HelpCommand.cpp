#include "app/cli/Help.h"
#include "app/cli/Terminal.h"

namespace texel::cli {
namespace {

constexpr Option kMan = {"--man", "", "Print the man page, in troff"};
constexpr Option kCompletion = {"--completion", "bash|zsh|fish", "Print a shell's completion script"};
constexpr Option kWorkarounds = {"--workarounds", "", "List the ways round drivers' faults"};

int run(const Invocation &invocation) {
  std::optional<std::string> shell = invocation.value(kCompletion);
  print(shell                          ? completionScript(*shell)
        : invocation.has(kMan)         ? manPage()
        : invocation.has(kWorkarounds) ? workaroundsHelp()
                                       : overview());
  return kSuccess;
}

} // namespace

Command helpCommand() {
  return {"help",
          "describes the commands",
          "Lists the commands. `texel help COMMAND` describes one, and `texel help studio` the studio.",
          FileUse::None,
          {kMan, kCompletion, kWorkarounds},
          {"source <(texel help --completion bash)"},
          run};
}

} // namespace texel::cli
