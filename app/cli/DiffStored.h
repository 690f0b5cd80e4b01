// `texel diff` against stored pictures.
#pragma once

#include "app/cli/Command.h"
#include "app/model/compare/Stored.h"

namespace texel::cli {

/// Returns the exit status.
int runStoredDiff(const Invocation &invocation, std::span<const Expectation> expectations);

} // namespace texel::cli
