// A picture loads as stored: no gamma, no premultiplication. An integer takes the raw samples.
#include "compiler/core/support/SizeText.h"
#include "viewer/image/Fit.h"
#include "viewer/image/TexelReader.h"
#include "viewer/image/Values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace texel {
namespace {

/// The format with the same bits, read in another way.
std::optional<Format> reinterpreted(Format format, Numeric numeric) {
  const FormatInfo &from = infoOf(format);
  for (const FormatInfo &to : allFormats())
    if (to.numeric == numeric && to.bits == from.bits && !to.depth &&
        (!from.compressed || nameOf(to.format).substr(0, 3) == nameOf(format).substr(0, 3)))
      return to.format;
  return std::nullopt;
}

void keepFirstLevel(Image &image) {
  image.levels = 1;
  image.bytes.resize(levelOffset(image.format, image.shape, image.kind, 1));
}

void decompress(Image &image) {
  if (infoOf(image.format).compressed)
    image = convertImage(image, infoOf(image.format).decoded);
}

/// How many slices a single picture stands for, when they lie one below another.
int64_t slicesInStrip(const Argument &argument, int64_t width, int64_t height) {
  bool cube = argument.imageKind == ImageKind::Cube || argument.imageKind == ImageKind::CubeArray;
  int64_t slices = cube ? height / width : 1;
  if (argument.shape[0] != kDynamic)
    slices = argument.shape[0];
  else if (argument.shape[1] > 0)
    slices = height / argument.shape[1];
  return slices > 0 && height % slices == 0 ? slices : 1;
}

/// Gives the picture the argument's rank and kind. No texel moves.
void reshape(const Fitting &fitting, Image &image, const Argument &argument) {
  auto [width, height, depth] = extentOf(image.shape);
  size_t rank = argument.shape.size();
  if (rank == 0 || rank > 3)
    fitting.fail("a picture has 1 to 3 dimensions; give an .npy file");
  if (rank < 3 && depth > 1)
    fitting.fail(cat("it has ", depth, " layers, faces or slices; make the argument a memref of rank 3",
                     image.kind == ImageKind::Plain ? "" : cat(" with kind = ", image.kind)));
  if (rank == 1 && height > 1)
    fitting.fail(
        cat("it is ", sizeText(image.shape), ", and must be one row; give an .npy file, or use rank 2"));
  int64_t slices = rank == 3 && depth == 1 ? slicesInStrip(argument, width, height) : 1;
  Shape shape = {depth * slices, height / slices, width};
  shape.erase(shape.begin(), shape.end() - static_cast<ptrdiff_t>(rank));
  if (!Fitting{fitting.file, argument, fitting.notes}.shapeFits(shape))
    fitting.fail(cat("it is ", sizeText(image.shape), ", and must be ", sizeText(argument.shape),
                     " (width first); resize it, or make the memref's sizes dynamic with '?'"));

  if (slices > 1)
    decompress(image);
  bool levelsFit = image.levels <= fullLevelCount(shape, argument.imageKind);
  for (uint32_t level = 1; levelsFit && level < image.levels; ++level)
    levelsFit = extentOf(levelShape(shape, argument.imageKind, level)) ==
                extentOf(levelShape(image.shape, image.kind, level));
  if (!levelsFit)
    fitting.note("its mip levels are those of another kind of image, so only level 0 was taken");
  if (!levelsFit || argument.kind != ArgumentKind::Image || (argument.written && !argument.mips))
    keepFirstLevel(image);
  image.shape = shape;
  image.kind = argument.imageKind;
}

/// One grey channel as red, green and blue, with full alpha.
void spreadGrey(Image &image) {
  const FormatInfo &grey = infoOf(image.format);
  auto formats = allFormats();
  const FormatInfo &colour = *std::ranges::find_if(formats, [&](const FormatInfo &format) {
    return format.channels == 4 && format.numeric == grey.numeric && format.bits[0] == grey.bits[0];
  });
  image = convertImage(image, colour.format);
  for (size_t at = 0; at < image.bytes.size(); at += colour.bytes)
    for (size_t c = 1; c < 3; ++c)
      std::memcpy(&image.bytes[at + (c * grey.bytes)], &image.bytes[at], grey.bytes);
}

/// Makes the stored samples the image's values, or the sRGB codes of them if the argument is sRGB.
void matchTransfer(const Fitting &fitting, Image &image, bool wantSrgb) {
  Numeric numeric = infoOf(image.format).numeric;
  if (numeric == Numeric::Srgb && !wantSrgb) {
    image.format = *reinterpreted(image.format, Numeric::Unorm);
    fitting.note("it is tagged sRGB, and loads as stored; the format srgba8 would decode it to linear light");
  } else if (numeric == Numeric::Unorm && wantSrgb) {
    if (!reinterpreted(image.format, Numeric::Srgb)) {
      if (lossOf(image, Format::Rgba8, 4) != Loss::None)
        fitting.note("its values were rounded to 8 bits");
      image = convertImage(image, Format::Rgba8);
    }
    image.format = *reinterpreted(image.format, Numeric::Srgb);
  }
}

void takeRawSamples(Image &image, uint32_t narrowBits) {
  decompress(image);
  Numeric numeric = infoOf(image.format).numeric;
  if (numeric == Numeric::Unorm || numeric == Numeric::Srgb || numeric == Numeric::Snorm)
    image.format = *reinterpreted(image.format, numeric == Numeric::Snorm ? Numeric::Sint : Numeric::Uint);
  if (narrowBits != 0)
    for (std::byte &sample : image.bytes)
      sample >>= 8 - narrowBits;
}

/// Wrapping a sample would give a wrong picture with no sign of it.
void checkSamplesFit(const Fitting &fitting, const Image &image, uint32_t bits, uint32_t channels) {
  const FormatInfo &format = infoOf(image.format);
  if (format.isInteger() && format.bits[0] <= bits)
    return;
  double limit = std::ldexp(1.0, static_cast<int>(bits));
  TexelReader reader(image);
  for (size_t first = 0; first < reader.size(); first += kTexelBatch)
    for (const Texel &texel : reader.read(first))
      for (double sample : std::span(texel).first(channels))
        if (sample != std::floor(sample) || sample >= limit || sample < -limit / 2)
          fitting.fail(cat("its sample ", sample, " is not an integer of ", bits,
                           " bits; use a wider or a floating-point element type"));
}

/// A buffer such as `?x?x3xi8` has its channels as its last dimension.
bool hasChannelAxis(const Argument &argument, const Image &image) {
  return argument.kind != ArgumentKind::Image && argument.element.lanes == 1 && argument.shape.size() == 3 &&
         image.shape.size() == 2 && argument.shape[2] >= 1 && argument.shape[2] <= 4 &&
         argument.shape[2] != image.shape[1];
}

} // namespace

Contents fitPicture(const Fitting &fitting, LoadedFile file) {
  auto &image = std::get<Image>(file.contents);
  Argument view = fitting.argument;
  bool channelAxis = hasChannelAxis(view, image);
  if (channelAxis) {
    view.element.lanes = view.shape.back();
    view.shape.pop_back();
  }
  reshape(fitting, image, view);

  bool isImage = view.kind == ArgumentKind::Image;
  const FormatInfo &format = infoOf(view.format);
  uint32_t channels = isImage ? std::min(format.channels, view.element.lanes) : view.element.lanes;
  uint32_t fileChannels = infoOf(image.format).channels;
  if (channels < 3 && channels < fileChannels && !file.grey)
    fitting.note(channels == 1 ? "it has colour, of which only red was taken"
                               : "only red and green were taken");
  if (file.grey && fileChannels == 1 && (isImage ? format.channels : channels) > 1)
    spreadGrey(image);
  if (isImage ? format.isInteger() : !view.element.isFloat()) {
    takeRawSamples(image, file.narrowBits);
    checkSamplesFit(fitting, image, isImage ? std::min(format.bits[0], view.element.bits) : view.element.bits,
                    channels);
  } else {
    matchTransfer(fitting, image, isImage && format.numeric == Numeric::Srgb);
  }

  if (isImage) {
    fitting.checkKind(image.shape);
    return fitting.inArgumentFormat(std::move(image));
  }
  Array values = valuesOf(image, view.element);
  if (channelAxis)
    values.shape.push_back(view.element.lanes);
  values.element = fitting.argument.element;
  return values;
}

} // namespace texel
