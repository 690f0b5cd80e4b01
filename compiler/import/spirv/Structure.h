// A function's blocks as nested statements. SPIR-V's merge instructions make that possible without analysis.
//
// `break`, `continue`, `return` and the end of an `if` are all a Leave of some Scope. Where only one arm of a
// branch goes on, what follows moves into that arm; most Leaves are then the last thing in their Scope, and
// go.
#pragma once

#include "compiler/import/spirv/Module.h"

namespace texel::importer {

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum class Kind : uint8_t {
    /// The instructions of `block`.
    Code,
    /// Gives the phis of `block` their values for the way in `from` another.
    Edge,
    /// The terminator of `block` chooses an arm: the first if true, or by `cases`, and else the last.
    Branch,
    Scope,
    /// A Scope whose arm repeats until it is left.
    Loop,
    Leave,
  };
  Kind kind = Kind::Code;
  const BasicBlock *block = nullptr;
  Id from = 0;
  /// An inner scope has a higher number.
  uint32_t scope = 0;
  std::vector<Statements> arms;
  std::vector<std::vector<uint64_t>> cases;
};

Statements structureOf(const Module &module, const Function &function);

/// Whether it can leave a scope that is around it.
bool mayLeave(const Statement &statement);

} // namespace texel::importer
