#include "app/model/live/Notices.h"

namespace texel {
namespace {

constexpr double kNoteSeconds = 4;
constexpr double kWarningSeconds = 12;
constexpr size_t kMaxNotices = 4;

} // namespace

void Notices::post(Severity severity, const std::string &text, Cause cause) {
  std::erase_if(all_, [&](const Notice &notice) {
    return notice.text == text || (cause != Cause::None && notice.cause == cause);
  });
  if (all_.size() == kMaxNotices)
    all_.erase(all_.begin());
  all_.push_back({severity, text, cause, Clock::now()});
}

void Notices::post(const Diagnostic &diagnostic, Cause cause) {
  post(diagnostic.severity,
       cat(diagnostic.location.file, diagnostic.location.file.empty() ? "" : ": ", diagnostic.message),
       cause);
}

bool Notices::attempt(Cause cause, const std::function<void()> &action) {
  try {
    action();
    resolve(cause);
    return true;
  } catch (const Error &error) {
    post(error.diagnostics().front(), cause);
    return false;
  }
}

bool Notices::resolve(Cause cause) {
  return std::erase_if(all_, [&](const Notice &notice) { return notice.cause == cause; }) != 0;
}

bool Notices::expire() {
  return std::erase_if(all_, [](const Notice &notice) {
           double age = secondsSince(notice.posted);
           return notice.severity == Severity::Note ? age > kNoteSeconds
                                                    : notice.cause == Cause::None && age > kWarningSeconds;
         }) != 0;
}

} // namespace texel
