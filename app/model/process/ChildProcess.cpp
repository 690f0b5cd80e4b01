#include "app/model/process/ChildProcess.h"

#include "compiler/core/support/Text.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace texel {

ChildProcess::ChildProcess(const std::string &program) {
  auto fail = [](int error) {
    return Error(cat("cannot start the compiler's process: ", std::strerror(error)));
  };
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw fail(errno);

  // Standard output carries the parent's results, so whatever a pass prints goes to standard error.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], protocol::kChildSocket);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::string name = "texel";
  std::string flag(protocol::kChildFlag);
  char *arguments[] = {name.data(), flag.data(), nullptr};
  int error = posix_spawn(&id_, program.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw fail(error);
  }
  socket_ = ends[0];
}

ChildProcess::~ChildProcess() {
  if (id_ != 0)
    finish();
  close(socket_);
}

uint64_t ChildProcess::residentBytes() const {
  int file = open(cat("/proc/", id_, "/statm").c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  char text[128];
  ssize_t size = read(file, text, sizeof text);
  close(file);
  std::vector<std::string_view> pages = split({text, static_cast<size_t>(std::max<ssize_t>(size, 0))}, ' ');
  return pages.size() < 2 ? 0 : parseNumber<uint64_t>(pages[1]).value_or(0) * sysconf(_SC_PAGESIZE);
}

bool ChildProcess::hungUp() const {
  pollfd watched{socket_, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

void ChildProcess::kill() const {
  if (id_ != 0)
    ::kill(id_, SIGKILL);
}

std::string ChildProcess::finish() {
  kill();
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : cat("exit status ", WEXITSTATUS(status));
}

} // namespace texel
