#include "app/model/live/Build.h"

#include "app/model/diff/DiffLayout.h"
#include "app/model/editor/Linking.h"
#include "app/model/variant/HostEntry.h"
#include "compiler/core/program/SourceLanguage.h"

#include <algorithm>

namespace texel {
namespace {

ProgramCode narrowCodeOf(const Program &program, Language language) {
  ProgramCode code = codeOf(program, language);
  for (KernelCode &kernel : code) {
    std::vector<std::string_view> lines = split(kernel.listing.text, '\n');
    for (std::string_view &line : lines)
      line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()) -
                         narrowIndent(line, infoOf(language).syntax));
    kernel.listing.text = join(lines, "\n");
  }
  return code;
}

/// The shapes and parameters, which is all that a compile needs of the inputs.
Inputs outline(const Inputs &inputs) {
  Inputs outlined{.grid = inputs.grid};
  for (const Contents &contents : inputs.arguments)
    if (const auto *image = std::get_if<Image>(&contents))
      outlined.arguments.emplace_back(Image{image->format, image->kind, image->shape, image->levels});
    else
      outlined.arguments.emplace_back(Array{std::get<Array>(contents).element, shapeOf(contents)});
  return outlined;
}

void fillParameters(const Signature &signature, const InputSpec &spec, const Feeds &feeds, Inputs &inputs) {
  for (uint32_t index = 0; index < signature.arguments.size(); ++index)
    if (signature.arguments[index].kind == ArgumentKind::Parameter)
      inputs.arguments[index] = parameterValue(signature, index, spec, feeds, true);
}

} // namespace

void Builder::load(const Signature &signature, const BuildOrder &order, const Limits &limits) {
  InputKey key{signature.arguments, order.spec, order.stamps, signature.sizeRules};
  for (SizeRule &rule : key.sizeRules)
    rule.location = {};
  key.spec.values.clear();
  for (Argument &argument : key.arguments) {
    argument.location = {};
    argument.defaultValue.reset();
    argument.range.reset();
  }
  if (loaded_ && key == key_)
    return;
  loaded_ = std::make_shared<ResolvedInputs>(resolveInputs(signature, key.spec, {true, limits}));
  key_ = std::move(key);
}

std::shared_ptr<const Build> Builder::build(Errand::Tools &tools, const BuildOrder &order) {
  if (last_ && last_->order == order)
    return last_;
  Clock::time_point start = Clock::now();
  const Device &device = tools.runner().device();
  auto build = std::make_shared<Build>();
  build->order = order;
  Variant chosen = order.variant;
  build->description = describeRun(tools.compiler(), chosen, order.spec, {.forgiving = true});
  load(build->description.signature, order, device.target().limits);
  build->loaded = loaded_;

  Prepared prepared{chosen, build->description, order.spec, outline(loaded_->inputs)};
  fillParameters(prepared.signature(), order.spec, {}, prepared.inputs);
  CompileRequest request = requestFor(prepared, order.variant.choices, device);
  request.instruments.loopBudget = true;
  request.instruments.probe = order.probe;
  request.instruments.mayPause = order.mayPause;
  request.listings = {Language::SpirvAssembly, order.language};
  request.stages = order.stages;
  request.kept = order.kept;
  request.namedElsewhere = order.namedElsewhere;
  try {
    build->program = tools.compiler().compile(request);
  } catch (const Error &error) {
    if (!order.probe)
      throw;
    build->probeError = error.diagnostics().front().message;
    request.instruments.probe.reset();
    build->program = tools.compiler().compile(request);
  }
  build->request = std::move(request);
  build->request.instruments.mayPause = true;
  build->spirv = narrowCodeOf(build->program, Language::SpirvAssembly);
  build->shader = narrowCodeOf(build->program, order.language);
  if (languageOf(order.variant.source) == SourceLanguage::Glsl)
    build->imported = {{.name = build->signature().name, .listing = build->description.imported}};
  for (size_t i = 0; i < build->spirv.size(); ++i)
    build->inlinedLines.push_back(findInlinedLines(build->spirv[i].listing, build->shader[i].listing));
  build->finished = Clock::now();
  build->milliseconds = 1000 * secondsSince(start);
  return last_ = std::move(build);
}

bool RunOrder::operator==(const RunOrder &other) const {
  auto tied = [](const RunOrder &order) {
    return std::tie(order.build, order.values, order.feeds.frame, order.feeds.seconds, order.feeds.mouse,
                    order.fields.loopBudget, order.fields.probeIteration, order.resident);
  };
  return tied(*this) == tied(other);
}

void RunOrder::setParameters(Inputs &inputs) const {
  fillParameters(build->signature(), {.values = values}, feeds, inputs);
}

void RunOrder::loadSequences(Inputs &inputs) const {
  for (const InputSequence &sequence : build->loaded->sequences)
    inputs.arguments[sequence.argument] = sequence.load(feeds.frame % sequence.files.count);
}

Inputs RunOrder::hostInputs() const {
  Inputs inputs = build->loaded->inputs;
  setParameters(inputs);
  loadSequences(inputs);
  for (const auto &[argument, resource] : resident)
    inputs.arguments[argument] = resource.download();
  return inputs;
}

} // namespace texel
