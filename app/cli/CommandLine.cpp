#include "app/cli/CommandLine.h"

#include "app/cli/Help.h"
#include "app/cli/Parse.h"
#include "app/cli/Terminal.h"
#include "viewer/gpu/Device.h"

#include <cstdlib>

namespace texel::cli {
namespace {

int dispatch(std::vector<std::string> arguments, Invocation &invocation) {
  if (arguments.size() == 1 && arguments.front() == "--version") {
    print("texel " TEXEL_VERSION "\n");
    return kSuccess;
  }
  ParsedLine line = parseCommandLine(std::move(arguments));
  if (line.wantsHelp) {
    print(helpOf(*line.command));
    return kSuccess;
  }
  invocation = invocationOf(line);
  return line.command->run(invocation);
}

} // namespace

int runCommandLine(std::vector<std::string> arguments) {
  Invocation invocation;
  auto fail = [&](const Error &error) {
    for (const Diagnostic &diagnostic : error.diagnostics())
      printToError(render(diagnostic, &invocation.source()));
    return kFailure;
  };
  try {
    return dispatch(std::move(arguments), invocation);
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
