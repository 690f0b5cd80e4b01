#include "compiler/core/pixels/Format.h"

namespace texel {
namespace {

using enum Format;
using enum Numeric;
constexpr bool Y = true;
constexpr bool N = false;

// format, numeric, channels, bits, bytes, compressed, depth, VkFormat, its name, SPIR-V, extended, decoded
// clang-format off
constexpr FormatInfo kFormats[] = {
  {Rgba32f, Float, 4, {32, 32, 32, 32}, 16, N, N, 109, "VK_FORMAT_R32G32B32A32_SFLOAT", 1, N, Rgba32f},
  {Rg32f, Float, 2, {32, 32}, 8, N, N, 103, "VK_FORMAT_R32G32_SFLOAT", 6, Y, Rg32f},
  {R32f, Float, 1, {32}, 4, N, N, 100, "VK_FORMAT_R32_SFLOAT", 3, N, R32f},
  {Rgba16f, Float, 4, {16, 16, 16, 16}, 8, N, N, 97, "VK_FORMAT_R16G16B16A16_SFLOAT", 2, N, Rgba16f},
  {Rg16f, Float, 2, {16, 16}, 4, N, N, 83, "VK_FORMAT_R16G16_SFLOAT", 7, Y, Rg16f},
  {R16f, Float, 1, {16}, 2, N, N, 76, "VK_FORMAT_R16_SFLOAT", 9, Y, R16f},
  {R11fG11fB10f, Ufloat, 3, {11, 11, 10}, 4, N, N, 122, "VK_FORMAT_B10G11R11_UFLOAT_PACK32", 8, Y, R11fG11fB10f},
  {Rgba16, Unorm, 4, {16, 16, 16, 16}, 8, N, N, 91, "VK_FORMAT_R16G16B16A16_UNORM", 10, Y, Rgba16},
  {Rg16, Unorm, 2, {16, 16}, 4, N, N, 77, "VK_FORMAT_R16G16_UNORM", 12, Y, Rg16},
  {R16, Unorm, 1, {16}, 2, N, N, 70, "VK_FORMAT_R16_UNORM", 14, Y, R16},
  {Rgb10A2, Unorm, 4, {10, 10, 10, 2}, 4, N, N, 64, "VK_FORMAT_A2B10G10R10_UNORM_PACK32", 11, Y, Rgb10A2},
  {Rgba8, Unorm, 4, {8, 8, 8, 8}, 4, N, N, 37, "VK_FORMAT_R8G8B8A8_UNORM", 4, N, Rgba8},
  {Rg8, Unorm, 2, {8, 8}, 2, N, N, 16, "VK_FORMAT_R8G8_UNORM", 13, Y, Rg8},
  {R8, Unorm, 1, {8}, 1, N, N, 9, "VK_FORMAT_R8_UNORM", 15, Y, R8},
  {Rgba16Snorm, Snorm, 4, {16, 16, 16, 16}, 8, N, N, 92, "VK_FORMAT_R16G16B16A16_SNORM", 16, Y, Rgba16Snorm},
  {Rg16Snorm, Snorm, 2, {16, 16}, 4, N, N, 78, "VK_FORMAT_R16G16_SNORM", 17, Y, Rg16Snorm},
  {R16Snorm, Snorm, 1, {16}, 2, N, N, 71, "VK_FORMAT_R16_SNORM", 19, Y, R16Snorm},
  {Rgba8Snorm, Snorm, 4, {8, 8, 8, 8}, 4, N, N, 38, "VK_FORMAT_R8G8B8A8_SNORM", 5, N, Rgba8Snorm},
  {Rg8Snorm, Snorm, 2, {8, 8}, 2, N, N, 17, "VK_FORMAT_R8G8_SNORM", 18, Y, Rg8Snorm},
  {R8Snorm, Snorm, 1, {8}, 1, N, N, 10, "VK_FORMAT_R8_SNORM", 20, Y, R8Snorm},
  {Rgba32i, Sint, 4, {32, 32, 32, 32}, 16, N, N, 108, "VK_FORMAT_R32G32B32A32_SINT", 21, N, Rgba32i},
  {Rg32i, Sint, 2, {32, 32}, 8, N, N, 102, "VK_FORMAT_R32G32_SINT", 25, Y, Rg32i},
  {R32i, Sint, 1, {32}, 4, N, N, 99, "VK_FORMAT_R32_SINT", 24, N, R32i},
  {Rgba16i, Sint, 4, {16, 16, 16, 16}, 8, N, N, 96, "VK_FORMAT_R16G16B16A16_SINT", 22, N, Rgba16i},
  {Rg16i, Sint, 2, {16, 16}, 4, N, N, 82, "VK_FORMAT_R16G16_SINT", 26, Y, Rg16i},
  {R16i, Sint, 1, {16}, 2, N, N, 75, "VK_FORMAT_R16_SINT", 28, Y, R16i},
  {Rgba8i, Sint, 4, {8, 8, 8, 8}, 4, N, N, 42, "VK_FORMAT_R8G8B8A8_SINT", 23, N, Rgba8i},
  {Rg8i, Sint, 2, {8, 8}, 2, N, N, 21, "VK_FORMAT_R8G8_SINT", 27, Y, Rg8i},
  {R8i, Sint, 1, {8}, 1, N, N, 14, "VK_FORMAT_R8_SINT", 29, Y, R8i},
  {Rgba32ui, Uint, 4, {32, 32, 32, 32}, 16, N, N, 107, "VK_FORMAT_R32G32B32A32_UINT", 30, N, Rgba32ui},
  {Rg32ui, Uint, 2, {32, 32}, 8, N, N, 101, "VK_FORMAT_R32G32_UINT", 35, Y, Rg32ui},
  {R32ui, Uint, 1, {32}, 4, N, N, 98, "VK_FORMAT_R32_UINT", 33, N, R32ui},
  {Rgba16ui, Uint, 4, {16, 16, 16, 16}, 8, N, N, 95, "VK_FORMAT_R16G16B16A16_UINT", 31, N, Rgba16ui},
  {Rg16ui, Uint, 2, {16, 16}, 4, N, N, 81, "VK_FORMAT_R16G16_UINT", 36, Y, Rg16ui},
  {R16ui, Uint, 1, {16}, 2, N, N, 74, "VK_FORMAT_R16_UINT", 38, Y, R16ui},
  {Rgb10A2ui, Uint, 4, {10, 10, 10, 2}, 4, N, N, 68, "VK_FORMAT_A2B10G10R10_UINT_PACK32", 34, Y, Rgb10A2ui},
  {Rgba8ui, Uint, 4, {8, 8, 8, 8}, 4, N, N, 41, "VK_FORMAT_R8G8B8A8_UINT", 32, N, Rgba8ui},
  {Rg8ui, Uint, 2, {8, 8}, 2, N, N, 20, "VK_FORMAT_R8G8_UINT", 37, Y, Rg8ui},
  {R8ui, Uint, 1, {8}, 1, N, N, 13, "VK_FORMAT_R8_UINT", 39, Y, R8ui},
  {Srgba8, Srgb, 4, {8, 8, 8, 8}, 4, N, N, 43, "VK_FORMAT_R8G8B8A8_SRGB", 0, N, Srgba8},
  {D16, Unorm, 1, {16}, 2, N, Y, 124, "VK_FORMAT_D16_UNORM", 0, N, D16},
  {D32f, Float, 1, {32}, 4, N, Y, 126, "VK_FORMAT_D32_SFLOAT", 0, N, D32f},
  {Bc1, Unorm, 4, {}, 8, Y, N, 133, "VK_FORMAT_BC1_RGBA_UNORM_BLOCK", 0, N, Rgba8},
  {Bc1Srgb, Srgb, 4, {}, 8, Y, N, 134, "VK_FORMAT_BC1_RGBA_SRGB_BLOCK", 0, N, Srgba8},
  {Bc2, Unorm, 4, {}, 16, Y, N, 135, "VK_FORMAT_BC2_UNORM_BLOCK", 0, N, Rgba8},
  {Bc2Srgb, Srgb, 4, {}, 16, Y, N, 136, "VK_FORMAT_BC2_SRGB_BLOCK", 0, N, Srgba8},
  {Bc3, Unorm, 4, {}, 16, Y, N, 137, "VK_FORMAT_BC3_UNORM_BLOCK", 0, N, Rgba8},
  {Bc3Srgb, Srgb, 4, {}, 16, Y, N, 138, "VK_FORMAT_BC3_SRGB_BLOCK", 0, N, Srgba8},
  {Bc4, Unorm, 1, {}, 8, Y, N, 139, "VK_FORMAT_BC4_UNORM_BLOCK", 0, N, R8},
  {Bc4Snorm, Snorm, 1, {}, 8, Y, N, 140, "VK_FORMAT_BC4_SNORM_BLOCK", 0, N, R8Snorm},
  {Bc5, Unorm, 2, {}, 16, Y, N, 141, "VK_FORMAT_BC5_UNORM_BLOCK", 0, N, Rg8},
  {Bc5Snorm, Snorm, 2, {}, 16, Y, N, 142, "VK_FORMAT_BC5_SNORM_BLOCK", 0, N, Rg8Snorm},
  {Bc6h, Ufloat, 3, {}, 16, Y, N, 143, "VK_FORMAT_BC6H_UFLOAT_BLOCK", 0, N, Rgba16f},
  {Bc6hSigned, Float, 3, {}, 16, Y, N, 144, "VK_FORMAT_BC6H_SFLOAT_BLOCK", 0, N, Rgba16f},
  {Bc7, Unorm, 4, {}, 16, Y, N, 145, "VK_FORMAT_BC7_UNORM_BLOCK", 0, N, Rgba8},
  {Bc7Srgb, Srgb, 4, {}, 16, Y, N, 146, "VK_FORMAT_BC7_SRGB_BLOCK", 0, N, Srgba8},
};
// clang-format on

constexpr std::string_view kNames[] = {
    "rgba32f",      "rg32f",      "r32f",      "rgba16f",     "rg16f",       "r16f",     "r11f_g11f_b10f",
    "rgba16",       "rg16",       "r16",       "rgb10_a2",    "rgba8",       "rg8",      "r8",
    "rgba16_snorm", "rg16_snorm", "r16_snorm", "rgba8_snorm", "rg8_snorm",   "r8_snorm", "rgba32i",
    "rg32i",        "r32i",       "rgba16i",   "rg16i",       "r16i",        "rgba8i",   "rg8i",
    "r8i",          "rgba32ui",   "rg32ui",    "r32ui",       "rgba16ui",    "rg16ui",   "r16ui",
    "rgb10_a2ui",   "rgba8ui",    "rg8ui",     "r8ui",        "srgba8",      "d16",      "d32f",
    "bc1",          "bc1_srgb",   "bc2",       "bc2_srgb",    "bc3",         "bc3_srgb", "bc4",
    "bc4_snorm",    "bc5",        "bc5_snorm", "bc6h",        "bc6h_signed", "bc7",      "bc7_srgb"};

static_assert(std::size(kFormats) == std::size(kNames) &&
              kFormats[std::size(kFormats) - 1].format == Bc7Srgb);

} // namespace

Spellings spellings(Format) { return kNames; }

const FormatInfo &infoOf(Format format) { return kFormats[static_cast<size_t>(format)]; }

std::span<const FormatInfo> allFormats() { return kFormats; }

std::optional<Format> losslessFormat(ElementType element) {
  if (element.bits > 32)
    return std::nullopt;
  auto byLanes = [&](Format one, Format two, Format four) {
    return element.lanes == 1 ? one : element.lanes == 2 ? two : four;
  };
  if (element.kind == ScalarKind::Float && element.bits == 16)
    return byLanes(R16f, Rg16f, Rgba16f);
  if (element.isFloat())
    return byLanes(R32f, Rg32f, Rgba32f);
  if (element.bits <= 8)
    return byLanes(R8ui, Rg8ui, Rgba8ui);
  return element.bits <= 16 ? byLanes(R16ui, Rg16ui, Rgba16ui) : byLanes(R32i, Rg32i, Rgba32i);
}

} // namespace texel
