// Names for values.
#pragma once

#include "compiler/emit/readable/Tree.h"

namespace texel::tree {

/// A value's own name, or else one for what it is.
std::string nameOf(const Tree &tree, const Node &node);

/// Names the statements of a laid-out function whose use says more than their instruction does.
void nameByUse(Tree &tree, Function &function);

struct NamedValue {
  Id id = 0;
  std::string name;
  bool fromSource = false;
  /// 0 for a table's contents, which stand outside.
  Id function = 0;
};

/// The values of a module's functions, in their order; none if its control flow has no tree.
std::vector<NamedValue> namedValues(Editor &module, const ValueLabels &labels);

} // namespace texel::tree
