// A best-first search. It measures seeds, then the neighbours of whatever leads, in batches that are
// compiled in parallel and timed in turn; at the end the front of the field is timed again, together.
#include "app/model/tune/Tune.h"

#include "app/model/compare/VariantDiff.h"
#include "app/model/tune/CompilerPool.h"
#include "app/model/tune/Drift.h"
#include "app/model/tune/SearchSpace.h"
#include "viewer/gpu/QuickCompare.h"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <chrono>

namespace texel {
namespace {

/// How many of the leaders have their neighbours tried.
constexpr size_t kBeam = 3;
constexpr size_t kMaxFinalists = 12;
/// The most of the time that goes to the search; the finalists get the rest.
constexpr double kSearchShare = 0.85;
constexpr uint32_t kMinFinalRounds = 3;
/// A run this long is its own measurement until the final.
constexpr double kLongMilliseconds = 100;

struct Trial {
  TuneCandidate candidate;
  Program program;
};

bool sameCode(const Program &a, const Program &b) {
  return std::ranges::equal(a.kernels, b.kernels, {}, &Kernel::shader, &Kernel::shader);
}

std::string flagsOf(const Choices &choices) { return join(toFlags(choices), " "); }

Timing timingOf(const RunResult &run) {
  return {run.milliseconds, run.milliseconds, run.milliseconds, {run.milliseconds}, run.passes};
}

class Tuner {
public:
  Tuner(const Workbench &bench, Prepared &prepared, const TuneOptions &options)
      : bench_(bench), prepared_(prepared), options_(options), device_(bench.runner.device()),
        resident_(options.resident),
        searchLimits_{[this] { return mustStop(); }, bench.limits.timeoutSeconds} {}

  TuneReport run() {
    const Choices &given = prepared_.variant.choices;
    feedLastFrame();
    CompileRequest request = requestFor(prepared_, given, device_);
    Program program = bench_.compiler.compile(request);
    cautions_ = cautionsOf(program, given);
    SearchSpace space(given, program, request.target, prepared_.inputs);
    start(std::move(program));
    try {
      search(space);
    } catch (const RunCancelled &) {
      if (cancelled())
        throw;
      outOfTime_ = true;
    }
    holdFinal();
    dropIdleFlags(*ranked().front());
    TuneReport result = report();
    if (options_.progress)
      options_.progress(1, result);
    return result;
  }

private:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  /// With the untimed run that goes first.
  static double finalSeconds(const Trial &trial) {
    return trial.candidate.timing.median / 1000 * (kMinFinalRounds + 1);
  }
  bool cancelled() const { return bench_.limits.cancelled && bench_.limits.cancelled(); }
  bool mustStop() const { return cancelled() || seconds() > searchSeconds_; }

  Trial &addTrial(const Choices &choices, Program program) {
    return trials_.emplace_back(
        Trial{{choices, flagsOf(choices), summarizeLowering(program)}, std::move(program)});
  }

  RunResult runOnce(const Program &program, const RunLimits &limits) {
    RunResult result = bench_.runner.run(program, prepared_.inputs, {limits, {}, resident_});
    requireResult(result.messages);
    return result;
  }

  uint32_t lastFrame() const { return options_.frames - 1; }
  void feedLastFrame() { goToFrame(prepared_, lastFrame()); }
  void advance(FrameState &state, const RunResult &result) const {
    for (auto &[argument, resource] : feedback(prepared_.signature(), result))
      state[argument] = std::move(resource);
  }

  /// Runs the plain build for the outputs that all must give, and then the variant as given.
  void start(Program program) {
    const Choices &given = prepared_.variant.choices;
    Choices plain = plainChoices(given);
    Player player(bench_, prepared_, requestFor(prepared_, plain, device_));
    for (uint32_t frame = 0; frame < lastFrame(); ++frame)
      advance(resident_, player.run(frame, resident_));
    expected_ = player.run(lastFrame(), resident_);
    plain_ = player.program();
    for (uint32_t i = 0; i < expected_.arguments.size(); ++i)
      if (expected_.arguments[i] && !prepared_.signature().arguments[i].written)
        resident_[i] = expected_.arguments[i];

    tried_ = {flagsOf(given), flagsOf(plain)};
    Trial &first = addTrial(given, std::move(program));
    first.candidate.isDefault = true;
    if (sameCode(first.program, plain_)) {
      first.candidate.isPlain = true;
      first.candidate.timing = timingOf(expected_);
    } else {
      check(first, bench_.limits);
      bool allowed = given.coarsen.value_or(*plain.coarsen) == plain.coarsen && given.stage != Switch::On &&
                     given.gather != Switch::On && given.hoist != Switch::On;
      if (allowed || !first.candidate.problem.empty()) {
        TuneCandidate &candidate = addTrial(plain, plain_).candidate;
        candidate.isPlain = true;
        candidate.timing = timingOf(expected_);
      }
    }
    takeStock();
  }

  void search(const SearchSpace &space) {
    measure(ranked());
    CompilerPool pool;
    std::vector<Choices> seeds = space.seeds();
    size_t batchSize = std::max<size_t>(4, 2 * pool.size());
    for (;;) {
      std::vector<Choices> batch;
      auto fillFrom = [&](const std::vector<Choices> &offered) {
        for (const Choices &choices : offered)
          if (batch.size() < batchSize && tried_.insert(flagsOf(choices)).second)
            batch.push_back(choices);
      };
      fillFrom(seeds);
      std::vector<Trial *> leaders = ranked();
      for (size_t i = 0; i < std::min(kBeam, leaders.size()) && batch.size() < batchSize; ++i)
        fillFrom(space.neighbours(leaders[i]->candidate.choices, leaders[i]->program));
      if (batch.empty())
        return;
      tryBatch(pool, batch);
    }
  }

  void tryBatch(CompilerPool &pool, const std::vector<Choices> &batch) {
    std::vector<CompileRequest> requests(batch.size());
    std::ranges::transform(batch, requests.begin(),
                           [&](const Choices &choices) { return requestFor(prepared_, choices, device_); });
    std::vector<std::optional<Program>> programs =
        pool.compile(requests, device_, searchLimits_.cancelled,
                     std::min(options_.seconds / 4, searchSeconds_ - seconds()));
    std::vector<Trial *> passed;
    // Those that have passed are timed even if the time for checking has run out.
    for (size_t i = 0; i < batch.size() && !mustStop(); ++i) {
      if (!programs[i] || std::ranges::any_of(trials_, [&](const Trial &trial) {
            return sameCode(trial.program, *programs[i]);
          })) {
        ++skipped_;
        continue;
      }
      Trial &trial = addTrial(batch[i], std::move(*programs[i]));
      check(trial, searchLimits_);
      if (trial.candidate.problem.empty() && !trial.candidate.timing.samples.empty())
        passed.push_back(&trial);
    }
    measure(passed);
    takeStock();
    if (mustStop())
      throw RunCancelled();
  }

  void check(Trial &trial, const RunLimits &limits) {
    try {
      RunResult result = runOnce(trial.program, limits);
      trial.candidate.problem = differenceInEarlierFrames(trial.candidate.choices, limits);
      if (trial.candidate.problem.empty())
        trial.candidate.problem = differenceOf(trial.program, result, lastFrame(), expected_, downloaded_);
      trial.candidate.timing = timingOf(result);
    } catch (const RunCancelled &) {
      if (cancelled())
        throw;
    } catch (const DeviceLost &) {
      throw;
    } catch (const Error &error) {
      if (trial.candidate.isDefault)
        throw;
      trial.candidate.problem = error.diagnostics().front().message;
    }
  }

  /// Each frame starts from what the plain build left, so allowed errors do not add up.
  std::string differenceInEarlierFrames(const Choices &choices, const RunLimits &limits) {
    if (lastFrame() == 0)
      return {};
    // Loading a file again could throw.
    llvm::scope_exit restore([&, last = prepared_.sequences.empty() ? Inputs{} : prepared_.inputs] {
      if (!prepared_.sequences.empty()) {
        prepared_.inputs = last;
        prepared_.frame = lastFrame();
      }
      feedLastFrame();
    });
    Workbench bench{bench_.compiler, bench_.runner, limits};
    Player plain(bench, prepared_, requestFor(prepared_, plainChoices(prepared_.variant.choices), device_));
    Player candidate(bench, prepared_, requestFor(prepared_, choices, device_));
    FrameState state = options_.resident;
    std::string difference;
    for (uint32_t frame = 0; frame < lastFrame() && difference.empty(); ++frame) {
      RunResult expected = plain.run(frame, state);
      RunResult result = candidate.run(frame, state);
      std::map<uint32_t, Contents> downloaded;
      difference = differenceOf(candidate.program(), result, frame, expected, downloaded);
      advance(state, expected);
    }
    return difference;
  }

  /// `downloaded` keeps what has been fetched of `expected`.
  std::string differenceOf(const Program &program, const RunResult &result, uint32_t frame,
                           const RunResult &expected, std::map<uint32_t, Contents> &downloaded) const {
    const std::vector<Argument> &arguments = prepared_.signature().arguments;
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      if (!arguments[i].written ||
          (!options_.tolerance && surelySame(expected.arguments[i], result.arguments[i])))
        continue;
      if (!downloaded.contains(i))
        downloaded[i] = expected.arguments[i].download();
      Comparison comparison =
          compareContents(downloaded[i], result.arguments[i].download(),
                          {options_.tolerance, slackBetween(plain_, program, device_.target())});
      if (!comparison.same())
        return cat("'", arguments[i].name,
                   "' differs from the plain build's: ", summarize(comparison, arguments[i]), inFrame(frame));
    }
    return {};
  }

  /// Times the trials in turn with the leader so far, and brings all other times to the same scale. In a
  /// slow stretch it tries again, as `tries` and the time until `deadline` allow.
  void time(std::vector<Trial *> trials, TimingOptions options, int tries, double deadline) {
    if (trials.empty())
      return;
    std::vector<Trial *> field = ranked();
    auto leader = std::ranges::find_if(
        field, [](const Trial *trial) { return trial->candidate.timing.samples.size() > 1; });
    Trial *witness = leader == field.end() ? nullptr : *leader;
    if (witness) {
      std::erase(trials, witness);
      trials.push_back(witness);
    }
    std::vector<TimedRun> runs(trials.size());
    std::ranges::transform(trials, runs.begin(), [&](const Trial *trial) {
      return TimedRun{&trial->program, &prepared_.inputs, resident_};
    });
    options.limits = bench_.limits;
    std::vector<Timing> timings;
    for (bool again = true; again;) {
      double started = seconds();
      timings = bench_.runner.time(runs, options);
      again = witness && --tries > 0 && drift_.slowStretch(witness->candidate.timing, timings.back()) &&
              (2 * seconds()) - started < deadline;
    }
    double factor = witness ? drift_.advance(witness->candidate.timing, timings.back()) : 1;
    for (Trial &trial : trials_)
      scale(trial.candidate.timing, factor);
    for (size_t i = 0; i < trials.size(); ++i)
      trials[i]->candidate.timing = std::move(timings[i]);
  }

  void measure(std::vector<Trial *> trials) {
    std::erase_if(trials,
                  [](const Trial *trial) { return trial->candidate.timing.median > kLongMilliseconds; });
    time(trials, {.warmUpSeconds = 0.005, .seconds = 0.08, .minRounds = 3, .maxRounds = 15}, 2,
         searchSeconds_);
  }

  /// Times the leaders, the default and the plain build together, as far as the time left allows.
  void holdFinal() {
    double left = options_.seconds - seconds(), needed = 0;
    std::vector<Trial *> field = ranked(), finalists;
    for (size_t place = 0; place < field.size(); ++place) {
      TuneCandidate &candidate = field[place]->candidate;
      if (place >= kMaxFinalists && !candidate.isDefault && !candidate.isPlain)
        continue;
      if (needed + finalSeconds(*field[place]) > left)
        continue;
      needed += finalSeconds(*field[place]);
      finalists.push_back(field[place]);
    }
    double spare = std::clamp((left - needed) / 2, 0.0, 1.0);
    time(finalists,
         {.warmUpSeconds = spare > needed ? spare / 20 : 0,
          .seconds = spare,
          .minRounds = kMinFinalRounds,
          .maxRounds = 31},
         8, options_.seconds);
    for (Trial *trial : finalists)
      for (const Kernel &kernel : trial->program.kernels)
        for (DriverStatistic &statistic : device_.statistics(kernel)) {
          if (trial->program.kernels.size() > 1)
            statistic.name = cat(kernel.signature.name, ": ", statistic.name);
          trial->candidate.statistics.push_back(std::move(statistic));
        }
  }

  /// Takes back each switch that the search set, if the code is the same without it.
  void dropIdleFlags(Trial &trial) {
    TuneCandidate &candidate = trial.candidate;
    for (Switch Choices::*option : {&Choices::stage, &Choices::gather, &Choices::hoist}) {
      Choices fewer = candidate.choices;
      fewer.*option = prepared_.variant.choices.*option;
      if (fewer != candidate.choices &&
          sameCode(trial.program, bench_.compiler.compile(requestFor(prepared_, fewer, device_))))
        candidate.choices = fewer;
    }
    candidate.flags = flagsOf(candidate.choices);
  }

  /// The trials that passed their check, fastest first.
  std::vector<Trial *> ranked() {
    std::vector<Trial *> passed;
    for (Trial &trial : trials_)
      if (trial.candidate.problem.empty() && !trial.candidate.timing.samples.empty())
        passed.push_back(&trial);
    std::ranges::sort(passed, {}, [](const Trial *trial) { return trial->candidate.timing.median; });
    return passed;
  }

  TuneReport report() {
    TuneReport result{
        .skipped = skipped_, .outOfTime = outOfTime_, .seconds = seconds(), .cautions = cautions_};
    for (const Trial *trial : ranked())
      result.ranking.push_back(trial->candidate);
    for (const Trial &trial : trials_)
      if (!trial.candidate.problem.empty())
        result.rejected.push_back(trial.candidate);
    return result;
  }

  /// Leaves the leaders time for a final even where runs are long, and reports the progress.
  void takeStock() {
    double reserved = 1.2 * kBeam * finalSeconds(*ranked().front());
    searchSeconds_ =
        std::clamp(options_.seconds - reserved, options_.seconds / 2, options_.seconds * kSearchShare);
    if (options_.progress)
      options_.progress(std::min(seconds() / options_.seconds, kSearchShare), report());
  }

  const Workbench &bench_;
  Prepared &prepared_;
  const TuneOptions &options_;
  const Device &device_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::map<uint32_t, Resource> resident_;
  RunLimits searchLimits_;
  double searchSeconds_ = 0;

  std::vector<Diagnostic> cautions_;
  Drift drift_;
  Program plain_;
  RunResult expected_;
  std::map<uint32_t, Contents> downloaded_;
  std::set<std::string> tried_;
  std::deque<Trial> trials_;
  uint32_t skipped_ = 0;
  bool outOfTime_ = false;
};

} // namespace

TuneReport tune(const Workbench &bench, Prepared prepared, const TuneOptions &options) {
  return Tuner(bench, prepared, options).run();
}

} // namespace texel
