#include "viewer/image/Save.h"

#include "compiler/core/support/Files.h"
#include "viewer/image/Encoded.h"
#include "viewer/image/TexelReader.h"
#include "viewer/image/Values.h"
#include "viewer/image/formats/Formats.h"

#include <algorithm>

namespace texel {
namespace {

using Warnings = std::vector<std::string>;

/// A file in the making.
struct Saving {
  const std::string &path;
  const Argument &argument;
  Sink sink;
  Warnings warnings;

  void warn(std::string_view what) { warnings.push_back(cat("'", path, "' ", what)); }
};

/// The four-channel format whose bits a PNG of this image holds.
Format pngFormat(const FormatInfo &format) {
  bool narrow = format.bits[0] == 8;
  if (format.numeric == Numeric::Srgb)
    return Format::Srgba8;
  if (format.numeric == Numeric::Sint && format.bits[0] <= 16)
    return narrow ? Format::Rgba8i : Format::Rgba16i;
  if (format.isInteger())
    return narrow ? Format::Rgba8ui : Format::Rgba16ui;
  return narrow && format.numeric == Numeric::Unorm ? Format::Rgba8 : Format::Rgba16;
}

void savePng(Saving &saving, const Image &image, uint32_t channels) {
  Format as = pngFormat(infoOf(image.format));
  Loss loss = lossOf(image, as, channels);
  if (loss == Loss::Range && infoOf(as).isInteger())
    saving.warn("keeps only the low 16 bits of each integer; save as .npy or .ktx2 to keep them all");
  else if (loss != Loss::None)
    saving.warn(cat("has less precision than the ", image.format, " image: its values were ",
                    loss == Loss::Range ? "clamped to 0..1 and " : "",
                    "rounded to 16 bits; save as .exr or .npy to keep them"));
  writePng(saving.sink, image, as, channels);
}

void saveExr(Saving &saving, const Image &image, uint32_t channels) {
  const FormatInfo &format = infoOf(image.format);
  if (format.numeric == Numeric::Float || (format.numeric == Numeric::Uint && format.bits[0] == 32)) {
    writeExr(saving.sink, image, channels);
    return;
  }
  Format as =
      *losslessFormat({ScalarKind::Float, static_cast<uint8_t>(format.numeric == Numeric::Ufloat ? 16 : 32),
                       format.channels});
  if (lossOf(image, as, channels) != Loss::None)
    saving.warn("holds floats, with less precision than these integers; save as .npy or .ktx2 to keep them");
  writeExr(saving.sink, convertImage(image, as), channels);
}

void saveJpeg(Saving &saving, const Image &image, uint32_t channels) {
  const FormatInfo &format = infoOf(image.format);
  Format as = format.numeric == Numeric::Srgb                          ? Format::Srgba8
              : format.numeric == Numeric::Sint && format.bits[0] == 8 ? Format::Rgba8i
              : format.isInteger()                                     ? Format::Rgba8ui
                                                                       : Format::Rgba8;
  if (lossOf(image, as, std::min(channels, 3U)) == Loss::Range)
    saving.warn(cat(format.isInteger() ? "keeps only the low 8 bits of each integer"
                                       : "has its values clamped to 0..1",
                    "; save as .exr or .npy to keep them"));
  Image codes = convertImage(withLevels(image, 1), as);
  bool isOpaque = true;
  for (size_t i = 3; channels == 4 && i < codes.bytes.size(); i += 4)
    isOpaque &= codes.bytes[i] == std::byte{255};
  if (!isOpaque)
    saving.warn("has no alpha; save as .png to keep it");
  writeJpeg(saving.sink, codes, channels == 1);
}

void saveTexture(Saving &saving, void (*write)(const Sink &, const Image &), const Image &image) {
  const FormatInfo &format = infoOf(image.format);
  if (image.kind == ImageKind::Multisample)
    saving.warn("holds the samples as the layers of an array");
  if (!format.depth || image.kind != ImageKind::Plain || image.shape.size() != 3)
    return write(saving.sink, image);
  Image colours = image;
  colours.format = format.bytes == 2 ? Format::R16 : Format::R32f;
  saving.warn(cat("holds the same values as ", colours.format, ", since it can have no 3D depth image"));
  write(saving.sink, colours);
}

void warnOfLevels(Saving &saving, const Image &image) {
  if (image.levels > 1)
    saving.warn(cat("holds only level 0 of ", image.levels, "; save as .ktx2 or .dds to keep them all"));
}

void savePicture(Saving &saving, std::string_view extension, const Image &image, uint32_t lanes) {
  const FormatInfo &format = infoOf(image.format);
  if (image.bytes.empty())
    throw Error(
        cat("cannot save '", saving.argument.name, "' as '", saving.path, "': it is empty; save as .npy"));
  if (extension == "ktx2" || extension == "dds") {
    saveTexture(saving, extension == "dds" ? writeDds : writeKtx2, image);
  } else if (format.compressed) {
    savePicture(saving, extension, convertImage(image, format.decoded), lanes);
  } else {
    warnOfLevels(saving, image);
    if (uint32_t depth = extentOf(image.shape)[2]; depth > 1)
      saving.warn(
          cat("holds the ", depth, " layers or slices one below another; .ktx2 and .npy keep them apart"));
    auto *save = extension == "png" ? savePng : extension == "exr" ? saveExr : saveJpeg;
    save(saving, image, std::min<uint32_t>(lanes, format.channels));
  }
}

void saveBufferAsPicture(Saving &saving, std::string_view extension, Array array) {
  // A buffer such as ?x?x3xi8 has its channels as its last dimension.
  if (array.element.lanes == 1 && array.shape.size() == 3 && array.shape[2] >= 1 && array.shape[2] <= 4) {
    array.element.lanes = array.shape.back();
    array.shape.pop_back();
  }
  ElementType held = array.element;
  if (held.bits > 32) {
    saving.warn("has less precision than these 64-bit values; save as .npy to keep them");
    held.bits = 32;
  }
  savePicture(saving, extension, imageOf(array, *losslessFormat(held)), held.lanes);
}

/// NumPy has no bfloat16, so that goes out as float32.
ElementType npyElement(ElementType element) {
  return element.kind == ScalarKind::BFloat ? ElementType{ScalarKind::Float, 32, element.lanes} : element;
}

void writeLanes(const Sink &sink, const Array &array) {
  if (array.element.kind != ScalarKind::BFloat) {
    sink(asText(array.bytes));
    return;
  }
  std::vector<uint32_t> floats(array.bytes.size() / 2);
  for (size_t lane = 0; lane < floats.size(); ++lane)
    floats[lane] = laneBits(array, lane) << 16U;
  sink(asText(floats));
}

void saveNpy(Saving &saving, const Array &array) {
  saving.sink(npyHeader(npyElement(array.element), array.shape));
  writeLanes(saving.sink, array);
}

/// A few rows at a time: as floats, an 8-bit image is four times its size.
void saveNpy(Saving &saving, const Image &image) {
  const FormatInfo &format = infoOf(image.format);
  if (format.compressed) {
    saveNpy(saving, convertImage(image, format.decoded));
    return;
  }
  ElementType seen = saving.argument.element;
  saving.sink(npyHeader(npyElement(seen), image.shape));
  constexpr int64_t pieceTexels = 1 << 16;
  for (int64_t first = 0, count = elementCount(image.shape); first < count; first += pieceTexels) {
    int64_t size = std::min(pieceTexels, count - first);
    auto start = image.bytes.begin() + (first * format.bytes);
    Array values =
        valuesOf({image.format, ImageKind::Plain, {size}, 1, {start, start + (size * format.bytes)}}, seen);
    writeLanes(saving.sink, values);
  }
}

} // namespace

void checkSavePath(const std::string &path, const Argument &argument) {
  std::string extension = extensionOf(path);
  std::string start = cat("cannot save '", argument.name, "' as '", path, "': ");
  if (extension == "npy")
    return;
  if (std::ranges::count(kSavedExtensions, extension) == 0)
    throw Error(start + "the name must end in .png, .jpg, .exr, .ktx2, .dds or .npy");
  if (argument.shape.empty() || argument.shape.size() > 3)
    throw Error(cat(start, "it has rank ", argument.shape.size(),
                    ", and a picture has 1 to 3 dimensions; save as .npy"));
}

Warnings saveFile(const std::string &path, const Contents &contents, const Argument &argument) {
  checkSavePath(path, argument);
  std::string extension = extensionOf(path);
  OutputFile file(path);
  Saving saving{path, argument, [&](std::string_view bytes) { file.write(bytes); }};
  const auto *image = std::get_if<Image>(&contents);
  if (extension == "npy")
    std::visit([&](const auto &held) { saveNpy(saving, held); }, contents);
  else if (image)
    savePicture(saving, extension, *image, argument.element.lanes);
  else
    saveBufferAsPicture(saving, extension, std::get<Array>(contents));
  if (image && extension == "npy")
    warnOfLevels(saving, *image);
  file.commit();
  return std::move(saving.warnings);
}

Warnings saveEncoded(const std::string &path, const Contents &blocks, const Argument &argument,
                     const Contents *source) {
  if (extensionOf(path) == "npy")
    return saveFile(path, blocks, argument);
  Image picture = encodedPicture(blocks, argument, source);
  Argument decoded = argument;
  decoded.element.lanes = infoOf(picture.format).channels;
  Warnings warnings = saveFile(path, picture, decoded);
  if (const auto *image = std::get_if<Image>(&blocks); image && image->levels > picture.levels)
    warnings.push_back(cat("'", path, "' holds only ", picture.levels, " of ", image->levels,
                           " levels: the next has not one element for each of its blocks"));
  return warnings;
}

std::string encodePng(const Image &image) {
  const FormatInfo &format = infoOf(image.format);
  if (format.compressed)
    return encodePng(convertImage(image, format.decoded));
  bool raw = format.isInteger() || format.numeric == Numeric::Srgb;
  std::string bytes;
  writePng([&](std::string_view piece) { bytes += piece; }, image, raw ? pngFormat(format) : Format::Rgba8,
           format.channels);
  return bytes;
}

} // namespace texel
