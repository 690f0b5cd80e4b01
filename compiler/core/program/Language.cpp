#include "compiler/core/program/Language.h"

namespace texel {
namespace {

#define TEXEL_NAME(id, name, ...) name,
constexpr std::string_view kNames[] = {TEXEL_LANGUAGES(TEXEL_NAME)};

#define TEXEL_INFO(id, name, title, extension, syntax) {title, extension, Syntax::syntax},
constexpr LanguageInfo kLanguages[] = {TEXEL_LANGUAGES(TEXEL_INFO)};

} // namespace

Spellings spellings(Language) { return kNames; }

const LanguageInfo &infoOf(Language language) { return kLanguages[static_cast<size_t>(language)]; }

std::vector<Language> shaderLanguages() {
  std::vector<Language> languages;
  for (size_t i = 0; i < std::size(kLanguages); ++i)
    if (kLanguages[i].syntax == Syntax::Shader)
      languages.push_back(static_cast<Language>(i));
  return languages;
}

} // namespace texel
