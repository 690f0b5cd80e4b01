// Messages that are about no line of the text.
#pragma once

#include "app/model/jobs/Errand.h"

namespace texel {

/// What a notice stays for: until that has gone well, or the user dismisses it.
enum class Cause : uint8_t { None, Open, Save, Export, Edit, Input, Deleted, Recovery, Device };

struct Notice {
  Severity severity = Severity::Note;
  std::string text;
  Cause cause = Cause::None;
  Clock::time_point posted;
};

class Notices {
public:
  /// A note, and any with no cause, goes by itself after a while.
  void post(Severity severity, const std::string &text, Cause cause = Cause::None);
  void post(const Diagnostic &diagnostic, Cause cause);
  /// Calls `action`; false if it threw Error, which is posted.
  bool attempt(Cause cause, const std::function<void()> &action);
  /// These two are true if any notice went.
  bool resolve(Cause cause);
  bool expire();
  void dismiss(size_t index) { all_.erase(all_.begin() + static_cast<ptrdiff_t>(index)); }
  void clear() { all_.clear(); }

  const std::vector<Notice> &all() const { return all_; }

private:
  std::vector<Notice> all_;
};

} // namespace texel
