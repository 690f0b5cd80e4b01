#include "app/cli/Session.h"
#include "app/model/tune/Tune.h"

#include <algorithm>
#include <cstdio>
#include <unistd.h>

namespace texel::cli {
namespace {

constexpr Option kBudget = {"--budget", "SECONDS", "How long to search (default 12)"};
constexpr Option kTop = {"--top", "N", "How many of the fastest to list (default 10; 0 for all)"};
constexpr uint32_t kDefaultTop = 10;

std::string fixed(double number, int decimals) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f", decimals, number);
  return text.data();
}

/// Redraws one line of a terminal, and leaves it empty at the end. Anything else gets nothing.
class ProgressBar {
public:
  explicit ProgressBar(bool wanted) : shown_(wanted && isatty(STDERR_FILENO) != 0) { draw(0, {}); }
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  ~ProgressBar() {
    if (shown_)
      printToError("\r\033[K");
  }

  void draw(double done, const TuneReport &soFar) const {
    constexpr size_t kWidth = 30;
    if (!shown_)
      return;
    auto filled = static_cast<size_t>(done * kWidth);
    printToError(
        cat("\r[", std::string(filled, '#'), std::string(kWidth - filled, '.'), "] ", soFar.ranking.size(),
            " measured",
            soFar.ranking.empty() ? "" : cat(", best ", fixed(soFar.winner().timing.median, 4), " ms"),
            "\033[K"));
  }

private:
  bool shown_;
};

std::string roleOf(const TuneCandidate &candidate) {
  if (candidate.isDefault)
    return candidate.isPlain ? "as given, plain" : "as given";
  return candidate.isPlain ? "plain" : "";
}

std::string rankingText(const TuneReport &report, size_t top, bool pipeline) {
  std::vector<std::vector<std::string>> rows = {{"rank", "ms", "spread", "of best", "lowering", "", "flags"}};
  for (size_t place = 0; place < report.ranking.size(); ++place) {
    const TuneCandidate &candidate = report.ranking[place];
    const Timing &timing = candidate.timing;
    if (top == 0 || place < top || candidate.isDefault || candidate.isPlain)
      rows.push_back({cat(place + 1), fixed(timing.median, 4),
                      timing.samples.size() > 1 ? "+-" + fixed(timing.spread(), 4) : "one run",
                      fixed(timing.median / report.winner().timing.median, 2) + "x", candidate.summary,
                      roleOf(candidate), candidate.flags});
  }
  // A line has no room for the lowering of each of a pipeline's kernels.
  constexpr ptrdiff_t kLoweringColumn = 4;
  if (pipeline)
    for (std::vector<std::string> &row : rows)
      row.erase(row.begin() + kLoweringColumn);
  return table(rows);
}

std::string verdictText(const TuneReport &report) {
  const TuneCandidate &winner = report.winner();
  auto given = std::ranges::find_if(report.ranking, &TuneCandidate::isDefault);
  std::string text;
  if (winner.isDefault)
    text = "The choices as given are the fastest found.\n";
  else if (given != report.ranking.end())
    text = cat("The winner is ", fixed(given->timing.median / winner.timing.median, 2),
               " times as fast as the choices as given",
               given->timing.low <= winner.timing.high ? ", which is within their spreads.\n" : ".\n");
  std::vector<std::string> statistics(winner.statistics.size());
  std::ranges::transform(winner.statistics, statistics.begin(), [](const DriverStatistic &statistic) {
    return cat(statistic.name, " ", statistic.value);
  });
  if (!statistics.empty())
    text += cat("The driver's statistics for it: ", join(statistics, ", "), ".\n");
  return cat(text, "winning flags: ", colored(Color::Bold, winner.flags.empty() ? "(none)" : winner.flags),
             "\n");
}

std::string reportText(const TuneReport &report, const Signature &signature, const Device &device,
                       size_t top) {
  std::string text = cat("'", signature.name, "' on ", device.info().name, ": ", report.ranking.size(),
                         " candidates give the plain build's output; searched for ", fixed(report.seconds, 1),
                         " s", report.outOfTime ? " (--budget allows more)" : "", "\n\n",
                         rankingText(report, top, signature.isPipeline), "\n");
  for (const TuneCandidate &candidate : report.rejected)
    text +=
        cat(colored(Color::Red, "rejected "), candidate.isDefault ? "the choices as given" : candidate.flags,
            ": ", candidate.problem, "\n");
  if (!report.rejected.empty())
    text += "`texel check` finds what makes a kernel's result depend on its choices.\n\n";
  if (device.info().kind == DeviceKind::Cpu)
    text += "These are a CPU's times, and say nothing about a GPU.\n";
  return text + verdictText(report);
}

void writeCandidate(JsonWriter &json, const TuneCandidate &candidate) {
  json.field("flags", candidate.flags);
  json.field("lowering", candidate.summary);
  json.field("as_given", candidate.isDefault);
  json.field("plain", candidate.isPlain);
  if (!candidate.problem.empty())
    return json.field("problem", candidate.problem);
  json.field("time", [&] { writeTiming(json, candidate.timing); });
  json.objects("statistics", candidate.statistics, [&](const DriverStatistic &statistic) {
    json.field("name", statistic.name);
    json.field("description", statistic.description);
    json.field("value", statistic.value);
  });
}

std::string jsonText(const TuneReport &report, const Device &device, uint32_t frames) {
  JsonWriter json;
  auto write = [&](const TuneCandidate &candidate) { writeCandidate(json, candidate); };
  json.value([&] {
    json.field("version", 1);
    json.field("device", device.info().name);
    json.field("frames", frames);
    json.field("seconds", report.seconds);
    json.field("out_of_time", report.outOfTime);
    json.field("flags", report.winner().flags);
    json.objects("ranking", report.ranking, write);
    json.objects("rejected", report.rejected, write);
    json.field("skipped", report.skipped);
  });
  return json.finish();
}

int run(const Invocation &invocation) {
  TuneOptions options{.tolerance = invocation.number(kToleranceOption)};
  options.seconds = invocation.number(kBudget, 0.1).value_or(options.seconds);
  options.frames = invocation.count(kFramesOption, 1).value_or(1);
  size_t top = invocation.count(kTop).value_or(kDefaultTop);
  std::string selector = invocation.value(kDeviceOption).value_or("");
  if (selector == "reference")
    throw Error("the reference has no choices to tune; name a device of `texel devices`");

  CompilerProcess compiler;
  // Candidates differ in the features that they need, and all are timed together.
  Runner runner(Device({.selector = selector, .allFeatures = true}));
  Workbench bench{compiler, runner, {{}, invocation.number(kTimeoutOption).value_or(kDefaultTimeoutSeconds)}};
  Prepared prepared = prepare(bench, {invocation.source(), invocation.choices()}, invocation.inputs());
  say(prepared.notes, invocation);
  reportResultChanges(invocation.choices());

  Signature signature = prepared.signature();
  TuneReport report = [&] {
    ProgressBar bar(!invocation.has(kQuietOption));
    options.progress = [&](double done, const TuneReport &soFar) { bar.draw(done, soFar); };
    return tune(bench, std::move(prepared), options);
  }();
  sayAll(report.cautions, invocation);
  print(invocation.has(kJsonOption) ? jsonText(report, runner.device(), options.frames)
                                    : reportText(report, signature, runner.device(), top));
  return kSuccess;
}

} // namespace

Command tuneCommand() {
  return {
      "tune",
      "finds the fastest choices on this device",
      "Searches which launches to fuse, and each kernel's image modes, workgroups, blocks, staging, gathers, "
      "hoisting and constant sizes for the given "
      "inputs, within a time budget. Choices that are passed stay fixed. Each candidate's output is checked "
      "against the plain build's. It prints the ranking with spreads, the driver's statistics where it has "
      "any, and the winning flags.",
      FileUse::Required,
      {kBudget,
       kTop,
       {kFramesOption.name, kFramesOption.value,
        "Check each candidate on N frames, and time the last (default 1)"},
       kToleranceOption,
       kDeviceOption,
       kTimeoutOption,
       kJsonOption,
       kQuietOption},
      {"texel tune blur.mlir --in src=photo.jpg",
       "texel tune blur.mlir --in src=photo.jpg --mode fetch --budget 5"},
      run};
}

} // namespace texel::cli
