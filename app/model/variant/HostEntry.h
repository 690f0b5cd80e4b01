// Whether a file in upstream's form runs as a whole, or its one kernel alone.
#pragma once

#include "app/model/variant/Variant.h"

namespace texel {

/// Describes what a run with these inputs means, and where that is a host function names it in the variant's
/// choices. The kernel runs alone where that is the same, or where the inputs suit only the kernel and either
/// the host does nothing but launch it, or it is a `main` whose data they replace.
Description describeRun(CompilerProcess &compiler, Variant &variant, const InputSpec &spec,
                        const ResolveOptions &options);

/// The choices, naming the host function if an export of the kernel alone would lose what it does to its
/// arguments.
Choices exportedEntry(const Description &description, Choices choices);

} // namespace texel
