// Which launches of a chain become one.
#pragma once

#include "compiler/host/fusion/Estimate.h"

namespace texel::fusion {

struct Grouping {
  /// In order, and covering the chain.
  std::vector<std::pair<Group, Estimate>> groups;
  /// How many launches the user wants fused that are not, and then the estimated time.
  std::pair<double, double> cost;
};

/// The cheapest grouping that the choices allow.
Grouping chooseGroups(const Chain &chain, const Context &context);

/// Why the launches from `first` to `last` are not one group.
std::string whyNotFused(const Chain &chain, size_t first, size_t last, const Context &context);

/// Whether a flag names this kernel or one of its arguments, by a name that is not the program's.
bool namesOnlyKernel(const std::string &key, const Part &part, size_t position, const Context &context);

} // namespace texel::fusion
