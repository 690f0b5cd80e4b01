#include "app/model/live/Session.h"

#include "compiler/core/program/SourceLanguage.h"
#include "compiler/target/Targets.h"

#include <algorithm>
#include <utility>

namespace texel {
namespace {

constexpr double kFrameSeconds = 1.0 / 60;
/// Ending a compile costs the child its cache, so one that has run for less may finish.
constexpr double kPatienceSeconds = 0.15;

bool anyArgument(const Side &side, bool (*test)(const Argument &)) {
  return side.build && std::ranges::any_of(side.build->signature().arguments, test);
}

void append(std::vector<Diagnostic> &all, const std::vector<Diagnostic> &more) {
  all.insert(all.end(), more.begin(), more.end());
}

std::shared_ptr<const BuildDiff> diffBuilds(const Build &a, const Build &b) {
  const std::string &text = b.order.variant.source.text;
  BuildDiff diff{{a.order.variant.source.text, text}, linesOf(text)};
  diff.spirv = compareIn(Language::SpirvAssembly, a.program, b.program, diff.sources);
  diff.shader = compareIn(b.order.language, a.program, b.program, diff.sources);
  diff.modules = diffModules(a.program, b.program);
  diff.explanations = explain(a.program, b.program, diff.spirv, diff.sources);
  return std::make_shared<const BuildDiff>(std::move(diff));
}

} // namespace

Session::Session(Services &services) : compiler_(services), runner_(services) {}

void Session::open(const Project &project, std::string_view text) {
  Document opened;
  opened.open(project.kernel, text);
  resume(project, std::move(opened));
}

void Session::resume(const Project &project, Document edited) {
  compiler_.cancel();
  runner_.cancel();
  document = std::move(edited);
  inputs = project.inputs;
  choices = project.choices;
  auto variantOf = [source = document.source()](const Pinned &stored) {
    return Variant{{source.name, stored.text.value_or(source.text)}, stored.choices};
  };
  pinned = project.pinned ? std::optional(variantOf(*project.pinned)) : std::nullopt;
  pinnedValues = project.pinned ? project.pinned->values : std::nullopt;
  kept.clear();
  for (const Pinned &stored : project.variants)
    kept.push_back({variantOf(stored), stored.values.value_or(inputs.values)});
  probe.reset();
  mouse = {};
  playing = held = loopsWereCut_ = false;
  a_ = {};
  b_ = {};
  diff_.reset();
  rewind();
}

Project Session::project() const {
  Project project{document.path(), inputs, choices};
  auto stored = [&](const Variant &each, const std::optional<ParameterValues> &values) {
    bool hasOwnText = each.source.text != document.text() && languageOf(each.source) != SourceLanguage::Spirv;
    return Pinned{each.choices, hasOwnText ? std::optional(each.source.text) : std::nullopt, values};
  };
  if (pinned)
    project.pinned = stored(*pinned, pinnedValues);
  for (const KeptVariant &each : kept)
    project.variants.push_back(stored(each.variant, each.values));
  return project;
}

std::vector<FileStamp> Session::stampFiles(const Choices &variantChoices) const {
  std::vector<FileStamp> stamps = {stampOf(profileFileOf(variantChoices.target))};
  for (const auto &[name, path] : inputs.files)
    stamps.push_back(stampOf(path));
  return stamps;
}

std::vector<FileStamp> Session::stampIncludes() const {
  std::vector<FileStamp> stamps;
  if (b_.side.build)
    for (const std::string &path : b_.side.build->description.includedFiles)
      stamps.push_back(stampOf(path));
  for (const Diagnostic &error : b_.side.buildErrors)
    if (!error.location.file.empty() && error.location.file != b_.buildOrder->variant.source.name)
      stamps.push_back(stampOf(error.location.file));
  return stamps;
}

void Session::checkInputFiles() {
  filesChanged_ = filesChanged_ || (b_.buildOrder && (b_.buildOrder->stamps != stampFiles(choices) ||
                                                      b_.buildOrder->includeStamps != stampIncludes()));
}

const ParameterValues &Session::valuesOf(const Lane &lane) const {
  return &lane == &a_ && pinnedValues ? *pinnedValues : inputs.values;
}

BuildOrder Session::orderFor(const Variant &variant, const Lane &lane) const {
  BuildOrder order{variant, inputs, {}, language};
  order.spec.values = valuesOf(lane);
  order.mayPause = loopsWereCut_;
  // A value may be known by its name or its place, so with anything specialised all values count.
  if (variant.choices.specialize.empty())
    std::erase_if(order.spec.values, [&](const auto &entry) {
      if (!lane.side.build)
        return !isShader(variant.source);
      std::optional<uint32_t> index = findArgument(lane.side.build->signature(), entry.first);
      return !index || !lane.side.build->signature().arguments[*index].fixed;
    });
  if (!viewed.empty())
    order.kept = {viewed.substr(0, viewed.find('#'))};
  if (pinned)
    order.namedElsewhere = kernelNamesIn(choices, pinned->choices);
  return order;
}

void Session::LaneHandle::report(Errand::Tools &tools, std::function<void(Lane &)> callback) const {
  tools.report([handle = *this, callback = std::move(callback)] {
    if (handle.lane_->workspace == handle.workspace_)
      callback(*handle.lane_);
  });
}

std::shared_ptr<const Build> Session::buildLane(Errand::Tools &tools, const LaneHandle &handle,
                                                const BuildOrder &order) {
  try {
    std::shared_ptr<const Build> build = handle.workspace().builder.build(tools, order);
    handle.report(tools, [this, build](Lane &lane) { acceptBuild(lane, build); });
    return build;
  } catch (const Error &error) {
    handle.report(tools, [errors = error.diagnostics(), text = order.variant.source.text](Lane &lane) {
      lane.side.buildErrors = errors;
      lane.side.brokenText = text;
    });
    return nullptr;
  }
}

/// Whether A can go on from where B's simulation is.
bool Session::canTakeOverState() const {
  if (!a_.side.build || !b_.side.build)
    return false;
  const std::vector<Contents> &own = a_.side.build->loaded->inputs.arguments;
  return std::ranges::all_of(b_.resident, [&](const auto &state) {
    return state.first < own.size() && layoutOf(own[state.first]) == state.second.layout();
  });
}

void Session::acceptBuild(Lane &lane, const std::shared_ptr<const Build> &build) {
  lane.side.buildErrors.clear();
  std::shared_ptr<const Build> before = std::exchange(lane.side.build, build);
  if (&lane == &a_ && (!before || before->order.variant != build->order.variant) && canTakeOverState())
    a_.resident = b_.resident;
  else if (!before || before->loaded != build->loaded)
    rewind();
  if (&lane == &b_ && before != build) {
    document.showImported(build->description.imported.text);
    ++buildCount_;
    playing = animated() && (playing || !before);
  }
}

void Session::startBuilds() {
  if (!pinned && a_.buildOrder) {
    a_ = {};
    diff_.reset();
  }
  bool changed = std::exchange(filesChanged_, false);
  auto reorder = [&](Lane &lane, BuildOrder order) {
    if (lane.buildOrder) {
      order.stamps = lane.buildOrder->stamps;
      order.includeStamps = lane.buildOrder->includeStamps;
    }
    changed = changed || order != lane.buildOrder;
    lane.buildOrder = std::move(order);
  };
  BuildOrder order = orderFor(variant(), b_);
  order.stages = wantsStages;
  order.probe = probe;
  reorder(b_, std::move(order));
  if (pinned) {
    BuildOrder orderA = orderFor(*pinned, a_);
    orderA.stages = wantsStages;
    reorder(a_, std::move(orderA));
  }

  compileSuperseded_ = compiler_.busy() && (compileSuperseded_ || changed);
  bool overdue = compileSuperseded_ && secondsSince(compileStarted_) > kPatienceSeconds;
  if (!changed && !overdue)
    return;
  if (overdue)
    compiler_.cancel();
  if (!compiler_.busy()) {
    compileStarted_ = Clock::now();
    compileSuperseded_ = false;
  }
  for (Lane *lane : {&a_, &b_})
    if (lane->buildOrder) {
      lane->buildOrder->stamps = stampFiles(lane->buildOrder->variant.choices);
      lane->buildOrder->includeStamps = stampIncludes();
    }
  compiler_.follow(
      [this, orderB = *b_.buildOrder, orderA = a_.buildOrder, laneB = LaneHandle(b_),
       laneA = LaneHandle(a_)](Errand::Tools &tools) {
        std::shared_ptr<const Build> b = buildLane(tools, laneB, orderB);
        tools.report([this] {
          compileStarted_ = Clock::now();
          compileSuperseded_ = false;
        });
        std::shared_ptr<const Build> a = orderA ? buildLane(tools, laneA, *orderA) : nullptr;
        if (!a || !b)
          return;
        laneA.report(tools, [this, diff = diffBuilds(*a, *b)](Lane &) { diff_ = diff; });
      },
      [this](const std::vector<Diagnostic> &errors) { b_.side.buildErrors = errors; });
}

RunOrder Session::runOrderFor(const Lane &lane) const {
  return {lane.side.build,
          valuesOf(lane),
          {frame_, seconds_, takesMouse() ? press_.value_or(mouse) : Feeds{}.mouse},
          fields,
          lane.resident};
}

void Session::runLane(Errand::Tools &tools, const LaneHandle &handle, const RunOrder &order) {
  try {
    Workspace &working = handle.workspace();
    if (working.source != order.build->loaded) {
      working.source.reset();
      working.inputs = order.build->loaded->inputs;
      working.source = order.build->loaded;
      working.frame = 0;
    }
    if (working.frame != order.feeds.frame)
      order.loadSequences(working.inputs);
    working.frame = order.feeds.frame;
    order.setParameters(working.inputs);
    RunResult result = tools.runner().run(order.build->program, working.inputs,
                                          {tools.limits(), order.fields, order.resident, true});
    auto outcome = std::make_shared<const Outcome>(Outcome{order, std::move(result)});
    handle.report(tools, [this, outcome](Lane &lane) { acceptOutcome(lane, outcome); });
  } catch (const RunCancelled &) {
    throw;
  } catch (const Error &error) {
    handle.report(tools, [errors = error.diagnostics()](Lane &lane) {
      lane.side.runErrors = errors;
      lane.side.messages = {};
    });
  }
}

void Session::acceptOutcome(Lane &lane, const std::shared_ptr<const Outcome> &outcome) {
  if (wasCut(outcome->result.messages) && !outcome->build().order.mayPause) {
    loopsWereCut_ = true;
    return;
  }
  Side &side = lane.side;
  side.messages = outcome->result.messages;
  side.runErrors.clear();
  if (std::optional<Diagnostic> failure = failureOf(side.messages))
    side.runErrors.push_back(*failure);
  // With no good picture to keep, a failed one still has pixels to click on.
  if (side.runErrors.empty() || !side.outcome)
    side.outcome = outcome;
  runCount_ += &lane == &b_ ? 1 : 0;
}

void Session::startRuns() {
  // A run of a build that is about to be replaced would only keep the driver from the next.
  if (held || !b_.side.build || (compiler_.busy() && b_.side.build->order != b_.buildOrder))
    return;
  RunOrder orderB = runOrderFor(b_);
  RunOrder orderA = runOrderFor(a_);
  if (orderB == b_.runOrder && (!orderA.build || orderA == a_.runOrder))
    return;
  // While it plays, new values wait for the next frame, which a moving pointer would otherwise hold off.
  if (playing && !b_.side.stale() && frame_ == b_.runOrder.feeds.frame && orderB.build == b_.runOrder.build &&
      orderA.build == a_.runOrder.build)
    return;
  if (orderB.build != b_.runOrder.build)
    runner_.cancel();
  auto isDue = [](const Lane &lane, const RunOrder &order) {
    return order.build && (!lane.side.outcome || lane.side.outcome->order != order || order != lane.runOrder);
  };
  bool dueB = isDue(b_, orderB);
  bool dueA = isDue(a_, orderA);
  b_.runOrder = orderB;
  a_.runOrder = orderA;
  runner_.follow(
      [=, this, laneB = LaneHandle(b_), laneA = LaneHandle(a_)](Errand::Tools &tools) {
        if (dueB)
          runLane(tools, laneB, orderB);
        if (dueA)
          runLane(tools, laneA, orderA);
      },
      [this](const std::vector<Diagnostic> &errors) { b_.side.runErrors = errors; });
}

std::optional<double> Session::secondsToNextFrame() const {
  bool ready = !held && !runner_.busy() && !b_.side.stale() && b_.side.outcome &&
               b_.side.outcome->order.feeds.frame == frame_ && b_.side.outcome->order.build == b_.side.build;
  if (!ready || (!playing && stepsDue_ == 0))
    return std::nullopt;
  return stepsDue_ > 0 ? 0 : std::max(kFrameSeconds - secondsSince(lastFrame_), 0.0);
}

void Session::update() {
  startBuilds();
  if (!playing)
    press_.reset();
  else if (mouse[2] != 0)
    press_ = mouse;
  bool advances = secondsToNextFrame() == 0.0;
  if (advances) {
    constexpr double kLongestFrameSeconds = 0.25;
    seconds_ += stepsDue_ > 0 ? kFrameSeconds : std::min(secondsSince(lastFrame_), kLongestFrameSeconds);
    stepsDue_ -= stepsDue_ > 0 ? 1 : 0;
    lastFrame_ = Clock::now();
    ++frame_;
    for (Lane *lane : {&a_, &b_})
      if (const auto &last = lane->side.outcome; last && last->build().loaded == lane->side.build->loaded)
        lane->resident = feedback(last->build().signature(), last->result);
    // A variant that was pinned during this frame has not run it.
    if (a_.runOrder.build != a_.side.build && canTakeOverState())
      a_.resident = b_.resident;
  }
  if (!playing)
    lastFrame_ = Clock::now();
  startRuns();
  if (advances)
    press_.reset();
}

void Session::step() {
  playing = false;
  ++stepsDue_;
}

void Session::rewind() {
  frame_ = stepsDue_ = 0;
  seconds_ = 0;
  lastFrame_ = Clock::now();
  a_.resident.clear();
  b_.resident.clear();
}

void Session::runAgain() {
  held = false;
  a_.runOrder = b_.runOrder = {};
}

void Session::forgetDevice() {
  if (runner_.busy() || b_.side.runErrors.empty())
    b_.side.runErrors =
        Error("the device was lost, and has been rebuilt; press F5 to run again").diagnostics();
  runner_.cancel();
  playing = false;
  rewind();
  for (Lane *lane : {&a_, &b_}) {
    lane->side.outcome.reset();
    lane->runOrder = runOrderFor(*lane);
  }
}

std::vector<Diagnostic> Session::problems() const {
  const Side &side = b_.side;
  std::vector<Diagnostic> all = side.buildErrors;
  if (all.empty() && side.build) {
    append(all, side.runErrors);
    append(all, side.build->loaded->notes);
    append(all, side.build->program.warnings);
  }
  for (const Diagnostic &warning :
       a_.side.build ? a_.side.build->program.warnings : std::vector<Diagnostic>())
    if (std::ranges::count(all, warning.message, &Diagnostic::message) == 0)
      all.push_back({warning.severity, {}, cat("variant A: ", warning.message)});
  for (const Diagnostic &error : a_.side.buildErrors.empty() ? a_.side.runErrors : a_.side.buildErrors)
    all.push_back({error.severity, {}, cat("variant A: ", error.message)});
  return all;
}

bool Session::animated() const {
  if (b_.side.build && !b_.side.build->loaded->sequences.empty())
    return true;
  return anyArgument(b_.side, [](const Argument &argument) {
    return argument.previousOf || argument.feed == Feed::Time || argument.feed == Feed::Frame;
  });
}

bool Session::takesMouse() const {
  return anyArgument(b_.side, [](const Argument &argument) { return argument.feed == Feed::Mouse; });
}

} // namespace texel
