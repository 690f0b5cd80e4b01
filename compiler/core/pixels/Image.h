// Images in host memory, and how they are viewed.
#pragma once

#include "compiler/core/pixels/Format.h"

#include <variant>

namespace texel {

/// What z stands for. Plain images have rank 1 to 3; an array has rank 2 (of 1D) or 3; the rest rank 3.
enum class ImageKind : uint8_t { Plain, Array, Cube, CubeArray, Multisample };
enum class ImageMode : uint8_t { Auto, Fetch, Read, Buffer };
enum class Edge : uint8_t { Zero, Clamp, Wrap, Mirror };
enum class Filter : uint8_t { Nearest, Linear };
/// A depth comparison: the reference stands on the left. In VkCompareOp's order.
enum class Compare : uint8_t { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };

Spellings spellings(ImageKind);
Spellings spellings(ImageMode);
Spellings spellings(Edge);
Spellings spellings(Filter);
Spellings spellings(Compare);

/// Texels in their format's own bits: level after level, each row-major in `levelShape`, unpadded.
/// A storage buffer in `buffer` mode holds the same bytes.
struct Image {
  Format format = Format::Rgba8;
  ImageKind kind = ImageKind::Plain;
  Shape shape;
  uint32_t levels = 1;
  Bytes bytes;
  bool operator==(const Image &) const = default;
};

/// Each extent halved `level` times, down to 1; layers, faces and samples are not halved.
Shape levelShape(const Shape &shape, ImageKind kind, uint32_t level);
uint32_t fullLevelCount(const Shape &shape, ImageKind kind);
/// Where a level starts in `bytes`; with `level == levels`, the size of the whole.
size_t levelOffset(Format format, const Shape &shape, ImageKind kind, uint32_t level);

Image zeroImage(Format format, ImageKind kind, Shape shape, uint32_t levels = 1);

/// Red, green, blue and alpha as a shader sees them. A double holds every channel exactly.
using Texel = std::array<double, 4>;

/// The texel at (x, y, z) of `extentOf(levelShape(...))`. Missing channels are (0, 0, 0, 1).
Texel loadTexel(const Image &image, Dim3 at, uint32_t level = 0);
/// Stores to an uncompressed image as the kernel language says: nearest, ties to even; normalised
/// formats clamp and take NaN as 0; integers wrap.
void storeTexel(Image &image, Dim3 at, const Texel &texel, uint32_t level = 0);

/// The same values in an uncompressed format, rounded as by `storeTexel`.
Image convertImage(const Image &image, Format format);

/// What an argument holds: an array for a buffer or a parameter, else an image.
using Contents = std::variant<Array, Image>;

const Shape &shapeOf(const Contents &contents);

} // namespace texel
