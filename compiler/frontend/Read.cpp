#include "compiler/frontend/Read.h"

#include "compiler/core/program/SourceLanguage.h"
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Excerpts.h"
#include "compiler/frontend/HostSpellings.h"
#include "compiler/frontend/Indirect.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Scope.h"
#include "compiler/frontend/Shaders.h"
#include "compiler/frontend/UpstreamForm.h"

namespace texel {
namespace {

/// Modules that were never meant to stand together clash, and then the clash is not what is wrong.
Error withOffer(const Error &error, const Source &source) {
  std::vector<Diagnostic> diagnostics = error.diagnostics();
  if (std::optional<Diagnostic> offer = offerModules(source)) {
    if (diagnostics[0].message.starts_with("redefinition of"))
      return {offer->location, offer->message};
    diagnostics.push_back(*offer);
  }
  return Error(std::move(diagnostics));
}

} // namespace

OwningOpRef<ModuleOp> readModule(Workspace &workspace, const Source &source, const Choices &choices) {
  if (isShader(source))
    return readShader(workspace, source, choices);
  if (choices.part != 0)
    return workspace.parse(moduleNumbered(source, choices.part));
  try {
    return workspace.parse(source);
  } catch (const Error &error) {
    if (uint32_t number = offerModules(source) ? moduleDefining(source, choices.kernel) : 0)
      return workspace.parse(moduleNumbered(source, number));
    throw withOffer(error, source);
  }
}

FunctionOpInterface findEntry(Workspace &workspace, ModuleOp module, const Source &source,
                              const Choices &choices) {
  runUpstreamPasses(workspace, module, choices.passes);
  try {
    return workspace.take(selectEntry(module, choices.kernel));
  } catch (const Error &error) {
    if (choices.part != 0)
      throw;
    throw withOffer(error, source);
  }
}

LogicalResult openEntry(FunctionOpInterface entry, const DenseMap<Value, std::string> &names) {
  if (failed(refuseOutOfScope(entry)) || failed(refuseOwnLaunchSizes(entry)))
    return failure();
  inlineResources(entry);
  if (!isHostFunction(entry) || !isa<func::FuncOp>(entry))
    return refusePrints(entry);
  auto host = cast<func::FuncOp>(*entry);
  SmallVector<FunctionOpInterface> hostCode =
      llvm::filter_to_vector(reachableFunctions(host), isHostFunction);
  attachMemrefNames(host, names);
  for (FunctionOpInterface function : hostCode) {
    respellHostOperations(function);
    outlineLaunches(function, names);
    splitTables(function);
    nameTensors(function, names);
  }
  if (!host->hasAttr("texel.pipeline"))
    exposeMemory(host);
  if (failed(passByMemref(host)) || failed(lowerRunnerCalls(host)))
    return failure();
  // What made these host code may be gone.
  for (FunctionOpInterface function : hostCode)
    if (!isHostFunction(function))
      function->setAttr(attr::kHost, UnitAttr::get(host.getContext()));
  return success();
}

} // namespace texel
