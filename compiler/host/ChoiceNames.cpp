#include "compiler/host/ChoiceNames.h"

#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Placement.h"
#include "compiler/host/HostCode.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

constexpr llvm::StringLiteral kFusedKernels = "texel.fused_kernels";

template <class ByKernel>
void checkKernelNames(StringRef flag, const ByKernel &chosen, std::span<const Signature> signatures) {
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> offered;
  for (const Signature &kernel :
       signatures.subspan(signatures[0].isPipeline && signatures.size() > 1 ? 1 : 0))
    offered.insert(kernel.name);
  for (const auto &[name, choice] : chosen)
    if (!offered.contains(name))
      throw Error(signatures[0].location,
                  cat(flag, ": '", signatures[0].name, "' launches no kernel called '", name, "'; it has ",
                      join(offered, ", ")));
}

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

void checkBindingName(func::FuncOp host, const std::string &key, std::span<const Signature> signatures) {
  StringRef name = key;
  auto isBlock = [&](StringRef kernel, StringRef block) {
    return name == block || name == cat(kernel, ".", block);
  };
  bool known = false;
  for (const Signature &signature : signatures) {
    known |= isBlock(signature.name, kDefaultBlock) &&
             llvm::is_contained(llvm::map_range(signature.arguments, std::mem_fn(&Argument::kind)),
                                ArgumentKind::Parameter);
    for (size_t position = 0; position < signature.arguments.size(); ++position)
      known |= namesArgument(key, signature, position);
  }
  host->getParentOp()->walk([&](FunctionOpInterface kernel) {
    for (unsigned position = 0; position < kernel.getNumArguments(); ++position)
      if (std::string block = placementOf(kernel, position).block; !block.empty())
        known |= isBlock(kernel.getName(), block);
  });
  bool isSampler = name.consume_back(kSamplerSuffix);
  if (!known)
    checkName("--binding", name.str(), isSampler ? std::optional(ArgumentKind::Image) : std::nullopt,
              signatures);
}

} // namespace

void recordFusedKernel(func::FuncOp host, const Signature &kernel) {
  SetVector<Attribute> kernels;
  if (auto earlier = host->getAttrOfType<ArrayAttr>(kFusedKernels))
    kernels.insert_range(earlier);
  kernels.insert(SignatureAttr::get(host.getContext(), kernel));
  host->setAttr(kFusedKernels, ArrayAttr::get(host.getContext(), kernels.getArrayRef()));
}

void checkNames(func::FuncOp host, std::span<const Signature> kernels) {
  const Choices &choices = choicesOf(host);
  const Signature &entry = signatureOfHost(host);
  std::vector<Signature> all = {entry};
  if (entry.isPipeline)
    llvm::append_range(all, kernels);
  if (auto fused = dyn_cast_if_present<ArrayAttr>(host->removeAttr(kFusedKernels)))
    for (SignatureAttr kernel : fused.getAsRange<SignatureAttr>())
      all.push_back(kernel.getValue());
  checkKernelNames("--workgroup", choices.workgroups, all);
  checkKernelNames("--coarsen", choices.blocks, all);
  checkKernelNames("--fuse", choices.fusions, all);
  for (const auto &[key, mode] : choices.modes)
    checkName("--mode", key, ArgumentKind::Image, all);
  for (const std::string &key : choices.uniform)
    checkName("--uniform", key, ArgumentKind::Buffer, all);
  for (const auto &[key, slot] : choices.bindings)
    checkBindingName(host, key, all);
  for (const auto &[key, format] : choices.formats)
    checkName("--format", key, ArgumentKind::Image, {&entry, 1});
  for (const std::string &key : choices.specialize)
    checkName("--specialize", key, std::nullopt, {&entry, 1});
}

bool isSpecialized(const Choices &choices, const Signature &entry, unsigned position) {
  return llvm::any_of(choices.specialize, [&](StringRef key) { return namesArgument(key, entry, position); });
}

} // namespace texel
