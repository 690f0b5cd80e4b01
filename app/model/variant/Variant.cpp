#include "app/model/variant/Variant.h"

#include "app/model/variant/HostEntry.h"
#include "compiler/core/program/SourceLanguage.h"
#include "compiler/target/Targets.h"

#include <algorithm>
#include <utility>

namespace texel {

namespace {

/// MLIR keeps no trace of a limit that is stated at its default. But for the subgroup size, those are the
/// least that Vulkan allows.
Target withLimitsOf(Target file, const Target &device) {
  const Limits least = targetNamed("vulkan1.0").limits;
  const Limits stated = std::exchange(file.limits, device.limits);
  auto keep = [&](auto Limits::*limit) {
    if (stated.*limit != least.*limit)
      file.limits.*limit = stated.*limit;
  };
  keep(&Limits::sharedBytes);
  keep(&Limits::workgroupInvocations);
  keep(&Limits::workgroupSize);
  constexpr uint32_t kUpstreamSubgroupSize = 32;
  if (file.subgroupSize == kUpstreamSubgroupSize)
    file.subgroupSize = device.subgroupSize;
  return file;
}

} // namespace

Target resolveTarget(const Choices &choices, const Description &description, std::string_view fallback,
                     const std::function<Target()> &device) {
  std::string_view name = choices.target.empty() ? fallback : choices.target;
  Target named = name == kDeviceTarget ? device() : targetNamed(name);
  bool isFiles = choices.target.empty() && description.target;
  return withCapabilities(isFiles ? withLimitsOf(*description.target, named) : named, choices.capabilities);
}

void requireInterface(const Description &description) {
  if (description.entries.empty())
    throw Error(description.signature.location,
                "this file is already lowered, and has no interface; give the kernel's source");
}

Description describeFixed(CompilerProcess &compiler, Variant &variant, const InputSpec &spec) {
  std::map<std::string, std::string> &constants = variant.choices.constants;
  constants.clear();
  Description description;
  try {
    description = compiler.describe(variant.source, variant.choices);
  } catch (const Error &) {
    // An array or a workgroup may have no valid size until it is given one.
    if (!isShader(variant.source) || spec.values.empty())
      throw;
    constants = spec.values;
    description = compiler.describe(variant.source, variant.choices);
  }
  std::map<std::string, std::string> wanted;
  for (uint32_t i = 0; i < description.signature.arguments.size(); ++i) {
    const Argument &parameter = description.signature.arguments[i];
    if (!parameter.fixed)
      continue;
    Array value = parameterValue(description.signature, i, spec, {}, true);
    if (value == parameter.defaultValue && !constants.contains(parameter.name))
      continue;
    if (!isShader(variant.source))
      throw Error(parameter.location,
                  cat("'", parameter.name, "' sizes an array or the workgroup, so its default is built in; ",
                      "import the shader again with this --set"));
    wanted[parameter.name] = valueToString(value);
  }
  return std::exchange(constants, wanted) == wanted ? description
                                                    : compiler.describe(variant.source, variant.choices);
}

Prepared prepare(CompilerProcess &compiler, const Variant &variant, const InputSpec &spec,
                 const ResolveOptions &options) {
  Variant chosen = variant;
  Description description = describeRun(compiler, chosen, spec, options);
  requireInterface(description);
  ResolvedInputs resolved = resolveInputs(description.signature, spec, options);
  return {std::move(chosen),          std::move(description),    spec,
          std::move(resolved.inputs), std::move(resolved.notes), std::move(resolved.sequences)};
}

Prepared prepare(const Workbench &bench, const Variant &variant, const InputSpec &spec) {
  return prepare(bench.compiler, variant, spec, {bench.forgiving, bench.runner.device().target().limits});
}

CompileRequest requestFor(const Prepared &prepared, const Choices &choices, const Device &device) {
  CompileRequest request{prepared.variant.source, choices};
  if (choices.kernel.empty())
    request.choices.kernel = prepared.variant.choices.kernel;
  request.choices.constants = prepared.variant.choices.constants;
  request.choices.fuse = choices.fuse.value_or(Switch::Auto);
  request.target =
      resolveTarget(choices, prepared.description, kDeviceTarget, [&] { return device.target(); });
  request.facts = factsOf(prepared.signature(), prepared.inputs, choices);
  request.gridGiven = prepared.inputs.grid.has_value();
  request.instruments.cutLoops = device.cutsLoops();
  request.instruments.storageBuffers = device.target().limits.storageBuffers;
  request.instruments.cpu = device.info().kind == DeviceKind::Cpu;
  return request;
}

CompileRequest requestWithoutRun(CompilerProcess &compiler, Variant variant, const InputSpec &spec,
                                 const std::function<Target()> &device) {
  Description description = describeFixed(compiler, variant, spec);
  CompileRequest request{variant.source, variant.choices};
  request.target = resolveTarget(request.choices, description, kDesktopTarget, device);
  request.facts = specializedFacts(description.signature, spec, request.choices);
  request.gridGiven = spec.grid.has_value();
  return request;
}

std::set<std::string> kernelNamesIn(const Choices &a, const Choices &b) {
  std::set<std::string> names;
  auto addKeys = [&](const auto &byName) {
    for (const auto &[name, choice] : byName)
      names.insert(name);
  };
  for (const Choices *choices : {&a, &b}) {
    names.insert(choices->uniform.begin(), choices->uniform.end());
    addKeys(choices->modes);
    addKeys(choices->workgroups);
    addKeys(choices->blocks);
  }
  return names;
}

void applyFeeds(const Signature &signature, const InputSpec &spec, const Feeds &feeds, Inputs &inputs) {
  for (uint32_t i = 0; i < signature.arguments.size(); ++i)
    if (signature.arguments[i].feed != Feed::None)
      inputs.arguments[i] = parameterValue(signature, i, spec, feeds, true);
}

void goToFrame(Prepared &prepared, uint32_t frame) {
  applyFeeds(prepared.signature(), prepared.spec, Feeds::atFrame(frame), prepared.inputs);
  if (prepared.frame != frame)
    for (const InputSequence &sequence : prepared.sequences)
      prepared.inputs.arguments[sequence.argument] = sequence.load(frame);
  prepared.frame = frame;
}

uint32_t framesToRun(const Prepared &prepared, std::optional<uint32_t> asked) {
  uint32_t frames = asked.value_or(frameCountOf(prepared.sequences).value_or(1));
  for (const InputSequence &sequence : prepared.sequences)
    sequence.files.fileOf(frames - 1);
  return frames;
}

void applyFeedback(const Signature &signature, const std::vector<Contents> &results, Inputs &inputs) {
  for (size_t i = 0; i < results.size(); ++i)
    if (std::optional<uint32_t> source = signature.arguments[i].previousOf)
      inputs.arguments[i] = results[*source];
}

bool updateFacts(CompileRequest &request, const Prepared &prepared) {
  std::vector<ArgumentFacts> facts = factsOf(prepared.signature(), prepared.inputs, request.choices);
  return std::exchange(request.facts, facts) != facts;
}

void requireResult(const KernelMessages &messages) {
  if (std::optional<Diagnostic> failure = failureOf(messages))
    throw Error(std::vector{*failure});
}

std::vector<Diagnostic> cautionsOf(const Program &program, const Choices &choices) {
  std::vector<Diagnostic> cautions = program.warnings;
  // Those about the flags themselves are said apart.
  std::vector<std::string> changes = resultChanges(choices);
  for (const Kernel &kernel : program.kernels)
    for (const Note &note : kernel.notes)
      if (note.topic == NoteTopic::Result && std::ranges::count(changes, note.message) == 0)
        addDistinct(cautions, {{Severity::Note, note.location, note.message}});
  return cautions;
}

void addDistinct(std::vector<Diagnostic> &all, const std::vector<Diagnostic> &more) {
  for (const Diagnostic &diagnostic : more)
    if (std::ranges::count(all, diagnostic) == 0)
      all.push_back(diagnostic);
}

} // namespace texel
