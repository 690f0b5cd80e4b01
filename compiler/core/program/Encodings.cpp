#include "compiler/core/program/Encodings.h"

namespace texel {

std::optional<std::string> needToEncode(const Argument &memref, Format format) {
  uint32_t bytes = infoOf(format).bytes;
  if (!infoOf(format).compressed)
    return R"(the name of a compressed format, such as "bc1")";
  bool isImage = memref.kind == ArgumentKind::Image;
  uint32_t held = isImage ? infoOf(memref.format).bytes : memref.element.bytes();
  size_t rank = memref.shape.size();
  bool isFlat = !isImage && rank == 1 && bytes % held == 0;
  if (memref.written && !memref.element.isFloat() && (isFlat || (held == bytes && (rank == 2 || rank == 3))))
    return std::nullopt;
  return cat("an output of rank 2 or 3 with one block in each element, as vector<", bytes / 4,
             "xi32>, or a flat buffer of integers");
}

void applyEncodings(Signature &signature, const std::map<std::string, Format> &encodings) {
  for (const auto &[name, format] : encodings) {
    std::optional<uint32_t> index = findArgument(signature, name);
    if (!index)
      throw Error(signature.location, cat("--encodes: @", signature.name, " has no argument '", name, "'"));
    Argument &memref = signature.arguments[*index];
    if (std::optional<std::string> need = needToEncode(memref, format))
      throw Error(memref.location, cat("--encodes ", name, "=", format, " needs ", *need));
    memref.encodes = format;
  }
}

std::optional<uint32_t> compressedInput(const Signature &signature) {
  for (uint32_t i = 0; i < signature.arguments.size(); ++i)
    if (const Argument &input = signature.arguments[i];
        input.kind != ArgumentKind::Parameter && input.read && !input.written && input.shape.size() >= 2)
      return i;
  return std::nullopt;
}

Shape shapeOfBlocks(const Argument &blocks, Shape picture) {
  for (size_t axis = picture.size() - std::min<size_t>(picture.size(), 2); axis < picture.size(); ++axis)
    picture[axis] = (picture[axis] + kBlockExtent - 1) / kBlockExtent;
  if (blocks.shape.size() != 1)
    return picture;
  return {elementCount(picture) * (infoOf(*blocks.encodes).bytes / blocks.element.bytes())};
}

} // namespace texel
