// One compiled kernel: its SPIR-V, how to bind and launch it, and what the compiler decided.
#pragma once

#include "compiler/core/capabilities/Target.h"
#include "compiler/core/program/DescriptorSlot.h"
#include "compiler/core/program/Language.h"
#include "compiler/core/program/Signature.h"

namespace texel {

enum class BindingKind : uint8_t {
  CombinedImageSampler,
  StorageImage,
  StorageBuffer,
  UniformBuffer,
  SampledImage,
  Sampler,
  /// These two are only in an `untouched` shader.
  UniformTexelBuffer,
  StorageTexelBuffer
};
/// In VkImageViewType's order. Loads see a cube as a 2D array; only sampling sees it as a cube.
enum class ViewType : uint8_t { D1, D2, D3, Cube, D1Array, D2Array, CubeArray };
/// What a binding holds.
enum class BindingRole : uint8_t {
  Argument,
  /// The fields that do not fit in the push constants.
  SpilledFields,
  /// Words that start as zero and come back to the host: see Report.h.
  Report,
  /// A storage buffer of four floats (NaN until written) for each point of the grid, x fastest.
  Probe,
  /// Large tables and allocations, and what a paused invocation needs to go on: see Scratch.h.
  Scratch,
  /// The fields whose `block` is this binding's name.
  Parameters,
  /// A sampler that stands apart from the images that use it.
  Sampler,
};

Spellings spellings(BindingKind);
Spellings spellings(ViewType);
Spellings spellings(BindingRole);

/// Coordinates are normalised; `filter` holds within and between levels; the border is zero.
struct Sampler {
  Filter filter = Filter::Nearest;
  Edge edge = Edge::Clamp;
  std::optional<Compare> compare;
  auto operator<=>(const Sampler &) const = default;
};

/// A descriptor. An argument may have none (it is unused) or several (one for each sampler or view); these
/// are then all images or all buffers. A buffer's range is its contents rounded up to 16 bytes.
struct Binding {
  std::string name;
  BindingRole role = BindingRole::Argument;
  uint32_t argument = 0;
  BindingKind kind = BindingKind::StorageBuffer;
  bool read = false;
  bool written = false;
  // Images, in any mode.
  /// The argument's format, or its `decoded` form where the target cannot fetch the compressed one.
  Format format = Format::Rgba32f;
  ViewType view = ViewType::D2;
  bool multisampled = false;
  Sampler sampler;
  /// Without one it is in set 0, numbered by its place in the list: see `Shader::slotOf`.
  std::optional<DescriptorSlot> slot;
  /// The size of a block of parameters.
  uint32_t bytes = 0;
  /// Its place in the array of descriptors at its slot, which only an `untouched` shader has.
  uint32_t element = 0;
  bool operator==(const Binding &) const = default;
};

enum class FieldSource : uint8_t {
  /// `size` bytes of the parameter's value, from byte `index` on.
  Parameter,
  /// Dimension `index` of the argument's shape.
  Extent,
  /// The argument's count of mip levels.
  Levels,
  /// The grid's size along axis `index` (0 is x).
  Grid,
  /// The first workgroup of this dispatch along axis `index`, which lets a launch go in slices.
  Base,
  /// How many loop iterations one invocation may run in all; 0xFFFFFFFF for no limit.
  LoopBudget,
  /// Which execution of the probed value to keep, from 0; 0xFFFFFFFF for the last.
  ProbeIteration,
};
Spellings spellings(FieldSource);

/// A value that the host writes before a dispatch. All but parameters are 32-bit integers.
struct Field {
  std::string name;
  FieldSource source = FieldSource::Parameter;
  uint32_t argument = 0;
  uint32_t index = 0;
  /// In the push constants, or if `spilled` in the SpilledFields binding. Base is never spilled.
  uint32_t offset = 0;
  uint32_t size = 4;
  bool spilled = false;
  /// If not empty, it is in the Parameters binding of this name instead.
  std::string block;
  /// If there is one, it is this specialisation constant instead, and has no offset.
  std::optional<uint32_t> constant;
  /// If not empty, it is a whole parameter whose lanes form this shape, and `size` spans them all. `strides`
  /// has the bytes between neighbours along each dimension.
  Shape shape;
  std::vector<uint32_t> strides;

  bool isPushed() const { return !spilled && block.empty() && !constant; }
  bool operator==(const Field &) const = default;
};

struct CapabilityUse {
  Capability capability = Capability::Shader;
  /// The first line that needs it.
  SourceLocation location;
  bool operator==(const CapabilityUse &) const = default;
};

/// What a device must offer, and have enabled, to run a shader.
struct Requirements {
  Version spirv;
  std::vector<CapabilityUse> capabilities;
  /// SPIR-V extensions.
  std::vector<std::string> extensions;
  FloatControls floatControls;
  bool robustImages = false;
  bool subgroupExtendedTypes = false;
  uint32_t sharedBytes = 0;
  /// If not 0, the pipeline's requiredSubgroupSize.
  uint32_t subgroupSize = 0;
  /// Whether the pipeline has VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT.
  bool fullSubgroups = false;
  /// Whether it has 64-bit atomics on workgroup memory.
  bool sharedInt64Atomics = false;
  /// Whether the Vulkan memory model must come with device scope, which kernels outside that model use.
  bool deviceScope = false;
  bool operator==(const Requirements &) const = default;
};

enum class ReportKind : uint8_t { Assert, Print, LoopBudget, LoopCut };

/// A place in the source that can write to the Report binding.
struct ReportSite {
  ReportKind kind = ReportKind::Print;
  SourceLocation location;
  /// The assertion's message, or the format.
  std::string text;
  /// The scalars that a format prints.
  std::vector<ElementType> values;
  bool operator==(const ReportSite &) const = default;
};

/// A SPIR-V module with the entry point `main`, and all that is needed to dispatch it.
struct Shader {
  std::vector<uint32_t> spirv;
  std::vector<Binding> bindings;
  std::vector<Field> fields;
  uint32_t pushConstantBytes = 0;
  uint32_t spilledBytes = 0;
  Dim3 workgroup = {1, 1, 1};
  /// The grid points that one invocation computes. A launch takes
  /// ceil(grid / (workgroup × block)) workgroups along each axis.
  Dim3 block = {1, 1, 1};
  Requirements requirements;
  std::vector<ReportSite> sites;
  /// Whether the module lays the workgroup out as one row, as subgroups need, and works out the ids.
  bool flatWorkgroup = false;
  /// The Scratch binding's first words: room for its header, then the constant tables.
  std::vector<uint32_t> scratchStart;
  /// The size of one workgroup's area in it.
  uint64_t scratchBytes = 0;
  /// Whether long loops pause, so that a slice is dispatched again until its report says that none did.
  bool pauses = false;
  /// Whether it is the user's own module (`--lowering direct`), which has no range guards.
  bool untouched = false;
  /// Whether it takes the lengths of buffers from their ranges, which must then be exact to a word.
  bool measuresBuffers = false;

  DescriptorSlot slotOf(size_t binding) const {
    return bindings[binding].slot.value_or(DescriptorSlot{0, static_cast<uint32_t>(binding)});
  }

  /// The module's LocalSize.
  Dim3 localSize() const {
    return flatWorkgroup ? Dim3{workgroup[0] * workgroup[1] * workgroup[2], 1, 1} : workgroup;
  }
  bool operator==(const Shader &) const = default;
};

struct Listing {
  std::string text;
  /// For each line of `text`, the source line that it came from, or 0.
  std::vector<uint32_t> sourceLines;
  /// Why this language cannot express the kernel; `text` is then empty.
  std::string error;
  bool operator==(const Listing &) const = default;
};

/// The IR after a pass that changed it.
struct Stage {
  std::string pass;
  std::string ir;
  /// For each line of `ir`, the source line that it came from, or 0.
  std::vector<uint32_t> sourceLines;
  /// The passes that ran next, and changed nothing.
  std::vector<std::string> idlePasses;
  bool operator==(const Stage &) const = default;
};

enum class NoteTopic : uint8_t { Mode, Capability, Emulation, Schedule, Result, Workaround, Order, Binding };
Spellings spellings(NoteTopic);

/// Something that the compiler decided, and why. `Result` notes say that a flag changed results, and `Order`
/// notes what it costs to keep the order of a sum.
struct Note {
  NoteTopic topic = NoteTopic::Mode;
  SourceLocation location;
  std::string message;
  bool operator==(const Note &) const = default;
};

struct ImageDecision {
  uint32_t argument = 0;
  /// Never Auto.
  ImageMode mode = ImageMode::Fetch;
  std::string reason;
  /// For each mode that may not be asked for by name, why not.
  std::map<ImageMode, std::string> illegal;
  bool operator==(const ImageDecision &) const = default;
};

struct Kernel {
  Signature signature;
  /// What is shown and exported.
  Shader shader;
  /// The same with the requested instruments (loop guards, a probe, the Scratch binding), where it needs any.
  std::optional<Shader> instrumented;
  std::vector<ImageDecision> images;
  /// Why `--workgroup` or `--coarsen` would be refused; empty if it is free.
  std::string workgroupFixed;
  std::string coarsenIllegal;
  std::vector<Note> notes;
  std::map<Language, Listing> listings;
  std::vector<Stage> stages;
  /// Whether it came from the cache, because the edit did not touch it.
  bool reused = false;
  /// The type of the value that `instrumented` probes, if it does.
  std::optional<ElementType> probed;
  /// What to run in place of `instrumented` if the driver cuts its loops.
  std::optional<Shader> pausing;
  /// For a fused kernel, the source's kernel of each launch that it stands for.
  std::vector<std::string> parts;

  const Shader &runnable() const { return instrumented ? *instrumented : shader; }
  bool operator==(const Kernel &) const = default;
};

} // namespace texel
