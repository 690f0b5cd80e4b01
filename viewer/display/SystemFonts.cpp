#include "viewer/display/SystemFonts.h"

#include <fontconfig/fontconfig.h>
#include <memory>
#include <span>

namespace texel {

std::vector<SystemFont> fontsFor(std::set<uint32_t> characters) {
  if (characters.empty())
    return {};
  std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> wanted(
      FcNameParse(reinterpret_cast<const FcChar8 *>("monospace:scalable=true:color=false")),
      FcPatternDestroy);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result = FcResultMatch;
  std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)> sorted(
      FcFontSort(nullptr, wanted.get(), FcTrue, nullptr, &result), FcFontSetDestroy);

  std::vector<SystemFont> fonts;
  for (const FcPattern *font : sorted ? std::span(sorted->fonts, sorted->nfont) : std::span<FcPattern *>()) {
    FcCharSet *covered = nullptr;
    FcChar8 *path = nullptr;
    FcBool scalable = FcFalse;
    FcBool coloured = FcFalse;
    SystemFont found;
    FcPatternGetBool(font, FC_OUTLINE, 0, &scalable);
    FcPatternGetBool(font, FC_COLOR, 0, &coloured);
    FcPatternGetInteger(font, FC_INDEX, 0, &found.index);
    if (scalable == FcFalse || coloured != FcFalse ||
        FcPatternGetCharSet(font, FC_CHARSET, 0, &covered) != FcResultMatch ||
        FcPatternGetString(font, FC_FILE, 0, &path) != FcResultMatch)
      continue;
    found.path = reinterpret_cast<const char *>(path);
    for (uint32_t character : characters)
      if (FcCharSetHasChar(covered, character) != FcFalse)
        found.characters.push_back(character);
    for (uint32_t character : found.characters)
      characters.erase(character);
    if (!found.characters.empty())
      fonts.push_back(std::move(found));
  }
  return fonts;
}

} // namespace texel
