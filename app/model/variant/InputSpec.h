// What the user gives a kernel, and how that becomes each argument's contents.
#pragma once

#include "app/model/variant/Sequence.h"
#include "compiler/driver/Compiler.h"

namespace texel {

/// An input that starts with this names a built-in pattern instead of a file: `pattern:picture`.
constexpr std::string_view kPatternPrefix = "pattern:";

/// Each key is an argument's name, or `argN`.
struct InputSpec {
  /// `--in NAME=FILE`
  std::map<std::string, std::string> files;
  /// `--set NAME=VALUE[,VALUE…]`, as typed. One value fills every lane.
  std::map<std::string, std::string> values;
  /// `--size NAME=WxH[xD]`: the extents as typed, x first.
  std::map<std::string, std::vector<uint32_t>> sizes;
  /// `--mips NAME`: an input with one level gets a full chain.
  std::set<std::string> mips;
  /// `--grid`
  std::optional<Dim3> grid;
  bool operator==(const InputSpec &) const = default;
};

/// One flag that sets an input.
struct InputFlag {
  std::string_view name;
  std::string_view value;
  std::string_view help;
  /// Throws Error for a bad value.
  void (*apply)(InputSpec &spec, std::string_view value);
};
std::span<const InputFlag> inputFlags();
std::vector<std::string> toFlags(const InputSpec &spec);

/// Splits `NAME=VALUE`. Throws Error, naming `flag` and the `form` that it takes.
std::pair<std::string, std::string> splitAssignment(std::string_view text, std::string_view flag,
                                                    std::string_view form);
/// The argument that `flag` names. Throws Error, listing the arguments.
uint32_t argumentNamed(const Signature &signature, std::string_view name, std::string_view flag);

/// A parameter's type, as MLIR spells it.
std::string typeOf(const Argument &parameter);
/// A parameter's value from `--set`'s text. Throws Error if it does not suit the type.
Array parseValue(const Argument &parameter, std::string_view text);
/// The text that `parseValue` reads back.
std::string valueToString(const Array &value);

/// What fed parameters receive.
struct Feeds {
  uint32_t frame = 0;
  double seconds = 0;
  /// x, y, and 1 while the button is down.
  std::array<double, 3> mouse = {0, 0, 0};

  /// A frame of a headless run: sixty to the second.
  static Feeds atFrame(uint32_t frame) { return {frame, frame / 60.0}; }
};

/// From `--set`, else its feed, else its default. With none of these: zero if `forgiving`, else Error.
Array parameterValue(const Signature &signature, uint32_t argument, const InputSpec &spec, const Feeds &feeds,
                     bool forgiving);

struct ResolveOptions {
  /// For the studio: an input that is missing or unreadable gets the built-in picture, and names that
  /// the kernel lacks are passed over. What went wrong is in `notes`, as errors, and nothing throws.
  bool forgiving = false;
  /// An image over these limits is refused before it is allocated.
  std::optional<Limits> limits;
  /// The names by which results are asked for.
  std::vector<std::string> outputs;
};

struct ResolvedInputs {
  /// At frame 0. A memref that starts as zero has no `bytes`, which both Runner and runReference accept.
  Inputs inputs;
  std::vector<Diagnostic> notes;
  std::vector<InputSequence> sequences;
};

/// Loads files and works out sizes. An argument that is only read needs an input; one that is also
/// written may start as zero. A dynamic output takes the first input's size, else 512x512.
ResolvedInputs resolveInputs(const Signature &signature, const InputSpec &spec,
                             const ResolveOptions &options = {});

/// The spec that gives without forgiveness what `spec` gives with it.
InputSpec explicitSpec(const Signature &signature, InputSpec spec);

/// What the compiler may know of a run: every shape, and the parameters that `choices` specialise.
std::vector<ArgumentFacts> factsOf(const Signature &signature, const Inputs &inputs, const Choices &choices);
/// The same with no run in view: only what `choices` specialise, which `spec` must then give.
std::vector<ArgumentFacts> specializedFacts(const Signature &signature, const InputSpec &spec,
                                            const Choices &choices);

} // namespace texel
