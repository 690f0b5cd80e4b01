// A folder holds `lock` (one byte long while a kernel runs), `text.mlir`, `project.texel` with that text as
// its kernel, and `origin`: the format's version, whether the text was modified, and the document's path.
// `project-path`, if it is there, names the open project.
#include "app/model/stored/Recovery.h"

#include "app/model/editor/Document.h"
#include "app/model/stored/Settings.h"
#include "compiler/core/support/Files.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>
#include <utility>

namespace texel {
namespace {

constexpr std::string_view kModified = "1 modified ";
constexpr std::string_view kSaved = "1 saved ";

/// The descriptor that holds the folder's lock, or -1.
int takeLock(const std::string &folder, int flags) {
  int descriptor = open((folder + "/lock").c_str(), flags | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    close(descriptor);
    return -1;
  }
  return descriptor;
}

Snapshot readSnapshot(const std::string &folder) {
  Snapshot snapshot;
  snapshot.text = readFile(folder + "/text.mlir");
  snapshot.modified = true;
  try {
    std::string origin = readFile(folder + "/origin");
    snapshot.project = openFile(folder + "/project.texel").project;
    snapshot.modified = !origin.starts_with(kSaved);
    bool known = origin.starts_with(kSaved) || origin.starts_with(kModified);
    snapshot.project.kernel = known ? origin.substr((snapshot.modified ? kModified : kSaved).size()) : "";
    if (stampOf(folder + "/project-path") != FileStamp{})
      snapshot.projectPath = readFile(folder + "/project-path");
  } catch (const Error &) {
    // The text alone is still worth offering.
    snapshot.project = {};
  }
  return snapshot;
}

} // namespace

std::string recoveryRoot() { return userFolder("XDG_STATE_HOME", ".local/state") + "/recovery"; }

Recovery::Recovery(const std::string &root) : folder_(root + "/XXXXXX") {
  makeFolders(root);
  if (mkdtemp(folder_.data()) != nullptr)
    lock_ = takeLock(folder_, O_CREAT);
  if (lock_ < 0)
    throw Error(cat("cannot write in '", root, "': ", std::strerror(errno)));
}

Recovery::~Recovery() { close(lock_); }

void Recovery::store(const Snapshot &snapshot) {
  std::optional<Snapshot> before = std::exchange(stored_, std::nullopt);
  if (!before || before->text != snapshot.text)
    writeFile(folder_ + "/text.mlir", snapshot.text);
  if (!before || before->project != snapshot.project || before->modified != snapshot.modified) {
    writeFile(folder_ + "/origin", cat(snapshot.modified ? kModified : kSaved, snapshot.project.kernel));
    Project project = snapshot.project;
    project.kernel = folder_ + "/text.mlir";
    saveProject(project, folder_ + "/project.texel");
  }
  if (!before || before->projectPath != snapshot.projectPath)
    writeFile(folder_ + "/project-path", snapshot.projectPath);
  stored_ = snapshot;
}

void Recovery::setRunning(bool running) {
  if (running != running_ && ftruncate(lock_, running ? 1 : 0) == 0)
    running_ = running;
}

std::vector<Remains> Recovery::find(const std::string &root) {
  std::vector<Remains> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(root, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string folder = entry->path();
    int lock = takeLock(folder, 0);
    if (lock < 0)
      continue;
    close(lock);
    try {
      found.push_back({folder, readSnapshot(folder), stampOf(folder + "/lock").size > 0});
    } catch (const Error &) {
      // With an `origin` and no text, it may be a later version's.
      if (stampOf(folder + "/text.mlir") == FileStamp{} && stampOf(folder + "/origin") == FileStamp{})
        discard(folder);
    }
  }
  std::sort(found.begin(), found.end(), [](const Remains &a, const Remains &b) {
    return stampOf(a.folder + "/text.mlir").nanoseconds > stampOf(b.folder + "/text.mlir").nanoseconds;
  });
  return found;
}

void Recovery::discard(const std::string &folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

} // namespace texel
