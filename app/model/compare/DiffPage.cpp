#include "app/model/compare/DiffPage.h"

#include "app/model/stored/Project.h"
#include "viewer/image/Save.h"
#include "viewer/image/Values.h"

#include <llvm/Support/Base64.h>

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<style>
body { margin: 2rem auto; max-width: 90rem; padding: 0 1.5rem; background: #16181d; color: #d7dae0;
       font: 15px/1.5 Inter, system-ui, sans-serif; }
h1, h2 { font-weight: 600; } h2 { margin-top: 2rem; font-size: 1.1rem; }
table { border-collapse: collapse; } th, td { padding: 0 1.5rem 0 0; text-align: left; vertical-align: top; }
code, .code { font: 13px/1.45 "JetBrains Mono", ui-monospace, monospace; }
.same { color: #7fd08c; } .differs { color: #f08b84; }
.pictures { display: grid; grid-template-columns: repeat(auto-fit, minmax(16rem, 1fr)); gap: 1rem; }
figure { margin: 0; } figcaption { color: #8b919c; } input { width: 100%; margin: 0; }
img { display: block; width: 100%; image-rendering: pixelated;
      background: repeating-conic-gradient(#333 0 25%, #444 0 50%) 0 0 / 16px 16px; }
.wipe { position: relative; } .wipe img + img { position: absolute; top: 0; clip-path: inset(0 0 0 50%); }
.code { width: 100%; table-layout: fixed; background: #1c1f26; }
.code td { padding: 0 .5rem; white-space: pre-wrap; overflow-wrap: anywhere; }
.code td:nth-child(odd) { color: #666d79; text-align: right; }
.removed { background: #4a2527; } .added { background: #1f4029; } .code .gap { background: #252932; }
summary { cursor: pointer; color: #8b919c; }
</style>
)";

constexpr size_t kContextRows = 3;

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

/// Layers and slices lie one below another, as in `encodePng`.
template <class Paint> std::string imageTag(const Shape &shape, std::string_view label, Paint paint) {
  auto width = static_cast<uint32_t>(shape.back());
  auto height = static_cast<uint32_t>(elementCount(shape) / width);
  Image picture = zeroImage(Format::Rgba8, ImageKind::Plain, {height, width});
  for (uint32_t y = 0; y < height; ++y)
    for (uint32_t x = 0; x < width; ++x)
      storeTexel(picture, {x, y, 0}, paint((size_t{y} * width) + x));
  return cat("<img alt=\"", label, "\" src=\"data:image/png;base64,", llvm::encodeBase64(encodePng(picture)),
             "\">");
}

std::string pictureTag(const Contents &contents, const Argument &argument, std::string_view label) {
  double scale = argument.element.isFloat() ? 1 : 1.0 / 255;
  return imageTag(shapeOf(contents), label, [&](size_t index) {
    Texel texel = elementAt(contents, index);
    if (argument.element.lanes == 1)
      texel[1] = texel[2] = texel[0];
    return Texel{texel[0] * scale, texel[1] * scale, texel[2] * scale,
                 argument.element.lanes == 4 ? texel[3] * scale : 1};
  });
}

/// Black where equal, then from red to yellow at the largest error.
std::string mapTag(const Contents &a, const Contents &b, const Argument &argument, double largest) {
  return imageTag(shapeOf(a), "difference", [&](size_t index) {
    Texel left = elementAt(a, index);
    Texel right = elementAt(b, index);
    double heat = 0;
    for (size_t lane = 0; lane < argument.element.lanes; ++lane) {
      if (left[lane] == right[lane] || (std::isnan(left[lane]) && std::isnan(right[lane])))
        continue;
      double share = std::abs(left[lane] - right[lane]) / largest;
      heat = std::max(heat, std::isfinite(share) ? 0.25 + (1.75 * share) : 2);
    }
    return Texel{heat, heat - 1, 0, 1};
  });
}

std::string outputSection(const VariantDiff &diff, const OutputComparison &output) {
  const Argument &argument = diff.a.program.signature.arguments[output.argument];
  std::string html =
      cat("<h2>", escaped(output.name), "</h2><p class=\"", output.comparison.same() ? "same" : "differs",
          "\">", escaped(summarize(output.comparison, argument)), "</p>\n");
  const Contents &a = diff.a.outputs[output.argument];
  if (!output.comparison.mismatch.empty() || shapeOf(a).size() < 2 || elementCount(shapeOf(a)) == 0)
    return html;
  const Contents &b = diff.b.outputs[output.argumentB];
  auto figure = [](const std::string &body, std::string_view caption) {
    return cat("<figure>", body, "<figcaption>", caption, "</figcaption></figure>\n");
  };
  std::string tagA = pictureTag(a, argument, "A");
  std::string tagB = pictureTag(b, argument, "B");
  std::string wipe =
      cat("<div class=\"wipe\">", tagA, tagB, "</div><input type=\"range\" aria-label=\"wipe\" oninput=\"",
          "this.previousSibling.lastChild.style.clipPath = `inset(0 0 0 ${this.value}%)`\">");
  return cat(html, "<div class=\"pictures\">", figure(tagA, "A"), figure(tagB, "B"), figure(wipe, "A | B"),
             figure(mapTag(a, b, argument, output.comparison.largestError),
                    "Difference: yellow is the largest error"),
             "</div>\n");
}

std::string codeTable(const CodeDiff &code, const std::vector<std::span<const DiffRow>> &hunks) {
  auto cells = [](const std::vector<std::string> &lines, int32_t line, std::string_view style) {
    return line < 0 ? "<td></td><td></td>"
                    : cat("<td>", line + 1, "</td><td", style, ">", escaped(lines[line]), "</td>");
  };
  std::vector<std::string> parts;
  for (std::span<const DiffRow> hunk : hunks) {
    std::string &html = parts.emplace_back();
    for (const DiffRow &row : hunk) {
      bool same = row.kind == DiffKind::Same;
      html += cat("<tr>", cells(code.linesA, row.a, same ? "" : " class=\"removed\""),
                  cells(code.linesB, row.b, same ? "" : " class=\"added\""), "</tr>\n");
    }
  }
  return cat("<table class=\"code\"><col style=\"width: 3.5rem\"><col><col style=\"width: 3.5rem\"><col>\n",
             join(parts, "<tr><td class=\"gap\" colspan=\"4\">&nbsp;</td></tr>\n"), "</table>\n");
}

std::string codeSection(std::string_view title, const CodeDiff &code) {
  return cat("<h2>", title, "</h2><p>", code.removed, " lines removed, ", code.added, " added</p>\n",
             codeTable(code, hunksOf(code, kContextRows)), "<details><summary>The whole listings</summary>",
             codeTable(code, {code.rows}), "</details>\n");
}

std::string sideRow(std::string_view label, const DiffSide &side, uint32_t instructions) {
  return cat("<tr><th>", label, "</th><td><code>", escaped(describeChoices(side.variant.choices)),
             "</code></td><td>", summarize(side.timing), "</td><td>", instructions, " instructions</td><td>",
             escaped(join(resultChanges(side.variant.choices), "; ")), "</td></tr>\n");
}

} // namespace

std::vector<std::span<const DiffRow>> hunksOf(const CodeDiff &diff, size_t context) {
  std::vector<std::span<const DiffRow>> hunks;
  std::span<const DiffRow> rows = diff.rows;
  size_t first = 0;
  size_t end = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].kind == DiffKind::Same)
      continue;
    if (hunks.empty() || i > end + context) {
      first = i - std::min(i, context);
      hunks.emplace_back();
    }
    end = std::min(rows.size(), i + 1 + context);
    hunks.back() = rows.subspan(first, end - first);
  }
  return hunks;
}

std::string describeChoices(const Choices &choices) {
  return choices == Choices{} ? "the defaults" : quoteWords(toFlags(choices));
}

std::string compareTimes(const Timing &a, const Timing &b) {
  if ((a.low <= b.high && b.low <= a.high) || a.median <= 0 || b.median <= 0)
    return "the same within their spread";
  double ratio = std::max(a.median, b.median) / std::min(a.median, b.median);
  return cat(a.median < b.median ? "A" : "B", " is ", std::round(ratio * 100) / 100, " times as fast");
}

std::string describeCapabilities(const ModuleDiff &modules) {
  std::vector<std::string> changes;
  changes.reserve(modules.gained.size() + modules.lost.size());
  for (Capability capability : modules.gained)
    changes.push_back(cat("+", nameOf(capability)));
  for (Capability capability : modules.lost)
    changes.push_back(cat("-", nameOf(capability)));
  return changes.empty() ? "the same" : join(changes, ", ");
}

std::string diffPage(const VariantDiff &diff, std::string_view deviceName) {
  std::string title = escaped(cat("@", diff.b.program.signature.name, " in ", diff.b.variant.source.name));
  std::string html =
      cat(kHead, "<title>", title, "</title></head><body>\n<h1>", title, "</h1>\n<table>",
          sideRow("A", diff.a, diff.modules.totalA), sideRow("B", diff.b, diff.modules.totalB),
          "</table><p>Times on ", escaped(deviceName), ": ", compareTimes(diff.a.timing, diff.b.timing),
          ". Capabilities: ", describeCapabilities(diff.modules), ".</p>\n");
  if (diff.frame != 0)
    html += cat("<p>The outputs are those of ", describeFrames(diff), ".</p>\n");
  for (const OutputComparison &output : diff.outputs)
    html += outputSection(diff, output);
  html += "<h2>Instruction counts that differ</h2><table><tr><th></th><th>A</th><th>B</th></tr>\n";
  for (const InstructionCount &count : diff.modules.instructions)
    html += cat("<tr><td><code>", escaped(count.opcode), "</code></td><td>", count.a, "</td><td>", count.b,
                "</td></tr>\n");
  return cat(html, "</table>\n", codeSection("GLSL", diff.glsl), codeSection("SPIR-V", diff.spirv),
             "</body></html>\n");
}

} // namespace texel
