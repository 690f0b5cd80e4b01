// The picture after each launch of an effect. It runs the effect again, unfused, so the live run stays as it
// is.
#pragma once

#include "app/model/live/Preview.h"
#include "app/model/live/Session.h"

namespace texel {

class Filmstrip {
public:
  struct Frame {
    /// Its name is unlike any memref's: `3: tmp`.
    Viewable picture;
    std::string kernel;
    SourceLocation launch;
    uint32_t level = 0;
    /// On the window's device, with values from 0 to 1.
    Resource thumbnail;
    uint64_t serial = 0;
  };

  /// Whether the strip is in view.
  bool shown = false;

  explicit Filmstrip(Services &services) : services_(services), errand_(services) {}

  /// `selected` is what the preview shows.
  void update(const Session &session, const std::string &selected);
  void clear();

  const std::vector<Frame> &frames() const { return frames_; }
  std::vector<Viewable> viewables() const;
  /// Those past the memory that the strip may take.
  size_t launchesLeftOut() const { return leftOut_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }
  bool busy() const { return errand_.busy(); }

  static bool isFrameName(const std::string &name) { return name.find(": ") != std::string::npos; }

private:
  Services &services_;
  std::shared_ptr<const Outcome> of_;
  std::vector<Frame> frames_;
  size_t leftOut_ = 0;
  std::vector<Diagnostic> errors_;
  Errand errand_;
};

} // namespace texel
