// Shows a CodeDiff: in two columns where there is room, else one above the other.
#pragma once

#include "app/model/compare/CodeDiff.h"
#include "app/studio/widgets/CodeView.h"

namespace texel {

class DiffView {
public:
  /// Call it whenever the diff that `draw` gets is another.
  void invalidate() { rows_.reset(); }
  void reveal(size_t lineOfB) { reveal_ = lineOfB; }

  /// Fills the rest of the window; long runs of equal lines are folded if `fold` is set. Returns the line
  /// of B that was clicked.
  std::optional<size_t> draw(const char *name, const CodeDiff &diff, Language language, bool fold,
                             const std::function<bool(size_t lineOfB)> &isLit = {});

private:
  struct Row {
    DiffRow lines;
    /// If not 0, this many equal rows are folded here.
    size_t folded = 0;
  };

  void arrange(const CodeDiff &diff);

  std::optional<std::vector<Row>> rows_;
  /// The lines of B whose folds are open.
  std::set<int32_t> opened_;
  std::optional<size_t> reveal_;
  size_t columns_ = 0;
  bool wide_ = false;
  bool fold_ = true;
};

} // namespace texel
