// texel-infer-formats: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Lowering.h"

namespace texel {
namespace {

LogicalResult checkAgreement(Value image) {
  std::optional<Format> format = storedFormatOf(image);
  for (Value source : sourcesOf(image))
    if (std::optional<Format> other = storedFormatOf(source); format && other && other != format)
      return emitError(image.getLoc()) << "this stands for images of both " << nameOf(*other) << " and "
                                       << nameOf(*format) << "; give them one format";
  return success();
}

} // namespace

LogicalResult inferFormats(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  for (Operation *op : collect<Operation *>(host))
    for (Value result : op->getResults())
      if (isImage(result.getType()) && failed(checkAgreement(result)))
        return failure();
  for (DispatchOp launch : collect<DispatchOp>(host)) {
    SmallVector<Attribute> formats;
    for (Value argument : launch.getArguments())
      formats.push_back(ImageAttr::get(module.getContext(), ImageMode::Auto, storedFormatOf(argument),
                                       std::nullopt, ImageKind::Plain, std::nullopt));
    launch.setFormatsAttr(ArrayAttr::get(module.getContext(), formats));
  }
  return success();
}

} // namespace texel
