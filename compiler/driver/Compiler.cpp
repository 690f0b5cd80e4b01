#include "compiler/driver/Compiler.h"

#include "compiler/core/program/Encodings.h"
#include "compiler/driver/Direct.h"
#include "compiler/driver/KernelCache.h"
#include "compiler/driver/Probe.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/FileTarget.h"
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Read.h"
#include "compiler/frontend/Shaders.h"
#include "compiler/frontend/Unheeded.h"
#include "compiler/frontend/UpstreamForm.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/KernelRemarks.h"
#include "compiler/host/Pipeline.h"
#include "compiler/import/Import.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// Making a context takes longer than compiling a small kernel, but one never frees what it has seen.
Workspace &sharedWorkspace(const Source &source) {
  constexpr size_t kBytesBeforeRenewal = 256U << 10U;
  thread_local std::unique_ptr<Workspace> workspace;
  thread_local size_t bytesSeen = 0;
  if (!workspace || bytesSeen > kBytesBeforeRenewal) {
    workspace.reset();
    workspace = std::make_unique<Workspace>();
    bytesSeen = 0;
  }
  bytesSeen += source.text.size() + 1024;
  return *workspace;
}

/// A file that `texel-to-spirv` has already lowered.
Operation *loweredModuleIn(ModuleOp module) {
  for (Operation &op : *module.getBody())
    if (op.getName().getStringRef() == "spirv.module" && entriesOf(module).empty())
      return &op;
  return nullptr;
}

/// A host function's target may stand on the module of its kernels.
std::optional<Target> targetOfEntry(FunctionOpInterface entry) {
  if (!isUpstreamHost(entry))
    return targetOfFile(entry);
  for (FunctionOpInterface function : reachableFunctions(entry))
    if (std::optional<Target> target = targetOfFile(function))
      return target;
  return std::nullopt;
}

void attachRequest(ModuleOp module, const CompileRequest &request) {
  Choices choices = request.choices;
  // A probe shows a value at each point of its own kernel's grid.
  if (request.instruments.probe || choices.lowering == LoweringKind::Direct)
    choices.fuse = Switch::Off;
  setState<ChoicesAttr>(module, std::move(choices));
  setState<TargetAttr>(module, request.target);
  setState<RunAttr>(module, RunFacts{request.facts, request.gridGiven, false, request.instruments,
                                     request.kept, request.namedElsewhere});
}

FunctionOpInterface chooseEntry(Workspace &workspace, ModuleOp module, const CompileRequest &request) {
  dropOwnProbes(module);
  if (request.instruments.probe)
    markProbe(workspace, module, *request.instruments.probe);
  FunctionOpInterface entry = findEntry(workspace, module, request.source, request.choices);
  warnOfUnheeded(module, entry, request.choices);
  warnOfForeignChoices(module, request.source, request.choices);
  return entry;
}

/// Returns the stages of host code, if the request wants them. A kernel that stands alone has none.
std::vector<Stage> runHostPasses(Workspace &workspace, ModuleOp module, FunctionOpInterface entry,
                                 const CompileRequest &request, std::span<const PassMaker> passes) {
  std::vector<Stage> stages;
  auto record = [&, wanted = request.stages && isHostFunction(entry)](StringRef pass) {
    if (wanted)
      recordStage(stages, pass, module);
  };
  record("program");
  workspace.check(openEntry(entry, workspace.names()));
  attachRequest(module, request);
  // Opening may have added kernels to choose from.
  Choices choices = choicesOf(module);
  choices.kernel = entry.getName();
  setState<ChoicesAttr>(module, std::move(choices));
  workspace.check(runPasses(module, passes, [&](StringRef pass) {
    record(pass);
    return verifyAfter(pass, module);
  }));
  return stages;
}

Program finishLowered(Workspace &workspace, ModuleOp module, Operation *spirvModule,
                      const CompileRequest &request) {
  attachRequest(module, request);
  Program program;
  Kernel &kernel = program.kernels.emplace_back(emitKernel(workspace, spirvModule, {}, request.listings));
  program.signature.name = kernel.signature.name = "main";
  return program;
}

} // namespace

Description describe(const Source &source, const Choices &choices) {
  Workspace &workspace = sharedWorkspace(source);
  OwningOpRef<ModuleOp> module = readModule(workspace, source, choices);
  Description description;
  if (Operation *lowered = loweredModuleIn(*module)) {
    description.signature = {.name = "main", .location = locate(lowered->getLoc())};
    return description;
  }
  CompileRequest request{source, choices};
  FunctionOpInterface entry = chooseEntry(workspace, *module, request);
  for (FunctionOpInterface other : entriesOf(*module))
    description.entries.push_back(other.getName().str());
  description.target = targetOfEntry(entry);
  if (choices.kernel.empty() && isa<gpu::GPUFuncOp>(entry))
    for (func::FuncOp host : hostFunctionsOf(*module))
      description.hosts.push_back(
          {host.getName().str(), host.getNumArguments() != 0, onlyLaunches(host), isPlainHost(host)});
  description.warnings = workspace.takeWarnings();
  runHostPasses(workspace, *module, entry, request, describingPasses());
  description.signature = signatureOfHost(hostOf(*module));
  applyEncodings(description.signature, choices.encodings);
  if (isShader(source)) {
    ImportedShader shader = importShader(source, choices);
    description.imported.text = std::move(shader.text);
    for (const SourceLocation &place : shader.places)
      description.imported.sourceLines.push_back(place.file == source.name ? place.line : 0);
    description.includedFiles = std::move(shader.includes);
  }
  return description;
}

Program compile(const CompileRequest &request) {
  Workspace &workspace = sharedWorkspace(request.source);
  OwningOpRef<ModuleOp> module = readModule(workspace, request.source, request.choices);
  if (Operation *lowered = loweredModuleIn(*module))
    return finishLowered(workspace, *module, lowered, request);
  attachValueNames(workspace.names());
  std::vector<Stage> hostStages =
      runHostPasses(workspace, *module, chooseEntry(workspace, *module, request), request, hostPipeline());
  Program program = workspace.take(translateToProgram(*module));
  applyEncodings(program.signature, request.choices.encodings);
  if (request.choices.lowering == LoweringKind::Direct) {
    program.warnings = workspace.takeWarnings();
    program.kernels = {directKernel(request, program.signature, program.warnings)};
    return program;
  }

  thread_local KernelCache cache;
  for (ModuleOp source : module->getOps<ModuleOp>()) {
    Kernel &kernel =
        program.kernels.emplace_back(cache.compile(workspace, source, {request.listings, request.stages}));
    kernel.stages.insert(kernel.stages.begin(), hostStages.begin(), hostStages.end());
    Kernel remarks = remarksOn(source);
    kernel.parts = std::move(remarks.parts);
    kernel.notes.insert(kernel.notes.begin(), remarks.notes.begin(), remarks.notes.end());
  }
  for (const std::string &change :
       program.kernels.empty() ? std::vector<std::string>() : resultChanges(request.choices))
    program.kernels[0].notes.push_back({NoteTopic::Result, program.signature.location, change});
  program.warnings = workspace.takeWarnings();
  return program;
}

} // namespace texel
