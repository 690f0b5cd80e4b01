#include "compiler/core/pixels/Codec.h"
#include "compiler/core/support/Diagnostic.h"

#include <bit>
#include <cmath>
#include <gtest/gtest.h>

namespace texel {
namespace {

constexpr ElementType kF16 = {ScalarKind::Float, 16};
constexpr ElementType kBf16 = {ScalarKind::BFloat, 16};

uint32_t bitsOf(Format format, const Texel &texel) {
  uint32_t word = 0;
  encodeTexels(infoOf(format), {&texel, 1}, reinterpret_cast<std::byte *>(&word));
  return word;
}

TEST(Element, HalvesRoundToNearestEven) {
  EXPECT_EQ(fromNumber(kF16, 1), 0x3C00);
  EXPECT_EQ(fromNumber(kF16, 65519.99), 0x7BFF);
  EXPECT_EQ(fromNumber(kF16, 65520), 0x7C00);
  EXPECT_EQ(fromNumber(kF16, -1e-300), 0x8000);
  EXPECT_EQ(toNumber(kF16, 1), 0x1p-24);
  for (uint64_t bits = 0; bits < 0x7BFF; ++bits) {
    double middle = (toNumber(kF16, bits) + toNumber(kF16, bits + 1)) / 2;
    ASSERT_EQ(fromNumber(kF16, middle), bits + (bits % 2));
    ASSERT_EQ(fromNumber(kF16, std::nextafter(middle, 0)), bits);
    ASSERT_EQ(fromNumber(kF16, std::nextafter(middle, 1e9)), bits + 1);
  }
}

TEST(Element, ABFloatIsTheTopOfAFloat) {
  for (uint32_t bits = 0; bits <= 0x7F80; ++bits) {
    ASSERT_EQ(toNumber(kBf16, bits), std::bit_cast<float>(bits << 16U));
    ASSERT_EQ(fromNumber(kBf16, std::bit_cast<float>(bits << 16U)), bits);
  }
}

TEST(Element, OddIntegersWrapAndAreStoredSignExtended) {
  ElementType i4 = {ScalarKind::Integer, 4};
  Array array = zeroArray(i4, {1});
  setLaneBits(array, 0, fromNumber(i4, 25));
  EXPECT_EQ(array.bytes[0], std::byte{0xF9});
  EXPECT_EQ(laneBits(array, 0), 9);
  EXPECT_EQ(laneToString(i4, 9), "-7");
  EXPECT_EQ(fromNumber({ScalarKind::Integer, 64}, -2.5), UINT64_MAX - 1);
}

TEST(Element, TextIsShortest) {
  EXPECT_EQ(laneToString(kF16, 0x2E66), "0.1");
  EXPECT_EQ(laneToString({}, std::bit_cast<uint32_t>(0.1F)), "0.1");
  EXPECT_EQ(toString({ScalarKind::BFloat, 16, 3}), "vector<3xbf16>");
}

TEST(Element, SizesBeyondMemoryAreErrors) {
  EXPECT_THROW(zeroArray({}, {1LL << 40, 1LL << 40}), Error);
  EXPECT_THROW(zeroImage(Format::Rgba32f, ImageKind::Plain, {1 << 30, 1 << 30, 1 << 30}), Error);
}

TEST(Codec, StoresRoundClampAndWrap) {
  EXPECT_EQ(bitsOf(Format::Rgba8, {0.5, -1, 2, NAN}), 0x00FF0080);
  EXPECT_EQ(bitsOf(Format::Rgba8Snorm, {0.5, -2, -0.5, NAN}), 0x00C08140);
  EXPECT_EQ(bitsOf(Format::Rgba8ui, {256, -1, 300, 7}), 0x072CFF00);
  EXPECT_EQ(bitsOf(Format::Rgb10A2, {1, 0, 0.5, 0.5}), 0xA00003FF);
  EXPECT_EQ(bitsOf(Format::Srgba8, {0.5, 0, 1, 0.5}), 0x80FF00BC);
  EXPECT_EQ(bitsOf(Format::R11fG11fB10f, {1, -1, 1e9}), 0x3C0U | (0x3DFU << 22U));
}

TEST(Codec, EveryCodeSurvivesALoadAndAStore) {
  for (const FormatInfo &format : allFormats())
    for (uint32_t code = 0; !format.compressed && format.bits[0] <= 16 && code < 1U << format.bits[0];
         ++code) {
      double value = decodeChannel(format, 0, code);
      bool secondMinusOne = format.numeric == Numeric::Snorm && code == 1U << (format.bits[0] - 1);
      ASSERT_TRUE(std::isnan(value) || encodeChannel(format, 0, value) == code + secondMinusOne)
          << nameOf(format.format);
    }
}

TEST(Image, LevelsHalveAllButLayers) {
  EXPECT_EQ(levelShape({8, 5, 4}, ImageKind::Plain, 1), (Shape{4, 2, 2}));
  EXPECT_EQ(levelShape({8, 5, 4}, ImageKind::Array, 2), (Shape{8, 1, 1}));
  EXPECT_EQ(fullLevelCount({8, 5}, ImageKind::Array), 3);
  EXPECT_EQ(levelOffset(Format::Bc1, {6, 5, 5}, ImageKind::Cube, 3), 6 * (32 + 8 + 8));
  Image image = zeroImage(Format::Rg8ui, ImageKind::Array, {2, 4}, 2);
  storeTexel(image, {1, 1, 0}, {5, 6, 7, 8}, 1);
  EXPECT_EQ(image.bytes[16 + 6], std::byte{5});
  EXPECT_EQ(loadTexel(image, {1, 1, 0}, 1), (Texel{5, 6, 0, 1}));
}

} // namespace
} // namespace texel
