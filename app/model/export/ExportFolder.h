// The folder that an export goes to, which may hold a user's own files under the same common names.
#pragma once

#include "app/model/export/Export.h"

namespace texel {

/// A list in the folder holds the checksum of each file that an export wrote.
class ExportFolder {
public:
  explicit ExportFolder(std::string folder);

  std::string pathOf(const ExportedFile &file) const;
  /// Whether writing it loses nothing: it is new, or stands there as an export left it.
  bool mayReplace(const ExportedFile &file) const;
  /// Throws Error.
  void write(const std::vector<ExportedFile> &files);

private:
  void writeList() const;

  std::string folder_;
  /// By the path within the folder.
  std::map<std::string, std::string> checksums_;
};

} // namespace texel
