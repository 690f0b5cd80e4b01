// Going between images and the values that a kernel sees in them.
#pragma once

#include "compiler/core/pixels/Image.h"

namespace texel {

/// Whether an array of `element` and an image of `format` hold the same values in the same bytes.
bool sameLayout(ElementType element, Format format);

/// What loading each texel of a level as `element` gives. This is what an .npy holds and `--print` shows.
Array valuesOf(const Image &image, ElementType element, uint32_t level = 0);

/// What storing each element to an image of an uncompressed format gives.
Image imageOf(const Array &values, Format format, ImageKind kind = ImageKind::Plain);

/// The element's lanes as numbers; a buffer's missing lanes are (0, 0, 0, 1). `index` counts the elements
/// of level 0 in row-major order.
Texel elementAt(const Contents &contents, size_t index);

/// `image` with a full chain made from its level 0 by a box filter (sRGB in linear light; integers and
/// depths take the first texel of each box). A compressed image keeps its level 0.
Image withMipChain(Image image);

/// Its first `count` levels, which it must have.
Image withLevels(Image image, uint32_t count);

/// An image of any format in a block-compressed one. The encoder is quick and plain: one line of colours
/// for each block.
Image compressImage(const Image &image, Format format);

/// Whether a buffer's last dimension is the channels of a picture, as in `1x224x224x3xf32`. Its rows and
/// columns may be kDynamic.
bool hasChannelsLast(ElementType element, const Shape &shape);
/// Such a buffer's bytes as a buffer of vectors.
Array withChannelsAsLanes(Array array);

} // namespace texel
