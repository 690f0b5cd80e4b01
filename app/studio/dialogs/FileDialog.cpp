#include "app/studio/dialogs/Dialogs.h"
#include "compiler/core/support/Files.h"

namespace texel {
namespace {

void enter(FileDialogState &state, const std::string &folder) {
  state.folder = folder;
  state.entries.reset();
  state.problem.clear();
  state.name = state.request.suggestedName;
}

void accept(Ui &ui) {
  FileDialogState &state = ui.files;
  std::string path = resolvePath(state.folder, state.name);
  // With no extensions, it is a folder that is asked for.
  if (isFolder(path) && !(state.request.extensions.empty() && state.name == state.request.suggestedName))
    return enter(state, path);
  bool saving = !state.request.suggestedName.empty();
  if (saving && extensionOf(path).empty() && !state.request.extensions.empty())
    path += cat('.', extensionOf(state.request.suggestedName));
  bool exists = stampOf(path) != FileStamp{};
  if (!saving && !exists) {
    state.problem = cat("There is no file ", path);
  } else if (saving && exists && std::exchange(state.replacing, path) != path) {
    state.problem = cat(fileNameOf(path), " exists. Save again to replace it.");
  } else {
    ui.dialog = Dialog::None;
    state.folder = folderOf(path);
    std::exchange(state.request.chosen, nullptr)(path);
  }
}

/// True if a file was double-clicked.
bool drawEntries(Ui &ui) {
  FileDialogState &state = ui.files;
  if (!state.entries) {
    state.entries.emplace();
    try {
      state.entries = listFolder(state.folder);
    } catch (const Error &error) {
      state.problem = error.diagnostics().front().message;
    }
    std::erase_if(*state.entries, [&](const FolderEntry &entry) {
      bool suits =
          entry.isFolder || std::ranges::count(state.request.extensions, extensionOf(entry.name)) > 0;
      return !state.showAll && (entry.name.starts_with('.') || !suits);
    });
  }
  const std::vector<FolderEntry> &entries = *state.entries;
  ptrdiff_t move = (ui.take(Key::Down) ? 1 : 0) - (ui.take(Key::Up) ? 1 : 0);
  if (move != 0 && !entries.empty()) {
    auto current = std::ranges::find(entries, state.name, &FolderEntry::name);
    ptrdiff_t index = current == entries.end() ? 0
                                               : std::clamp<ptrdiff_t>(current - entries.begin() + move, 0,
                                                                       std::ssize(entries) - 1);
    state.name = entries[index].name;
    ImGui::SetScrollY((static_cast<float>(index) * ImGui::GetTextLineHeightWithSpacing()) -
                      (ImGui::GetWindowHeight() / 2));
  }
  bool opened = false;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entries.size()));
  while (clipper.Step())
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      const FolderEntry &entry = entries[index];
      Box room = remainingBox();
      listRow(index, entry.name == state.name);
      mark(cat("file/", entry.name));
      if (ImGui::IsItemClicked()) {
        state.name = entry.name;
        opened = ImGui::IsMouseDoubleClicked(0);
      }
      drawIcon(entry.isFolder ? Icon::Folder : Icon::File, room.min + ImVec2(px(8), px(8)),
               entry.isFolder ? color::kAccent : color::kDim);
      drawText(room.min + ImVec2(px(24), 0), elided(entry.name, room.size().x - px(24)), color::kText);
    }
  return opened;
}

} // namespace

void drawFileDialog(Ui &ui) {
  FileDialogState &state = ui.files;
  std::string shownName = state.name;
  heading(state.request.title);
  if (iconButton(Icon::Up, "parent folder", "The folder above   Alt+Up") || ui.take(Key::Up, {.alt = true}))
    enter(state, resolvePath(state.folder, ".."));
  ImGui::SameLine();
  label(elided(state.folder, ImGui::GetContentRegionAvail().x - px(100)));
  ImGui::SameLine(ImGui::GetWindowWidth() - px(16) - px(26) - widthOf("All files"));
  if (checkbox("All files", state.showAll)) {
    state.showAll = !state.showAll;
    state.entries.reset();
  }
  ImGui::PushStyleColor(ImGuiCol_ChildBg, color::kPane);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(10), px(8)));
  beginPaddedChild("entries", {0, -2 * ImGui::GetFrameHeightWithSpacing()});
  bool accepted = drawEntries(ui);
  ImGui::EndChild();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();

  // An active text box keeps its own copy, so it sits out the frame in which the name is set for it.
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (state.name != shownName) {
    ImGui::Dummy({1, ImGui::GetFrameHeight()});
  } else {
    if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown())
      ImGui::SetKeyboardFocusHere();
    textBox("file name", state.name, "A name or a path", ImGuiInputTextFlags_AutoSelectAll);
  }
  label(elided(state.problem, ImGui::GetContentRegionAvail().x - px(150)), color::kWarning);
  ImGui::SameLine();
  std::optional<size_t> answer = dialogButtons(ui, {"Cancel", state.request.verb});
  if (answer == 0U)
    ui.dialog = Dialog::None;
  else if (answer || accepted)
    accept(ui);
}

} // namespace texel
