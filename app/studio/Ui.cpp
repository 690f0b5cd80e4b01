#include "app/studio/Ui.h"

namespace texel {

bool anyPopupOpen() {
  return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopupId | ImGuiPopupFlags_AnyPopupLevel);
}

bool Ui::hasKeyboard(Pane pane) const {
  return focus == pane && !ImGui::GetIO().WantTextInput && !anyPopupOpen();
}

bool Ui::take(Key key, Modifiers modifiers) {
  return std::erase(input.keystrokes, Keystroke{key, modifiers}) > 0;
}

void Ui::focusOn(Pane pane) {
  focus = pane;
  focusMoved = true;
}

void Ui::link(uint32_t line, Pane origin) {
  linkedLine = line;
  linkOrigin = origin;
  ++linkSerial;
  if (origin != Pane::Source && line > 0)
    source.view.reveal(line - 1);
}

void Ui::goTo(const SourceLocation &location) {
  if (location.line == 0)
    return;
  editor().moveTo({location.line - 1, std::max(location.column, 1U) - 1});
  source.view.reveal(editor().cursor().line);
  focusOn(Pane::Source);
}

void Ui::chooseFile(FileRequest request) {
  const Document &document = work.session.document;
  std::string folder =
      files.folder.empty() ? folderOf(document.hasFile() ? document.path() : "") : files.folder;
  std::string name = request.suggestedName;
  files = {std::move(request), std::move(folder), std::move(name)};
  dialog = Dialog::File;
}

void Ui::afterSaving(std::function<void()> action) {
  if (!work.modified())
    return action();
  pending = std::move(action);
  dialog = Dialog::Unsaved;
}

void Ui::quitAfterSaving(size_t first, std::optional<size_t> active) {
  active = active.value_or(work.activeTab());
  while (first < work.tabCount() && !work.modified(first))
    ++first;
  quit = first == work.tabCount();
  work.switchTo(quit ? *active : first);
  if (!quit)
    afterSaving([this, first, active] { quitAfterSaving(first + 1, active); });
}

void Ui::save(bool rename, const std::function<void()> &done) {
  auto write = [this, done](const std::string &path) {
    if (work.saveKernel(path) && done)
      done();
  };
  const Document &document = work.session.document;
  // The kernel may be an example, or read-only, and need not be written for the project's sake.
  if (!rename && work.projectModified() && !document.modified()) {
    if (work.saveProjectAs(std::string(work.projectPath())) && done)
      done();
  } else if (rename || !document.hasFile()) {
    chooseFile({"Save the kernel", "Save", document.suggestedName(), {"mlir", "comp", "glsl"}, write});
  } else {
    write(std::string(document.path()));
  }
}

void Ui::open(const std::string &path) {
  if (path.empty())
    work.openNew();
  else if (!work.open(path))
    return;
  focusOn(Pane::Source);
}

void Ui::followTab() {
  if (std::exchange(tabId, work.tab().id) == work.tab().id)
    return;
  preview = {};
  reportTab = work.session.pinned ? ReportTab::Diff : reportTab;
  source = {};
  source.view.startAt(work.tab().top);
  imported = spirv = shader = machine = {};
  stages = {};
  code.kernel.clear();
  problems = work.session.problems();
}

void Ui::applyFix(const Fix &fix) {
  editor().apply(fix.changes);
  focusOn(Pane::Source);
}

void Ui::probe(std::optional<Probe> value) {
  source.probing = value.has_value();
  work.preview.selected = value ? '%' + value->value : "";
  work.session.fields.probeIteration = kLastIteration;
  work.session.probe = std::move(value);
}

void Ui::trace(Dim3 element) {
  const std::optional<Picture> &picture = work.preview.shown().b;
  if (!picture || picture->role == MemrefRole::Input || picture->role == MemrefRole::Snapshot)
    return;
  work.session.playing = false;
  // A probe has an element for each invocation, as the first output has.
  std::string memref = picture->name;
  if (picture->role == MemrefRole::Probe) {
    const std::vector<Argument> &arguments = build()->signature().arguments;
    auto written = std::ranges::find(arguments, true, &Argument::written);
    memref = written != arguments.end() ? written->name : "";
  }
  work.debugger.pick(memref, picture->elementAt(element),
                     std::min(work.preview.level, picture->layout().levels - 1));
  reportTab = ReportTab::Debug;
}

void Ui::goToStep(ptrdiff_t step) {
  work.debugger.goTo(step);
  reportTab = ReportTab::Debug;
  if (const TraceStep *current = work.debugger.current())
    link(current->location.line, Pane::Reports);
}

} // namespace texel
