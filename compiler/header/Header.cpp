#include "compiler/header/Header.h"

#include "compiler/core/capabilities/CapabilityRules.h"
#include "compiler/core/capabilities/Features.h"
#include "compiler/core/program/Report.h"
#include "compiler/core/support/Embedded.h"
#include "compiler/header/BlockWriter.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace texel {
namespace embedded {
EmbeddedFiles interfaceHeader();
}

namespace {

std::string_view truth(bool value) { return value ? "true" : "false"; }

/// The header's enumerators stand in the same order as Texel's.
template <class Enum> std::string enumerator(std::string_view type, std::string_view names, Enum value) {
  return cat("ti::", type, "::", split(names, ' ').at(static_cast<size_t>(value)));
}

template <class Range> std::string stringList(const Range &texts) {
  std::vector<std::string> literals;
  literals.reserve(texts.size());
  for (const auto &text : texts)
    literals.push_back(stringLiteral(text));
  return braced(literals);
}

std::string formatText(Format format) {
  const FormatInfo &info = infoOf(format);
  return cat("{", info.vulkan, " /* ", info.vulkanName, " */, ",
             enumerator("Numeric", "Float Ufloat Unorm Snorm Srgb Sint Uint", info.numeric), ", ",
             braced(info.bits), ", ", info.bytes, ", ", truth(info.compressed), ", ", truth(info.depth), "}");
}

std::string bindingText(const Binding &binding) {
  constexpr uint32_t descriptorTypes[] = {1, 3, 7, 6, 2, 0};
  // The header knows a block of parameters as more spilled fields, and a sampler by its image.
  constexpr std::string_view kRoles = "Argument SpilledFields Report Probe Scratch SpilledFields Argument";
  constexpr uint32_t addressModes[] = {3, 2, 0, 1};
  const Sampler &sampler = binding.sampler;
  return cat("{", stringLiteral(binding.name), ", ", descriptorTypes[static_cast<size_t>(binding.kind)],
             " /* ", binding.kind, " */, ", enumerator("Role", kRoles, binding.role), ", ", binding.argument,
             ", ", truth(binding.written), ", ", infoOf(binding.format).vulkan, ", ",
             static_cast<int>(binding.view), ", ", truth(binding.multisampled), ", {",
             truth(sampler.filter == Filter::Linear), ", ", addressModes[static_cast<size_t>(sampler.edge)],
             ", ", sampler.compare ? static_cast<int>(*sampler.compare) : -1, "}}");
}

/// What any device of the target's version must enable.
DeviceNeeds needsFor(const Kernel &kernel, const Target &target) {
  DeviceFacts device{.vulkan = target.vulkan,
                     .extensions = {"VK_KHR_storage_buffer_storage_class", "VK_KHR_spirv_1_4",
                                    "VK_KHR_shader_non_semantic_info", "VK_EXT_robustness2",
                                    "VK_KHR_shader_subgroup_extended_types", "VK_EXT_subgroup_size_control"}};
  for (const CapabilityRule &rule : capabilityRules())
    device.extensions.emplace(rule.extension);
  for (const FloatMode &mode : floatModes())
    device.properties[cat(mode.property, 32)] = {1};
  for (std::string_view feature : knownFeatures())
    device.features.emplace(feature);
  DeviceNeeds needs = needsOf(kernel.shader.requirements, device);
  for (const Binding &binding : kernel.shader.bindings) {
    if (binding.kind != BindingKind::CombinedImageSampler && binding.kind != BindingKind::SampledImage)
      continue;
    if (infoOf(binding.format).compressed)
      needs.features.insert("textureCompressionBC");
    if (binding.view == ViewType::CubeArray)
      needs.features.insert("imageCubeArray");
  }
  return needs;
}

/// One of the structs that a dispatch fills besides the push constants.
struct Block {
  std::string type;
  std::string variable;
  /// Its place among the shader's bindings; none for the specialisation constants.
  std::optional<size_t> binding;
  BlockWriter writer;
};

std::vector<Field> fieldsWhere(const Shader &shader, const std::function<bool(const Field &)> &test) {
  std::vector<Field> fields;
  std::ranges::copy_if(shader.fields, std::back_inserter(fields), test);
  return fields;
}

/// Each takes a word, in the order of the fields.
std::vector<Field> constantsOf(const Shader &shader) {
  std::vector<Field> constants =
      fieldsWhere(shader, [](const Field &field) { return field.constant.has_value(); });
  for (uint32_t offset = 0; Field &constant : constants)
    constant.offset = std::exchange(offset, offset + 4);
  return constants;
}

/// Whether the first version of the header cannot describe it.
bool isPlaced(const Shader &shader) {
  for (uint32_t i = 0; i < shader.bindings.size(); ++i)
    if (shader.slotOf(i) != DescriptorSlot{0, i} || shader.bindings[i].role == BindingRole::Parameters)
      return true;
  return !constantsOf(shader).empty();
}

std::vector<Block> blocksOf(const Kernel &kernel) {
  const Shader &shader = kernel.shader;
  std::vector<Block> blocks;
  Identifiers identifiers;
  auto add = [&](const std::string &type, const std::string &name, std::optional<size_t> binding,
                 std::vector<Field> fields, uint32_t bytes) {
    blocks.push_back(
        {type,
         name,
         binding,
         {kernel.signature, std::move(fields), bytes, isPlaced(shader) ? "spilled." + name : "spilled"}});
  };
  for (size_t i = 0; i < shader.bindings.size(); ++i) {
    const Binding &binding = shader.bindings[i];
    std::string name =
        binding.role == BindingRole::Parameters ? identifiers.add(binding.name + "_block") : "";
    if (binding.role == BindingRole::SpilledFields)
      add("SpilledFields", "fields", i, fieldsWhere(shader, &Field::spilled), shader.spilledBytes);
    else if (binding.role == BindingRole::Parameters)
      add("Layout_" + name, name, i,
          fieldsWhere(shader, [&](const Field &field) { return field.block == binding.name; }),
          binding.bytes);
  }
  if (!constantsOf(shader).empty())
    add("Constants", "constants", std::nullopt, constantsOf(shader), 4 * constantsOf(shader).size());
  return blocks;
}

/// The members that `ti::Placed` adds.
std::string placesText(const Shader &shader, const std::vector<Block> &blocks) {
  std::vector<std::string> places;
  for (size_t i = 0; i < shader.bindings.size(); ++i) {
    auto block = std::ranges::find(blocks, std::optional(i), &Block::binding);
    places.push_back(cat(
        "\n        {", shader.slotOf(i).set, ", ", shader.slotOf(i).binding, ", ",
        block == blocks.end() ? "0, 0" : cat("offsetof(Blocks, ", block->variable, "), ", block->writer.size),
        "}"));
  }
  std::vector<std::string> constants;
  for (const Field &constant : constantsOf(shader))
    constants.push_back(
        cat("{", *constant.constant, ", offsetof(Blocks, constants) + ", constant.offset, "}"));
  return cat("{", join(places, ","), "},\n    ", braced(constants));
}

std::string gridOver(const GridRule &rule, const std::string &memref) {
  std::string shape = cat("host.shape(", memref, ")");
  return cat("ti::extentOf(",
             rule.laneRank == 0 ? shape : cat("ti::withoutLast(", shape, ", ", rule.laneRank, ")"), ")");
}

class HeaderWriter {
public:
  HeaderWriter(const Program &program, const HeaderOptions &options) : program_(program), options_(options) {}

  std::string write() {
    std::string space = cat("kernels::", headerName(options_.name));
    add("// Generated by Texel, in version 1 of its header format. Edit the kernel, not this file.\n#pragma "
        "once\n\n",
        embedded::interfaceHeader().front().contents, "\nnamespace ", space,
        " {\n\nnamespace ti = texel_interface;\n");
    if (program_.signature.isPipeline) {
      pipeline();
    } else {
      entry();
      kernel(program_.kernels.front(), takesGrid(program_, options_));
      add("\ninline const std::vector<const ti::Kernel *> kKernels = {&kKernel};\n");
    }
    add("\n} // namespace ", space, "\n");
    return text_;
  }

private:
  template <class... Parts> void add(const Parts &...parts) { text_ += cat(parts...); }

  void pipeline() {
    Identifiers identifiers;
    std::vector<std::string> spaces;
    std::vector<std::string> addresses;
    for (const Kernel &each : program_.kernels) {
      spaces.push_back(identifiers.add(each.signature.name));
      addresses.push_back(cat("&", spaces.back(), "::kKernel"));
      add("\nnamespace ", spaces.back(), " {\n");
      parameters(each.signature);
      kernel(each, false);
      add("\n} // namespace ", spaces.back(), "\n");
    }
    add("\ninline const std::vector<const ti::Kernel *> kKernels = ", braced(addresses), ";\n");
    entry();
    arguments("kIntermediates", {.arguments = program_.intermediates});
    size_t results = program_.host.yields.size();
    add("\n/// Runs the pipeline once", results == 0 ? "" : ", and returns the memrefs of kResults",
        ".\ntemplate <class Host>\n",
        results == 0 ? "void" : cat("std::array<typename Host::Memref, ", results, ">"), " run(",
        functionParameters(program_.signature), ") {\n", pipelineBody(program_, spaces), "}\n");
  }

  /// What `--specialize` fixed shows as a default, or as a static shape.
  void entry() {
    Signature signature = program_.signature;
    for (const auto &[index, value] : program_.specialized) {
      Argument &argument = signature.arguments[index];
      if (argument.kind == ArgumentKind::Parameter)
        argument.defaultValue = value;
      for (size_t i = 0; argument.kind != ArgumentKind::Parameter && i < argument.shape.size(); ++i)
        argument.shape[i] = static_cast<int64_t>(laneBits(value, i));
      add("// --specialize compiled in the ", argument.kind == ArgumentKind::Parameter ? "value" : "size",
          " of argument ", index, ", which must not change.\n");
    }
    auto firstResult = signature.arguments.end() - std::ssize(program_.host.yields);
    Signature results{.arguments = {firstResult, signature.arguments.end()}};
    signature.arguments.erase(firstResult, signature.arguments.end());
    parameters(signature);
    arguments("kArguments", signature);
    if (!results.arguments.empty())
      arguments("kResults", results);
  }

  void parameters(const Signature &signature) {
    std::vector<std::string> names = argumentNames(signature);
    add("\nstruct Parameters {\n");
    for (size_t i = 0; i < names.size(); ++i)
      if (const Argument &argument = signature.arguments[i]; argument.kind == ArgumentKind::Parameter)
        add("  ", cppType(argument.element, argument.shape), " ", names[i], " = ",
            argument.defaultValue ? initializer(*argument.defaultValue) : "{}", "; // ",
            argument.shape.empty() ? "" : join(argument.shape, "x") + " of ", toString(argument.element),
            "\n");
    add("};\n");
  }

  void arguments(std::string_view list, const Signature &signature) {
    std::vector<std::string> names = argumentNames(signature);
    add("\ninline const std::vector<ti::Argument> ", list, " = {\n");
    for (uint32_t i = 0; i < names.size(); ++i) {
      const Argument &argument = signature.arguments[i];
      ElementType element = argument.element;
      bool isParameter = argument.kind == ArgumentKind::Parameter;
      bool cube = argument.imageKind == ImageKind::Cube || argument.imageKind == ImageKind::CubeArray;
      add("    {", stringLiteral(argument.name), ", ",
          enumerator("Kind", "Image Buffer Parameter", argument.kind), ", {",
          enumerator("Scalar", "Integer Integer Float BFloat", element.kind), ", ", element.bits, ", ",
          element.lanes, "}, ", braced(argument.shape), ", ", truth(argument.read), ", ",
          truth(argument.written), ",\n     ",
          argument.kind == ArgumentKind::Image ? formatText(hostFormat(program_, argument)) : "{}",
          ",\n     ", truth(argument.imageKind != ImageKind::Plain), ", ", truth(cube), ", ",
          truth(argument.mips), ", ", argument.previousOf ? cat(*argument.previousOf) : "-1", ", ",
          isParameter ? cat("offsetof(Parameters, ", names[i], ")") : "0", ", ",
          truth(argument.defaultValue.has_value()), ", ",
          truth(isParameter && program_.specialized.contains(i)), ", ",
          enumerator("Feed", "None Time Frame Mouse", argument.feed), "},\n");
    }
    add("};\n");
  }

  void words(const std::vector<uint32_t> &spirv) {
    add("\ninline constexpr uint32_t kSpirv[] = {");
    for (size_t i = 0; i < spirv.size(); ++i) {
      char digits[8];
      std::string_view hex(digits, std::to_chars(digits, digits + sizeof digits, spirv[i], 16).ptr);
      add(i % 8 == 0 ? "\n    0x" : " 0x", std::string(8 - hex.size(), '0'), hex, ",");
    }
    add("\n};\n");
  }

  void description(const Kernel &kernel, uint32_t pushedBytes, const std::vector<Block> &blocks) {
    const Shader &shader = kernel.shader;
    std::array<int64_t, 3> bases = {-1, -1, -1};
    for (const Field &field : shader.fields)
      if (field.source == FieldSource::Base)
        bases[field.index] = field.offset;
    std::vector<std::string> reports;
    reports.reserve(shader.sites.size());
    for (const ReportSite &site : shader.sites)
      reports.push_back(cat("line ", site.location.line, ": ",
                            site.kind == ReportKind::Assert ? "assertion failed: " : "", site.text));
    DeviceNeeds needs = needsFor(kernel, options_.target);
    const Requirements &required = shader.requirements;
    bool usesSubgroups = std::ranges::count(required.capabilities, Capability::GroupNonUniform,
                                            &CapabilityUse::capability) != 0;
    std::string type = usesSubgroups ? "ti::SubgroupKernel" : "ti::Kernel";
    add("\ninline const ", isPlaced(shader) ? cat("ti::Placed<", type, ">") : type, " kKernel = {",
        isPlaced(shader) ? "{" : "", usesSubgroups ? "{" : "", "\n    ", stringLiteral(kernel.signature.name),
        ", kSpirv, sizeof kSpirv,\n    {\n");
    for (const Binding &binding : shader.bindings)
      add("        ", bindingText(binding), ",\n");
    add("    },\n    ", pushedBytes, ", ", shader.spilledBytes, ", ",
        reports.empty() ? 0 : report::kWords * 4, ", ", braced(bases), ",\n    ", stringList(needs.features),
        ",\n    ", stringList(needs.extensions), ",\n    ", stringList(reports));
    if (usesSubgroups)
      add("},\n    ", braced(shader.localSize()), ", ", required.subgroupSize, ", ",
          truth(required.fullSubgroups));
    if (isPlaced(shader))
      add("},\n    ", placesText(shader, blocks));
    add("};\n");
  }

  void kernel(const Kernel &kernel, bool runTakesGrid) {
    const Signature &signature = kernel.signature;
    BlockWriter pushed(signature, fieldsWhere(kernel.shader, &Field::isPushed),
                       kernel.shader.pushConstantBytes, "pushed");
    std::vector<Block> blocks = blocksOf(kernel);
    words(kernel.shader.spirv);
    add("\nstruct PushConstants {\n", pushed.members, "};\n");
    std::string members;
    std::string filling = blocks.empty()            ? ""
                          : isPlaced(kernel.shader) ? "  Blocks spilled;\n"
                                                    : "  SpilledFields spilled;\n";
    for (const Block &block : blocks) {
      add("\nstruct ", block.type, " {\n", block.writer.members, "};\n");
      members += cat("  ", block.type, " ", block.variable, ";\n");
      filling += block.writer.filling;
    }
    if (isPlaced(kernel.shader) && !blocks.empty())
      add("\nstruct Blocks {\n", members, "};\n");
    description(kernel, pushed.size, blocks);
    add("\ninline constexpr ti::Dim3 kWorkgroup = ", braced(kernel.shader.workgroup), ";\n",
        "/// The grid points that one invocation computes.\ninline constexpr ti::Dim3 kBlock = ",
        braced(kernel.shader.block), ";\n",
        "\n/// The arguments of vkCmdDispatch for a grid.\ninline ti::Dim3 workgroups(ti::Dim3 grid) {\n"
        "  for (size_t axis = 0; axis < 3; ++axis)\n"
        "    grid[axis] = ti::ceilDivide(grid[axis], uint64_t{kWorkgroup[axis]} * kBlock[axis]);\n  return "
        "grid;\n}\n");

    std::vector<std::string> names = argumentNames(signature);
    std::vector<std::string> passed = {"host"};
    std::string checks;
    for (size_t i = 0; i < names.size(); ++i) {
      const Argument &argument = signature.arguments[i];
      if (argument.kind == ArgumentKind::Parameter)
        names[i] = "typename Host::Memref{}";
      else
        passed.push_back(names[i]);
      if (argument.kind != ArgumentKind::Parameter &&
          std::ranges::count(argument.shape, kDynamic) < std::ssize(argument.shape))
        checks += cat("  ti::checkShape(", stringLiteral(argument.name), ", host.shape(", names[i],
                      "), ti::Shape", braced(argument.shape), ");\n");
    }
    const std::optional<IndirectGrid> &indirect = signature.grid.indirect;
    for (size_t axis = 0; signature.localSize && !indirect && axis < 3; ++axis)
      if (uint32_t side = (*signature.localSize)[axis]; side > 1)
        checks += cat("  grid[", axis, "] = ti::ceilDivide(grid[", axis, "], ", side, ") * ", side, ";\n");
    add("\ntemplate <class Host>\nvoid dispatch(", functionParameters(signature),
        indirect ? "" : ", ti::Dim3 grid", ") {\n", checks, "  PushConstants pushed;\n", pushed.filling,
        filling, "  host.dispatch(kKernel, ", braced(names), ", &pushed, ",
        blocks.empty() ? "nullptr" : "&spilled", ", ",
        indirect ? cat("ti::Indirect{", indirect->argument, "}") : "workgroups(grid)", ");\n}\n");

    const GridRule &rule = signature.grid;
    if (!runTakesGrid && !rule.argument && !rule.size)
      return;
    std::string grid = runTakesGrid    ? "grid"
                       : rule.argument ? gridOver(rule, names[*rule.argument])
                                       : braced(*rule.size);
    add("\n/// Runs the kernel over its grid.\ntemplate <class Host>\nvoid run(",
        functionParameters(signature), runTakesGrid ? ", ti::Dim3 grid" : "",
        runTakesGrid && options_.grid ? " = " + braced(*options_.grid) : "", ") {\n  dispatch(",
        join(passed, ", "), ", parameters, ", grid, ");\n}\n");
  }

  const Program &program_;
  const HeaderOptions &options_;
  std::string text_;
};

} // namespace

std::string headerName(std::string_view name) { return Identifiers().add(name); }

bool takesGrid(const Program &program, const HeaderOptions &options) {
  if (program.signature.isPipeline)
    return false;
  const GridRule &rule = program.kernels.front().signature.grid;
  return options.grid || (!rule.argument && !rule.size);
}

Format hostFormat(const Program &program, const Argument &argument) {
  for (const Kernel &kernel : program.kernels)
    for (const Binding &binding : kernel.shader.bindings)
      if (binding.role == BindingRole::Argument && binding.format == infoOf(argument.format).decoded &&
          kernel.signature.arguments[binding.argument].format == argument.format)
        return binding.format;
  return argument.format;
}

std::string cppHeader(const Program &program, const HeaderOptions &options) {
  if (options.grid && program.signature.isPipeline)
    throw Error(program.signature.location,
                cat("'", program.signature.name, "' sets the grid of each launch itself; drop --grid"));
  return HeaderWriter(program, options).write();
}

} // namespace texel
