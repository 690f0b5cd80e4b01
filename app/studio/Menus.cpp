// The table of actions.
#include "app/studio/Actions.h"

#include "app/model/live/Controls.h"
#include "app/studio/panels/Panels.h"
#include "viewer/image/Load.h"
#include "viewer/image/Save.h"

namespace texel {
namespace {

bool isBuilt(const Ui &ui) { return ui.build() != nullptr; }
bool compiles(const Ui &ui) { return isBuilt(ui) && ui.work.session.b().buildErrors.empty(); }
bool hasPicture(const Ui &ui) { return ui.work.preview.shown().b.has_value(); }
bool inConflict(const Ui &ui) { return ui.work.session.document.inConflict(); }
bool isPinned(const Ui &ui) { return ui.work.session.pinned.has_value(); }
bool isAnimated(const Ui &ui) { return ui.work.session.animated(); }
bool isTraced(const Ui &ui) { return ui.work.debugger.current() != nullptr; }

template <class Enum> Enum after(Enum value, Enum last) {
  return value == last ? Enum{} : static_cast<Enum>(static_cast<int>(value) + 1);
}

std::string stemOf(const Ui &ui) {
  std::string title = ui.work.session.document.title();
  return title.substr(0, title.rfind('.'));
}

void saveProjectAs(Ui &ui) {
  const std::string &path = ui.work.projectPath();
  ui.chooseFile({"Save the project",
                 "Save",
                 path.empty() ? cat(stemOf(ui), kProjectExtension) : fileNameOf(path),
                 {kProjectExtension.substr(1)},
                 [&ui](const std::string &chosen) { ui.work.saveProjectAs(chosen); }});
}

void savePicture(Ui &ui) {
  const Preview::Shown &shown = ui.work.preview.shown();
  CompareMode mode = isPinned(ui) ? ui.preview.compare : CompareMode::B;
  Picture picture = mode == CompareMode::A && shown.a ? *shown.a : *shown.b;
  if (mode == CompareMode::Difference && shown.difference) {
    picture = *shown.difference;
    picture.argument = argumentFor("difference", picture.layout());
  }
  ui.chooseFile({"Save as PNG, JPEG, EXR, KTX2, DDS or NumPy",
                 "Save",
                 cat(picture.argument.name, usualExtension(picture.argument)),
                 {std::begin(kSavedExtensions), std::end(kSavedExtensions)},
                 [&ui, picture](const std::string &path) { ui.work.exporter.savePicture(picture, path); }});
}

void exportCode(Ui &ui) {
  ui.chooseFile({"Export SPIR-V, GLSL, HLSL, MSL, a header and a program to a folder",
                 "Export",
                 stemOf(ui) + "-export",
                 {},
                 [&ui](const std::string &folder) { ui.work.exporter.exportCode(folder); }});
}

void exportDiff(Ui &ui) {
  ui.chooseFile({"Export the diff report",
                 "Export",
                 stemOf(ui) + "-diff.html",
                 {"html"},
                 [&ui](const std::string &path) { ui.work.exporter.exportDiff(path); }});
}

void chooseOpened(Ui &ui) {
  std::vector<std::string_view> extensions = {"mlir", "comp", "glsl", "spv", kProjectExtension.substr(1)};
  extensions.insert(extensions.end(), std::begin(kLoadedExtensions), std::end(kLoadedExtensions));
  ui.chooseFile({"Open a kernel, a shader, a project or a picture", "Open", "", extensions,
                 [&ui](const std::string &path) { ui.open(path); }});
}

template <bool forward> void stepTab(Ui &ui) {
  ui.work.switchTo((ui.work.activeTab() + (forward ? 1 : ui.work.tabCount() - 1)) % ui.work.tabCount());
}

void copyCommand(Ui &ui) {
  ui.window.setClipboard(ui.work.command());
  bool unsaved = ui.work.session.document.modified() || ui.work.session.document.path().empty();
  ui.work.notices.post(Severity::Note, cat("Copied the command",
                                           unsaved ? ". Save first: it runs the file, not your edits." : ""));
}

constexpr Action kFile[] = {
    {"New", "Ctrl+N", [](Ui &ui) { ui.open(""); }},
    {"Open…", "Ctrl+O", chooseOpened},
    {"Examples…", "Ctrl+E", [](Ui &ui) { ui.dialog = Dialog::Gallery; }},
    {},
    {"Next tab", "Ctrl+Tab Ctrl+PageDown", stepTab<true>},
    {"Previous tab", "Ctrl+Shift+Tab Ctrl+PageUp", stepTab<false>},
    {"Close the tab", "Ctrl+W", [](Ui &ui) { ui.afterSaving([&ui] { ui.work.closeTab(); }); }},
    {},
    {"Save", "Ctrl+S", [](Ui &ui) { ui.save(false); }},
    {"Save as…", "Ctrl+Shift+S", [](Ui &ui) { ui.save(true); }},
    {"Save project…", "Ctrl+Alt+S", saveProjectAs},
    {"Save picture…", "Ctrl+Shift+E", savePicture, Scope::Anywhere, hasPicture},
    {"Export code…", "Ctrl+Alt+E", exportCode, Scope::Anywhere, compiles},
    {"Export the diff report…", "Ctrl+Alt+D", exportDiff, Scope::Anywhere,
     [](const Ui &ui) { return compiles(ui) && isPinned(ui); }},
    {"Copy as command", "Ctrl+Shift+C", copyCommand, Scope::Anywhere, isBuilt},
    {},
    {"Load the changed file", "Ctrl+Shift+L", [](Ui &ui) { ui.work.session.document.resolveConflict(true); },
     Scope::Anywhere, inConflict},
    {"Keep my edits", "Ctrl+Shift+K", [](Ui &ui) { ui.work.session.document.resolveConflict(false); },
     Scope::Anywhere, inConflict},
    {},
    {"Quit", "Ctrl+Q", [](Ui &ui) { ui.quitAfterSaving(); }},
};

TextEditor &focusedEditor(Ui &ui) {
  return ui.focus == Pane::Spirv    ? (ui.codeTab == CodeTab::Machine ? ui.machine
                                       : ui.showsImported()           ? ui.imported
                                                                      : ui.spirv)
                                          .editor
         : ui.focus == Pane::Shader ? ui.shader.editor
                                    : ui.editor();
}

/// With no selection, the cursor's line.
void copy(Ui &ui) {
  TextEditor &editor = focusedEditor(ui);
  bool none = editor.selection().range().empty();
  ui.window.setClipboard(none ? editor.buffer().line(editor.cursor().line) + '\n' : editor.selectedText());
}

void cut(Ui &ui) {
  if (ui.editor().selection().range().empty())
    ui.editor().selectLines();
  ui.window.setClipboard(ui.editor().selectedText());
  ui.editor().insert("");
}

void startFinding(Ui &ui, bool replacing) {
  ui.focus = ui.focusesCode() && !replacing ? ui.focus : Pane::Source;
  TextRange range = focusedEditor(ui).selection().range();
  if (!range.empty() && range.begin.line == range.end.line)
    ui.find.query.text = focusedEditor(ui).selectedText();
  ui.find.pane = ui.focus;
  ui.find.replacing = replacing;
  ui.find.focusBox = FindBox::Find;
}

void nextProblem(Ui &ui) {
  TextPosition cursor = ui.editor().cursor();
  const Diagnostic *next = nullptr;
  auto rank = [&](const Diagnostic &problem) {
    TextPosition at{problem.location.line - 1, std::max(problem.location.column, 1U) - 1};
    return std::pair(at <= cursor, at);
  };
  for (const Diagnostic &problem : ui.problems)
    if (problem.location.line > 0 && (next == nullptr || rank(problem) < rank(*next)))
      next = &problem;
  if (next != nullptr)
    ui.goTo(next->location);
  ui.reportTab = ReportTab::Problems;
}

void showPalette(Ui &ui, PaletteUse use) {
  ui.paletteText.clear();
  ui.paletteUse = use;
  ui.highlighted = 0;
  ui.dialog = Dialog::Palette;
}

void startRenaming(Ui &ui) {
  TextPosition cursor = ui.editor().cursor();
  const std::string &line = ui.editor().buffer().line(cursor.line);
  showPalette(ui, PaletteUse::Rename);
  for (const Token &token : tokenize(line, ui.work.session.document.syntax()))
    if (token.begin <= cursor.byte && cursor.byte <= token.end && token.kind != TokenKind::Punctuation)
      ui.paletteText = line.substr(token.begin, token.end - token.begin);
}

bool isMlir(const Ui &ui) { return ui.work.session.document.syntax() == Syntax::Mlir; }

constexpr Action kEdit[] = {
    {"Undo", "Ctrl+Z", [](Ui &ui) { ui.editor().undo(); }, Scope::Source},
    {"Redo", "Ctrl+Shift+Z Ctrl+Y", [](Ui &ui) { ui.editor().redo(); }, Scope::Source},
    {},
    {"Cut", "Ctrl+X Shift+Delete", cut, Scope::Source},
    {"Copy", "Ctrl+C Ctrl+Insert", copy, Scope::AnyCode},
    {"Paste", "Ctrl+V Shift+Insert", [](Ui &ui) { ui.editor().insert(ui.window.clipboard()); },
     Scope::Source},
    {"Select all", "Ctrl+A", [](Ui &ui) { focusedEditor(ui).selectAll(); }, Scope::AnyCode},
    {},
    {"Find", "Ctrl+F", [](Ui &ui) { startFinding(ui, false); }},
    {"Replace", "Ctrl+H", [](Ui &ui) { startFinding(ui, true); }},
    {"Find next", "F3", [](Ui &ui) { ui.find.stepsBackward = false; }},
    {"Find previous", "Shift+F3", [](Ui &ui) { ui.find.stepsBackward = true; }},
    {"Go to line…", "Ctrl+G", [](Ui &ui) { showPalette(ui, PaletteUse::Line); }},
    {"Next problem", "F8", nextProblem},
    {},
    {"Fix the problem", "Ctrl+.", [](Ui &ui) { ui.applyFix(*nearestFix(ui)); }, Scope::Anywhere,
     [](const Ui &ui) { return nearestFix(ui).has_value(); }},
    {"Expand the expression", "Ctrl+Enter",
     [](Ui &ui) {
       ui.work.assistant.dismiss();
       ui.work.rewriter.expand();
     },
     Scope::Source, isMlir},
    {"Rename…", "Shift+F6", startRenaming, Scope::Source},
    {"Format", "Ctrl+Shift+I", [](Ui &ui) { ui.work.rewriter.format(); }, Scope::Source, isMlir},
    {},
    {"Toggle comment", "Ctrl+/ Ctrl+Shift+7", [](Ui &ui) { ui.editor().toggleComment(); }, Scope::Source},
    {"Duplicate lines", "Ctrl+D", [](Ui &ui) { ui.editor().duplicateLines(); }, Scope::Source},
    {"Move lines up", "Alt+Up", [](Ui &ui) { ui.editor().shiftLines(false); }, Scope::Source},
    {"Move lines down", "Alt+Down", [](Ui &ui) { ui.editor().shiftLines(true); }, Scope::Source},
    {"Complete", "Ctrl+Space", [](Ui &ui) { ui.work.assistant.requestCompletions(ui.work.session.document); },
     Scope::Source},
    {"Explain the word at the cursor", "Ctrl+I", [](Ui &ui) { ui.source.explaining = true; }, Scope::Source},
};

template <CodeTab tab> void showCode(Ui &ui) {
  ui.codeTab = tab;
  ui.focusOn(Pane::Spirv);
}
template <InspectorTab tab> void showInspector(Ui &ui) {
  ui.inspectorTab = tab;
  ui.focusOn(Pane::Inspector);
}
template <ReportTab tab> void showReport(Ui &ui) {
  ui.reportTab = tab;
  ui.focusOn(Pane::Reports);
}

void zoomInterface(Ui &ui, double step) {
  double &zoom = ui.work.settings.zoom;
  zoom = std::clamp(zoom + step, Settings::kMinZoom, Settings::kMaxZoom);
}

void nextLanguage(Ui &ui) {
  std::vector<Language> languages = shaderLanguages();
  Language &language = ui.work.settings.language;
  auto next = std::ranges::upper_bound(languages, language);
  // With one pane for all, the first press turns from the SPIR-V to the language that it had.
  if (!ui.code.single || (ui.codeTab == CodeTab::Code && ui.code.side == Pane::Shader))
    language = next == languages.end() ? languages.front() : *next;
  ui.codeTab = CodeTab::Code;
  ui.code.side = Pane::Shader;
  if (ui.code.single && ui.focusesCode())
    ui.focusOn(Pane::Shader);
}

void fillWithCode(Ui &ui) {
  ui.maximized = !(ui.maximized && ui.focusesCode());
  ui.focusOn(ui.code.side);
}

bool showsChanges(const Ui &ui) { return ui.comparesCode() || ui.codeTab == CodeTab::Lowering; }

constexpr Action kView[] = {
    {"All commands…", "F1 Ctrl+Shift+P", [](Ui &ui) { showPalette(ui, PaletteUse::Command); }},
    {},
    {"Source", "Ctrl+1", [](Ui &ui) { ui.focusOn(Pane::Source); }},
    {"Generated code", "Ctrl+2", showCode<CodeTab::Code>},
    {"Lowering, step by step", "Ctrl+3", showCode<CodeTab::Lowering>},
    {"Preview", "Ctrl+4", [](Ui &ui) { ui.focusOn(Pane::Preview); }},
    {"Inputs", "Ctrl+5", showInspector<InspectorTab::Inputs>},
    {"Choices", "Ctrl+6", showInspector<InspectorTab::Choices>},
    {"Target", "Ctrl+7", showInspector<InspectorTab::Target>},
    {"Machine code", "Ctrl+8", showCode<CodeTab::Machine>},
    {"Problems", "Alt+1", showReport<ReportTab::Problems>},
    {"Notes", "Alt+2", showReport<ReportTab::Notes>},
    {"Launches", "Alt+3", showReport<ReportTab::Launches>},
    {"Diff report", "Alt+4", showReport<ReportTab::Diff>},
    {"Check report", "Alt+5", showReport<ReportTab::Check>},
    {"Tune report", "Alt+6", showReport<ReportTab::Tune>},
    {"Debugger", "Alt+7", showReport<ReportTab::Debug>},
    {"Variants", "Alt+8", showReport<ReportTab::Variants>},
    {},
    {"Next pane", "F6", [](Ui &ui) { ui.focusOn(after(ui.focus, Pane::Reports)); }},
    {"Maximise the pane", "Ctrl+M", [](Ui &ui) { ui.maximized = !ui.maximized; }},
    {"Wrap long lines", "Alt+Z", [](Ui &ui) { ui.work.settings.wrapLines = !ui.work.settings.wrapLines; },
     Scope::Anywhere, nullptr, [](const Ui &ui) { return ui.work.settings.wrapLines; }},
    {"Light theme", "Ctrl+Alt+L", [](Ui &ui) { ui.work.settings.lightTheme = !ui.work.settings.lightTheme; },
     Scope::Anywhere, nullptr, [](const Ui &ui) { return ui.work.settings.lightTheme; }},
    {"Larger text", "Ctrl+= Ctrl++ Ctrl+Shift+=", [](Ui &ui) { zoomInterface(ui, 0.125); }},
    {"Smaller text", "Ctrl+-", [](Ui &ui) { zoomInterface(ui, -0.125); }},
    {"Reset the layout", "Ctrl+0",
     [](Ui &ui) {
       ui.work.settings.zoom = 1;
       ui.work.settings.splits.clear();
       ui.maximized = false;
     }},
};

constexpr Action kCode[] = {
    {"Fill the window with the code", "F2", fillWithCode},
    {"Next kernel", "Ctrl+K", [](Ui &ui) { ui.code.stepsKernel = true; }},
    {"Next language", "Ctrl+L", nextLanguage},
    {"Fold boilerplate", "Ctrl+B",
     [](Ui &ui) { ui.work.settings.foldBoilerplate = !ui.work.settings.foldBoilerplate; }, Scope::Anywhere,
     nullptr, [](const Ui &ui) { return ui.work.settings.foldBoilerplate; }},
    {},
    {"Show the code as a diff", "Ctrl+Shift+D", [](Ui &ui) { ui.showDiff = !ui.showDiff; }, Scope::Anywhere,
     isPinned},
    {"Next change", "F12", [](Ui &ui) { ui.code.stepsForward = true; }, Scope::Anywhere, showsChanges},
    {"Previous change", "Shift+F12", [](Ui &ui) { ui.code.stepsForward = false; }, Scope::Anywhere,
     showsChanges},
};

void nextMode(Ui &ui) {
  Choices &choices = ui.work.session.choices;
  ImageMode mode = after(choices.mode.value_or(ImageMode::Auto), ImageMode::Buffer);
  choices.mode = mode == ImageMode::Auto ? std::nullopt : std::optional(mode);
  choices.modes.clear();
  ui.work.notices.post(Severity::Note, cat("Every image that can: ", mode), Cause::Input);
}

void toggleProbe(Ui &ui) {
  std::optional<Probe> value =
      probeAt(ui.editor().buffer(), ui.editor().cursor(), ui.work.session.document.syntax());
  const std::optional<Probe> &current = ui.work.session.probe;
  if (ui.source.probing && (!value || (current && current->value == value->value)))
    return ui.probe(std::nullopt);
  ui.probe(value);
  ui.source.probing = true;
}

constexpr Action kRun[] = {
    {"Run again", "F5", [](Ui &ui) { ui.work.session.runAgain(); }},
    {"Play or pause", "F9", [](Ui &ui) { ui.work.session.playing = !ui.work.session.playing; },
     Scope::Anywhere, isAnimated},
    {"Step one frame", "Shift+F9", [](Ui &ui) { ui.work.session.step(); }, Scope::Anywhere, isAnimated},
    {"Reset to frame 0", "Ctrl+F9", [](Ui &ui) { ui.work.session.rewind(); }, Scope::Anywhere, isAnimated},
    {},
    {"Pin as variant A", "Ctrl+P",
     [](Ui &ui) {
       ui.work.pin();
       ui.reportTab = ReportTab::Diff;
     },
     Scope::Anywhere, compiles},
    {"Swap A and B", "Ctrl+Shift+U", [](Ui &ui) { ui.work.swapVariants(); }, Scope::Anywhere, isPinned},
    {"Unpin", "Ctrl+U", [](Ui &ui) { ui.work.session.pinned.reset(); }, Scope::Anywhere, isPinned},
    {"Keep as a variant", "Ctrl+Alt+P",
     [](Ui &ui) {
       ui.work.keepVariant();
       ui.reportTab = ReportTab::Variants;
     },
     Scope::Anywhere, compiles},
    {"Next image mode", "Ctrl+R", nextMode},
    {"Reset the choices", "Ctrl+Shift+R",
     [](Ui &ui) { ui.work.session.choices = {ui.work.session.choices.kernel}; }},
    {},
    {"Check against the reference", "F7",
     [](Ui &ui) {
       ui.work.checker.start(ui.work.session.variant(), ui.work.session.inputs);
       ui.reportTab = ReportTab::Check;
     },
     Scope::Anywhere, compiles},
    {"Tune for this device", "Ctrl+T",
     [](Ui &ui) {
       ui.work.session.playing = false;
       ui.work.tuner.start(ui.work.session.variant(), ui.work.session.inputs);
       ui.reportTab = ReportTab::Tune;
     },
     Scope::Anywhere, [](const Ui &ui) { return compiles(ui) && !ui.work.session.b().stale(); }},
    {},
    {"Probe a value", "F4", toggleProbe},
    {"Step forwards", "F10", [](Ui &ui) { ui.goToStep(static_cast<ptrdiff_t>(ui.work.debugger.step()) + 1); },
     Scope::Anywhere, isTraced},
    {"Step backwards", "Shift+F10",
     [](Ui &ui) { ui.goToStep(static_cast<ptrdiff_t>(ui.work.debugger.step()) - 1); }, Scope::Anywhere,
     isTraced},
    {"Go to the first step", "Ctrl+F10", [](Ui &ui) { ui.goToStep(0); }, Scope::Anywhere, isTraced},
    {"Go to the first NaN", "F11", [](Ui &ui) { ui.goToStep(*ui.work.debugger.trace()->firstNan); },
     Scope::Anywhere, [](const Ui &ui) { return isTraced(ui) && ui.work.debugger.trace()->firstNan; }},
    {"Stop", "Shift+F5",
     [](Ui &ui) {
       ui.probe(std::nullopt);
       ui.work.debugger.stop();
       ui.work.tuner.stop();
       if (ui.work.checker.busy())
         ui.work.checker.clear();
     }},
};

template <Channels channels> void showChannels(Ui &ui) {
  ui.preview.channels = ui.preview.channels == channels ? Channels::Rgba : channels;
}

void stepPicture(Ui &ui, bool forward) {
  if (!ui.work.session.b().outcome)
    return;
  std::vector<Viewable> all = viewablesOf(*ui.work.session.b().outcome);
  size_t index = std::ranges::find(all, ui.work.preview.shown().b->name, &Viewable::name) - all.begin();
  if (!all.empty())
    ui.work.preview.selected = all[(index + (forward ? 1 : all.size() - 1)) % all.size()].name;
}

void traceCenter(Ui &ui) {
  Dim3 size = ui.work.preview.shown().b->extent(0);
  auto along = [](float share, uint32_t count) {
    return std::min(static_cast<uint32_t>(share * static_cast<float>(count)), count - 1);
  };
  ui.trace({along(ui.preview.center.x, size[0]), along(ui.preview.center.y, size[1]), ui.work.preview.slice});
}

constexpr Action kPicture[] = {
    {"Next picture", "]", [](Ui &ui) { stepPicture(ui, true); }, Scope::Preview, hasPicture},
    {"Previous picture", "[", [](Ui &ui) { stepPicture(ui, false); }, Scope::Preview, hasPicture},
    {"Next layer, face, slice or sample", ".", [](Ui &ui) { ++ui.work.preview.slice; }, Scope::Preview},
    {"Previous layer, face, slice or sample", ",",
     [](Ui &ui) { ui.work.preview.slice -= ui.work.preview.slice > 0; }, Scope::Preview},
    {"Next level", ">", [](Ui &ui) { ++ui.work.preview.level; }, Scope::Preview},
    {"Previous level", "<", [](Ui &ui) { ui.work.preview.level -= ui.work.preview.level > 0; },
     Scope::Preview},
    {},
    {"Fit the picture", "f", [](Ui &ui) { ui.preview.zoom.reset(); }, Scope::Preview},
    {"Actual size", "1", [](Ui &ui) { ui.preview.zoom = 1; }, Scope::Preview},
    {"Zoom in", "+ =", [](Ui &ui) { zoomPreview(ui.preview, 2); }, Scope::Preview},
    {"Zoom out", "-", [](Ui &ui) { zoomPreview(ui.preview, 0.5F); }, Scope::Preview},
    {},
    {"Red channel", "r", showChannels<Channels::Red>, Scope::Preview},
    {"Green channel", "g", showChannels<Channels::Green>, Scope::Preview},
    {"Blue channel", "b", showChannels<Channels::Blue>, Scope::Preview},
    {"Alpha channel", "a", showChannels<Channels::Alpha>, Scope::Preview},
    {"Colour without alpha", "c", showChannels<Channels::Rgb>, Scope::Preview},
    {"More exposure", "e", [](Ui &ui) { ui.preview.exposure += 0.5; }, Scope::Preview},
    {"Less exposure", "E", [](Ui &ui) { ui.preview.exposure -= 0.5; }, Scope::Preview},
    {"Fit the range", "n", [](Ui &ui) { ui.preview.fitRange = !ui.preview.fitRange; }, Scope::Preview},
    {},
    {"Histogram", "h", [](Ui &ui) { ui.preview.histogram = !ui.preview.histogram; }, Scope::Preview},
    {"Plot of a row", "p", [](Ui &ui) { ui.preview.plot = !ui.preview.plot; }, Scope::Preview, nullptr,
     [](const Ui &ui) { return ui.preview.plot; }},
    {"Values from 0 to 255", "8", [](Ui &ui) { ui.preview.asBytes = !ui.preview.asBytes; }, Scope::Preview,
     nullptr, [](const Ui &ui) { return ui.preview.asBytes; }},
    {"Cube map as a cross", "x", [](Ui &ui) { ui.preview.cross = !ui.preview.cross; }, Scope::Preview,
     [](const Ui &ui) { return hasPicture(ui) && isCube(*ui.work.preview.shown().b); },
     [](const Ui &ui) { return ui.preview.cross; }},
    {"Table of values", "v", [](Ui &ui) { ui.preview.table = !showsTable(ui); }, Scope::Preview, hasPicture},
    {"Next way to compare", "d",
     [](Ui &ui) { ui.preview.compare = after(ui.preview.compare, CompareMode::Difference); }, Scope::Preview,
     [](const Ui &ui) { return isPinned(ui) || ui.work.preview.shown().encodingError; }},
    {"Trace the middle texel", "t", traceCenter, Scope::Preview, hasPicture},
};

} // namespace

std::span<const MenuEntries> menus() {
  static constexpr MenuEntries kMenus[] = {{"File", kFile}, {"Edit", kEdit}, {"View", kView},
                                           {"Code", kCode}, {"Run", kRun},   {"Picture", kPicture}};
  return kMenus;
}

} // namespace texel
