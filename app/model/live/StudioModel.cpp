#include "app/model/live/StudioModel.h"

#include "app/model/live/Controls.h"
#include "app/model/stored/FileIdentity.h"
#include "app/model/stored/Folder.h"
#include "compiler/core/program/SourceLanguage.h"
#include "compiler/core/support/Files.h"

#include <algorithm>
#include <filesystem>

namespace texel {
namespace {

constexpr double kWatchSeconds = 0.4;

void requireApart(const std::string &kernel, const std::string &project) {
  if (isSameFile(kernel, project))
    throw Error(
        cat("the kernel and its project cannot both be ", fileNameOf(project), "; choose another name"));
}

} // namespace

std::string absolutePath(const std::string &path) {
  return path.empty() || path.starts_with(kExamplePrefix) ? path : resolvePath("", path);
}

StudioModel::StudioModel(Services &services, Settings loaded, const OpenedFile &first, bool wasAsked)
    : settings(std::move(loaded)), session(services), preview(services), comparer(services),
      variantTable(services), filmstrip(services), disassembler(services), checker(services), tuner(services),
      debugger(services), assistant(services), rewriter(services, session, notices),
      exporter(services, session, notices), gallery(services), services_(services),
      pendingInput_(absolutePath(first.picture)), savedSettings_(settings), recorder_(services) {
  std::vector<Remains> found = Recovery::find(recoveryRoot());
  openFirst(first, wasAsked);
  for (Remains &left : found) {
    for (size_t index = 0; index < tabs_.size(); ++index)
      if (left.wasRunning && left.snapshot.text == documentOf(index).text())
        (index == active_ ? session.held : tabs_[index].held) = true;
    if (left.snapshot.modified)
      remains.push_back(std::move(left));
    else
      Recovery::discard(left.folder);
  }
}

void StudioModel::forgetResults() {
  preview.clear();
  preview.selected.clear();
  preview.level = preview.slice = 0;
  variantTable.clear();
  filmstrip.clear();
  checker.clear();
  tuner.clear();
  debugger.stop();
  assistant.dismiss();
}

void StudioModel::adoptProject(const std::string &path) {
  tab().projectPath = absolutePath(path);
  tab().savedProject = session.project();
}

bool StudioModel::watchFiles() {
  lastWatch_ = Clock::now();
  session.checkInputFiles();
  DiskChange change = session.document.checkDisk();
  std::string title = session.document.title();
  if (change == DiskChange::Reloaded)
    notices.post(Severity::Note, cat("Reloaded ", title, ", which another program changed"));
  if (change == DiskChange::Deleted)
    notices.post(
        Severity::Warning,
        cat(title, " was deleted, or can no longer be read. The text is still here: save it to keep it."),
        session.document.isDeleted() ? Cause::Deleted : Cause::None);
  bool settingsChanged = settings != savedSettings_;
  savedSettings_ = settings;
  try {
    if (settingsChanged)
      saveSettings(settings, settingsPath());
  } catch (const Error &error) {
    notices.post(Severity::Note,
                 cat("The layout will not be remembered: ", error.diagnostics().front().message));
    return true;
  }
  return notices.expire() || change != DiskChange::None;
}

void StudioModel::keepRecoverable() {
  if (!tab().recovery)
    return;
  tab().recovery->setRunning(session.running());
  Snapshot now{session.project(), session.document.text(), modified(), projectPath()};
  if (now == tab().snapshot)
    return;
  tab().snapshot = now;
  bool isImported = languageOf({now.project.kernel, ""}) == SourceLanguage::Spirv;
  now.project.kernel = isImported ? "" : absolutePath(now.project.kernel);
  recorder_.follow(
      [this, recovery = tab().recovery, now](Errand::Tools &tools) {
        recovery->store(now);
        tools.report([this] {
          if (std::exchange(recoveryFailed_, false))
            notices.resolve(Cause::Recovery);
        });
      },
      [this](const std::vector<Diagnostic> &errors) {
        if (!std::exchange(recoveryFailed_, true))
          notices.post(Severity::Warning,
                       cat("Unsaved text will not survive a crash: ", errors.front().message),
                       Cause::Recovery);
      });
}

bool StudioModel::update() {
  bool changed = services_.mailbox.deliver();
  if (secondsSince(lastWatch_) >= kWatchSeconds)
    changed = watchFiles() || changed;
  if (std::optional<Variant> tuned = tuner.takeWinner()) {
    if (tuned->source.text == session.document.source().text) {
      pin();
      session.choices = tuned->choices;
    }
  }
  if (!session.document.isDeleted())
    changed = notices.resolve(Cause::Deleted) || changed;
  if (session.runCount() != runAtLoss_)
    notices.resolve(Cause::Device);
  uint32_t frame = session.frame();
  schedule();
  return changed || session.frame() != frame;
}

void StudioModel::schedule() {
  const TextBuffer &buffer = session.document.editor.buffer();
  if (std::exchange(revision_, buffer.revision()) != buffer.revision())
    notices.resolve(Cause::Edit);
  takePendingInput();
  if (session.probe)
    session.probe = followProbe(*session.probe, buffer, session.document.syntax());
  session.language = settings.language;
  assistant.choices = session.choices;
  bool showsArgument = session.b().build && findArgument(session.b().build->signature(), preview.selected);
  session.viewed =
      showsArgument || preview.selected.starts_with('%') || Filmstrip::isFrameName(preview.selected)
          ? ""
          : allocOf(preview.selected);
  session.update();
  keepRecoverable();
  filmstrip.update(session, preview.selected);
  preview.update(session.b().outcome.get(), session.a().outcome.get(), filmstrip.viewables());
  comparer.update(session);
  if (!comparer.busy())
    variantTable.update(session);
  disassembler.update(session);
  debugger.update(session);
}

double StudioModel::idleSeconds() const {
  constexpr double kCompileWatchSeconds = 0.05;
  return std::min({kWatchSeconds - secondsSince(lastWatch_),
                   session.secondsToNextFrame().value_or(kWatchSeconds),
                   session.compiling() ? kCompileWatchSeconds : kWatchSeconds});
}

bool StudioModel::busy() const {
  return session.compiling() || session.running() || preview.busy() || comparer.busy() ||
         variantTable.busy() || filmstrip.busy() || disassembler.busy() || checker.busy() || tuner.busy() ||
         debugger.busy() || assistant.busy() || rewriter.busy() || gallery.busy() || recorder_.busy() ||
         exporter.busy();
}

void StudioModel::forgetDevice(bool displayToo) {
  session.forgetDevice();
  filmstrip.clear();
  if (displayToo) {
    preview.clear();
    gallery.clear();
  }
  runAtLoss_ = session.runCount();
  notices.post(Severity::Warning, "The device was lost, and has been rebuilt", Cause::Device);
}

void StudioModel::close(bool keepUnsaved) {
  // The disk may have room again.
  if (recoveryFailed_)
    tab().snapshot = {};
  update();
  exporter.finish();
  recorder_.finish();
  storeTabs();
  watchFiles();
  for (size_t index = 0; index < tabs_.size(); ++index)
    if (tabs_[index].recovery && !(keepUnsaved && modified(index)))
      tabs_[index].recovery->discard();
}

bool StudioModel::saveKernel(const std::string &path) {
  return notices.attempt(Cause::Save, [&] {
    if (!projectPath().empty())
      requireApart(path, projectPath());
    session.document.saveAs(path);
    settings.addRecent(absolutePath(path));
    if (!projectPath().empty()) {
      saveProject(session.project(), projectPath());
      tab().savedProject = session.project();
    }
    notices.post(Severity::Note, cat("Saved ", session.document.title()));
  });
}

bool StudioModel::saveProjectAs(const std::string &path) {
  return notices.attempt(Cause::Save, [&] {
    // A project names its kernel, so edits need a file: beside the project, under a name not yet taken.
    Document &document = session.document;
    std::string kernel = document.path();
    if (!document.hasFile() && (document.modified() || kernel.empty())) {
      std::string stem = std::filesystem::path(path).replace_extension();
      std::string extension = "." + extensionOf(document.suggestedName());
      kernel = stem + extension;
      for (int copy = 2; stampOf(kernel) != FileStamp{}; ++copy)
        kernel = cat(stem, '-', copy, extension);
    }
    requireApart(kernel, path);
    if (document.modified() || kernel != document.path())
      document.saveAs(kernel);
    saveProject(session.project(), path);
    adoptProject(path);
    settings.addRecent(projectPath());
    notices.post(Severity::Note, cat("Saved the project ", path));
  });
}

void StudioModel::useAsInput(const std::string &path) {
  pendingInput_ = path;
  takePendingInput();
}

void StudioModel::takePendingInput() {
  if (pendingInput_.empty() || !session.b().build)
    return;
  std::string path = std::exchange(pendingInput_, "");
  const Signature &signature = session.b().build->signature();
  const Argument *chosen = nullptr;
  for (const Argument &argument : signature.arguments)
    if (argument.kind != ArgumentKind::Parameter && argument.read &&
        (chosen == nullptr || argument.name == preview.selected))
      chosen = &argument;
  if (chosen == nullptr)
    return notices.post(Severity::Warning, cat("The kernel has no input to take ", fileNameOf(path)));
  setInput(session.inputs, signature, *chosen, path);
  notices.post(Severity::Note, cat(fileNameOf(path), " is now the input ", chosen->name));
}

std::vector<Diagnostic> StudioModel::fixable() const {
  std::vector<Diagnostic> found;
  for (const Diagnostic &error : session.b().buildErrors)
    if (!error.fixes.empty() && session.b().brokenText == session.document.text())
      found.push_back(error);
  return found;
}

void StudioModel::pin() {
  session.pinned = session.variant();
  session.pinnedValues.reset();
}

void StudioModel::replaceText(const Source &source) {
  TextEditor &editor = session.document.editor;
  if (source.text == session.document.text() || languageOf(source) == SourceLanguage::Spirv)
    return;
  Selection selection = editor.selection();
  editor.replace({{}, editor.buffer().end()}, source.text);
  editor.select(selection);
}

void StudioModel::swapVariants() {
  if (!session.pinned)
    return;
  Variant other = *std::exchange(session.pinned, session.variant());
  session.choices = other.choices;
  if (session.pinnedValues)
    std::swap(*session.pinnedValues, session.inputs.values);
  replaceText(other.source);
}

void StudioModel::keepVariant() {
  if (KeptVariant now{session.variant(), session.inputs.values}; std::ranges::count(session.kept, now) == 0)
    session.kept.push_back(std::move(now));
}

void StudioModel::restoreVariant(const KeptVariant &kept) {
  session.choices = kept.variant.choices;
  session.inputs.values = kept.values;
  replaceText(kept.variant.source);
}

std::string StudioModel::command() const {
  if (!session.b().build)
    return "";
  const Signature &signature = session.b().build->signature();
  Project project = session.project();
  if (project.kernel.empty())
    project.kernel = session.document.title();
  return runCommand(project, signature, session.frame() + 1);
}

} // namespace texel
