#include "compiler/reference/machine/Races.h"

#include <algorithm>

namespace texel::reference {

AccessHistory::Cell &AccessHistory::at(size_t element) {
  size_t page = element / kPageCells;
  if (page >= pages_.size())
    pages_.resize(page + 1);
  if (!pages_[page])
    pages_[page] = std::make_unique<std::array<Cell, kPageCells>>();
  return (*pages_[page])[element % kPageCells];
}

bool AccessHistory::wasStored(size_t element) const {
  size_t page = element / kPageCells;
  return page < pages_.size() && pages_[page] &&
         (*pages_[page])[element % kPageCells].write.touch == Touch::Write;
}

void RaceClock::beginPass() {
  passBarrier();
  pass_ = workgroup_ = phase_;
  workgroups_.clear();
}

void RaceClock::beginWorkgroup(Dim3 origin, Dim3 size) {
  passBarrier();
  workgroup_ = phase_;
  size_ = size;
  workgroups_.push_back({workgroup_, origin});
}

void RaceClock::passBarrier() { phase_ += invocations(); }

std::optional<Access> RaceClock::touch(AccessHistory::Cell &cell, bool workgroupMemory, uint32_t local,
                                       uint32_t site, Touch touch) const {
  Access now = {phase_ + local, site, touch};
  auto settled = [&](Access earlier) {
    return earlier.ticket < phase_ &&
           (workgroupMemory || earlier.ticket < pass_ || earlier.ticket >= workgroup_);
  };
  auto races = [&](Access earlier) { return !settled(earlier) && earlier.ticket != now.ticket; };

  std::optional<Access> conflict;
  if (races(cell.write) && (touch != Touch::Atomic || cell.write.touch != Touch::Atomic))
    conflict = cell.write;
  else if (touch != Touch::Read && races(cell.read))
    conflict = cell.read;

  // Of the reads and the atomics, the oldest that is still open races with the most.
  Access &kept = touch == Touch::Read ? cell.read : cell.write;
  if (touch == Touch::Write || settled(kept))
    kept = now;
  return conflict;
}

Dim3 RaceClock::invocationOf(Access access) const {
  uint64_t ticket = access.ticket;
  const Workgroup &group =
      *std::prev(std::ranges::upper_bound(workgroups_, ticket, {}, &Workgroup::firstTicket));
  Dim3 local = localId((ticket - group.firstTicket) % invocations(), size_);
  return {group.origin[0] + local[0], group.origin[1] + local[1], group.origin[2] + local[2]};
}

} // namespace texel::reference
