// Lines are aligned on what they compute, then on their shape alone. A pair of lines is the same if
// their shapes are, and their temporaries correspond under one renaming of the whole listing.
#include "app/model/compare/CodeDiff.h"

#include <dtl/dtl.hpp>

#include <cctype>
#include <unordered_map>

namespace texel {
namespace {

struct Line {
  /// The text without its temporaries' numbers and its indentation.
  std::string shape;
  std::vector<std::string> temporaries;
  /// How many of the temporaries, from the first, the line defines.
  size_t defined = 0;
  /// A hash of the shape and, through their definitions, of the operands.
  size_t meaning = 0;
};

bool isDigit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool isWordPart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '%'; }

/// The part of a temporary's name that is not its number; none for any other word.
std::optional<std::string_view> stemOf(std::string_view word, Language language) {
  if (infoOf(language).syntax == Syntax::Shader)
    return word.size() > 1 && word[0] == '_' && isDigit(word[1]) ? std::optional(word.substr(0, 1))
                                                                 : std::nullopt;
  std::string_view stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
  if (!word.starts_with('%') || stem == word)
    return std::nullopt;
  // The disassembler names types after the ids in them (`%_ptr_Function_12`), and constants after
  // their values (`%uint_12`, `%_arr_float_uint_12`).
  bool numbered = stem == "%" || language == Language::Mlir ||
                  (stem.starts_with("%_") && stem.ends_with('_') && !stem.ends_with("int_"));
  return numbered ? std::optional(stem) : std::nullopt;
}

Line scan(std::string_view text, Language language) {
  Line line;
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (text.starts_with("; Bound:"))
    return {"; Bound:"};
  size_t assignment = text.find(" = ");
  for (size_t at = 0; at < text.size();) {
    size_t end = at;
    while (end < text.size() && isWordPart(text[end]))
      ++end;
    std::string_view word = text.substr(at, std::max<size_t>(end - at, 1));
    std::optional<std::string_view> stem = stemOf(word, language);
    line.shape += stem.value_or(word);
    if (stem) {
      line.temporaries.emplace_back(word);
      line.defined += line.temporaries.size() == 1 && assignment == end;
    }
    at += word.size();
  }
  return line;
}

std::vector<Line> scanAll(const std::vector<std::string> &texts, Language language) {
  std::vector<Line> lines;
  std::unordered_map<std::string, size_t> meanings;
  for (const std::string &text : texts) {
    Line &line = lines.emplace_back(scan(text, language));
    // A later assignment to a variable is a use of it.
    if (line.defined != 0 && meanings.contains(line.temporaries.front()))
      line.defined = 0;
    line.meaning = std::hash<std::string>{}(line.shape);
    for (size_t i = line.defined; i < line.temporaries.size(); ++i)
      if (auto operand = meanings.find(line.temporaries[i]); operand != meanings.end())
        line.meaning = (line.meaning * 0x100000001B3U) ^ operand->second;
    if (line.defined != 0)
      meanings[line.temporaries.front()] = line.meaning;
  }
  return lines;
}

std::vector<std::string> linesOf(std::string_view text) {
  if (text.empty())
    return {};
  text.remove_suffix(text.ends_with('\n'));
  std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

struct Range {
  int32_t first = 0;
  int32_t end = 0;
};

enum class Key : uint8_t { Meaning, Shape, None };

class Aligner {
public:
  Aligner(std::vector<Line> a, std::vector<Line> b) : a_(std::move(a)), b_(std::move(b)) {}

  std::vector<DiffRow> rows() && {
    align({0, static_cast<int32_t>(a_.size())}, {0, static_cast<int32_t>(b_.size())}, Key::Meaning);
    forgiveMoves();
    checkOperands();
    pairChanges();
    return std::move(rows_);
  }

private:
  static std::vector<size_t> keysOf(const std::vector<Line> &lines, Range range, Key key) {
    std::vector<size_t> keys;
    for (int32_t i = range.first; i < range.end; ++i)
      keys.push_back(key == Key::Meaning ? lines[i].meaning : std::hash<std::string>{}(lines[i].shape));
    return keys;
  }

  void align(Range a, Range b, Key key) {
    if (key == Key::None || a.first == a.end || b.first == b.end) {
      for (int32_t i = a.first; i < a.end; ++i)
        rows_.push_back({DiffKind::Removed, i, -1});
      for (int32_t i = b.first; i < b.end; ++i)
        rows_.push_back({DiffKind::Added, -1, i});
      return;
    }
    dtl::Diff<size_t> diff(keysOf(a_, a, key), keysOf(b_, b, key));
    diff.compose();
    Key coarser = key == Key::Meaning ? Key::Shape : Key::None;
    Range gapA{a.first, a.first};
    Range gapB{b.first, b.first};
    for (const auto &[ignored, edit] : diff.getSes().getSequence()) {
      gapA.end += edit.type == dtl::SES_DELETE;
      gapB.end += edit.type == dtl::SES_ADD;
      if (edit.type != dtl::SES_COMMON)
        continue;
      align(gapA, gapB, coarser);
      rows_.push_back({DiffKind::Same, gapA.end, gapB.end});
      gapA.first = ++gapA.end;
      gapB.first = ++gapB.end;
    }
    align({gapA.first, a.end}, {gapB.first, b.end}, coarser);
  }

  /// SPIR-V lists types and constants in order of first use, which means nothing.
  void forgiveMoves() {
    auto isDeclaration = [](const Line &line) {
      return line.shape.find("= OpType") != std::string::npos ||
             line.shape.find("= OpConstant") != std::string::npos;
    };
    std::unordered_multimap<size_t, DiffRow *> removed;
    for (DiffRow &row : rows_)
      if (row.kind == DiffKind::Removed && isDeclaration(a_[row.a]))
        removed.emplace(a_[row.a].meaning, &row);
    for (DiffRow &row : rows_) {
      auto twin = row.kind == DiffKind::Added ? removed.find(b_[row.b].meaning) : removed.end();
      if (twin == removed.end())
        continue;
      row.kind = twin->second->kind = DiffKind::Same;
      removed.erase(twin);
    }
  }

  /// Whether the two may stand for each other, given the pairs so far.
  bool correspond(const std::string &a, const std::string &b) {
    if (auto known = forward_.find(a); known != forward_.end())
      return known->second == b;
    return taken_.insert(b).second && forward_.emplace(a, b).second;
  }

  void checkOperands() {
    std::vector<DiffRow *> pairs;
    for (DiffRow &row : rows_)
      if (row.a >= 0 && row.b >= 0)
        pairs.push_back(&row);
    // Definitions settle the renaming first, since decorations and branches refer ahead.
    for (const DiffRow *row : pairs)
      if (a_[row->a].defined != 0 && b_[row->b].defined != 0)
        correspond(a_[row->a].temporaries.front(), b_[row->b].temporaries.front());
    for (DiffRow *row : pairs) {
      const Line &a = a_[row->a];
      const Line &b = b_[row->b];
      bool same = a.shape == b.shape && a.temporaries.size() == b.temporaries.size();
      for (size_t i = 0; same && i < a.temporaries.size(); ++i)
        same = correspond(a.temporaries[i], b.temporaries[i]);
      if (!same)
        row->kind = DiffKind::Changed;
    }
  }

  /// Puts a run of added lines beside the removed ones before it.
  void pairChanges() {
    std::vector<DiffRow> paired;
    size_t open = 0;
    for (const DiffRow &row : rows_) {
      if (row.kind == DiffKind::Added && open < paired.size()) {
        paired[open].kind = DiffKind::Changed;
        paired[open++].b = row.b;
        continue;
      }
      paired.push_back(row);
      if (row.kind != DiffKind::Removed)
        open = paired.size();
    }
    rows_ = std::move(paired);
  }

  std::vector<Line> a_;
  std::vector<Line> b_;
  std::vector<DiffRow> rows_;
  std::unordered_map<std::string, std::string> forward_;
  std::set<std::string> taken_;
};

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
  for (std::string_view line : linesOf(listingOf(program, Language::SpirvAssembly))) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (size_t assignment = line.find(" = "); line.starts_with('%') && assignment != std::string_view::npos)
      line.remove_prefix(assignment + 3);
    if (!line.starts_with("Op"))
      continue;
    std::string opcode(line.substr(0, line.find(' ')));
    InstructionCount &count = counts[opcode];
    count.opcode = opcode;
    ++(count.*side);
    ++total;
  }
  return total;
}

} // namespace

CodeDiff diffCode(std::string_view a, std::string_view b, Language language) {
  CodeDiff diff{linesOf(a), linesOf(b)};
  diff.rows = Aligner(scanAll(diff.linesA, language), scanAll(diff.linesB, language)).rows();
  for (const DiffRow &row : diff.rows) {
    diff.removed += row.kind != DiffKind::Same && row.a >= 0;
    diff.added += row.kind != DiffKind::Same && row.b >= 0;
  }
  return diff;
}

std::vector<std::string> kernelNames(const Program &program) {
  std::vector<std::string> names;
  for (const Kernel &kernel : program.kernels) {
    std::string stem = kernel.signature.name;
    std::replace_if(stem.begin(), stem.end(), [](char c) { return c == '%' || !isWordPart(c); }, '_');
    if (stem.empty() || isDigit(stem.front()))
      stem.insert(0, "kernel_");
    std::string name = stem;
    for (int copy = 2; std::find(names.begin(), names.end(), name) != names.end(); ++copy)
      name = cat(stem, "_", copy);
    names.push_back(std::move(name));
  }
  return names;
}

std::string listingOf(const Program &program, Language language) {
  std::string_view comment = infoOf(language).comment();
  std::vector<std::string> names = kernelNames(program);
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names.size() > 1)
      text += cat(i == 0 ? "" : "\n", comment, "kernel ", names[i], "\n");
    auto listing = program.kernels[i].listings.find(language);
    if (listing == program.kernels[i].listings.end())
      continue;
    text += listing->second.error.empty() ? listing->second.text : cat(comment, listing->second.error, "\n");
  }
  return text;
}

ModuleDiff diffModules(const Program &a, const Program &b) {
  ModuleDiff diff;
  std::set<Capability> inA = capabilitiesOf(a);
  std::set<Capability> inB = capabilitiesOf(b);
  std::set_difference(inB.begin(), inB.end(), inA.begin(), inA.end(), std::back_inserter(diff.gained));
  std::set_difference(inA.begin(), inA.end(), inB.begin(), inB.end(), std::back_inserter(diff.lost));
  std::map<std::string, InstructionCount> counts;
  diff.totalA = countOpcodes(a, counts, &InstructionCount::a);
  diff.totalB = countOpcodes(b, counts, &InstructionCount::b);
  for (const auto &[opcode, count] : counts)
    if (count.a != count.b)
      diff.instructions.push_back(count);
  return diff;
}

} // namespace texel
