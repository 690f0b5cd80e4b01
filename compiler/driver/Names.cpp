#include "compiler/driver/Names.h"

#include "compiler/frontend/Entry.h"

namespace texel {
namespace {

void checkName(StringRef flag, const std::string &key, std::optional<ArgumentKind> kind,
               std::span<const Signature> signatures) {
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> offered;
  for (const Signature &signature : signatures)
    for (auto [position, argument] : llvm::enumerate(signature.arguments)) {
      if (kind && argument.kind != *kind)
        continue;
      if (namesArgument(key, signature, position))
        return;
      offered.insert(&signature == signatures.data() ? argument.name
                                                     : cat(signature.name, ".", argument.name));
    }
  std::string what = kind ? cat(*kind) : "argument";
  throw Error(signatures[0].location,
              cat(flag, ": '", signatures[0].name, "' has no ", what, " called '", key, "'; ",
                  offered.empty() ? "drop the flag" : cat("it has ", join(offered, ", "))));
}

uint32_t lineOf(Location location) { return locate(location).line; }

} // namespace

void checkNames(const Choices &choices, const Signature &entry, std::span<const Signature> kernels) {
  std::vector<Signature> all = {entry};
  if (entry.isPipeline)
    llvm::append_range(all, kernels);
  for (const auto &[key, mode] : choices.modes)
    checkName("--mode", key, ArgumentKind::Image, all);
  for (const std::string &key : choices.uniform)
    checkName("--uniform", key, ArgumentKind::Buffer, all);
  for (const auto &[key, format] : choices.formats)
    checkName("--format", key, ArgumentKind::Image, {&entry, 1});
  for (const std::string &key : choices.specialize)
    checkName("--specialize", key, std::nullopt, {&entry, 1});
}

void markProbe(const Workspace &workspace, ModuleOp module, const Probe &probe) {
  StringRef name = StringRef(probe.value).ltrim('%');
  Value found;
  for (const auto &[value, given] : workspace.names()) {
    if (given != name && given != cat(name, "#0"))
      continue;
    bool here =
        probe.line == 0 || lineOf(value.getLoc()) == probe.line ||
        llvm::any_of(value.getUsers(), [&](Operation *user) { return lineOf(user->getLoc()) == probe.line; });
    if (here && (!found || lineOf(value.getLoc()) < lineOf(found.getLoc())))
      found = value;
  }
  if (!found)
    throw Error({locate(module.getLoc()).file, std::max(probe.line, 1U), 1},
                cat("--probe: there is no value %", name, "; name one that a kernel defines"));
  if (!elementTypeOf(found.getType()))
    throw Error(locate(found.getLoc()),
                cat("--probe: %", name, " is not a scalar or a vector; probe a value loaded from it"));
  OpBuilder builder(module.getContext());
  builder.setInsertionPointAfterValue(found);
  ProbeOp::create(builder, found.getLoc(), found);
}

} // namespace texel
