// Reading pictures and arrays, and fitting them to a kernel's arguments. Bad input throws Error.
#pragma once

#include "compiler/core/program/Signature.h"

namespace texel {

/// Checked against a file's header, before anything is allocated.
struct LoadLimits {
  /// The largest width or height of a picture, such as the device's `image2D`.
  uint32_t maxExtent = 65536;
  uint64_t maxBytes = uint64_t{8} << 30U;
};

/// How an .npy file's dtype reads its bits.
enum class ArraySign : uint8_t { Signed, Unsigned };

/// A file's values, not yet tied to an argument.
struct LoadedFile {
  /// For messages: the path.
  std::string name;
  /// An Image for a picture; an Array of scalars, in row-major order, for an .npy file.
  Contents contents;
  ArraySign sign = ArraySign::Signed;
  /// Whether a picture is grey, so that red alone holds all of its colour. With one channel, that
  /// channel stands for red, green and blue.
  bool grey = false;
  /// How many bits a PNG's grey samples had, if fewer than 8; they were scaled up to 8.
  uint8_t narrowBits = 0;
  std::vector<std::string> notes;
};

/// What such files are usually called.
inline constexpr std::string_view kLoadedExtensions[] = {"png", "jpg", "jpeg", "exr", "hdr",
                                                         "tga", "bmp", "ktx2", "dds", "npy"};

/// PNG, JPEG, OpenEXR, Radiance, TGA, BMP, KTX2, DDS or .npy, told by content.
LoadedFile loadFile(const std::string &path, const LoadLimits &limits = {});
LoadedFile decodeFile(const std::string &name, std::string_view bytes, const LoadLimits &limits = {});

struct Fitted {
  Contents contents;
  /// What the user should know, such as that only red was taken. Includes the file's own notes.
  std::vector<std::string> notes;
};

/// The file as what `argument` holds: an Image of its format and kind (with a full mip chain if it asks
/// for one), or an Array of its element type. Move the file in: a picture that fits is not copied.
Fitted fitToArgument(LoadedFile file, const Argument &argument);

} // namespace texel
