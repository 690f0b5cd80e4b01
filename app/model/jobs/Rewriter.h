// Edits that the compiler's process works out: expanding an expression, renaming and formatting.
#pragma once

#include "app/model/jobs/Errand.h"
#include "app/model/live/Notices.h"
#include "app/model/live/Session.h"

namespace texel {

/// Each is one step of undo. It is dropped, with a notice, if the text has changed meanwhile.
class Rewriter {
public:
  Rewriter(Services &services, Session &session, Notices &notices)
      : session_(session), notices_(notices), errand_(services) {}

  /// These two act at the cursor.
  void expand();
  void rename(const std::string &name);
  void format();
  bool busy() const { return errand_.busy(); }

private:
  using Work = std::function<std::vector<TextChange>(CompilerProcess &, const AssistRequest &)>;
  void start(Work work);

  Session &session_;
  Notices &notices_;
  Errand errand_;
};

} // namespace texel
