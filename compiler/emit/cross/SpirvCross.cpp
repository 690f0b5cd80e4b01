#include "compiler/emit/cross/SpirvCross.h"

#include "compiler/emit/readable/Naming.h"

#include <regex>

namespace texel {
namespace {

/// Breaks a long table or list of parameters after its commas.
std::vector<std::string> wrapped(std::string_view line) {
  constexpr size_t kWidth = 110;
  std::vector<std::string> lines = {""};
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    depth += line[at] == '(' || line[at] == '<' ? 1 : line[at] == ')' || line[at] == '>' ? -1 : 0;
    if (at + 1 != line.size() && (line[at] != ',' || depth > 1))
      continue;
    std::string_view piece = line.substr(start, at + 1 - start);
    if (start != 0 && lines.back().size() + piece.size() > kWidth)
      lines.emplace_back("   ");
    lines.back() += piece;
    start = at + 1;
  }
  return lines;
}

} // namespace

Translation::Translation(Editor &module, const FinishedKernel &kernel, const tree::Dialect &dialect)
    : module_(module), users_(module) {
  if (kernel.layout == CodeLayout::Readable)
    readable_ = ReadableCode::of(module, kernel.labels, dialect, locals_);
  if (readable_)
    return;
  for (tree::NamedValue &value : tree::namedValues(module, kernel.labels))
    module.name(value.id, locals_.ofValue(std::move(value.name), value.fromSource, value.function));
  for (const auto &[id, helper] : module.helpers()) {
    const Words &type = module.definitionOf(module.definitionOf(id).operands[3]).operands;
    module.name(id, locals_.ofHelper(helper, {type.begin() + 2, type.end()}));
  }
}

std::string Translation::withNames(std::string_view text, std::string_view reserved) const {
  ReservedWords kept(reserved);
  UserNames::Restored restored = users_.restore(text, kept);
  return locals_.restore(restored.text, [&](const std::string &name) {
    return !restored.taken.contains(name) && !kept.contains(name);
  });
}

std::vector<Id> Translation::statements() const {
  std::vector<Id> values = lineResults(module_.words());
  // A variable of 8 or 16 bits needs a device that computes with them, where a store alone does not.
  std::erase_if(values, [&](Id value) {
    spv::Op opcode = module_.definitionOf(value).opcode;
    return opcode >= spv::OpUConvert && opcode <= spv::OpFConvert &&
           module_.widthOf(module_.typeOf(value)) < 32;
  });
  // It would move a read past a write to the same image, and only a variable can be `precise`.
  for (const Instruction *instruction : module_.code())
    if (instruction->opcode == spv::OpImageRead)
      values.push_back(instruction->operands[1]);
  for (const auto &[opcode, operands] : module_.declarations())
    if (opcode == spv::OpDecorate && operands[1] == spv::DecorationNoContraction)
      values.push_back(operands[0]);
  return values;
}

std::string withDoublesFromWords(const std::string &constant, const char *spelling) {
  if (constant.find("Double(0x") == std::string::npos)
    return constant;
  static const std::regex kBits(R"(\w+Double\(0x([0-9a-f]{8})([0-9a-f]{8})ull?[^)]*\))");
  return std::regex_replace(constant, kBits, spelling);
}

void replaceAll(std::string &text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

std::string nameSpecialFloats(std::string &text, std::string_view cast) {
  if (text.find("u /* ") == std::string::npos)
    return "";
  replaceAll(text, cat(cast, "(0x7f800000u /* inf */)"), "INFINITY");
  replaceAll(text, cat(cast, "(0xff800000u /* -inf */)"), "-INFINITY");
  replaceAll(text, cat(cast, "(0x7fc00000u /* nan */)"), "NAN");
  std::string macros;
  for (auto [name, bits] : {std::pair("INFINITY", "0x7F800000u"), std::pair("NAN", "0x7FC00000u")})
    if (text.find(name) != std::string::npos)
      macros += cat("#define ", name, " ", cast, "(", bits, ")\n");
  return macros.empty() ? macros : macros + "\n";
}

Listing mapLines(std::string text) {
  Listing listing;
  while (text.ends_with('\n'))
    text.pop_back();
  uint32_t sourceLine = 0;
  for (std::string_view line : split(text, '\n')) {
    if (line.starts_with("#line ")) {
      sourceLine = parseNumber<uint32_t>(split(line, ' ')[1]).value_or(0);
    } else if (line.size() > 120 && std::isalpha(line[0]) != 0) {
      for (const std::string &part : wrapped(line)) {
        listing.text.append(part) += '\n';
        listing.sourceLines.push_back(0);
      }
    } else if (line.find("GL_GOOGLE_cpp_style_line_directive") == std::string_view::npos) {
      listing.text.append(line) += '\n';
      // Declarations, which are not indented, and lone braces come from no line.
      listing.sourceLines.push_back(
          line.starts_with(' ') && line.find_first_not_of(" {}") != std::string_view::npos ? sourceLine : 0);
    }
  }
  return listing;
}

} // namespace texel
