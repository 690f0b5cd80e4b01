#include "compiler/host/HostCode.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Lowering.h"

namespace texel {

func::FuncOp hostOf(ModuleOp module) {
  func::FuncOp host;
  module.walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
    host = stateOf<SignatureAttr>(function) ? function : host;
    return WalkResult::skip();
  });
  if (!host)
    throw Error(locate(module.getLoc()), "run texel-select-entry first, which finds the program's entry");
  return host;
}

std::optional<Format> storedFormatOf(Value memref) {
  if (!isImage(memref.getType()))
    return std::nullopt;
  memref = rootOf(memref);
  while (!sourcesOf(memref).empty())
    memref = rootOf(sourcesOf(memref)[0]);
  auto type = cast<MemRefType>(memref.getType());
  auto argument = dyn_cast<BlockArgument>(memref);
  bool isPassedIn = argument && isa<func::FuncOp>(argument.getOwner()->getParentOp());
  std::optional<Format> format = (isPassedIn ? imageOf(argument) : viewOf(type)).getFormat();
  return format ? format : losslessFormat(*elementTypeOf(type.getElementType()));
}

LogicalResult refuseDeviceValue(Operation *user) {
  return user->emitError("only host code can run this, but it depends on a value from memory or on a view, "
                         "and those stay on the "
                         "device; compute sizes and choices from arguments and memref.dim. Only the size of "
                         "a gpu.launch_func may come from memory");
}

bool keepsBytes(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  std::optional<ElementType> element = elementTypeOf(type.getElementType());
  std::optional<Format> stored = storedFormatOf(memref);
  if (!element || !stored)
    return element.has_value();
  const FormatInfo &format = infoOf(*stored);
  bool isPlain = format.numeric == Numeric::Float || format.numeric == Numeric::Unorm || format.isInteger();
  return stored == losslessFormat(*element) ? format.channels == element->lanes
                                            : isPlain && !format.compressed && !format.depth &&
                                                  element->bits == 32 && format.channels <= element->lanes;
}

} // namespace texel
