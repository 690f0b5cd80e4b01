#include "app/model/export/ExportFolder.h"

#include "app/model/export/UnlistedExport.h"
#include "compiler/core/support/Files.h"

#include <algorithm>
#include <filesystem>

namespace texel {
namespace {

namespace fs = std::filesystem;

/// After its heading, it is as `sha256sum` writes it.
constexpr std::string_view kListName = ".texel-export";
constexpr std::string_view kHeading = "# Texel's export 1: what `texel export` wrote here, and may replace";

} // namespace

ExportFolder::ExportFolder(std::string folder) : folder_(std::move(folder)) {
  std::error_code absent;
  fs::path list = fs::path(folder_) / kListName;
  std::string text = fs::is_regular_file(list, absent) ? normalizeText(readFile(list)) : "";
  for (std::string_view line : split(text, '\n'))
    if (size_t gap = line.find("  "); gap != std::string_view::npos && !line.starts_with('#'))
      checksums_.emplace(line.substr(gap + 2), line.substr(0, gap));
}

std::string ExportFolder::pathOf(const ExportedFile &file) const { return fs::path(folder_) / file.path; }

bool ExportFolder::mayReplace(const ExportedFile &file) const {
  std::error_code absent;
  if (!fs::is_regular_file(pathOf(file), absent))
    return true;
  ExportedFile found{file.path, readFile(pathOf(file), SIZE_MAX)};
  if (found.contents == file.contents)
    return true;
  auto listed = checksums_.find(file.path);
  // Had an export written it, it would be listed as the other files of its kernel are.
  auto isSibling = [&](const auto &entry) {
    return fs::path(entry.first).replace_extension() == fs::path(file.path).replace_extension();
  };
  if (listed == checksums_.end())
    return std::ranges::none_of(checksums_, isSibling) && isFromUnlistedExport(folder_, found);
  // Git may have changed the line ends.
  return listed->second == checksumOf(found.contents) ||
         listed->second == checksumOf(normalizeText(found.contents));
}

void ExportFolder::write(const std::vector<ExportedFile> &files) {
  // A header alone says itself where it is from, and gets no list beside it.
  bool listed = files.size() > 1 || !checksums_.empty();
  try {
    for (const ExportedFile &file : files) {
      makeFolders(fs::path(pathOf(file)).parent_path());
      writeFile(pathOf(file), file.contents);
      checksums_[file.path] = checksumOf(file.contents);
    }
  } catch (const Error &) {
    // What has been replaced must not look like the user's own to the next export.
    if (listed && !checksums_.empty())
      writeList();
    throw;
  }
  if (listed)
    writeList();
}

void ExportFolder::writeList() const {
  std::string text = cat(kHeading, "\n");
  for (const auto &[path, checksum] : checksums_)
    text += cat(checksum, "  ", path, "\n");
  writeFile(fs::path(folder_) / kListName, text);
}

} // namespace texel
