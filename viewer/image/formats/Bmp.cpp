// BMP, with the headers of OS/2 and of Windows.
#include "viewer/image/formats/Formats.h"
#include "viewer/image/formats/StoredLayout.h"

#include <algorithm>

namespace texel {
namespace {

constexpr size_t kFileHeaderBytes = 14;
constexpr size_t kMasksOffset = 54;
constexpr uint32_t kTopByte = 0xFF000000;

enum class Compression : uint32_t { None, Runs8, Runs4, Masks, Jpeg, Png, MasksWithAlpha };

struct Header {
  uint64_t pixelsOffset = 0;
  uint32_t bytes = 0;
  Shape shape;
  bool topDown = false;
  uint32_t depth = 0;
  Compression compression = Compression::None;
  /// 0 for all that the depth can number.
  uint32_t colours = 0;

  bool isOldest() const { return bytes == 12; }
  bool hasRuns() const { return compression == Compression::Runs8 || compression == Compression::Runs4; }
  bool hasMasks() const {
    return compression == Compression::Masks || compression == Compression::MasksWithAlpha;
  }
  bool hasAlphaMask() const {
    return (bytes >= 56 && bytes != 64) || compression == Compression::MasksWithAlpha;
  }
  /// Masks that a header has no room for follow it.
  uint64_t end() const {
    return std::max<uint64_t>(kFileHeaderBytes + bytes,
                              !hasMasks() ? 0 : kMasksOffset + (hasAlphaMask() ? 16 : 12));
  }
  /// Where the file's `row`th row goes.
  int64_t place(int64_t row) const { return topDown ? row : shape[0] - 1 - row; }
};

Header headerOf(const InputFile &file) {
  Header header{file.littleEndian<uint32_t>(10), file.littleEndian<uint32_t>(kFileHeaderBytes)};
  constexpr uint32_t kSizes[] = {12, 16, 40, 52, 56, 64, 108, 124};
  if (std::ranges::count(kSizes, header.bytes) == 0)
    file.damaged("its header has an unknown size");
  int64_t width = header.isOldest() ? file.littleEndian<uint16_t>(18) : file.littleEndian<int32_t>(18);
  int64_t height = header.isOldest() ? file.littleEndian<uint16_t>(20) : file.littleEndian<int32_t>(22);
  header.shape = {std::abs(height), width};
  header.topDown = height < 0;
  header.depth = file.littleEndian<uint16_t>(header.isOldest() ? 24 : 28);
  if (header.bytes >= 40) {
    header.compression = file.littleEndian<Compression>(30);
    header.colours = file.littleEndian<uint32_t>(46);
  }
  // OS/2 gives the numbers from 3 on to other schemes.
  if (header.compression > (header.bytes == 64 ? Compression::Runs4 : Compression::MasksWithAlpha))
    file.unsupported(cat("compression of type ", static_cast<uint32_t>(header.compression)));
  if (header.pixelsOffset < header.end())
    file.damaged("its pixels start inside its header");
  return header;
}

/// Visits each row of a file with no runs. The last row may lack its padding.
template <class Visit> void forEachRow(const InputFile &file, const Header &header, const Visit &visit) {
  uint64_t bytes = ((header.shape[1] * header.depth) + 7) / 8;
  for (int64_t row = 0; row < header.shape[0]; ++row)
    visit(header.place(row), file.slice(header.pixelsOffset + (row * ((bytes + 3) / 4 * 4)), bytes));
}

/// Writes palette indices to an image, whose pixels start as the first colour.
class Painter {
public:
  Painter(const InputFile &file, const Header &header)
      : image(zeroImage(Format::Rgba8, ImageKind::Plain, header.shape)) {
    uint64_t entryBytes = header.isOldest() ? 3 : 4;
    uint64_t count = std::min<uint64_t>({header.colours != 0 ? header.colours : 256, 1U << header.depth,
                                         (header.pixelsOffset - header.end()) / entryBytes});
    if (count == 0)
      file.damaged("it has no palette");
    palette_.fill(kTopByte);
    layoutByOrder(Format::Rgba8, header.isOldest() ? "bgr" : "bgrx")
        .unpack(file.slice(header.end(), count * entryBytes), reinterpret_cast<std::byte *>(palette_.data()));
    for (size_t at = 0; at < image.bytes.size(); at += 4)
      std::memcpy(&image.bytes[at], palette_.data(), 4);
  }

  /// Writers pad their runs, so what falls past the row's end is dropped.
  void paint(int64_t y, int64_t x, uint32_t index) {
    if (x < image.shape[1])
      std::memcpy(&image.bytes[((y * image.shape[1]) + x) * 4], &palette_[index], 4);
  }

  Image image;

private:
  std::array<uint32_t, 256> palette_{};
};

void paintRuns(const InputFile &file, const Header &header, Painter &painter) {
  enum Escape : uint8_t { EndOfRow, EndOfPicture, Skip };
  uint64_t at = header.pixelsOffset;
  auto next = [&] { return file.littleEndian<uint8_t>(at++); };
  for (int64_t row = 0, x = 0; row < header.shape[0];) {
    // Some writers leave out the marks that end the last row.
    if (at == file.bytes.size() && row + 1 == header.shape[0] && x >= header.shape[1])
      return;
    uint32_t count = next();
    uint32_t code = next();
    if (count != 0) {
      for (uint32_t i = 0; i < count; ++i)
        painter.paint(header.place(row), x++,
                      packedSample(file.slice(at - 1, 1), header.depth, i % (8 / header.depth)));
    } else if (code == EndOfRow) {
      x = 0;
      ++row;
    } else if (code == EndOfPicture) {
      return;
    } else if (code == Skip) {
      x += next();
      row += next();
    } else {
      std::string_view indices = file.slice(at, ((code * header.depth) + 15) / 16 * 2);
      for (uint32_t i = 0; i < code; ++i)
        painter.paint(header.place(row), x++, packedSample(indices, header.depth, i));
      at += indices.size();
    }
  }
}

Image readIndexed(const InputFile &file, const Header &header) {
  Painter painter(file, header);
  if (header.hasRuns())
    paintRuns(file, header, painter);
  else
    forEachRow(file, header, [&](int64_t y, std::string_view row) {
      for (int64_t x = 0; x < header.shape[1]; ++x)
        painter.paint(y, x, packedSample(row, header.depth, x));
    });
  return std::move(painter.image);
}

LoadedFile readColours(const InputFile &file, const Header &header) {
  using Masks = std::array<uint32_t, 4>;
  Masks masks = header.depth == 16 ? Masks{0x7C00, 0x03E0, 0x001F} : Masks{0xFF0000, 0xFF00, 0xFF};
  uint32_t alphaMask = header.hasAlphaMask() ? file.littleEndian<uint32_t>(kMasksOffset + 12) : 0;
  if (header.hasMasks()) {
    for (size_t c = 0; c < 3; ++c)
      masks[c] = file.littleEndian<uint32_t>(kMasksOffset + (4 * c));
    masks[3] = alphaMask;
  }
  bool hasSpareByte = takeSpareByte(header.depth, masks);
  std::optional<StoredLayout> layout = layoutByMasks(header.depth, masks);
  if (!layout)
    file.unsupported("these masks of colours");
  file.checkSize(layout->format, ImageKind::Plain, header.shape);
  Image image = zeroImage(layout->format, ImageKind::Plain, header.shape);
  size_t stride = image.bytes.size() / header.shape[0];
  forEachRow(file, header,
             [&](int64_t y, std::string_view row) { layout->unpack(row, &image.bytes[y * stride]); });
  LoadedFile loaded{.contents = std::move(image)};
  if (hasSpareByte)
    settleAlpha(file, loaded, alphaMask == kTopByte ? AlphaClaim::Doubtful : AlphaClaim::None);
  return loaded;
}

} // namespace

LoadedFile decodeBmp(const InputFile &file) {
  Header header = headerOf(file);
  if (header.compression == Compression::Jpeg || header.compression == Compression::Png) {
    InputFile inner{file.name, file.bytes.substr(file.slice(0, header.pixelsOffset).size()), file.limits,
                    file.kind};
    return header.compression == Compression::Png ? decodePng(inner) : decodeJpeg(inner);
  }
  constexpr uint32_t kDepths[] = {1, 2, 4, 8, 16, 24, 32};
  if (std::ranges::count(kDepths, header.depth) == 0)
    file.unsupported(cat(header.depth, " bits to a pixel"));
  if ((header.hasRuns() && header.depth != (header.compression == Compression::Runs8 ? 8 : 4)) ||
      (header.hasMasks() && header.depth <= 8))
    file.damaged("its compression does not suit its bits to a pixel");
  file.checkSize(Format::Rgba8, ImageKind::Plain, header.shape);
  // Runs can skip pixels, but no real file skips nearly all.
  file.checkHolds(header.pixelsOffset +
                  (elementCount(header.shape) * header.depth / (header.hasRuns() ? 32768 : 8)));
  return header.depth <= 8 ? LoadedFile{.contents = readIndexed(file, header)} : readColours(file, header);
}

} // namespace texel
