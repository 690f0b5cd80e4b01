// What differs between the code of two programs, kernel by kernel.
#pragma once

#include "app/model/diff/CodeDiff.h"
#include "app/model/diff/Listings.h"

namespace texel {

struct KernelDiff {
  /// B's name for it, if B has it.
  std::string name;
  /// Its place in each side's kernels.
  std::optional<size_t> a;
  std::optional<size_t> b;
  /// `only in A`, `against sharpen of A`, or why the language cannot express it; else empty.
  std::string remark;
  CodeDiff code;
  /// In each side's `joinCode`.
  size_t linesBeforeA = 0;
  size_t linesBeforeB = 0;
};

/// The programs in one form of their code.
struct CodeComparison {
  /// `SPIR-V`
  std::string title;
  Syntax syntax = Syntax::Spirv;
  std::vector<KernelDiff> kernels;
  size_t removed = 0;
  size_t added = 0;
};

/// Kernels are paired by name, and a fused one with its last part.
CodeComparison compareCode(std::string title, Syntax syntax, const ProgramCode &a, const ProgramCode &b,
                           const SourceMap &sources);
CodeComparison compareIn(Language language, const Program &a, const Program &b, const SourceMap &sources);
CodeComparison compareAfter(std::string_view pass, const Program &a, const Program &b,
                            const SourceMap &sources);

struct InstructionCount {
  /// `OpImageFetch`
  std::string opcode;
  uint32_t a = 0;
  uint32_t b = 0;
};

/// What B gained and lost against A.
struct ModuleDiff {
  std::vector<Capability> gained;
  std::vector<Capability> lost;
  /// The opcodes whose counts differ.
  std::vector<InstructionCount> instructions;
  uint32_t totalA = 0;
  uint32_t totalB = 0;
};

/// Both programs need their SPIR-V listings. The names of values do not count as instructions.
ModuleDiff diffModules(const Program &a, const Program &b);

/// `+Int8, -Float16`, or "the same".
std::string describeCapabilities(const ModuleDiff &modules);

} // namespace texel
