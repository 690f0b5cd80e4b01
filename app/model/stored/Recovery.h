// What a studio leaves behind, so that the next can offer its work if it is killed.
#pragma once

#include "app/model/stored/Project.h"

namespace texel {

struct Snapshot {
  /// Its `kernel` is the document's path.
  Project project;
  std::string text;
  /// Whether the text or the open project has unsaved changes.
  bool modified = false;
  /// Empty if no project is open.
  std::string projectPath;
  bool operator==(const Snapshot &) const = default;
};

/// What a studio that did not close left.
struct Remains {
  std::string folder;
  Snapshot snapshot;
  /// Whether a kernel was running when it ended.
  bool wasRunning = false;
};

/// One running studio's folder below a root that all share. A lock on it says that its owner is alive.
class Recovery {
public:
  /// Throws Error.
  explicit Recovery(const std::string &root);
  ~Recovery();
  Recovery(const Recovery &) = delete;
  Recovery &operator=(const Recovery &) = delete;

  /// From one thread at a time. Throws Error.
  void store(const Snapshot &snapshot);
  /// Whether the last `store` succeeded.
  bool stored() const { return stored_.has_value(); }
  /// Cheap enough to call around every run.
  void setRunning(bool running);
  /// The studio is closing with nothing to lose.
  void discard() const { discard(folder_); }

  /// Newest first.
  static std::vector<Remains> find(const std::string &root);
  static void discard(const std::string &folder);

private:
  std::string folder_;
  int lock_ = -1;
  bool running_ = false;
  std::optional<Snapshot> stored_;
};

std::string recoveryRoot();

} // namespace texel
