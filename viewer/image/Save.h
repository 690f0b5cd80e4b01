// Writing an argument's contents to a file. Failures throw Error.
#pragma once

#include "compiler/core/program/Signature.h"

namespace texel {

inline constexpr std::string_view kSavedExtensions[] = {"png", "jpg", "jpeg", "exr", "ktx2", "dds", "npy"};

/// Throws unless `path` has an extension that `saveFile` can write for this argument. Call it before a
/// long run.
void checkSavePath(const std::string &path, const Argument &argument);

/// Writes the format that the extension names. Returns a warning for each thing
/// that the file cannot hold: precision, range, levels.
std::vector<std::string> saveFile(const std::string &path, const Contents &contents,
                                  const Argument &argument);

/// The same for an argument that `encodes` a picture: KTX2 and DDS files are compressed, other pictures
/// decoded, and an .npy file has the blocks as they are. `source` is as for `encodedPicture`.
std::vector<std::string> saveEncoded(const std::string &path, const Contents &blocks,
                                     const Argument &argument, const Contents *source);

/// Level 0 as a PNG file's bytes, clamped to 0..1 in 8 bits, with layers and slices one below another.
/// One channel gives grey.
std::string encodePng(const Image &image);

} // namespace texel
