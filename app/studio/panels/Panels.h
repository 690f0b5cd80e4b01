// The parts of the window, one file each. A panel fills the current window, and changes the model only by
// setting its public members or calling it.
#pragma once

#include "app/studio/Ui.h"

namespace texel {

/// The whole window, for one frame.
void drawWindow(Ui &ui);

void drawMenuBar(Ui &ui);
void drawStatusBar(Ui &ui);
void drawNotices(Ui &ui, ImVec2 bottomRight);

void drawFileTabs(Ui &ui, float room);
void drawSource(Ui &ui);
/// The bar, if it is in this pane, for a text or for a diff. The first returns the matches.
std::span<const TextRange> drawFindBar(Ui &ui, Pane pane, TextEditor &editor);
void drawFindBar(Ui &ui, Pane pane, DiffView &view);
/// The fix of the cursor's line, else the first; none if there is none.
std::optional<Fix> nearestFix(const Ui &ui);
/// True if it took the key.
bool handleCompletionKey(Ui &ui, const Keystroke &stroke);
/// The hover and the list of completions.
void drawAssistance(Ui &ui, const CodeEvents &events);
/// The word that a diagnostic points at, if it is in the document.
std::optional<TextRange> rangeOf(Ui &ui, const SourceLocation &location);

/// `pane` is Spirv or Shader.
void drawListing(Ui &ui, Pane pane);
void drawMachineCode(Ui &ui);
void drawStages(Ui &ui);
/// For `--gpu`; it takes the item width.
void drawGpuPicker(Ui &ui, std::string_view name);

void drawPreview(Ui &ui);
void drawCanvas(Ui &ui);
void drawValueTable(Ui &ui, const Picture &picture);
void drawHistogram(const Statistics &statistics, Box box);
void drawPlot(Ui &ui, const Picture &picture, Box box);
/// A cube map's six faces, unfolded.
void drawCross(Ui &ui, const Picture &picture, Box canvas);
/// The values that are black and white.
void drawLegend(const Ui &ui, const PictureLook &look, Box canvas);
/// The values of `texels`, each after its title, in a corner of the canvas.
void drawReadout(Ui &ui, Box canvas,
                 const std::vector<std::pair<std::string, std::vector<std::string>>> &texels);
PictureLook lookOf(const Ui &ui, const Picture &picture);
/// An element's lanes, as the user has asked to see them.
std::vector<std::string> lanesShown(const Ui &ui, const Picture &picture, Dim3 element);
bool isCube(const Picture &picture);
bool showsTable(const Ui &ui);
/// What the two pictures that are compared are called.
std::array<std::string, 2> sideTitles(const Preview::Shown &shown);
/// Keeps the middle of the view where it is.
void zoomPreview(PreviewState &state, float factor);
/// Draws the part of a picture at `placed` that lies within `clip`.
void drawPicture(Ui &ui, PictureDraw picture, Dim3 extent, Box placed, Box clip, ImU32 tint = IM_COL32_WHITE);

void drawInputs(Ui &ui);
void drawChoices(Ui &ui);
void drawWorkarounds(Ui &ui);
/// The controls of one image, which both of the above show.
void drawModeControl(Ui &ui, const Kernel &kernel, const ImageDecision &decision, std::string_view title);
void drawTarget(Ui &ui);

void drawProblems(Ui &ui);
void drawNotes(Ui &ui);
void drawLaunches(Ui &ui);
void drawVariants(Ui &ui);
void drawDiffReport(Ui &ui);
/// The sentences that say what differs between A and B.
void drawExplanations(Ui &ui);
void drawCheck(Ui &ui);
void drawTune(Ui &ui);
void drawDebugger(Ui &ui);

/// A row of a report: a coloured dot, a line number and wrapped text. A click goes to the line.
void locatedRow(Ui &ui, size_t index, ImU32 tint, const SourceLocation &location, std::string_view message);

} // namespace texel
