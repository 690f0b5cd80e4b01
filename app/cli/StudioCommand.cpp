#include "app/cli/Command.h"

namespace texel::cli {

Command studioCommand() {
  return {"",
          "opens the studio",
          "Opens the studio: the source, its SPIR-V and GLSL, and a preview that follows the text. With no "
          "file it shows an example. An input that is not given gets the built-in picture.",
          FileUse::Optional,
          {kDeviceOption},
          {"texel blur.mlir --in src=photo.jpg --mode src=read"}};
}

} // namespace texel::cli
