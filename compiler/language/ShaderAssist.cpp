#include "compiler/language/ShaderAssist.h"

#include "compiler/import/Import.h"
#include "compiler/import/glsl/Lines.h"
#include "compiler/language/Scope.h"

#include "llvm/ADT/StringExtras.h"

namespace texel::language {
namespace {

using llvm::StringRef;

constexpr std::string_view kFunctions =
    "abs acos all any asin atan atomicAdd atomicAnd atomicCompSwap atomicExchange atomicMax atomicMin "
    "atomicOr "
    "barrier bitCount bitfieldExtract bitfieldInsert bitfieldReverse ceil clamp cos cross determinant "
    "distance dot "
    "equal exp exp2 findLSB findMSB floatBitsToUint floor fma fract greaterThan imageAtomicAdd imageLoad "
    "imageSize "
    "imageStore inverse inversesqrt isinf isnan length lessThan log log2 max memoryBarrierShared min mix mod "
    "normalize packHalf2x16 packUnorm4x8 pow reflect refract round sign sin smoothstep sqrt step subgroupAdd "
    "subgroupBallot subgroupElect subgroupExclusiveAdd subgroupShuffle tan tanh texelFetch textureGather "
    "textureLod "
    "textureSize transpose trunc uintBitsToFloat unpackHalf2x16 unpackUnorm4x8";
constexpr std::string_view kTypes =
    "bool float int uint vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 mat2 mat3 mat4 "
    "image2D image3D uimage2D sampler2D sampler3D samplerCube void";
constexpr std::string_view kKeywords =
    "gl_GlobalInvocationID gl_LocalInvocationID gl_LocalInvocationIndex gl_NumWorkGroups "
    "gl_SubgroupInvocationID "
    "gl_SubgroupSize gl_WorkGroupID gl_WorkGroupSize binding break buffer const continue inout layout "
    "local_size_x "
    "local_size_y precise push_constant readonly return shared struct uniform writeonly";

struct Identifier {
  TextChange place;
  /// The function that it stands in, from 1; 0 outside any.
  size_t function = 0;
  bool followsDot = false;
  /// Within a struct or a block.
  bool isMember = false;
};

std::vector<Identifier> identifiersOf(std::string_view text) {
  auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  std::string code = importer::withoutComments(normalizeText(text));
  std::vector<Identifier> all;
  size_t functions = 0;
  size_t current = 0;
  int depth = 0;
  // The first word since the last parenthesis that opened outside any braces.
  size_t parameters = 0;
  char last = ' ';
  uint32_t number = 0;
  for (StringRef line : split(code, '\n')) {
    ++number;
    for (uint32_t at = 0; at < line.size(); ++at) {
      if (StringRef word = line.substr(at).take_while(isLetter); !word.empty()) {
        auto length = static_cast<uint32_t>(word.size());
        if (!llvm::isDigit(word.front()))
          all.push_back({{number, at + 1, at + 1 + length, word.str()},
                         current,
                         last == '.',
                         depth > 0 && current == 0});
        at += length - 1;
      } else if (line[at] == '(' && depth == 0) {
        parameters = all.size();
      } else if (line[at] == '{' && depth++ == 0 && last == ')') {
        current = ++functions;
        for (Identifier &parameter : std::span(all).subspan(parameters))
          parameter.function = current;
      } else if (line[at] == '}' && depth > 0) {
        --depth;
        current = depth == 0 ? 0 : current;
      }
      last = llvm::isSpace(line[at]) ? last : line[at];
    }
  }
  return all;
}

const Identifier *identifierAt(const std::vector<Identifier> &all, const AssistRequest &request) {
  auto found = std::ranges::find_if(all, [&](const Identifier &each) {
    return each.place.line == request.line && each.place.column <= request.column &&
           request.column <= each.place.endColumn;
  });
  return found == all.end() ? nullptr : &*found;
}

/// The line of the imported kernel that gives a variable its value at, or else last before, a line.
std::string definitionOf(const ImportedShader &shader, const TextChange &word) {
  Lines lines = split(shader.text, '\n');
  std::string found;
  for (size_t i = 0; i < shader.places.size(); ++i)
    for (std::string_view value : wordsWith('%', lines[i])) {
      std::string name(value.substr(1));
      StringRef after = StringRef(lines[i]).substr(value.data() + value.size() - lines[i].data());
      if (shader.numbered.contains(name))
        name.erase(name.rfind('_'));
      if (name != word.text || (!found.empty() && shader.places[i].line > word.line))
        continue;
      if (after.starts_with(":"))
        found = cat(value, after.split(" {").first.split(", %").first.rtrim(",)"));
      else if (after.starts_with(" ="))
        found = StringRef(lines[i]).trim().rtrim(" {");
    }
  return found;
}

} // namespace

std::optional<Hover> hoverShader(const AssistRequest &request) {
  std::vector<Identifier> all = identifiersOf(request.source.text);
  const Identifier *word = identifierAt(all, request);
  if (!word)
    return std::nullopt;
  try {
    std::string definition =
        definitionOf(importShader(request.source, parseChoices(request.flags)), word->place);
    if (!definition.empty())
      return Hover{definition, "As the imported kernel has it.", word->place.column, word->place.endColumn};
  } catch (const Error &) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::vector<Completion> completeShader(const AssistRequest &request) {
  std::vector<Identifier> all = identifiersOf(request.source.text);
  const Identifier *word = identifierAt(all, request);
  if (!word)
    return {};
  std::string typed = word->place.text.substr(0, request.column - word->place.column);
  std::vector<Completion> items;
  std::set<std::string_view> seen = {typed};
  auto offer = [&](CompletionKind kind, std::string_view label) {
    if (StringRef(label).starts_with_insensitive(typed) && seen.insert(label).second)
      items.push_back({kind, std::string(label), "", std::string(label), word->place.column,
                       static_cast<uint32_t>(label.size())});
  };
  auto isBuiltIn = [](const std::string &name) {
    return llvm::any_of(std::array{kFunctions, kTypes, kKeywords},
                        [&](std::string_view list) { return llvm::is_contained(split(list, ' '), name); });
  };
  for (const Identifier &each : llvm::reverse(std::span(all).first(word - all.data())))
    if (StringRef(each.place.text).starts_with_insensitive(typed) && !each.followsDot &&
        !isBuiltIn(each.place.text) &&
        (word->followsDot ? each.isMember : each.function == 0 || each.function == word->function))
      offer(CompletionKind::Value, each.place.text);
  for (auto [kind, list] : {std::pair(CompletionKind::Operation, kFunctions),
                            {CompletionKind::Type, kTypes},
                            {CompletionKind::Keyword, kKeywords}})
    for (std::string_view name : split(word->followsDot ? "" : list, ' '))
      offer(kind, name);
  return items;
}

std::vector<TextChange> shaderMentions(const AssistRequest &request) {
  std::vector<Identifier> all = identifiersOf(request.source.text);
  const Identifier *word = identifierAt(all, request);
  if (!word)
    return {};
  auto any = [&](auto test) {
    return llvm::any_of(
        all, [&](const Identifier &each) { return each.place.text == word->place.text && test(each); });
  };
  bool isGlobal = any([](const Identifier &each) { return each.function == 0; });
  bool isMember = any([](const Identifier &each) { return each.isMember; });
  std::vector<TextChange> found;
  for (const Identifier &each : all)
    if (each.place.text == word->place.text && (isGlobal || each.function == word->function) &&
        (isMember || !each.followsDot))
      found.push_back(each.place);
  return word->followsDot && !isMember ? std::vector<TextChange>() : found;
}

void requireValidShader(const AssistRequest &request) {
  importShader(request.source, parseChoices(request.flags));
}

} // namespace texel::language
