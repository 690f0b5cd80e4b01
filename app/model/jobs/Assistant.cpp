#include "app/model/jobs/Assistant.h"

#include "app/model/stored/Project.h"

namespace texel {
namespace {

/// A text that stops the compiler is reported by the build; here it only means no answer.
void ignore(const std::vector<Diagnostic> &) {}

} // namespace

AssistRequest requestAt(const Document &document, TextPosition at, const Choices &choices) {
  return {document.isBinary() ? Source{document.suggestedName(), document.text()} : document.source(),
          static_cast<uint32_t>(at.line + 1), static_cast<uint32_t>(at.byte + 1),
          quoteWords(toFlags(choices))};
}

const Hover *Assistant::hoverAt(const Document &document, TextPosition word) {
  std::pair asked(document.editor.buffer().revision(), word);
  if (hovered_ != asked && !completing_) {
    hovered_ = asked;
    hover_.reset();
    errand_.follow(
        [this, asked, request = requestAt(document, word, choices)](Errand::Tools &tools) {
          tools.report([this, asked, found = tools.compiler().hover(request)] {
            if (hovered_ == asked)
              hover_ = found;
          });
        },
        ignore);
  }
  return hover_ && hovered_ == asked ? &*hover_ : nullptr;
}

void Assistant::requestCompletions(const Document &document, bool invited) {
  invited_ = invited_ || invited;
  completing_ = true;
  hovered_.reset();
  errand_.follow(
      [this, asked = dismissals_,
       request = requestAt(document, document.editor.cursor(), choices)](Errand::Tools &tools) {
        tools.report([this, asked, found = tools.compiler().complete(request)] {
          if (asked != dismissals_)
            return;
          completions_ = found;
          highlighted_ = 0;
        });
      },
      ignore);
}

void Assistant::dismiss() {
  completing_ = invited_ = false;
  ++dismissals_;
  completions_.clear();
}

void Assistant::moveHighlight(ptrdiff_t rows) {
  invited_ = invited_ || rows != 0;
  if (ptrdiff_t count = std::ssize(completions_))
    highlighted_ = (static_cast<ptrdiff_t>(highlighted_) + (rows % count) + count) % count;
}

void Assistant::accept(size_t index, TextEditor &editor) {
  const Completion &chosen = completions_[index];
  TextPosition at{editor.cursor().line, std::min<size_t>(chosen.column - 1, editor.cursor().byte)};
  editor.replace({at, editor.cursor()}, chosen.text);
  for (char byte : std::string_view(chosen.text).substr(0, chosen.cursor))
    at = byte == '\n' ? TextPosition{at.line + 1, 0} : TextPosition{at.line, at.byte + 1};
  editor.moveTo(at);
  dismiss();
}

} // namespace texel
