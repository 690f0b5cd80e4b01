// The dialect's attributes, and the names under which their fields are printed.
#include "compiler/dialect/StructSyntax.h"

#include "mlir/IR/DialectImplementation.h"

namespace texel::syntax {

#define TEXEL_FIELD_NAMES(Struct, names) template <> constexpr std::string_view kFields<Struct> = names;

TEXEL_FIELD_NAMES(SourceLocation, "file line column")
TEXEL_FIELD_NAMES(ElementType, "kind bits lanes")
TEXEL_FIELD_NAMES(Array, "element shape bytes")
TEXEL_FIELD_NAMES(Version, "major minor")
TEXEL_FIELD_NAMES(DescriptorSlot, "set binding")

TEXEL_FIELD_NAMES(Choices,
                  "kernel mode modes target capabilities unsupported workgroup coarsen opt specialize "
                  "uniform stage gather hoist passes lowering formats unchecked relaxed workarounds "
                  "workaround_changes fuse fusions fuse_depth workgroups blocks gpu part layout bindings "
                  "include_folders defines samplers encodings constants")

TEXEL_FIELD_NAMES(SamplerChoice, "filter edge compare")

TEXEL_FIELD_NAMES(Target, "name vulkan spirv capabilities extensions limits formats float_controls "
                          "subgroup_size subgroup_extended_types robust_images processor driver "
                          "subgroup_control shared_int64_atomics")
TEXEL_FIELD_NAMES(Limits,
                  "workgroup_size workgroup_invocations workgroup_count shared_bytes "
                  "push_constant_bytes storage_buffer_bytes uniform_buffer_bytes storage_buffers "
                  "uniform_buffers storage_images sampled_images image_1d image_2d image_3d image_cube "
                  "image_layers min_texel_offset max_texel_offset min_gather_offset max_gather_offset "
                  "sub_texel_bits descriptor_sets")
TEXEL_FIELD_NAMES(FormatFeatures, "sampled linear_filter storage atomic sample_counts")
TEXEL_FIELD_NAMES(FloatControls, "signed_zero_inf_nan denorm_preserve round_to_even independent "
                                 "denorm_independence rounding_independence")
TEXEL_FIELD_NAMES(Driver, "id version")
TEXEL_FIELD_NAMES(SubgroupControl, "min_size max_size max_count required_size full_subgroups")

TEXEL_FIELD_NAMES(RunFacts, "arguments grid_given in_pipeline instruments kept named_elsewhere block")
TEXEL_FIELD_NAMES(ArgumentFacts, "shape value suits_buffer")
TEXEL_FIELD_NAMES(Instruments, "loop_budget cut_loops probe storage_buffers cpu pause_loops may_pause")
TEXEL_FIELD_NAMES(Probe, "value line")

TEXEL_FIELD_NAMES(
    Signature, "name location arguments is_pipeline grid observed workgroup size_rules prints is_runner_main "
               "local_size")
TEXEL_FIELD_NAMES(PrintSite, "kind location text element is_unsigned shape")
TEXEL_FIELD_NAMES(Argument, "name location kind element shape read written image_kind format mips sampled "
                            "previous_of default range color feed aliases role "
                            "encodes fixed lanes_last")
TEXEL_FIELD_NAMES(GridRule, "argument size lane_rank indirect")
TEXEL_FIELD_NAMES(IndirectGrid, "argument fixed")
TEXEL_FIELD_NAMES(SizeRule, "location terms constant exact")
TEXEL_FIELD_NAMES(SizeRule::Term, "argument dimension factor")
TEXEL_FIELD_NAMES(Launch, "grid observed workgroup block local_size")

TEXEL_FIELD_NAMES(Kernel,
                  "signature shader instrumented images workgroup_fixed coarsen_illegal notes listings "
                  "stages reused probed pausing parts")
TEXEL_FIELD_NAMES(Shader, "spirv bindings fields push_constant_bytes spilled_bytes workgroup block "
                          "requirements sites flat_workgroup scratch_start scratch_bytes pauses "
                          "untouched measures_buffers")
TEXEL_FIELD_NAMES(Binding, "name role argument kind read written format view multisampled sampler slot bytes "
                           "element")
TEXEL_FIELD_NAMES(Sampler, "filter edge compare")
TEXEL_FIELD_NAMES(Field, "name source argument index offset size spilled block constant shape strides")
TEXEL_FIELD_NAMES(Requirements, "spirv capabilities extensions float_controls robust_images "
                                "subgroup_extended_types shared_bytes subgroup_size full_subgroups "
                                "shared_int64_atomics device_scope")
TEXEL_FIELD_NAMES(CapabilityUse, "capability location")
TEXEL_FIELD_NAMES(ReportSite, "kind location text values")
TEXEL_FIELD_NAMES(ImageDecision, "argument mode reason illegal")
TEXEL_FIELD_NAMES(Note, "topic location message")
TEXEL_FIELD_NAMES(Listing, "text source_lines error")
TEXEL_FIELD_NAMES(Stage, "pass ir source_lines idle_passes")

} // namespace texel::syntax

namespace texel {

template <class T>
  requires(!syntax::kFields<T>.empty())
llvm::hash_code
hash_value(const T &value) { // NOLINT(readability-identifier-naming): LLVM looks for this name.
  return llvm::hash_value(wire::encode(value));
}

} // namespace texel

#define GET_ATTRDEF_CLASSES
#include "compiler/dialect/TexelAttributes.cpp.inc"

namespace texel {
namespace {

/// A struct brings its own angle brackets.
template <class State> Attribute parseState(AsmParser &parser) {
  std::remove_cvref_t<decltype(State().getValue())> value{};
  bool bare = std::is_enum_v<decltype(value)>;
  if ((bare && parser.parseLess()) || syntax::parse(parser, value) || (bare && parser.parseGreater()))
    return {};
  return State::get(parser.getContext(), std::move(value));
}

template <class T> void printState(AsmPrinter &printer, const T &value) {
  printer << (std::is_enum_v<T> ? "<" : "");
  syntax::print(printer, value);
  printer << (std::is_enum_v<T> ? ">" : "");
}

} // namespace

#define TEXEL_STATE_SYNTAX(State)                                                                            \
  Attribute State::parse(AsmParser &parser, Type) { return parseState<State>(parser); }                      \
  void State::print(AsmPrinter &printer) const { printState(printer, getValue()); }

TEXEL_STATE_SYNTAX(ChoicesAttr)
TEXEL_STATE_SYNTAX(TargetAttr)
TEXEL_STATE_SYNTAX(RunAttr)
TEXEL_STATE_SYNTAX(KernelAttr)
TEXEL_STATE_SYNTAX(NoteAttr)
TEXEL_STATE_SYNTAX(LaunchAttr)
TEXEL_STATE_SYNTAX(SignatureAttr)
TEXEL_STATE_SYNTAX(PrintAttr)
TEXEL_STATE_SYNTAX(FieldAttr)
TEXEL_STATE_SYNTAX(RoleAttr)
TEXEL_STATE_SYNTAX(MemoryAttr)

void TexelDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "compiler/dialect/TexelAttributes.cpp.inc"
      >();
}

Launch Launch::of(func::FuncOp kernel) {
  auto state = stateOf<LaunchAttr>(kernel);
  return state ? state.getValue() : Launch{};
}

void Launch::attachTo(func::FuncOp kernel) const { setState<LaunchAttr>(kernel, *this); }

} // namespace texel
