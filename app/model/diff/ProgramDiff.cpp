#include "app/model/diff/ProgramDiff.h"

#include "app/model/diff/Scan.h"

#include <algorithm>

namespace texel {
namespace {

/// For each of B's kernels, its counterpart in A.
std::vector<std::optional<size_t>> pairKernels(const ProgramCode &a, const ProgramCode &b) {
  std::vector<std::optional<size_t>> counterparts(b.size());
  std::vector<bool> taken(a.size());
  auto pairBy = [&](auto suits) {
    for (size_t j = 0; j < b.size(); ++j)
      for (size_t i = 0; i < a.size() && !counterparts[j]; ++i)
        if (!taken[i] && suits(a[i], b[j])) {
          counterparts[j] = i;
          taken[i] = true;
        }
  };
  pairBy([](const KernelCode &left, const KernelCode &right) { return left.name == right.name; });
  pairBy([](const KernelCode &left, const KernelCode &right) {
    return left.parts.back() == right.parts.back();
  });
  // One left on each side has been renamed.
  if (a.size() == b.size() && std::ranges::count(taken, false) == 1)
    pairBy([](const KernelCode &, const KernelCode &) { return true; });
  return counterparts;
}

std::string remarkOnLone(const KernelCode &kernel, char side, const ProgramCode &others) {
  for (const KernelCode &other : others)
    if (other.parts.size() > 1 && std::ranges::count(other.parts, kernel.parts.back()) != 0)
      return cat("only in ", side, "; ", side == 'A' ? 'B' : 'A', " has it in ", other.name);
  return cat("only in ", side);
}

std::set<Capability> capabilitiesOf(const Program &program) {
  std::set<Capability> capabilities;
  for (const Kernel &kernel : program.kernels)
    for (const CapabilityUse &use : kernel.shader.requirements.capabilities)
      capabilities.insert(use.capability);
  return capabilities;
}

uint32_t countOpcodes(const Program &program, std::map<std::string, InstructionCount> &counts,
                      uint32_t InstructionCount::*side) {
  uint32_t total = 0;
  for (const KernelCode &kernel : codeOf(program, Language::SpirvAssembly))
    for (std::string_view line : split(kernel.listing.text, '\n')) {
      std::string opcode(opcodeOf(line));
      if (opcode.empty() || opcode == "OpName")
        continue;
      ++(counts.try_emplace(opcode, InstructionCount{opcode}).first->second.*side);
      ++total;
    }
  return total;
}

} // namespace

CodeComparison compareCode(std::string title, Syntax syntax, const ProgramCode &a, const ProgramCode &b,
                           const SourceMap &sources) {
  CodeComparison comparison{std::move(title), syntax};
  std::vector<KernelDiff> &kernels = comparison.kernels;
  std::vector<std::optional<size_t>> counterparts = pairKernels(a, b);
  size_t next = 0;
  auto addLoneBefore = [&](size_t end) {
    for (; next < end; ++next)
      if (std::ranges::count(counterparts, std::optional(next)) == 0)
        kernels.push_back({a[next].name, next, std::nullopt, remarkOnLone(a[next], 'A', b)});
  };
  for (size_t j = 0; j < b.size(); ++j) {
    std::optional<size_t> i = counterparts[j];
    addLoneBefore(i.value_or(0));
    kernels.push_back({b[j].name, i, j,
                       !i                        ? remarkOnLone(b[j], 'B', a)
                       : a[*i].name != b[j].name ? cat("against ", a[*i].name, " of A")
                                                 : ""});
  }
  addLoneBefore(a.size());
  const Listing none;
  for (KernelDiff &kernel : kernels) {
    kernel.code = diffCode(kernel.a ? a[*kernel.a].listing : none, kernel.b ? b[*kernel.b].listing : none,
                           syntax, sources);
    // Two equal refusals are not equal code.
    if (kernel.b && !b[*kernel.b].listing.error.empty())
      kernel.remark = "not compared: " + b[*kernel.b].listing.error;
    kernel.linesBeforeA = linesBefore(a, kernel.a.value_or(0));
    kernel.linesBeforeB = linesBefore(b, kernel.b.value_or(0));
    comparison.removed += kernel.code.removed;
    comparison.added += kernel.code.added;
  }
  return comparison;
}

CodeComparison compareIn(Language language, const Program &a, const Program &b, const SourceMap &sources) {
  const LanguageInfo &info = infoOf(language);
  return compareCode(std::string(info.title), info.syntax, codeOf(a, language), codeOf(b, language), sources);
}

CodeComparison compareAfter(std::string_view pass, const Program &a, const Program &b,
                            const SourceMap &sources) {
  return compareCode(cat("IR after ", pass), Syntax::Mlir, irAfter(a, pass), irAfter(b, pass), sources);
}

ModuleDiff diffModules(const Program &a, const Program &b) {
  ModuleDiff diff;
  std::set<Capability> inA = capabilitiesOf(a);
  std::set<Capability> inB = capabilitiesOf(b);
  std::ranges::set_difference(inB, inA, std::back_inserter(diff.gained));
  std::ranges::set_difference(inA, inB, std::back_inserter(diff.lost));
  std::map<std::string, InstructionCount> counts;
  diff.totalA = countOpcodes(a, counts, &InstructionCount::a);
  diff.totalB = countOpcodes(b, counts, &InstructionCount::b);
  for (const auto &[opcode, count] : counts)
    if (count.a != count.b)
      diff.instructions.push_back(count);
  return diff;
}

std::string describeCapabilities(const ModuleDiff &modules) {
  std::vector<std::string> changes;
  changes.reserve(modules.gained.size() + modules.lost.size());
  for (Capability capability : modules.gained)
    changes.push_back(cat("+", nameOf(capability)));
  for (Capability capability : modules.lost)
    changes.push_back(cat("-", nameOf(capability)));
  return changes.empty() ? "the same" : join(changes, ", ");
}

} // namespace texel
