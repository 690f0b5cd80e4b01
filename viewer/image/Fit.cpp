#include "viewer/image/Fit.h"

#include "viewer/image/TexelReader.h"
#include "viewer/image/Values.h"

#include <algorithm>
#include <bit>

namespace texel {

void Fitting::fail(std::string_view cause) const {
  throw Error(argument.location,
              cat("'", file, "' does not fit '", argument.name, "' (", memrefType(), "): ", cause));
}

void Fitting::note(std::string_view what) const {
  notes.push_back(cat("'", file, "' for '", argument.name, "': ", what));
}

std::string Fitting::memrefType() const {
  std::string text;
  for (int64_t extent : argument.shape)
    text += extent == kDynamic ? "?x" : cat(extent, "x");
  return text + toString(argument.element);
}

bool Fitting::shapeFits(const Shape &shape) const {
  return std::ranges::equal(argument.shape, shape, [](int64_t wanted, int64_t given) {
    return wanted == kDynamic ? given <= INT32_MAX : wanted == given;
  });
}

void Fitting::checkKind(const Shape &shape) const {
  auto [width, height, depth] = extentOf(shape);
  ImageKind kind = argument.imageKind;
  if (elementCount(shape) == 0)
    fail("it is empty, and an image needs at least one texel");
  if ((kind == ImageKind::Cube && depth != 6) || (kind == ImageKind::CubeArray && depth % 6 != 0))
    fail(cat("a cube has 6 faces, and it has ", depth,
             "; give a cube map, or a picture with the six faces one below another"));
  if ((kind == ImageKind::Cube || kind == ImageKind::CubeArray) && width != height)
    fail(cat("a cube's faces are square, and its are ", width, "x", height));
  if (kind == ImageKind::Multisample && (depth > 64 || !std::has_single_bit(depth)))
    fail(cat("the count of samples must be a power of two up to 64, and it has ", depth));
}

Image Fitting::inArgumentFormat(Image image) const {
  const FormatInfo &format = infoOf(argument.format);
  if (image.format == argument.format)
    return image;
  if (format.compressed) {
    note(cat("it was compressed to ", format.format, ", which changes its values"));
    return compressImage(image, format.format);
  }
  Loss loss = format.isInteger() ? Loss::None : lossOf(image, format.format, argument.element.lanes);
  if (loss != Loss::None)
    note(cat(loss == Loss::Range ? "some values lie outside the range of " : "its values were rounded to ",
             format.format));
  return convertImage(image, format.format);
}

Fitted fitToArgument(LoadedFile file, const Argument &argument) {
  Fitted fitted{.notes = std::move(file.notes)};
  std::string name = file.name;
  Fitting fitting{name, argument, fitted.notes};
  if (auto *array = std::get_if<Array>(&file.contents))
    fitted.contents = fitArray(fitting, std::move(*array), file.sign);
  else
    fitted.contents = fitPicture(fitting, std::move(file));
  if (auto *image = std::get_if<Image>(&fitted.contents); image && argument.mips && image->levels == 1)
    *image = withMipChain(std::move(*image));
  return fitted;
}

} // namespace texel
