#include "app/model/compare/Slack.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

// From "Precision and Operation of SPIR-V Instructions" in the Vulkan specification.
/// Sine and cosine are within 2^-11, and the inverse functions within 4096 ULP, which is the same.
constexpr double kTrigonometricSlack = 0x1p-11;
/// exp(x) is within 3 + 2|x| ULP, and x is under 89 where the result is finite.
constexpr double kExponentialSlack = 181 * 0x1p-23;
/// Half a step of the encoded value, where the sRGB curve is steepest.
constexpr double kSrgbSlack = 2.28 * 0.5 / 255;
/// BC1 to BC5 leave the precision of their interpolation to the hardware; BC6H and BC7 are exact.
constexpr double kBlockSlack = 0.03;

double functionSlack(const Program &program) {
  constexpr size_t kHeaderWords = 5;
  double slack = 0;
  for (const Kernel &kernel : program.kernels) {
    const std::vector<uint32_t> &words = kernel.shader.spirv;
    for (size_t at = kHeaderWords; at + 4 < words.size();
         at += std::max(words[at] >> spv::WordCountShift, 1U)) {
      if ((words[at] & spv::OpCodeMask) != spv::OpExtInst)
        continue;
      uint32_t function = words[at + 4];
      if (function >= GLSLstd450Sin && function <= GLSLstd450Atan2)
        slack = std::max(slack, kTrigonometricSlack);
      else if (function >= GLSLstd450Pow && function <= GLSLstd450Log2)
        slack = std::max(slack, kExponentialSlack);
    }
  }
  return slack;
}

double decodingSlack(Format format) {
  double curve = infoOf(format).numeric == Numeric::Srgb ? kSrgbSlack : 0;
  return curve + (format >= Format::Bc1 && format <= Format::Bc5Snorm ? kBlockSlack : 0);
}

/// For each image that the hardware filters or decodes, by `KERNEL.NAME`, the error allowed.
std::map<std::string, Slack> hardwareSlacks(const Program &program, const Target &target) {
  std::map<std::string, Slack> slacks;
  for (const Kernel &kernel : program.kernels)
    for (const Binding &binding : kernel.shader.bindings) {
      if (binding.kind != BindingKind::CombinedImageSampler && binding.kind != BindingKind::SampledImage)
        continue;
      Slack slack{.fixed = decodingSlack(binding.format)};
      // Each axis's weight has only so many bits. Normalised texels may be blended in fixed point, however
      // dark.
      Numeric numeric = infoOf(binding.format).numeric;
      if (binding.sampler.filter == Filter::Linear ||
          (binding.kind == BindingKind::SampledImage && kernel.signature.arguments[binding.argument].sampled))
        (numeric == Numeric::Float || numeric == Numeric::Ufloat ? slack.scaled : slack.fixed) +=
            std::ldexp(2, -static_cast<int>(std::min(target.limits.subTexelBits, 8U)));
      Slack &entry = slacks[cat(kernel.signature.name, ".", binding.argument)];
      entry = {std::max(entry.scaled, slack.scaled), std::max(entry.fixed, slack.fixed)};
    }
  return slacks;
}

} // namespace

Slack slackOf(const Program &program, const Target &target) { return slackBetween(program, {}, target); }

Slack slackBetween(const Program &a, const Program &b, const Target &target) {
  std::map<std::string, Slack> differences = hardwareSlacks(a, target);
  for (const auto &[image, slack] : hardwareSlacks(b, target)) {
    differences[image].scaled -= slack.scaled;
    differences[image].fixed -= slack.fixed;
  }
  Slack most;
  for (const auto &[image, slack] : differences)
    most = {std::max(most.scaled, std::abs(slack.scaled)), std::max(most.fixed, std::abs(slack.fixed))};
  most.scaled += std::max(functionSlack(a), functionSlack(b));
  return most;
}

} // namespace texel
