#include "app/cli/Engine.h"

#include "viewer/image/Values.h"

#include <algorithm>

namespace texel::cli {
namespace {

const Argument *findIntermediate(const Program &program, std::string_view name) {
  for (const Argument &intermediate : program.intermediates)
    if (intermediate.name == name.substr(0, name.find('#')))
      return &intermediate;
  return nullptr;
}

/// A capability that the program uses and the device lacks, of those whose emulation changes no result.
std::optional<CapabilityUse> findLackedType(const Program &program, const Target &device) {
  using enum Capability;
  constexpr Capability kExact[] = {Int8,
                                   Int16,
                                   Int64,
                                   Float16,
                                   StorageBuffer8BitAccess,
                                   StorageBuffer16BitAccess,
                                   UniformAndStorageBuffer8BitAccess,
                                   UniformAndStorageBuffer16BitAccess,
                                   StoragePushConstant8,
                                   StoragePushConstant16};
  for (const Kernel &kernel : program.kernels)
    for (const CapabilityUse &use : kernel.runnable().requirements.capabilities)
      if (!device.has(use.capability) && std::ranges::count(kExact, use.capability) != 0)
        return use;
  return std::nullopt;
}

/// Takes from the request each type that the device turns out to lack, with a warning.
Program compileFor(const Device &device, CompilerProcess &compiler, CompileRequest &request) {
  std::vector<Diagnostic> warnings;
  while (true) {
    Program program = compiler.compile(request);
    std::optional<CapabilityUse> lacked = findLackedType(program, device.target());
    if (!lacked || request.choices.unsupported == Unsupported::Error ||
        request.choices.lowering != LoweringKind::Texel) {
      program.warnings.insert(program.warnings.end(), warnings.begin(), warnings.end());
      return program;
    }
    warnings.push_back(
        {Severity::Warning, lacked->location,
         cat(device.info().name, " lacks ", nameOf(lacked->capability),
             ", so this run emulates it: the result is the target's, but not the code or its time")});
    request.choices.capabilities[lacked->capability] = false;
    request.target = withCapabilities(request.target, {{lacked->capability, false}});
  }
}

} // namespace

ReferenceEngine::ReferenceEngine(CompilerProcess &compiler, const Prepared &prepared, Target target)
    : compiler_(compiler), prepared_(prepared),
      request_{prepared.variant.source, prepared.variant.choices, std::move(target)} {}

FrameReport ReferenceEngine::runFrame(double timeoutSeconds, bool /*release*/) {
  request_.inputs = prepared_.inputs;
  applyFeedback(prepared_.signature(), results_, request_.inputs);
  ReferenceResult result = compiler_.runReference(request_, timeoutSeconds);
  results_ = std::move(result.arguments);
  return {std::move(result.messages), std::move(result.findings)};
}

Argument ReferenceEngine::describe(const std::string &name, std::string_view flag) const {
  return prepared_.signature().arguments[argumentNamed(prepared_.signature(), name, flag)];
}

Named ReferenceEngine::fetch(const std::string &name) const {
  return {describe(name, ""), results_[argumentNamed(prepared_.signature(), name, "")]};
}

DeviceEngine::DeviceEngine(CompilerProcess &compiler, Prepared &prepared, const Device &device,
                           std::span<const std::string> wanted)
    : compiler_(compiler), prepared_(prepared), runner_(device),
      request_(requestFor(prepared, prepared.variant.choices, device)) {
  for (const std::string &name : wanted)
    if (!findArgument(prepared.signature(), name))
      request_.kept.insert(name.substr(0, name.find('#')));
  program_ = compileFor(device, compiler, request_);
  for (const Kernel &kernel : program_.kernels)
    device.check(kernel);
}

FrameReport DeviceEngine::runFrame(double timeoutSeconds, bool release) {
  if (updateFacts(request_, prepared_))
    program_ = compiler_.compile(request_);
  if (last_)
    resident_ = feedback(program_.signature, *last_);
  last_.reset();
  RunOptions options{{{}, timeoutSeconds}, {}, resident_};
  if (release) {
    Inputs inputs{{}, prepared_.inputs.grid};
    for (size_t i = 0; i < prepared_.inputs.arguments.size(); ++i) {
      Contents &contents = prepared_.inputs.arguments[i];
      bool isParameter = program_.signature.arguments[i].kind == ArgumentKind::Parameter;
      inputs.arguments.push_back(isParameter ? Contents(contents) : std::move(contents));
    }
    last_ = runner_.run(program_, std::move(inputs), options);
  } else {
    last_ = runner_.run(program_, prepared_.inputs, options);
  }
  return {last_->messages,        {}, last_->passes, last_->milliseconds, last_->submitMilliseconds,
          last_->waitMilliseconds};
}

Argument DeviceEngine::describe(const std::string &name, std::string_view flag) const {
  const Argument *intermediate = findIntermediate(program_, name);
  if (intermediate && !findArgument(program_.signature, name))
    return *intermediate;
  return program_.signature.arguments[argumentNamed(program_.signature, name, flag)];
}

Named DeviceEngine::fetch(const std::string &name) const {
  Argument argument = describe(name, "");
  if (std::optional<uint32_t> index = findArgument(program_.signature, name))
    return {argument, argument.kind == ArgumentKind::Parameter ? prepared_.inputs.arguments[*index]
                                                               : last_->arguments[*index].download()};
  for (const Intermediate &intermediate : last_->intermediates)
    if (intermediate.name == name)
      return {argument, intermediate.resource.download()};
  throw Error(argument.location, cat("this run did not allocate '", name, "'"));
}

Inputs DeviceEngine::lastInputs() const {
  Inputs inputs = prepared_.inputs;
  for (const auto &[index, resource] : resident_)
    inputs.arguments[index] = resource.download();
  return inputs;
}

Timing DeviceEngine::time(double timeoutSeconds) {
  TimedRun run{&program_, &prepared_.inputs, resident_};
  TimingOptions options{{{}, timeoutSeconds}};
  // A GPU's clocks take a while to settle.
  options.warmUpSeconds = 0.25;
  options.seconds = 1;
  options.minRounds = 5;
  options.maxRounds = 201;
  return runner_.time({&run, 1}, options).front();
}

Named DeviceEngine::probe(const Probe &probe, uint32_t iteration, double timeoutSeconds) {
  CompileRequest request = request_;
  request.instruments.probe = probe;
  Program probing = compiler_.compile(request);
  RunResult result =
      runner_.run(probing, prepared_.inputs, {{{}, timeoutSeconds}, {kNoLoopBudget, iteration}, resident_});
  requireResult(result.messages);
  if (!result.probe)
    throw Error(program_.signature.location, cat("--probe: no kernel that computes %", probe.value, " ran"));

  ElementType element;
  element.lanes = 4;
  for (const Kernel &kernel : probing.kernels)
    element.lanes = kernel.probed ? kernel.probed->lanes : element.lanes;
  Image image = imageOf(std::get<Array>(result.probe.download()), Format::Rgba32f);
  Argument argument{probe.value, {}, ArgumentKind::Image, element, image.shape};
  argument.format = *losslessFormat(element);
  return {argument, imageOf(valuesOf(image, element), argument.format)};
}

} // namespace texel::cli
