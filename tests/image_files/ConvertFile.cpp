// Loads a file for an argument and saves it again, with no compiler and no device in between.
// usage: convert_file IN|PATTERN OUT SHAPE ELEMENT LANES FORMAT|buffer KIND [mips]
#include "viewer/image/Load.h"
#include "viewer/image/Patterns.h"
#include "viewer/image/Save.h"

#include <cstdio>

using namespace texel;

namespace {

Argument parseArgument(std::span<const std::string> words) {
  Argument argument{.name = "src"};
  for (std::string_view extent : split(words[0], 'x'))
    if (!extent.empty())
      argument.shape.push_back(parseNumber<int64_t>(extent).value_or(kDynamic));
  std::string_view type = words[1];
  argument.element = {type[0] == 'f'   ? ScalarKind::Float
                      : type[0] == 'b' ? ScalarKind::BFloat
                                       : ScalarKind::Integer,
                      parseNumber<uint8_t>(type.substr(type[0] == 'b' ? 2 : 1)).value(),
                      parseNumber<uint8_t>(words[2]).value()};
  argument.kind = words[3] == "buffer" ? ArgumentKind::Buffer : ArgumentKind::Image;
  argument.format = fromName<Format>(words[3]).value_or(Format::Rgba32f);
  argument.imageKind = fromName<ImageKind>(words[4]).value();
  argument.mips = words.size() > 5;
  return argument;
}

} // namespace

int main(int count, char **values) try {
  std::vector<std::string> words(values + 1, values + count);
  if (words.size() < 7)
    throw Error("too few arguments");
  Argument argument = parseArgument(std::span(words).subspan(2));
  Fitted fitted = isPattern(words[0]) ? Fitted{makePattern(words[0], argument, argument.shape)}
                                      : fitToArgument(loadFile(words[0], {.maxExtent = 16384}), argument);
  for (const std::string &note : fitted.notes)
    std::fprintf(stderr, "note: %s\n", note.c_str());
  for (const std::string &warning : saveFile(words[1], fitted.contents, argument))
    std::fprintf(stderr, "warning: %s\n", warning.c_str());
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return dynamic_cast<const Error *>(&error) ? 2 : 3;
}
