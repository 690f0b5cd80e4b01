// Changes the width of four lanes one by one. It is done in the converter, where no folding follows.
#include "compiler/passes/spirv/SpirvWriter.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

/// Narrow vectors that the target can only store cannot be taken apart.
bool canSplit(const Target &target, Type vector) {
  Type lane = getElementTypeOrSelf(vector);
  return lane.getIntOrFloatBitWidth() >= 32 || target.has(lane.isF16()        ? Capability::Float16
                                                          : lane.isInteger(8) ? Capability::Int8
                                                                              : Capability::Int16);
}

} // namespace

Value convertByLanes(SpirvWriter &writer, StringRef name, Value vector, Type type, bool noContraction) {
  const Target &target = writer.lowering().target;
  if (lanesOf(type) != 4 || !canSplit(target, vector.getType()) || !canSplit(target, type) ||
      !worksAround(writer.lowering(), Workaround::TexelConversion, writer.getLoc()))
    return {};
  writer.use(vector.getType(), true);
  writer.use(type, true);
  SmallVector<Value> lanes;
  for (int32_t i = 0; i < lanesOf(type); ++i) {
    Value lane = writer.op("CompositeExtract", getElementTypeOrSelf(vector), vector,
                           {{"indices", writer.getI32ArrayAttr(i)}});
    lanes.push_back(writer.op(name, getElementTypeOrSelf(type), lane));
    if (noContraction)
      lanes.back().getDefiningOp()->setAttr("no_contraction", writer.getUnitAttr());
  }
  return writer.op("CompositeConstruct", type, lanes);
}

} // namespace texel
