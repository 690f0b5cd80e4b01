#include "app/model/machine/MachineCode.h"

#include "app/model/machine/Gpus.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace texel {
namespace {

std::string lowered(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

/// The first contact with RADV, which shows whether it is there and knows the family.
Target targetOfFamily(CompilerProcess &compiler, const DeviceOptions &device) {
  const std::string &gpu = device.amdFamily;
  try {
    return compiler.targetOf(device);
  } catch (const CompilerStopped &) {
    if (std::ranges::count(knownGpus(), gpu, &GpuInfo::name) != 0)
      throw Error(cat("--gpu: the Mesa that is installed does not know '", gpu,
                      "'; choose another GPU, or another version of Mesa"));
    throw Error(cat("--gpu: '", gpu, "' is not known; use one of these:", describeKnownGpus()));
  } catch (const Error &) {
    bool restricted = std::getenv("VK_DRIVER_FILES") != nullptr || std::getenv("VK_ICD_FILENAMES") != nullptr;
    throw Error(
        cat("--gpu ", gpu,
            " needs Mesa's driver for AMD, RADV, with its device for compiling without hardware, "
            "and none was found; install mesa-vulkan-drivers and libvulkan1 (Debian 12's have it)",
            restricted ? ", and see that VK_DRIVER_FILES and VK_ICD_FILENAMES do not leave it out" : ""));
  }
}

std::optional<double> find(const std::vector<DriverStatistic> &statistics, std::string_view name) {
  auto found = std::ranges::find(statistics, name, &DriverStatistic::name);
  return found != statistics.end() ? std::optional(found->value) : std::nullopt;
}

/// `to_chars` would write 100000 as 1e+05.
std::string plainly(double value) {
  constexpr double kLargest = 1e18;
  return std::abs(value) < kLargest && value == static_cast<double>(static_cast<int64_t>(value))
             ? cat(static_cast<int64_t>(value))
             : cat(value);
}

/// RADV's, in the order of `headlinesOf`.
constexpr std::string_view kHeadlines[] = {"VGPRs", "SGPRs", "Spilled VGPRs", "Spilled SGPRs",
                                           "Subgroups per SIMD"};

/// Empty for another driver.
std::string headlinesOf(const Executable &executable) {
  std::vector<std::string> values;
  for (std::string_view name : kHeadlines)
    if (std::optional<double> value = find(executable.statistics, name))
      values.push_back(plainly(*value));
  if (values.size() != std::size(kHeadlines))
    return "";
  return cat("; registers: ", values[0], " VGPRs, ", values[1], " SGPRs\n; spills: ", values[2], " VGPRs, ",
             values[3], " SGPRs\n; occupancy: ", values[4], " subgroups of ", executable.subgroupSize,
             " per SIMD\n");
}

/// Without the encoding that RADV puts after each instruction.
std::string tidied(std::string_view assembly) {
  std::string text;
  for (const std::string &whole : linesOf(assembly)) {
    std::string_view line = whole;
    if (size_t comment = line.rfind(" ; ");
        comment != std::string_view::npos &&
        line.find_first_not_of("0123456789abcdef ", comment + 2) == std::string_view::npos)
      line = line.substr(0, line.find_last_not_of(' ', comment) + 1);
    if (!line.empty())
      text += line.starts_with('\t') ? cat("  ", line.substr(1), '\n') : cat(line, '\n');
  }
  return text;
}

/// The assembly, or else every form that the driver shows.
std::string instructionsOf(const Executable &executable) {
  std::string text;
  for (const DriverListing &listing : executable.listings) {
    if (lowered(listing.name).find("assembly") != std::string::npos)
      return tidied(listing.text);
    text += cat("; ", listing.name, '\n', tidied(listing.text));
  }
  return text.empty() ? "; this driver shows no instructions, only these figures\n" : text;
}

std::string listingOf(const Executable &executable, const std::string &gpu) {
  std::string headlines = headlinesOf(executable);
  std::string text = cat("; for ", gpu, '\n', headlines, instructionsOf(executable));
  for (const DriverStatistic &statistic : executable.statistics)
    if (headlines.empty() || std::ranges::count(kHeadlines, statistic.name) == 0)
      text += cat("; ", statistic.name, ": ", plainly(statistic.value), '\n');
  return text;
}

/// What matters most for speed: RADV's names, then those of NVIDIA's and Intel's drivers.
constexpr std::pair<std::string_view, std::string_view> kCosts[] = {
    {"Instructions", "instructions"},
    {"VGPRs", "VGPRs"},
    {"SGPRs", "SGPRs"},
    {"Spilled VGPRs", "spilled VGPRs"},
    {"Spilled SGPRs", "spilled SGPRs"},
    {"Subgroups per SIMD", "subgroups per SIMD"},
    {"LDS size", "bytes of LDS"},
    {"Inverse Throughput", "busy cycles (estimated)"},
    {"Register Count", "registers"},
    {"Binary Size", "bytes of code"},
    {"Instruction Count", "instructions"},
    {"Spill Count", "spills"}};

std::string describeCosts(const std::vector<DriverStatistic> &a, const std::vector<DriverStatistic> &b) {
  std::vector<std::string> changed;
  std::vector<std::string> kept;
  for (auto [name, unit] : kCosts) {
    std::optional<double> before = find(a, name);
    std::optional<double> now = find(b, name);
    if (before && now && *before != *now)
      changed.push_back(cat(plainly(*now), ' ', unit, ", not ", plainly(*before)));
    else if (before && now && *now != 0)
      kept.push_back(cat(plainly(*now), ' ', unit));
  }
  std::string text = changed.empty() ? "" : cat("B has ", join(changed, "; "));
  return kept.empty() ? text : cat(text, text.empty() ? "both" : ". Both", " have ", listed(kept));
}

} // namespace

MachineCode compileForGpu(CompilerProcess &compiler, MachineOrder order) {
  CompileRequest &request = order.request;
  std::string gpu = lowered(request.choices.gpu);
  DeviceOptions device{.selector = order.selector, .amdFamily = gpu == kPresentGpu ? "" : gpu};
  Target own = device.amdFamily.empty() ? compiler.targetOf(device) : targetOfFamily(compiler, device);
  request.target =
      resolveTarget(request.choices, order.description, order.defaultTarget, [&] { return own; });
  request.instruments = {};
  request.listings.clear();
  request.stages = false;

  MachineCode machine{device.amdFamily, compiler.compile(request)};
  machine.code = outlineOf(machine.program);
  std::vector<Executable> executables = compiler.executables(device, machine.program.kernels);
  if (executables.size() != machine.code.size())
    throw Error(
        cat("this device's driver shows no machine code: it lacks VK_KHR_pipeline_executable_properties. "
            "Name a GPU to compile for, as in --gpu navi21; that needs no such hardware"));
  for (Executable &executable : executables) {
    machine.gpu = device.amdFamily.empty() ? executable.device : device.amdFamily;
    // A hash differs whenever anything does.
    std::erase_if(executable.statistics,
                  [](const DriverStatistic &statistic) { return lowered(statistic.name).ends_with("hash"); });
    machine.code[machine.statistics.size()].listing.text = listingOf(executable, machine.gpu);
    machine.statistics.push_back(std::move(executable.statistics));
  }
  return machine;
}

void shareGpu(Choices &a, Choices &b) {
  a.gpu = a.gpu.empty() ? b.gpu : a.gpu;
  b.gpu = b.gpu.empty() ? a.gpu : b.gpu;
}

MachineDiff diffMachineCode(MachineCode a, MachineCode b, const SourceMap &sources) {
  std::string where = a.gpu == b.gpu ? b.gpu : cat(a.gpu, " (A) and ", b.gpu, " (B)");
  CodeComparison code =
      compareCode(cat("Machine code for ", where), Syntax::Machine, a.code, b.code, sources);
  std::vector<Explanation> explanations;
  for (const KernelDiff &kernel : code.kernels) {
    if (!kernel.a || !kernel.b || (kernel.code.same() && code.removed + code.added != 0))
      continue;
    std::string costs = describeCosts(a.statistics[*kernel.a], b.statistics[*kernel.b]);
    explanations.push_back(
        {code.kernels.size() > 1 ? std::vector{kernel.name} : std::vector<std::string>{},
         b.program.kernels[*kernel.b].signature.location.line,
         cat("On ", where, ", ", kernel.code.same() ? "the machine code is the same: " : "",
             costs.empty() ? "the driver gives no figures to compare" : costs, '.')});
  }
  return {std::move(a), std::move(b), std::move(code), std::move(explanations)};
}

} // namespace texel
