#include "app/model/jobs/Gallery.h"

#include "app/model/live/Preview.h"
#include "app/model/stored/Examples.h"
#include "app/model/stored/Project.h"
#include "viewer/gpu/Native.h"

#include "viewer/image/Encoded.h"
#include <algorithm>

namespace texel {
namespace {

/// A simulation shows little until it has run for a while.
constexpr uint32_t kSimulationFrames = 60;

/// The example's first output that is a picture, else its first output.
Contents runExample(const Workbench &bench, const Example &example) {
  Prepared prepared =
      prepare(bench, {{cat(kExamplePrefix, example.name), std::string(example.text)}, {}}, {});
  Program program = bench.compiler.compile(requestFor(prepared, {}, bench.runner.device()));
  const std::vector<Argument> &arguments = program.signature.arguments;
  bool simulates =
      std::ranges::any_of(arguments, [](const Argument &each) { return each.previousOf.has_value(); });
  RunOptions options{bench.limits};
  RunResult result;
  for (uint32_t frame = 0; frame < (simulates ? kSimulationFrames : 1); ++frame) {
    applyFeeds(program.signature, {}, Feeds::atFrame(frame), prepared.inputs);
    result = bench.runner.run(program, prepared.inputs, options);
    options.resident = feedback(program.signature, result);
  }
  auto shown = std::ranges::max_element(
      arguments, {}, [](const Argument &each) { return std::pair(each.written, each.shape.size() > 1); });
  Contents contents = result.arguments[shown - arguments.begin()].download();
  if (shown->encodes)
    return convertImage(encodedPicture(contents, *shown), infoOf(*shown->encodes).decoded);
  return asPicture(std::move(contents));
}

} // namespace

void Gallery::update(bool wanted) {
  if (!wanted && errand_.busy())
    errand_.cancel();
  if (!wanted || errand_.busy())
    return;
  for (const Example &example : examples()) {
    if (thumbnails_.contains(example.name))
      continue;
    return errand_.follow(
        [this, &example, display = services_.display](Errand::Tools &tools) {
          Contents picture = runExample(tools.bench(), example);
          Thumbnail made{upload(display, picture), nextPictureSerial()};
          if (Layout layout = layoutOf(picture);
              layout.isImage ? infoOf(layout.format).isInteger() : !layout.element.isFloat())
            made.gain = static_cast<float>(1 / std::max(statisticsOf(picture, {.bins = 1}).high, 1.0));
          tools.report([this, &example, made] { thumbnails_[example.name] = made; });
        },
        // Opening the example says what went wrong.
        [this, &example](const std::vector<Diagnostic> &) { thumbnails_[example.name] = {}; });
  }
}

const Gallery::Thumbnail *Gallery::thumbnailOf(std::string_view example) const {
  auto found = thumbnails_.find(example);
  return found != thumbnails_.end() && found->second.resource ? &found->second : nullptr;
}

void Gallery::clear() {
  errand_.cancel();
  thumbnails_.clear();
}

} // namespace texel
