// SPIR-V as text, by SPIRV-Tools.
#include "compiler/emit/Writers.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>

namespace texel {

Listing writeSpirvAssembly(const FinishedKernel &kernel) {
  const StrippedModule &module = kernel.stripped;
  Listing listing;
  spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
      .Disassemble(module.words, &listing.text,
                   SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT);
  // One instruction a line, after the header's comments.
  auto lines = static_cast<size_t>(std::ranges::count(listing.text, '\n'));
  listing.sourceLines.resize(lines - std::min(lines, module.sourceLines.size()));
  listing.sourceLines.insert(listing.sourceLines.end(), module.sourceLines.begin(), module.sourceLines.end());
  return listing;
}

} // namespace texel
