#include "viewer/image/Load.h"

#include "compiler/core/Files.h"
#include "viewer/image/formats/Formats.h"

#include <algorithm>
#include <sys/stat.h>

namespace texel {
namespace {

struct Decoder {
  std::string_view kind;
  std::string_view signature;
  LoadedFile (*decode)(const InputFile &);
};

constexpr Decoder kDecoders[] = {
    {"PNG", "\x89PNG", decodePng},          {"JPEG", "\xFF\xD8\xFF", decodeJpeg},
    {"OpenEXR", "v/1\x01", decodeExr},      {"Radiance", "#?", decodeRadiance},
    {"KTX2", "\xABKTX 20\xBB", decodeKtx2}, {"DDS", "DDS ", decodeDds},
    {".npy", "\x93NUMPY", decodeNpy},       {"BMP", "BM", decodeBmp},
};

/// What a file that Texel does not read seems to be.
std::string_view describeForeign(std::string_view bytes) {
  constexpr std::pair<std::string_view, std::string_view> signatures[] = {
      {"GIF8", "a GIF file"},
      {"II*", "a TIFF file"},
      {{"MM\0*", 4}, "a TIFF file"},
      {"RIFF", "a WebP or other RIFF file"},
      {"\xABKTX 11", "a KTX 1 file"},
      {"8BPS", "a Photoshop file"},
      {"PK\x03\x04", "a ZIP or .npz archive"},
      {"version https://git-lfs", "a Git LFS pointer"}};
  for (auto [signature, description] : signatures)
    if (bytes.starts_with(signature))
      return description;
  return bytes.empty() ? "empty" : "not a picture or an array that Texel knows";
}

LoadedFile decodeByContent(InputFile file) {
  for (const Decoder &decoder : kDecoders)
    if (file.bytes.starts_with(decoder.signature)) {
      file.kind = decoder.kind;
      return decoder.decode(file);
    }
  file.kind = "TGA";
  if (looksLikeTga(file.bytes))
    return decodeTga(file);
  file.fail(cat("it is ", describeForeign(file.bytes),
                "; give a PNG, JPEG, OpenEXR, Radiance, TGA, BMP, KTX2, DDS or .npy file"));
}

} // namespace

void InputFile::fail(std::string_view cause) const { throw Error(cat("cannot load '", name, "': ", cause)); }

void InputFile::damaged(std::string_view how) const {
  fail(cat("this ", kind, " file is damaged (", how, "); save or copy it again"));
}

void InputFile::cutShort() const {
  fail(cat("this ", kind, " file is truncated: its header promises more than its ", bytes.size(),
           " bytes hold; save or copy it again"));
}

void InputFile::unsupported(std::string_view what) const {
  fail(cat("Texel does not read ", kind, " files with ", what, "; convert it to another format"));
}

std::string_view InputFile::slice(uint64_t offset, uint64_t size) const {
  if (offset > bytes.size() || size > bytes.size() - offset)
    cutShort();
  return bytes.substr(offset, size);
}

void InputFile::checkSize(Format format, ImageKind imageKind, const Shape &shape, uint32_t levels) const {
  std::string size = join(Shape(shape.rbegin(), shape.rend()), "x");
  if (std::ranges::min(shape) < 1)
    damaged(cat("its size is ", size));
  if (std::ranges::max(shape) > limits.maxExtent)
    fail(cat("it is ", size, ", over the limit of ", limits.maxExtent, " on a side; use a smaller picture"));
  if (levels > fullLevelCount(shape, imageKind))
    damaged(cat(levels, " mip levels are too many for ", size));
  if (size_t needed = levelOffset(format, shape, imageKind, levels); needed > limits.maxBytes)
    fail(cat("at ", size, " it takes ", needed >> 20U, " MiB, over the limit of ", limits.maxBytes >> 20U,
             " MiB; use a smaller picture"));
}

void InputFile::checkHolds(uint64_t leastBytes) const { slice(0, leastBytes); }

LoadedFile decodeFile(const std::string &name, std::string_view bytes, const LoadLimits &limits) {
  InputFile file{name, bytes, limits};
  try {
    LoadedFile loaded = decodeByContent(file);
    loaded.name = name;
    return loaded;
  } catch (const std::bad_alloc &) {
    file.fail("there is not enough memory; use a smaller file");
  }
}

LoadedFile loadFile(const std::string &path, const LoadLimits &limits) {
  // A pipe or a device may never end, so it gets the smaller, default cap.
  struct stat status = {};
  bool regular = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  uint64_t cap = std::max(limits.maxBytes, LoadLimits{}.maxBytes);
  return decodeFile(path, regular ? readFile(path, cap) : readFile(path), limits);
}

} // namespace texel
