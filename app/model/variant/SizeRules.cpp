#include "app/model/variant/SizeRules.h"

#include "compiler/core/support/SizeText.h"

#include <set>

namespace texel {
namespace {

/// The rule's sum over the extents that are known, and the terms of the others.
std::pair<int64_t, std::vector<SizeRule::Term>> evaluate(const SizeRule &rule,
                                                         const std::vector<Shape> &shapes) {
  std::pair<int64_t, std::vector<SizeRule::Term>> result = {rule.constant, {}};
  for (const SizeRule::Term &term : rule.terms) {
    if (int64_t extent = shapes[term.argument][term.dimension]; extent == kDynamic)
      result.second.push_back(term);
    else
      result.first += term.factor * extent;
  }
  return result;
}

/// Such as `'a' is 2x3 and 'b' is 4x5`.
std::string sizesIn(const SizeRule &rule, const Signature &signature, const std::vector<Shape> &shapes) {
  std::set<std::string> parts;
  for (const SizeRule::Term &term : rule.terms)
    if (shapes[term.argument][term.dimension] != kDynamic)
      parts.insert(
          cat("'", signature.arguments[term.argument].name, "' is ", sizeText(shapes[term.argument])));
  return join(parts, " and ");
}

bool solve(const SizeRule &rule, const Signature &signature, std::vector<Shape> &shapes) {
  auto [sum, unknown] = evaluate(rule, shapes);
  if (unknown.size() != 1)
    return false;
  auto [argument, dimension, factor] = unknown[0];
  // The tightest extent for which sum + factor * extent is not negative.
  int64_t extent = factor < 0 ? sum / -factor : (factor - 1 - sum) / factor;
  if (factor < 0 ? sum < 0 : sum > 0 && rule.exact)
    throw Error(rule.location,
                cat("this leaves '", signature.arguments[argument].name, "' a negative size, since ",
                    sizesIn(rule, signature, shapes), "; give it larger inputs"));
  shapes[argument][dimension] = std::max<int64_t>(extent, 0);
  return true;
}

} // namespace

void applySizeRules(const Signature &signature, std::vector<Shape> &shapes) {
  // An equation is worth more than a bound, so each bound that settles something gives the equations a new
  // turn.
  auto solveOne = [&](bool exact) {
    return std::ranges::any_of(signature.sizeRules, [&](const SizeRule &rule) {
      return rule.exact == exact && solve(rule, signature, shapes);
    });
  };
  while (solveOne(true) || solveOne(false)) {
  }
}

std::vector<Diagnostic> checkSizeRules(const Signature &signature, const Inputs &inputs) {
  std::vector<Shape> shapes;
  shapes.reserve(inputs.arguments.size());
  for (const Contents &contents : inputs.arguments)
    shapes.push_back(shapeOf(contents));
  std::vector<Diagnostic> warnings;
  for (const SizeRule &rule : signature.sizeRules)
    if (int64_t sum = evaluate(rule, shapes).first;
        (rule.exact ? sum != 0 : sum < 0) && (warnings.empty() || warnings.back().location != rule.location))
      warnings.push_back({Severity::Warning, rule.location,
                          cat("the sizes do not suit this operation: ", sizesIn(rule, signature, shapes))});
  return warnings;
}

} // namespace texel
