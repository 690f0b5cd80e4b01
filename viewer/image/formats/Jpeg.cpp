// JPEG, through libjpeg-turbo. Its callbacks throw; the library holds nothing that `destroy` does not free.
#include "viewer/image/formats/Formats.h"

#include <cstdio>
#include <memory>

#include <jpeglib.h>
// It needs the header above.
#include <jerror.h>

namespace texel {
namespace {

/// Each scan of a progressive file takes a pass over the whole picture, however small the scan.
constexpr int kMaxScans = 500;
/// Huffman coding spends at least a bit on each 8x8 block, which may be subsampled.
constexpr uint64_t kMostPixelsPerByte = 1024;

[[noreturn]] void onError(j_common_ptr jpeg) {
  const auto &file = *static_cast<const InputFile *>(jpeg->client_data);
  if (jpeg->err->msg_code == JWRN_JPEG_EOF)
    file.cutShort();
  char message[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, message);
  if (jpeg->err->msg_code == JERR_BAD_PRECISION || jpeg->err->msg_code == JERR_SOF_UNSUPPORTED)
    file.unsupported(cat("this coding (", message, ")"));
  file.damaged(message);
}

/// The library would carry on with made-up pixels after these.
void onMessage(j_common_ptr jpeg, int level) {
  int code = jpeg->err->msg_code;
  if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                    code == JWRN_MUST_RESYNC))
    onError(jpeg);
}

void onProgress(j_common_ptr jpeg) {
  if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number > kMaxScans)
    static_cast<const InputFile *>(jpeg->client_data)->unsupported(cat("over ", kMaxScans, " scans"));
}

uint32_t orientationOf(const jpeg_decompress_struct &jpeg) {
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker; marker = marker->next)
    if (auto found = exifOrientation({reinterpret_cast<const char *>(marker->data), marker->data_length}))
      return *found;
  return 1;
}

/// Files hold inks inverted, as Adobe's programs write them.
void inksToRgba(std::vector<JSAMPLE> &row) {
  for (size_t i = 0; i < row.size(); i += 4) {
    for (size_t c = 0; c < 3; ++c)
      row[i + c] = ((row[i + c] * row[i + 3]) + 127) / 255;
    row[i + 3] = 255;
  }
}

/// Puts a stored row where it belongs in the upright picture.
void placeRow(Image &image, uint32_t orientation, int64_t y, const std::vector<JSAMPLE> &row) {
  size_t size = infoOf(image.format).bytes;
  int64_t height = image.shape[0];
  int64_t width = image.shape[1];
  if (orientation == 1) {
    std::memcpy(&image.bytes[y * row.size()], row.data(), row.size());
    return;
  }
  bool flipX = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
  bool flipY = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
  for (int64_t x = 0; x * size < row.size(); ++x) {
    auto [toX, toY] = orientation >= 5 ? std::pair(y, x) : std::pair(x, y);
    int64_t index = ((flipY ? height - 1 - toY : toY) * width) + (flipX ? width - 1 - toX : toX);
    std::memcpy(&image.bytes[index * size], &row[x * size], size);
  }
}

/// Hands the library's output to a sink, a buffer at a time.
struct Destination : jpeg_destination_mgr {
  const Sink &sink;
  std::array<char, 1U << 16U> buffer{};

  explicit Destination(const Sink &to) : jpeg_destination_mgr{}, sink(to) {
    init_destination = [](j_compress_ptr jpeg) { pass(jpeg, 0); };
    empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
      pass(jpeg, sizeof buffer);
      return TRUE;
    };
    term_destination = [](j_compress_ptr jpeg) { pass(jpeg, sizeof buffer - jpeg->dest->free_in_buffer); };
  }

  static void pass(j_compress_ptr jpeg, size_t bytes) {
    auto &self = *static_cast<Destination *>(jpeg->dest);
    self.sink({self.buffer.data(), bytes});
    self.next_output_byte = reinterpret_cast<JOCTET *>(self.buffer.data());
    self.free_in_buffer = self.buffer.size();
  }
};

[[noreturn]] void onWriteError(j_common_ptr jpeg) {
  char message[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, message);
  throw Error(cat("cannot save a JPEG: ", message, "; save as .png"));
}

} // namespace

std::optional<uint32_t> exifOrientation(std::string_view segment) {
  if (!segment.starts_with(std::string_view("Exif\0\0", 6)))
    return std::nullopt;
  std::string_view tiff = segment.substr(6);
  auto number = [&, little = tiff.starts_with("II")](size_t offset, size_t size) {
    size_t value = 0;
    for (size_t i = 0; i < size && offset + size <= tiff.size(); ++i)
      value = (value << 8U) | static_cast<uint8_t>(tiff[offset + (little ? size - 1 - i : i)]);
    return value;
  };
  constexpr size_t orientationTag = 0x112;
  constexpr size_t longType = 4;
  size_t directory = number(4, 4);
  for (size_t i = 0, count = number(directory, 2); i < count; ++i) {
    size_t entry = directory + 2 + (12 * i);
    size_t value = number(entry + 8, number(entry + 2, 2) == longType ? 4 : 2);
    if (number(entry, 2) == orientationTag && value >= 1 && value <= 8)
      return value;
  }
  return std::nullopt;
}

LoadedFile decodeJpeg(const InputFile &file) {
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{.progress_monitor = onProgress};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = onError;
  errors.emit_message = onMessage;
  jpeg.client_data = const_cast<InputFile *>(&file);
  std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&jpeg, jpeg_destroy_decompress);
  jpeg_create_decompress(&jpeg);
  jpeg.progress = &progress;
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char *>(file.bytes.data()), file.bytes.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&jpeg, TRUE);

  bool grey = jpeg.num_components == 1;
  bool inks = jpeg.num_components == 4;
  jpeg.out_color_space = grey ? JCS_GRAYSCALE : inks ? JCS_CMYK : JCS_EXT_RGBA;
  Format format = grey ? Format::R8 : Format::Rgba8;
  uint32_t orientation = orientationOf(jpeg);
  Shape shape = {jpeg.image_height, jpeg.image_width};
  if (orientation >= 5)
    std::swap(shape[0], shape[1]);
  file.checkSize(format, ImageKind::Plain, shape);
  if (jpeg.arith_code == FALSE)
    file.checkHolds(elementCount(shape) / kMostPixelsPerByte);

  jpeg_start_decompress(&jpeg);
  Image image = zeroImage(format, ImageKind::Plain, shape);
  std::vector<JSAMPLE> row(size_t{jpeg.output_width} * jpeg.output_components);
  for (uint32_t y = 0; y < jpeg.output_height; ++y) {
    JSAMPROW start = row.data();
    jpeg_read_scanlines(&jpeg, &start, 1);
    if (inks)
      inksToRgba(row);
    placeRow(image, orientation, y, row);
  }
  LoadedFile loaded{.contents = std::move(image), .grey = grey};
  if (inks)
    loaded.notes.push_back(cat("'", file.name, "' is CMYK; it was turned into RGB with no colour profile"));
  return loaded;
}

void writeJpeg(const Sink &sink, const Image &image, bool grey) {
  constexpr int kQuality = 95;
  auto [width, height, depth] = extentOf(image.shape);
  jpeg_error_mgr errors{};
  Destination destination(sink);
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = onWriteError;
  std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> owner(&jpeg, jpeg_destroy_compress);
  jpeg_create_compress(&jpeg);
  jpeg.dest = &destination;
  jpeg.image_width = width;
  jpeg.image_height = height * depth;
  jpeg.input_components = grey ? 1 : 4;
  jpeg.in_color_space = grey ? JCS_GRAYSCALE : JCS_EXT_RGBX;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, kQuality, TRUE);
  // A shader's colours change from one pixel to the next, so they are not subsampled.
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&jpeg, TRUE);
  std::vector<JSAMPLE> row(size_t{width} * 4);
  for (size_t y = 0; y < jpeg.image_height; ++y) {
    std::memcpy(row.data(), &image.bytes[y * row.size()], row.size());
    for (size_t x = 0; grey && x < width; ++x)
      row[x] = row[4 * x];
    JSAMPROW start = row.data();
    jpeg_write_scanlines(&jpeg, &start, 1);
  }
  jpeg_finish_compress(&jpeg);
}

} // namespace texel
