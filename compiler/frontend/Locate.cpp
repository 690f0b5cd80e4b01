#include "compiler/frontend/Parse.h"

namespace texel {

SourceLocation locate(Location location) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  return place ? SourceLocation{place.getFilename().str(), place.getLine(), place.getColumn()} : SourceLocation{};
}

} // namespace texel
