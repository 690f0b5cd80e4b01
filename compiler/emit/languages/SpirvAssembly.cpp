// SPIR-V as text, by SPIRV-Tools. Values and blocks get names, which the module does not hold, and each
// selection and loop is indented.
#include "compiler/emit/Floats.h"
#include "compiler/emit/Writers.h"
#include "compiler/emit/cross/Identifiers.h"
#include "compiler/emit/cross/LocalNames.h"
#include "compiler/emit/readable/Naming.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>

namespace texel {
namespace {

using namespace spv;

/// `name` of `%name = ...`; else empty.
std::string_view resultOf(std::string_view line) {
  return line.starts_with('%') ? line.substr(1, line.find(' ') - 1) : std::string_view();
}

/// The names of a constant vector's type and of its lanes, if they are all alike; else empty.
std::pair<std::string_view, std::string_view> splatOf(std::string_view line) {
  if (line.find("= OpConstantComposite %v") == std::string_view::npos)
    return {};
  std::vector<std::string_view> words = split(line, ' ');
  if (std::ranges::count(words, words.back()) + 4 != std::ssize(words))
    return {};
  return {words[3].substr(1), words.back().substr(1)};
}

using Spellings = std::unordered_map<std::string_view, std::string>;

/// A name for an image's type, or for a type that is made of one, where SPIRV-Tools has a number; else empty.
std::string imageTypeOf(std::string_view line, const Spellings &respelled) {
  if (line.find(" = OpType") == std::string_view::npos)
    return {};
  std::vector<std::string_view> words = split(line, ' ');
  if (words[2] == "OpTypeImage" && words.size() >= 10)
    return cat(words[8] == "1" ? "texture" : "image", words[4], words[7] == "1" ? "MS" : "",
               words[6] == "1" ? "Array" : "", "_", words[9] == "Unknown" ? words[3].substr(1) : words[9]);
  auto inner = respelled.find(words.back().substr(1));
  if (inner == respelled.end())
    return {};
  return words[2] == "OpTypeSampledImage" ? "sampled_" + inner->second
         : words[2] == "OpTypePointer"    ? "_ptr_" + inner->second
                                          : "";
}

std::map<Id, std::string_view> blockNames(const std::vector<Instruction> &instructions) {
  std::map<Id, std::string_view> names;
  Id block = 0;
  Op previous = OpNop;
  for (const auto &[opcode, operands] : instructions) {
    if (opcode == OpLabel) {
      names.try_emplace(block = operands[0], previous == OpFunction ? "entry" : "block");
    } else if (opcode == OpSelectionMerge) {
      names[block] = names[block] == "block" ? "if" : names[block];
      names[operands[0]] = "end_if";
    } else if (opcode == OpLoopMerge) {
      names[block] = "loop";
      names[operands[0]] = "end_loop";
      names[operands[1]] = "continue";
    } else if (opcode == OpBranch && previous == OpLoopMerge) {
      names.try_emplace(operands[0], "loop_test");
    } else if (opcode == OpBranchConditional) {
      names.try_emplace(operands[1], previous == OpSelectionMerge ? "then" : "loop_body");
      names.try_emplace(operands[2], "else");
    }
    previous = opcode;
  }
  return names;
}

class Disassembly {
public:
  explicit Disassembly(const FinishedKernel &kernel)
      : instructions_(Binary::of(kernel.stripped.words).instructions) {
    spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
        .Disassemble(kernel.stripped.words, &text_, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
    lines_ = split(text_, '\n');
    lines_.pop_back();
    chooseNames(kernel);
  }

  Listing listing(const std::vector<uint32_t> &sourceLines) const {
    Listing listing;
    // One instruction a line, after the header's comments.
    size_t header = lines_.size() - std::min(lines_.size(), instructions_.size());
    listing.sourceLines.resize(header);
    listing.sourceLines.insert(listing.sourceLines.end(), sourceLines.begin(), sourceLines.end());
    std::vector<Id> merges;
    bool inBlock = false;
    for (size_t i = 0; i < lines_.size(); ++i) {
      const auto &[opcode, operands] = i < header ? kComment : instructions_[i - header];
      if (opcode == OpLabel && !merges.empty() && merges.back() == operands[0])
        merges.pop_back();
      inBlock &= opcode != OpLabel && opcode != OpFunctionEnd;
      listing.text.append(2 * (merges.size() + (inBlock ? 1 : 0)), ' ');
      appendLine(listing.text, lines_[i]);
      inBlock |= opcode == OpLabel;
      if (i > header && (instructions_[i - header - 1].opcode == OpSelectionMerge ||
                         instructions_[i - header - 1].opcode == OpLoopMerge))
        merges.push_back(instructions_[i - header - 1].operands[0]);
    }
    return listing;
  }

private:
  static inline const Instruction kComment;

  /// The value of a line that defines a float of 32 or 64 bits in decimal digits; else empty.
  static std::string_view floatOf(std::string_view line) {
    std::string_view value = line.substr(line.rfind(' ') + 1);
    bool isFloat = line.starts_with("%float_") || line.starts_with("%double_");
    return isFloat && line.find("= OpConstant ") != std::string_view::npos &&
                   value.find('x') == std::string_view::npos
               ? value
               : std::string_view();
  }

  static std::string shortened(std::string_view line) {
    return withShortestFloats(floatOf(line), line.starts_with("%double_"));
  }

  void chooseNames(const FinishedKernel &kernel) {
    std::vector<std::string> old;
    std::vector<Wish> wishes;
    auto wish = [&](std::string before, std::string name, bool fromSource = false) {
      old.push_back(std::move(before));
      wishes.push_back({std::move(name), fromSource});
    };
    std::unordered_set<std::string_view> taken;
    Spellings respelled;
    for (std::string_view line : lines_) {
      std::string_view name = resultOf(line);
      if (name.empty())
        continue;
      if (std::isdigit(name[0]) == 0)
        taken.insert(name);
      if (std::string digits = shortened(line); digits != floatOf(line)) {
        std::ranges::replace(digits, '-', 'n');
        wish(std::string(name), respelled[name] = cat(name.substr(0, name.find('_') + 1), digits));
      } else if (std::string image = imageTypeOf(line, respelled); !image.empty()) {
        wish(std::string(name), respelled[name] = image);
      } else if (auto [type, lane] = splatOf(line); !type.empty()) {
        lane = respelled.contains(lane) ? respelled[lane] : lane;
        wish(std::string(name), cat(type, lane.substr(std::min(lane.find('_'), lane.size()))));
      }
    }
    Editor module(kernel.words);
    for (tree::NamedValue &value : tree::namedValues(module, kernel.labels))
      wish(cat(value.id), std::move(value.name), value.fromSource);
    for (auto [block, name] : blockNames(instructions_))
      wish(cat(block), std::string(name));
    std::vector<std::string> names = distinctNames(
        wishes, [&](const std::string &name) { return !taken.contains(name) && std::isdigit(name[0]) == 0; });
    names_.reserve(names.size());
    for (size_t i = 0; i < names.size(); ++i)
      names_.emplace(std::move(old[i]), std::move(names[i]));
  }

  void appendLine(std::string &text, std::string_view line) const {
    std::string value = shortened(line);
    line.remove_suffix(floatOf(line).size());
    // Nothing that has a new name follows a string.
    for (size_t at = line.find_first_of("%\""); at != std::string_view::npos && line[at] == '%';
         at = line.find_first_of("%\"")) {
      text += line.substr(0, at + 1);
      line.remove_prefix(at + 1);
      std::string name(line.substr(0, line.find(' ')));
      auto renamed = names_.find(name);
      text += renamed == names_.end() ? name : renamed->second;
      line.remove_prefix(name.size());
    }
    text.append(line).append(value) += '\n';
  }

  std::vector<Instruction> instructions_;
  std::string text_;
  std::vector<std::string_view> lines_;
  std::unordered_map<std::string, std::string> names_;
};

} // namespace

Listing writeSpirvAssembly(const FinishedKernel &kernel) {
  return Disassembly(kernel).listing(kernel.stripped.sourceLines);
}

} // namespace texel
