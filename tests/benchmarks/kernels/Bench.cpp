// Sets plainly written MLIR against plain and hand-tuned GLSL, on one device and in one run.
#include "app/model/tune/CompilerPool.h"
#include "app/model/tune/Drift.h"
#include "app/model/tune/SearchSpace.h"
#include "app/model/tune/Tune.h"
#include "tests/benchmarks/kernels/HandTuned.h"
#include "tests/benchmarks/kernels/Table.h"
#include "viewer/gpu/QuickCompare.h"
#include "viewer/image/Compare.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

namespace texel::bench {
namespace {

constexpr std::string_view kUsage = R"(usage: texel_bench [OPTION VALUE]...
  --kernels A,B     of copy, grade, sobel, filter5, filter9, median, bilateral, transpose
  --formats A,B     of rgba8, r32f, rgba32f
  --size N          the images' side, a multiple of 64 (8192; on a CPU 256)
  --device D        as for texel
  --warm-up S       seconds of work before anything is timed (10; on a CPU 0)
  --tune S          seconds for each search of `texel tune` (its own default); 0 for no search
  --hand HOW        which hand-tuned GLSL to time. search (the default): the whole search; sample: a few
                    variants, each checked; or the --log of an earlier run: its four fastest for each case
  --flags 'FLAGS'   also times Texel with these flags; may be repeated
  --flags-file F    the same for each line of F; a line may start with KERNEL: or KERNEL.FORMAT:
  --log F           writes every candidate's time to F, separated by tabs
The compiler is the program `texel` beside this one. The status is 1 if any output differs.
)";

struct Options {
  std::string kernels = "copy,grade,sobel,filter5,filter9,median,bilateral,transpose";
  std::string formats = "rgba8,r32f,rgba32f";
  std::string device;
  std::optional<uint32_t> size;
  std::optional<double> warmUp;
  double tuneSeconds = TuneOptions().seconds;
  std::string hand = "search";
  std::vector<std::string> flags;
  std::string log;
};

[[noreturn]] void refuse(std::string_view word) { throw Error(cat("cannot use '", word, "'\n", kUsage)); }

template <class T> T numberOf(std::string_view text) {
  std::optional<T> number = parseNumber<T>(text);
  return number ? *number : (refuse(text), T());
}

Options parseOptions(std::span<char *> words) {
  Options options;
  for (size_t i = 0; i < words.size(); i += 2) {
    std::string_view name = words[i];
    if (i + 1 == words.size())
      refuse(name);
    std::string value = words[i + 1];
    if (name == "--kernels") {
      options.kernels = value;
    } else if (name == "--formats") {
      options.formats = value;
    } else if (name == "--device") {
      options.device = value;
    } else if (name == "--size" && numberOf<uint32_t>(value) % 64 == 0 && numberOf<uint32_t>(value) != 0) {
      options.size = numberOf<uint32_t>(value);
    } else if (name == "--warm-up") {
      options.warmUp = numberOf<double>(value);
    } else if (name == "--tune") {
      options.tuneSeconds = numberOf<double>(value);
    } else if (name == "--hand") {
      options.hand = value;
    } else if (name == "--flags") {
      options.flags.push_back(value);
    } else if (std::ifstream file(value); name == "--flags-file" && file) {
      for (std::string line; std::getline(file, line);)
        options.flags.push_back(line);
    } else if (name == "--log") {
      options.log = value;
    } else {
      refuse(cat(name, " ", value));
    }
  }
  return options;
}

class Benchmark {
public:
  explicit Benchmark(Options options)
      : options_(std::move(options)), runner_(Device({options_.device, true})), log_(options_.log) {
    if (!options_.log.empty() && !log_)
      throw Error(cat("cannot write ", options_.log));
    log_ << "kernel\tformat\tsource\tname\tlowering\tmedian\tlow\thigh\tstatistics\n";
  }

  /// Whether every case ran, and gave the plain GLSL's output.
  bool run() {
    const DeviceInfo &info = runner_.device().info();
    bool cpu = info.kind == DeviceKind::Cpu;
    uint32_t size = options_.size.value_or(cpu ? 256 : 8192);
    std::cout << cat(info.name, " (", info.driver, "), ", size, "x", size, "; median milliseconds\n\n")
              << std::flush;
    printHeading();
    double warmUp = options_.warmUp.value_or(cpu ? 0 : 10);
    std::vector<Row> rows;
    for (std::string_view formatName : split(options_.formats, ',')) {
      std::optional<Format> format = fromName<Format>(formatName);
      if (!format || benchFile(cat("copy.", *format, ".plain.spv")).empty())
        refuse(formatName);
      Resource input = randomImage(runner_.device(), *format, size);
      // Making the input left the device idle, and a GPU is slow for a while after that.
      if (!cpu)
        warmUp = std::max(warmUp, 1.5);
      for (std::string_view name : split(options_.kernels, ',')) {
        auto kernel = std::ranges::find(benchKernels(), name, &BenchKernel::name);
        if (kernel == benchKernels().end())
          refuse(name);
        Case benchCase(*kernel, input);
        try {
          rows.push_back(measure(benchCase, std::exchange(warmUp, 0)));
          printRow(rows.back());
        } catch (const DeviceLost &) {
          throw;
        } catch (const Error &error) {
          complain(benchCase, render(error.diagnostics().front()));
        }
      }
    }
    printSummary(rows);
    return clean_;
  }

private:
  void complain(const Case &benchCase, const std::string &text) {
    clean_ = false;
    std::cerr << cat(benchCase.kernel().name, ", ", benchCase.format(), ": ", text, "\n");
  }

  void log(const Case &benchCase, std::string_view source, std::string_view name, std::string_view lowering,
           const Timing &timing, const std::vector<DriverStatistic> &statistics) {
    log_ << cat(benchCase.kernel().name, "\t", benchCase.format(), "\t", source, "\t", name, "\t", lowering,
                "\t")
         << timing.median << '\t' << timing.low << '\t' << timing.high << '\t';
    for (const DriverStatistic &statistic : statistics)
      log_ << cat(statistic.name, "=", statistic.value, ";");
    log_ << '\n' << std::flush;
  }

  void log(const Case &benchCase, std::string_view source, const Entry &entry) {
    log(benchCase, source, entry.name, summarizeLowering(entry.program), entry.timing,
        runner_.device().statistics(entry.program.kernels[0]));
  }

  bool agrees(const Case &benchCase, const Entry &entry, const Resource &expected) {
    Resource output = benchCase.output(runner_, entry.program);
    if (surelySame(expected, output))
      return true;
    Comparison comparison = compareContents(expected.download(), output.download());
    if (!comparison.same())
      complain(benchCase, cat("'", entry.name, "' differs from plain GLSL in ", comparison.differing,
                              " pixels, by up to ", comparison.largestError));
    return comparison.same();
  }

  std::vector<Entry> handTuned(const Case &benchCase) {
    if (options_.hand == "search")
      return searchHandTuned(runner_, benchCase);
    if (options_.hand == "sample")
      return timeHandTuned(runner_, benchCase, sampleOfHandTuned());
    std::ifstream earlier(options_.hand);
    std::string start = cat(benchCase.kernel().name, "\t", benchCase.format(), "\tglsl\t");
    std::vector<std::string> names;
    for (std::string line; names.size() < 4 && std::getline(earlier, line);)
      if (line.starts_with(start))
        names.emplace_back(split(line, '\t')[3]);
    if (names.empty())
      throw Error(cat(options_.hand, " is no log that has this case"));
    return timeHandTuned(runner_, benchCase, names);
  }

  Entry bestHandTuned(const Case &benchCase, const Resource &expected) {
    std::optional<Entry> best;
    for (const Entry &entry : handTuned(benchCase)) {
      log(benchCase, "glsl", entry);
      if ((!best || options_.hand == "sample") && agrees(benchCase, entry, expected) && !best)
        best = entry;
    }
    if (!best)
      throw Error("no hand-tuned variant gives the right output");
    return *best;
  }

  /// The formats are the benchmark's own, and no part of what was chosen.
  static std::string chosenFlags(Choices choices) {
    choices.formats.clear();
    return join(toFlags(choices), " ");
  }

  Entry compileTexel(const Prepared &prepared, const Choices &choices) {
    return {chosenFlags(choices), compiler_.compile(requestFor(prepared, choices, runner_.device()))};
  }

  void timeGivenFlags(const Case &benchCase, const Prepared &prepared, const Resource &expected) {
    std::vector<CompileRequest> requests;
    for (std::string_view line : options_.flags) {
      if (size_t colon = line.find(':'); !line.starts_with('-') && colon != std::string_view::npos) {
        std::string_view scope = line.substr(0, colon), kernel = benchCase.kernel().name;
        if (scope != kernel && scope != cat(kernel, ".", benchCase.format()))
          continue;
        line.remove_prefix(colon + 1);
      }
      requests.push_back(
          requestFor(prepared, parseChoices(line, prepared.variant.choices), runner_.device()));
    }
    if (requests.empty())
      return;
    std::vector<std::optional<Program>> compiled =
        CompilerPool().compile(requests, runner_.device(), [] { return false; });
    std::deque<Entry> entries;
    std::vector<const Program *> programs;
    for (size_t i = 0; i < requests.size(); ++i) {
      if (!compiled[i])
        log(benchCase, "refused", chosenFlags(requests[i].choices), "", {}, {});
      else if (Entry entry{chosenFlags(requests[i].choices), *compiled[i]};
               agrees(benchCase, entry, expected))
        programs.push_back(&entries.emplace_back(entry).program);
    }
    std::vector<Timing> timings = benchCase.time(runner_, programs, {.seconds = 0.3, .maxRounds = 15});
    for (size_t i = 0; i < entries.size(); ++i) {
      entries[i].timing = timings[i];
      log(benchCase, "flags", entries[i]);
      if (options_.log.empty())
        std::cerr << "  " << timings[i].median << " ms  " << entries[i].name << '\n';
    }
  }

  Choices tunedChoices(const Case &benchCase, const Prepared &prepared) {
    if (options_.tuneSeconds == 0)
      return prepared.variant.choices;
    TuneReport report = tune({compiler_, runner_}, prepared,
                             {.seconds = options_.tuneSeconds, .resident = benchCase.resident()});
    for (const TuneCandidate &candidate : report.ranking)
      log(benchCase, "tune", chosenFlags(candidate.choices), candidate.summary, candidate.timing,
          candidate.statistics);
    for (const TuneCandidate &candidate : report.rejected)
      complain(benchCase, cat("'", candidate.flags, "': ", candidate.problem));
    log_ << cat("# tuned in ", report.seconds, " s", report.outOfTime ? ", out of time\n" : "\n");
    return report.winner().choices;
  }

  Row measure(const Case &benchCase, double warmUp) {
    Row row{std::string(benchCase.kernel().name), benchCase.format(), {"plain", *benchCase.glsl("plain")}};
    row.plain.timing =
        benchCase.time(runner_, {&row.plain.program}, {.warmUpSeconds = warmUp, .seconds = 0})[0];
    log(benchCase, "plain", row.plain);
    Resource expected = benchCase.output(runner_, row.plain.program);
    row.hand = bestHandTuned(benchCase, expected);

    Prepared prepared{{benchCase.mlir(), {.formats = {{"src", row.format}, {"dst", row.format}}}}};
    prepared.description = compiler_.describe(prepared.variant.source, prepared.variant.choices);
    prepared.inputs = benchCase.inputs();
    row.untuned = compileTexel(prepared, prepared.variant.choices);
    row.untuned.name = summarizeLowering(row.untuned.program);
    timeGivenFlags(benchCase, prepared, expected);
    row.tuned = compileTexel(prepared, tunedChoices(benchCase, prepared));
    prepared.variant = {benchCase.plainGlsl(), {.formats = {{"src", row.format}}}};
    prepared.description = compiler_.describe(prepared.variant.source, prepared.variant.choices);
    row.imported = compileTexel(prepared, prepared.variant.choices);
    row.imported.name = summarizeLowering(row.imported.program);
    if (!agrees(benchCase, row.imported, expected) || !agrees(benchCase, row.untuned, expected) ||
        !agrees(benchCase, row.tuned, expected))
      throw Error("Texel's output is wrong, so it is not timed");

    std::array entries = {&row.plain, &row.hand, &row.untuned, &row.tuned, &row.imported};
    // A row is timed again if either GLSL is clearly slower than it was before.
    constexpr int kMaxTries = 8;
    std::vector<Timing> timings;
    for (int tries = 0; tries < kMaxTries; ++tries) {
      timings = benchCase.time(runner_,
                               {&row.plain.program, &row.hand.program, &row.untuned.program,
                                &row.tuned.program, &row.imported.program},
                               {.warmUpSeconds = tries == 0 ? 0.05 : 0.5, .seconds = 0.2, .minRounds = 15});
      if (runner_.device().info().kind == DeviceKind::Cpu ||
          (!Drift().slowStretch(row.plain.timing, timings[0]) &&
           !Drift().slowStretch(row.hand.timing, timings[1])))
        break;
      log_ << "# a slow stretch\n";
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      entries[i]->timing = timings[i];
      log(benchCase, "final", *entries[i]);
    }
    return row;
  }

  Options options_;
  CompilerProcess compiler_;
  Runner runner_;
  std::ofstream log_;
  bool clean_ = true;
};

} // namespace
} // namespace texel::bench

int main(int argc, char **argv) try {
  using namespace texel;
  if (argc == 2 && std::string_view(argv[1]) == "--help") {
    std::cout << bench::kUsage;
    return 0;
  }
  CompilerProcess::setProgram(std::filesystem::read_symlink("/proc/self/exe").replace_filename("texel"));
  return bench::Benchmark(bench::parseOptions({argv + 1, argv + argc})).run() ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 2;
}
