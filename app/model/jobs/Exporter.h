// Writes pictures, code and reports, in the background. A notice says how it went.
#pragma once

#include "app/model/live/Notices.h"
#include "app/model/live/Preview.h"
#include "app/model/live/Session.h"

namespace texel {

class Exporter {
public:
  Exporter(Services &services, const Session &session, Notices &notices)
      : session_(session), notices_(notices), errand_(services) {}

  void savePicture(const Picture &picture, const std::string &path);
  /// All that `texel export` writes. It replaces no file that an export did not write.
  void exportCode(const std::string &folder);
  /// The page of `texel diff --html`, for A and B.
  void exportDiff(const std::string &path);

  void finish() { errand_.finish(); }
  bool busy() const { return errand_.busy(); }

private:
  /// `job` returns its warnings.
  void start(const std::string &path, std::function<std::vector<std::string>(Errand::Tools &)> job);

  const Session &session_;
  Notices &notices_;
  Errand errand_;
};

} // namespace texel
