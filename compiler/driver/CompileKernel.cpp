#include "compiler/driver/CompileKernel.h"

#include "compiler/driver/Stock.h"
#include "compiler/emit/Emit.h"
#include "compiler/passes/ExtractKernel.h"
#include "compiler/passes/Pipeline.h"
#include "compiler/passes/State.h"
#include "compiler/passes/memory/GuardLoops.h"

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
  AsmState state(module, OpPrintingFlags().assumeVerified().useLocalScope(), &places);
  Listing listing;
  llvm::raw_string_ostream stream(listing.text);
  module->print(stream, state);
  stream << "\n";
  listing.sourceLines.resize(llvm::count(listing.text, '\n'));
  for (auto [op, place] : places)
    if (place.first >= 1 && place.first <= listing.sourceLines.size())
      listing.sourceLines[place.first - 1] = locate(op->getLoc()).line;
  return listing;
}

struct Lowered {
  Kernel kernel;
  bool loopsLong = false;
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
    if (std::string text = outputs.stages ? printed(*module) : "";
        outputs.stages && (stages.empty() || stages.back().ir != text))
      stages.push_back({pass.str(), std::move(text)});
  };
  record("source");
  bool loopsLong = false;
  if (choicesOf(*module).lowering == LoweringKind::Stock) {
    lowerByStock(workspace, *module, record);
  } else {
    workspace.check(runPasses(*module, kernelPipeline(), [&](StringRef pass) -> LogicalResult {
      if (failed(verifyAfter(pass, *module)))
        return failure();
      loopsLong |= pass == "texel-guard-loops" && mayLoopLong(kernelIn(*module));
      record(pass);
      return success();
    }));
  }
  Kernel kernel =
      emitKernel(workspace, *module->getOps<spirv::ModuleOp>().begin(), recordOf(*module), outputs.listings);
  kernel.stages = std::move(stages);
  return {std::move(kernel), loopsLong};
}

} // namespace

LogicalResult verifyAfter(StringRef pass, ModuleOp module) {
  if (kVerifiesEachPass && failed(verify(module)))
    return module.emitError() << "internal error: the IR is invalid after " << pass;
  return success();
}

std::string printed(ModuleOp module) {
  DictionaryAttr attributes = module->getDiscardableAttrDictionary();
  StringAttr name = module.getSymNameAttr();
  module->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  module.setSymNameAttr(nullptr);
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, OpPrintingFlags().assumeVerified().useLocalScope());
  module->setDiscardableAttrs(attributes);
  module.setSymNameAttr(name);
  return text + "\n";
}

Kernel emitKernel(Workspace &workspace, Operation *spirvModule, Kernel kernel,
                  const std::set<Language> &listings) {
  const Choices &choices = choicesOf(spirvModule);
  // Serialising changes the module.
  Listing dialect = listings.contains(Language::Mlir) ? listingOf(spirvModule) : Listing{};
  Words words = finishModule(serialize(workspace, cast<spirv::ModuleOp>(spirvModule)), kernel.shader);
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
  // Nobody reads the instrumented shader, and a keystroke waits for it.
  words = optimizeModule(
      words, runOf(spirvModule).instruments == Instruments{} ? choices.opt : OptLevel::None, vulkan);
  StrippedModule stripped = stripLines(words);
  validate(stripped.words);
  for (Language language : listings)
    kernel.listings[language] = writeListing({kernel.shader, words, stripped, dialect}, language);
  kernel.shader.spirv = std::move(stripped.words);
  return kernel;
}

Kernel compileKernel(Workspace &workspace, ModuleOp module, const Outputs &outputs) {
  auto [kernel, loopsLong] = lowerCopy(workspace, module, {}, outputs);
  const Instruments &wanted = runOf(module).instruments;
  if (wanted.probe)
    module.walk(
        [&probed = kernel.probed](ProbeOp probe) { probed = elementTypeOf(probe.getValue().getType()); });
  if (kernel.probed || (loopsLong && (wanted.loopBudget || wanted.cutLoops)))
    kernel.instrumented = lowerCopy(workspace, module, wanted, {}).kernel.shader;
  return std::move(kernel);
}

} // namespace texel
