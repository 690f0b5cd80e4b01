#include "viewer/display/Glfw.h"

#include "compiler/core/support/Diagnostic.h"
#include "compiler/core/support/Text.h"

#include <dlfcn.h>

namespace texel {
namespace {

void *requireLoaded(void *found) {
  if (found == nullptr)
    throw Error(cat("cannot open a window (", dlerror(),
                    "); install GLFW 3.3 or later (libglfw3), or use 'texel run', which needs none"));
  return found;
}

GlfwFunctions load() {
  void *library = requireLoaded(dlopen("libglfw.so.3", RTLD_NOW | RTLD_LOCAL));
  GlfwFunctions functions;
#define TEXEL_LOAD(name)                                                                                     \
  functions.name = reinterpret_cast<decltype(functions.name)>(requireLoaded(dlsym(library, "glfw" #name)));
  TEXEL_GLFW_FUNCTIONS(TEXEL_LOAD)
#undef TEXEL_LOAD
  return functions;
}

} // namespace

const GlfwFunctions &glfw() {
  static const GlfwFunctions kFunctions = load();
  return kFunctions;
}

} // namespace texel
