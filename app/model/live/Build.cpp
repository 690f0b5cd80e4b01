#include "app/model/live/Build.h"

#include "app/model/editor/Linking.h"
#include "app/model/variant/HostEntry.h"

#include <algorithm>

namespace texel {
namespace {

/// A narrow pane has no room for deep indents: SPIR-V loses them, and the other languages keep half.
std::string narrowed(std::string_view text, Language language) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view &line : lines)
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()) /
                       (language == Language::SpirvAssembly ? 1 : 2));
  return join(lines, "\n");
}

Listing joinListings(const Program &program, Language language) {
  Listing whole;
  for (const Kernel &kernel : program.kernels) {
    auto found = kernel.listings.find(language);
    if (found == kernel.listings.end())
      continue;
    Listing part = found->second;
    part.text = narrowed(part.text, language);
    if (program.kernels.size() == 1)
      return part;
    std::string_view comment = infoOf(language).comment();
    whole.text += cat(whole.text.empty() ? "" : "\n", comment, "kernel ", kernel.signature.name, '\n');
    for (std::string_view line :
         part.error.empty() ? std::vector<std::string_view>{} : split(part.error, '\n'))
      whole.text += cat(comment, line, '\n');
    whole.sourceLines.resize(std::count(whole.text.begin(), whole.text.end(), '\n'));
    whole.sourceLines.insert(whole.sourceLines.end(), part.sourceLines.begin(), part.sourceLines.end());
    whole.text += part.text;
  }
  return whole;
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
  request.listings = {Language::SpirvAssembly, order.language};
  request.stages = order.stages;
  try {
    build->program = tools.compiler().compile(request);
  } catch (const Error &error) {
    if (!order.probe)
      throw;
    build->probeError = error.diagnostics().front().message;
    request.instruments.probe.reset();
    build->program = tools.compiler().compile(request);
  }
  build->target = std::move(request.target);
  build->spirv = joinListings(build->program, Language::SpirvAssembly);
  build->shader = joinListings(build->program, order.language);
  build->inlinedLines = findInlinedLines(build->spirv, build->shader);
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

Inputs RunOrder::hostInputs() const {
  Inputs inputs = build->loaded->inputs;
  setParameters(inputs);
  for (const auto &[argument, resource] : resident)
    inputs.arguments[argument] = resource.download();
  return inputs;
}

} // namespace texel
