#include "compiler/core/support/Temporaries.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <list>
#include <unistd.h>

namespace texel::temporaries {
namespace {

/// Never freed, since a signal may come while the program exits.
std::list<std::string> &paths() {
  static auto *all = new std::list<std::string>;
  return *all;
}

std::atomic_flag busy;

/// A lock that a signal handler may take: no signal reaches the thread that holds it. Its holder
/// must not allocate, since the handler may have interrupted the allocator.
void lock(sigset_t *before) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, before);
  while (busy.test_and_set()) {
  }
}

class Exclusive {
public:
  Exclusive() { lock(&before_); }
  ~Exclusive() {
    busy.clear();
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }
  Exclusive(const Exclusive &) = delete;
  Exclusive &operator=(const Exclusive &) = delete;

private:
  sigset_t before_{};
};

void removeAndEnd(int signal) {
  removeAll();
  // The parent must see that the signal ended it.
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
}

} // namespace

int create(const std::string &path, mode_t mode) {
  std::list<std::string> &all = paths();
  std::list<std::string> entry = {path};
  Exclusive exclusive;
  int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor >= 0)
    all.splice(all.end(), entry);
  return descriptor;
}

void forget(const std::string &path) {
  std::list<std::string> &all = paths();
  std::list<std::string> entry;
  Exclusive exclusive;
  if (auto found = std::ranges::find(all, path); found != all.end())
    entry.splice(entry.end(), all, found);
}

void removeAll() {
  const std::list<std::string> &all = paths();
  lock(nullptr);
  for (const std::string &path : all)
    unlink(path.c_str());
}

void removeOnSignals() {
  // The handler must find the list made.
  paths();
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    // What nohup, or a shell's `&`, has switched off stays off.
    if (std::signal(signal, removeAndEnd) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

} // namespace texel::temporaries
