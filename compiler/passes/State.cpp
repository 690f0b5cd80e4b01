#include "compiler/passes/State.h"

#include "compiler/frontend/FileTarget.h"
#include "compiler/target/Targets.h"

namespace texel {
namespace {

template <class State> State nearest(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto state = isa<ModuleOp>(op) ? stateOf<State>(op) : nullptr)
      return state;
  return nullptr;
}

} // namespace

Choices parseOptions(StringRef options, Choices base) {
  std::string flags;
  for (StringRef option : llvm::split(options, ' '))
    if (!option.empty())
      flags += cat(" --", option);
  return parseChoices(flags, std::move(base));
}

const Choices &choicesOf(Operation *op) {
  auto state = nearest<ChoicesAttr>(op);
  return (state ? state : ChoicesAttr::get(op->getContext(), Choices{})).getValue();
}

const RunFacts &runOf(Operation *op) {
  auto state = nearest<RunAttr>(op);
  return (state ? state : RunAttr::get(op->getContext(), RunFacts{})).getValue();
}

const Target &targetOf(Operation *op) {
  if (auto state = nearest<TargetAttr>(op))
    return state.getValue();
  const Choices &choices = choicesOf(op);
  Target target = choices.target.empty() ? targetOfFile(op).value_or(targetNamed("desktop"))
                                         : targetNamed(choices.target);
  return TargetAttr::get(op->getContext(), withCapabilities(target, choices.capabilities)).getValue();
}

void applyOptions(ModuleOp module, StringRef options) {
  if (options.trim().empty())
    return;
  const Choices &before = choicesOf(module);
  Choices after = parseOptions(options, before);
  if (after.target != before.target)
    module->removeAttr(TargetAttr::name);
  else if (auto target = stateOf<TargetAttr>(module))
    setState<TargetAttr>(module, withCapabilities(target.getValue(), after.capabilities));
  setState<ChoicesAttr>(module, std::move(after));
}

Kernel recordOf(ModuleOp module) {
  auto state = stateOf<KernelAttr>(module);
  Kernel kernel = state ? state.getValue() : Kernel{};
  if (auto notes = module->getAttrOfType<ArrayAttr>(attr::kNotes))
    for (NoteAttr note : notes.getAsRange<NoteAttr>())
      kernel.notes.push_back(note.getValue());
  return kernel;
}

void dropState(ModuleOp module) {
  for (StringRef name : {ChoicesAttr::name, TargetAttr::name, RunAttr::name, KernelAttr::name, attr::kNotes})
    module->removeAttr(name);
}

} // namespace texel
