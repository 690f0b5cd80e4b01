// One kernel of the benchmark on one format: its sources and its data.
#pragma once

#include "viewer/gpu/Runner.h"

namespace texel::bench {

struct BenchKernel {
  std::string_view name;
  uint32_t radius = 0;
  /// Roughly the instructions for one channel of one pixel; it bounds the blocks worth unrolling.
  uint32_t work = 1;
  std::vector<float> parameters;
};

const std::vector<BenchKernel> &benchKernels();

/// An input of random values from 0 to 1, on the device.
Resource randomImage(const Device &device, Format format, uint32_t size);

/// One that the build embeds: kernels/*.mlir, the plain GLSL, and the SPIR-V of glsl/. Empty if there is none
/// of that name.
std::string_view benchFile(std::string_view name);

class Case {
public:
  Case(const BenchKernel &kernel, const Resource &input);

  const BenchKernel &kernel() const { return kernel_; }
  Format format() const { return format_; }
  uint32_t size() const { return size_; }
  const Inputs &inputs() const { return inputs_; }
  const std::map<uint32_t, Resource> &resident() const { return resident_; }

  Source mlir() const;
  /// The plain GLSL, whole, with its macros defined.
  Source plainGlsl() const;
  /// The GLSL of that name (`plain`, `fetch-buffer`), bound as its name says; none if it was not built.
  std::optional<Program> glsl(std::string_view name) const;

  Resource output(Runner &runner, const Program &program) const;
  std::vector<Timing> time(Runner &runner, const std::vector<const Program *> &programs,
                           const TimingOptions &options) const;

private:
  const BenchKernel &kernel_;
  Format format_;
  uint32_t size_;
  Inputs inputs_;
  std::map<uint32_t, Resource> resident_;
};

/// A timed program.
struct Entry {
  /// Texel's flags, or a hand-tuned variant's settings.
  std::string name;
  Program program;
  Timing timing;
};

} // namespace texel::bench
