// Shows a CodeDiff: in two columns where there is room, else one above the other.
#pragma once

#include "app/model/diff/DiffLayout.h"
#include "app/studio/widgets/CodeView.h"

#include <memory>

namespace texel {

struct DiffStyle {
  Syntax syntax = Syntax::Spirv;
  /// Whether long runs of equal lines are folded.
  bool fold = true;
  /// B's lines.
  const std::vector<std::string> &source;
  /// Above the columns.
  std::array<std::string, 2> titles;
  /// The source line whose rows are lit, or 0.
  uint32_t litLine = 0;
  /// A new diff opens at the first of these source lines that has a change, after the lit one.
  std::vector<uint32_t> keyLines;
  Syntax sourceSyntax = Syntax::Mlir;
};

class DiffView {
public:
  /// Fills the rest of the window. Returns the source line of a row that was clicked.
  std::optional<uint32_t> draw(const char *name, const std::shared_ptr<const CodeDiff> &diff,
                               const DiffStyle &style);

  /// Scrolls to the lit rows if they are out of view.
  void revealLit() { revealsLit_ = true; }
  /// Goes to the next change, or the previous. If there is none, it returns false, and will go to the first
  /// or the last change of the diff that it draws next.
  bool step(bool forward);
  /// `2 of 5`, or `5 changes`.
  std::string describePlace() const;

  /// Lights what matches in the next diff that is drawn, and unfolds it while there is a query.
  void search(const Query &query) { query_ = query; }
  void findNext(bool backward);
  size_t matchCount() const { return matches_.size(); }
  std::optional<size_t> currentMatch() const { return match_; }

private:
  /// A line on the screen.
  struct Line {
    DiffEntry entry;
    std::array<std::optional<Piece>, 2> pieces;
    /// Whether it goes on from the line above.
    bool continued = false;
  };
  struct Match {
    size_t row = 0;
    size_t side = 0;
    Span bytes;
  };
  struct Frame;

  void arrange(Syntax syntax);
  void findMatches();
  void scroll(const Frame &frame, bool renewed);
  void drawHalf(const Frame &frame, const Line &line, size_t side, Box box) const;
  void drawLine(const Frame &frame, const Line &line, Box box) const;

  std::shared_ptr<const CodeDiff> diff_;
  std::vector<Line> lines_;
  /// The lines at which changes start.
  std::vector<size_t> changes_;
  std::set<size_t> opened_;
  /// A place in `changes_`.
  std::optional<size_t> current_;
  /// After a `step` that ran off an end, its direction.
  std::optional<bool> entering_;
  bool revealsCurrent_ = false;
  bool revealsLit_ = false;
  /// What `lines_` was arranged for.
  size_t columns_ = 0;
  bool fold_ = true;
  Query query_;
  /// In the order of their rows, for the query `matched_`.
  std::vector<Match> matches_;
  Query matched_;
  std::optional<size_t> match_;
  bool revealsMatch_ = false;
};

} // namespace texel
