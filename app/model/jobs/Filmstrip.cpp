#include "app/model/jobs/Filmstrip.h"

#include "viewer/gpu/Native.h"

#include <cmath>
#include <cstring>

namespace texel {
namespace {

constexpr uint64_t kStripBytes = 512U << 20U;
constexpr uint32_t kThumbnailSide = 160;

/// A buffer of one row becomes a band. Numbers beyond 0 to 1 are fitted, unless they are a picture's light.
Array thumbnailOf(const Resource &resource, uint32_t level, const Device &display) {
  Picture picture;
  picture.values = std::make_shared<const Contents>(asPicture(resource.download()));
  picture.onDisplay =
      resource.layout() == layoutOf(*picture.values) ? resource : upload(display, *picture.values);
  Dim3 extent = picture.extent(level);
  uint32_t step = (std::max({extent[0], extent[1], 1U}) + kThumbnailSide - 1) / kThumbnailSide;
  uint32_t width = std::max(extent[0] / step, 1U);
  uint32_t height = std::max(extent[1] / step, 1U);
  std::vector<std::array<float, 4>> texels;
  float largest = 1;
  for (uint32_t i = 0; i < width * height; ++i) {
    std::vector<double> lanes = picture.numbersAt({i % width * step, i / width * step, 0}, level);
    std::array<float, 4> &texel = texels.emplace_back(std::array<float, 4>{0, 0, 0, 1});
    for (size_t lane = 0; lane < 3 && !lanes.empty(); ++lane) {
      texel[lane] = static_cast<float>(lanes.size() == 1 ? lanes[0] : lane < lanes.size() ? lanes[lane] : 0);
      bool isLight =
          lanes.size() > 2 && picture.layout().isImage && !infoOf(picture.layout().format).isInteger();
      largest = std::isfinite(texel[lane]) && !isLight ? std::max(largest, texel[lane]) : largest;
    }
  }
  for (std::array<float, 4> &texel : texels)
    for (float &lane : std::span(texel).first(3))
      lane /= largest;
  Array thumbnail = zeroArray({ScalarKind::Float, 32, 4}, {height, width});
  std::memcpy(thumbnail.bytes.data(), texels.data(), thumbnail.bytes.size());
  return thumbnail;
}

} // namespace

void Filmstrip::update(const Session &session, const std::string &selected) {
  const std::shared_ptr<const Outcome> &outcome = session.b().outcome;
  bool wanted = outcome && outcome->build().signature().isPipeline && (shown || isFrameName(selected));
  // The live run comes first.
  if (!wanted || outcome == of_ || errand_.busy() || session.compiling() ||
      (session.running() && !session.playing))
    return;
  of_ = outcome;
  errand_.follow(
      [this, outcome, display = services_.display](Errand::Tools &tools) {
        CompileRequest request = outcome->build().request;
        request.choices.fuse = Switch::Off;
        request.instruments.probe.reset();
        request.listings.clear();
        request.stages = false;
        Program program = tools.compiler().compile(request);
        RunResult result = tools.runner().run(program, outcome->order.hostInputs(),
                                              {tools.limits(), outcome->order.fields, {}, true, kStripBytes});
        std::vector<Frame> frames;
        for (const LaunchSnapshot &snapshot : result.snapshots) {
          const PassTime &pass = result.passes[snapshot.pass];
          frames.push_back({{cat(snapshot.pass, ": ", snapshot.name), MemrefRole::Snapshot,
                             argumentFor(snapshot.name, snapshot.resource.layout()), snapshot.resource},
                            program.kernels[pass.kernel].signature.name,
                            pass.location,
                            snapshot.level,
                            upload(display, thumbnailOf(snapshot.resource, snapshot.level, display)),
                            nextPictureSerial()});
        }
        size_t covered = result.snapshots.empty() ? 0 : result.snapshots.back().pass + 1;
        tools.report([this, frames, leftOut = result.passes.size() - covered] {
          frames_ = frames;
          leftOut_ = leftOut;
          errors_.clear();
        });
      },
      [this](const std::vector<Diagnostic> &errors) { errors_ = errors; });
}

void Filmstrip::clear() {
  errand_.cancel();
  of_.reset();
  frames_.clear();
  errors_.clear();
  leftOut_ = 0;
}

std::vector<Viewable> Filmstrip::viewables() const {
  std::vector<Viewable> all(frames_.size());
  std::ranges::transform(frames_, all.begin(), &Frame::picture);
  return all;
}

} // namespace texel
