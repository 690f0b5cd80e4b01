#include "compiler/import/Import.h"

namespace texel {

ImportedShader importShader(const Source &source, const Choices &) {
  throw Error({source.name, 1, 1}, "this build cannot import shaders");
}

} // namespace texel
