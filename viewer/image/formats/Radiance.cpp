// Radiance RGBE. stb_image reads it too, but hangs on a truncated file and knows only one orientation.
#include "viewer/image/formats/Formats.h"

#include <cmath>

namespace texel {
namespace {

using Rgbe = std::array<uint8_t, 4>;

/// Two bytes for each channel of a run of 127 pixels.
constexpr uint64_t kMostPixelsPerByte = 16;

class RadianceReader {
public:
  explicit RadianceReader(const InputFile &file) : file_(file) {}

  std::string_view line() {
    std::string_view text = file_.slice(at_, file_.bytes.find('\n', at_) - at_);
    at_ += text.size() + 1;
    return text.substr(0, text.find_last_not_of("\r ") + 1);
  }

  void scanline(std::vector<Rgbe> &row) {
    auto head = file_.littleEndian<Rgbe>(at_);
    if (row.size() < 8 || row.size() > 0x7FFF || head[0] != 2 || head[1] != 2 || head[2] > 127) {
      flatScanline(row);
      return;
    }
    if ((head[2] * 256U) + head[3] != row.size())
      file_.damaged("a row has the wrong length");
    at_ += 4;
    for (size_t c = 0; c < 4; ++c)
      for (size_t x = 0; x < row.size();) {
        size_t count = take<uint8_t>();
        bool run = count > 128;
        count -= run ? 128 : 0;
        checkRun(count, row.size() - x);
        uint8_t repeated = run ? take<uint8_t>() : 0;
        for (; count > 0; --count)
          row[x++][c] = run ? repeated : take<uint8_t>();
      }
  }

private:
  template <class T> T take() {
    at_ += sizeof(T);
    return file_.littleEndian<T>(at_ - sizeof(T));
  }

  void checkRun(size_t count, size_t room) const {
    if (count == 0 || count > room)
      file_.damaged("a run does not fit its row");
  }

  void flatScanline(std::vector<Rgbe> &row) {
    for (Rgbe &pixel : row) {
      pixel = take<Rgbe>();
      if (pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1 && pixel[3] != 0)
        file_.unsupported("the run-length coding from before 1991");
    }
  }

  const InputFile &file_;
  size_t at_ = 0;
};

/// Half of a line such as `-Y 512 +X 1024`.
struct Axis {
  bool vertical;
  bool reversed;
  int64_t size;

  int64_t place(int64_t index) const { return reversed ? size - 1 - index : index; }
};

std::array<Axis, 2> parseAxes(const InputFile &file, std::string_view line) {
  auto words = split(line, ' ');
  std::erase(words, "");
  std::array<Axis, 2> axes{};
  for (size_t i = 0; i < 2 && words.size() == 4; ++i) {
    std::string_view name = words[2 * i];
    if (name == "-Y" || name == "+Y" || name == "-X" || name == "+X")
      axes[i] = {name[1] == 'Y', name == "+Y" || name == "-X",
                 parseNumber<int64_t>(words[(2 * i) + 1]).value_or(0)};
  }
  if (axes[0].vertical == axes[1].vertical)
    file.damaged("its header ends with no size such as '-Y 512 +X 1024'");
  return axes;
}

} // namespace

LoadedFile decodeRadiance(const InputFile &file) {
  RadianceReader reader(file);
  LoadedFile loaded;
  for (std::string_view line = reader.line(); !line.empty(); line = reader.line()) {
    if (line.starts_with("FORMAT=") && !line.ends_with("32-bit_rle_rgbe"))
      file.unsupported("colours other than RGB");
    if (line.starts_with("EXPOSURE=") && parseNumber<double>(line.substr(line.find_last_of("= \t") + 1)) != 1)
      loaded.notes = {cat("'", file.name, "' states an exposure; its values load as stored")};
  }
  auto [outer, inner] = parseAxes(file, reader.line());
  Shape shape = outer.vertical ? Shape{outer.size, inner.size} : Shape{inner.size, outer.size};
  file.checkSize(Format::Rgba32f, ImageKind::Plain, shape);
  file.checkHolds(elementCount(shape) / kMostPixelsPerByte);

  Image image = zeroImage(Format::Rgba32f, ImageKind::Plain, shape);
  std::vector<Rgbe> row(inner.size);
  for (int64_t i = 0; i < outer.size; ++i) {
    reader.scanline(row);
    for (int64_t j = 0; j < inner.size; ++j) {
      auto [red, green, blue, exponent] = row[j];
      float scale = exponent == 0 ? 0 : std::ldexp(1.0F, exponent - 136);
      std::array<float, 4> texel = {red * scale, green * scale, blue * scale, 1};
      int64_t index = outer.vertical ? (outer.place(i) * inner.size) + inner.place(j)
                                     : (inner.place(j) * outer.size) + outer.place(i);
      std::memcpy(&image.bytes[index * sizeof texel], texel.data(), sizeof texel);
    }
  }
  loaded.contents = std::move(image);
  return loaded;
}

} // namespace texel
