// A program's code, a kernel at a time.
#pragma once

#include "compiler/core/program/Program.h"

namespace texel {

struct KernelCode {
  /// As `kernelNames` gives it.
  std::string name;
  /// The kernels of the source that it computes: its own name, unless it is fused.
  std::vector<std::string> parts;
  Listing listing;
};

/// In the order of `Program::kernels`.
using ProgramCode = std::vector<KernelCode>;

/// A distinct name for each kernel, fit for a file or an identifier.
std::vector<std::string> kernelNames(const Program &program);

/// With empty listings.
ProgramCode outlineOf(const Program &program);
/// A kernel that the language cannot express has the reason as a comment, too.
ProgramCode codeOf(const Program &program, Language language);

/// Every kernel's listing in turn, each under a comment that names it if there are several.
std::string joinCode(const ProgramCode &code, Syntax syntax);
/// How many lines of that come before the listing of a kernel.
size_t linesBefore(const ProgramCode &code, size_t kernel);

/// Without their line feeds.
std::vector<std::string> linesOf(std::string_view text);

struct PassName {
  /// `texel-simplify`, and `texel-simplify#2` for its second run.
  std::string name;
  bool changedIr = false;
};
/// The passes that these kernels went through, in order. They need their stages.
std::vector<PassName> passesOf(const std::vector<const Kernel *> &kernels);
std::vector<PassName> passesOf(const Program &a, const Program &b);
/// Empty for a kernel that did not go through that pass.
ProgramCode irAfter(const Program &program, std::string_view pass);

} // namespace texel
