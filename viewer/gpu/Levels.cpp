// What an Execution copies for the views of mip levels. As an image, a level is a view of its chain's. As a
// buffer it cannot be, since levels lie at offsets that a descriptor may not have.
#include "viewer/gpu/Execution.h"

namespace texel::gpu {
namespace {

TimeSink asCopy(Times &times) {
  return [&times](double milliseconds) { times.copies += milliseconds; };
}

} // namespace

/// Returns a form that is current, converting nothing if there is one.
Form Execution::holdSomehow(Commands &commands, Memref &memref, Times &times) {
  // Another thread may be adding a form to one that is shared.
  std::unique_lock lock(memref.storage->mutex);
  Form form = memref.storage->currentForm().value_or(memref.firstForm);
  lock.unlock();
  makeCurrent(commands, memref, form, times);
  return form;
}

/// `chain` is the chain's Storage, or else its decoded texels in their buffer.
std::shared_ptr<Buffer> Execution::stageLevel(Commands &commands, uint32_t view, Storage &chain,
                                              Times &times) {
  PlannedResource level = plan_.resources[view];
  Memref &owner = memrefs_[level.levelOf->chain];
  Form form = &chain == owner.storage.get() ? holdSomehow(commands, owner, times) : Form::Buffer;
  std::shared_ptr<Storage> &staged = memrefs_[view].storage;
  level.layout.format = chain.layout().format;
  if (staged->layout() != level.layout)
    staged = newStorage(level);
  commands.timed(asCopy(times),
                 [&] { copyLevel(commands, {chain, form, level.levelOf->level}, {*staged, Form::Buffer}); });
  return staged->buffer();
}

void Execution::returnLevels(Commands &commands, const Step &step, Times &times) {
  for (const Binding &binding : program_.kernels[step.kernel].runnable().bindings) {
    if (binding.role != BindingRole::Argument || !binding.written || formOf(binding) != Form::Buffer)
      continue;
    uint32_t view = step.resource(binding.argument);
    if (const std::optional<LevelOf> &place = plan_.resources[view].levelOf) {
      Memref &chain = memrefs_[place->chain];
      HeldLevel target{*chain.storage, holdSomehow(commands, chain, times), place->level};
      commands.timed(asCopy(times),
                     [&] { copyLevel(commands, {*memrefs_[view].storage, Form::Buffer}, target); });
    }
  }
}

void Execution::copyOneLevel(Commands &commands, const Step &step, Times &times) {
  auto held = [&](uint32_t index) {
    Memref &memref = memrefs_[plan_.ownerOf(index)];
    return HeldLevel{*memref.storage, holdSomehow(commands, memref, times),
                     plan_.resources[index].levelOf.value_or(LevelOf{}).level};
  };
  HeldLevel from = held(step.resource(0)), to = held(step.resource(1));
  if (from.form == Form::Multisample || (from.form != to.form && to.form != Form::Buffer)) {
    from.form = Form::Buffer;
    makeCurrent(commands, memrefs_[plan_.ownerOf(step.resource(0))], from.form, times);
  }
  commands.timed(asCopy(times), [&] { copyLevel(commands, from, to); });
}

} // namespace texel::gpu
