#include "viewer/image/Load.h"

#include "compiler/core/support/Files.h"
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
