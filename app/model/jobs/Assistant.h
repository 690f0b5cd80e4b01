// Hover and completion for the editor, asked of a compiler process of their own.
#pragma once

#include "app/model/editor/Document.h"
#include "app/model/jobs/Errand.h"
#include "compiler/language/Assist.h"

namespace texel {

/// About the text in the editor, also where that stands for a SPIR-V file.
AssistRequest requestAt(const Document &document, TextPosition at, const Choices &choices);

class Assistant {
public:
  /// What a shader is read with.
  Choices choices;

  explicit Assistant(Services &services) : errand_(services) {}

  /// What is known of the word that starts here; asks if it has not yet. Null until there is an answer.
  const Hover *hoverAt(const Document &document, TextPosition word);

  /// `invited` is false when typing brings the list up.
  void requestCompletions(const Document &document, bool invited = true);
  /// Whether the user asked for the list, or has moved in it.
  bool invited() const { return invited_; }
  void dismiss();
  /// Whether a list is shown or on its way.
  bool completing() const { return completing_; }
  /// They may be a few keystrokes old, and still apply.
  const std::vector<Completion> &completions() const { return completions_; }
  size_t highlighted() const { return highlighted_; }
  /// Goes round the ends.
  void moveHighlight(ptrdiff_t rows);
  void accept(size_t index, TextEditor &editor);
  bool busy() const { return errand_.busy(); }

private:
  std::optional<std::pair<uint64_t, TextPosition>> hovered_;
  std::optional<Hover> hover_;
  bool completing_ = false;
  bool invited_ = false;
  uint64_t dismissals_ = 0;
  std::vector<Completion> completions_;
  size_t highlighted_ = 0;
  Errand errand_;
};

} // namespace texel
