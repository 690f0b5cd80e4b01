// A source as the reference runs it: flat lists of instructions over registers, with helpers inlined.
#pragma once

#include "compiler/core/program/Signature.h"
#include "compiler/reference/machine/Lanes.h"

namespace texel::reference {

/// Names a Datum, or a view of a memref.
using Register = uint32_t;
constexpr Register kNone = 0xFFFFFFFF;

/// Which lanes of a value are poison, and where that began. It is reported when it decides something.
struct Poison {
  uint32_t site = 0;
  Fault fault = Fault::None;
  uint8_t lanes = 0;

  /// Takes on `other` in the lanes of `mask`.
  void add(Poison other, unsigned mask) {
    if (mask != 0)
      *this = {other.site, other.fault, static_cast<uint8_t>(lanes | mask)};
  }
};

/// A scalar or a vector.
struct Datum {
  std::array<uint64_t, 4> lanes{};
  Poison poison;

  int32_t index() const { return static_cast<int32_t>(lanes[0]); }
};

// clang-format off
/// `a`, `b` and `c` are an instruction's inputs.
enum class Opcode : uint8_t {
  /// `function` of a, b and c, lane by lane.
  Lanes,
  Move, MoveView,
  /// a ? b : c, lane by lane.
  Select,
  /// Each lane is a pair of `list`: a register and its lane.
  Permute,
  /// The register of `list` that a counts to, or the last.
  Pick,
  /// What a comes back as from an image of the format `number`.
  Quantize,

  /// To `number`: always; if a is 0.
  Jump, JumpUnless,
  /// Counts `result` from a to b by c, unsigned if the mode is 1. The first jumps to `number` if there is no
  /// iteration, the second if there is another.
  LoopStart, LoopNext,
  /// Counts an iteration of another kind of loop.
  Tick,
  Stop,

  /// The Builtin that the mode names, along axis `number`.
  Builtin,

  /// From view a at the indices in `list`, at level b if there is one; of b to there. Mode 1 is atomic.
  Load, Store,
  /// From view a to view b.
  Copy,
  /// Dimension b of view a, at level c if there is one; its count of levels.
  Dim, Levels,
  /// Memory as `memrefs[number]` describes it; `list` holds its extents.
  Allocate,
  /// Views of a, with the settings of `memrefs[number]`. For each dimension of a, `list` holds: offset, size and
  /// stride, then kNone if it is dropped; its source in the permutation. Reshape's are the new extents.
  Cast, Subview, Transpose, Reshape,
  /// A view of level b of a.
  Level,
  /// A view of what a starts from: `list` holds the offset, then each dimension's size and stride.
  Reinterpret,
  /// A view of a's bytes from b on, as the elements of `memrefs[number]`; `list` holds its extents.
  Pun,
  /// Where view a starts in what it starts from; its stride along dimension `number`.
  Offset, Stride,
  /// The variable `memrefs[number]`, which all launches share.
  Global,
  /// `lookups[number]` in view a.
  Sample, Gather,

  /// These wait for the workgroup. Publish lets Peek read the a of invocation `a`; First is the first one's a.
  Barrier, AllReduce, Publish, First,
  /// These wait for the subgroup. A reduction's `list` is its cluster's size (or 0) and stride. A shuffle moves
  /// a by offset b within width c, and sets `list[0]` if that is valid. A broadcast is of lane b, or the first.
  /// A scan is exclusive if it has b, the first lane's result.
  SubgroupReduce, Shuffle, Broadcast, SubgroupScan,
  Peek,

  /// Unless a; of `list`. Their text is `prints[number]`.
  Assert, Print,
  /// Gives the trace a step with the value a.
  Record,

  /// Runs `routines[number]` on `list`. Six more, if there, are its blocks and threads. Its `parameterLanes` are
  /// the registers from a on.
  Launch,
  /// Host code's own parallel loops: a pass starts (with mode 1, its iterations may race); the invocation of the
  /// counters a, b and c starts; the pass ends.
  BeginPass, BeginPoint, EndPass,
};
// clang-format on

enum class Builtin : uint8_t {
  GlobalId,
  ThreadId,
  BlockId,
  BlockDim,
  GridDim,
  LaneId,
  SubgroupId,
  SubgroupSize,
  SubgroupCount,
  LocalIndex,
  GroupInvocations,
};

enum class ShuffleMode : uint8_t { Xor, Up, Down, Index, Rotate };

/// How far a device's result may be from the ideal one, given the first two operands and that result.
using ErrorBound = double (*)(double a, double b, double result);

struct Instruction {
  Opcode opcode = Opcode::Stop;
  LaneRule rule;
  Register result = kNone;
  Register a = kNone;
  Register b = kNone;
  Register c = kNone;
  uint32_t number = 0;
  /// Its place in `Code::sites`.
  uint32_t site = 0;
  LaneFunction function = nullptr;
  std::vector<Register> list;
  /// Null where the function is exact: see Latitude.h.
  ErrorBound bound = nullptr;
  /// Not 0 for a step of a sum whose order is free: see Sums.h.
  uint32_t sum = 0;
};

/// An operation of the source.
struct Site {
  SourceLocation location;
  /// Its name; for a Record, the value's.
  std::string name;
};

enum class Storage : uint8_t { Device, Workgroup, Private, Constant };

/// What a memref's type says of how it is read.
struct ViewSettings {
  std::optional<Edge> edge;
  Filter filter = Filter::Linear;
  ImageKind kind = ImageKind::Plain;
};

/// A memref's type, and for an allocation what it holds.
struct MemrefInfo {
  std::string name;
  ElementType element;
  Shape shape;
  ViewSettings settings;
  Storage storage = Storage::Device;
  /// An allocated image's.
  std::optional<Format> format;
  /// A table's or a variable's first contents.
  Bytes bytes;
  /// Whether an allocated image has a full chain of levels.
  bool mips = false;
};

/// The operands of `texel.sample` or `texel.gather`.
struct Lookup {
  Register coordinate = kNone;
  Register layer = kNone;
  Register reference = kNone;
  Register offset = kNone;
  Register lod = kNone;
  Register gradX = kNone;
  Register gradY = kNone;
  Register bias = kNone;
  Register minLod = kNone;
  std::optional<Compare> compare;
  uint32_t component = 0;
  std::vector<int32_t> offsets;
};

struct PrintFormat {
  std::string text;
  std::vector<ElementType> types;
};

/// A loop around an instruction that waits. The second lane of its counter is the iteration.
struct EnclosingLoop {
  uint32_t start = 0;
  Register counter = kNone;
};

/// A kernel, or host code. Register i starts as argument i.
struct Routine {
  Signature signature;
  std::vector<Instruction> instructions;
  /// What the registers start as, which gives the constants.
  std::vector<Datum> registers;
  /// The lanes of all parameters that are matrices or arrays, in order.
  std::vector<Register> parameterLanes;
  /// By argument.
  std::vector<ViewSettings> argumentViews;
  /// Constant tables and workgroup memory: the register that views each, and its place in `Code::memrefs`.
  std::vector<std::pair<Register, uint32_t>> fixedMemory;
  /// For each instruction that waits, outermost first; by the instruction's `number`.
  std::vector<std::vector<EnclosingLoop>> waits;
  /// Whether an atomic may touch an argument.
  bool hasAtomics = false;
};

struct Code {
  /// The entry is the first.
  std::vector<Routine> routines;
  std::vector<Site> sites;
  std::vector<MemrefInfo> memrefs;
  std::vector<Lookup> lookups;
  std::vector<PrintFormat> prints;
};

} // namespace texel::reference
