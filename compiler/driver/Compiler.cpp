#include "compiler/driver/Compiler.h"

#include "compiler/driver/Host.h"
#include "compiler/driver/KernelCache.h"
#include "compiler/driver/Names.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/FileTarget.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Pipeline.h"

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

Program finishLowered(Workspace &workspace, Operation *spirvModule, const CompileRequest &request) {
  Lowering lowering{request.choices, request.target};
  emitKernel(workspace, spirvModule, lowering, request.listings);
  Program program;
  program.signature.name = lowering.kernel.signature.name = "main";
  program.kernels.push_back(std::move(lowering.kernel));
  return program;
}

/// The host code of a kernel that stands alone.
KernelJob launchOnce(FunctionOpInterface kernel, const CompileRequest &request, Program &program) {
  KernelJob job{kernel, request.choices.formats, request.gridGiven};
  HostOp &launch = program.host.ops.emplace_back(
      HostOp{.opcode = HostOpcode::Launch, .location = program.signature.location});
  for (uint32_t position = 0; position < program.signature.arguments.size(); ++position) {
    launch.operands.push_back(program.registerCount++);
    job.sources.push_back({position});
    if (const Argument &argument = program.signature.arguments[position];
        argument.previousOf && argument.kind == ArgumentKind::Image)
      job.formats[argument.name] = argument.format;
  }
  return job;
}

/// The request as it applies to one kernel: what names an argument of the entry names those that it is passed
/// to.
Lowering loweringOf(const KernelJob &job, const CompileRequest &request, const Signature &entry) {
  Lowering lowering{request.choices, request.target, {}, job.gridGiven, request.instruments};
  Choices &choices = lowering.choices;
  choices.formats = job.formats;
  choices.specialize.clear();
  for (auto [position, sources] : llvm::enumerate(job.sources)) {
    std::string own = positionKey(position);
    ArgumentFacts &facts = lowering.facts.emplace_back();
    for (std::optional<uint32_t> source : sources) {
      if (!source)
        continue;
      auto names = [&](StringRef key) { return namesArgument(key, entry, *source); };
      bool fixed = sources.size() == 1 && llvm::any_of(request.choices.specialize, names);
      if (fixed)
        choices.specialize.insert(own);
      if (*source < request.facts.size() && sources.size() == 1)
        facts = {request.facts[*source].shape, fixed ? request.facts[*source].value : std::nullopt};
      if (fixed && !facts.value)
        facts.value = entry.arguments[*source].defaultValue;
      if (entry.isPipeline && llvm::any_of(request.choices.uniform, names))
        choices.uniform.insert(own);
      // To name a pipeline's image is to name it wherever that is legal: some pass has to write it.
      for (const auto &[key, mode] : request.choices.modes)
        if (entry.isPipeline && names(key) &&
            !(mode == ImageMode::Fetch &&
              accessOf(FunctionOpInterface(job.function).getArgument(position)).written()))
          choices.modes.try_emplace(own, mode);
    }
  }
  return lowering;
}

void recordSpecialized(const CompileRequest &request, Program &program) {
  for (auto [position, argument] : llvm::enumerate(program.signature.arguments)) {
    if (llvm::none_of(request.choices.specialize,
                      [&](StringRef key) { return namesArgument(key, program.signature, position); }))
      continue;
    ArgumentFacts facts = position < request.facts.size() ? request.facts[position] : ArgumentFacts{};
    Shape shape = facts.shape.value_or(argument.shape);
    Array extents = zeroArray({ScalarKind::Integer, 64}, {std::ssize(shape)});
    for (auto [dimension, extent] : llvm::enumerate(shape))
      setLaneBits(extents, dimension, extent);
    program.specialized[position] = argument.kind != ArgumentKind::Parameter
                                        ? extents
                                        : facts.value.value_or(argument.defaultValue.value_or(Array{}));
  }
}

} // namespace

Description describe(const Source &source, const Choices &choices) {
  Workspace &workspace = sharedWorkspace(source);
  OwningOpRef<ModuleOp> module = workspace.parse(source);
  Description description;
  if (Operation *lowered = loweredModuleIn(*module)) {
    description.signature = {.name = "main", .location = locate(lowered->getLoc())};
    return description;
  }
  runUpstreamPasses(workspace, *module, choices.passes);
  FunctionOpInterface entry = workspace.take(selectEntry(*module, choices.kernel));
  description.signature = workspace.take(signatureOf(entry, choices.formats));
  for (FunctionOpInterface other : entriesOf(*module))
    description.entries.push_back(other.getName().str());
  description.target = targetOfFile(entry);
  return description;
}

Program compile(const CompileRequest &request) {
  Workspace &workspace = sharedWorkspace(request.source);
  OwningOpRef<ModuleOp> module = workspace.parse(request.source);
  if (Operation *lowered = loweredModuleIn(*module))
    return finishLowered(workspace, lowered, request);
  if (request.instruments.probe)
    markProbe(workspace, *module, *request.instruments.probe);
  runUpstreamPasses(workspace, *module, request.choices.passes);
  FunctionOpInterface entry = workspace.take(selectEntry(*module, request.choices.kernel));

  Program program;
  program.signature = workspace.take(signatureOf(entry, request.choices.formats));
  std::vector<KernelJob> jobs;
  if (!program.signature.isPipeline)
    jobs.push_back(launchOnce(entry, request, program));
  else if (auto host = dyn_cast<func::FuncOp>(*entry))
    workspace.check(lowerHost(host, workspace.names(), program, jobs));
  else
    throw Error(program.signature.location, "a pipeline is host code, so it must be a func.func");

  std::vector<Signature> signatures;
  for (const KernelJob &job : jobs) {
    Signature &signature = signatures.emplace_back(
        job.function == entry ? program.signature : workspace.take(signatureOf(job.function, job.formats)));
    if (job.workgroup)
      signature.workgroup = job.workgroup;
  }
  checkNames(request.choices, program.signature, signatures);
  thread_local KernelCache cache;
  for (auto [job, signature] : llvm::zip(jobs, signatures)) {
    OwningOpRef<ModuleOp> alone = extractKernel(job.function, signature);
    if (program.signature.isPipeline)
      kernelIn(*alone)->setAttr(attr::kInPipeline, UnitAttr::get(workspace.context()));
    program.kernels.push_back(cache.compile(workspace, *alone, loweringOf(job, request, program.signature),
                                            {request.listings, request.stages}));
  }
  for (const std::string &change :
       program.kernels.empty() ? std::vector<std::string>() : resultChanges(request.choices))
    program.kernels[0].notes.push_back({NoteTopic::Result, program.signature.location, change});
  recordSpecialized(request, program);
  program.warnings = workspace.takeWarnings();
  return program;
}

} // namespace texel
