// The code that gets round drivers' faults. compiler/core/choices/Workarounds.cpp is the table of them, and
// reproducers/ has a kernel for each row. Most are passes; other passes call the rest where they meet the
// fault.
#pragma once

#include "compiler/core/choices/Workarounds.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/types/Formula.h"

namespace texel {

class SpirvWriter;

/// To be asked where the code would meet the fault. It notes on the line that the work-around is used, or
/// that it is off though the target's driver needs it.
bool worksAround(Lowering &lowering, Workaround workaround, Location location);

// Each of these gives what replaces an operation, or nothing if it stays.

/// For texel-expand-maths, which expands the result in turn.
Terms workAroundMaths(Formula &emit, Operation *op, Lowering &lowering);
/// Arithmetic on i8 and i16, and on i64, in 32-bit words.
Terms narrowInWords(Formula &emit, Operation *op, Lowering &lowering);
Terms wideInWords(Formula &emit, Operation *op, Lowering &lowering);
/// For the converter: the change of width `name` of a vector, lane by lane.
Value convertByLanes(SpirvWriter &writer, StringRef name, Value vector, Type type, bool noContraction);

/// For texel-lower-images: what to give an image store, so that the image holds `channels`.
Term storableChannels(Term channels, const FormatInfo &format, Lowering &lowering);

// These edit the kernel.

/// Hides from the driver where integers come from, wherever it would draw a wrong conclusion.
void hideOrigins(func::FuncOp kernel, Lowering &lowering);
/// Gives GLSL's exponentials, logarithms and tanh their values at the edges of their ranges.
void mendFunctionEdges(func::FuncOp kernel, Lowering &lowering);

/// How a minimum, a maximum or a comparison orders integers.
std::optional<Sign> orderOf(Operation *op);

} // namespace texel
