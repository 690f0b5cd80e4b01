// Watches one element for its writer, and records one invocation of each pass.
#pragma once

#include "compiler/reference/Trace.h"
#include "compiler/reference/machine/Log.h"
#include "compiler/reference/machine/Memory.h"

namespace texel::reference {

class Tracer {
public:
  /// Watches `request.element` of the memref called `memref` in the passes that `launch` allows, and records
  /// the invocation `focus`. With no name, it watches the first memref that such a pass writes.
  Tracer(const TraceRequest &request, std::string memref, std::optional<uint32_t> launch, Dim3 focus);

  void beginPass(const std::string &kernel, uint32_t launch);
  void endPass();
  bool follows(Dim3 invocation) const { return active_ && invocation == focus_; }

  // Of the followed invocation.
  void step(const Site &site, ElementType type, const Datum &value);
  void read(const Memory &memory, Place place);
  Log &log() { return log_; }

  /// Of any invocation, after the store.
  void wrote(Memory &memory, Place place, Dim3 invocation, Dim3 workgroup);
  /// After host code's `memref.copy`.
  void copied(const Site &site, const View &from, const View &target);

  /// How many have begun.
  uint32_t passes() const { return passes_; }
  /// Whether the element has been written.
  bool found() const { return current_.written || result_.written; }
  /// Whether the pass that was asked for is over.
  bool finished() const { return launch_ && result_.written; }
  /// The last pass that wrote the element. Its steps are the writer's only if `isComplete`.
  const Trace &result() const { return result_; }
  bool isComplete() const { return !result_.written || result_.invocation == focus_ || copied_; }

private:
  /// The element in `memory`, if that is the watched memref.
  std::optional<Place> watched(const Memory &memory) const;

  const TraceRequest &request_;
  std::string memref_;
  std::optional<uint32_t> launch_;
  Dim3 focus_;
  uint32_t passes_ = 0;
  bool active_ = false;
  bool copied_ = false;
  Log log_;
  Trace current_;
  Trace result_;
};

} // namespace texel::reference
