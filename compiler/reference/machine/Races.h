// Finds data races. Workgroups run one after another, and each invocation holds a ticket from one barrier
// to the next, so a ticket's number alone says whether an earlier access is ordered before this one.
#pragma once

#include "compiler/core/pixels/Element.h"

#include <memory>
#include <optional>

namespace texel::reference {

enum class Touch : uint8_t { Read, Write, Atomic };

struct Access {
  /// 0 for none.
  uint64_t ticket : 40;
  uint64_t site : 22;
  Touch touch : 2;
};

/// For each element of a memory, the accesses that a later one could race with. Untouched pages cost nothing.
class AccessHistory {
public:
  struct Cell {
    Access write;
    Access read;
  };

  Cell &at(size_t element);
  /// Whether a plain store wrote the element.
  bool wasStored(size_t element) const;

private:
  static constexpr size_t kPageCells = 256;
  std::vector<std::unique_ptr<std::array<Cell, kPageCells>>> pages_;
};

class RaceClock {
public:
  void beginPass();
  /// `origin` is the id of its first invocation.
  void beginWorkgroup(Dim3 origin, Dim3 size);
  void passBarrier();

  /// Records an access by the current workgroup's invocation `local`, and returns one that it races with.
  std::optional<Access> touch(AccessHistory::Cell &cell, bool workgroupMemory, uint32_t local, uint32_t site,
                              Touch touch) const;

  /// Who made an access of this pass.
  Dim3 invocationOf(Access access) const;

private:
  struct Workgroup {
    uint64_t firstTicket;
    Dim3 origin;
  };

  uint64_t invocations() const { return uint64_t{size_[0]} * size_[1] * size_[2]; }

  /// The first tickets of the pass, of the workgroup, and since the last barrier.
  uint64_t pass_ = 1;
  uint64_t workgroup_ = 1;
  uint64_t phase_ = 1;
  Dim3 size_ = {1, 1, 1};
  std::vector<Workgroup> workgroups_;
};

/// The id of the invocation `local` of a workgroup, counting x fastest.
inline Dim3 localId(uint32_t local, Dim3 size) {
  return {local % size[0], local / size[0] % size[1], local / size[0] / size[1]};
}

} // namespace texel::reference
