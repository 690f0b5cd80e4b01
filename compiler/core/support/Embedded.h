// Files built into the program by `texel_embed` (cmake/Embed.cmake).
#pragma once

#include <span>
#include <string_view>

namespace texel {

struct EmbeddedFile {
  /// The file's name without its folder.
  std::string_view name;
  /// Aligned to 16 bytes.
  std::string_view contents;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

inline const EmbeddedFile *findEmbedded(EmbeddedFiles files, std::string_view name) {
  for (const EmbeddedFile &file : files)
    if (file.name == name)
      return &file;
  return nullptr;
}

} // namespace texel
