#include "compiler/driver/KernelCache.h"

#include "compiler/core/support/Wire.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

constexpr size_t kCapacity = 32;

std::vector<SourceLocation> placesIn(ModuleOp module) {
  std::vector<SourceLocation> places;
  module.walk([&](Operation *op) {
    places.push_back(locate(op->getLoc()));
    if (auto function = dyn_cast<func::FuncOp>(op))
      for (BlockArgument argument : function.getArguments())
        places.push_back(locate(argument.getLoc()));
  });
  return places;
}

/// The printed text has only the first name of each operation.
std::string laterNamesIn(ModuleOp module) {
  std::string names;
  module.walk([&](Operation *op) {
    for (Value result : op->getResults().drop_front(op->getNumResults() == 0 ? 0 : 1))
      names += nameOr(result, "") + " ";
  });
  return names;
}

/// The kernel with each old place replaced by its new one; nothing if a line has been split.
std::optional<Kernel> moved(Kernel kernel, std::span<const SourceLocation> from,
                            std::span<const SourceLocation> to) {
  std::map<uint32_t, uint32_t> lines = {{0, 0}};
  std::map<std::pair<uint32_t, uint32_t>, SourceLocation> places;
  for (auto [before, after] : llvm::zip(from, to)) {
    if (lines.try_emplace(before.line, after.line).first->second != after.line)
      return std::nullopt;
    places[{before.line, before.column}] = after;
  }
  auto move = [&](SourceLocation &place) { place = places[{place.line, place.column}]; };
  move(kernel.signature.location);
  for (Argument &argument : kernel.signature.arguments)
    move(argument.location);
  for (Note &note : kernel.notes)
    move(note.location);
  for (Shader *shader : {&kernel.shader, kernel.instrumented ? &*kernel.instrumented : nullptr,
                         kernel.pausing ? &*kernel.pausing : nullptr}) {
    for (size_t i = 0; shader && i < shader->sites.size(); ++i)
      move(shader->sites[i].location);
    for (size_t i = 0; shader && i < shader->requirements.capabilities.size(); ++i)
      move(shader->requirements.capabilities[i].location);
  }
  for (auto &[language, listing] : kernel.listings)
    for (uint32_t &line : listing.sourceLines)
      line = lines[line];
  kernel.reused = true;
  return kernel;
}

} // namespace

Kernel KernelCache::compile(Workspace &workspace, ModuleOp module, const Outputs &outputs) {
  std::string key = printed(module) + laterNamesIn(module) +
                    wire::encode(std::tie(choicesOf(module), targetOf(module), runOf(module), outputs));
  std::vector<SourceLocation> places = placesIn(module);
  if (auto known = std::ranges::find(entries_, key, &Entry::key); known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
    if (std::optional<Kernel> kernel = moved(known->kernel, known->places, places))
      return std::move(*kernel);
    entries_.pop_front();
  }
  Kernel kernel = compileKernel(workspace, module, outputs);
  entries_.push_front({std::move(key), std::move(places), kernel});
  if (entries_.size() > kCapacity)
    entries_.pop_back();
  return kernel;
}

} // namespace texel
