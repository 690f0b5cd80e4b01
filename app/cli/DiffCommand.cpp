#include "app/cli/Destinations.h"
#include "app/cli/Session.h"
#include "app/model/compare/DiffPage.h"
#include "compiler/core/support/Files.h"

namespace texel::cli {
namespace {

constexpr Option kSideA = {"-a", "'CHOICES'", "Variant A's choices, over those that both share"};
constexpr Option kSideB = {"-b", "'CHOICES'", "Variant B's choices"};
constexpr Option kHtml = {"--html", "FILE", "Also write the comparison as one self-contained page"};
constexpr Option kContext = {"--context", "N", "Unchanged lines to show around each difference (default 0)"};
constexpr Option kQuiet = {"--quiet", "", "Leave out the code and the notes"};

/// The lines of a hunk as a unified diff has them: each run of changes gives A's lines, then B's.
std::vector<std::string> unifiedLines(const CodeDiff &code, std::span<const DiffRow> hunk) {
  std::vector<std::string> lines;
  size_t firstAdded = 0;
  for (const DiffRow &row : hunk) {
    if (row.kind == DiffKind::Same) {
      lines.push_back(" " + (row.b >= 0 ? code.linesB[row.b] : code.linesA[row.a]));
      firstAdded = lines.size();
      continue;
    }
    if (row.a >= 0)
      lines.insert(lines.begin() + static_cast<ptrdiff_t>(firstAdded++), "-" + code.linesA[row.a]);
    if (row.b >= 0)
      lines.push_back("+" + code.linesB[row.b]);
  }
  return lines;
}

std::string codeText(std::string_view title, const CodeDiff &code, size_t context) {
  if (code.removed + code.added == 0)
    return cat(colored(Color::Bold, title), ": no difference\n\n");
  std::string text =
      cat(colored(Color::Bold, title), ": ", code.removed, " lines removed, ", code.added, " added\n");
  for (std::span<const DiffRow> hunk : hunksOf(code, context)) {
    const DiffRow &first = hunk.front();
    text += colored(Color::Dim, cat("@@", first.a >= 0 ? cat(" A:", first.a + 1) : "",
                                    first.b >= 0 ? cat(" B:", first.b + 1) : "", "\n"));
    for (const std::string &line : unifiedLines(code, hunk))
      text += (line.front() == ' ' ? line : colored(line.front() == '-' ? Color::Red : Color::Green, line)) +
              "\n";
  }
  return text + "\n";
}

std::string summaryText(const VariantDiff &diff, const Device &device, uint32_t frames) {
  std::vector<std::vector<std::string>> rows = {
      {"A", describeChoices(diff.a.variant.choices)},
      {"B", describeChoices(diff.b.variant.choices)},
      {"capabilities", describeCapabilities(diff.modules)},
      {"instructions", cat(diff.modules.totalA, " -> ", diff.modules.totalB)}};
  for (const InstructionCount &count : diff.modules.instructions)
    rows.push_back({"", cat(count.opcode, " ", count.a, " -> ", count.b)});
  rows.push_back({"time", cat("A ", summarize(diff.a.timing), ", B ", summarize(diff.b.timing), " on ",
                              device.info().name)});
  rows.push_back({"", compareTimes(diff.a.timing, diff.b.timing)});
  if (frames > 1)
    rows.push_back({"outputs", describeFrames(diff)});
  for (const OutputComparison &output : diff.outputs)
    rows.push_back({output.name, colored(output.comparison.same() ? Color::Green : Color::Red,
                                         summarize(output.comparison,
                                                   diff.a.program.signature.arguments[output.argument]))});
  return table(rows);
}

void writeSide(JsonWriter &json, const DiffSide &side, uint32_t instructions) {
  json.field("choices", quoteWords(toFlags(side.variant.choices)));
  json.field("result_changes", resultChanges(side.variant.choices));
  json.field("instructions", instructions);
  json.field("time", [&] { writeTiming(json, side.timing); });
}

void writeCode(JsonWriter &json, const CodeDiff &code) {
  json.field("removed", code.removed);
  json.field("added", code.added);
  std::vector<DiffRow> changed = code.rows;
  std::erase_if(changed, [](const DiffRow &row) { return row.kind == DiffKind::Same; });
  json.objects("changes", changed, [&](const DiffRow &row) {
    if (row.a >= 0) {
      json.field("a_line", row.a + 1);
      json.field("a", code.linesA[row.a]);
    }
    if (row.b >= 0) {
      json.field("b_line", row.b + 1);
      json.field("b", code.linesB[row.b]);
    }
  });
}

std::string jsonText(const VariantDiff &diff, const Device &device, uint32_t frames) {
  JsonWriter json;
  auto capabilities = [&](std::string_view key, const std::vector<Capability> &all) {
    std::vector<std::string_view> names;
    names.reserve(all.size());
    for (Capability capability : all)
      names.push_back(nameOf(capability));
    json.field(key, names);
  };
  json.value([&] {
    json.field("version", 1);
    json.field("device", device.info().name);
    json.field("same", allSame(diff.outputs));
    json.field("frames", frames);
    json.field("frame", diff.frame);
    json.field("first_differing_frame", diff.firstDifferingFrame);
    writeComparisons(json, diff.outputs);
    std::vector<Diagnostic> notes = diff.cautions;
    addDistinct(notes, diff.notes);
    writeDiagnostics(json, notes);
    json.field("a", [&] { writeSide(json, diff.a, diff.modules.totalA); });
    json.field("b", [&] { writeSide(json, diff.b, diff.modules.totalB); });
    capabilities("capabilities_gained", diff.modules.gained);
    capabilities("capabilities_lost", diff.modules.lost);
    json.objects("instructions", diff.modules.instructions, [&](const InstructionCount &count) {
      json.field("opcode", count.opcode);
      json.field("a", count.a);
      json.field("b", count.b);
    });
    json.field("spirv", [&] { writeCode(json, diff.spirv); });
    json.field("glsl", [&] { writeCode(json, diff.glsl); });
  });
  return json.finish();
}

int run(const Invocation &invocation) {
  const std::optional<Pinned> &pinned = invocation.file.project.pinned;
  if (!invocation.has(kSideA) && !invocation.has(kSideB) && !pinned)
    throw Error("there is nothing to compare; pass -a 'CHOICES' and -b 'CHOICES', as in -a '--mode fetch' "
                "-b '--mode read', or a project with a pinned variant");
  Variant a{invocation.source(), invocation.choices()};
  Variant b = a;
  if (pinned && !invocation.has(kSideA)) {
    a.choices = pinned->choices;
    if (pinned->text)
      a.source = {a.source.name + " (pinned)", *pinned->text};
  }
  a.choices = parseChoices(join(invocation.values(kSideA), " "), a.choices);
  b.choices = parseChoices(join(invocation.values(kSideB), " "), b.choices);
  std::optional<double> tolerance = invocation.number(kToleranceOption);
  size_t context = invocation.count(kContext).value_or(0);
  uint32_t frames = invocation.count(kFramesOption, 1).value_or(1);
  if (std::optional<std::string> path = invocation.value(kHtml)) {
    Destinations destinations(invocation);
    destinations.protectProfile(a.choices);
    destinations.protectProfile(b.choices);
    destinations.claim("--html", *path);
  }

  Session session(invocation);
  VariantDiff diff = diffVariants(session.bench(), a, b, invocation.inputs(), tolerance, frames);
  say(diff.notes, invocation);
  sayAll(diff.cautions, invocation);
  reportResultChanges(a.choices, "A: ");
  reportResultChanges(b.choices, "B: ");
  if (std::optional<std::string> path = invocation.value(kHtml))
    writeFile(*path, diffPage(diff, session.device().info().name));
  if (invocation.has(kJsonOption))
    print(jsonText(diff, session.device(), frames));
  else if (invocation.has(kQuiet))
    print(summaryText(diff, session.device(), frames));
  else
    print(codeText("SPIR-V", diff.spirv, context) + codeText("GLSL", diff.glsl, context) +
          summaryText(diff, session.device(), frames));
  return allSame(diff.outputs) ? kSuccess : kFinding;
}

} // namespace

Command diffCommand() {
  return {
      "diff",
      "compares two sets of choices: code, pixels and time",
      "Compiles and runs two variants, and shows how their SPIR-V, GLSL, capabilities, instruction counts, "
      "pixels and GPU times differ. Renumbered ids and temporaries are no difference. Without -a, a "
      "project's pinned variant is A. The exit status is 1 if the pixels differ.",
      FileUse::Required,
      {kSideA, kSideB, kHtml, kContext, kFramesOption, kToleranceOption, kDeviceOption, kTimeoutOption,
       kJsonOption, kQuiet},
      {"texel diff blur.mlir --in src=photo.jpg -a '--mode fetch' -b '--mode read'",
       "texel diff blur.mlir --in src=photo.jpg -b '--target android-2022' --html diff.html"},
      run};
}

} // namespace texel::cli
