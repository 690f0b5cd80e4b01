// What a change of choices or text does to the code, the pixels and the time.
#pragma once

#include "app/model/compare/Slack.h"
#include "app/model/machine/MachineCode.h"
#include "app/model/variant/Player.h"
#include "viewer/image/Compare.h"

namespace texel {

struct OutputComparison {
  std::string name;
  /// Its place in A's arguments.
  uint32_t argument = 0;
  Comparison comparison;
  /// Its counterpart in B's, unless the comparison is a mismatch.
  uint32_t argumentB = 0;
};

/// Compares each argument that A writes with B's of the same name, else of the same place.
std::vector<OutputComparison> compareOutputs(const Signature &signatureA, const std::vector<Contents> &a,
                                             const Signature &signatureB, const std::vector<Contents> &b,
                                             const CompareOptions &options,
                                             const std::map<uint32_t, std::vector<uint8_t>> &covered = {});
bool allSame(const std::vector<OutputComparison> &outputs);

/// Four significant digits.
std::string briefly(double number);
/// `1.5 MiB`
std::string describeBytes(uint64_t bytes);
/// `1.25 ms ± 0.03`
std::string summarize(const Timing &timing);
/// `0 of 262144 pixels differ`, then the largest error and the PSNR if any are not equal.
std::string summarize(const Comparison &comparison, const Argument &argument);

/// A variant's flags, or "the defaults".
std::string describeChoices(const Choices &choices);
/// Which side is faster, or that their spreads overlap.
std::string compareTimes(const Timing &a, const Timing &b);
/// `3 -> 1`, or `3 on both sides`.
std::string describeShift(const std::string &a, const std::string &b);

struct DiffSide {
  Variant variant;
  Program program;
  /// As `outputsOf` gives them.
  std::vector<Contents> outputs;
  Timing timing;
};

struct VariantDiff {
  DiffSide a;
  DiffSide b;
  SourceMap sources;
  /// In SPIR-V, GLSL and the other languages that were asked for.
  std::map<Language, CodeComparison> code;
  std::optional<MachineDiff> machine;
  std::vector<Explanation> explanations;
  ModuleDiff modules;
  std::vector<OutputComparison> outputs;
  /// From loading the inputs.
  std::vector<Diagnostic> notes;
  /// Both sides' `cautionsOf`.
  std::vector<Diagnostic> cautions;
  /// The frame that the outputs are of: the last that differs, else the last of all.
  uint32_t frame = 0;
  std::optional<uint32_t> firstDifferingFrame;
};

/// `frame 7; the first to differ is frame 3`
std::string describeFrames(const VariantDiff &diff);

/// A row of a report's table.
struct Figure {
  std::string label;
  std::string text;
};
/// The capabilities, instructions, launches, bytes moved and times.
std::vector<Figure> figuresOf(const VariantDiff &diff, std::string_view deviceName);

/// The IR after each pass that changed it on either side, where the two differ.
std::vector<CodeComparison> comparePasses(const VariantDiff &diff);

struct DiffOptions {
  std::optional<double> tolerance;
  uint32_t frames = 1;
  std::set<Language> languages;
  /// Whether the programs keep the IR after each pass.
  bool stages = false;
  /// Whether machine code is compared even if neither side names a GPU.
  bool machineCode = false;
  /// A's parameters, where they are not B's.
  std::optional<std::map<std::string, std::string>> valuesA;
};

/// Each side feeds on its own frames, as it would in a run. The code and the times are the last frame's.
VariantDiff diffVariants(const Workbench &bench, const Variant &a, const Variant &b, const InputSpec &spec,
                         DiffOptions options = {});

} // namespace texel
