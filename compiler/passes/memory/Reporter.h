// Writes records to the Report binding, whose layout compiler/core/program/Report.h gives.
#pragma once

#include "compiler/core/program/Report.h"
#include "compiler/passes/Launch.h"

namespace texel {

/// Adds a site to the shader's list, and returns its index.
uint32_t addSite(Lowering &lowering, ReportKind kind, Location location, std::string text = {},
                 std::vector<ElementType> values = {});

/// Emits one record of `site`, an i32, with the words of its values. A failure is also flagged in the header.
void emitRecord(Emitter &emit, func::FuncOp kernel, Value site, ValueRange words, bool failure);

/// The buffer of a role, added to the kernel's arguments if it is not yet there.
Value bufferOf(func::FuncOp kernel, BindingRole role, Type type);

// These are for the passes after texel-flatten.

MemRefType wordsType(func::FuncOp kernel, int64_t count, Space space);
Value flatReport(func::FuncOp kernel);
/// Raises a word of the report's header to at least `value`, an i32.
void raiseReportWord(Emitter &emit, func::FuncOp kernel, uint32_t word, Value value);

} // namespace texel
