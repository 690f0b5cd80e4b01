#include "app/model/live/StudioModel.h"

#include "app/model/live/Controls.h"
#include "app/model/stored/FileIdentity.h"
#include "app/model/stored/Folder.h"
#include "compiler/core/support/Files.h"
#include "viewer/image/Save.h"

#include <algorithm>
#include <filesystem>

namespace texel {
namespace {

constexpr double kWatchSeconds = 0.4;
constexpr double kNoticeSeconds = 4;
constexpr size_t kMaxNotices = 4;

constexpr std::string_view kNewKernel = R"(!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

func.func @effect(%src: !In, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %color = memref.load %src[%y, %x] : !In
  memref.store %color, %dst[%y, %x] : !Out
  return
}
)";

std::string absolute(const std::string &path) {
  return path.empty() || path.starts_with(kExamplePrefix) ? path : resolvePath("", path);
}

void requireApart(const std::string &kernel, const std::string &project) {
  if (isSameFile(kernel, project))
    throw Error(
        cat("the kernel and its project cannot both be ", fileNameOf(project), "; choose another name"));
}

} // namespace

bool isKernelOrProject(const std::string &path) {
  std::string extension = extensionOf(path);
  return extension == "mlir" || extension == "txt" || extension == kProjectExtension.substr(1);
}

StudioModel::StudioModel(Services &services, Settings loaded, const OpenedFile &first)
    : settings(std::move(loaded)), session(services), preview(services), comparer(services),
      disassembler(services), checker(services), tuner(services), debugger(services), assistant(services),
      gallery(services), services_(services), savedSettings_(settings), recorder_(services),
      saver_(services) {
  start(first.project, first.source.text);
  if (first.isProject)
    adoptProject(first.path);
  if (first.isProject || session.document.hasFile())
    settings.addRecent(absolute(first.path));
  for (Remains &left : Recovery::find(recoveryRoot())) {
    session.held = session.held || (left.wasRunning && left.snapshot.text == session.document.text());
    if (left.snapshot.modified)
      remains.push_back(std::move(left));
    else
      Recovery::discard(left.folder);
  }
  try {
    recovery_ = std::make_shared<Recovery>(recoveryRoot());
  } catch (const Error &error) {
    notify(Severity::Warning,
           cat("Unsaved text will not survive a crash: ", error.diagnostics().front().message));
  }
}

void StudioModel::start(const Project &project, std::string_view text) {
  session.open(project, text);
  projectPath_.clear();
  preview.clear();
  preview.selected.clear();
  preview.level = preview.slice = 0;
  checker.clear();
  tuner.clear();
  debugger.stop();
  assistant.dismiss();
}

void StudioModel::adoptProject(const std::string &path) {
  projectPath_ = absolute(path);
  savedProject_ = session.project();
}

void StudioModel::notify(Severity severity, const std::string &text) {
  std::erase_if(notices, [&](const Notice &notice) { return notice.text == text; });
  if (notices.size() == kMaxNotices)
    notices.erase(notices.begin());
  notices.push_back({severity, text, Clock::now()});
}

bool StudioModel::attempt(const std::function<void()> &action) {
  try {
    action();
    return true;
  } catch (const Error &error) {
    const Diagnostic &first = error.diagnostics().front();
    notify(Severity::Error, cat(first.location.file, first.location.file.empty() ? "" : ": ", first.message));
    return false;
  }
}

bool StudioModel::watchFiles() {
  lastWatch_ = Clock::now();
  session.checkInputFiles();
  DiskChange change = session.document.checkDisk();
  std::string title = session.document.title();
  if (change == DiskChange::Reloaded)
    notify(Severity::Note, cat("Reloaded ", title, ", which another program changed"));
  if (change == DiskChange::Deleted)
    notify(Severity::Warning,
           cat(title, " was deleted, or can no longer be read. The text is still here: save it to keep it."));
  bool settingsChanged = settings != savedSettings_;
  savedSettings_ = settings;
  try {
    if (settingsChanged)
      saveSettings(settings, settingsPath());
  } catch (const Error &error) {
    notify(Severity::Note, cat("The layout will not be remembered: ", error.diagnostics().front().message));
    return true;
  }
  size_t expired = std::erase_if(notices, [](const Notice &notice) {
    return notice.severity == Severity::Note && secondsSince(notice.posted) > kNoticeSeconds;
  });
  return change != DiskChange::None || expired > 0;
}

void StudioModel::keepRecoverable() {
  if (!recovery_)
    return;
  recovery_->setRunning(session.running());
  Snapshot now{session.project(), session.document.text(), modified(), projectPath_};
  if (now == snapshot_)
    return;
  snapshot_ = now;
  now.project.kernel = absolute(now.project.kernel);
  recorder_.follow([recovery = recovery_, now](Errand::Tools &) { recovery->store(now); },
                   [this](const std::vector<Diagnostic> &errors) {
                     if (!std::exchange(recoveryFailed_, true))
                       notify(Severity::Warning,
                              cat("Unsaved text will not survive a crash: ", errors.front().message));
                   });
}

bool StudioModel::update() {
  bool changed = services_.mailbox.deliver();
  if (secondsSince(lastWatch_) >= kWatchSeconds)
    changed = watchFiles() || changed;
  if (std::optional<Variant> tuned = tuner.takeWinner()) {
    if (tuned->source.text == session.document.text()) {
      pin();
      session.choices = tuned->choices;
    }
  }
  uint32_t frame = session.frame();
  schedule();
  return changed || session.frame() != frame;
}

void StudioModel::schedule() {
  if (session.probe)
    session.probe = followProbe(*session.probe, session.document.editor.buffer());
  session.language = settings.language;
  bool showsArgument = session.b().build && findArgument(session.b().build->signature(), preview.selected);
  session.viewed = showsArgument || preview.selected.starts_with('%') ? "" : allocOf(preview.selected);
  session.update();
  keepRecoverable();
  preview.update(session.b().outcome.get(), session.a().outcome.get());
  comparer.update(session);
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
         disassembler.busy() || checker.busy() || tuner.busy() || debugger.busy() || assistant.busy() ||
         gallery.busy() || recorder_.busy() || saver_.busy();
}

void StudioModel::forgetDevice(bool displayToo) {
  session.forgetDevice();
  if (displayToo) {
    preview.clear();
    gallery.clear();
  }
  notify(Severity::Warning, "The device was lost, and has been rebuilt");
}

void StudioModel::close(bool keepUnsaved) {
  // The disk may have room again.
  if (recoveryFailed_)
    snapshot_ = {};
  update();
  for (Errand *errand : {&saver_, &recorder_})
    errand->finish();
  watchFiles();
  if (recovery_ && !(keepUnsaved && modified()))
    recovery_->discard();
}

bool StudioModel::open(const std::string &path) {
  return attempt([&] {
    OpenedFile file = openFile(absolute(path));
    start(file.project, file.source.text);
    if (file.isProject)
      adoptProject(path);
    if (!path.starts_with(kExamplePrefix))
      settings.addRecent(absolute(path));
  });
}

void StudioModel::openNew() { start({}, kNewKernel); }

bool StudioModel::saveKernel(const std::string &path) {
  return attempt([&] {
    if (!projectPath_.empty())
      requireApart(path, projectPath_);
    session.document.saveAs(path);
    settings.addRecent(absolute(path));
    if (!projectPath_.empty()) {
      saveProject(session.project(), projectPath_);
      savedProject_ = session.project();
    }
    notify(Severity::Note, cat("Saved ", session.document.title()));
  });
}

bool StudioModel::saveProjectAs(const std::string &path) {
  return attempt([&] {
    // A project names its kernel, so edits need a file: beside the project, under a name not yet taken.
    Document &document = session.document;
    std::string kernel = document.path();
    if (!document.hasFile() && (document.modified() || kernel.empty())) {
      std::string stem = std::filesystem::path(path).replace_extension();
      kernel = stem + ".mlir";
      for (int copy = 2; stampOf(kernel) != FileStamp{}; ++copy)
        kernel = cat(stem, '-', copy, ".mlir");
    }
    requireApart(kernel, path);
    if (document.modified() || kernel != document.path())
      document.saveAs(kernel);
    saveProject(session.project(), path);
    adoptProject(path);
    settings.addRecent(projectPath_);
    notify(Severity::Note, cat("Saved the project ", path));
  });
}

void StudioModel::savePicture(const std::string &path) {
  if (!preview.shown().b)
    return;
  saver_.follow(
      [this, path, picture = *preview.shown().b](Errand::Tools &tools) {
        checkSavePath(path, picture.argument);
        std::optional<Contents> source =
            picture.compressed ? std::optional(picture.compressed.download()) : std::nullopt;
        std::vector<std::string> warnings =
            picture.argument.encodes
                ? saveEncoded(path, picture.resource.download(), picture.argument,
                              source ? &*source : nullptr)
                : saveFile(path, picture.values ? *picture.values : picture.resource.download(),
                           picture.argument);
        tools.report([this, path, warnings] {
          notify(Severity::Note, cat("Saved ", path));
          for (const std::string &warning : warnings)
            notify(Severity::Warning, warning);
        });
      },
      [this](const std::vector<Diagnostic> &errors) { attempt([&] { throw Error(errors); }); });
}

bool StudioModel::useAsInput(const std::string &path) {
  if (!session.b().build)
    return false;
  const Argument *chosen = nullptr;
  for (const Argument &argument : session.b().build->signature().arguments)
    if (argument.kind != ArgumentKind::Parameter && argument.read &&
        (chosen == nullptr || argument.name == preview.selected))
      chosen = &argument;
  if (chosen != nullptr)
    setInput(session.inputs, session.b().build->signature(), *chosen, path);
  return chosen != nullptr;
}

void StudioModel::answerRemains(bool restore) {
  Remains left = std::move(remains.front());
  remains.erase(remains.begin());
  if (restore) {
    std::string onDisk;
    try {
      onDisk = loadSource(left.snapshot.project.kernel).text;
    } catch (const Error &) {
      onDisk.clear();
    }
    start(left.snapshot.project, onDisk);
    TextEditor &editor = session.document.editor;
    editor.replace({{}, editor.buffer().end()}, left.snapshot.text);
    editor.moveTo({});
    session.held = true;
    // It counts as changed until it is saved.
    projectPath_ = left.snapshot.projectPath;
    savedProject_ = {};
    // Other work stays for the next start, since this window can hold only one text.
    remains.clear();
    keepRecoverable();
    recorder_.finish();
  }
  if (!restore || (recovery_ && recovery_->stored()))
    Recovery::discard(left.folder);
}

void StudioModel::swapVariants() {
  if (!session.pinned)
    return;
  Variant other = *std::exchange(session.pinned, session.variant());
  session.choices = other.choices;
  TextEditor &editor = session.document.editor;
  if (other.source.text != session.document.text()) {
    Selection selection = editor.selection();
    editor.replace({{}, editor.buffer().end()}, other.source.text);
    editor.select(selection);
  }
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
