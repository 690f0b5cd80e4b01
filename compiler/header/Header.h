// A compiled program as a C++17 header that needs nothing of Texel. docs/integration.md describes it.
#pragma once

#include "compiler/core/program/Program.h"

namespace texel {

struct HeaderOptions {
  /// The header's namespace is `kernels::NAME`, with `headerName` applied.
  std::string name;
  /// What the program was compiled for: it decides which features need an extension.
  Target target;
  /// `--grid`
  std::optional<Dim3> grid;
};

/// `name` as a C++ identifier.
std::string headerName(std::string_view name);

/// Whether the header's `run` takes the grid, because the program was compiled for any, or names none.
bool takesGrid(const Program &program, const HeaderOptions &options);

/// The format in which a host must give an image argument: its own, or that decoded.
Format hostFormat(const Program &program, const Argument &argument);

std::string cppHeader(const Program &program, const HeaderOptions &options);

} // namespace texel
