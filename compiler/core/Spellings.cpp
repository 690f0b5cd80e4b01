// The names of the core enumerations, as sources, flags and JSON spell them.
#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Kernel.h"

namespace texel {

#define TEXEL_SPELL(Enum, ...)                                                                               \
  Spellings spellings(Enum) {                                                                                \
    static constexpr std::string_view names[] = {__VA_ARGS__};                                               \
    return names;                                                                                            \
  }

TEXEL_SPELL(ImageKind, "plain", "array", "cube", "cube_array", "multisample")
TEXEL_SPELL(ImageMode, "auto", "fetch", "read", "buffer")
TEXEL_SPELL(Edge, "zero", "clamp", "wrap", "mirror")
TEXEL_SPELL(Filter, "nearest", "linear")
TEXEL_SPELL(Compare, "never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal",
            "always")
TEXEL_SPELL(Unsupported, "emulate", "error")
TEXEL_SPELL(OptLevel, "none", "speed", "size")
TEXEL_SPELL(CodeLayout, "readable", "exact")
TEXEL_SPELL(LoweringKind, "texel", "stock", "direct")
TEXEL_SPELL(Switch, "auto", "on", "off")
TEXEL_SPELL(WorkaroundSet, "auto", "all", "none")
TEXEL_SPELL(ArgumentKind, "image", "buffer", "parameter")
TEXEL_SPELL(Feed, "none", "time", "frame", "mouse")
TEXEL_SPELL(ArgumentRole, "passed", "result", "log")
TEXEL_SPELL(PrintKind, "text", "value", "memref", "memref_shape")
TEXEL_SPELL(BindingKind, "combined_image_sampler", "storage_image", "storage_buffer", "uniform_buffer",
            "sampled_image", "sampler", "uniform_texel_buffer", "storage_texel_buffer")
TEXEL_SPELL(ViewType, "1d", "2d", "3d", "cube", "1d_array", "2d_array", "cube_array")
TEXEL_SPELL(BindingRole, "argument", "spilled_fields", "report", "probe", "scratch", "parameters", "sampler")
TEXEL_SPELL(FieldSource, "parameter", "extent", "levels", "grid", "base", "loop_budget", "probe_iteration")
TEXEL_SPELL(NoteTopic, "mode", "capability", "emulation", "schedule", "result", "workaround", "order",
            "binding")

} // namespace texel
