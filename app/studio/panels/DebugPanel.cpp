// The trace of one invocation.
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawControls(Ui &ui) {
  Debugger &debugger = ui.work.debugger;
  actionIcon(ui, "Go to the first step", Icon::Rewind);
  ImGui::SameLine(0, px(2));
  actionIcon(ui, "Step backwards", Icon::Back);
  ImGui::SameLine(0, px(2));
  actionIcon(ui, "Step forwards", Icon::Step);
  ImGui::SameLine();
  size_t count = debugger.trace() ? debugger.trace()->steps.size() : 0;
  auto step = static_cast<double>(debugger.step());
  ImGui::SetNextItemWidth(
      std::max(ImGui::GetContentRegionAvail().x - buttonWidth("First NaN") - ImGui::GetFrameHeight() - px(12),
               px(40)));
  if (slider("step", step, {{0, std::max(static_cast<double>(count) - 1, 0.0)}}, true, "Step "))
    ui.goToStep(static_cast<ptrdiff_t>(step));
  ImGui::SameLine();
  actionButton(ui, "Go to the first NaN", "First NaN");
  ImGui::SameLine();
  if (iconButton(Icon::Close, "stop debugging", "Stop debugging   Shift+F5"))
    debugger.stop();
}

/// The steps around the current one, as many as fit.
void drawSteps(Ui &ui, const Trace &trace) {
  UseFont font(Font::Code);
  size_t current = ui.work.debugger.step();
  auto fit = static_cast<size_t>(
      std::max(ImGui::GetContentRegionAvail().y / ImGui::GetTextLineHeightWithSpacing(), 1.0F));
  size_t last = std::min(std::max(current + (fit / 2) + 1, fit), trace.steps.size());
  for (size_t index = last - std::min(fit, last); index < last; ++index) {
    const TraceStep &step = trace.steps[index];
    Box room = remainingBox();
    if (listRow(index, index == current))
      ui.goToStep(static_cast<ptrdiff_t>(index));
    tooltip(cat(step.value, " : ", step.type));
    std::string name = cat(step.name == "store" ? "" : "%", step.name);
    float column = std::max(px(130), px(44) + widthOf(name));
    drawText(room.min, cat(step.location.line), color::kDim);
    drawText(room.min + ImVec2(px(34), 0), name, color::kText);
    drawText(room.min + ImVec2(column, 0), elided(step.value, room.size().x - column),
             step.isNan ? color::kError : color::kGood);
  }
}

} // namespace

void drawDebugger(Ui &ui) {
  const Debugger &debugger = ui.work.debugger;
  if (!debugger.active())
    return placeholder(cat(ui.work.session.takesMouse() ? "Ctrl+click" : "Click",
                           " a pixel of an output to step through the invocation that wrote it."));
  drawControls(ui);
  showErrors(debugger.errors());
  if (debugger.busy())
    return text("Tracing…", color::kDim);
  if (!debugger.trace())
    return;
  const Trace &trace = *debugger.trace();
  Dim3 at = debugger.element();
  std::string element = cat(debugger.memref(), " at ", join(std::span(at).first(at[2] > 0 ? 3 : 2), ", "));
  if (debugger.level() != 0)
    element += cat(" of level ", debugger.level());
  if (!trace.written)
    return text(cat("Nothing wrote ", element), color::kWarning);
  paragraph(cat(element, " = ", trace.result, ", by @", trace.kernel, " (", join(trace.invocation, ", "), ')',
                trace.droppedSteps > 0 ? cat(". The last ", trace.droppedSteps, " steps are left out.") : ""),
            color::kDim);
  ImGui::PushID("findings");
  size_t index = 0;
  for (const Finding &finding : trace.findings)
    locatedRow(ui, index++, color::of(toDiagnostic(finding).severity), finding.location, finding.message);
  for (const KernelMessage &message : trace.messages.messages)
    locatedRow(ui, index++, message.kind == ReportKind::Print ? color::kFaint : color::kError,
               message.location, message.text);
  ImGui::PopID();
  drawSteps(ui, trace);
}

} // namespace texel
