#include "compiler/driver/CompileKernel.h"

#include "compiler/driver/Stock.h"
#include "compiler/emit/Emit.h"
#include "compiler/passes/ExtractKernel.h"
#include "compiler/passes/Pipeline.h"
#include "compiler/passes/State.h"
#include "compiler/passes/memory/Iterations.h"
#include "compiler/passes/memory/Scratch.h"
#include "compiler/passes/spirv/LabelTable.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/SPIRV/Serialization.h"

namespace texel {
namespace {

const bool kVerifiesEachPass = [] {
  const char *setting = std::getenv("TEXEL_VALIDATE");
  return setting && std::string_view(setting) == "1";
}();

Words serialize(Workspace &workspace, spirv::ModuleOp module) {
  if (std::optional<spirv::VerCapExtAttr> triple = module.getVceTriple()) {
    // The serialiser demands this extension for OpLine, which does not need it; finishing takes it out.
    auto extensions = llvm::to_vector(triple->getExtensions());
    extensions.push_back(spirv::Extension::SPV_KHR_non_semantic_info);
    module.setVceTripleAttr(spirv::VerCapExtAttr::get(
        triple->getVersion(), llvm::to_vector(triple->getCapabilities()), extensions, module.getContext()));
  }
  // The serialiser does this itself, but too late for a phi that takes a nested loop's result.
  module.walk([](spirv::MergeOp merge) { merge->getParentOp()->replaceAllUsesWith(merge->getOperands()); });
  SmallVector<uint32_t, 0> words;
  workspace.check(spirv::serialize(module, words, {.emitSymbolName = true, .emitDebugInfo = true}));
  return {words.begin(), words.end()};
}

/// The module's text, with the source line of each of its lines.
Listing listingOf(Operation *module) {
  AsmState::LocationMap places;
  AsmState state(module, OpPrintingFlags().assumeVerified().useLocalScope().printNameLocAsPrefix(), &places);
  Listing listing;
  llvm::raw_string_ostream stream(listing.text);
  module->print(stream, state);
  stream << "\n";
  listing.sourceLines.resize(llvm::count(listing.text, '\n'));
  std::string file = locate(module->getLoc()).file;
  for (auto [op, place] : places)
    if (SourceLocation origin = locate(op->getLoc());
        origin.file == file && place.first >= 1 && place.first <= listing.sourceLines.size())
      listing.sourceLines[place.first - 1] = origin.line;
  return listing;
}

/// What `print` gives for the module without its name and its state.
template <class Print> auto printBare(ModuleOp module, Print print) {
  DictionaryAttr attributes = module->getDiscardableAttrDictionary();
  StringAttr name = module.getSymNameAttr();
  module->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  module.setSymNameAttr(nullptr);
  auto result = print(module);
  module->setDiscardableAttrs(attributes);
  module.setSymNameAttr(name);
  return result;
}

struct Lowered {
  Kernel kernel;
  /// What the requested instruments would find to do.
  bool loopsLong = false;
  bool needsScratch = false;
};

Lowered lowerCopy(Workspace &workspace, ModuleOp original, const Instruments &instruments,
                  const Outputs &outputs) {
  OwningOpRef<ModuleOp> module = original.clone();
  RunFacts run = runOf(original);
  run.instruments = instruments;
  setState<RunAttr>(*module, std::move(run));
  setState<TargetAttr>(*module, targetOf(original));
  if (!instruments.probe)
    module->walk([](ProbeOp probe) { probe.erase(); });
  std::vector<Stage> stages;
  auto record = [&](StringRef pass) {
    if (outputs.stages)
      recordStage(stages, pass, *module);
  };
  record("source");
  bool loopsLong = false;
  bool needsScratch = false;
  if (choicesOf(*module).lowering == LoweringKind::Stock) {
    lowerByStock(workspace, *module, record);
  } else {
    workspace.check(runPasses(*module, kernelPipeline(), [&](StringRef pass) -> LogicalResult {
      if (failed(verifyAfter(pass, *module)))
        return failure();
      loopsLong |= pass == "texel-guard-loops" && mayLoopLong(kernelIn(*module));
      needsScratch |= pass == "texel-use-scratch" &&
                      !scratchMemrefs(kernelIn(*module), runOf(original).instruments).empty();
      record(pass);
      return success();
    }));
  }
  Kernel kernel =
      emitKernel(workspace, *module->getOps<spirv::ModuleOp>().begin(), recordOf(*module), outputs.listings);
  kernel.stages = std::move(stages);
  return {std::move(kernel), loopsLong, needsScratch};
}

/// Nothing for a kernel whose loops cannot pause on this device; a run then reports that they were cut.
std::optional<Shader> lowerPausing(Workspace &workspace, ModuleOp original, Instruments instruments,
                                   bool observesWorkgroup) {
  OwningOpRef<ModuleOp> module = original.clone();
  Choices choices = choicesOf(original);
  // Saving a value may take a type that the kernel itself does not use; a staged tile would only be more to
  // keep.
  choices.unsupported = Unsupported::Emulate;
  choices.stage = Switch::Off;
  setState<ChoicesAttr>(*module, std::move(choices));
  // Invocations that have paused apart meet again only at a barrier, which is how subgroups are emulated.
  Target target = targetOf(original);
  for (Capability capability : {Capability::GroupNonUniformArithmetic, Capability::GroupNonUniformShuffle,
                                Capability::GroupNonUniformBallot, Capability::GroupNonUniformVote,
                                Capability::GroupNonUniformQuad, Capability::GroupNonUniform})
    target.capabilities.erase(capability);
  setState<TargetAttr>(*module, std::move(target));
  instruments.pauseLoops = true;
  try {
    Shader shader = lowerCopy(workspace, *module, instruments, {}).kernel.shader;
    if (llvm::count_if(shader.bindings, [](const Binding &binding) {
          return binding.kind == BindingKind::StorageBuffer;
        }) > instruments.storageBuffers)
      return std::nullopt;
    return shader;
  } catch (const Error &) {
    // Emulation refuses subgroup operations under divergence, and some 64-bit atomics on workgroup memory.
    if (!observesWorkgroup)
      throw;
    return std::nullopt;
  }
}

} // namespace

void recordStage(std::vector<Stage> &stages, StringRef pass, ModuleOp module) {
  Listing listing = printBare(module, listingOf);
  if (!stages.empty() && stages.back().ir == listing.text)
    stages.back().idlePasses.push_back(pass.str());
  else
    stages.push_back({pass.str(), std::move(listing.text), std::move(listing.sourceLines)});
}

LogicalResult verifyAfter(StringRef pass, ModuleOp module) {
  if (kVerifiesEachPass && failed(verify(module)))
    return module.emitError() << "internal error: the IR is invalid after " << pass;
  return success();
}

std::string printed(ModuleOp module) {
  return printBare(module, [](Operation *bare) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    bare->print(stream, OpPrintingFlags().assumeVerified().useLocalScope().printNameLocAsPrefix());
    return text + "\n";
  });
}

Kernel emitKernel(Workspace &workspace, Operation *spirvModule, Kernel kernel,
                  const std::set<Language> &listings) {
  const Choices &choices = choicesOf(spirvModule);
  // Serialising changes the module.
  Listing dialect = listings.contains(Language::Mlir) ? listingOf(spirvModule) : Listing{};
  ValueLabels labels = takeLabels(spirvModule);
  Words words = finishModule(serialize(workspace, cast<spirv::ModuleOp>(spirvModule)), kernel.shader, labels);
  Version vulkan = targetOf(spirvModule).vulkan;
  auto validate = [&](const Words &module) {
    std::string error = validationError(module, vulkan);
    bool ours = choices.lowering == LoweringKind::Texel && !kernel.signature.name.empty();
    if (!error.empty())
      throw Error(locate(spirvModule->getLoc()),
                  cat(ours ? "internal error: " : "", "spirv-val refuses the module: ", error));
  };
  // The optimiser trusts its input, which only Texel's own conversion has earned.
  if (kVerifiesEachPass || choices.lowering != LoweringKind::Texel || kernel.signature.name.empty())
    validate(words);
  try {
    // Nobody reads the instrumented shader, and a keystroke waits for it.
    words = optimizeModule(
        words, runOf(spirvModule).instruments == Instruments{} ? choices.opt : OptLevel::None, vulkan);
  } catch (const Error &error) {
    kernel.notes.push_back({NoteTopic::Result, locate(spirvModule->getLoc()),
                            cat(error.diagnostics().front().message, ", so this kernel goes without it")});
  }
  StrippedModule stripped = stripLines(words);
  validate(stripped.words);
  for (Language language : listings)
    kernel.listings[language] =
        writeListing({kernel.shader, words, stripped, dialect, labels, choices.layout}, language);
  kernel.shader.spirv = std::move(stripped.words);
  return kernel;
}

Kernel compileKernel(Workspace &workspace, ModuleOp module, const Outputs &outputs) {
  auto [kernel, loopsLong, needsScratch] = lowerCopy(workspace, module, {}, outputs);
  Instruments wanted = runOf(module).instruments;
  wanted.cutLoops &= loopsLong;
  if (wanted.probe)
    module.walk(
        [&probed = kernel.probed](ProbeOp probe) { probed = elementTypeOf(probe.getValue().getType()); });
  if (kernel.probed || needsScratch || wanted.cutLoops || (loopsLong && wanted.loopBudget))
    kernel.instrumented = lowerCopy(workspace, module, wanted, {}).kernel.shader;
  if (wanted.cutLoops && wanted.mayPause)
    kernel.pausing = lowerPausing(workspace, module, wanted, !kernel.workgroupFixed.empty());
  return std::move(kernel);
}

} // namespace texel
