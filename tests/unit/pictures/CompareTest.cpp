#include "viewer/image/Compare.h"
#include "compiler/core/pixels/Codec.h"
#include "viewer/image/Patterns.h"
#include "viewer/image/Statistics.h"
#include "viewer/image/Values.h"

#include <cmath>
#include <gmock/gmock.h>

namespace texel {
namespace {

Array arrayOf(const std::vector<double> &numbers, ElementType element = {}) {
  Array array = zeroArray(element, {static_cast<int64_t>(numbers.size())});
  for (size_t i = 0; i < numbers.size(); ++i)
    setLaneBits(array, i, fromNumber(element, numbers[i]));
  return array;
}

TEST(Compare, FloatsAgreeWithinTheTolerance) {
  Array a = arrayOf({1000, 0, NAN, 1, INFINITY, 0});
  Array b = arrayOf({1000.005, 9e-6, -NAN, 1.5, INFINITY, 2e-5});
  Comparison result = compareContents(a, b);
  EXPECT_EQ(result.inexact, 2);
  EXPECT_EQ(result.differing, 2);
  EXPECT_EQ(result.first, 3);
  EXPECT_EQ(result.largestError, 0.5);
  EXPECT_TRUE(compareContents(a, b, {.tolerance = 0.4}).same());
  std::vector<uint8_t> covered = {1, 1, 1, 0, 1, 0};
  EXPECT_TRUE(compareContents(a, b, {.covered = covered}).same());
  EXPECT_FALSE(compareContents(arrayOf({NAN}), arrayOf({0}), {.tolerance = 1e9}).same());
  EXPECT_FALSE(compareContents(a, arrayOf({1})).same());
  EXPECT_NEAR(compareContents(arrayOf({0.5}), arrayOf({0.6})).psnr, 20, 1e-4);
}

TEST(Compare, TheFloorFollowsEachChannelsMagnitude) {
  EXPECT_EQ(compareContents(arrayOf({1e-6, 2e-6}), arrayOf({0, 0})).differing, 2);
  EXPECT_EQ(compareContents(arrayOf({0, 0}), arrayOf({1e-6, 2e-6}), {.slack = {.scaled = 1e-3}}).differing,
            2);
  EXPECT_TRUE(compareContents(arrayOf({1e-6, 0}), arrayOf({1e-6, 9e-12})).same());
  EXPECT_FALSE(compareContents(arrayOf({1e-6, 0, INFINITY}), arrayOf({1e-6, 2e-11, INFINITY})).same());
  EXPECT_TRUE(compareContents(arrayOf({1e-39}), arrayOf({0})).same());

  Image dim = zeroImage(Format::Rgba32f, ImageKind::Plain, {1}), black = dim;
  storeTexel(dim, {0, 0, 0}, {1e-6, 1e-6, 1e-6, 1});
  storeTexel(black, {0, 0, 0}, {0, 0, 0, 1});
  EXPECT_FALSE(compareContents(dim, black).same());
}

TEST(Compare, AlternativesWidenOnlyTheirOwnElements) {
  Contents other = arrayOf({1.5, 2, NAN, 4});
  const Contents *others[] = {&other};
  Comparison result =
      compareContents(arrayOf({1, 2, 3, 4}), arrayOf({0.6, 2.1, NAN, 4}), {.alternatives = others});
  EXPECT_EQ(result.differing, 1);
  EXPECT_EQ(result.first, 1);
  EXPECT_FALSE(
      compareContents(arrayOf({1, 2, 3, 4}), arrayOf({1.6, 2, 3, 4}), {.alternatives = others}).same());
}

TEST(Compare, OneStepIsAllowedOnlyInTheSameQuantisedFormat) {
  Image a = imageOf(arrayOf({100 / 255.0, 100 / 255.0}), Format::R8);
  Image b = imageOf(arrayOf({101 / 255.0, 102 / 255.0}), Format::R8);
  EXPECT_EQ(compareContents(a, b).differing, 1);
  EXPECT_EQ(compareContents(a, b, {.slack = {.fixed = 1 / 255.0}}).differing, 0);
  EXPECT_EQ(compareContents(a, b, {.tolerance = 0}).differing, 2);
  EXPECT_EQ(compareContents(a, convertImage(b, Format::R32f)).differing, 2);
  EXPECT_EQ(compareContents(imageOf(arrayOf({2048, -2048, 65504}), Format::R16f),
                            imageOf(arrayOf({2050, -2052, INFINITY}), Format::R16f))
                .differing,
            2);
}

TEST(Compare, IntegersMustBeEqualToTheLastBit) {
  Array a = arrayOf({0x1p62}, {ScalarKind::Integer, 64});
  Array b = a;
  setLaneBits(b, 0, laneBits(a, 0) + 1);
  EXPECT_EQ(compareContents(a, b).differing, 1);
  EXPECT_EQ(compareContents(a, b).largestError, 1);
}

TEST(Statistics, CountFiniteValuesApart) {
  Statistics result = statisticsOf(arrayOf({-1, NAN, 0.5, 3, INFINITY, 0.5}), {.bins = 4});
  EXPECT_EQ(result.firstNan, 1);
  EXPECT_EQ(result.channels[0].infinities, 1);
  EXPECT_EQ(result.channels[0].mean, 0.75);
  EXPECT_THAT(result.channels[0].histogram, testing::ElementsAre(1, 2, 0, 1));
}

TEST(Patterns, FillEveryFormatAtAwkwardSizes) {
  for (const Pattern &pattern : patterns())
    for (const FormatInfo &format : allFormats())
      for (const Shape &shape : {Shape{1}, Shape{9, 1}, Shape{2, 3, 7}}) {
        Argument argument{.kind = ArgumentKind::Image, .format = format.format, .mips = true};
        Contents contents = makePattern(pattern.name, argument, shape);
        ASSERT_EQ(
            std::get<Image>(contents).bytes.size(),
            levelOffset(format.format, shape, ImageKind::Plain, fullLevelCount(shape, ImageKind::Plain)));
        ASSERT_FALSE(statisticsOf(contents).firstNan);
      }
}

} // namespace
} // namespace texel
