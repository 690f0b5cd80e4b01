// One use of a helper, as a function of its own.
#pragma once

#include "compiler/emit/readable/Tree.h"

namespace texel::tree {

/// What can go into the outermost helper of `root`, which returns it, in their order. The function must be
/// indexed, and `impure` lists the nodes of the root's body that read or write.
struct Members {
  std::vector<Node *> all;
  /// Those that nothing else needs. The others are pure, and are copied.
  std::vector<Node *> moved;
};
Members findMembers(Node &root, const Body &impure);

struct Extract {
  Function function;
  std::vector<Node *> arguments;
};
/// A copy of the members, less their outermost helper. None if a function cannot take or give the values.
std::optional<Extract> extract(Tree &tree, Node &root, const Members &members);

/// Visits each use that a node, or what it holds, makes of a value from outside it.
void forEachInput(const Node &node, const std::function<void(Node *)> &visit);

/// The values of a node that are used outside it.
std::vector<Node *> usedResults(Node &node);

} // namespace texel::tree
