// The one table of texel formats.
#pragma once

#include "compiler/core/pixels/Element.h"
#include "compiler/core/support/Text.h"

namespace texel {

/// Spelled as GLSL does (`rgba8`, `r11f_g11f_b10f`, `rgb10_a2ui`, `r8_snorm`), then `srgba8`, `d16`,
/// `d32f`, `bc1`, `bc1_srgb`, `bc4_snorm`, `bc6h`, `bc6h_signed` and so on.
// clang-format off
enum class Format : uint8_t {
  Rgba32f, Rg32f, R32f, Rgba16f, Rg16f, R16f, R11fG11fB10f,
  Rgba16, Rg16, R16, Rgb10A2, Rgba8, Rg8, R8,
  Rgba16Snorm, Rg16Snorm, R16Snorm, Rgba8Snorm, Rg8Snorm, R8Snorm,
  Rgba32i, Rg32i, R32i, Rgba16i, Rg16i, R16i, Rgba8i, Rg8i, R8i,
  Rgba32ui, Rg32ui, R32ui, Rgba16ui, Rg16ui, R16ui, Rgb10A2ui, Rgba8ui, Rg8ui, R8ui,
  Srgba8, D16, D32f,
  Bc1, Bc1Srgb, Bc2, Bc2Srgb, Bc3, Bc3Srgb, Bc4, Bc4Snorm, Bc5, Bc5Snorm, Bc6h, Bc6hSigned, Bc7, Bc7Srgb,
};
// clang-format on
Spellings spellings(Format);

/// How a channel's bits stand for a number. Srgb is Unorm with a curve on red, green and blue;
/// Ufloat is the signless 11 and 10-bit floats.
enum class Numeric : uint8_t { Float, Ufloat, Unorm, Snorm, Srgb, Sint, Uint };

struct FormatInfo {
  Format format;
  Numeric numeric;
  uint8_t channels;
  /// Each channel's width, red in the lowest bits; zero for compressed formats.
  std::array<uint8_t, 4> bits;
  /// The size of a texel, or of a 4x4 block if compressed.
  uint8_t bytes;
  bool compressed;
  bool depth;
  /// The VkFormat, and its name in Vulkan Profiles files.
  uint32_t vulkan;
  std::string_view vulkanName;
  /// SPIR-V's Image Format; 0 (Unknown) where it cannot be a storage image.
  uint32_t spirv;
  /// Whether a storage image of this format needs StorageImageExtendedFormats.
  bool extended;
  /// The uncompressed format that holds the decoded texels; the format itself if uncompressed.
  Format decoded;

  bool isInteger() const { return numeric == Numeric::Sint || numeric == Numeric::Uint; }
};

const FormatInfo &infoOf(Format format);
std::span<const FormatInfo> allFormats();

/// The format of an image that names none: f16 takes 16f, other floats 32f, integers of up to 8 or 16
/// bits 8ui or 16ui, wider ones 32i; three lanes take four channels. None holds over 32 bits a lane.
std::optional<Format> losslessFormat(ElementType element);

} // namespace texel
