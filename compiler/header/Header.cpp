#include "compiler/header/Header.h"

#include "compiler/core/capabilities/CapabilityRules.h"
#include "compiler/core/capabilities/Features.h"
#include "compiler/core/program/Report.h"
#include "compiler/core/support/Embedded.h"
#include "compiler/header/CppText.h"

#include <algorithm>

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

uint32_t roundUp(uint32_t size, uint32_t step) { return (size + step - 1) / step * step; }

std::string formatText(Format format) {
  const FormatInfo &info = infoOf(format);
  return cat("{", info.vulkan, " /* ", info.vulkanName, " */, ",
             enumerator("Numeric", "Float Ufloat Unorm Snorm Srgb Sint Uint", info.numeric), ", ",
             braced(info.bits), ", ", info.bytes, ", ", truth(info.compressed), ", ", truth(info.depth), "}");
}

std::string bindingText(const Binding &binding) {
  constexpr uint32_t descriptorTypes[] = {1, 3, 7, 6};
  constexpr uint32_t addressModes[] = {3, 2, 0, 1};
  const Sampler &sampler = binding.sampler;
  return cat("{", stringLiteral(binding.name), ", ", descriptorTypes[static_cast<size_t>(binding.kind)],
             " /* ", binding.kind, " */, ", enumerator("Role", "Argument SpilledFields Report", binding.role),
             ", ", binding.argument, ", ", truth(binding.written), ", ", infoOf(binding.format).vulkan, ", ",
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
    if (binding.kind != BindingKind::CombinedImageSampler)
      continue;
    if (infoOf(binding.format).compressed)
      needs.features.insert("textureCompressionBC");
    if (binding.view == ViewType::CubeArray)
      needs.features.insert("imageCubeArray");
  }
  return needs;
}

/// A struct with the layout of the push constants or of the spilled fields, and the code that fills it.
class BlockWriter {
public:
  BlockWriter(const Kernel &kernel, bool spilled)
      : signature_(kernel.signature), names_(argumentNames(signature_)),
        variable_(spilled ? "spilled" : "pushed") {
    std::vector<Field> fields = kernel.shader.fields;
    std::erase_if(fields, [&](const Field &field) { return field.spilled != spilled; });
    std::ranges::sort(fields, {}, &Field::offset);
    for (const Field &field : fields)
      add(field);
    pad(roundUp(spilled ? kernel.shader.spilledBytes : kernel.shader.pushConstantBytes, 4));
  }

  std::string members;
  std::string filling;
  uint32_t size = 0;

private:
  void pad(uint32_t offset) {
    if (offset > size)
      members += cat("  uint8_t ", identifiers_.add("padding"), "[", offset - size, "] = {};\n");
    size = offset;
  }

  std::string valueOf(const Field &field) const {
    switch (field.source) {
    case FieldSource::Extent:
      return cat("static_cast<uint32_t>(host.shape(", names_[field.argument], ")[", field.index, "])");
    case FieldSource::Levels:
      return cat("host.levels(", names_[field.argument], ")");
    case FieldSource::Grid:
      return cat("grid[", field.index, "]");
    default:
      return field.source == FieldSource::Base ? "0" : "UINT32_MAX";
    }
  }

  void add(const Field &field) {
    pad(field.offset);
    std::string name = identifiers_.add(field.name);
    std::string place = cat(variable_, ".", name);
    std::string type = "uint32_t";
    std::string statement = cat(place, " = ", valueOf(field));
    if (field.source == FieldSource::Parameter) {
      ElementType element = signature_.arguments[field.argument].element;
      std::string value = cat("parameters.", names_[field.argument]);
      bool whole =
          field.index == 0 && field.size == element.bytes() && field.offset % element.laneBytes() == 0;
      type = whole ? cppType(element) : cat("std::array<uint8_t, ", field.size, ">");
      statement = whole ? cat(place, " = ", value)
                        : cat("ti::copyBytes(", place, ", ", value, ", ", field.index, ", ",
                              std::min(field.size, element.bytes() - field.index), ")");
    }
    members += cat("  ", type, " ", name, " = {}; // at byte ", field.offset, "\n");
    filling += cat("  ", statement, ";\n");
    size += field.size;
  }

  const Signature &signature_;
  std::vector<std::string> names_;
  std::string_view variable_;
  Identifiers identifiers_;
};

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
      for (size_t i = 0; i < argument.shape.size(); ++i)
        argument.shape[i] = static_cast<int64_t>(laneBits(value, i));
      add("// --specialize compiled in the ", argument.shape.empty() ? "value" : "size", " of argument ",
          index, ", which must not change.\n");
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
        add("  ", cppType(argument.element), " ", names[i], " = ",
            argument.defaultValue ? initializer(*argument.defaultValue) : "{}", "; // ",
            toString(argument.element), "\n");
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

  void description(const Kernel &kernel, uint32_t pushedBytes, uint32_t spilledBytes) {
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
    add(usesSubgroups ? "\ninline const ti::SubgroupKernel kKernel = {{\n    "
                      : "\ninline const ti::Kernel kKernel = {\n    ",
        stringLiteral(kernel.signature.name), ", kSpirv, sizeof kSpirv,\n    {\n");
    for (const Binding &binding : shader.bindings)
      add("        ", bindingText(binding), ",\n");
    add("    },\n    ", pushedBytes, ", ", spilledBytes, ", ", reports.empty() ? 0 : report::kWords * 4, ", ",
        braced(bases), ",\n    ", stringList(needs.features), ",\n    ", stringList(needs.extensions),
        ",\n    ", stringList(reports));
    if (usesSubgroups)
      add("},\n    ", braced(shader.localSize()), ", ", required.subgroupSize, ", ",
          truth(required.fullSubgroups));
    add("};\n");
  }

  void kernel(const Kernel &kernel, bool runTakesGrid) {
    const Signature &signature = kernel.signature;
    BlockWriter pushed(kernel, false);
    BlockWriter spilled(kernel, true);
    words(kernel.shader.spirv);
    add("\nstruct PushConstants {\n", pushed.members, "};\n");
    if (spilled.size != 0)
      add("\nstruct SpilledFields {\n", spilled.members, "};\n");
    description(kernel, pushed.size, spilled.size);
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
      if (std::ranges::count(argument.shape, kDynamic) < std::ssize(argument.shape))
        checks += cat("  ti::checkShape(", stringLiteral(argument.name), ", host.shape(", names[i],
                      "), ti::Shape", braced(argument.shape), ");\n");
    }
    const std::optional<IndirectGrid> &indirect = signature.grid.indirect;
    add("\ntemplate <class Host>\nvoid dispatch(", functionParameters(signature),
        indirect ? "" : ", ti::Dim3 grid", ") {\n", checks, "  PushConstants pushed;\n", pushed.filling,
        spilled.size != 0 ? "  SpilledFields spilled;\n" : "", spilled.filling, "  host.dispatch(kKernel, ",
        braced(names), ", &pushed, ", spilled.size != 0 ? "&spilled" : "nullptr", ", ",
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
