#include "app/cli/CodeColumns.h"
#include "app/cli/Destinations.h"
#include "app/cli/DiffJson.h"
#include "app/cli/DiffStored.h"
#include "app/cli/Parse.h"
#include "app/cli/Session.h"
#include "app/model/diff/DiffLayout.h"
#include "app/model/page/DiffPage.h"
#include "compiler/core/program/SourceLanguage.h"
#include "compiler/core/support/Files.h"

namespace texel::cli {
namespace {

constexpr Option kSideA = {"-a", "'CHOICES'", "Variant A's choices, over those that both share"};
constexpr Option kSideB = {"-b", "'CHOICES'", "Variant B's choices"};
constexpr Option kExpect = {
    "--expect", "[NAME=]FILE",
    "Compare an output with a stored picture or array, or with numbered ones, a frame each"};
constexpr Option kHtml = {"--html", "FILE", "Also write the comparison as one self-contained page"};
constexpr Option kShow = {
    "--show", "FORM,...",
    "The code to compare: any language of --emit, isa, a pass for the IR after it, or passes for all "
    "(default spvasm,glsl, and isa with --gpu)"};
constexpr Option kContext = {"--context", "N", "Unchanged lines to show around each difference (default 2)"};
constexpr Option kQuiet = {"--quiet", "", "Leave out the code and the notes"};
constexpr Option kVerbose = {"--verbose", "", "Also list the opcodes whose counts differ"};

constexpr std::string_view kIsa = "isa";
constexpr std::string_view kAllPasses = "passes";

std::vector<std::string> formsOf(const Invocation &invocation, bool namesGpu) {
  std::vector<std::string> forms;
  for (const std::string &list : invocation.values(kShow))
    for (std::string_view form : split(list, ','))
      forms.emplace_back(form == "spirv" ? nameOf(Language::SpirvAssembly) : form);
  if (!forms.empty())
    return forms;
  forms = {cat(Language::SpirvAssembly), cat(Language::Glsl)};
  if (namesGpu)
    forms.emplace_back(kIsa);
  return forms;
}

DiffOptions optionsFor(const Invocation &invocation, const std::vector<std::string> &forms) {
  DiffOptions options{invocation.number(kToleranceOption), invocation.count(kFramesOption, 1).value_or(1)};
  options.stages = invocation.has(kHtml);
  for (const std::string &form : forms)
    if (std::optional<Language> language = fromName<Language>(form))
      options.languages.insert(*language);
    else
      (form == kIsa ? options.machineCode : options.stages) = true;
  return options;
}

CodeComparison passView(const VariantDiff &diff, const std::string &form) {
  constexpr std::string_view kPrefix = "texel-";
  std::vector<std::string> names;
  for (const PassName &pass : passesOf(diff.a.program, diff.b.program)) {
    names.push_back(pass.name.substr(pass.name.starts_with(kPrefix) ? kPrefix.size() : 0));
    if (form == pass.name || form == names.back())
      return compareAfter(pass.name, diff.a.program, diff.b.program, diff.sources);
  }
  throw Error(cat("--show: '", form, "' is not known; use ", join(spellings(Language{}), ", "), ", ", kIsa,
                  ", ", kAllPasses, ", or one of these passes: ", join(names, ", ")));
}

std::vector<CodeComparison> viewsOf(const VariantDiff &diff, const std::vector<std::string> &forms) {
  std::vector<CodeComparison> views;
  for (const std::string &form : forms)
    if (std::optional<Language> language = fromName<Language>(form))
      views.push_back(diff.code.at(*language));
    else if (form == kAllPasses)
      std::ranges::move(comparePasses(diff), std::back_inserter(views));
    else
      views.push_back(form == kIsa ? diff.machine->code : passView(diff, form));
  return views;
}

std::string openingText(const VariantDiff &diff, bool withOpcodes) {
  std::string text = table({{"A", describeChoices(diff.a.variant.choices)},
                            {"B", describeChoices(diff.b.variant.choices)}}) +
                     '\n';
  for (const Explanation &explanation : diff.explanations)
    text += cat(explanation.line == 0
                    ? ""
                    : colored(Color::Cyan, cat(diff.b.variant.source.name, ':', explanation.line, ": ")),
                explanation.sentence(), '\n');
  std::vector<std::vector<std::string>> opcodes;
  opcodes.reserve(diff.modules.instructions.size());
  for (const InstructionCount &count : diff.modules.instructions)
    opcodes.push_back({count.opcode, cat(count.a, " -> ", count.b)});
  if (withOpcodes)
    text += table(opcodes, "  ");
  else if (!opcodes.empty())
    text +=
        colored(Color::Dim, cat("--verbose lists the opcodes whose counts differ (", opcodes.size(), ").")) +
        '\n';
  return text + '\n';
}

std::string closingText(const VariantDiff &diff, const Device &device, uint32_t frames) {
  std::vector<std::vector<std::string>> rows;
  for (const Figure &figure : figuresOf(diff, device.info().name))
    rows.push_back({figure.label, figure.text});
  if (frames > 1)
    rows.push_back({"outputs", describeFrames(diff)});
  for (const OutputComparison &output : diff.outputs)
    rows.push_back({output.name, colored(output.comparison.same() ? Color::Green : Color::Red,
                                         summarize(output.comparison,
                                                   diff.a.program.signature.arguments[output.argument]))});
  return table(rows);
}

/// A second file that is a picture counts as one.
std::vector<Expectation> expectationsOf(const Invocation &invocation) {
  std::vector<Expectation> expectations;
  for (const std::string &text : invocation.values(kExpect))
    if (text.find('=') == std::string::npos || text.find('/') < text.find('='))
      expectations.push_back({"", text});
    else
      expectations.push_back(
          std::make_from_tuple<Expectation>(splitAssignment(text, kExpect.name, kExpect.value)));
  if (invocation.otherPath && std::ranges::count(kLoadedExtensions, extensionOf(*invocation.otherPath)) != 0)
    expectations.push_back({"", *invocation.otherPath});
  else if (invocation.otherPath && !expectations.empty())
    throw Error("--expect compares one kernel with stored results; leave it out, or the second kernel");
  for (const Option &option : {kSideA, kSideB, kShow, kContext, kHtml})
    if (invocation.has(option) && !expectations.empty())
      throw Error(cat(option.name, " is for two variants, and a stored result has no code; leave it out"));
  return expectations;
}

/// Two projects' inputs serve both sides.
InputSpec sharedInputs(InputSpec a, const InputSpec &b) {
  auto merge = [](auto &into, const auto &more) {
    for (const auto &[name, value] : more)
      if (into.emplace(name, value).first->second != value)
        throw Error(
            cat("the two projects give '", name, "' different inputs; settle it with --in, --set or --size"));
  };
  merge(a.files, b.files);
  merge(a.values, b.values);
  merge(a.sizes, b.sizes);
  a.mips.insert(b.mips.begin(), b.mips.end());
  if (a.grid && b.grid && a.grid != b.grid)
    throw Error("the two projects have different grids; settle it with --grid");
  a.grid = a.grid ? a.grid : b.grid;
  return a;
}

int run(const Invocation &invocation) {
  if (std::vector<Expectation> expectations = expectationsOf(invocation); !expectations.empty())
    return runStoredDiff(invocation, expectations);
  const std::optional<Pinned> &pinned = invocation.file.project.pinned;
  if (!invocation.has(kSideA) && !invocation.has(kSideB) && !pinned && !invocation.otherPath)
    throw Error("there is nothing to compare; pass -a 'CHOICES' and -b 'CHOICES', as in -a '--mode fetch' "
                "-b '--mode read', a second kernel, a stored picture, or a project with a pinned variant");
  Variant a{invocation.source(), invocation.choices()};
  Variant b = a;
  InputSpec inputs = invocation.inputs();
  std::optional<Invocation> other;
  if (invocation.otherPath) {
    other = {openWithFlags(invocation.otherPath, invocation.sharedFlags)};
    b = {other->source(), other->choices()};
    inputs = sharedInputs(inputs, other->inputs());
  } else if (pinned && !invocation.has(kSideA)) {
    a.choices = pinned->choices;
    // A shader's name gives its language, and the folder of its includes.
    if (pinned->text)
      a.source = {a.source.name + (isShader(a.source) ? "" : " (pinned)"), *pinned->text};
  }
  a.choices = parseChoices(join(invocation.values(kSideA), " "), a.choices);
  b.choices = parseChoices(join(invocation.values(kSideB), " "), b.choices);
  std::vector<std::string> forms = formsOf(invocation, !a.choices.gpu.empty() || !b.choices.gpu.empty());
  DiffOptions options = optionsFor(invocation, forms);
  size_t context = invocation.count(kContext).value_or(kContextRows);
  if (std::optional<std::string> path = invocation.value(kHtml)) {
    Destinations destinations(invocation);
    destinations.protectProfile(a.choices);
    destinations.protectProfile(b.choices);
    destinations.claim("--html", *path);
    if (other)
      Destinations(*other).claim("--html", *path);
  }

  if (pinned && !invocation.has(kSideA) && !invocation.otherPath)
    options.valuesA = pinned->values;
  Session session(invocation);
  VariantDiff diff = diffVariants(session.bench(), a, b, inputs, options);
  std::vector<CodeComparison> views = viewsOf(diff, forms);
  say(diff.notes, invocation);
  sayAll(diff.cautions, invocation);
  reportResultChanges(a.choices, "A: ");
  reportResultChanges(b.choices, "B: ");
  if (std::optional<std::string> path = invocation.value(kHtml))
    writeFile(*path, diffPage(diff, views, session.device().info().name));
  if (invocation.has(kJsonOption)) {
    // These have keys of their own.
    std::erase_if(forms, [](const std::string &form) {
      return form == kIsa || form == nameOf(Language::SpirvAssembly) || form == nameOf(Language::Glsl);
    });
    print(diffJson(diff, viewsOf(diff, forms), session.device(), options.frames));
  } else {
    print(openingText(diff, invocation.has(kVerbose)));
    for (const CodeComparison &view : std::span(views).first(invocation.has(kQuiet) ? 0 : views.size()))
      print(codeColumns(view, linesOf(b.source.text), context));
    print(closingText(diff, session.device(), options.frames));
  }
  return allSame(diff.outputs) ? kSuccess : kFinding;
}

} // namespace

Command diffCommand() {
  return {
      "diff",
      "compares two sets of choices, two files, or a result with a stored picture",
      "Compiles and runs two variants, says what differs and why, and shows their code in two columns, then "
      "their "
      "launches, times and pixels. Other names and numbers for the same values are no difference. With "
      "--gpu, it "
      "compares machine code too. Without -a, a project's pinned variant is A. A second FILE, in any "
      "language, is B. If that is a picture, or with --expect, the result is held to what was stored. The "
      "exit status is 1 if the "
      "pixels differ.",
      FileUse::OneOrTwo,
      {kSideA, kSideB, kExpect, kShow, kContext, kHtml, kFramesOption, kToleranceOption, kDeviceOption,
       kTimeoutOption, kJsonOption, kQuiet, kVerbose},
      {"texel diff blur.mlir --in src=photo.jpg -a '--mode fetch' -b '--mode read'",
       "texel diff blur.mlir --in src=photo.jpg -b '--target android-2022' --html diff.html",
       "texel diff blur.comp --in src=photo.jpg -a '--lowering direct'",
       "texel diff blur.comp port.mlir --in src=photo.jpg",
       "texel diff blur.mlir --in src=photo.jpg --expect dst=blurred.png --tolerance 0.01",
       "texel diff blur.mlir --in src=photo.jpg --gpu vangogh --show isa -a '--mode fetch' -b '--mode read'"},
      run};
}

} // namespace texel::cli
