// What `texel run` runs frames on: a Vulkan device, or the reference.
#pragma once

#include "app/model/variant/Variant.h"

namespace texel::cli {

struct FrameReport {
  KernelMessages messages;
  /// The reference's.
  std::vector<Finding> findings;
  /// A device's.
  std::vector<PassTime> passes;
  double milliseconds = 0;
  double submitMilliseconds = 0;
  double waitMilliseconds = 0;
};

/// An argument or an intermediate after a frame.
struct Named {
  Argument argument;
  Contents contents;
};

class Engine {
public:
  virtual ~Engine() = default;

  virtual std::string name() const = 0;
  /// Runs the frame after the last, on the prepared inputs as they now stand. With `release`, the
  /// inputs' bytes may be freed.
  virtual FrameReport runFrame(double timeoutSeconds, bool release) = 0;
  /// Throws Error, naming `flag`, unless `fetch` will know the name.
  virtual Argument describe(const std::string &name, std::string_view flag) const = 0;
  /// After the last frame.
  virtual Named fetch(const std::string &name) const = 0;
  /// The inputs with each `texel.previous` argument as the last frame saw it.
  virtual Inputs lastInputs() const = 0;
};

class ReferenceEngine : public Engine {
public:
  ReferenceEngine(CompilerProcess &compiler, const Prepared &prepared, Target target);

  std::string name() const override { return "the reference"; }
  FrameReport runFrame(double timeoutSeconds, bool release) override;
  Argument describe(const std::string &name, std::string_view flag) const override;
  Named fetch(const std::string &name) const override;
  Inputs lastInputs() const override { return request_.inputs; }

private:
  CompilerProcess &compiler_;
  const Prepared &prepared_;
  ReferenceRequest request_;
  std::vector<Contents> results_;
};

class DeviceEngine : public Engine {
public:
  /// Compiles, and throws Error if the device cannot run the result.
  /// `wanted` has the names that will be fetched.
  DeviceEngine(CompilerProcess &compiler, Prepared &prepared, const Device &device,
               std::span<const std::string> wanted);

  std::string name() const override { return runner_.device().info().name; }
  FrameReport runFrame(double timeoutSeconds, bool release) override;
  Argument describe(const std::string &name, std::string_view flag) const override;
  Named fetch(const std::string &name) const override;
  Inputs lastInputs() const override;

  const Program &program() const { return program_; }
  const Target &target() const { return request_.target; }
  /// Each of these runs the last frame again.
  Timing time(double timeoutSeconds);
  Named probe(const Probe &probe, uint32_t iteration, double timeoutSeconds);

private:
  CompilerProcess &compiler_;
  Prepared &prepared_;
  Runner runner_;
  CompileRequest request_;
  Program program_;
  std::map<uint32_t, Resource> resident_;
  std::optional<RunResult> last_;
};

} // namespace texel::cli
