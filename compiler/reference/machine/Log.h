// What a run has to say: findings, failed assertions and prints.
#pragma once

#include "compiler/reference/Reference.h"

#include <functional>

namespace texel::reference {

class Log {
public:
  /// Counts a finding. `message` is called for the first of its kind and place.
  void find(FindingKind kind, const SourceLocation &location, Dim3 invocation,
            const std::function<std::string()> &message);
  void say(KernelMessage message);
  /// Orders the messages of the pass by invocation, as a device's are.
  void endPass();

  std::vector<Finding> findings;
  KernelMessages messages;

private:
  std::map<std::tuple<FindingKind, uint32_t, uint32_t>, size_t> known_;
  size_t passStart_ = 0;
  bool asserted_ = false;
};

} // namespace texel::reference
