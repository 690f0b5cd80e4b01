// Writing an argument's contents to a file. Failures throw Error.
#pragma once

#include "compiler/core/program/Signature.h"

namespace texel {

/// Throws unless `path` has an extension that `saveFile` can write for this argument. Call it before a
/// long run.
void checkSavePath(const std::string &path, const Argument &argument);

/// Writes .png (8 or 16 bits), .exr, .ktx2 or .npy, by the extension. Returns a warning for each thing
/// that the file cannot hold: precision, range, levels.
std::vector<std::string> saveFile(const std::string &path, const Contents &contents,
                                  const Argument &argument);

/// Level 0 as a PNG file's bytes, clamped to 0..1 in 8 bits, with layers and slices one below another.
/// One channel gives grey.
std::string encodePng(const Image &image);

} // namespace texel
