// From a text, its choices and its inputs to a program that is ready to run, and running it.
#pragma once

#include "app/model/process/CompilerProcess.h"
#include "app/model/variant/InputSpec.h"
#include "viewer/gpu/Runner.h"

namespace texel {

constexpr std::string_view kDeviceTarget = "device";
constexpr std::string_view kDesktopTarget = "desktop";

/// `--target`, else the file's own, else `fallback`; then `--cap`. The limits that the file does not state
/// are `fallback`'s. `device` is called only for "device".
Target resolveTarget(const Choices &choices, const Description &description, std::string_view fallback,
                     const std::function<Target()> &device);

/// Throws Error for a file that the plugin has lowered, which can only be compiled.
void requireInterface(const Description &description);

struct Variant {
  Source source;
  Choices choices;
  bool operator==(const Variant &) const = default;
};

/// Builds what `spec` gives a shader's `fixed` parameters into the variant's choices, and describes it.
/// Throws Error where a kernel file has another value built in.
Description describeFixed(CompilerProcess &compiler, Variant &variant, const InputSpec &spec);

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
  std::vector<InputSequence> sequences;
  /// Whose files `inputs` has.
  uint32_t frame = 0;

  const Signature &signature() const { return description.signature; }
};

Prepared prepare(CompilerProcess &compiler, const Variant &variant, const InputSpec &spec,
                 const ResolveOptions &options = {});
/// Within the limits of the bench's device.
Prepared prepare(const Workbench &bench, const Variant &variant, const InputSpec &spec);

/// The request for a run on `device` under `choices`, which must give the prepared signature. It has
/// the target, the facts, and the instruments that the device needs.
CompileRequest requestFor(const Prepared &prepared, const Choices &choices, const Device &device);

/// The request for code that runs elsewhere: for the desktop target, unless the choices name another.
CompileRequest requestWithoutRun(CompilerProcess &compiler, Variant variant, const InputSpec &spec,
                                 const std::function<Target()> &device);

/// The kernels, and their arguments, that either of two variants' choices name: see
/// `CompileRequest::namedElsewhere`.
std::set<std::string> kernelNamesIn(const Choices &a, const Choices &b);

/// Sets the fed parameters that `--set` does not fix.
void applyFeeds(const Signature &signature, const InputSpec &spec, const Feeds &feeds, Inputs &inputs);

/// Sets the fed parameters, and loads each sequence's file, for a frame of a headless run. Throws Error.
void goToFrame(Prepared &prepared, uint32_t frame);

/// `asked`, else all that the sequences have, else 1. Throws Error if one of them is too short.
uint32_t framesToRun(const Prepared &prepared, std::optional<uint32_t> asked);

/// Gives each `texel.previous` argument what the frame before left in `results`.
void applyFeedback(const Signature &signature, const std::vector<Contents> &results, Inputs &inputs);

/// Brings the request's facts up to the prepared inputs. True if they changed, as a specialised feed does.
bool updateFacts(CompileRequest &request, const Prepared &prepared);

/// Throws the failed assertion or stopped loop among `messages`, if there is one.
void requireResult(const KernelMessages &messages);

/// What a command that shows no notes must still say of a program: its warnings, and its notes on results.
std::vector<Diagnostic> cautionsOf(const Program &program, const Choices &choices);

/// Appends those of `more` that `all` lacks.
void addDistinct(std::vector<Diagnostic> &all, const std::vector<Diagnostic> &more);

} // namespace texel
