// PNG, through libpng. Its callbacks throw; the library holds nothing that its destroy calls do not free.
#include "compiler/core/pixels/Codec.h"
#include "viewer/image/formats/Formats.h"

#include <png.h>

namespace texel {
namespace {

constexpr uint64_t kBestDeflateRatio = 1032;

void ignoreWarning(png_structp, png_const_charp) {}

struct PngReader {
  const InputFile &file;
  size_t position = 0;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, onError, ignoreWarning);
  png_infop info = png_create_info_struct(png);

  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  static void onError(png_structp png, png_const_charp message) {
    static_cast<PngReader *>(png_get_error_ptr(png))->file.damaged(message);
  }
  static void onRead(png_structp png, png_bytep to, size_t size) {
    auto &reader = *static_cast<PngReader *>(png_get_io_ptr(png));
    std::memcpy(to, reader.file.slice(reader.position, size).data(), size);
    reader.position += size;
  }
};

struct PngWriter {
  const Sink &sink;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, this, onError, ignoreWarning);
  png_infop info = png_create_info_struct(png);

  ~PngWriter() { png_destroy_write_struct(&png, &info); }

  static void onError(png_structp, png_const_charp message) {
    throw Error(cat("cannot encode a PNG: ", message, "; save as .npy instead"));
  }
  static void onWrite(png_structp png, png_bytep bytes, size_t size) {
    static_cast<PngWriter *>(png_get_io_ptr(png))->sink({reinterpret_cast<const char *>(bytes), size});
  }
};

} // namespace

LoadedFile decodePng(const InputFile &file) {
  PngReader reader{file};
  png_structp png = reader.png;
  if (!reader.info)
    throw std::bad_alloc();
  png_set_read_fn(png, &reader, PngReader::onRead);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // Samples load as stored, so gamma, profiles and text are skipped unread.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(png, reader.info);

  Shape shape = {png_get_image_height(png, reader.info), png_get_image_width(png, reader.info)};
  uint32_t depth = png_get_bit_depth(png, reader.info);
  uint32_t colourType = png_get_color_type(png, reader.info);
  bool oneChannel = colourType == PNG_COLOR_TYPE_GRAY && png_get_valid(png, reader.info, PNG_INFO_tRNS) == 0;
  Format format =
      depth == 16 ? (oneChannel ? Format::R16 : Format::Rgba16) : (oneChannel ? Format::R8 : Format::Rgba8);
  file.checkSize(format, ImageKind::Plain, shape);
  file.checkHolds(png_get_rowbytes(png, reader.info) * shape[0] / kBestDeflateRatio);

  png_set_expand(png);
  png_set_swap(png);
  if (!oneChannel) {
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
  }
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, reader.info);
  size_t stride = shape[1] * infoOf(format).bytes;
  if (png_get_rowbytes(png, reader.info) != stride)
    file.unsupported("this layout");

  Image image = zeroImage(format, ImageKind::Plain, shape);
  for (int pass = 0; pass < passes; ++pass)
    for (int64_t y = 0; y < shape[0]; ++y)
      png_read_row(png, reinterpret_cast<png_bytep>(&image.bytes[y * stride]), nullptr);
  png_read_end(png, nullptr);
  bool grey = (colourType & PNG_COLOR_MASK_COLOR) == 0;
  return {.contents = std::move(image),
          .grey = grey,
          .narrowBits = static_cast<uint8_t>(grey && depth < 8 ? depth : 0)};
}

void writePng(const Sink &sink, const Image &image, Format as, uint32_t channels) {
  const FormatInfo &from = infoOf(image.format);
  const FormatInfo &to = infoOf(as);
  auto [width, height, depth] = extentOf(image.shape);
  PngWriter writer{sink};
  png_structp png = writer.png;
  if (!writer.info)
    throw std::bad_alloc();
  png_set_write_fn(png, &writer, PngWriter::onWrite, [](png_structp) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // Several times faster than the defaults, for files a few percent larger.
  png_set_compression_level(png, 2);
  png_set_filter(png, 0, PNG_FILTER_UP);
  int colourType = channels == 1   ? PNG_COLOR_TYPE_GRAY
                   : channels == 4 ? PNG_COLOR_TYPE_RGBA
                                   : PNG_COLOR_TYPE_RGB;
  png_set_IHDR(png, writer.info, width, height * depth, to.bits[0], colourType, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, writer.info);
  png_set_swap(png);

  size_t pixelBytes = png_get_channels(png, writer.info) * to.bits[0] / 8;
  std::vector<Texel> texels(width);
  Bytes row(size_t{width} * to.bytes);
  for (size_t y = 0; y < size_t{height} * depth; ++y) {
    const std::byte *source = &image.bytes[y * width * from.bytes];
    if (as == image.format) {
      std::memcpy(row.data(), source, row.size());
    } else {
      decodeTexels(from, source, texels);
      encodeTexels(to, texels, row.data());
    }
    for (size_t x = 1; pixelBytes != to.bytes && x < width; ++x)
      std::memmove(&row[x * pixelBytes], &row[x * to.bytes], pixelBytes);
    png_write_row(png, reinterpret_cast<png_const_bytep>(row.data()));
  }
  png_write_end(png, nullptr);
}

} // namespace texel
