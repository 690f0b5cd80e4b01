#include "compiler/emit/SpirvCross.h"

namespace texel {

Listing mapLines(std::string text) {
  Listing listing;
  while (text.ends_with('\n'))
    text.pop_back();
  uint32_t sourceLine = 0;
  for (std::string_view line : split(text, '\n')) {
    if (line.starts_with("#line ")) {
      sourceLine = parseNumber<uint32_t>(split(line, ' ')[1]).value_or(0);
    } else if (line.find("GL_GOOGLE_cpp_style_line_directive") == std::string_view::npos) {
      listing.text += cat(line, "\n");
      // Declarations, which are not indented, and lone braces come from no line.
      listing.sourceLines.push_back(
          line.starts_with(' ') && line.find_first_not_of(" {}") != std::string_view::npos ? sourceLine : 0);
    }
  }
  return listing;
}

} // namespace texel
