#include "app/cli/CodeColumns.h"

#include "app/cli/Terminal.h"
#include "app/model/diff/DiffLayout.h"

#include <algorithm>
#include <utility>

namespace texel::cli {
namespace {

constexpr size_t kTwoColumns = 100;
constexpr size_t kNumberWidth = 5;
/// A line's number, its sign and two spaces.
constexpr size_t kMargin = kNumberWidth + 3;

std::string number(uint32_t value) {
  std::string digits = value == 0 ? "" : cat(value);
  return std::string(kNumberWidth - std::min(digits.size(), kNumberWidth), ' ') + digits;
}

/// What one side shows of a row.
struct Half {
  const std::vector<std::string> &lines;
  int32_t line = -1;
  std::span<const Span> marks;
  /// `-`, `+` or a space.
  char sign = ' ';
};

class KernelPrinter {
public:
  KernelPrinter(const CodeDiff &code, Syntax syntax, const std::vector<std::string> &source)
      : code_(code), syntax_(syntax), source_(source), wide_(terminalColumns() >= kTwoColumns),
        width_(wide_ ? (terminalColumns() - kNumberWidth - 1) / 2
                     : std::max(terminalColumns(), 4 * kMargin) - kNumberWidth) {}

  std::string run(size_t context) && {
    for (const DiffEntry &entry : layOut(code_, context)) {
      const DiffRow &row = code_.rows[entry.row];
      if (entry.kind == EntryKind::Fold)
        text_ += colored(Color::Dim, cat(number(0), number(0), "   ... ", entry.count, " equal line",
                                         entry.count > 1 ? "s" : "")) +
                 '\n';
      else if (entry.kind == EntryKind::Source)
        text_ +=
            colored(Color::Cyan, cat(number(entry.sourceLine), ": ", sourceText(source_, entry.sourceLine))) +
            '\n';
      else
        print(row, entry.sourceLine);
    }
    return std::move(text_);
  }

private:
  /// Each as wide as a column. With no colours, carets stand under the words that differ.
  std::vector<std::string> linesOf(const Half &half) const {
    std::vector<std::string> lines;
    if (half.line < 0)
      return lines;
    std::string_view line = half.lines[half.line];
    auto tinted = [&](std::string_view text) {
      return half.sign == ' ' ? std::string(text)
                              : colored(half.sign == '-' ? Color::Red : Color::Green, text);
    };
    auto padding = [&](size_t used) { return std::string(width_ - std::min(used, width_), ' '); };
    for (const auto &[bytes, column] : wrapCode(line, width_ - kMargin - 1, syntax_)) {
      std::string shown = cat(colored(Color::Dim, number(lines.empty() ? half.line + 1 : 0)),
                              tinted(cat(' ', half.sign, ' ')), std::string(column, ' '));
      std::string carets(kMargin + column, ' ');
      size_t at = bytes.begin;
      for (Span mark : half.marks) {
        mark = {std::max(mark.begin, bytes.begin), std::min(mark.end, bytes.end)};
        if (mark.begin >= mark.end)
          continue;
        std::string_view before = line.substr(at, mark.begin - at);
        std::string_view marked = line.substr(mark.begin, mark.end - mark.begin);
        shown += tinted(before) + tinted(colored(Color::Reverse, marked));
        carets += std::string(widthOf(before), ' ') + std::string(widthOf(marked), '^');
        at = mark.end;
      }
      lines.push_back(
          cat(shown, tinted(line.substr(at, bytes.end - at)),
              padding(kMargin + column + widthOf(line.substr(bytes.begin, bytes.end - bytes.begin)))));
      if (at != bytes.begin && !hasColors())
        lines.push_back(carets + padding(carets.size()));
    }
    return lines;
  }

  void print(const DiffRow &row, uint32_t sourceLine) {
    bool same = row.kind == DiffKind::Same;
    std::vector<std::string> left = linesOf({code_.linesA, row.a, row.marksA, same ? ' ' : '-'});
    std::vector<std::string> right = linesOf({code_.linesB, row.b, row.marksB, same ? ' ' : '+'});
    if (wide_) {
      left.resize(std::max(left.size(), right.size()), std::string(width_, ' '));
      for (size_t i = 0; i < left.size(); ++i)
        left[i] += colored(Color::Dim, "|") + (i < right.size() ? right[i] : "");
    } else {
      left.resize(same && row.b >= 0 ? 0 : left.size());
      left.insert(left.end(), right.begin(), right.end());
    }
    for (const std::string &line : left)
      text_ += cat(colored(Color::Cyan, number(std::exchange(sourceLine, 0))),
                   line.substr(0, line.find_last_not_of(' ') + 1), '\n');
  }

  const CodeDiff &code_;
  Syntax syntax_;
  const std::vector<std::string> &source_;
  bool wide_;
  size_t width_;
  std::string text_;
};

std::string describeLines(size_t removed, size_t added) {
  return removed + added == 0 ? "no difference"
                              : cat(removed, " line", removed == 1 ? "" : "s", " removed, ", added, " added");
}

} // namespace

std::string codeColumns(const CodeComparison &view, const std::vector<std::string> &source, size_t context) {
  std::string text =
      cat(colored(Color::Bold, view.title), ": ", describeLines(view.removed, view.added), '\n');
  bool several = view.kernels.size() > 1;
  std::vector<std::vector<std::string>> counts;
  for (const KernelDiff &kernel : view.kernels)
    if ((several && view.removed + view.added != 0) || !kernel.remark.empty())
      counts.push_back({kernel.name, describeCounts(kernel.code.removed, kernel.code.added), kernel.remark});
  text += table(counts, "  ");
  for (const KernelDiff &kernel : view.kernels) {
    // With nothing to stand beside, a listing is `compile`'s to show.
    if (kernel.code.same() || !kernel.a || !kernel.b)
      continue;
    if (several)
      text += cat('\n', colored(Color::Bold, cat(view.title, " of ", kernel.name)), '\n');
    text += KernelPrinter(kernel.code, view.syntax, source).run(context);
  }
  return text + '\n';
}

} // namespace texel::cli
