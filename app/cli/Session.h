// The compiler and the device of one command, and the reports that several commands share.
#pragma once

#include "app/cli/Terminal.h"
#include "app/model/compare/Check.h"

namespace texel::cli {

constexpr double kDefaultTimeoutSeconds = 60;

/// Opens `--device`, with `--timeout` as the limit on each run.
class Session {
public:
  explicit Session(const Invocation &invocation);

  const Workbench &bench() const { return bench_; }
  const Device &device() const { return runner_.device(); }

private:
  CompilerProcess compiler_;
  Runner runner_;
  Workbench bench_;
};

/// For code that runs elsewhere: the default target is desktop, and only `--target device` opens a device.
CompileRequest requestWithoutRun(CompilerProcess &compiler, const Invocation &invocation,
                                 const Choices &choices);

/// Each of these writes fields of the object being written.
void writeComparisons(JsonWriter &json, const std::vector<OutputComparison> &outputs);
void writeFindings(JsonWriter &json, const std::vector<Finding> &findings);
/// Under the key `notes`.
void writeDiagnostics(JsonWriter &json, const std::vector<Diagnostic> &diagnostics);
void writeTiming(JsonWriter &json, const Timing &timing);

} // namespace texel::cli
