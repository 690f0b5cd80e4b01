#include "app/cli/Command.h"

namespace texel::cli {

Command studioCommand() {
  return {"",
          "opens the studio",
          "Opens the studio: the source, its SPIR-V and GLSL, and a preview that follows the text. With no "
          "file it reopens the last tabs, or shows an example. A picture as the file becomes the input; an "
          "input that is not given gets the built-in picture.",
          FileUse::Optional,
          {kDeviceOption, kDisplayDeviceOption},
          {"texel blur.mlir --in src=photo.jpg --mode src=read"}};
}

} // namespace texel::cli
