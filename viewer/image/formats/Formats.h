// One decoder, and for some an encoder, for each file format.
#pragma once

#include "viewer/image/Load.h"

#include <cstring>
#include <functional>

namespace texel {

/// A file that is being decoded.
struct InputFile {
  const std::string &name;
  std::string_view bytes;
  const LoadLimits &limits;
  /// The format's name, for messages.
  std::string_view kind;

  [[noreturn]] void fail(std::string_view cause) const;
  /// The file breaks its format's rules.
  [[noreturn]] void damaged(std::string_view how) const;
  [[noreturn]] void cutShort() const;
  /// The file is valid, but Texel cannot read it.
  [[noreturn]] void unsupported(std::string_view what) const;

  /// These fail if the file ends too soon.
  std::string_view slice(uint64_t offset, uint64_t size) const;
  template <class T> T littleEndian(uint64_t offset) const {
    T value{};
    slice(offset, sizeof value).copy(reinterpret_cast<char *>(&value), sizeof value);
    return value;
  }

  /// Fails if an image is empty or over the limits. After this, no product of its extents overflows.
  void checkSize(Format format, ImageKind imageKind, const Shape &shape, uint32_t levels = 1) const;
  /// Fails if what the header describes takes more than the file's size, however well compressed.
  void checkHolds(uint64_t leastBytes) const;
};

LoadedFile decodePng(const InputFile &file);
LoadedFile decodeJpeg(const InputFile &file);
LoadedFile decodeExr(const InputFile &file);
LoadedFile decodeRadiance(const InputFile &file);
LoadedFile decodeBmp(const InputFile &file);
LoadedFile decodeTga(const InputFile &file);
LoadedFile decodeKtx2(const InputFile &file);
LoadedFile decodeDds(const InputFile &file);
LoadedFile decodeNpy(const InputFile &file);

/// Makes the byte that 32-bit pixels leave unused their alpha, if there is one and they have no other.
bool takeSpareByte(uint32_t bits, std::array<uint32_t, 4> &masks);
enum class AlphaClaim : uint8_t {
  /// The file declares no alpha, so it is opaque unless it varies.
  None,
  /// The file declares it in a way that writers misuse, so it is opaque if it is 0 everywhere.
  Doubtful,
};
/// Keeps the alpha that was decoded, or makes the picture opaque.
void settleAlpha(const InputFile &file, LoadedFile &loaded, AlphaClaim claim);

/// TGA has no signature, so this goes by whether the header makes sense.
bool looksLikeTga(std::string_view bytes);
/// The orientation, 1 to 8, in the body of a JPEG's APP1 segment.
std::optional<uint32_t> exifOrientation(std::string_view segment);
/// As NumPy names it: `float32`.
std::string dtypeName(ElementType scalar, ArraySign sign = ArraySign::Signed);

/// Takes a file's bytes, piece by piece.
using Sink = std::function<void(std::string_view)>;

/// Level 0 of an uncompressed image, converted to `as`: a format of four 8 or 16-bit channels.
/// Of these, `channels` are written.
void writePng(const Sink &sink, const Image &image, Format as, uint32_t channels);
/// Level 0 of an image of half, float or 32-bit unsigned channels.
void writeExr(const Sink &sink, const Image &image, uint32_t channels);
void writeKtx2(const Sink &sink, const Image &image);
void writeDds(const Sink &sink, const Image &image);
/// Level 0 of an image of four 8-bit channels, of which the first is written as grey, or three as colour.
void writeJpeg(const Sink &sink, const Image &image, bool grey);
/// An array's bytes follow this. `shape` excludes the lanes.
std::string npyHeader(ElementType element, Shape shape);

} // namespace texel
