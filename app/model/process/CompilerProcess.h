// The compiler, the reference, the language services and drivers' compilers, behind a child process.
#pragma once

#include "compiler/driver/Compiler.h"
#include "compiler/language/Assist.h"
#include "compiler/language/Upstream.h"
#include "compiler/reference/Trace.h"
#include "viewer/gpu/Device.h"

#include <atomic>
#include <memory>

namespace texel {

/// Thrown by a call that `CompilerProcess::cancel` ended.
class Cancelled : public std::exception {
public:
  const char *what() const noexcept override { return "cancelled"; }
};

/// The child crashed or ran into a cap, so the source may be good.
class CompilerStopped : public Error {
public:
  using Error::Error;
};

/// What one call may use before its process is ended.
struct Caps {
  /// 0 for no limit.
  double seconds = 20;
  uint64_t bytes = uint64_t{1} << 30U;
};

/// Bad input throws Error, as it would in this process. So does a crash or a cap, located in the
/// source; the next call then starts a new child. The child ends when this object or this process does.
/// One thread at a time may make calls; any thread may cancel.
class CompilerProcess {
public:
  /// Starts the child without waiting for it. While `*unwanted` is set, a call throws Cancelled at once;
  /// set it before `cancel`, so that a call that is just about to begin ends too.
  explicit CompilerProcess(const std::atomic<bool> *unwanted = nullptr);
  ~CompilerProcess();
  CompilerProcess(const CompilerProcess &) = delete;
  CompilerProcess &operator=(const CompilerProcess &) = delete;

  Description describe(const Source &source, const Choices &choices);
  Program compile(const CompileRequest &request);
  /// `seconds` replaces the cap on time (0 for none); the cap on memory grows with the inputs.
  ReferenceResult runReference(const ReferenceRequest &request, double seconds);
  Trace trace(const TraceRequest &request, double seconds);
  std::optional<Hover> hover(const AssistRequest &request);
  std::vector<Completion> complete(const AssistRequest &request);
  std::string expand(const AssistRequest &request);
  std::vector<TextChange> mentions(const AssistRequest &request);
  std::vector<TextChange> rename(const AssistRequest &request, const std::string &name);
  std::string formatText(const Source &source);
  std::vector<std::vector<Diagnostic>> review(const Source &source, const std::string &flags);
  /// It must be this object's only call: see Upstream.h.
  std::string askUpstream(const UpstreamRequest &request);
  /// These two open a device in the child, which is silent from then on.
  Target targetOf(const DeviceOptions &device);
  /// Empty if the device describes no pipelines.
  std::vector<Executable> executables(const DeviceOptions &device, const std::vector<Kernel> &kernels);

  /// Ends the call in progress, if there is one, which then throws Cancelled. The child loses its
  /// cache of kernels, so let a short call finish instead.
  void cancel();

  void setCaps(const Caps &caps);
  /// The child's process id, or 0 while there is none.
  int processId() const;

  /// The program that serves as the child. Each `main` names it; the default is $TEXEL, for tests.
  static void setProgram(std::string path);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace texel
