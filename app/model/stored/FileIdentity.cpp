#include "app/model/stored/FileIdentity.h"

#include "compiler/core/support/Text.h"

#include <filesystem>
#include <sys/stat.h>

namespace texel {

std::optional<std::string> identityOf(const std::string &path) {
  namespace fs = std::filesystem;
  constexpr int kMaxLinks = 40;
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0)
    return S_ISREG(status.st_mode) ? std::optional(cat(status.st_dev, ":", status.st_ino)) : std::nullopt;
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  for (int links = 0; links < kMaxLinks && fs::is_symlink(place, error); ++links)
    place = place.parent_path() / fs::read_symlink(place, error);
  fs::path resolved = fs::weakly_canonical(place, error);
  return error ? std::nullopt : std::optional(resolved.native());
}

} // namespace texel
