#include "compiler/emit/Writers.h"

namespace texel {

Listing writeListing(const FinishedKernel &kernel, Language language) {
#define TEXEL_WRITER(id, ...) write##id,
  static constexpr Listing (*kWriters[])(const FinishedKernel &) = {TEXEL_LANGUAGES(TEXEL_WRITER)};
  try {
    return kWriters[static_cast<size_t>(language)](kernel);
  } catch (const std::runtime_error &cause) {
    return {.error = cat("this kernel cannot be written as ", infoOf(language).title, ": ", cause.what())};
  }
}

} // namespace texel
