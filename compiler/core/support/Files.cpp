#include "compiler/core/support/Files.h"

#include "compiler/core/support/SizeText.h"
#include "compiler/core/support/Temporaries.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace texel {
namespace {

namespace fs = std::filesystem;

std::string explain(int error, bool writing) {
  switch (error) {
  case ENOENT:
    return writing ? "its folder does not exist; create it, or choose another path"
                   : "no such file; check the path";
  case EISDIR:
    return "it is a folder; name a file";
  case EACCES:
  case EPERM:
    return writing ? "permission denied, as the file or its folder is read-only; choose another path"
                   : "permission denied; check the file's permissions";
  case EROFS:
    return "the file system is read-only; choose another path";
  case ENOSPC:
  case EDQUOT:
    return "no space is left, as the disk is full; free some, or choose another path";
  default:
    return cat(std::generic_category().message(error), "; check the path");
  }
}

/// The descriptor that a name such as /dev/stdout stands for. Opening it anew would lose its position.
std::optional<int> descriptorNamed(std::string_view path) {
  if (path == "/dev/stdout")
    return STDOUT_FILENO;
  if (path == "/dev/stderr")
    return STDERR_FILENO;
  for (std::string_view folder : {"/dev/fd/", "/proc/self/fd/"})
    if (path.starts_with(folder))
      return parseNumber<int>(path.substr(folder.size()));
  return std::nullopt;
}

/// Follows links, also to a file that does not exist yet.
fs::path followLinks(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

} // namespace

std::string readFile(const std::string &path, size_t maxBytes) {
  auto failure = [&](const std::string &cause) { return Error(cat("cannot read '", path, "': ", cause)); };
  auto tooLarge = [&] {
    return failure(cat("it is over the limit of ", bytesText(maxBytes), "; use a smaller file"));
  };
  auto close = [](FILE *file) { std::fclose(file); };
  std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  struct stat status = {};
  if (!file || fstat(fileno(file.get()), &status) != 0)
    throw failure(explain(errno, false));
  std::string bytes;
  if (S_ISREG(status.st_mode)) {
    if (static_cast<size_t>(status.st_size) > maxBytes)
      throw tooLarge();
    bytes.reserve(status.st_size);
  }
  char chunk[1U << 16U];
  for (size_t count = sizeof chunk; count == sizeof chunk;) {
    count = std::fread(chunk, 1, sizeof chunk, file.get());
    if (std::ferror(file.get()) != 0)
      throw failure(explain(errno, false));
    if (count > maxBytes - bytes.size())
      throw tooLarge();
    bytes.append(chunk, count);
  }
  return bytes;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat old = {};
  bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT)
    fail(errno);
  if (auto inherited = descriptorNamed(path_)) {
    std::fflush(nullptr);
    descriptor_ = fcntl(*inherited, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    static std::atomic<unsigned> serial;
    fs::path destination = followLinks(path_);
    destination_ = destination;
    do {
      temporary_ = destination.parent_path() / cat(".texel-", getpid(), "-", serial++, ".tmp");
      descriptor_ = temporaries::create(temporary_, exists ? 0600 : 0666);
    } while (descriptor_ < 0 && errno == EEXIST);
    if (descriptor_ >= 0 && exists) {
      // Only a privileged user may give a file away, so this is allowed to fail.
      [[maybe_unused]] int result = fchown(descriptor_, old.st_uid, old.st_gid);
      fchmod(descriptor_, old.st_mode & 07777U);
    }
  }
  if (descriptor_ < 0)
    fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0)
    close(descriptor_);
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
    temporaries::forget(temporary_);
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      fail(errno);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void OutputFile::commit() {
  // Only a file that replaces another waits for the disk: a power cut must not lose both.
  bool replaces = !temporary_.empty() && access(destination_.c_str(), F_OK) == 0;
  if (replaces && fdatasync(descriptor_) != 0 && errno != EINVAL)
    fail(errno);
  if (close(std::exchange(descriptor_, -1)) != 0)
    fail(errno);
  if (!temporary_.empty() && std::rename(temporary_.c_str(), destination_.c_str()) != 0)
    fail(errno);
  temporaries::forget(std::exchange(temporary_, {}));
}

void OutputFile::fail(int error) const {
  throw Error(cat("cannot write '", path_, "': ", explain(error, true)));
}

void writeFile(const std::string &path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

void makeFolders(const std::string &path) {
  std::error_code error;
  if (!path.empty())
    fs::create_directories(path, error);
  if (error)
    throw Error(cat("cannot make the folder '", path, "': ", explain(error.value(), true)));
}

std::string extensionOf(std::string_view path) {
  size_t dot = path.find_last_of("./");
  std::string extension(dot == std::string_view::npos || path[dot] == '/' ? "" : path.substr(dot + 1));
  for (char &letter : extension)
    if (letter >= 'A' && letter <= 'Z')
      letter += 'a' - 'A';
  return extension;
}

} // namespace texel
