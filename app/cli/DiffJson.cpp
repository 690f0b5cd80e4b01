#include "app/cli/DiffJson.h"

#include "app/cli/Session.h"

namespace texel::cli {
namespace {

void writeSide(JsonWriter &json, const DiffSide &side, uint32_t instructions) {
  json.field("choices", quoteWords(toFlags(side.variant.choices)));
  json.field("result_changes", resultChanges(side.variant.choices));
  json.field("instructions", instructions);
  json.field("launches", side.timing.passes.size());
  json.field("time", [&] { writeTiming(json, side.timing); });
}

/// Lines are numbered as in the listing of the whole program, which `compile` prints.
void writeCode(JsonWriter &json, const CodeComparison &view) {
  json.field("title", view.title);
  json.field("removed", view.removed);
  json.field("added", view.added);
  json.objects("kernels", view.kernels, [&](const KernelDiff &kernel) {
    json.field("name", kernel.name);
    json.field("remark", kernel.remark);
    json.field("in_a", kernel.a.has_value());
    json.field("in_b", kernel.b.has_value());
    json.field("removed", kernel.code.removed);
    json.field("added", kernel.code.added);
  });
  std::vector<std::pair<const KernelDiff *, const DiffRow *>> changes;
  for (const KernelDiff &kernel : view.kernels)
    for (const DiffRow &row : kernel.code.rows)
      if (row.kind != DiffKind::Same)
        changes.emplace_back(&kernel, &row);
  json.objects("changes", changes, [&](const auto &change) {
    auto [kernel, row] = change;
    json.field("kernel", kernel->name);
    json.field("source_line", row->sourceLine);
    if (row->a >= 0) {
      json.field("a_line", kernel->linesBeforeA + row->a + 1);
      json.field("a", kernel->code.linesA[row->a]);
    }
    if (row->b >= 0) {
      json.field("b_line", kernel->linesBeforeB + row->b + 1);
      json.field("b", kernel->code.linesB[row->b]);
    }
  });
}

void writeFigures(JsonWriter &json, const MachineCode &machine) {
  json.field("gpu", machine.gpu);
  size_t index = 0;
  json.objects("kernels", machine.code, [&](const KernelCode &kernel) {
    json.field("name", kernel.name);
    json.field("statistics", [&] {
      for (const DriverStatistic &statistic : machine.statistics[index])
        json.field(statistic.name, statistic.value);
    });
    ++index;
  });
}

void writeMachine(JsonWriter &json, const MachineDiff &machine) {
  json.field("a", [&] { writeFigures(json, machine.a); });
  json.field("b", [&] { writeFigures(json, machine.b); });
  writeCode(json, machine.code);
}

} // namespace

std::string diffJson(const VariantDiff &diff, const std::vector<CodeComparison> &others, const Device &device,
                     uint32_t frames) {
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
    json.objects("explanations", diff.explanations, [&](const Explanation &explanation) {
      json.field("kernels", explanation.kernels);
      json.field("line", explanation.line);
      json.field("text", explanation.text);
    });
    for (auto [key, language] :
         {std::pair("spirv", Language::SpirvAssembly), std::pair("glsl", Language::Glsl)})
      json.field(key, [&, &view = diff.code.at(language)] { writeCode(json, view); });
    if (diff.machine)
      json.field("isa", [&] { writeMachine(json, *diff.machine); });
    json.objects("views", others, [&](const CodeComparison &view) { writeCode(json, view); });
  });
  return json.finish();
}

} // namespace texel::cli
