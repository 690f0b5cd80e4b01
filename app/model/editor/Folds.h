// The boilerplate of generated code, which the studio folds away.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

/// Lines [begin, end), counted from 0.
struct Fold {
  size_t begin = 0;
  size_t end = 0;
  /// What they hold.
  std::string_view label;
  bool operator==(const Fold &) const = default;
};

/// Runs of three or more lines that only name, decorate or declare. Capabilities, image types and
/// bindings stay in view, since choices change them.
std::vector<Fold> findBoilerplate(std::string_view text, Syntax syntax);

} // namespace texel
