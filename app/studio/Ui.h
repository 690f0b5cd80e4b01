// What the panels share: the model, and how it is being looked at.
#pragma once

#include "app/model/live/StudioModel.h"
#include "app/model/stored/Folder.h"
#include "app/studio/widgets/DiffView.h"
#include "viewer/display/Display.h"

namespace texel {

enum class Pane : uint8_t { Source, Spirv, Shader, Preview, Inspector, Reports };
enum class CodeTab : uint8_t { Code, Machine, Lowering };
enum class InspectorTab : uint8_t { Inputs, Choices, Target };
enum class ReportTab : uint8_t { Problems, Notes, Launches, Diff, Variants, Check, Tune, Debug };
enum class CompareMode : uint8_t { B, A, SideBySide, Wipe, Difference };

enum class FindBox : uint8_t { Find, Replace };

/// There is one bar, in one pane at a time.
struct FindState {
  std::optional<Pane> pane;
  bool replacing = false;
  /// A request to go to the next match (false) or the previous.
  std::optional<bool> stepsBackward;
  /// The box that is about to get the keyboard.
  std::optional<FindBox> focusBox;
  Query query;
  std::string replacement;
  /// Of this query in this revision.
  std::vector<TextRange> matches;
  std::pair<Query, uint64_t> matched;
};

struct SourceState {
  CodeView view;
  /// Whether a plain click on a value probes it.
  bool probing = false;
  /// Whether the hover of the word at the cursor is up.
  bool explaining = false;
  std::optional<TextPosition> linked;
};

/// SPIR-V, the language beside it, or machine code.
struct ListingState {
  TextEditor editor;
  CodeView view;
  DiffView diff;
  /// What the editor holds.
  std::shared_ptr<const Listing> listing;
  /// Its kernel and its language; the view starts afresh when they change.
  std::string subject;
  bool folded = true;
  TextPosition linked;
  uint64_t linkSerial = 0;
};

struct StagesState {
  /// The pass whose work is shown.
  std::string pass;
  /// What the rest was made from; `a` is null unless the variants are compared.
  std::shared_ptr<const Build> a;
  std::shared_ptr<const Build> b;
  /// The passes that change the IR, and for each whether A's then differs from B's.
  std::vector<std::pair<std::string, bool>> passes;
  std::vector<std::string> source;
  std::shared_ptr<const CodeComparison> comparison;
  DiffView view;
};

/// What the code panes share.
struct CodeState {
  /// The name of the kernel that they show.
  std::string kernel;
  /// Whether there is one pane in place of two, and which then is shown.
  bool single = false;
  Pane side = Pane::Spirv;
  /// For GLSL, whether the first pane has the kernel that it becomes, and not the SPIR-V.
  bool imported = true;
  /// A request to go to the next change (true) or the previous; and to the next kernel.
  std::optional<bool> stepsForward;
  bool stepsKernel = false;
  float sentencesHeight = 0;
  /// What `kernel` last followed.
  uint64_t linkSerial = 0;
  std::shared_ptr<const BuildDiff> diff;
};

struct PreviewState {
  Channels channels = Channels::Rgba;
  /// In stops.
  double exposure = 0;
  /// Whether black and white follow the smallest and the largest value.
  bool fitRange = false;
  /// Unset, it is on for sRGB formats.
  std::optional<bool> srgbCurve;
  bool histogram = false;
  /// Of one row: the one that the pointer was last on, as a share of the height.
  bool plot = false;
  ImVec2 plotted{0.5F, 0.5F};
  /// Whether values from 0 to 1 are written as 0 to 255.
  bool asBytes = false;
  /// Whether a cube map shows all its faces.
  bool cross = false;
  /// Unset, it is on for buffers with one dimension or few elements.
  std::optional<bool> table;
  CompareMode compare = CompareMode::Wipe;
  float wipe = 0.5F;
  /// Pixels to a texel; unset, the picture fits.
  std::optional<float> zoom;
  float fittedZoom = 1;
  /// The point in the middle, as shares of the picture's width and height.
  ImVec2 center{0.5F, 0.5F};
  /// What is said of the texel under the pointer.
  std::string readout;
};

struct FileRequest {
  std::string title;
  /// The button's text.
  std::string verb;
  /// With a name, the file may be new. It gets that name's extension if it has none.
  std::string suggestedName;
  std::vector<std::string_view> extensions;
  std::function<void(const std::string &path)> chosen;
};

struct FileDialogState {
  FileRequest request;
  std::string folder;
  std::string name;
  std::optional<std::vector<FolderEntry>> entries;
  std::string problem;
  /// The file that the user has been told exists.
  std::string replacing;
  bool showAll = false;
};

enum class PaletteUse : uint8_t { Command, Line, Rename };

enum class Dialog : uint8_t { None, File, Gallery, Palette, Unsaved };

struct Ui {
  StudioModel &work;
  Window &window;
  /// These three are of the current frame. A key that has been acted on is removed.
  FrameInput input;
  Pictures pictures;
  std::vector<Diagnostic> problems;

  Pane focus = Pane::Source;
  /// Whether `focus` was moved by a key, so that Dear ImGui's has to follow.
  bool focusMoved = true;
  bool maximized = false;
  CodeTab codeTab = CodeTab::Code;
  InspectorTab inspectorTab = InspectorTab::Inputs;
  ReportTab reportTab = work.session.pinned ? ReportTab::Diff : ReportTab::Problems;
  /// Whether the code is shown as a diff while a variant is pinned.
  bool showDiff = true;
  bool showOpcodes = false;

  /// The source line whose counterparts are lit, from 1; the pane that chose it; and a count of choices.
  uint32_t linkedLine = 0;
  Pane linkOrigin = Pane::Source;
  uint64_t linkSerial = 0;

  /// The one that the panes last showed.
  uint64_t tabId = 0;
  FindState find;
  SourceState source;
  ListingState imported;
  ListingState spirv;
  ListingState shader;
  ListingState machine;
  CodeState code;
  StagesState stages;
  PreviewState preview;

  Dialog dialog = Dialog::None;
  FileDialogState files;
  std::string paletteText;
  PaletteUse paletteUse = PaletteUse::Command;
  /// The palette's or the gallery's highlighted entry.
  size_t highlighted = 0;
  /// What the question about unsaved work holds up.
  std::function<void()> pending;
  bool quit = false;

  TextEditor &editor() { return work.session.document.editor; }
  /// Null until the text has compiled.
  const Build *build() const { return work.session.b().build.get(); }
  bool comparesCode() const { return showDiff && work.session.diff(); }
  bool showsImported() const {
    return code.imported && codeTab == CodeTab::Code && build() != nullptr && !build()->imported.empty() &&
           !comparesCode();
  }
  bool focusesCode() const { return focus == Pane::Spirv || focus == Pane::Shader; }
  /// Whether plain keys go to this pane, and not to a text box, a menu or a dialog.
  bool hasKeyboard(Pane pane) const;
  /// Whether the key was pressed; it then counts as handled.
  bool take(Key key, Modifiers modifiers = {});
  void focusOn(Pane pane);
  void link(uint32_t line, Pane origin);
  /// Puts the cursor there.
  void goTo(const SourceLocation &location);
  void chooseFile(FileRequest request);
  /// Calls `action` now, or once the user has dealt with unsaved work.
  void afterSaving(std::function<void()> action);
  /// Deals with the unsaved work of each tab from `first` on, and then quits with the tab that was `active`.
  void quitAfterSaving(size_t first = 0, std::optional<size_t> active = std::nullopt);
  /// Asks for a name if there is none, or if `rename`; then calls `done`.
  void save(bool rename, const std::function<void()> &done = {});
  /// A new text, if `path` is empty.
  void open(const std::string &path);
  /// Starts the views afresh if another tab has become the active one.
  void followTab();
  void applyFix(const Fix &fix);
  void probe(std::optional<Probe> value);
  void trace(Dim3 element);
  /// Goes to a step of the trace, and shows its line.
  void goToStep(ptrdiff_t step);
};

bool anyPopupOpen();

} // namespace texel
