#include "compiler/language/Isolate.h"

#include "llvm/Support/raw_ostream.h"

#include <cerrno>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace texel::language {
namespace {

constexpr unsigned kMaxSeconds = 10;
[[maybe_unused]] constexpr rlim_t kMaxBytes = rlim_t{1} << 30U;

/// A file in memory: unlike a pipe, it never makes its writer wait.
class ScratchFile {
public:
  explicit ScratchFile(const std::string &contents = {}) : descriptor_(memfd_create("texel", MFD_CLOEXEC)) {
    if (descriptor_ >= 0 && pwrite(descriptor_, contents.data(), contents.size(), 0) != std::ssize(contents))
      close(std::exchange(descriptor_, -1));
  }
  ~ScratchFile() { close(descriptor_); }
  ScratchFile(const ScratchFile &) = delete;
  ScratchFile &operator=(const ScratchFile &) = delete;

  int descriptor() const { return descriptor_; }
  std::optional<std::string> contents() const {
    std::string text(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0), '\0');
    return pread(descriptor_, text.data(), text.size(), 0) == std::ssize(text) ? std::optional(text)
                                                                               : std::nullopt;
  }

private:
  int descriptor_;
};

void limit(auto resource, rlim_t value) {
  rlimit both = {value, value};
  setrlimit(resource, &both);
}

[[noreturn]] void runChild(const std::function<std::string()> &job, const ScratchFile &in,
                           const ScratchFile &out) {
  if (dup2(in.descriptor(), STDIN_FILENO) < 0 || dup2(out.descriptor(), STDOUT_FILENO) < 0)
    _exit(1);
  alarm(kMaxSeconds);
  limit(RLIMIT_CORE, 0);
  // A sanitizer reserves far more than any cap.
#if !LLVM_ADDRESS_SANITIZER_BUILD && !LLVM_THREAD_SANITIZER_BUILD
  limit(RLIMIT_DATA, kMaxBytes);
#endif
  try {
    std::string result = job();
    (llvm::outs() << result).flush();
  } catch (const std::exception &) {
    _exit(1);
  }
  _exit(0);
}

} // namespace

std::optional<std::string> isolated(const std::function<std::string()> &job, const std::string &input) {
  ScratchFile in(input);
  ScratchFile out;
  pid_t child = fork();
  if (child == 0)
    runChild(job, in, out);
  int status = -1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0 ? out.contents() : std::nullopt;
}

} // namespace texel::language
