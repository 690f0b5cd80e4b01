#include "compiler/core/choices/Choices.h"

#include "compiler/core/choices/Workarounds.h"
#include "compiler/core/support/Flags.h"

#include <algorithm>
#include <cctype>

namespace texel {
namespace {

template <Spelled E> E parseName(std::string_view text, std::string_view flag) {
  if (auto value = fromName<E>(text))
    return *value;
  throw Error(cat(flag, ": '", text, "' is not known; use one of ", join(spellings(E{}), ", ")));
}

/// People copy names from the source, with their `%` or `@`.
std::string argumentName(std::string_view text, std::string_view flag) {
  if (text.starts_with('%') || text.starts_with('@'))
    text.remove_prefix(1);
  if (text.empty())
    throw Error(cat(flag, ": a name is missing"));
  return std::string(text);
}

void applyMode(Choices &choices, std::string_view value) {
  for (std::string_view item : split(value, ',')) {
    size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      choices.mode = parseName<ImageMode>(item, "--mode");
    else
      choices.modes[argumentName(item.substr(0, equals), "--mode")] =
          parseName<ImageMode>(item.substr(equals + 1), "--mode");
  }
}

void applyFormat(Choices &choices, std::string_view value) {
  for (std::string_view item : split(value, ',')) {
    size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      throw Error(cat("--format: '", item, "' names no image; write NAME=FORMAT, as in dst=rgba8"));
    choices.formats[argumentName(item.substr(0, equals), "--format")] =
        parseName<Format>(item.substr(equals + 1), "--format");
  }
}

void applyBinding(Choices &choices, std::string_view value) {
  for (std::string_view item : split(value, ',')) {
    size_t equals = item.find('=');
    std::vector<std::string_view> parts =
        split(item.substr(equals == std::string_view::npos ? 0 : equals + 1), ':');
    std::optional<uint32_t> set = parts.size() == 2 ? parseNumber<uint32_t>(parts[0]) : std::nullopt;
    std::optional<uint32_t> binding = set ? parseNumber<uint32_t>(parts[1]) : std::nullopt;
    if (equals == std::string_view::npos || !binding)
      throw Error(cat("--binding: '", item, "' is not NAME=SET:BINDING; write it as in src=1:0"));
    if (*set > kLastSlot.set || *binding > kLastSlot.binding)
      throw Error(cat("--binding: '", item, "' is past the last slot, ", toString(kLastSlot)));
    choices.bindings[argumentName(item.substr(0, equals), "--binding")] = {*set, *binding};
  }
}

void applyCapabilities(Choices &choices, std::string_view value) {
  for (std::string_view item : split(value, ',')) {
    bool add = !item.starts_with('-');
    if (!add || item.starts_with('+'))
      item.remove_prefix(1);
    std::optional<Capability> capability = capabilityNamed(item);
    if (!capability) {
      std::vector<std::string_view> names;
      for (Capability known : switchableCapabilities())
        names.push_back(nameOf(known));
      throw Error(cat("--cap: '", item, "' is not a SPIR-V capability; write +NAME or -NAME. These can ",
                      "change the code: ", join(names, ", ")));
    }
    choices.capabilities[*capability] = add;
  }
}

/// A set starts afresh, so that a later flag beats an earlier one.
void applyWorkarounds(Choices &choices, std::string_view value) {
  for (std::string_view item : split(value, ',')) {
    if (std::optional<WorkaroundSet> set = fromName<WorkaroundSet>(item)) {
      choices.workarounds = *set;
      choices.workaroundChanges.clear();
      continue;
    }
    bool on = !item.starts_with('-');
    std::optional<Workaround> named = fromName<Workaround>(item.substr(!on || item.starts_with('+') ? 1 : 0));
    if (!named)
      throw Error(cat("--workarounds: '", item, "' is not known; use auto, all or none, or +NAME and -NAME ",
                      "with these: ", join(spellings(Workaround{}), ", ")));
    choices.workaroundChanges[*named] = on;
  }
}

std::string workaroundsValue(const Choices &choices) {
  std::vector<std::string> items;
  if (choices.workarounds != WorkaroundSet::Auto)
    items.push_back(cat(choices.workarounds));
  for (auto [workaround, on] : choices.workaroundChanges)
    items.push_back(cat(on ? "+" : "-", workaround));
  return join(items, ",");
}

/// Reads a list of `[KERNEL=]VALUE`.
template <class T, class Parse>
void applyByKernel(std::optional<T> &forAll, std::map<std::string, T> &byKernel, std::string_view value,
                   std::string_view flag, Parse parse) {
  for (std::string_view item : split(value, ',')) {
    size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      forAll = parse(value.find('=') == std::string_view::npos ? value : item, flag);
    else
      byKernel[argumentName(item.substr(0, equals), flag)] = parse(item.substr(equals + 1), flag);
  }
}

Dim3 parseBlock(std::string_view text, std::string_view flag) {
  Dim3 block = parseDim3(text, flag);
  if (block[2] != 1)
    throw Error(cat(flag, ": '", text, "' has a depth; write XxY, as in 2x4"));
  return block;
}

void applyFuseDepth(Choices &choices, std::string_view value) {
  choices.fuseDepth = parseNumber<uint32_t>(value);
  if (choices.fuseDepth.value_or(0) == 0)
    throw Error(cat("--fuse-depth: '", value, "' is not a count; write a whole number from 1 up"));
}

void applyPart(Choices &choices, std::string_view value) {
  choices.part = parseNumber<uint32_t>(value).value_or(0);
  if (choices.part == 0)
    throw Error(cat("--module: '", value, "' is not a module's number; count from 1"));
}

void applyInclude(Choices &choices, std::string_view value) {
  if (value.empty())
    throw Error("-I needs a folder");
  if (std::ranges::count(choices.includeFolders, value) == 0)
    choices.includeFolders.emplace_back(value);
}

/// As in a C compiler, a name alone is defined as 1.
void applyDefine(Choices &choices, std::string_view value) {
  size_t equals = value.find('=');
  std::string_view name = value.substr(0, equals);
  auto isWordCharacter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::ranges::all_of(name, isWordCharacter) || value.find_first_of("\r\n") != std::string_view::npos ||
      value.ends_with('\\'))
    throw Error(cat("-D: '", value, "' is not a definition; write NAME or NAME=VALUE, on one line"));
  choices.defines[std::string(name)] = equals == std::string_view::npos ? "1" : value.substr(equals + 1);
}

void applySampler(Choices &choices, std::string_view value) {
  size_t equals = value.find('=');
  bool isNamed = equals != std::string_view::npos;
  SamplerChoice &sampler =
      choices.samplers[isNamed ? argumentName(value.substr(0, equals), "--sampler") : ""];
  for (std::string_view item : split(value.substr(isNamed ? equals + 1 : 0), ','))
    if (std::optional<Filter> filter = fromName<Filter>(item))
      sampler.filter = filter;
    else if (std::optional<Edge> edge = fromName<Edge>(item))
      sampler.edge = edge;
    else if (std::optional<Compare> compare = fromName<Compare>(item))
      sampler.compare = compare;
    else
      throw Error(cat("--sampler: '", item, "' is not known; use a filter (", join(spellings(Filter{}), ", "),
                      "), an edge (", join(spellings(Edge{}), ", "), ") or a shadow's comparison (",
                      join(spellings(Compare{}), ", "), "), with commas between them"));
}

std::string samplerValue(const std::string &name, const SamplerChoice &sampler) {
  std::vector<std::string> items;
  if (sampler.filter)
    items.push_back(cat(*sampler.filter));
  if (sampler.edge)
    items.push_back(cat(*sampler.edge));
  if (sampler.compare)
    items.push_back(cat(*sampler.compare));
  return cat(name, name.empty() ? "" : "=", join(items, ","));
}

void applyEncoding(Choices &choices, std::string_view value) {
  size_t equals = value.find('=');
  std::optional<Format> format = fromName<Format>(value.substr(equals + 1));
  if (equals == std::string_view::npos || !format || !infoOf(*format).compressed)
    throw Error(cat("--encodes: '", value, "' is not an output and a compressed format, as in blocks=bc1"));
  choices.encodings[argumentName(value.substr(0, equals), "--encodes")] = *format;
}

void insertNames(std::set<std::string> &names, std::string_view value, std::string_view flag) {
  for (std::string_view item : split(value, ','))
    names.insert(argumentName(item, flag));
}

using Value = std::string_view;

constexpr ChoiceFlag kFlags[] = {
    {"--kernel", "NAME", "The kernel to use, where the file has several",
     [](Choices &c, Value v) { c.kernel = argumentName(v, "--kernel"); }},
    {"--module", "N", "The module to use, from 1, where `// -----` lines split the file", applyPart},
    {"-I", "FOLDER", "Where GLSL's #include looks, after the including file's own folder", applyInclude},
    {"-D", "NAME[=VALUE]", "Define a GLSL macro", applyDefine},
    {"--sampler", "[NAME=]FILTER,EDGE",
     "A GLSL or SPIR-V shader's sampler: nearest or linear (default), and zero, clamp (default), wrap or "
     "mirror",
     applySampler},
    {"--encodes", "NAME=F", "An output holds the blocks of a compressed picture, such as bc1 or bc7",
     applyEncoding},
    {"--mode", "[NAME=]M",
     "How images are accessed: auto, fetch, read or buffer. Without NAME, every image for which M is legal",
     applyMode},
    {"--target", "T",
     "What the code may assume: device, desktop, vulkan1.0 to vulkan1.3, android-2022, roadmap-2022, or a "
     "Vulkan Profiles FILE.json[:PROFILE]",
     [](Choices &c, Value v) { c.target = v; }},
    {"--cap", "+A,-B", "Add SPIR-V capabilities to the target, or remove them", applyCapabilities},
    {"--unsupported", "emulate|error", "What to do where the target lacks something (default emulate)",
     [](Choices &c, Value v) { c.unsupported = parseName<Unsupported>(v, "--unsupported"); }},
    {"--workgroup", "[KERNEL=]XxY[xZ]", "The workgroup's shape",
     [](Choices &c, Value v) { applyByKernel(c.workgroup, c.workgroups, v, "--workgroup", parseDim3); }},
    {"--coarsen", "[KERNEL=]XxY", "The block of grid points that one invocation computes",
     [](Choices &c, Value v) { applyByKernel(c.coarsen, c.blocks, v, "--coarsen", parseBlock); }},
    {"--fuse", "[KERNEL=]auto|on|off",
     "Compute a kernel inside those that read its results, and split reductions into stages (default auto; "
     "off for compile and export)",
     [](Choices &c, Value v) { applyByKernel(c.fuse, c.fusions, v, "--fuse", parseName<Switch>); }},
    {"--fuse-depth", "N", "The most launches that become one", applyFuseDepth},
    {"--opt", "none|speed|size", "The optimisation level (default speed)",
     [](Choices &c, Value v) { c.opt = parseName<OptLevel>(v, "--opt"); }},
    {"--specialize", "NAME", "Make a parameter's value, or a memref's size, a constant",
     [](Choices &c, Value v) { insertNames(c.specialize, v, "--specialize"); }},
    {"--uniform", "NAME", "Bind a read-only buffer as a uniform buffer",
     [](Choices &c, Value v) { insertNames(c.uniform, v, "--uniform"); }},
    {"--binding", "NAME=SET:BINDING",
     "Where a memref is bound, or the uniform block of a parameter. NAME may also be a block, `parameters` "
     "for "
     "them all, or IMAGE.sampler",
     applyBinding},
    {"--stage", "auto|on|off", "Pass a stencil's window through workgroup memory",
     [](Choices &c, Value v) { c.stage = parseName<Switch>(v, "--stage"); }},
    {"--gather", "auto|on|off", "Turn neighbouring one-channel fetches into gathers",
     [](Choices &c, Value v) { c.gather = parseName<Switch>(v, "--gather"); }},
    {"--hoist", "auto|on|off", "Run the interior of the grid without range guards",
     [](Choices &c, Value v) { c.hoist = parseName<Switch>(v, "--hoist"); }},
    {"--workarounds", "auto|all|none|+A,-B",
     "The ways round drivers' faults. The default, auto, is those of the device's driver, or all for a "
     "portable target",
     applyWorkarounds},
    {"--gpu", "NAME", "The AMD GPU whose machine code is shown, by Mesa's name, such as navi21",
     [](Choices &c, Value v) { c.gpu = v; }},
    {"--passes", "PIPELINE", "Upstream MLIR passes to run on the source first",
     [](Choices &c, Value v) { c.passes = v; }},
    {"--lowering", "texel|stock|direct",
     "Texel's lowering (default); stock MLIR's, faults included; or none, for a GLSL or SPIR-V source",
     [](Choices &c, Value v) { c.lowering = parseName<LoweringKind>(v, "--lowering"); }},
    {"--layout", "readable|exact",
     "GLSL, HLSL and MSL with helper functions and for loops (default), or laid out as the SPIR-V is",
     [](Choices &c, Value v) { c.layout = parseName<CodeLayout>(v, "--layout"); }},
    {"--format", "NAME=F", "Give an image another format, such as rgba8 or r16f. Changes results",
     applyFormat},
    {"--unchecked", "", "Leave out range guards. Changes results",
     [](Choices &c, Value) { c.unchecked = true; }},
    {"--relaxed", "",
     "Fast maths, the hardware's own store rounding, and f32 for floats that the target lacks. Changes "
     "results",
     [](Choices &c, Value) { c.relaxed = true; }},
};

/// Splits as a POSIX shell would, expanding nothing.
std::vector<std::string> splitWords(std::string_view line) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    char c = line[i];
    if (quote == 0 && std::string_view(" \t\r\n").find(c) != std::string_view::npos) {
      inWord = false;
      continue;
    }
    if (!inWord)
      words.emplace_back();
    inWord = true;
    char next = i + 1 < line.size() ? line[i + 1] : '\0';
    if (c == '\\' && next != 0 && (quote == 0 || (quote == '"' && (next == '"' || next == '\\'))))
      words.back() += line[++i];
    else if (quote == 0 && (c == '\'' || c == '"'))
      quote = c;
    else if (quote != 0 && c == quote)
      quote = 0;
    else
      words.back() += c;
  }
  if (quote != 0)
    throw Error(cat("the choices `", line, "` lack a closing ", quote));
  return words;
}

} // namespace

Choices choicesForKernel(Choices choices, const std::string &kernel) {
  if (choices.workgroups.contains(kernel))
    choices.workgroup = choices.workgroups[kernel];
  if (choices.blocks.contains(kernel))
    choices.coarsen = choices.blocks[kernel];
  choices.workgroups.clear();
  choices.blocks.clear();
  return choices;
}

std::span<const ChoiceFlag> choiceFlags() { return kFlags; }

Choices parseChoices(std::string_view flags, Choices base) {
  for (const GivenFlag &flag : onlyFlags(splitWords(flags), syntaxOf(kFlags), "choice"))
    applyFlag(kFlags, flag, base);
  return base;
}

std::vector<std::string> toFlags(const Choices &choices) {
  const Choices defaults;
  std::vector<std::string> words;
  auto add = [&](const char *flag, std::string value) {
    words.emplace_back(flag);
    words.push_back(std::move(value));
  };
  auto addIfSet = [&]<class T>(const char *flag, T Choices::*field) {
    if (choices.*field != defaults.*field)
      add(flag, cat(choices.*field));
  };
  addIfSet("--module", &Choices::part);
  addIfSet("--kernel", &Choices::kernel);
  for (const std::string &folder : choices.includeFolders)
    add("-I", folder);
  for (const auto &[name, value] : choices.defines)
    add("-D", cat(name, "=", value));
  for (const auto &[name, sampler] : choices.samplers)
    add("--sampler", samplerValue(name, sampler));
  for (const auto &[name, format] : choices.encodings)
    add("--encodes", cat(name, "=", format));
  if (choices.mode)
    add("--mode", cat(*choices.mode));
  for (const auto &[name, mode] : choices.modes)
    add("--mode", cat(name, "=", mode));
  addIfSet("--target", &Choices::target);
  std::vector<std::string> capabilities;
  capabilities.reserve(choices.capabilities.size());
  for (const auto &[capability, added] : choices.capabilities)
    capabilities.push_back(cat(added ? "+" : "-", nameOf(capability)));
  if (!capabilities.empty())
    words.push_back("--cap=" + join(capabilities, ","));
  addIfSet("--unsupported", &Choices::unsupported);
  if (choices.workgroup)
    add("--workgroup", toString(*choices.workgroup));
  if (choices.coarsen)
    add("--coarsen", toString(*choices.coarsen));
  for (const auto &[kernel, size] : choices.workgroups)
    add("--workgroup", cat(kernel, "=", toString(size)));
  for (const auto &[kernel, block] : choices.blocks)
    add("--coarsen", cat(kernel, "=", toString(block)));
  if (choices.fuse)
    add("--fuse", cat(*choices.fuse));
  for (const auto &[kernel, choice] : choices.fusions)
    add("--fuse", cat(kernel, "=", choice));
  if (choices.fuseDepth)
    add("--fuse-depth", cat(*choices.fuseDepth));
  addIfSet("--opt", &Choices::opt);
  for (const std::string &name : choices.specialize)
    add("--specialize", name);
  for (const std::string &name : choices.uniform)
    add("--uniform", name);
  for (const auto &[name, slot] : choices.bindings)
    add("--binding", cat(name, "=", toString(slot)));
  addIfSet("--stage", &Choices::stage);
  addIfSet("--gather", &Choices::gather);
  addIfSet("--hoist", &Choices::hoist);
  if (std::string value = workaroundsValue(choices); !value.empty())
    words.push_back("--workarounds=" + value);
  addIfSet("--gpu", &Choices::gpu);
  addIfSet("--passes", &Choices::passes);
  addIfSet("--lowering", &Choices::lowering);
  addIfSet("--layout", &Choices::layout);
  for (const auto &[name, format] : choices.formats)
    add("--format", cat(name, "=", format));
  if (choices.unchecked)
    words.emplace_back("--unchecked");
  if (choices.relaxed)
    words.emplace_back("--relaxed");
  return words;
}

std::vector<std::string> resultChanges(const Choices &choices) {
  std::vector<std::string> sentences;
  sentences.reserve(choices.formats.size());
  for (const auto &[name, format] : choices.formats)
    sentences.push_back(cat("--format ", name, "=", format, " changes results: '", name,
                            "' holds only the values that ", format, " has"));
  if (choices.unchecked)
    sentences.emplace_back("--unchecked changes results: an access out of range is undefined");
  if (choices.relaxed)
    sentences.emplace_back("--relaxed changes results: floats may be fused, reordered or held as f32, and "
                           "stores round as the hardware does");
  if (std::ranges::any_of(allWorkarounds(),
                          [&](const WorkaroundInfo &info) { return !isOn(info.id, choices, Driver{}); }))
    sentences.push_back(
        cat("--workarounds=", workaroundsValue(choices),
            " changes results on a driver that needs one of those left out: they can be wrong"));
  if (choices.lowering == LoweringKind::Stock)
    sentences.emplace_back("--lowering stock changes results: it has no range guards and no exact emulation");
  return sentences;
}

Dim3 parseDim3(std::string_view text, std::string_view flag) {
  std::string lower(text);
  std::replace(lower.begin(), lower.end(), 'X', 'x');
  std::vector<std::string_view> parts = split(lower, 'x');
  Dim3 size = {1, 1, 1};
  for (size_t i = 0; i < parts.size(); ++i) {
    // Indices count as signed, so no extent passes 2^31 - 1.
    std::optional<int32_t> extent = parseNumber<int32_t>(parts[i]);
    if (i >= size.size() || !extent || *extent <= 0)
      throw Error(cat(flag, ": '", text, "' is not a size; write up to three whole numbers from 1 to ",
                      INT32_MAX, " with x between them, as in 16x8"));
    size[i] = *extent;
  }
  return size;
}

std::string toString(Dim3 size) {
  return size[2] == 1 ? cat(size[0], "x", size[1]) : cat(size[0], "x", size[1], "x", size[2]);
}

} // namespace texel
