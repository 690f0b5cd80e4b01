#include "app/model/export/Interface.h"

#include "app/model/diff/Listings.h"

namespace texel {
namespace {

constexpr uint32_t kInterfaceVersion = 1;

// clang-format off
constexpr std::string_view kOpcodes[] = {
    "constant", "dim", "alloc", "copy", "launch", "for", "if", "select", "extract", "pack",
    "add", "sub", "mul", "div_s", "div_u", "rem_s", "rem_u", "ceil_div_s", "floor_div_s",
    "min_s", "max_s", "min_u", "max_u", "and", "or", "xor", "shl", "shr_s", "shr_u",
    "equal", "not_equal", "less_s", "less_equal_s", "less_u", "less_equal_u",
    "add_f", "sub_f", "mul_f", "div_f", "min_f", "max_f", "pow_f", "equal_f", "less_f", "less_equal_f",
    "neg_f", "abs_f", "floor", "ceil", "sqrt", "exp", "exp2", "log", "log2", "sin", "cos",
    "convert_s", "convert_u", "require", "level", "levels", "span"};
// clang-format on
static_assert(std::size(kOpcodes) == static_cast<size_t>(HostOpcode::Span) + 1);

std::string versionText(Version version) { return cat(version.major, ".", version.minor); }

class InterfaceWriter {
public:
  explicit InterfaceWriter(const Program &program) : program_(program) {}

  std::string write(const Target &target, const Choices &choices) {
    json_.value([&] {
      json_.field("version", kInterfaceVersion);
      json_.field("name", program_.signature.name);
      json_.field("pipeline", program_.signature.isPipeline);
      json_.field("target", target.name);
      json_.field("choices", toFlags(choices));
      json_.field("result_changes", resultChanges(choices));
      std::span all = program_.signature.arguments;
      arguments("arguments", all.first(all.size() - program_.host.yields.size()));
      arguments("results", all.last(program_.host.yields.size()));
      json_.objects("specialized", program_.specialized, [&](const auto &entry) {
        json_.field("argument", entry.first);
        json_.values("value", entry.second);
      });
      std::vector<std::string> names = kernelNames(program_);
      size_t index = 0;
      json_.objects("kernels", program_.kernels, [&](const Kernel &each) { kernel(each, names[index++]); });
      arguments("intermediates", program_.intermediates);
      json_.field("registers", program_.registerCount);
      json_.field("host", [&] { region(program_.host); });
    });
    return json_.finish();
  }

private:
  void arguments(std::string_view key, std::span<const Argument> all) {
    json_.objects(key, all, [&](const Argument &argument) {
      json_.field("name", argument.name);
      json_.field("kind", argument.kind);
      json_.field("element", toString(argument.element));
      json_.field("element_bytes", argument.element.bytes());
      if (argument.kind == ArgumentKind::Parameter)
        parameter(argument);
      else
        memref(argument);
    });
  }

  void parameter(const Argument &argument) {
    if (!argument.shape.empty())
      json_.field("shape", argument.shape);
    if (argument.defaultValue)
      json_.values("default", *argument.defaultValue);
    json_.field("range", argument.range);
    json_.field("color", argument.color);
    json_.field("feed", argument.feed);
  }

  void memref(const Argument &argument) {
    json_.field("shape", argument.shape);
    json_.field("read", argument.read);
    json_.field("written", argument.written);
    json_.field("previous_of", argument.previousOf);
    if (argument.kind != ArgumentKind::Image)
      return;
    json_.field("image_kind", argument.imageKind);
    format(argument.format);
    json_.field("mips", argument.mips);
  }

  void format(Format format) {
    json_.field("format", format);
    json_.field("vulkan_format", infoOf(format).vulkanName);
  }

  void kernel(const Kernel &kernel, const std::string &name) {
    const Shader &shader = kernel.shader;
    json_.field("name", name);
    json_.field("entry_point", "main");
    arguments("arguments", kernel.signature.arguments);
    json_.field("grid", [&] {
      json_.field("argument", kernel.signature.grid.argument);
      json_.field("size", kernel.signature.grid.size);
      if (const std::optional<IndirectGrid> &indirect = kernel.signature.grid.indirect)
        json_.field("indirect", indirect->argument);
      if (kernel.signature.localSize)
        json_.field("multiple_of", *kernel.signature.localSize);
    });
    json_.field("workgroup", shader.workgroup);
    json_.field("block", shader.block);
    json_.objects("images", kernel.images, [&](const ImageDecision &image) {
      json_.field("name", kernel.signature.arguments[image.argument].name);
      json_.field("argument", image.argument);
      json_.field("mode", image.mode);
      json_.field("reason", image.reason);
    });
    uint32_t number = 0;
    json_.objects("bindings", shader.bindings,
                  [&](const Binding &each) { binding(each, shader.slotOf(number++), kernel.signature); });
    json_.field("push_constant_bytes", shader.pushConstantBytes);
    json_.field("local_size", shader.localSize());
    if (shader.measuresBuffers)
      json_.field("exact_ranges", true);
    json_.field("spilled_bytes", shader.spilledBytes);
    json_.objects("fields", shader.fields, [&](const Field &each) { field(each); });
    json_.field("requirements", [&] { requirements(shader.requirements); });
    json_.objects("report_sites", shader.sites, [&](const ReportSite &each) { site(each); });
    writeNotes(json_, kernel.notes);
  }

  void binding(const Binding &binding, DescriptorSlot slot, const Signature &signature) {
    json_.field("name", binding.name);
    json_.field("set", slot.set);
    json_.field("binding", slot.binding);
    json_.field("kind", binding.kind);
    json_.field("role", binding.role);
    json_.field("read", binding.read);
    json_.field("written", binding.written);
    if (binding.role == BindingRole::Parameters)
      json_.field("bytes", binding.bytes);
    if (binding.role == BindingRole::Sampler)
      sampler(binding.sampler);
    if (binding.role != BindingRole::Argument)
      return;
    json_.field("argument", binding.argument);
    if (signature.arguments[binding.argument].kind != ArgumentKind::Image)
      return;
    format(binding.format);
    json_.field("view", binding.view);
    json_.field("multisampled", binding.multisampled);
    if (binding.kind == BindingKind::CombinedImageSampler)
      sampler(binding.sampler);
  }

  void sampler(const Sampler &state) {
    json_.field("sampler", [&] {
      json_.field("filter", state.filter);
      json_.field("edge", state.edge);
      json_.field("compare", state.compare);
    });
  }

  void field(const Field &field) {
    json_.field("name", field.name);
    json_.field("source", field.source);
    if (field.source <= FieldSource::Levels)
      json_.field("argument", field.argument);
    json_.field("index", field.index);
    json_.field("offset", field.offset);
    json_.field("size", field.size);
    json_.field("spilled", field.spilled);
    if (!field.block.empty())
      json_.field("block", field.block);
    if (field.constant)
      json_.field("constant_id", *field.constant);
    if (!field.shape.empty()) {
      json_.field("shape", field.shape);
      json_.field("strides", field.strides);
    }
  }

  void requirements(const Requirements &needs) {
    json_.field("spirv", versionText(needs.spirv));
    json_.objects("capabilities", needs.capabilities, [&](const CapabilityUse &use) {
      json_.field("name", nameOf(use.capability));
      json_.field("line", use.location.line);
    });
    json_.field("extensions", needs.extensions);
    json_.field("signed_zero_inf_nan_preserve", needs.floatControls.signedZeroInfNan);
    json_.field("denorm_preserve", needs.floatControls.denormPreserve);
    json_.field("rounding_mode_rte", needs.floatControls.roundToEven);
    json_.field("robust_image_access2", needs.robustImages);
    json_.field("subgroup_extended_types", needs.subgroupExtendedTypes);
    json_.field("shared_bytes", needs.sharedBytes);
    json_.field("shared_int64_atomics", needs.sharedInt64Atomics);
    json_.field("memory_model_device_scope", needs.deviceScope);
    json_.field("required_subgroup_size", needs.subgroupSize);
    json_.field("full_subgroups", needs.fullSubgroups);
  }

  void site(const ReportSite &site) {
    json_.field("kind", site.kind == ReportKind::Assert ? "assert" : "print");
    json_.field("line", site.location.line);
    json_.field("text", site.text);
    std::vector<std::string> types;
    types.reserve(site.values.size());
    for (ElementType type : site.values)
      types.push_back(toString(type));
    json_.field("values", types);
  }

  void region(const HostRegion &body) {
    json_.field("arguments", body.arguments);
    json_.objects("ops", body.ops, [&](const HostOp &op) {
      json_.field("op", kOpcodes[static_cast<size_t>(op.opcode)]);
      json_.field("line", op.location.line);
      json_.field("type", toString(op.type));
      json_.field("index", op.index);
      if (op.opcode == HostOpcode::Constant)
        json_.values("value", op.constant);
      json_.field("operands", op.operands);
      json_.field("results", op.results);
      if (!op.regions.empty())
        json_.objects("regions", op.regions, [&](const HostRegion &inner) { region(inner); });
    });
    json_.field("yields", body.yields);
  }

  const Program &program_;
  JsonWriter json_;
};

} // namespace

std::string interfaceJson(const Program &program, const Target &target, const Choices &choices) {
  return InterfaceWriter(program).write(target, choices);
}

void writeNotes(JsonWriter &json, const std::vector<Note> &notes) {
  json.objects("notes", notes, [&](const Note &note) {
    json.field("topic", note.topic);
    json.field("line", note.location.line);
    json.field("message", note.message);
  });
}

} // namespace texel
