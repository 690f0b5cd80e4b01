// The studio's controls. Text from the user or a file is drawn as it is, never read as a label or a format.
#pragma once

#include "app/studio/widgets/Icons.h"
#include "app/studio/widgets/Theme.h"

namespace texel {

struct Box {
  ImVec2 min;
  ImVec2 max;
  ImVec2 size() const { return max - min; }
  ImVec2 center() const { return (min + max) * 0.5F; }
};

Box lastItemBox();
/// What is left of the current window.
Box remainingBox();

/// How long the pointer must rest before a tooltip shows.
constexpr double kRestSeconds = 0.35;
/// Call it at the start of each frame.
void beginWidgets(const FrameInput &input);
bool pointerRests();

/// Where each named control was drawn in this frame, for scripts that drive the window.
const std::map<std::string, Box> &landmarks();
void mark(std::string_view name, Box box = lastItemBox());

float widthOf(std::string_view text);
/// The first line, cut to a width with an ellipsis.
std::string elided(std::string_view text, float width);
/// With about three significant digits, and its unit.
std::string formatTime(double milliseconds);
std::string formatNumber(double number, int digits = 4);

void drawText(ImVec2 at, std::string_view text, ImU32 tint);
void text(std::string_view text, ImU32 tint = color::kText);
/// On the baseline of the controls beside it.
void label(std::string_view text, ImU32 tint = color::kDim);
void paragraph(std::string_view text, ImU32 tint = color::kText);
void heading(std::string_view text);
/// Says, in the middle of the window, why it is empty.
void placeholder(std::string_view text);
void showErrors(const std::vector<Diagnostic> &errors);
/// For the last item, also if that is disabled.
void tooltip(std::string_view text);
/// A rounded label; returns its box.
Box drawBadge(ImVec2 at, std::string_view text, ImU32 tint);

enum class Emphasis : uint8_t { Quiet, Normal, On };

float buttonWidth(std::string_view title);
bool button(std::string_view title, Emphasis emphasis = Emphasis::Normal, std::string_view help = "",
            bool enabled = true);
bool iconButton(Icon icon, std::string_view name, std::string_view help, bool on = false,
                bool enabled = true);
bool checkbox(std::string_view title, bool value, std::string_view help = "");
/// A full-width row of a list, for the caller to draw on.
bool listRow(size_t index, bool selected, float height = 0);
void progressBar(float share, float width);

struct Option {
  std::string title;
  std::string help;
  /// Why it cannot be chosen; it is then greyed.
  std::string illegal;
};
std::vector<Option> optionsOf(Spellings names);

/// These two take the item width, and return the option that was just chosen.
std::optional<size_t> segmented(std::string_view name, const std::vector<Option> &options, size_t current);
std::optional<size_t> picker(std::string_view name, std::string_view shown,
                             const std::function<std::vector<Option>()> &options);

/// `value` changes with each key. True on Enter.
bool textBox(std::string_view name, std::string &value, std::string_view hint, ImGuiInputTextFlags flags = 0);
/// Returns the new text once it has been edited and left.
std::optional<std::string> field(std::string_view name, const std::string &value, std::string_view hint);
/// With no range, it is dragged without limits. Ctrl+click types a value.
bool slider(std::string_view name, double &value, std::optional<std::array<double, 2>> range, bool whole,
            std::string_view prefix = "");

/// Draws a name, and leaves the rest of the row to the next control.
void property(std::string_view name, std::string_view help = "", ImU32 tint = color::kDim);

/// The bar at the top of a pane. Its items go on one line.
float stripHeight();
void beginStrip(ImU32 fill = color::kChrome);
void endStrip();
/// Leaves room for items this wide at the strip's right end.
void alignRight(float width);
bool tab(std::string_view title, bool selected, bool focused, std::string_view count = "",
         ImU32 countTint = color::kDim);

} // namespace texel
