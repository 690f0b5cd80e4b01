// Stands in for texel::runReference. It compiles the source to GLSL ES and runs that through EGL, so whatever
// the program takes for the reference's results is what the emitted text gives. A last line `// choices:
// FLAGS` adds choices.
#include "compiler/core/program/Plan.h"
#include "compiler/driver/Compiler.h"
#include "compiler/emit/cross/FlatSlots.h"
#include "compiler/reference/Reference.h"
#include "compiler/target/Targets.h"
#include "tests/round_trip/Gles.h"

#include <algorithm>
#include <cstring>
#include <list>

namespace texel {

// The linker's --wrap gives this its meaning.
ReferenceResult runThroughGles(const ReferenceRequest &request) asm(
    "__wrap__ZN5texel12runReferenceERKNS_16ReferenceRequestE");

namespace {

Bytes &bytesIn(Contents &contents) {
  return std::visit([](auto &held) -> Bytes & { return held.bytes; }, contents);
}

std::string withConstants(std::string text, const Shader &shader, const Signature &signature,
                          const Step &launch) {
  for (const Field &field : shader.fields) {
    if (!field.constant)
      continue;
    ElementType type = signature.arguments[field.argument].element;
    uint64_t bits = laneBits(std::get<Array>(launch.operands[field.argument]), 0);
    text.insert(text.find('\n') + 1, cat("#define CONSTANT_", *field.constant, " ",
                                         type.bits == 1   ? cat("bool(", bits, ")")
                                         : type.isFloat() ? cat("float(", laneToString(type, bits), ")")
                                                          : cat(bits, "u"),
                                         "\n"));
  }
  return text;
}

/// Memory stays on the host between launches.
class Run {
public:
  Run(const Program &program, const Inputs &inputs) : program_(program), plan_(makePlan(program, inputs)) {
    for (const PlannedResource &resource : plan_.resources) {
      Contents &contents = memory_.emplace_back(zeroContents(resource.layout));
      if (Contents given = resource.argument ? inputs.arguments[*resource.argument] : Contents();
          !bytesIn(given).empty())
        std::ranges::copy(bytesIn(given), bytesIn(contents).begin());
    }
  }

  std::vector<Contents> results(std::vector<Contents> arguments) {
    for (const Step &step : plan_.steps) {
      forEachLevel(step,
                   [](std::byte *chain, Bytes &level) { std::memcpy(level.data(), chain, level.size()); });
      if (step.kind == StepKind::Zero)
        std::ranges::fill(bytesIn(memory_[step.resource(0)]), std::byte{0});
      else if (step.kind == StepKind::Launch)
        launch(step);
      else
        std::memcpy(
            bytesIn(memory_[step.resource(1)]).data(), bytesIn(memory_[step.resource(0)]).data(),
            std::min(bytesIn(memory_[step.resource(0)]).size(), bytesIn(memory_[step.resource(1)]).size()));
      forEachLevel(step, [](std::byte *chain, Bytes &level) { std::ranges::copy(level, chain); });
    }
    for (size_t i = 0; i < memory_.size(); ++i)
      if (std::optional<uint32_t> argument = plan_.resources[i].argument)
        arguments[*argument] = memory_[i];
    return arguments;
  }

private:
  void forEachLevel(const Step &step, void (*visit)(std::byte *chain, Bytes &level)) {
    for (const Operand &operand : step.operands)
      if (const auto *index = std::get_if<uint32_t>(&operand); index && plan_.resources[*index].levelOf) {
        auto [chain, level] = *plan_.resources[*index].levelOf;
        auto &whole = std::get<Image>(memory_[chain]);
        visit(&whole.bytes[levelOffset(whole.format, whole.shape, whole.kind, level)],
              bytesIn(memory_[*index]));
      }
  }

  void launch(const Step &step) {
    const Kernel &kernel = program_.kernels[step.kernel];
    const Shader &shader = kernel.shader;
    const Listing &listing = kernel.listings.at(Language::Essl);
    if (!listing.error.empty())
      throw Error(listing.error);
    gles::Dispatch dispatch(withConstants(listing.text, shader, kernel.signature, step));
    PackedFields fields = packFields(shader, plan_, step);
    FlatSlots slots(shader);
    Bytes report(report::kWords * sizeof(uint32_t));
    if (!fields.pushConstants.empty())
      dispatch.bindBuffer(slots.end(), BindingKind::UniformBuffer, fields.pushConstants);
    for (size_t i = 0; i < shader.bindings.size(); ++i) {
      Binding binding = shader.bindings[i];
      uint32_t number = slots.numberOf(shader.slotOf(i));
      if (binding.role == BindingRole::Sampler)
        continue;
      if (binding.role != BindingRole::Argument)
        dispatch.bindBuffer(number, binding.kind,
                            binding.role == BindingRole::Report       ? report
                            : binding.role == BindingRole::Parameters ? fields.blocks.at(binding.name)
                                                                      : fields.spilled);
      else if (binding.kind == BindingKind::StorageBuffer || binding.kind == BindingKind::UniformBuffer)
        dispatch.bindBuffer(number, binding.kind, bytesIn(asBound(binding, step)));
      else
        dispatch.bindImage(number, binding, std::get<Image>(asBound(binding, step)));
    }
    Dim3 count = workgroupCount(shader, step.grid);
    if (const std::optional<IndirectGrid> &indirect = kernel.signature.grid.indirect)
      std::memcpy(count.data(), bytesIn(memory_[step.resource(indirect->argument)]).data(), sizeof count);
    dispatch.run(count);
    decoded_.clear();
  }

  Contents &asBound(const Binding &binding, const Step &step) {
    Contents &contents = memory_[step.resource(binding.argument)];
    const auto *image = std::get_if<Image>(&contents);
    return image && image->format != binding.format
               ? decoded_.emplace_back(convertImage(*image, binding.format))
               : contents;
  }

  const Program &program_;
  Plan plan_;
  std::vector<Contents> memory_;
  std::list<Contents> decoded_;
};

} // namespace

ReferenceResult runThroughGles(const ReferenceRequest &request) {
  constexpr std::string_view kMark = "// choices: ";
  size_t mark = request.source.text.rfind(kMark);
  Choices choices = parseChoices(
      mark != std::string::npos ? request.source.text.substr(mark + kMark.size()) : "", request.choices);
  CompileRequest wanted = {
      request.source, choices,
      withCapabilities(targetNamed(choices.target.empty() ? "vulkan1.0" : choices.target),
                       choices.capabilities)};
  wanted.gridGiven = request.inputs.grid.has_value();
  wanted.listings = {Language::Essl};
  for (const Contents &contents : request.inputs.arguments) {
    const auto *value = std::get_if<Array>(&contents);
    wanted.facts.push_back(
        {shapeOf(contents), value && value->shape.empty() ? std::optional(*value) : std::nullopt});
  }
  Program program = compile(wanted);
  return {Run(program, request.inputs).results(request.inputs.arguments)};
}

} // namespace texel
