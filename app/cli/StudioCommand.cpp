#include "app/cli/Command.h"
#include "app/studio/Studio.h"

namespace texel::cli {
namespace {

int run(const Invocation &invocation) {
  const OpenedFile &file = invocation.file;
  return runStudio(file.project.kernel.empty() ? std::nullopt : std::optional(file), file.project,
                   invocation.value(kDeviceOption).value_or(""));
}

} // namespace

Command studioCommand() {
  return {"",
          "opens the studio",
          "Opens the studio: the source, its SPIR-V and GLSL, and a preview that follows the text. With no "
          "file it shows an example. An input that is not given gets the built-in picture.",
          FileUse::Optional,
          {kDeviceOption},
          {"texel blur.mlir --in src=photo.jpg --mode src=read"},
          run};
}

} // namespace texel::cli
