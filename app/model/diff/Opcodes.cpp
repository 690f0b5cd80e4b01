#include "app/model/diff/Opcodes.h"

#include "app/model/diff/Explain.h"
#include "app/model/diff/Scan.h"

#include <algorithm>

namespace texel {
namespace {

/// The commonest few: `5 OpLoad, 2 OpStore and 3 others`.
std::string describe(const OpcodeCounts &counts) {
  constexpr size_t kNamed = 3;
  std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, {}, [](const auto &entry) { return std::pair(-entry.second, entry.first); });
  std::vector<std::string> items;
  int others = 0;
  for (const auto &[opcode, count] : sorted)
    if (items.size() < kNamed || sorted.size() == kNamed + 1)
      items.push_back(cat(count, ' ', opcode));
    else
      others += count;
  if (others != 0)
    items.push_back(cat(others, " others"));
  return listed(items);
}

} // namespace

std::string describeChange(OpcodeCounts lost, OpcodeCounts gained) {
  for (auto &[opcode, count] : lost) {
    int common = std::min(count, gained[opcode]);
    count -= common;
    gained[opcode] -= common;
  }
  for (OpcodeCounts *counts : {&lost, &gained})
    std::erase_if(*counts, [](const auto &entry) { return entry.second == 0; });
  if (lost.empty() || gained.empty())
    return lost.size() == gained.size()
               ? ""
               : cat("B ", lost.empty() ? "gains " : "loses ", describe(lost.empty() ? gained : lost));
  bool oneForOne = lost.size() == 1 && gained.size() == 1 && lost.begin()->second == gained.begin()->second;
  return cat(describe(lost), " became ", oneForOne ? gained.begin()->first : describe(gained));
}

std::string describeRows(const CodeDiff &code, const std::function<bool(const DiffRow &)> &counts) {
  OpcodeCounts inA;
  OpcodeCounts inB;
  auto add = [](OpcodeCounts &side, const std::vector<std::string> &lines, int32_t line) {
    if (std::string opcode(line < 0 ? "" : opcodeOf(lines[line])); !opcode.empty())
      ++side[opcode];
  };
  for (const DiffRow &row : code.rows)
    if (row.kind != DiffKind::Same && counts(row)) {
      add(inA, code.linesA, row.a);
      add(inB, code.linesB, row.b);
    }
  return describeChange(std::move(inA), std::move(inB));
}

Accesses accessesOf(const Kernel &kernel, uint32_t argument) {
  const Listing &listing = kernel.listings.at(Language::SpirvAssembly);
  const std::vector<Binding> &bindings = kernel.shader.bindings;
  // The ids that lead to it, each with whether it is of a buffer.
  std::map<std::string_view, bool> handles;
  std::map<std::string_view, DescriptorSlot> slots;
  Accesses accesses;
  std::vector<std::string_view> lines = split(listing.text, '\n');
  for (size_t line = 0; line < lines.size() && line < listing.sourceLines.size(); ++line) {
    std::vector<std::string_view> words = split(lines[line], ' ');
    std::erase(words, "");
    std::string_view opcode = opcodeOf(lines[line]);
    if (opcode == "OpDecorate" && words.size() > 3 &&
        (words[2] == "Binding" || words[2] == "DescriptorSet")) {
      // Both come for each variable, in either order.
      auto [slot, isFirst] = slots.try_emplace(words[1]);
      (words[2] == "Binding" ? slot->second.binding : slot->second.set) =
          parseNumber<uint32_t>(words[3]).value_or(0);
      for (size_t index = 0; !isFirst && index < bindings.size(); ++index)
        if (kernel.shader.slotOf(index) == slot->second && bindings[index].role == BindingRole::Argument &&
            bindings[index].argument == argument)
          handles[words[1]] = bindings[index].kind == BindingKind::StorageBuffer;
    }
    auto used = std::ranges::find_if(words, [&](std::string_view word) { return handles.contains(word); });
    if (used == words.end() || used == words.begin() || listing.sourceLines[line] == 0)
      continue;
    bool ofBuffer = handles[*used];
    if (opcode == "OpAccessChain" || opcode == "OpImage" || opcode == "OpSampledImage" ||
        opcode == "OpImageTexelPointer" || (opcode == "OpLoad" && !ofBuffer)) {
      handles[words.front()] = ofBuffer;
    } else if (!opcode.starts_with("OpImageQuery")) {
      ++accesses.counts[std::string(opcode)];
      accesses.firstLine = accesses.firstLine != 0 ? accesses.firstLine : listing.sourceLines[line];
    }
  }
  return accesses;
}

} // namespace texel
