#include "app/model/process/Programs.h"

#include "app/model/process/Protocol.h"
#include "compiler/core/support/Text.h"

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace texel {
namespace {

Error cannotStart(const std::string &path) {
  return Error(cat("cannot start '", path, "': ", std::strerror(errno),
                   "; the studio needs texel and texel-studio in one folder"));
}

} // namespace

std::string programBeside(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::string pinProgram(const std::string &path) {
  int opened = open(path.c_str(), O_PATH | O_CLOEXEC);
  // Above the descriptors that a child is given before it starts.
  int pinned = opened < 0 ? opened : fcntl(opened, F_DUPFD_CLOEXEC, protocol::kChildSocket + 1);
  if (pinned < 0)
    throw cannotStart(path);
  close(opened);
  return cat("/proc/self/fd/", pinned);
}

void becomeProgram(const std::string &path, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), path);
  std::vector<char *> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execv(path.c_str(), pointers.data());
  throw cannotStart(path);
}

} // namespace texel
