#include "compiler/reference/machine/Log.h"

#include <algorithm>
#include <utility>

namespace texel::reference {

void Log::find(FindingKind kind, const SourceLocation &location, Dim3 invocation,
               const std::function<std::string()> &message) {
  auto [entry, isNew] = known_.try_emplace({kind, location.line, location.column}, findings.size());
  if (isNew)
    findings.push_back({kind, location, invocation, 0, message()});
  ++findings[entry->second].count;
}

void Log::say(KernelMessage message) {
  // Prints never crowd out the first failure.
  bool firstFailure = message.kind == ReportKind::Assert && !std::exchange(asserted_, true);
  if (firstFailure || messages.messages.size() < report::kMaxRecords)
    messages.messages.push_back(std::move(message));
  else
    ++messages.dropped;
}

void Log::endPass() {
  std::vector<KernelMessage> &all = messages.messages;
  auto order = [](const KernelMessage &message) {
    return std::tuple(message.invocation[2], message.invocation[1], message.invocation[0]);
  };
  for (auto next = all.begin() + static_cast<ptrdiff_t>(passStart_), first = next; next != all.end(); ++next)
    std::rotate(std::ranges::upper_bound(first, next, order(*next), {}, order), next, next + 1);
  passStart_ = all.size();
}

} // namespace texel::reference
