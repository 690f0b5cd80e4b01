#include "app/model/page/DiffPage.h"

#include "app/model/page/Sections.h"
#include "compiler/core/support/Embedded.h"

namespace texel {

namespace embedded {
EmbeddedFiles pageFiles();
}

namespace page {

std::string escaped(std::string_view text) {
  std::string html;
  for (char c : text)
    html += c == '&'   ? "&amp;"
            : c == '<' ? "&lt;"
            : c == '>' ? "&gt;"
            : c == '"' ? "&quot;"
                       : std::string(1, c);
  return html;
}

std::string sourceLink(uint32_t line, std::string_view text) {
  return line == 0 ? "" : cat("<a href=\"#line", line, "\">", text, "</a>");
}

} // namespace page

namespace {

using page::escaped;

std::string sideRow(std::string_view label, const DiffSide &side) {
  return cat("<tr><th>", label, "<td><code>", escaped(describeChoices(side.variant.choices)),
             "</code> <span class=differs>", escaped(join(resultChanges(side.variant.choices), "; ")),
             "</span>\n");
}

std::string sentencesOf(const VariantDiff &diff) {
  std::string html = "<ul>\n";
  for (const Explanation &explanation : diff.explanations) {
    html += "<li>";
    std::string sentence = explanation.sentence();
    bool isName = true;
    for (std::string_view part : split(sentence, '`'))
      html += (isName = !isName) ? cat("<code>", escaped(part), "</code>") : escaped(part);
    html += cat(' ', page::sourceLink(explanation.line, cat("line&nbsp;", explanation.line)), '\n');
  }
  return html + "</ul>\n";
}

std::string figuresTable(const VariantDiff &diff, std::string_view deviceName) {
  std::string html = "<table>\n";
  for (const Figure &figure : figuresOf(diff, deviceName))
    html += cat("<tr><th>", figure.label, "<td>", escaped(figure.text), '\n');
  if (diff.frame != 0)
    html += cat("<tr><th>outputs<td>", describeFrames(diff), '\n');
  for (const OutputComparison &output : diff.outputs)
    html +=
        cat("<tr><th><a href=\"#output", output.argument, "\">", escaped(output.name),
            "</a><td class=", output.comparison.same() ? "same" : "differs", '>',
            escaped(summarize(output.comparison, diff.a.program.signature.arguments[output.argument])), '\n');
  return html + "</table>\n";
}

std::string opcodesOf(const ModuleDiff &modules) {
  if (modules.instructions.empty())
    return "";
  std::string html = "<details><summary>Opcode counts</summary><table><tr><th><th>A<th>B\n";
  for (const InstructionCount &count : modules.instructions)
    html += cat("<tr><td><code>", escaped(count.opcode), "</code><td>", count.a, "<td>", count.b, '\n');
  return html + "</table></details>\n";
}

} // namespace

std::string diffPage(const VariantDiff &diff, const std::vector<CodeComparison> &views,
                     std::string_view deviceName) {
  auto asset = [](std::string_view name) { return findEmbedded(embedded::pageFiles(), name)->contents; };
  const Source &source = diff.b.variant.source;
  std::vector<std::string> lines = linesOf(source.text);
  std::string title = escaped(cat("@", diff.b.program.signature.name, " in ", source.name));
  std::string html =
      cat("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8><meta name=viewport "
          "content=\"width=device-width\">\n<title>",
          title, "</title>\n<style>\n", asset("diff.css"), "</style></head><body>\n<h1>", title,
          "</h1>\n<header><div><table>", sideRow("A", diff.a), sideRow("B", diff.b), "</table>\n",
          sentencesOf(diff), opcodesOf(diff.modules), "</div>", figuresTable(diff, deviceName), "</header>\n",
          page::codeSection(views, comparePasses(diff), lines));
  for (const OutputComparison &output : diff.outputs)
    html += page::outputSection(diff, output);
  if (const std::string &textA = diff.a.variant.source.text; textA != source.text)
    html += cat("<h2>Source of A</h2><details><summary>Show it</summary><pre class=code>", escaped(textA),
                "</pre></details>\n");
  return cat(html, "<h2>Source", diff.sources.edited().empty() ? "" : " of B",
             "</h2><p class=dim>The marked lines have other SPIR-V.</p>\n",
             page::sourceSection(lines, diff.code.at(Language::SpirvAssembly)), "<script>\n",
             asset("diff.js"), "</script></body></html>\n");
}

} // namespace texel
