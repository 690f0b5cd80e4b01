// A Program's host code, evaluated for given shapes and parameter values.
#pragma once

#include "compiler/core/program/Program.h"

namespace texel {

/// What a memref holds, without the bytes.
struct Layout {
  bool isImage = false;
  Shape shape;
  /// A buffer's.
  ElementType element;
  // An image's.
  Format format = Format::Rgba32f;
  ImageKind kind = ImageKind::Plain;
  uint32_t levels = 1;

  /// Saturates at INT64_MAX.
  uint64_t bytes() const;
  bool operator==(const Layout &) const = default;
};

Layout layoutOf(const Contents &contents);
Contents zeroContents(const Layout &layout);
/// `640x480 rgba8`, or `256 f32`.
std::string toString(const Layout &layout);

/// A mip level of another resource.
struct LevelOf {
  uint32_t chain = 0;
  uint32_t level = 0;
  auto operator<=>(const LevelOf &) const = default;
};

/// A memref of the run. Allocations of one `memref.alloc` share a resource if their lives do not overlap.
struct PlannedResource {
  std::string name;
  SourceLocation location;
  Layout layout;
  /// Its place in `Signature::arguments`; none for an intermediate.
  std::optional<uint32_t> argument;
  /// Whether a launch or a copy writes it.
  bool written = false;
  /// For a view, which has no contents of its own.
  std::optional<LevelOf> levelOf;
};

/// A memref, by its place in `Plan::resources`, or a parameter's value.
using Operand = std::variant<uint32_t, Array>;

enum class StepKind : uint8_t {
  /// Runs `Program::kernels[kernel]` on the operands, over a grid with no empty axis; or, if the kernel's
  /// GridRule is indirect, over the grid in memory.
  Launch,
  /// Copies operands[0] to operands[1].
  Copy,
  /// Fills operands[0] with zeros.
  Zero,
};

struct Step {
  StepKind kind = StepKind::Launch;
  SourceLocation location;
  uint32_t kernel = 0;
  std::vector<Operand> operands;
  Dim3 grid = {1, 1, 1};

  uint32_t resource(size_t operand) const { return std::get<uint32_t>(operands[operand]); }
};

struct Plan {
  /// The memref arguments in order, then the intermediates, then the views of levels.
  std::vector<PlannedResource> resources;
  std::vector<Step> steps;

  /// The resource that holds this one's contents: its chain, or itself.
  uint32_t ownerOf(uint32_t index) const { return resources[index].levelOf.value_or(LevelOf{index}).chain; }
};

constexpr size_t kMaxPlanSteps = 100'000;
constexpr size_t kMaxHostOperations = 2'000'000;

/// Reads only the layouts of memref inputs. Throws Error, at the line, for inputs that do not suit
/// the program, a bad size, a division by zero, or host code that runs past the caps above.
Plan makePlan(const Program &program, const Inputs &inputs);

/// The error for a `texel.level` of host code that is out of range.
std::string noSuchLevel(const std::string &image, int64_t level, uint32_t levels);

/// The workgroups that cover `grid`.
Dim3 workgroupCount(const Shader &shader, Dim3 grid);

constexpr uint32_t kNoLoopBudget = 0xFFFFFFFF;
constexpr uint32_t kLastIteration = 0xFFFFFFFF;

/// The values of the fields that the plan does not give.
struct FieldSettings {
  uint32_t loopBudget = kNoLoopBudget;
  uint32_t probeIteration = kLastIteration;
};

struct PackedFields {
  Bytes pushConstants;
  Bytes spilled;
  /// By the names of the Parameters bindings.
  std::map<std::string, Bytes> blocks;
  /// Specialisation constants, by their ids.
  std::map<uint32_t, Bytes> constants;
};

/// The fields of a launch whose base is zero.
PackedFields packFields(const Shader &shader, const Plan &plan, const Step &launch,
                        FieldSettings settings = {});
/// Sets the Base fields for a slice that starts at workgroup `base`.
void setBase(const Shader &shader, Dim3 base, Bytes &pushConstants);

} // namespace texel
