// The parameters of a function that several calls are to share.
#pragma once

#include "compiler/emit/readable/Tree.h"

namespace texel::tree {

/// An operand, by its user and its place there.
struct Use {
  Node *user = nullptr;
  size_t place = 0;

  Node *&operand() const { return user->operands[place]; }
};

/// Whether it is the value that a store writes.
bool isStored(const Use &use);

/// Calls of functions that differ only in constants.
struct Calls {
  /// The constants of the function that they will share.
  std::vector<Use> open;
  /// From the last to the first.
  std::vector<Node *> all;
  /// For each call, what it has for `open`.
  std::vector<std::vector<Node *>> constants;
};

/// Makes parameters of the constants that differ or that the helper names, and names and orders them all.
void settleParameters(Tree &tree, Function &function, const Calls &calls);

} // namespace texel::tree
