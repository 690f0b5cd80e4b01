// The part of StudioModel that opens, parks and restores files.
#include "app/model/live/StudioModel.h"

#include "app/model/stored/FileIdentity.h"
#include "app/model/stored/Folder.h"
#include "compiler/core/support/Files.h"

#include <llvm/Support/JSON.h>

namespace texel {
namespace {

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

bool isSamePath(const std::string &a, const std::string &b) {
  return !a.empty() && (a == b || isSameFile(a, b));
}

} // namespace

bool StudioModel::modified(size_t tab) const {
  const Tab &asked = tabs_[tab];
  return documentOf(tab).modified() ||
         (tab == active_ ? projectModified()
                         : !asked.projectPath.empty() && asked.project != asked.savedProject);
}

void StudioModel::park() {
  keepRecoverable();
  recorder_.finish();
  if (tab().recovery)
    tab().recovery->setRunning(false);
  tab().project = session.project();
  tab().held = session.held;
  tab().document = std::move(session.document);
}

void StudioModel::resume() {
  session.resume(tab().project, std::move(tab().document));
  session.held = tab().held;
  forgetResults();
}

void StudioModel::switchTo(size_t tab) {
  if (tab == active_)
    return;
  park();
  active_ = tab;
  resume();
}

/// An example or a new text that nobody has touched.
bool StudioModel::isDisposable() const {
  const Document &document = session.document;
  return !document.hasFile() && !document.isBinary() && !document.modified() && projectPath().empty() &&
         session.kept.empty();
}

void StudioModel::addTab(const OpenedFile &file) {
  if (tabs_.empty() || !isDisposable()) {
    if (!tabs_.empty())
      park();
    active_ = tabs_.size();
    tabs_.emplace_back();
  }
  tab() = {.id = ++lastTabId_, .recovery = tab().recovery};
  session.open(file.project, file.source.text);
  forgetResults();
  if (file.isProject)
    adoptProject(file.path);
  try {
    if (!tab().recovery)
      tab().recovery = std::make_shared<Recovery>(recoveryRoot());
  } catch (const Error &error) {
    notices.post(Severity::Warning,
                 cat("Unsaved text will not survive a crash: ", error.diagnostics().front().message),
                 Cause::Recovery);
  }
}

void StudioModel::openFirst(const OpenedFile &first, bool wasAsked) {
  std::optional<size_t> active;
  std::optional<OpenTab> again;
  auto placeCursor = [&](const OpenTab &left) {
    session.document.editor.moveTo({left.line, left.byte});
    tab().top = left.top;
  };
  for (const OpenTab &left : settings.tabs) {
    try {
      OpenedFile file = openFile(left.project);
      file.isProject = left.isUsers;
      file.project.kernel = absolutePath(file.project.kernel);
      if (wasAsked && (isSamePath(file.project.kernel, first.project.kernel) ||
                       file.project.kernel.starts_with(kExamplePrefix))) {
        again = isSamePath(file.project.kernel, first.project.kernel) ? left : again;
        continue;
      }
      addTab(file);
      placeCursor(left);
      active = left.active ? active_ : active.value_or(0);
    } catch (const Error &error) {
      const Diagnostic &why = error.diagnostics().front();
      notices.post(Severity::Warning, cat("A tab was not reopened: ", why.location.file,
                                          why.location.file.empty() ? "" : ": ", why.message));
    }
  }
  if (active && !wasAsked)
    return switchTo(*active);
  addTab(first);
  if (again)
    placeCursor(*again);
  if (first.isProject || session.document.hasFile())
    settings.addRecent(absolutePath(first.path));
}

void StudioModel::storeTabs() {
  std::string folder = userFolder("XDG_STATE_HOME", ".local/state") + "/tabs";
  settings.tabs.clear();
  for (size_t index = 0; index < tabs_.size(); ++index) {
    const Tab &each = tabs_[index];
    Project project = index == active_ ? session.project() : each.project;
    TextPosition cursor = documentOf(index).editor.cursor();
    bool isUsers = !each.projectPath.empty();
    // JSON could hold only a damaged form of any other name.
    if (project.kernel.empty() || !llvm::json::isUTF8(project.kernel + each.projectPath))
      continue;
    std::string path = isUsers ? each.projectPath : cat(folder, '/', index, kProjectExtension);
    if (isUsers || notices.attempt(Cause::Save, [&] {
          makeFolders(folder);
          saveProject(project, path);
        }))
      settings.tabs.push_back({path, isUsers, index == active_, static_cast<uint32_t>(cursor.line),
                               static_cast<uint32_t>(cursor.byte), static_cast<uint32_t>(each.top)});
  }
}

bool StudioModel::open(const std::string &path) {
  std::string whole = absolutePath(path);
  if (isInputFile(path)) {
    useAsInput(whole);
    return false;
  }
  return notices.attempt(Cause::Open, [&] {
    for (size_t index = 0; index < tabs_.size(); ++index)
      if (isSamePath(documentOf(index).path(), whole) || isSamePath(tabs_[index].projectPath, whole))
        return switchTo(index);
    addTab(openFile(whole));
    if (!path.starts_with(kExamplePrefix))
      settings.addRecent(whole);
  });
}

void StudioModel::openNew() { addTab({.source = {"", std::string(kNewKernel)}}); }

void StudioModel::closeTab() {
  recorder_.finish();
  if (tab().recovery)
    tab().recovery->discard();
  tabs_.erase(tabs_.begin() + static_cast<ptrdiff_t>(active_));
  if (tabs_.empty())
    return openNew();
  active_ = std::min(active_, tabs_.size() - 1);
  resume();
}

void StudioModel::answerRemains(bool restore) {
  Remains left = std::move(remains.front());
  remains.erase(remains.begin());
  if (restore) {
    OpenedFile file{left.snapshot.project};
    try {
      file.source = loadSource(file.project.kernel);
    } catch (const Error &) {
      file.source = {};
    }
    // It takes the place of its file's tab.
    for (size_t index = 0; index < tabs_.size(); ++index)
      if (isSamePath(documentOf(index).path(), file.project.kernel) && !modified(index)) {
        switchTo(index);
        closeTab();
        break;
      }
    addTab(file);
    TextEditor &editor = session.document.editor;
    editor.replace({{}, editor.buffer().end()}, left.snapshot.text);
    editor.moveTo({});
    session.held = true;
    // It counts as changed until it is saved.
    tab().projectPath = left.snapshot.projectPath;
    keepRecoverable();
    recorder_.finish();
  }
  if (!restore || (tab().recovery && tab().recovery->stored()))
    Recovery::discard(left.folder);
}

} // namespace texel
