// Outputs whose elements are the blocks of a compressed picture.
#pragma once

#include "compiler/core/program/Signature.h"

#include <map>

namespace texel {

/// Texels along each side of a block.
constexpr int64_t kBlockExtent = 4;

/// What a memref would have to be to hold this format's blocks; nothing if it can.
std::optional<std::string> needToEncode(const Argument &memref, Format format);

/// Applies `--encodes`. Throws Error.
void applyEncodings(Signature &signature, const std::map<std::string, Format> &encodings);

/// The picture that a compressor is taken to compress: the first that it only reads.
std::optional<uint32_t> compressedInput(const Signature &signature);

/// The shape in which `blocks` holds all the blocks of a picture.
Shape shapeOfBlocks(const Argument &blocks, Shape picture);

} // namespace texel
