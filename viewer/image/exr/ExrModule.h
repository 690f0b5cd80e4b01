// OpenEXR comes only as shared libraries, and the program must start without them. So the code that uses
// them is a small shared object, which is built into the program and loaded for the first EXR file.
#pragma once

#include "viewer/image/formats/Formats.h"

namespace texel {

struct ExrModule {
  decltype(&decodeExr) decode;
  decltype(&writeExr) write;
};

extern "C" const ExrModule *texelExrModule();

} // namespace texel
