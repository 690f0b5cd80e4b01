// A compiled file: its kernels, and the host code that launches them.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

// clang-format off
enum class HostOpcode : uint8_t {
  /// results[0] = `constant`.
  Constant,
  /// results[0] = dimension `index` of the memref operands[0].
  Dim,
  /// results[0] = a new zeroed memref, described by `intermediates[index]`; the operands are its
  /// dynamic extents.
  Alloc,
  /// Copies the memref operands[0] to operands[1], which has the same format and shape.
  Copy,
  /// Runs `kernels[index]` on the operands. Three more operands, if there, are the grid's x, y and z
  /// (nothing runs if one is not positive); else the kernel's GridRule gives it.
  Launch,
  /// operands: lower bound, upper bound, step, then the first carried values. The body's arguments
  /// are the counter and the carried values; results are the last carried values.
  For,
  /// Runs regions[0] if operands[0] is not 0, else regions[1]; results are what that yields.
  If,
  /// operands[0] ? operands[1] : operands[2], of any type.
  Select,
  /// Lane `index` of a vector; a vector of the operands.
  Extract, Pack,
  // Lane by lane, as in the arith and math dialects; results have the op's `type`, and round or wrap to it.
  Add, Sub, Mul, DivS, DivU, RemS, RemU, CeilDivS, FloorDivS, MinS, MaxS, MinU, MaxU,
  And, Or, Xor, Shl, ShrS, ShrU, Equal, NotEqual, LessS, LessEqualS, LessU, LessEqualU,
  AddF, SubF, MulF, DivF, MinF, MaxF, PowF, EqualF, LessF, LessEqualF,
  NegF, AbsF, Floor, Ceil, Sqrt, Exp, Exp2, Log, Log2, Sin, Cos,
  /// Converts between any two element types, taking integers as signed or as unsigned.
  ConvertS, ConvertU,
  /// Ends the run with the error `message` if operands[0] is 0.
  Require,
  /// results[0] = level operands[1] of the image operands[0], as a memref; its count of levels.
  Level, Levels,
  /// results[0] = the grid points that a workgroup of `kernels[index]` covers along x, y and z.
  Span,
};
// clang-format on

/// A register holds a memref, or a scalar or vector. Register i starts as argument i.
using Register = uint32_t;

struct HostRegion;

struct HostOp {
  HostOpcode opcode = HostOpcode::Constant;
  SourceLocation location;
  ElementType type;
  uint32_t index = 0;
  Array constant;
  std::vector<Register> operands;
  std::vector<Register> results;
  std::vector<HostRegion> regions;
  std::string message;
};

struct HostRegion {
  std::vector<Register> arguments;
  std::vector<HostOp> ops;
  std::vector<Register> yields;
};

struct Program {
  Signature signature;
  std::vector<Kernel> kernels;
  /// For a single kernel this is one Launch, whose grid `--grid` may replace.
  HostRegion host;
  uint32_t registerCount = 0;
  /// Each `memref.alloc` of the host code.
  std::vector<Argument> intermediates;
  /// Values fixed by `--specialize`, by argument: a parameter's value, or a memref's shape as i64s.
  /// A run with other values needs a new compile.
  std::map<uint32_t, Array> specialized;
  std::vector<Diagnostic> warnings;
  /// Whether it rounds a sum or a product in another order than the source's, as `reassoc` allows.
  bool reorders = false;
  /// The source's intermediates that fusion has done away with.
  std::vector<Argument> fusedAway;
  /// Those of `intermediates` that nobody looks at, which may share memory.
  std::set<uint32_t> unseen;
};

} // namespace texel
