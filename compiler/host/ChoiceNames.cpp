#include "compiler/host/ChoiceNames.h"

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

bool isSpecialized(const Choices &choices, const Signature &entry, unsigned position) {
  return llvm::any_of(choices.specialize, [&](StringRef key) { return namesArgument(key, entry, position); });
}

} // namespace texel
