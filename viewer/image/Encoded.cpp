#include "viewer/image/Encoded.h"

#include "compiler/core/program/Encodings.h"
#include "viewer/image/Values.h"

namespace texel {
namespace {

/// Level 0, decoded, with sRGB's codes as its values.
Image codesOf(const Image &whole) {
  Image image = convertImage(withLevels(whole, 1), infoOf(whole.format).decoded);
  if (image.format == Format::Srgba8)
    image.format = Format::Rgba8;
  return image;
}

/// BC1's alpha is one bit, which most compressors leave set.
uint32_t channelsKept(Format format) {
  bool isOpaque = format == Format::Bc1 || format == Format::Bc1Srgb || format == Format::Bc6h ||
                  format == Format::Bc6hSigned;
  return isOpaque ? 3 : infoOf(format).channels;
}

} // namespace

Image encodedPicture(const Contents &blocks, const Argument &argument, const Contents *source) {
  Image picture{*argument.encodes, ImageKind::Plain, shapeOf(blocks)};
  const auto *image = std::get_if<Image>(&blocks);
  if (source && shapeOfBlocks(argument, shapeOf(*source)) == picture.shape) {
    picture.shape = shapeOf(*source);
    if (const auto *original = std::get_if<Image>(source);
        original && original->kind != ImageKind::Multisample)
      picture.kind = original->kind;
  } else if (picture.shape.size() < 2) {
    throw Error(
        argument.location,
        cat("the ", picture.shape[0], " elements of '", argument.name, "' are not the ", picture.format,
            " blocks of an input picture, so their rows are not known; leave --size out, or give it rank 2"));
  } else {
    picture.kind = image ? image->kind : picture.kind;
    picture.shape.end()[-1] *= kBlockExtent;
    picture.shape.end()[-2] *= kBlockExtent;
  }
  auto fits = [&](uint32_t level) {
    return level < fullLevelCount(picture.shape, picture.kind) &&
           shapeOfBlocks(argument, levelShape(picture.shape, picture.kind, level)) ==
               levelShape(image->shape, image->kind, level);
  };
  while (image && picture.levels < image->levels && fits(picture.levels))
    ++picture.levels;
  picture.bytes = image ? image->bytes : std::get<Array>(blocks).bytes;
  uint32_t levels = picture.levels;
  return withLevels(std::move(picture), levels);
}

Comparison encodingError(const Image &encoded, const Contents &source) {
  const auto *image = std::get_if<Image>(&source);
  uint32_t channels = image ? infoOf(image->format).channels : std::get<Array>(source).element.lanes;
  return compareContents(image ? Contents(codesOf(*image)) : source, codesOf(encoded), {},
                         std::min(channels, channelsKept(encoded.format)));
}

} // namespace texel
