// From a module's words to a tidy draft.
#pragma once

#include "compiler/import/raise/Resources.h"

namespace texel::importer {

struct RaiseOptions {
  /// For an entry point that is called `main`.
  std::string name;
  InitialValues constants{};
  InitialValues uniforms{};
  ParameterAttributes attributes{};
};

/// Fills in `draft`, and all of `shader` that `--lowering direct` needs. Returns the warnings.
std::vector<Refusal> raiseShader(Module &module, const Choices &choices, const RaiseOptions &options,
                                 Draft &draft, ImportedShader &shader);

/// The one function that the entry point calls, alone, and with exact arithmetic.
Routine &raiseLoneHelper(Module &module, Draft &draft);

} // namespace texel::importer
