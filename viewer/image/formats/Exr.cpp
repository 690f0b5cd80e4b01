#include "compiler/core/support/Embedded.h"
#include "viewer/image/exr/ExrModule.h"

#include <cerrno>
#include <dlfcn.h>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace texel {
namespace embedded {
EmbeddedFiles exrModule();
}

namespace {

const ExrModule *openModule() {
  std::string_view code = embedded::exrModule().front().contents;
  int file = memfd_create("texel-exr", MFD_CLOEXEC);
  bool written = file >= 0 && write(file, code.data(), code.size()) == static_cast<ssize_t>(code.size());
  std::string cause = std::generic_category().message(errno);
  // The loader knows a library by its path, so the descriptor stays open and its number stays taken.
  if (void *library = written ? dlopen(cat("/proc/self/fd/", file).c_str(), RTLD_NOW) : nullptr)
    return reinterpret_cast<decltype(&texelExrModule)>(dlsym(library, "texelExrModule"))();
  cause = written ? dlerror() : cause;
  if (file >= 0)
    close(file);
  throw Error(cat("EXR files need the OpenEXR library, which did not load (", cause,
                  "); install Debian's libopenexr package, or use .npy or .ktx2"));
}

const ExrModule &exr() {
  static const ExrModule *const loaded = openModule();
  return *loaded;
}

} // namespace

void requireExr() { exr(); }

LoadedFile decodeExr(const InputFile &file) { return exr().decode(file); }

void writeExr(const Sink &sink, const Image &image, uint32_t channels) { exr().write(sink, image, channels); }

} // namespace texel
