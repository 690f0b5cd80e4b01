// The entry points that `mlir-opt --load-dialect-plugin` and `--load-pass-plugin` look for.
#include "compiler/host/Pipeline.h"
#include "compiler/passes/Adaptor.h"
#include "compiler/passes/State.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

namespace texel {

#include "compiler/plugin/Passes.h.inc"

namespace {

LogicalResult toSpirv(ModuleOp module) {
  LogicalResult result = runPasses(module, kernelPipeline());
  dropState(module);
  return result;
}

LogicalResult toProgram(ModuleOp module) { return runPasses(module, hostPipeline()); }

void registerPasses() {
  std::set<PassMaker> makers = {pass<impl::ToSpirvBase, toSpirv>, pass<impl::ToProgramBase, toProgram>};
  for (std::span<const PassMaker> pipeline : {hostPipeline(), kernelPipeline()})
    makers.insert(pipeline.begin(), pipeline.end());
  for (PassMaker make : makers)
    registerPass(make);
}

} // namespace
} // namespace texel

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Texel", TEXEL_VERSION,
          [](mlir::DialectRegistry *registry) { registry->insert<texel::TexelDialect>(); }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Texel", TEXEL_VERSION, texel::registerPasses};
}
