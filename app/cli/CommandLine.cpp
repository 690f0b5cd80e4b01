#include "app/cli/CommandLine.h"

#include "app/cli/Help.h"
#include "app/cli/Parse.h"
#include "app/cli/Terminal.h"
#include "app/model/process/Programs.h"
#include "compiler/core/support/Temporaries.h"
#include "viewer/gpu/Device.h"

#include <csignal>
#include <cstdlib>

namespace texel::cli {
namespace {

int dispatch(const std::vector<std::string> &arguments, decltype(Command::run) openStudio,
             Invocation &invocation) {
  if (arguments.size() == 1 && arguments.front() == "--version") {
    print("texel " TEXEL_VERSION "\n");
    return kSuccess;
  }
  ParsedLine line = parseCommandLine(arguments);
  if (line.wantsHelp) {
    print(helpOf(*line.command));
    return kSuccess;
  }
  auto *run = line.command->run ? line.command->run : openStudio;
  // Before the file is opened, since standard input can be read only once.
  if (!run)
    becomeProgram(programBeside("texel-studio"), arguments);
  invocation = invocationOf(line);
  bool showsMachineCode =
      run == openStudio || line.command->name == "diff" || invocation.value({"--emit"}) == "isa";
  if (!showsMachineCode && !invocation.choices().gpu.empty() && !invocation.file.isProject)
    sayOne({Severity::Warning, {}, "--gpu counts only for `compile --emit isa`, `diff` and the studio"});
  return run(invocation);
}

} // namespace

int runCommandLine(const std::vector<std::string> &arguments, decltype(Command::run) openStudio) {
  // A limit on file sizes then gives an error that can be reported, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  temporaries::removeOnSignals();
  Invocation invocation;
  auto fail = [&](const Error &error) {
    for (const Diagnostic &diagnostic : error.diagnostics())
      printToError(render(diagnostic, &invocation.source()));
    return kFailure;
  };
  try {
    return dispatch(arguments, openStudio, invocation);
  } catch (const DeviceLost &error) {
    // The driver's threads may still be running the kernel, and would not survive exit handlers.
    std::_Exit(fail(error));
  } catch (const Error &error) {
    return fail(error);
  } catch (const std::bad_alloc &) {
    return fail(Error("out of memory; use smaller inputs or a smaller --size"));
  } catch (const std::exception &error) {
    return fail(Error(cat("internal error: ", error.what())));
  }
}

} // namespace texel::cli
