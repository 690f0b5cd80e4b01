// A function's statements as text.
#pragma once

#include "compiler/emit/readable/Phrasebook.h"
#include "compiler/emit/readable/Steps.h"

namespace texel::tree {

/// The function must be laid out. The lines are indented, but for the `#line` directives among them.
std::vector<std::string> writeStatements(Tree &tree, const Function &function, const Dialect &dialect,
                                         Phrasebook &phrases,
                                         const std::function<std::string(const Node &)> &name);

} // namespace texel::tree
