// Barriers and subgroup operations. Each invocation runs until it must wait. Those that wait at the same
// instruction, in the same iteration of every loop around it, meet there; the ones least far on go first, so
// invocations that took different branches converge again.
#include "compiler/reference/machine/Machine.h"

#include <algorithm>

namespace texel::reference {
namespace {

bool waitsForSubgroup(const Instruction &op) {
  return op.opcode == Opcode::SubgroupReduce || op.opcode == Opcode::Shuffle ||
         op.opcode == Opcode::Broadcast || op.opcode == Opcode::SubgroupScan;
}

void reduceInto(std::optional<Datum> &total, const Datum &value, const Instruction &op) {
  if (!total) {
    total = value;
    return;
  }
  Fault never = Fault::None;
  for (unsigned lane = 0; lane < op.rule.to.lanes; ++lane)
    total->lanes[lane] = op.function(total->lanes[lane], value.lanes[lane], 0, op.rule, never);
  total->poison.add(value.poison, value.poison.lanes);
}

int64_t shuffleSource(ShuffleMode mode, int64_t lane, int64_t offset, int64_t width) {
  switch (mode) {
  case ShuffleMode::Xor:
    return lane ^ offset;
  case ShuffleMode::Up:
    return lane - offset;
  case ShuffleMode::Down:
    return lane + offset;
  case ShuffleMode::Index:
    return offset;
  case ShuffleMode::Rotate:
    return (lane + offset) % std::max<int64_t>(width, 1);
  }
  return -1;
}

} // namespace

Machine::Party Machine::earliest(std::span<Invocation> members) {
  Party party;
  std::vector<uint64_t> least;
  std::vector<uint64_t> progress;
  for (Invocation &self : members) {
    if (self.stoppedAt().opcode == Opcode::Stop)
      continue;
    progress.clear();
    for (EnclosingLoop loop : self.routine->waits[self.stoppedAt().number])
      progress.insert(progress.end(), {loop.start, self.data[loop.counter].lanes[1]});
    progress.push_back(self.next);
    if (party.empty() || progress < least) {
      party.clear();
      least = progress;
    }
    if (progress == least)
      party.push_back(&self);
  }
  return party;
}

void Machine::runTogether(std::vector<Invocation> &members) {
  auto resume = [&](const Party &party) {
    for (Invocation *self : party) {
      ++self->next;
      execute(*self);
    }
  };
  while (true) {
    for (size_t first = 0; first < members.size(); first += options_.subgroupSize) {
      auto subgroup =
          std::span(members).subspan(first, std::min<size_t>(options_.subgroupSize, members.size() - first));
      for (Party party = earliest(subgroup); !party.empty() && waitsForSubgroup(party.front()->stoppedAt());
           party = earliest(subgroup)) {
        meetInSubgroup(party);
        resume(party);
      }
    }
    Party party = earliest(members);
    if (party.empty())
      return;
    meetInWorkgroup(party, members);
    resume(party);
  }
}

void Machine::meetInSubgroup(const Party &party) {
  const Instruction &op = party.front()->stoppedAt();
  auto laneOf = [&](const Invocation *self) { return self->local % options_.subgroupSize; };
  if (op.opcode == Opcode::SubgroupScan) {
    std::optional<Datum> total;
    for (Invocation *self : party) {
      std::optional<Datum> before = total;
      reduceInto(total, self->data[op.a], op);
      self->data[op.result] = op.b == kNone ? *total : before.value_or(self->data[op.b]);
    }
    return;
  }
  if (op.opcode == Opcode::SubgroupReduce) {
    uint64_t size = op.list[0] == 0 ? options_.subgroupSize : op.list[0];
    uint64_t stride = op.list[1];
    if (size * stride > options_.subgroupSize)
      find(*party.front(), FindingKind::Undefined, op.site, [&] {
        return cat("a cluster wider than the subgroup: this '", code_.sites[op.site].name, "' spans ",
                   size * stride, " lanes, and a subgroup has ", options_.subgroupSize);
      });
    auto clusterOf = [&](uint64_t lane) { return (lane / (size * stride) * stride) + (lane % stride); };
    std::map<uint64_t, std::optional<Datum>> totals;
    for (const Invocation *self : party)
      reduceInto(totals[clusterOf(laneOf(self))], self->data[op.a], op);
    for (Invocation *self : party)
      self->data[op.result] = *totals[clusterOf(laneOf(self))];
    return;
  }
  for (Invocation *self : party) {
    int64_t source = op.b == kNone ? int64_t{laneOf(party.front())} : defined(*self, op.b, op).index();
    if (op.opcode == Opcode::Shuffle) {
      int64_t width = defined(*self, op.c, op).index();
      source = shuffleSource(static_cast<ShuffleMode>(op.rule.mode), laneOf(self), source, width);
      bool valid = laneOf(self) < width && source >= 0 && source < width;
      self->data[op.list[0]] = indexDatum(valid ? 1 : 0);
      source = valid ? source : -1;
    }
    auto found =
        std::ranges::find_if(party, [&](const Invocation *other) { return laneOf(other) == source; });
    auto everyLane = static_cast<uint8_t>((1U << op.rule.to.lanes) - 1);
    self->data[op.result] = found != party.end() ? (*found)->data[op.a]
                                                 : Datum{.poison = {op.site, Fault::InactiveLane, everyLane}};
  }
}

void Machine::meetInWorkgroup(const Party &party, std::span<const Invocation> members) {
  const Instruction &op = party.front()->stoppedAt();
  if (party.size() != members.size())
    find(*party.front(), FindingKind::DivergentBarrier, op.site, [&] {
      size_t absent = 0;
      while (absent < party.size() && party[absent]->local == absent)
        ++absent;
      return cat("a barrier that not all reach: only ", party.size(), " of the workgroup's ", members.size(),
                 " invocations come to this '", code_.sites[op.site].name, "', and (",
                 join(members[absent].id, ", "), ") does not");
    });
  if (op.opcode == Opcode::Barrier) {
    clock_.passBarrier();
    return;
  }
  if (op.opcode == Opcode::Publish) {
    published_.assign(members.size(), {});
    for (const Invocation *self : party)
      published_[self->local] = self->data[op.a];
    return;
  }
  std::optional<Datum> total;
  for (const Invocation *self : party)
    if (op.opcode == Opcode::AllReduce || !total)
      reduceInto(total, self->data[op.a], op);
  for (Invocation *self : party)
    self->data[op.result] = *total;
}

} // namespace texel::reference
