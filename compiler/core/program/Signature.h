// What a kernel or a pipeline takes, whatever the lowering.
#pragma once

#include "compiler/core/pixels/Image.h"
#include "compiler/core/support/Diagnostic.h"

namespace texel {

enum class ArgumentKind : uint8_t { Image, Buffer, Parameter };
/// `texel.feed`: seconds (frame / 60 when headless), the frame's number, or the pointer in pixels
/// (x, y, and in a third lane 1 while the button is down).
enum class Feed : uint8_t { None, Time, Frame, Mouse };
/// Who makes an argument's memory: the caller; or the program, for a value that it returns or a log of what
/// it prints (Printing.h). The program's come last, and their Inputs are empty.
enum class ArgumentRole : uint8_t { Passed, Result, Log };
enum class PrintKind : uint8_t { Text, Value, Memref, MemrefShape };

Spellings spellings(ArgumentKind);
Spellings spellings(Feed);
Spellings spellings(ArgumentRole);
Spellings spellings(PrintKind);

struct Argument {
  /// As typed, without `%`.
  std::string name;
  SourceLocation location;
  ArgumentKind kind = ArgumentKind::Parameter;
  ElementType element;
  /// May hold kDynamic. A parameter has one only if it is a matrix or an array, whose `element` is a scalar.
  Shape shape;
  /// Whether its contents can reach a result. In a pipeline: before any pass has written it.
  bool read = false;
  bool written = false;

  // Images.
  ImageKind imageKind = ImageKind::Plain;
  Format format = Format::Rgba32f;
  /// `texel.mips`: it has a full chain, which is generated for an input with one level.
  bool mips = false;
  /// Whether the hardware may filter it, which widens the tolerance of results.
  bool sampled = false;

  /// `texel.previous = "dst"`: holds what that argument held after the frame before. In frame 0 it
  /// holds its input, or zero.
  std::optional<uint32_t> previousOf;

  // Parameters.
  /// `texel.default`
  std::optional<Array> defaultValue;
  /// `texel.range`
  std::optional<std::array<double, 2>> range;
  /// `texel.color`: a vector of 3 or 4 floats gets a colour picker.
  bool color = false;
  Feed feed = Feed::None;

  /// Its other names, in the kernels that a host function beside a `gpu.module` passes it to.
  std::vector<std::string> aliases;

  ArgumentRole role = ArgumentRole::Passed;

  /// `texel.encodes`: its elements are the blocks of a picture in this compressed format.
  std::optional<Format> encodes;
  /// `texel.fixed`: a parameter that sizes an array or the workgroup, so its default is built in.
  bool fixed = false;
  /// `texel.lanes`: to the grid and to `--size`, a buffer's last dimension is the lanes of one element.
  bool lanesLast = false;

  bool operator==(const Argument &) const = default;
};

/// A grid that an earlier launch leaves in a buffer of 32-bit words: a VkDispatchIndirectCommand, and then
/// the grid's x, y and z.
struct IndirectGrid {
  static constexpr uint32_t kGridWord = 3;
  static constexpr uint32_t kWords = 6;

  /// The kernel's argument that is that buffer.
  uint32_t argument = 0;
  /// The extents that are constant; 0 for the others.
  Dim3 fixed = {0, 0, 0};

  /// Whether the dispatch lays a long row of workgroups out along z, to stay within any device's limit.
  bool folds() const { return fixed[0] == 0 && fixed[2] == 1; }
  bool operator==(const IndirectGrid &) const = default;
};

/// Where a kernel's grid comes from when `--grid` gives none.
struct GridRule {
  /// One invocation for each element of this argument...
  std::optional<uint32_t> argument;
  /// ...or this many. With neither, the launch must give the grid.
  std::optional<Dim3> size;
  /// How many of that argument's last dimensions are the lanes of one element, as in a buffer of
  /// `vector<8xf32>`.
  uint32_t laneRank = 0;
  /// In place of `argument` and `size`.
  std::optional<IndirectGrid> indirect;

  /// The grid, for that argument's shape.
  Dim3 over(const Shape &shape) const { return extentOf({shape.begin(), shape.end() - laneRank}); }
  bool operator==(const GridRule &) const = default;
};

/// What an operation asks of the arguments' sizes: `constant` plus the terms is 0, or if not `exact` at least
/// 0.
struct SizeRule {
  /// `factor` times an extent.
  struct Term {
    uint32_t argument = 0;
    uint32_t dimension = 0;
    int64_t factor = 0;
    bool operator==(const Term &) const = default;
  };
  SourceLocation location;
  std::vector<Term> terms;
  int64_t constant = 0;
  bool exact = true;
  bool operator==(const SizeRule &) const = default;
};

/// A `vector.print` of host code, or a call to one of upstream's printing helpers.
struct PrintSite {
  PrintKind kind = PrintKind::Text;
  SourceLocation location;
  /// What follows a value, or stands before a memref.
  std::string text;
  /// A scalar type.
  ElementType element;
  bool isUnsigned = false;
  /// A vector's or a memref's; the log has the latter's extents.
  Shape shape;
  bool operator==(const PrintSite &) const = default;
};

struct Signature {
  std::string name;
  SourceLocation location;
  std::vector<Argument> arguments;
  /// Whether it is host code that launches kernels: a `texel.pipeline`, or whole-image loops.
  bool isPipeline = false;
  /// The rest is a kernel's alone.
  GridRule grid;
  bool observesWorkgroup = false;
  /// The size that the source fixes, or the default where it observes its workgroup.
  std::optional<Dim3> workgroup;

  /// Host code's alone. They give the sizes of outputs that nothing else gives.
  std::vector<SizeRule> sizeRules;
  std::vector<PrintSite> prints;
  /// Whether it is a `main` that takes nothing, and launches the kernels of a `gpu.module`.
  bool isRunnerMain = false;

  /// With `texel.shader`, the workgroup that the source states: any grid is rounded up to a multiple of it.
  std::optional<Dim3> localSize;

  Dim3 rounded(Dim3 size) const {
    for (size_t axis = 0; localSize && axis < 3; ++axis)
      size[axis] = (size[axis] + (*localSize)[axis] - 1) / (*localSize)[axis] * (*localSize)[axis];
    return size;
  }

  bool operator==(const Signature &) const = default;
};

/// The argument called `name` or `argN`.
std::optional<uint32_t> findArgument(const Signature &signature, std::string_view name);

/// What a run starts from: each argument's contents, in order. Outputs are given too, as zeros.
struct Inputs {
  std::vector<Contents> arguments;
  /// `--grid`
  std::optional<Dim3> grid;
};

} // namespace texel
