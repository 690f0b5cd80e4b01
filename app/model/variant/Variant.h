// From a text, its choices and its inputs to a program that is ready to run, and running it.
#pragma once

#include "app/model/process/CompilerProcess.h"
#include "app/model/variant/InputSpec.h"
#include "viewer/gpu/Runner.h"

namespace texel {

constexpr std::string_view kDeviceTarget = "device";
constexpr std::string_view kDesktopTarget = "desktop";

/// `--target`, else the file's own, else `fallback`; then `--cap`. `device` is called only for "device".
Target resolveTarget(const Choices &choices, const Description &description, std::string_view fallback,
                     const std::function<Target()> &device);

/// Throws Error for a file that the plugin has lowered, which can only be compiled.
void requireInterface(const Description &description);

struct Variant {
  Source source;
  Choices choices;
  bool operator==(const Variant &) const = default;
};

/// What a job works with. It has both to itself while it runs. To stop it from another thread, make
/// `limits.cancelled` true and cancel the compiler: it throws Cancelled or RunCancelled.
struct Workbench {
  CompilerProcess &compiler;
  Runner &runner;
  RunLimits limits;
  /// See ResolveOptions.
  bool forgiving = false;
};

/// A variant with its inputs loaded, not yet compiled.
struct Prepared {
  Variant variant;
  Description description;
  InputSpec spec;
  Inputs inputs;
  std::vector<Diagnostic> notes;

  const Signature &signature() const { return description.signature; }
};

Prepared prepare(CompilerProcess &compiler, const Variant &variant, const InputSpec &spec,
                 const ResolveOptions &options = {});
/// Within the limits of the bench's device.
Prepared prepare(const Workbench &bench, const Variant &variant, const InputSpec &spec);

/// The request for a run on `device` under `choices`, which must give the prepared signature. It has
/// the target, the facts, and `cutLoops` where the device needs it.
CompileRequest requestFor(const Prepared &prepared, const Choices &choices, const Device &device);

/// Sets the fed parameters that `--set` does not fix.
void applyFeeds(const Signature &signature, const InputSpec &spec, const Feeds &feeds, Inputs &inputs);

/// Throws the failed assertion or stopped loop among `messages`, if there is one.
void requireResult(const KernelMessages &messages);

/// Runs one frame and downloads the written arguments; the other entries are empty. A failed assertion
/// or a cut loop throws Error.
std::vector<Contents> runForOutputs(const Workbench &bench, const Program &program, const Inputs &inputs);

} // namespace texel
