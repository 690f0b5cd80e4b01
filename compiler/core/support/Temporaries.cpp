#include "compiler/core/support/Temporaries.h"

#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <set>
#include <unistd.h>

namespace texel::temporaries {
namespace {

/// Null or never freed, since a signal may come while the program exits.
std::set<std::string> *paths = nullptr;
std::atomic_flag busy;

/// A lock that a signal handler may take: no signal reaches the thread that holds it.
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
  Exclusive exclusive;
  if (!paths)
    paths = new std::set<std::string>;
  int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor >= 0)
    paths->insert(path);
  return descriptor;
}

void forget(const std::string &path) {
  Exclusive exclusive;
  if (paths)
    paths->erase(path);
}

void removeAll() {
  lock(nullptr);
  if (paths)
    for (const std::string &path : *paths)
      unlink(path.c_str());
}

void removeOnSignals() {
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    // What nohup, or a shell's `&`, has switched off stays off.
    if (std::signal(signal, removeAndEnd) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

} // namespace texel::temporaries
