#include "compiler/frontend/lessons/Lessons.h"

#include "compiler/frontend/lessons/Mistake.h"

namespace texel {

void addLessons(std::vector<Diagnostic> &diagnostics, std::string_view text, MLIRContext &context) {
  // Each lesson reads the text again, and none is about generated code.
  constexpr size_t kMaxLessons = 8;
  constexpr size_t kLongestLine = 1000;
  std::vector<std::string_view> lines = split(text, '\n');
  for (size_t i = 0, taught = 0; i < diagnostics.size() && taught < kMaxLessons; ++i) {
    size_t line = diagnostics[i].location.line - 1;
    if (diagnostics[i].severity != Severity::Error || line >= lines.size() ||
        lines[line].size() > kLongestLine)
      continue;
    ++taught;
    lessons::Mistake mistake(diagnostics[i], lines, context);
    if (!lessons::teachSpelling(mistake) && !lessons::teachNames(mistake) && !lessons::teachTypes(mistake))
      lessons::teachForm(mistake);
    // The notes went with MLIR's own words.
    while (mistake.isRestated() && i + 1 < diagnostics.size() &&
           diagnostics[i + 1].severity == Severity::Note)
      diagnostics.erase(diagnostics.begin() + static_cast<ptrdiff_t>(i) + 1);
  }
}

} // namespace texel
