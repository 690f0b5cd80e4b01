// Aligned differences between two listings, and between two programs' SPIR-V.
#pragma once

#include "compiler/core/program/Program.h"

namespace texel {

enum class DiffKind : uint8_t { Same, Changed, Removed, Added };

/// One row of a side-by-side view. Lines count from 0; a side with no line has -1. A declaration that
/// only moved is Same, in one row for each side.
struct DiffRow {
  DiffKind kind = DiffKind::Same;
  int32_t a = -1;
  int32_t b = -1;
  bool operator==(const DiffRow &) const = default;
};

struct CodeDiff {
  std::vector<std::string> linesA;
  std::vector<std::string> linesB;
  std::vector<DiffRow> rows;
  /// A changed row counts in both.
  size_t removed = 0;
  size_t added = 0;
};

/// Renumbered ids and temporaries are no difference, so long as each keeps its meaning.
CodeDiff diffCode(std::string_view a, std::string_view b, Language language);

/// A distinct name for each kernel, fit for a file or an identifier.
std::vector<std::string> kernelNames(const Program &program);

/// Every kernel's listing in turn, each under a comment that names it if there are several.
std::string listingOf(const Program &program, Language language);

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

/// Both programs need their SPIR-V listings.
ModuleDiff diffModules(const Program &a, const Program &b);

} // namespace texel
