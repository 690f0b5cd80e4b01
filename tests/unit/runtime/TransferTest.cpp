#include "tests/unit/runtime/Programs.h"
#include "viewer/gpu/Native.h"
#include "viewer/gpu/QuickCompare.h"

#include <random>

namespace texel::test {
namespace {

Image randomImage(Format format, ImageKind kind, const Shape &shape, uint32_t levels) {
  Image image = zeroImage(format, kind, shape, levels);
  std::minstd_rand random(static_cast<uint32_t>(image.bytes.size()));
  // Under 0x3F, so that a depth lies in [0, 1].
  for (std::byte &byte : image.bytes)
    byte = static_cast<std::byte>(random() % (infoOf(format).depth ? 0x3F : 0x100));
  return image;
}

/// Through the device's image, a copy of it as a buffer, and that copy as an image again.
Contents roundTrip(const Image &image) {
  Argument argument = imageArgument("image", true);
  argument.format = image.format;
  argument.shape = image.shape;
  Program copy{.signature = {.arguments = {argument, argument}},
               .host = {.ops = {hostOp(HostOpcode::Copy, {0, 1})}}};
  Image empty{image.format, image.kind, image.shape, image.levels};
  Resource uploaded = upload(device(), image);
  EXPECT_TRUE(uploaded.download() == Contents(image));
  return Runner(device())
      .run(copy, {{empty, empty}}, {.resident = {{0, uploaded}}, .forDisplay = true})
      .arguments[1]
      .download();
}

TEST(Transfer, EveryKindAndFormatKeepsItsBytes) {
  using enum ImageKind;
  const std::vector<std::pair<ImageKind, Shape>> kinds = {
      {Plain, {13}},       {Plain, {7, 13}},  {Plain, {5, 7, 13}},     {Array, {3, 13}},
      {Array, {3, 7, 13}}, {Cube, {6, 9, 9}}, {CubeArray, {12, 5, 5}}, {Multisample, {4, 7, 13}}};
  for (const FormatInfo &format : allFormats())
    for (const auto &[kind, shape] : kinds) {
      if (format.compressed && (kind == Multisample || shape.size() < (kind == Plain ? 2U : 3U)))
        continue;
      SCOPED_TRACE(cat(format.format, " ", kind, " of rank ", shape.size()));
      Image image =
          randomImage(format.format, kind, shape, kind == Multisample ? 1 : fullLevelCount(shape, kind));
      EXPECT_TRUE(roundTrip(image) == Contents(image));
    }
}

TEST(Transfer, AnImageLargerThanTheStagingBufferGoesInPieces) {
  Image image = countingImage(3001, 3003);
  EXPECT_TRUE(roundTrip(image) == Contents(image));
}

TEST(Transfer, SamplesReachAMultisampledImageInOrder) {
  if ((device().target().featuresOf(Format::R32ui).sampleCounts & 4U) == 0)
    GTEST_SKIP() << "no multisampled storage images";
  Argument src = imageArgument("src", false);
  src.imageKind = ImageKind::Multisample;
  src.shape = {4, 3, 5};
  Image image{Format::R32ui, ImageKind::Multisample, src.shape, 1, countingImage(60, 1).bytes};
  RunResult result =
      Runner(Device()).run(programOf(fetchInto(src, Format::R32ui)), {{image, Array{kI32, src.shape}}});
  EXPECT_EQ(wordsOf(result.arguments[1].download()), counting(60, 0));
}

TEST(Transfer, ACompressedImageCanBeBoundDecoded) {
  Argument src = imageArgument("src", false);
  src.format = Format::Bc4;
  Image image = zeroImage(Format::Bc4, ImageKind::Plain, {4, 4});
  // The two end points; the first texel takes the second, and the rest the first.
  image.bytes[0] = std::byte{200};
  image.bytes[1] = std::byte{40};
  image.bytes[2] = std::byte{1};
  std::vector<uint32_t> expected(16, 200);
  expected[0] = 40;
  for (Format boundAs : {Format::R8, Format::Bc4}) {
    RunResult result =
        Runner(device()).run(programOf(fetchInto(src, boundAs)), {{image, Array{kI32, {4, 4}}}});
    EXPECT_EQ(wordsOf(result.arguments[1].download()), expected) << nameOf(boundAs);
  }
}

TEST(QuickCompare, IsSureOnlyWithinTheRule) {
  auto same = [](Format format, double a, double b) {
    Image first = zeroImage(format, ImageKind::Plain, {3, 101}), second = first;
    storeTexel(first, {100, 2, 0}, {a, a, a, a});
    storeTexel(second, {100, 2, 0}, {b, b, b, b});
    return surelySame(upload(device(), first), upload(device(), second));
  };
  EXPECT_TRUE(same(Format::R32f, 1000, 1000.005));
  EXPECT_FALSE(same(Format::R32f, 1000, 1000.02));
  EXPECT_FALSE(same(Format::Rgba32f, 1, NAN));
  EXPECT_TRUE(same(Format::R8, 10 / 255.0, 11 / 255.0));
  EXPECT_FALSE(same(Format::R8, 10 / 255.0, 12 / 255.0));
  EXPECT_TRUE(same(Format::R16ui, 5, 5));
  EXPECT_FALSE(same(Format::R16ui, 5, 6));
}

} // namespace
} // namespace texel::test
