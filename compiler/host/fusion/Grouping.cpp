#include "compiler/host/fusion/Grouping.h"

#include "compiler/frontend/Entry.h"
#include "compiler/host/HostCode.h"

namespace texel::fusion {

namespace {

constexpr size_t kUsualDepth = 64;

bool isNamed(const Part &part, const Context &context) {
  const Choices &choices = context.choices;
  std::set<std::string> keys = context.run.namedElsewhere;
  keys.insert(choices.uniform.begin(), choices.uniform.end());
  for (const auto &[key, mode] : choices.modes)
    keys.insert(key);
  for (const auto &[key, slot] : choices.bindings)
    keys.insert(key);
  auto namesArgumentOfPart = [&](const std::string &key) {
    return llvm::any_of(llvm::seq(part.uses.size()),
                        [&](size_t position) { return namesOnlyKernel(key, part, position, context); });
  };
  return choices.workgroups.contains(part.name()) || choices.blocks.contains(part.name()) ||
         context.run.namedElsewhere.contains(part.name()) || llvm::any_of(keys, namesArgumentOfPart);
}

/// What the choices say of one launch.
struct Policy {
  /// Whether to compute it inside its readers.
  Switch fuse;
  /// Whether nothing is computed inside it either.
  bool staysAlone;
};

Policy policyOf(const Part &part, const Context &context) {
  auto own = context.choices.fusions.find(part.name());
  Switch fuse =
      own != context.choices.fusions.end() ? own->second : context.choices.fuse.value_or(Switch::Off);
  bool isWanted = fuse == Switch::On || context.choices.fuse == Switch::On;
  return {fuse, !isWanted && isNamed(part, context)};
}

std::string whyNotAllowed(const Chain &chain, size_t index, size_t last, Policy policy) {
  std::string name = chain.part(index).name();
  if (policy.staysAlone)
    return cat("a choice names '", name, "', so --fuse auto leaves it alone");
  return index != last && policy.fuse == Switch::Off ? cat("--fuse is off for '", name, "'") : "";
}

} // namespace

bool namesOnlyKernel(const std::string &key, const Part &part, size_t position, const Context &context) {
  const Signature &entry = signatureOfHost(context.host);
  return namesArgument(key, part.signature, position) &&
         llvm::none_of(llvm::seq(entry.arguments.size()),
                       [&](size_t other) { return namesArgument(key, entry, other); });
}

Grouping chooseGroups(const Chain &chain, const Context &context) {
  struct Choice {
    std::pair<double, double> cost = {INFINITY, INFINITY};
    size_t first = 0;
    Estimate estimate;
  };
  std::vector<Policy> policies;
  // For the launches before each index.
  std::vector<Choice> best(chain.size() + 1);
  best[0].cost = {0, 0};
  for (size_t last = 0; last < chain.size(); ++last) {
    policies.push_back(policyOf(chain.part(last), context));
    double wanted = policies[last].fuse == Switch::On ? 1 : 0;
    bool isForced = false;
    for (size_t back = 0; back <= last && back < context.choices.fuseDepth.value_or(kUsualDepth); ++back) {
      size_t first = last - back;
      if (first != last && (policies[last].staysAlone || !chain.part(first).whyNoProducer.empty() ||
                            !whyNotAllowed(chain, first, last, policies[first]).empty()))
        break;
      isForced |= first != last && policies[first].fuse == Switch::On;
      Group group(chain, first, last, context);
      if (!group.obstacle.empty())
        continue;
      Estimate time = estimate(group, context);
      std::pair cost(best[first].cost.first + wanted, best[first].cost.second + time.time);
      // A longer group only adds work.
      if (!time.obstacle.empty() || (!isForced && cost.second > 2 * best[last + 1].cost.second))
        break;
      if (cost < best[last + 1].cost)
        best[last + 1] = {cost, first, time};
    }
  }
  Grouping grouping{.cost = best.back().cost};
  for (size_t end = chain.size(); end != 0; end = best[end].first)
    grouping.groups.emplace_back(Group(chain, best[end].first, end - 1, context), best[end].estimate);
  std::ranges::reverse(grouping.groups);
  return grouping;
}

std::string whyNotFused(const Chain &chain, size_t first, size_t last, const Context &context) {
  for (size_t index = first; index <= last; ++index)
    if (std::string why = whyNotAllowed(chain, index, last, policyOf(chain.part(index), context));
        !why.empty())
      return why;
  if (size_t depth = context.choices.fuseDepth.value_or(kUsualDepth); last - first >= depth)
    return cat("--fuse-depth is ", depth);
  Estimate fused = estimate(Group(chain, first, last, context), context);
  if (!fused.obstacle.empty())
    return fused.obstacle;
  constexpr double kTenths = 10;
  return fused.repeats < 1.05
             ? "the cost model expects no gain; --fuse on does it all the same"
             : cat("each element would be computed up to ", std::round(fused.repeats * kTenths) / kTenths,
                   " times, which the cost model expects to be slower; --fuse on does it all the same");
}

} // namespace texel::fusion
