#include "compiler/import/raise/Raise.h"

#include "compiler/import/Tidy.h"
#include "compiler/import/raise/Raiser.h"

namespace texel::importer {
namespace {

std::string stageOf(uint32_t model) {
  constexpr std::string_view kStages[] = {"vertex", "tessellation", "tessellation", "geometry", "fragment"};
  if (model < std::size(kStages))
    return cat("a ", kStages[model], " shader");
  if (model >= spv::ExecutionModelRayGenerationKHR && model <= spv::ExecutionModelCallableKHR)
    return "a ray tracing shader";
  return model == spv::ExecutionModelKernel ? "an OpenCL kernel" : "a task or mesh shader";
}

const Instruction &chooseEntry(const Module &module, const std::string &wanted) {
  std::map<std::string, const Instruction *> entries;
  const Instruction *other = nullptr;
  for (const Instruction &instruction : module.instructions())
    if (instruction.opcode == spv::OpEntryPoint && instruction[0] == spv::ExecutionModelGLCompute)
      entries[identifierFrom(instruction.textAt(2))] = &instruction;
    else if (instruction.opcode == spv::OpEntryPoint)
      other = &instruction;
  if (entries.empty())
    throw Refusal(other ? cat("this is ", stageOf((*other)[0]), "; only compute shaders can be imported")
                        : "this module has no entry point");
  if (entries.size() == 1 || entries.contains(wanted))
    return entries.size() == 1 ? *entries.begin()->second : *entries[wanted];
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto &[name, entry] : entries)
    names.push_back(name);
  throw Refusal(
      cat("this module has several compute shaders (", join(names, ", "), "); pick one with --kernel NAME"));
}

/// The built-in constant beats an execution mode.
Dim3 workgroupOf(const Module &module, Types &types, Id entry) {
  constexpr int64_t kMaxSide = 1 << 16;
  std::array<int64_t, 3> sides = {1, 1, 1};
  for (const Instruction &instruction : module.instructions()) {
    spv::Op opcode = instruction.opcode;
    bool isMode =
        (opcode == spv::OpExecutionMode || opcode == spv::OpExecutionModeId) && instruction[0] == entry &&
        (instruction[1] == spv::ExecutionModeLocalSize || instruction[1] == spv::ExecutionModeLocalSizeId);
    bool isConstant =
        (opcode == spv::OpConstantComposite || opcode == spv::OpSpecConstantComposite) &&
        module.decoration(instruction.result, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize;
    for (size_t axis = 0; (isMode || isConstant) && axis < 3; ++axis) {
      uint32_t operand = instruction[isMode ? axis + 2 : axis];
      sides[axis] = opcode == spv::OpExecutionMode ? operand : types.fix(operand);
    }
  }
  if (std::ranges::min(sides) < 1 || std::ranges::max(sides) > kMaxSide)
    throw Refusal(
        cat("a workgroup cannot be ", join(sides, "x"), "; check local_size, or what --set gives it"));
  return {static_cast<uint32_t>(sides[0]), static_cast<uint32_t>(sides[1]), static_cast<uint32_t>(sides[2])};
}

} // namespace

std::vector<Refusal> raiseShader(Module &module, const Choices &choices, const RaiseOptions &options,
                                 Draft &draft, ImportedShader &shader) {
  const Instruction &entryPoint = chooseEntry(module, choices.kernel);
  Id entry = entryPoint[1];
  settleSpecialisations(module, choices.constants);
  Types types(module);
  shader.entryPoint = entryPoint.textAt(2);
  shader.workgroup = workgroupOf(module, types, entry);
  Survey survey(module, types, entry);

  Routine &kernel = *draft.newRoutine();
  kernel.name = identifierFrom(shader.entryPoint);
  if (kernel.name.empty() || (kernel.name == "main" && choices.kernel != "main"))
    kernel.name = options.name;
  kernel.place = placeOf(module.function(entry));
  Resources resources(module, types, survey, entry, choices, draft, kernel);
  Raising raising = {module, types, survey, resources, draft, shader.workgroup, options.constants};
  Raiser(raising, kernel).raiseKernel(entry);
  tidy(draft);
  resources.finish(options.attributes, options.uniforms, shader);

  std::span<const uint32_t> sides = shader.workgroup;
  while (sides.size() > 1 && sides.back() == 1)
    sides = sides.first(sides.size() - 1);
  const Resource *written = resources.firstWritten();
  draft.attributes = {"texel.shader", cat("texel.workgroup = [", join(sides, ", "), "]"),
                      cat("texel.grid = ", written ? quoted(written->memrefs[0]->name) : "[1]")};
  shader.sharedBytes = raising.sharedBytes;
  shader.spirv = module.words();
  std::ranges::move(raising.warnings, std::back_inserter(resources.warnings));
  return std::move(resources.warnings);
}

Routine &raiseLoneHelper(Module &module, Draft &draft) {
  Id entry = chooseEntry(module, "")[1];
  Types types(module);
  Survey survey(module, types, entry);
  Routine &kernel = *draft.newRoutine();
  Choices choices;
  InitialValues none;
  Resources resources(module, types, survey, entry, choices, draft, kernel);
  Raising raising = {module, types, survey, resources, draft, {1, 1, 1}, none};
  raising.contracts = false;
  Raiser(raising, kernel).raiseKernel(entry);
  draft.routines.pop_back();
  tidy(draft);
  return *draft.routines.back();
}

} // namespace texel::importer
