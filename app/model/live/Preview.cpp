#include "app/model/live/Preview.h"

#include "compiler/core/program/Encodings.h"
#include "compiler/core/program/Printing.h"
#include "viewer/gpu/Native.h"
#include "viewer/image/Encoded.h"
#include "viewer/image/Values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace texel {
namespace {

Image encodedPictureOf(const Viewable &blocks) {
  std::optional<Contents> source =
      blocks.compressed ? std::optional(blocks.compressed.download()) : std::nullopt;
  return encodedPicture(blocks.resource.download(), blocks.argument, source ? &*source : nullptr);
}

/// Reuses what `before` has of the same resource. With `shared`, `display` is the resource's own device.
Picture makePicture(const Viewable &viewable, const std::optional<Picture> &before, const Device &display,
                    bool shared, bool needsValues) {
  Picture picture{viewable};
  if (before && before->resource == viewable.resource) {
    picture = *before;
    static_cast<Viewable &>(picture) = viewable;
  }
  const Layout &layout = viewable.resource.layout();
  bool reshaped =
      viewable.argument.encodes || (!layout.isImage && hasChannelsLast(layout.element, layout.shape));
  if (std::optional<Format> format = viewable.argument.encodes) {
    if (!picture.values)
      picture.values =
          std::make_shared<const Contents>(convertImage(encodedPictureOf(viewable), infoOf(*format).decoded));
  } else if (reshaped) {
    picture.argument =
        argumentFor(viewable.name, layoutOf(withChannelsAsLanes({layout.element, layout.shape})));
  }
  if (!picture.values && (needsValues || reshaped || !shared))
    picture.values = std::make_shared<const Contents>(asPicture(viewable.resource.download()));
  if (!picture.onDisplay) {
    picture.onDisplay = reshaped || !shared ? upload(display, *picture.values) : viewable.resource;
    picture.serial = nextPictureSerial();
  }
  return picture;
}

std::vector<std::string> linesPrinted(const Outcome &outcome) {
  Printout printout = readPrintout(outcome.build().signature(),
                                   [&](uint32_t log) { return outcome.result.arguments[log].download(); });
  std::vector<std::string_view> lines = split(printout.text, '\n');
  if (printout.truncated)
    lines.emplace_back("The rest is lost: the program printed more than a run keeps.");
  return {lines.begin(), lines.end()};
}

void addDifference(Preview::Shown &shown, const Device &display) {
  if (shown.a->layout().shape != shown.b->layout().shape)
    return;
  Array map = differenceMap(*shown.a->values, *shown.b->values,
                            shown.b->argument.encodes ? std::min<uint32_t>(shown.b->lanes, 3)
                                                      : shown.b->argument.element.lanes);
  shown.largestDifference = statisticsOf(map, {.bins = 1}).channels.front().max;
  Picture &picture = shown.difference.emplace();
  picture.values = std::make_shared<const Contents>(std::move(map));
  picture.resource = picture.onDisplay = upload(display, *picture.values);
  picture.serial = nextPictureSerial();
}

} // namespace

Argument argumentFor(const std::string &name, const Layout &layout) {
  Argument argument{
      .name = name, .kind = ArgumentKind::Buffer, .element = layout.element, .shape = layout.shape};
  if (layout.isImage) {
    const FormatInfo &format = infoOf(layout.format);
    argument.kind = ArgumentKind::Image;
    argument.element = {format.isInteger() ? ScalarKind::Integer : ScalarKind::Float, 32, format.channels};
    argument.imageKind = layout.kind;
    argument.format = layout.format;
  }
  return argument;
}

Contents asPicture(Contents contents) {
  auto *array = std::get_if<Array>(&contents);
  if (array && hasChannelsLast(array->element, array->shape))
    *array = withChannelsAsLanes(std::move(*array));
  return contents;
}

std::vector<Viewable> viewablesOf(const Outcome &outcome) {
  std::vector<Viewable> all;
  const RunResult &result = outcome.result;
  if (const auto &probe = outcome.build().order.probe; probe && result.probe) {
    all.push_back({'%' + probe->value, MemrefRole::Probe, argumentFor(probe->value, result.probe.layout()),
                   result.probe});
    for (const Kernel &kernel : outcome.build().program.kernels)
      if (kernel.probed)
        all.back().lanes = kernel.probed->lanes;
  }
  const std::vector<Argument> &arguments = outcome.build().signature().arguments;
  auto add = [&](MemrefRole role, auto test) {
    for (size_t index = 0; index < arguments.size(); ++index)
      if (result.arguments[index] && test(arguments[index]))
        all.push_back({arguments[index].name, role, arguments[index], result.arguments[index]});
  };
  using enum ArgumentRole;
  add(MemrefRole::Printed,
      [](const Argument &each) { return each.role == Log && each.name == print_log::kWords; });
  add(MemrefRole::Output, [](const Argument &each) { return each.role == Result; });
  add(MemrefRole::Output, [](const Argument &each) { return each.role == Passed && each.written; });
  add(MemrefRole::Input, [](const Argument &each) { return !each.written; });
  if (std::optional<uint32_t> source = compressedInput(outcome.build().signature()))
    for (Viewable &viewable : all)
      if (viewable.argument.encodes) {
        viewable.compressed = result.arguments[*source];
        viewable.lanes = infoOf(*viewable.argument.encodes).channels;
      }
  for (const Intermediate &made : result.intermediates) {
    all.push_back(
        {made.name, MemrefRole::Intermediate, argumentFor(made.name, made.resource.layout()), made.resource});
    all.back().argument.location = made.location;
  }
  const Program &program = outcome.build().program;
  std::vector<Argument> hidden = program.fusedAway;
  for (uint32_t index : program.unseen)
    hidden.push_back(program.intermediates[index]);
  for (const Argument &intermediate : hidden)
    if (std::ranges::count(all, intermediate.name, &Viewable::name) == 0)
      all.push_back({intermediate.name, MemrefRole::Intermediate, intermediate});
  // Looking at one must not move it.
  auto made = std::ranges::find(all, MemrefRole::Intermediate, &Viewable::role);
  std::sort(made, all.end(), [](const Viewable &a, const Viewable &b) {
    return std::tie(a.argument.location.line, a.name) < std::tie(b.argument.location.line, b.name);
  });
  return all;
}

Dim3 Picture::elementAt(Dim3 pixel) const {
  if (argument.encodes) {
    constexpr auto kSide = static_cast<uint32_t>(kBlockExtent);
    Dim3 block = {pixel[0] / kSide, pixel[1] / kSide, pixel[2]};
    if (argument.shape.size() > 1)
      return block;
    uint32_t columns = (extent(0)[0] + kSide - 1) / kSide;
    uint32_t rows = (extent(0)[1] + kSide - 1) / kSide;
    uint32_t elements = infoOf(*argument.encodes).bytes / argument.element.bytes();
    return {((((block[2] * rows) + block[1]) * columns) + block[0]) * elements, 0, 0};
  }
  return layout() == resource.layout() ? pixel : Dim3{0, pixel[0], (pixel[2] * extent(0)[1]) + pixel[1]};
}

std::string Viewable::summary() const {
  return resource ? toString(resource.layout()) : "kept only while it is shown";
}

Dim3 Picture::extent(uint32_t level) const {
  const Layout &held = layout();
  if (held.isImage)
    return extentOf(levelShape(held.shape, held.kind, std::min(level, held.levels - 1)));
  Dim3 extent = extentOf(held.shape);
  for (size_t axis = 0; axis + 3 < held.shape.size(); ++axis)
    extent[2] *= held.shape[axis];
  return extent;
}

std::vector<double> Picture::numbersAt(Dim3 at, uint32_t level) const {
  Dim3 size = extent(level);
  if (!values || at[0] >= size[0] || at[1] >= size[1] || at[2] >= size[2])
    return {};
  const auto *image = std::get_if<Image>(values.get());
  Texel texel = image ? loadTexel(*image, at, std::min(level, image->levels - 1))
                      : texel::elementAt(*values, (((size_t{at[2]} * size[1]) + at[1]) * size[0]) + at[0]);
  uint32_t count = image ? infoOf(image->format).channels : std::min<uint32_t>(layout().element.lanes, lanes);
  return {texel.begin(), texel.begin() + std::min(count, 4U)};
}

std::vector<std::string> Picture::lanesAt(Dim3 at, uint32_t level) const {
  std::vector<std::string> texts;
  Dim3 size = extent(level);
  if (!values || at[0] >= size[0] || at[1] >= size[1] || at[2] >= size[2])
    return texts;
  if (const auto *image = std::get_if<Image>(values.get())) {
    const FormatInfo &format = infoOf(image->format);
    Texel texel = loadTexel(*image, at, std::min(level, image->levels - 1));
    for (size_t channel = 0; channel < format.channels; ++channel)
      texts.push_back(format.isInteger() ? cat(static_cast<int64_t>(texel[channel]))
                                         : laneToString({}, fromNumber({}, texel[channel])));
    return texts;
  }
  const auto &array = std::get<Array>(*values);
  size_t element = (((size_t{at[2]} * size[1]) + at[1]) * size[0]) + at[0];
  for (size_t lane = 0; lane < std::min<uint32_t>(array.element.lanes, lanes); ++lane)
    texts.push_back(laneToString(array.element, laneBits(array, (element * array.element.lanes) + lane)));
  return texts;
}

uint64_t nextPictureSerial() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

Array differenceMap(const Contents &a, const Contents &b, uint32_t lanes) {
  Array map = zeroArray({}, shapeOf(a));
  for (size_t index = 0; index < map.bytes.size() / sizeof(float); ++index) {
    Texel first = elementAt(a, index);
    Texel second = elementAt(b, index);
    float largest = 0;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      if (first[lane] == second[lane] || (std::isnan(first[lane]) && std::isnan(second[lane])))
        continue;
      auto error = static_cast<float>(std::abs(first[lane] - second[lane]));
      largest = std::isnan(error) ? INFINITY : std::max(largest, error);
    }
    std::memcpy(&map.bytes[index * sizeof largest], &largest, sizeof largest);
  }
  return map;
}

void Preview::update(const Outcome *b, const Outcome *a, const std::vector<Viewable> &others) {
  if (b == nullptr)
    return;
  std::vector<Viewable> all = viewablesOf(*b);
  if (all.empty())
    return clear();
  all.insert(all.end(), others.begin(), others.end());
  auto chosen = std::ranges::find(all, selected, &Viewable::name);
  Viewable viewB = chosen != all.end() ? *chosen : all.front();
  // The build that keeps it is on its way.
  if (!viewB.resource)
    return;
  std::optional<Viewable> viewA;
  if (a != nullptr && viewB.role != MemrefRole::Probe) {
    std::vector<Viewable> ofA = viewablesOf(*a);
    auto same = std::ranges::find(ofA, viewB.name, &Viewable::name);
    if (same == ofA.end() && viewB.role == MemrefRole::Output)
      same = std::ranges::find(ofA, viewB.role, &Viewable::role);
    if (same != ofA.end() && same->resource)
      viewA = *same;
  }
  bool withSource = a == nullptr && viewB.compressed;
  if (withSource)
    viewA = *std::ranges::find(all, viewB.compressed, &Viewable::resource);

  Order order{viewB.resource, viewA ? viewA->resource : Resource{}, viewB.name};
  order.difference = wantsDifference && viewA;
  if (wantsStatistics || viewB.role == MemrefRole::Probe)
    order.statistics = {level, slice};
  order.values =
      wantsValues || withSource || order.statistics || order.difference || !services_.shareDevice();
  if (order == order_)
    return;
  order_ = order;
  std::optional<Outcome> printer = viewB.role == MemrefRole::Printed ? std::optional(*b) : std::nullopt;
  errand_.follow(
      [this, order, viewB, viewA, withSource, printer, before = shown_, display = services_.display,
       shared = services_.shareDevice()](Errand::Tools &tools) {
        Shown shown;
        shown.b = makePicture(viewB, before.b, display, shared, order.values);
        if (viewA)
          shown.a = makePicture(*viewA, before.a, display, shared, order.values);
        if (withSource)
          shown.encodingError = encodingError(encodedPictureOf(viewB), *shown.a->values);
        if (printer)
          shown.printedLines = std::make_shared<const std::vector<std::string>>(linesPrinted(*printer));
        if (order.difference)
          addDifference(shown, display);
        if (order.statistics) {
          StatisticsOptions options{.bins = 128,
                                    .level = std::min((*order.statistics)[0], shown.b->layout().levels - 1)};
          if (shown.b->layout().shape.size() == 3)
            options.z = std::min((*order.statistics)[1], shown.b->extent(options.level)[2] - 1);
          shown.statistics = statisticsOf(*shown.b->values, options);
          shown.statistics->channels.resize(std::min<size_t>(shown.statistics->channels.size(), viewB.lanes));
        }
        tools.report([this, shown] {
          shown_ = shown;
          errors_.clear();
        });
      },
      [this](const std::vector<Diagnostic> &errors) { errors_ = errors; });
}

void Preview::clear() {
  errand_.cancel();
  order_ = {};
  shown_ = {};
  errors_.clear();
}

} // namespace texel
