// Writes the code that appends a print to the logs of core/program/Printing.h.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// A print of host code.
struct Print {
  Operation *op = nullptr;
  PrintSite site;
  /// A scalar, a vector, or a memref or tensor with a rank; null for a text.
  Value value;
};

/// What the prints of one program need.
struct LogSizes {
  /// The positions that records may fill.
  int64_t capacity = 0;
  /// Each log's. Records that come too late go to the rest, so no store needs a guard.
  int64_t length = 0;
};
/// `runsOnce` says which of the prints run at most once.
LogSizes sizeLogs(ArrayRef<Print> prints, function_ref<bool(Operation *)> runsOnce);

/// The element of each log that the prints need, by name.
std::map<std::string_view, Type> logsFor(ArrayRef<Print> prints);

/// Puts the code before the print's operation. `number` is its site's.
void appendRecord(const Print &print, uint32_t number, const std::map<std::string_view, Value> &logs,
                  int64_t capacity);

} // namespace texel
