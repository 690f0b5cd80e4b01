// One writer for each row of TEXEL_LANGUAGES, each in its own file of languages/.
#pragma once

#include "compiler/emit/Emit.h"

namespace texel {

#define TEXEL_DECLARE_WRITER(id, ...) Listing write##id(const FinishedKernel &kernel);
TEXEL_LANGUAGES(TEXEL_DECLARE_WRITER)
#undef TEXEL_DECLARE_WRITER

} // namespace texel
