// The code's two columns, and the source.
#include "app/model/page/Sections.h"

#include "app/model/diff/DiffLayout.h"
#include "app/model/editor/Highlight.h"

#include <algorithm>

namespace texel::page {
namespace {

/// The style sheet has a class for each TokenKind, by its number.
std::string highlighted(std::string_view line, Syntax syntax, std::span<const Span> marks = {}) {
  std::vector<TokenKind> kinds(line.size(), TokenKind::Plain);
  for (const Token &token : tokenize(line, syntax))
    std::ranges::fill(std::span(kinds).subspan(token.begin, token.end - token.begin), token.kind);
  auto colored = [&](size_t begin, size_t end) {
    std::string html;
    for (size_t next = begin; begin < end; begin = next) {
      while (next < end && kinds[next] == kinds[begin])
        ++next;
      std::string text = escaped(line.substr(begin, next - begin));
      html += kinds[begin] <= TokenKind::Punctuation
                  ? text
                  : cat("<i class=k", static_cast<int>(kinds[begin]), '>', text, "</i>");
    }
    return html;
  };
  std::string html(narrowIndent(line, syntax), ' ');
  size_t at = std::min(line.find_first_not_of(" \t"), line.size());
  for (Span mark : marks) {
    html += cat(colored(at, mark.begin), "<mark>", colored(mark.begin, mark.end), "</mark>");
    at = mark.end;
  }
  return html + colored(at, line.size());
}

std::string rowOf(const CodeDiff &code, const DiffRow &row, Syntax syntax, std::string_view classes,
                  uint32_t sourceLine = 0) {
  bool same = row.kind == DiffKind::Same;
  auto cells = [&](const std::vector<std::string> &lines, int32_t line, std::span<const Span> marks,
                   std::string_view style) {
    return line < 0 ? "<th><td>"
                    : cat("<th>", line + 1, "<td", same ? "" : style, '>',
                          highlighted(lines[line], syntax, marks));
  };
  return cat("<tr", classes, "><th>", sourceLink(sourceLine, cat(sourceLine)),
             cells(code.linesA, row.a, row.marksA, " class=removed"),
             cells(code.linesB, row.b, row.marksB, " class=added"), '\n');
}

/// With `whole`, a fold holds its rows, and a click opens it.
std::string tableOf(const CodeDiff &code, Syntax syntax, const std::vector<std::string> &source, bool whole) {
  std::string html = "<table class=code><col class=number><col class=number><col><col class=number><col>\n"
                     "<tr class=sides><th>line<th><td>A<th><td>B\n";
  for (const DiffEntry &entry : layOut(code, kContextRows)) {
    std::span<const DiffRow> rows = std::span(code.rows).subspan(entry.row);
    if (entry.kind == EntryKind::Row) {
      html += rowOf(code, rows.front(), syntax, entry.startsChange ? " class=change" : "", entry.sourceLine);
    } else if (entry.kind == EntryKind::Source) {
      uint32_t line = entry.sourceLine;
      html += cat("<tr class=\"source", entry.startsChange ? " change" : "", "\"><th>",
                  sourceLink(line, cat(line)), "<td colspan=4>",
                  highlighted(sourceText(source, line), Syntax::Mlir), '\n');
    } else {
      html += cat("<tr class=\"fold", whole ? " opens" : "", "\"><th><td colspan=4>", entry.count,
                  " equal lines\n");
      for (const DiffRow &row : rows.first(whole ? entry.count : 0))
        html += rowOf(code, row, syntax, " hidden");
    }
  }
  return html + "</table>\n";
}

std::string panelsOf(const CodeComparison &view, bool isPass, const std::vector<std::string> &source) {
  std::string html = cat("<div class=view", isPass ? " data-pass" : "", " data-title=\"", escaped(view.title),
                         "\" data-counts=\"", describeCounts(view.removed, view.added), "\">\n");
  for (const KernelDiff &kernel : view.kernels)
    html += cat("<div class=kernel data-title=\"", escaped(kernel.name), "\" data-counts=\"",
                describeCounts(kernel.code.removed, kernel.code.added), "\"><h3>", escaped(view.title),
                " of ", escaped(kernel.name), "</h3>",
                kernel.remark.empty()
                    ? ""
                    : cat("<p class=dim>", escaped(kernel.name), ": ", escaped(kernel.remark), "</p>"),
                tableOf(kernel.code, view.syntax, source, !isPass), "</div>\n");
  return html + "</div>\n";
}

} // namespace

std::string codeSection(const std::vector<CodeComparison> &views, const std::vector<CodeComparison> &passes,
                        const std::vector<std::string> &source) {
  std::string html =
      R"(<section id=code><nav hidden><span id=views></span><span id=steps><span id=place class=dim></span>
<button id=previous title="Key: p">&uarr; Previous</button><button id=next title="Key: n">&darr; Next change</button></span>
<span id=kernels></span></nav>
)";
  for (const CodeComparison &view : views)
    html += panelsOf(view, false, source);
  for (const CodeComparison &pass : passes)
    html += panelsOf(pass, true, source);
  return html + "</section>\n";
}

std::string sourceSection(const std::vector<std::string> &source, const CodeComparison &spirv) {
  std::set<uint32_t> changed;
  for (const KernelDiff &kernel : spirv.kernels)
    for (const DiffRow &row : kernel.code.rows)
      if (row.kind != DiffKind::Same)
        changed.insert(row.sourceLine);
  std::string html = "<table class=code><col class=number><col>\n";
  for (uint32_t line = 1; line <= source.size(); ++line)
    html += cat("<tr id=line", line, changed.contains(line) ? " class=touched" : "", "><th>", line, "<td>",
                highlighted(source[line - 1], Syntax::Mlir), '\n');
  return html + "</table>\n";
}

} // namespace texel::page
