#include "app/studio/dialogs/Dialogs.h"

namespace texel {
namespace {

void askAboutUnsaved(Ui &ui) {
  const Document &document = ui.work.session.document;
  std::string project = fileNameOf(ui.work.projectPath());
  heading(cat("Save the changes to ", document.modified() ? document.title() : project, '?'));
  paragraph(cat(document.modified() && ui.work.projectModified() ? cat(project, " has changes too. ") : "",
                "They are lost if you do not."),
            color::kDim);
  std::optional<size_t> answer = dialogButtons(ui, {"Cancel", "Discard", "Save"});
  if (ui.take(static_cast<Key>('D'), {.control = true}))
    answer = 1;
  if (!answer)
    return;
  ui.dialog = Dialog::None;
  std::function<void()> pending = std::move(ui.pending);
  if (answer == 1U)
    pending();
  else if (answer == 2U)
    ui.save(false, pending);
}

void offerRemains(Ui &ui) {
  const Snapshot &left = ui.work.remains.front().snapshot;
  heading("Restore unsaved work?");
  paragraph(cat("Texel ended without saving ",
                !left.projectPath.empty()     ? left.projectPath
                : left.project.kernel.empty() ? "a new text"
                                              : left.project.kernel,
                ". It will not run until you ask."),
            color::kDim);
  std::optional<size_t> answer = dialogButtons(ui, {"Later", "Discard", "Restore"});
  if (ui.take(static_cast<Key>('D'), {.control = true}))
    answer = 1;
  if (answer == 0U || ui.take(Key::Escape))
    ui.work.remains.clear();
  else if (answer)
    ui.work.answerRemains(answer == 2U);
}

void drawShade() {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, color::rgb(0x07080A, 140));
  ImGui::Begin("shade", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs);
  ImGui::End();
  ImGui::PopStyleColor();
}

ImVec2 sizeOf(Dialog dialog) {
  switch (dialog) {
  case Dialog::File:
    return {px(640), px(460)};
  case Dialog::Gallery:
    return {px(1060), px(672)};
  case Dialog::Palette:
    return {px(520), 0};
  default:
    return {px(440), 0};
  }
}

} // namespace

std::optional<size_t> dialogButtons(Ui &ui, const std::vector<std::string_view> &titles) {
  float width = 0;
  for (std::string_view title : titles)
    width += buttonWidth(title) + ImGui::GetStyle().ItemSpacing.x;
  ImGui::Dummy({std::max(ImGui::GetContentRegionAvail().x - width, 0.0F), 1});
  std::optional<size_t> pressed = ui.take(Key::Enter) ? std::optional(titles.size() - 1) : std::nullopt;
  for (size_t index = 0; index < titles.size(); ++index) {
    ImGui::SameLine();
    if (button(titles[index], index + 1 == titles.size() ? Emphasis::On : Emphasis::Normal,
               titles[index] == "Discard" ? "Ctrl+D" : ""))
      pressed = index;
  }
  return pressed;
}

void drawDialogs(Ui &ui) {
  ui.work.gallery.update(ui.dialog == Dialog::Gallery);
  Dialog dialog = ui.dialog;
  if (dialog == Dialog::None && ui.work.remains.empty())
    return;
  drawShade();
  std::string name = cat("dialog ", static_cast<int>(dialog));
  if (!ImGui::IsPopupOpen(name.c_str()))
    ImGui::OpenPopup(name.c_str());
  ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImVec2 size = sizeOf(dialog);
  ImGui::SetNextWindowSize({std::min(size.x, screen.x - px(48)), std::min(size.y, screen.y - px(48))});
  bool high = dialog == Dialog::Palette;
  ImGui::SetNextWindowPos({screen.x / 2, high ? px(56) : screen.y / 2}, ImGuiCond_Always,
                          {0.5F, high ? 0 : 0.5F});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(16), px(14)));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(8));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(8), px(8)));
  if (ImGui::BeginPopupModal(name.c_str(), nullptr,
                             ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                 ImGuiWindowFlags_NoNav)) {
    mark("dialog", {ImGui::GetWindowPos(), ImGui::GetWindowPos() + ImGui::GetWindowSize()});
    bool outside = !ImGui::IsWindowAppearing() && ImGui::IsMouseClicked(0) &&
                   !ImGui::IsMouseHoveringRect(ImGui::GetWindowPos(),
                                               ImGui::GetWindowPos() + ImGui::GetWindowSize(), false);
    if (dialog == Dialog::None)
      offerRemains(ui);
    else if (ui.take(Key::Escape) || (outside && (high || dialog == Dialog::Gallery)))
      ui.dialog = Dialog::None;
    else if (dialog == Dialog::File)
      drawFileDialog(ui);
    else if (dialog == Dialog::Gallery)
      drawGallery(ui);
    else if (dialog == Dialog::Palette)
      drawPalette(ui);
    else
      askAboutUnsaved(ui);
    if (ui.dialog != dialog || (dialog == Dialog::None && ui.work.remains.empty()))
      ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar(4);
}

} // namespace texel
