// What the writers that are built on SPIRV-Cross share.
#pragma once

#include "compiler/emit/Emit.h"

#include <spirv_cross/spirv_glsl.hpp>

namespace texel {

/// Gives each source line's result a statement of its own, so that the lines of the two correspond.
template <class Compiler> class LineByLine : public Compiler {
public:
  explicit LineByLine(const Words &module) : Compiler(module) {
    this->options.version = 450;
    this->options.emit_line_directives = true;
    for (uint32_t id : lineResults(module))
      this->forced_temporaries.insert(id);
  }
};

/// Turns the `#line` directives of SPIRV-Cross's text into the source map.
Listing mapLines(std::string text);

} // namespace texel
