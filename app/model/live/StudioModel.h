// All that the studio works on, and what the user can do with files.
#pragma once

#include "app/model/jobs/Assistant.h"
#include "app/model/jobs/Checker.h"
#include "app/model/jobs/Comparer.h"
#include "app/model/jobs/Debugger.h"
#include "app/model/jobs/Disassembler.h"
#include "app/model/jobs/Exporter.h"
#include "app/model/jobs/Filmstrip.h"
#include "app/model/jobs/Gallery.h"
#include "app/model/jobs/Rewriter.h"
#include "app/model/jobs/Tuner.h"
#include "app/model/jobs/VariantTable.h"
#include "app/model/stored/Recovery.h"
#include "app/model/stored/Settings.h"

namespace texel {

/// An open file. The session has the active one's document and project.
struct Tab {
  /// No other tab has had it.
  uint64_t id = 0;
  Document document;
  Project project;
  /// Empty if no project is open.
  std::string projectPath;
  Project savedProject;
  /// The first line in view, from 0.
  size_t top = 0;
  /// Whether it must not run until the user asks.
  bool held = false;
  std::shared_ptr<Recovery> recovery;
  Snapshot snapshot;
};

/// What goes wrong in a call becomes a notice, and loses nothing.
class StudioModel {
public:
  Settings settings;
  Notices notices;
  Session session;
  Preview preview;
  Comparer comparer;
  VariantTable variantTable;
  Filmstrip filmstrip;
  Disassembler disassembler;
  Checker checker;
  Tuner tuner;
  Debugger debugger;
  Assistant assistant;
  Rewriter rewriter;
  Exporter exporter;
  Gallery gallery;
  /// Unsaved work of studios that were killed; the first is on offer.
  std::vector<Remains> remains;

  /// It opens the tabs of the settings, and then `first`. An example gives way to those unless it `wasAsked`
  /// for.
  StudioModel(Services &services, Settings loaded, const OpenedFile &first, bool wasAsked = true);

  /// Takes in finished work, and starts what is due. True if the window may look different now.
  bool update();
  /// Only starts what is due.
  void schedule();
  /// How long `update` can be left alone if nothing happens.
  double idleSeconds() const;
  bool busy() const;
  const DeviceInfo &device() const { return services_.compute.info(); }
  const DeviceInfo &displayDevice() const { return services_.display.info(); }
  /// Call it after a lost device has been replaced.
  void forgetDevice(bool displayToo);
  /// Saves the settings and the tabs. Unsaved work stays on offer only if `keepUnsaved`.
  void close(bool keepUnsaved);

  // Tabs.cpp
  size_t tabCount() const { return tabs_.size(); }
  size_t activeTab() const { return active_; }
  Tab &tab() { return tabs_[active_]; }
  const Tab &tab() const { return tabs_[active_]; }
  const Document &documentOf(size_t tab) const {
    return tab == active_ ? session.document : tabs_[tab].document;
  }
  /// Whether closing it would lose something.
  bool modified(size_t tab) const;
  bool modified() const { return modified(active_); }
  /// A kernel, a project or an `example:` gets a tab, unless it has one. A picture becomes the input.
  bool open(const std::string &path);
  void openNew();
  void switchTo(size_t tab);
  /// Unsaved work is dropped, so ask first. A new text takes the place of the last tab.
  void closeTab();
  /// Restores or discards the first of `remains`.
  void answerRemains(bool restore);

  /// Also writes the project, if one is open.
  bool saveKernel(const std::string &path);
  bool saveProjectAs(const std::string &path);
  const std::string &projectPath() const { return tab().projectPath; }
  /// Whether a project is open, and its inputs, choices or variants have changed since it was saved.
  bool projectModified() const { return !projectPath().empty() && session.project() != tab().savedProject; }
  /// Gives a file to the shown input, else to the first, once the text has compiled.
  void useAsInput(const std::string &path);
  /// Those of the current text.
  std::vector<Diagnostic> fixable() const;

  /// Makes the current text and choices variant A.
  void pin();
  void swapVariants();
  /// Adds the current state to the table of variants.
  void keepVariant();
  /// Makes one of those the current state.
  void restoreVariant(const KeptVariant &kept);
  /// The `texel run` line for what is on screen; empty until the text has compiled.
  std::string command() const;

private:
  // Tabs.cpp
  void openFirst(const OpenedFile &first, bool wasAsked);
  void addTab(const OpenedFile &file);
  bool isDisposable() const;
  void park();
  void resume();
  void storeTabs();

  void forgetResults();
  void replaceText(const Source &source);
  void adoptProject(const std::string &path);
  bool watchFiles();
  void keepRecoverable();
  void takePendingInput();

  Services &services_;
  std::vector<Tab> tabs_;
  size_t active_ = 0;
  uint64_t lastTabId_ = 0;
  std::string pendingInput_;
  Settings savedSettings_;
  Clock::time_point lastWatch_ = Clock::now();
  /// The run and the revision at which the notices about a lost device and about an edit were last current.
  uint64_t runAtLoss_ = 0;
  uint64_t revision_ = 0;
  bool recoveryFailed_ = false;
  Errand recorder_;
};

/// An example's name stays as it is.
std::string absolutePath(const std::string &path);

} // namespace texel
