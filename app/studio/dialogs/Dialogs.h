// What covers the window until it is answered, one at a time.
#pragma once

#include "app/studio/Ui.h"

namespace texel {

void drawDialogs(Ui &ui);

/// Each fills the open dialog, and closes it by setting `Ui::dialog`.
void drawFileDialog(Ui &ui);
void drawGallery(Ui &ui);
void drawPalette(Ui &ui);

/// Puts buttons at the right of the dialog's last row, and returns the one that was pressed. Enter presses
/// the last.
std::optional<size_t> dialogButtons(Ui &ui, const std::vector<std::string_view> &titles);

} // namespace texel
