#include "compiler/driver/Probe.h"

namespace texel {
namespace {

uint32_t lineOf(Location location) { return locate(location).line; }

/// A shader's variable has many values: the last that the line gives it, else the first of all.
bool suitsBetter(Value a, Value b, uint32_t line) {
  uint32_t first = lineOf(a.getLoc());
  uint32_t second = lineOf(b.getLoc());
  if (first != second)
    return first == line || (second != line && first < second);
  Operation *later = a.getDefiningOp();
  Operation *earlier = b.getDefiningOp();
  return later && (!earlier || (later->getBlock() == earlier->getBlock() && earlier->isBeforeInBlock(later)));
}

} // namespace

void markProbe(const Workspace &workspace, ModuleOp module, const Probe &probe) {
  StringRef name = StringRef(probe.value).ltrim('%');
  Value found;
  for (const auto &[value, given] : workspace.names()) {
    if (given != name && given != cat(name, "#0"))
      continue;
    bool here =
        probe.line == 0 || lineOf(value.getLoc()) == probe.line ||
        llvm::any_of(value.getUsers(), [&](Operation *user) { return lineOf(user->getLoc()) == probe.line; });
    if (here && (!found || suitsBetter(value, found, probe.line)))
      found = value;
  }
  if (!found)
    throw Error({locate(module.getLoc()).file, std::max(probe.line, 1U), 1},
                cat("--probe: there is no value %", name, "; name one that a kernel defines"));
  if (!elementTypeOf(found.getType()))
    throw Error(
        locate(found.getLoc()),
        cat("--probe: %", name, " is not a scalar or a vector of 2 to 4; probe a value taken from it"));
  OpBuilder builder(module.getContext());
  builder.setInsertionPointAfterValue(found);
  ProbeOp::create(builder, found.getLoc(), found);
}

} // namespace texel
