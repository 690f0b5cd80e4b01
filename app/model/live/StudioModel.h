// All that the studio works on, and what the user can do with files.
#pragma once

#include "app/model/jobs/Assistant.h"
#include "app/model/jobs/Checker.h"
#include "app/model/jobs/Comparer.h"
#include "app/model/jobs/Debugger.h"
#include "app/model/jobs/Disassembler.h"
#include "app/model/jobs/Gallery.h"
#include "app/model/jobs/Tuner.h"
#include "app/model/live/Preview.h"
#include "app/model/stored/Recovery.h"
#include "app/model/stored/Settings.h"

namespace texel {

/// A message that is about no line of the text. Errors stay until they are dismissed.
struct Notice {
  Severity severity = Severity::Note;
  std::string text;
  Clock::time_point posted;
};

/// What goes wrong in a call becomes a notice, and loses nothing.
class StudioModel {
public:
  Settings settings;
  Session session;
  Preview preview;
  Comparer comparer;
  Disassembler disassembler;
  Checker checker;
  Tuner tuner;
  Debugger debugger;
  Assistant assistant;
  Gallery gallery;
  std::vector<Notice> notices;
  /// Unsaved work of studios that were killed; the first is on offer.
  std::vector<Remains> remains;

  StudioModel(Services &services, Settings loaded, const OpenedFile &first);

  /// Takes in finished work, and starts what is due. True if the window may look different now.
  bool update();
  /// Only starts what is due.
  void schedule();
  /// How long `update` can be left alone if nothing happens.
  double idleSeconds() const;
  bool busy() const;
  const DeviceInfo &device() const { return services_.compute.info(); }
  /// Call it after a lost device has been replaced.
  void forgetDevice(bool displayToo);
  /// Saves the settings. Unsaved work stays on offer only if `keepUnsaved`.
  void close(bool keepUnsaved);

  void notify(Severity severity, const std::string &text);
  /// Calls `action`; false if it threw Error, which becomes a notice.
  bool attempt(const std::function<void()> &action);

  /// A kernel, a project or an `example:`. Unsaved work is dropped, so ask first.
  bool open(const std::string &path);
  void openNew();
  /// Also writes the project, if one is open.
  bool saveKernel(const std::string &path);
  bool saveProjectAs(const std::string &path);
  const std::string &projectPath() const { return projectPath_; }
  /// Whether a project is open, and its inputs, choices or pinned variant have changed since it was saved.
  bool projectModified() const { return !projectPath_.empty() && session.project() != savedProject_; }
  /// Whether closing would lose something.
  bool modified() const { return session.document.modified() || projectModified(); }
  /// Writes the shown memref, in the background.
  void savePicture(const std::string &path);
  /// Gives a file to the shown input, else to the first. False if the kernel has none.
  bool useAsInput(const std::string &path);
  /// Restores or discards the first of `remains`.
  void answerRemains(bool restore);

  /// Makes the current text and choices variant A.
  void pin() { session.pinned = session.variant(); }
  void swapVariants();
  /// The `texel run` line for what is on screen; empty until the text has compiled.
  std::string command() const;

private:
  void start(const Project &project, std::string_view text);
  void adoptProject(const std::string &path);
  bool watchFiles();
  void keepRecoverable();

  Services &services_;
  std::string projectPath_;
  Project savedProject_;
  Settings savedSettings_;
  Clock::time_point lastWatch_ = Clock::now();
  std::shared_ptr<Recovery> recovery_;
  Snapshot snapshot_;
  bool recoveryFailed_ = false;
  Errand recorder_;
  Errand saver_;
};

/// Whether a dropped file is for `open`, and not for an input.
bool isKernelOrProject(const std::string &path);

} // namespace texel
