#include "tests/benchmarks/kernels/HandTuned.h"

#include "app/model/tune/Drift.h"
#include "compiler/core/choices/Choices.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace texel::bench {
namespace {

constexpr std::string_view kModes[] = {"buffer-buffer", "fetch-buffer",  "fetch-image", "buffer-image",
                                       "read-image",    "gather-buffer", "gather-image"};
constexpr Dim3 kFirstBlocks[] = {{1, 1, 1}, {1, 4, 1}, {1, 8, 1}, {2, 4, 1}, {4, 2, 1}, {4, 4, 1}};
constexpr Dim3 kBlocks[] = {{1, 1, 1}, {1, 2, 1}, {1, 4, 1}, {1, 8, 1}, {1, 16, 1},
                            {2, 1, 1}, {2, 2, 1}, {2, 4, 1}, {2, 8, 1}, {4, 1, 1},
                            {4, 2, 1}, {4, 4, 1}, {4, 8, 1}, {8, 2, 1}, {8, 4, 1}};
constexpr Dim3 kWorkgroups[] = {{32, 2, 1}, {32, 4, 1}, {32, 8, 1},  {32, 16, 1}, {16, 8, 1}, {16, 16, 1},
                                {64, 2, 1}, {64, 4, 1}, {128, 1, 1}, {256, 1, 1}, {8, 16, 1}, {8, 32, 1}};
/// More instructions than this in one block overflow the instruction cache, and take seconds to compile.
constexpr uint32_t kMaxUnrolled = 2700;
constexpr uint32_t kMaxBlockChannels = 64;

struct Settings {
  std::string_view modes;
  Dim3 workgroup = {32, 4, 1};
  Dim3 block = {1, 1, 1};
  bool stage = false;
  bool hoist = false;
  bool mantissa = false;

  std::string name() const {
    return cat(modes, " ", toString(workgroup), " block ", toString(block), stage ? " stage" : "",
               hoist ? " hoist" : "", mantissa ? " mantissa" : "");
  }
};

/// Gives the specialisation constants new defaults, by their ids.
void specialize(std::vector<uint32_t> &spirv, const std::vector<uint32_t> &values) {
  constexpr uint32_t kOpSpecConstant = 50, kOpDecorate = 71, kSpecId = 1;
  std::map<uint32_t, uint32_t> valueOf;
  for (size_t i = 5; i < spirv.size(); i += spirv[i] >> 16U) {
    uint32_t opcode = spirv[i] & 0xFFFFU;
    if (opcode == kOpDecorate && spirv[i + 2] == kSpecId)
      valueOf[spirv[i + 1]] = values.at(spirv[i + 3]);
    if (opcode == kOpSpecConstant)
      spirv[i + 3] = valueOf.at(spirv[i + 2]);
  }
}

class Search {
public:
  Search(Runner &runner, const Case &benchCase) : runner_(runner), case_(benchCase) {}

  void offer(Settings settings) {
    settings.hoist &= case_.kernel().radius > 0 && !settings.modes.starts_with("gather");
    settings.mantissa &=
        case_.format() == Format::Rgba8 && settings.modes.find("buffer") != std::string_view::npos;
    std::optional<Program> program = case_.glsl(settings.modes);
    if (!program || !suits(settings) || !settingsOf_.emplace(settings.name(), settings).second)
      return;
    Shader &shader = program->kernels[0].shader;
    shader.workgroup = settings.workgroup;
    shader.block = settings.block;
    specialize(shader.spirv,
               {case_.size(), shader.workgroup[0], shader.workgroup[1], shader.block[0], shader.block[1],
                settings.stage, settings.hoist, settings.mantissa, shader.workgroup[0], shader.workgroup[1]});
    offered_.push_back({settings.name(), std::move(*program)});
  }

  /// Times what was offered, together with the leaders so far.
  void measure() {
    compileOffered();
    size_t again = std::min<size_t>(entries_.size(), 4), count = again + offered_.size();
    entries_.insert(entries_.begin(), offered_.begin(), offered_.end());
    offered_.clear();
    std::vector<const Program *> programs(count);
    for (size_t i = 0; i < count; ++i)
      programs[i] = &entries_[i].program;
    std::vector<Timing> timings =
        case_.time(runner_, programs, {.warmUpSeconds = 0, .seconds = 0.15, .maxRounds = 9});
    if (size_t leader = count - again; again != 0) {
      double factor = drift_.advance(entries_[leader].timing, timings[leader]);
      for (Entry &entry : entries_)
        scale(entry.timing, factor);
    }
    for (size_t i = 0; i < count; ++i)
      entries_[i].timing = timings[i];
    std::ranges::sort(entries_, {}, [](const Entry &entry) { return entry.timing.median; });
  }

  /// The fastest of each pair of modes, staged or not, for the `count` best of those.
  std::vector<Settings> leaders(size_t count) const {
    std::vector<Settings> found;
    std::set<std::pair<std::string_view, bool>> families;
    for (const Entry &entry : entries_)
      if (const Settings &settings = settingsOf_.at(entry.name);
          found.size() < count && families.emplace(settings.modes, settings.stage).second)
        found.push_back(settings);
    return found;
  }

  std::vector<Entry> take() { return std::move(entries_); }

private:
  bool suits(const Settings &settings) const {
    const BenchKernel &kernel = case_.kernel();
    const Limits &limits = runner_.device().target().limits;
    uint32_t channels = infoOf(case_.format()).channels,
             inBlock = settings.block[0] * settings.block[1] * channels;
    uint32_t width = settings.workgroup[0] * settings.block[0],
             height = settings.workgroup[1] * settings.block[1];
    bool transposes = kernel.name == "transpose";
    uint32_t margin = 2 * kernel.radius;
    uint32_t tile = transposes ? width * (height + 1) : (width + margin + 3) / 4 * 4 * (height + margin);
    if (settings.stage && ((kernel.radius == 0 && !transposes) || settings.modes.starts_with("gather") ||
                           tile * channels * 4 > limits.sharedBytes))
      return false;
    if (settings.modes.find("buffer") != std::string_view::npos &&
        layoutOf(case_.inputs().arguments[0]).bytes() > limits.storageBufferBytes)
      return false;
    return case_.size() % width == 0 && case_.size() % height == 0 && inBlock <= kMaxBlockChannels &&
           inBlock * kernel.work <= kMaxUnrolled &&
           settings.workgroup[0] * settings.workgroup[1] <= limits.workgroupInvocations;
  }

  void compileOffered() {
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> workers(std::max(std::thread::hardware_concurrency(), 1U));
    for (std::future<void> &worker : workers)
      worker = std::async(std::launch::async, [&] {
        for (size_t i = next++; i < offered_.size(); i = next++)
          runner_.device().precompile(offered_[i].program.kernels[0]);
      });
    for (std::future<void> &worker : workers)
      worker.get();
  }

  Runner &runner_;
  const Case &case_;
  std::map<std::string, Settings> settingsOf_;
  std::vector<Entry> offered_;
  std::vector<Entry> entries_;
  Drift drift_;
};

template <class Value, size_t Count>
void vary(Search &search, Settings settings, Value Settings::*member, const Value (&values)[Count]) {
  for (const Value &value : values) {
    settings.*member = value;
    search.offer(settings);
  }
}

} // namespace

std::vector<std::string> sampleOfHandTuned() {
  return {"buffer-buffer 8x8 block 4x2 mantissa", "gather-image 8x8 block 2x1",
          "read-image 8x8 block 1x2 hoist", "fetch-buffer 8x8 block 1x2 stage"};
}

std::vector<Entry> timeHandTuned(Runner &runner, const Case &benchCase,
                                 const std::vector<std::string> &names) {
  Search search(runner, benchCase);
  for (const std::string &name : names) {
    std::vector<std::string_view> words = split(name, ' ');
    if (words.size() < 4)
      throw Error(cat("'", name, "' names no hand-tuned variant"));
    auto has = [&](std::string_view word) { return std::ranges::count(words, word) != 0; };
    search.offer({words[0], parseDim3(words[1], "a workgroup"), parseDim3(words[3], "a block"), has("stage"),
                  has("hoist"), has("mantissa")});
  }
  search.measure();
  return search.take();
}

std::vector<Entry> searchHandTuned(Runner &runner, const Case &benchCase) {
  Search search(runner, benchCase);
  for (std::string_view modes : kModes) {
    vary(search, {.modes = modes, .hoist = modes.starts_with("buffer"), .mantissa = true}, &Settings::block,
         kFirstBlocks);
    for (Dim3 block : {Dim3{1, 4, 1}, Dim3{4, 2, 1}})
      search.offer({modes, {32, 8, 1}, block, true, false, true});
  }
  search.measure();
  constexpr bool kBoth[] = {false, true};
  auto varyAll = [&](const Settings &leader, bool blocks, bool workgroups) {
    if (blocks)
      vary(search, leader, &Settings::block, kBlocks);
    if (workgroups)
      vary(search, leader, &Settings::workgroup, kWorkgroups);
    for (bool Settings::*option : {&Settings::stage, &Settings::hoist, &Settings::mantissa})
      vary(search, leader, option, kBoth);
  };
  for (const Settings &leader : search.leaders(3))
    varyAll(leader, true, false);
  search.measure();
  for (const Settings &leader : search.leaders(3))
    varyAll(leader, false, true);
  search.measure();
  for (const Settings &leader : search.leaders(1))
    varyAll(leader, true, true);
  search.measure();
  return search.take();
}

} // namespace texel::bench
