// An output's pictures. Each is in the page once: the wipe borrows A's and B's.
#include "app/model/page/Sections.h"

#include "viewer/image/Save.h"
#include "viewer/image/Values.h"

#include <llvm/Support/Base64.h>

#include <algorithm>
#include <cmath>

namespace texel::page {
namespace {

/// Layers and slices lie one below another, as in `encodePng`.
template <class Paint> std::string imageUrl(const Shape &shape, Paint paint) {
  auto width = static_cast<uint32_t>(shape.back());
  auto height = static_cast<uint32_t>(elementCount(shape) / width);
  Image picture = zeroImage(Format::Rgba8, ImageKind::Plain, {height, width});
  for (uint32_t y = 0; y < height; ++y)
    for (uint32_t x = 0; x < width; ++x)
      storeTexel(picture, {x, y, 0}, paint((size_t{y} * width) + x));
  return "data:image/png;base64," + llvm::encodeBase64(encodePng(picture));
}

std::string pictureUrl(const Contents &contents, const Argument &argument) {
  double scale = argument.element.isFloat() ? 1 : 1.0 / 255;
  return imageUrl(shapeOf(contents), [&](size_t index) {
    Texel texel = elementAt(contents, index);
    if (argument.element.lanes == 1)
      texel[1] = texel[2] = texel[0];
    return Texel{texel[0] * scale, texel[1] * scale, texel[2] * scale,
                 argument.element.lanes == 4 ? texel[3] * scale : 1};
  });
}

/// Black where equal, then from red to yellow at the largest error.
std::string mapUrl(const Contents &a, const Contents &b, const Argument &argument, double largest) {
  return imageUrl(shapeOf(a), [&](size_t index) {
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

std::string figure(const std::string &url, std::string_view caption) {
  return cat("<figure><img alt=\"", caption, "\" src=\"", url, "\"><figcaption>", caption,
             "</figcaption></figure>\n");
}

constexpr std::string_view kWipe =
    R"(<figure class="wipe"><div><img alt="A"><img alt="B"></div><input type="range" aria-label="wipe">)"
    "<figcaption>A | B</figcaption></figure>\n";

} // namespace

std::string outputSection(const VariantDiff &diff, const OutputComparison &output) {
  const Argument &argument = diff.a.program.signature.arguments[output.argument];
  std::string html = cat("<h2 id=output", output.argument, ">", escaped(output.name), "</h2><p class=\"",
                         output.comparison.same() ? "same" : "differs", "\">",
                         escaped(summarize(output.comparison, argument)), "</p>\n");
  const Contents &a = diff.a.outputs[output.argument];
  if (!output.comparison.mismatch.empty() || shapeOf(a).size() < 2 || elementCount(shapeOf(a)) == 0)
    return html;
  const Contents &b = diff.b.outputs[output.argumentB];
  std::string urlA = pictureUrl(a, argument);
  std::string urlB = pictureUrl(b, argument);
  html += "<div class=\"pictures\">";
  html += urlA == urlB ? figure(urlA, "A and B") : cat(figure(urlA, "A"), figure(urlB, "B"), kWipe);
  if (const Comparison &comparison = output.comparison; comparison.differing + comparison.inexact != 0)
    html +=
        figure(mapUrl(a, b, argument, comparison.largestError), "Difference: yellow is the largest error");
  return html + "</div>\n";
}

} // namespace texel::page
