#include "app/model/stored/Folder.h"

#include "compiler/core/support/Diagnostic.h"
#include "compiler/core/support/Text.h"

#include <algorithm>
#include <filesystem>
#include <strings.h>

namespace texel {

std::vector<FolderEntry> listFolder(const std::string &folder) {
  std::vector<FolderEntry> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    entries.push_back({entry->path().filename(), isFolder(entry->path())});
  if (error)
    throw Error(cat("cannot list '", folder, "': ", error.message()));
  std::sort(entries.begin(), entries.end(), [](const FolderEntry &a, const FolderEntry &b) {
    return a.isFolder != b.isFolder ? a.isFolder : strcasecmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  return entries;
}

std::string resolvePath(const std::string &folder, const std::string &typed) {
  const char *home = std::getenv("HOME");
  bool atHome = home != nullptr && (typed == "~" || typed.starts_with("~/"));
  std::error_code error;
  std::filesystem::path base = std::filesystem::current_path(error) / folder;
  std::string path = (base / (atHome ? home + typed.substr(1) : typed)).lexically_normal();
  if (path.size() > 1 && path.ends_with('/'))
    path.pop_back();
  return path;
}

bool isFolder(const std::string &path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

std::string folderOf(const std::string &path) { return resolvePath(path, path.empty() ? "." : ".."); }

std::string fileNameOf(const std::string &path) { return path.substr(path.rfind('/') + 1); }

} // namespace texel
