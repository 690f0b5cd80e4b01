// The user's lowering choices, and their spelling as flags.
#pragma once

#include "compiler/core/capabilities/Target.h"
#include "compiler/core/pixels/Image.h"
#include "compiler/core/program/DescriptorSlot.h"

namespace texel {

enum class Unsupported : uint8_t { Emulate, Error };
enum class OptLevel : uint8_t { None, Speed, Size };
enum class LoweringKind : uint8_t { Texel, Stock, Direct };
/// An optimisation that the cost model decides unless the user does.
enum class Switch : uint8_t { Auto, On, Off };
/// The work-arounds that are on before any is named: those that the target's driver needs, all, or none.
enum class WorkaroundSet : uint8_t { Auto, All, None };
/// How GLSL, HLSL and MSL are laid out: like the source, or instruction by instruction as the SPIR-V is.
enum class CodeLayout : uint8_t { Readable, Exact };
/// Workarounds.h lists them.
enum class Workaround : uint8_t;

Spellings spellings(Unsupported);
Spellings spellings(OptLevel);
Spellings spellings(LoweringKind);
Spellings spellings(Switch);
Spellings spellings(WorkaroundSet);
Spellings spellings(Workaround);
Spellings spellings(CodeLayout);

/// How a shader's sampler differs from the default, which is linear and clamps.
struct SamplerChoice {
  std::optional<Filter> filter;
  std::optional<Edge> edge;
  std::optional<Compare> compare;
  bool operator==(const SamplerChoice &) const = default;
};

/// A NAME is an argument's name, `argN`, or either behind `KERNEL.`.
struct Choices {
  /// `--kernel NAME`
  std::string kernel;
  /// `--mode M`: every image for which M is legal.
  std::optional<ImageMode> mode;
  /// `--mode NAME=M`
  std::map<std::string, ImageMode> modes;
  /// `--target T`; empty for the command's default.
  std::string target;
  /// `--cap=+A,-B`
  std::map<Capability, bool> capabilities;
  /// `--unsupported`
  Unsupported unsupported = Unsupported::Emulate;
  /// `--workgroup XxY[xZ]`
  std::optional<Dim3> workgroup;
  /// `--coarsen XxY`; z is 1.
  std::optional<Dim3> coarsen;
  /// `--opt`
  OptLevel opt = OptLevel::Speed;
  /// `--specialize NAME`: a parameter's value, or a memref's size, becomes a constant.
  std::set<std::string> specialize;
  /// `--uniform NAME`: a read-only buffer is bound as a uniform buffer.
  std::set<std::string> uniform;
  /// `--stage`: a stencil's window goes through workgroup memory.
  Switch stage = Switch::Auto;
  /// `--gather`: neighbouring one-channel fetches become gathers.
  Switch gather = Switch::Auto;
  /// `--hoist`: blocks in the interior run a copy of the kernel that has no range guards.
  Switch hoist = Switch::Auto;
  /// `--passes 'PIPELINE'`: upstream passes that run on the source first.
  std::string passes;
  /// `--lowering`
  LoweringKind lowering = LoweringKind::Texel;

  // These three change results.
  /// `--format NAME=F`
  std::map<std::string, Format> formats;
  /// `--unchecked`
  bool unchecked = false;
  /// `--relaxed`
  bool relaxed = false;

  /// `--workarounds auto|all|none`
  WorkaroundSet workarounds = WorkaroundSet::Auto;
  /// `--workarounds +NAME,-NAME`
  std::map<Workaround, bool> workaroundChanges;

  /// `--fuse`; nothing for the command's default, which is `auto` for a run and `off` for the compiler alone.
  std::optional<Switch> fuse;
  /// `--fuse KERNEL=S`: whether that kernel is computed inside the kernels that read its results.
  std::map<std::string, Switch> fusions;
  /// `--fuse-depth N`: the most launches of the source that become one.
  std::optional<uint32_t> fuseDepth;
  /// `--workgroup KERNEL=XxY` and `--coarsen KERNEL=XxY`, which beat the flags for all kernels.
  std::map<std::string, Dim3> workgroups;
  std::map<std::string, Dim3> blocks;
  /// `--gpu NAME`: whose machine code is shown; empty for the present device's.
  std::string gpu;

  /// `--module N`: one of the parts between `// -----` lines, from 1; 0 for the whole file.
  uint32_t part = 0;

  /// `--layout`
  CodeLayout layout = CodeLayout::Readable;

  /// `--binding NAME=SET:BINDING`. A NAME may also be a block's, `parameters`, or an image's with `.sampler`.
  std::map<std::string, DescriptorSlot> bindings;

  /// `-I FOLDER`
  std::vector<std::string> includeFolders;
  /// `-D NAME[=VALUE]`
  std::map<std::string, std::string> defines;
  /// `--sampler [NAME=]FILTER,EDGE`; the empty name stands for all of a shader's samplers.
  std::map<std::string, SamplerChoice> samplers;
  /// `--encodes NAME=F`, which beats `texel.encodes`.
  std::map<std::string, Format> encodings;
  /// What `--set` gives a shader's parameters that are `fixed`, as typed. It has no flag of its own.
  std::map<std::string, std::string> constants;

  bool operator==(const Choices &) const = default;
};

/// Whether the program may have other kernels and launches than the source's.
inline bool mayAddStages(const Choices &choices) { return choices.fuse.value_or(Switch::Off) != Switch::Off; }
/// The choices with `workgroup` and `coarsen` as they apply to one kernel.
Choices choicesForKernel(Choices choices, const std::string &kernel);

/// One flag that sets a choice.
struct ChoiceFlag {
  /// With its dashes.
  std::string_view name;
  /// What follows it in the help; empty if nothing does.
  std::string_view value;
  std::string_view help;
  /// Throws Error for a bad value, listing the good ones.
  void (*apply)(Choices &choices, std::string_view value);
};
std::span<const ChoiceFlag> choiceFlags();

/// `base` with the flags of a line such as `--mode src=read --cap=+Int8` applied. Quotes group words.
Choices parseChoices(std::string_view flags, Choices base = {});
/// The flags that differ from the defaults, one word each; `parseChoices` reads them back.
std::vector<std::string> toFlags(const Choices &choices);
/// A sentence for each flag in use that changes results.
std::vector<std::string> resultChanges(const Choices &choices);

/// `XxY[xZ]`, or `X`. Throws Error, naming `flag`.
Dim3 parseDim3(std::string_view text, std::string_view flag);
/// `16x8`, or `4x4x4` where z is not 1.
std::string toString(Dim3 size);

} // namespace texel
