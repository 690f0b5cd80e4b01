// texel-split-kernels: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/FileTarget.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Placement.h"
#include "compiler/host/ChoiceNames.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/KernelRemarks.h"
#include "compiler/host/MemoryFacts.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/ExtractKernel.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// The launches that one compiled kernel can serve.
using Launches = SmallVector<DispatchOp>;

LogicalResult refuseAliases(DispatchOp launch, FunctionOpInterface kernel) {
  SmallVector<Value> memories = llvm::map_to_vector(launch.getArguments(), withoutCasts);
  for (auto [position, memory] : llvm::enumerate(memories))
    if (isa<MemRefType>(memory.getType()) && llvm::count(memories, memory) > 1 &&
        accessOf(kernel.getArgument(position)).written())
      return launch.emitError("this passes one memref twice to a kernel that writes it; write to an "
                              "intermediate, or pass it once");
  return success();
}

/// By `positionKey`.
std::map<std::string, Format> formatsOf(DispatchOp launch) {
  std::map<std::string, Format> formats;
  for (auto [position, given] :
       llvm::enumerate(launch.getFormats().value_or(ArrayAttr::get(launch.getContext(), {}))))
    if (auto image = dyn_cast<ImageAttr>(given); image && image.getFormat())
      formats[positionKey(position)] = *image.getFormat();
  return formats;
}

/// The entry's arguments that the launches pass at a position; nothing stands for any other value.
std::set<std::optional<uint32_t>> sourcesAt(const Launches &launches, unsigned position,
                                            function_ref<Value(Value)> behind) {
  std::set<std::optional<uint32_t>> sources;
  for (DispatchOp launch : launches) {
    auto argument = dyn_cast<BlockArgument>(behind(launch.getArguments()[position]));
    bool isPassedIn = argument && isa<func::FuncOp>(argument.getOwner()->getParentOp());
    sources.insert(isPassedIn ? std::optional(argument.getArgNumber()) : std::nullopt);
  }
  return sources;
}

/// A `--binding` that names none of a kernel's arguments places the one that gets that of the pipeline.
void passBindingsOn(Choices &choices, func::FuncOp kernel, const Launches &launches, const Signature &entry) {
  auto positions = llvm::seq(kernel.getNumArguments());
  for (const auto &[key, slot] : choicesOf(launches[0]).bindings) {
    StringRef name = key;
    StringRef suffix = name.consume_back(kSamplerSuffix) ? StringRef(kSamplerSuffix) : StringRef();
    if (llvm::any_of(positions, [&](unsigned position) { return namesArgument(name, kernel, position); }))
      continue;
    for (unsigned position : positions) {
      std::set<std::optional<uint32_t>> sources = sourcesAt(launches, position, withoutCasts);
      if (llvm::none_of(sources, [&](auto source) { return source && namesArgument(name, entry, *source); }))
        continue;
      if (sources.size() == 1)
        choices.bindings[cat(positionKey(position), suffix)] = slot;
      else
        emitWarning(kernel.getArgument(position).getLoc())
            << "--binding " << key << " has no effect here, where launches pass other values too; name "
            << kernel.getName() << "." << argumentName(kernel, position) << suffix;
    }
  }
}

/// Puts the program's choices and facts on a kernel's module, in terms of that kernel's arguments.
void passSettingsOn(ModuleOp alone, FunctionOpInterface kernel, const Launches &launches,
                    const Signature &entry, const MemoryFacts &memories) {
  DispatchOp first = launches[0];
  const Choices &asked = choicesOf(first);
  const RunFacts &known = runOf(first);
  Choices choices = choicesForKernel(asked, kernelIn(alone).getName().str());
  choices.kernel.clear();
  choices.formats = formatsOf(first);
  choices.specialize.clear();
  RunFacts run{
      {}, entry.isPipeline ? !first.getGrid().empty() : known.gridGiven, entry.isPipeline, known.instruments};
  for (BlockArgument argument : kernelIn(alone).getArguments()) {
    std::string own = positionKey(argument.getArgNumber());
    ArgumentFacts &facts = run.arguments.emplace_back();
    std::set<std::optional<uint32_t>> sources = sourcesAt(launches, argument.getArgNumber(), withoutCasts);
    for (std::optional<uint32_t> source : sources) {
      if (!source)
        continue;
      auto names = [&](StringRef key) { return namesArgument(key, entry, *source); };
      bool fixed = sources.size() == 1 && isSpecialized(asked, entry, *source);
      if (fixed)
        choices.specialize.insert(own);
      if (*source < known.arguments.size() && sources.size() == 1)
        facts = {known.arguments[*source].shape, fixed ? known.arguments[*source].value : std::nullopt};
      if (fixed && !facts.value)
        facts.value = entry.arguments[*source].defaultValue;
      if (entry.isPipeline && llvm::any_of(asked.uniform, names))
        choices.uniform.insert(own);
    }
    // To name a pipeline's image is to name it and its levels wherever that is legal: some pass has to write
    // it.
    for (std::optional<uint32_t> source : sourcesAt(launches, argument.getArgNumber(), rootOf))
      for (const auto &[key, mode] : asked.modes)
        if (entry.isPipeline && source && namesArgument(key, entry, *source) &&
            !(mode == ImageMode::Fetch && accessOf(argument).written()))
          choices.modes.try_emplace(own, mode);
  }
  if (entry.isPipeline)
    passBindingsOn(choices, kernelIn(alone), launches, entry);
  if (entry.isPipeline && mayAddStages(asked))
    for (auto [position, facts] : llvm::enumerate(run.arguments))
      memories.addTo(facts, llvm::map_to_vector(launches, [position = position](DispatchOp launch) -> Value {
                       return launch.getArguments()[position];
                     }));
  if (auto planned = stateOf<LaunchAttr>(kernel))
    run.block = planned.getValue().block;
  choices.fusions.clear();
  setState<ChoicesAttr>(alone, std::move(choices));
  setState<RunAttr>(alone, std::move(run));
}

FailureOr<Signature> signatureFor(DispatchOp launch, FunctionOpInterface kernel, const Signature &entry) {
  FailureOr<Signature> signature =
      entry.isPipeline ? signatureOf(kernel, formatsOf(launch)) : Signature(entry);
  if (std::optional<ArrayRef<int64_t>> size = launch.getWorkgroup(); size && succeeded(signature))
    llvm::copy(size->take_front(3), signature->workgroup.emplace(Dim3{1, 1, 1}).begin());
  return signature;
}

} // namespace

LogicalResult splitKernels(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  const Signature &entry = signatureOfHost(host);
  SymbolTableCollection symbols;
  llvm::MapVector<std::tuple<Operation *, Attribute, Attribute>, Launches> groups;
  for (DispatchOp launch : collect<DispatchOp>(host)) {
    FunctionOpInterface kernel = calleeOf(launch, symbols);
    if (failed(refuseAliases(launch, kernel)))
      return failure();
    groups[{kernel, launch.getFormatsAttr(), launch.getWorkgroupAttr()}].push_back(launch);
  }

  MemoryFacts memories(host);
  std::vector<Signature> signatures;
  std::vector<OwningOpRef<ModuleOp>> modules;
  for (auto &[key, launches] : groups) {
    FunctionOpInterface kernel = calleeOf(launches[0], symbols);
    FailureOr<Signature> signature = signatureFor(launches[0], kernel, entry);
    if (failed(signature))
      return failure();
    ModuleOp alone =
        *modules.emplace_back(extractKernel(kernel, signatures.emplace_back(std::move(*signature))));
    alone.setName(kernel.getName());
    copyRemarks(kernel, alone);
    if (Attribute environment = targetEnvironmentOf(kernel); environment && !stateOf<TargetAttr>(module))
      alone->setAttr("spirv.target_env", environment);
    passSettingsOn(alone, kernel, launches, entry, memories);
  }
  checkNames(host, signatures);

  host->remove();
  module.getBody()->clear();
  module.push_back(host);
  dropMemrefNames(host);
  SymbolTable table(module);
  for (auto [group, alone] : llvm::zip(groups, modules)) {
    auto name = FlatSymbolRefAttr::get(table.insert(alone.release()));
    for (DispatchOp launch : group.second)
      launch.setKernelAttr(name);
  }
  return success();
}

} // namespace texel
