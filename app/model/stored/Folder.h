// What the file dialog shows.
#pragma once

#include <string>
#include <vector>

namespace texel {

struct FolderEntry {
  std::string name;
  bool isFolder = false;
};

/// Folders first, then by name in any case. Throws Error.
std::vector<FolderEntry> listFolder(const std::string &folder);

/// The absolute path that `typed` names from `folder`; it may be absolute already, or start with `~`.
std::string resolvePath(const std::string &folder, const std::string &typed);
bool isFolder(const std::string &path);
/// The absolute folder that holds a file; the working folder for an empty path.
std::string folderOf(const std::string &path);
std::string fileNameOf(const std::string &path);

} // namespace texel
