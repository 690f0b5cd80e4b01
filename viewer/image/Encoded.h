// The picture that a block compressor's output stands for.
#pragma once

#include "viewer/image/Compare.h"

namespace texel {

/// The contents of an argument that `encodes` a format, as an image of that format. It has the size and the
/// kind of `source`, if that is given and takes as many blocks; else each block is whole. It keeps the levels
/// that have the right count of blocks. Throws Error.
Image encodedPicture(const Contents &blocks, const Argument &argument, const Contents *source = nullptr);

/// How far a compressed picture is from its source, in the colour channels that both have. sRGB counts by its
/// codes.
Comparison encodingError(const Image &encoded, const Contents &source);

} // namespace texel
