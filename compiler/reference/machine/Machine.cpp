#include "compiler/reference/machine/Machine.h"

#include <algorithm>

namespace texel::reference {
namespace {

std::string_view describe(Fault fault) {
  switch (fault) {
  case Fault::DivisionByZero:
    return "division by zero";
  case Fault::DivisionOverflow:
    return "overflow: the least integer divided by -1";
  case Fault::OversizedShift:
    return "oversized shift: the amount is negative, or not less than the type's width,";
  case Fault::Wrapped:
    return "an overflow that its flags rule out";
  case Fault::Inexact:
    return "a remainder that 'exact' rules out";
  case Fault::NotRepresentable:
    return "a float that is NaN or outside the integer's range";
  case Fault::NotFinite:
    return "a NaN or an infinity that its fastmath flags rule out";
  case Fault::NoSuchLane:
    return "a lane or a dimension that does not exist";
  case Fault::InactiveLane:
    return "a read from a lane that is out of range or inactive";
  case Fault::BadCoordinate:
    return "a coordinate that is not finite, or a direction of length zero,";
  default:
    return "poison";
  }
}

void copyLane(Datum &to, unsigned lane, const Datum &from, unsigned fromLane) {
  to.lanes[lane] = from.lanes[fromLane];
  to.poison.add(from.poison, (from.poison.lanes >> fromLane & 1U) << lane);
}

Datum select(const Instruction &op, const Datum &condition, const Datum &ifTrue, const Datum &ifFalse) {
  Datum result;
  for (unsigned lane = 0; lane < op.rule.to.lanes; ++lane)
    copyLane(result, lane, condition.lanes[lane] != 0 ? ifTrue : ifFalse, lane);
  result.poison.add(condition.poison, condition.poison.lanes);
  return result;
}

Datum permute(const Instruction &op, const Datum *data) {
  Datum result;
  for (size_t lane = 0; lane < op.list.size() / 2; ++lane)
    copyLane(result, lane, data[op.list[2 * lane]], op.list[(2 * lane) + 1]);
  return result;
}

/// A loop's bound or counter, wide enough that a step cannot overflow.
__int128 loopValue(const Instruction &op, const Datum &value) {
  return op.rule.mode != 0 ? __int128{value.lanes[0]} : signExtend(value.lanes[0], op.rule.to.bits);
}

} // namespace

void Machine::find(const Invocation &self, FindingKind kind, uint32_t site,
                   const std::function<std::string()> &message) {
  log_.find(kind, code_.sites[site].location, self.id, message);
  if (self.traced)
    options_.tracer->log().find(kind, code_.sites[site].location, self.id, message);
}

void Machine::reportPoison(const Invocation &self, Poison poison, uint32_t user) {
  FindingKind kind = poison.fault == Fault::DivisionByZero   ? FindingKind::DivisionByZero
                     : poison.fault == Fault::OversizedShift ? FindingKind::OversizedShift
                                                             : FindingKind::Undefined;
  find(self, kind, poison.site, [&] {
    std::string message = cat(describe(poison.fault), " in '", code_.sites[poison.site].name, "'");
    if (user != poison.site)
      message += cat("; line ", code_.sites[user].location.line, " uses the undefined result");
    return message;
  });
}

inline void Machine::computeLanes(Invocation &self, const Instruction &op) {
  const Datum &a = self.data[op.a];
  const Datum &b = self.data[op.b];
  const Datum &c = self.data[op.c];
  Datum &result = self.data[op.result];
  Poison poison = a.poison;
  poison.add(b.poison, b.poison.lanes);
  poison.add(c.poison, c.poison.lanes);
  for (unsigned lane = 0; lane < op.rule.to.lanes; ++lane) {
    Fault fault = Fault::None;
    result.lanes[lane] = op.function(a.lanes[lane], b.lanes[lane], c.lanes[lane], op.rule, fault);
    if (fault == Fault::None || (poison.lanes >> lane & 1U) != 0)
      continue;
    // A bad division is undefined at once; but outside the grid, where loads give zeros, only if it is used.
    if ((fault == Fault::DivisionByZero || fault == Fault::DivisionOverflow) && self.inGrid)
      reportPoison(self, {op.site, fault}, op.site);
    else
      poison.add({op.site, fault}, 1U << lane);
  }
  result.poison = poison;
}

bool Machine::startLoop(Invocation &self, const Instruction &op) {
  self.data[op.result] = {{defined(self, op.a, op).lanes[0], 0}};
  if (loopValue(op, self.data[op.a]) >= loopValue(op, defined(self, op.b, op)))
    return false;
  if (loopValue(op, defined(self, op.c, op)) > 0)
    return true;
  find(self, FindingKind::Undefined, op.site, [] { return "the loop's step is not positive"; });
  return false;
}

void Machine::print(Invocation &self, const Instruction &op) {
  const PrintFormat &format = code_.prints[op.number];
  std::vector<uint64_t> values;
  values.reserve(op.list.size());
  for (Register value : op.list)
    values.push_back(defined(self, value, op).lanes[0]);
  bool asserts = op.opcode == Opcode::Assert;
  KernelMessage message = {asserts ? ReportKind::Assert : ReportKind::Print, code_.sites[op.site].location,
                           self.id, asserts ? format.text : formatPrint(format.text, format.types, values)};
  if (self.traced)
    options_.tracer->log().say(message);
  log_.say(std::move(message));
}

void Machine::execute(Invocation &self) {
  const Instruction *instructions = self.routine->instructions.data();
  Datum *data = self.data.data();
  for (uint32_t next = self.next;;) {
    const Instruction &op = instructions[next++];
    switch (op.opcode) {
    case Opcode::Lanes:
      computeLanes(self, op);
      if (op.bound != nullptr && inPass_ && self.inGrid)
        options_.latitude->afterFunction(op, self.data);
      if (op.sum != 0)
        options_.latitude->afterSum(op, self.data, self.id);
      break;
    case Opcode::Move:
      data[op.result] = data[op.a];
      break;
    case Opcode::MoveView:
      self.views[op.result] = self.views[op.a];
      break;
    case Opcode::Select:
      data[op.result] = select(op, data[op.a], data[op.b], data[op.c]);
      break;
    case Opcode::Pick:
      data[op.result] = data[op.list[std::min<uint64_t>(data[op.a].lanes[0], op.list.size() - 1)]];
      break;
    case Opcode::Permute:
      data[op.result] = permute(op, data);
      break;

    case Opcode::Jump:
      next = op.number;
      break;
    case Opcode::JumpUnless:
      if (defined(self, op.a, op).lanes[0] == 0)
        next = op.number;
      break;
    case Opcode::LoopStart:
      if (!startLoop(self, op))
        next = op.number;
      break;
    case Opcode::LoopNext:
      if (__int128 counter = loopValue(op, data[op.result]) + loopValue(op, data[op.c]);
          counter < loopValue(op, data[op.b])) {
        data[op.result].lanes[0] = lowBits(static_cast<uint64_t>(counter), op.rule.to.bits);
        ++data[op.result].lanes[1];
        next = op.number;
      }
      break;
    case Opcode::Tick:
      ++data[op.result].lanes[1];
      break;
    case Opcode::Builtin:
      data[op.result] = indexDatum(builtin(self, op));
      break;

    case Opcode::Load:
      readIndices(self, op);
      data[op.result] =
          load(self, op, *self.views[op.a], op.b == kNone ? 0 : defined(self, op.b, op).index());
      break;
    case Opcode::Store:
      readIndices(self, op);
      store(self, op, *self.views[op.a], data[op.b]);
      break;
    case Opcode::Copy:
      copy(self, op);
      break;
    case Opcode::Dim:
      data[op.result] = dimension(self, op);
      break;
    case Opcode::Quantize:
      data[op.result] = quantize(data[op.a], op.rule.from, static_cast<Format>(op.number));
      break;
    case Opcode::Levels:
      data[op.result] = indexDatum(self.views[op.a]->levels());
      break;
    case Opcode::Allocate:
      allocate(self, op);
      break;
    case Opcode::Cast:
    case Opcode::Subview:
    case Opcode::Transpose:
    case Opcode::Reshape:
    case Opcode::Reinterpret:
    case Opcode::Pun:
      self.views[op.result] = makeView(self, op);
      break;
    case Opcode::Level:
      self.views[op.result] = levelView(self, op);
      break;
    case Opcode::Offset:
      data[op.result] = indexDatum(locator_.offsetOf(*self.views[op.a], std::nullopt));
      break;
    case Opcode::Stride:
      data[op.result] = indexDatum(locator_.offsetOf(*self.views[op.a], op.number) -
                                   locator_.offsetOf(*self.views[op.a], std::nullopt));
      break;
    case Opcode::Global:
      self.views[op.result] = variable(op.number);
      break;
    case Opcode::Sample:
    case Opcode::Gather:
      data[op.result] = lookUp(self, op);
      break;

    case Opcode::Stop:
    case Opcode::Barrier:
    case Opcode::AllReduce:
    case Opcode::Publish:
    case Opcode::First:
    case Opcode::SubgroupReduce:
    case Opcode::Shuffle:
    case Opcode::Broadcast:
    case Opcode::SubgroupScan:
      self.next = next - 1;
      return;
    case Opcode::Peek:
      data[op.result] = published_[data[op.a].lanes[0]];
      break;

    case Opcode::Assert:
    case Opcode::Print:
      if (self.inGrid && (op.opcode == Opcode::Print || defined(self, op.a, op).lanes[0] == 0))
        print(self, op);
      break;
    case Opcode::Record:
      if (self.traced)
        options_.tracer->step(code_.sites[op.site], op.rule.to, data[op.a]);
      break;

    case Opcode::Launch:
      launchFromHost(self, op);
      if (options_.tracer && options_.tracer->finished())
        return;
      break;
    case Opcode::BeginPass:
      beginPass(self.routine->signature.name, code_.sites[op.site].location);
      checkRaces_ = op.rule.mode == 1;
      break;
    case Opcode::BeginPoint:
      beginPoint(self, op);
      break;
    case Opcode::EndPass:
      self.id = {0, 0, 0};
      self.traced = false;
      endPass();
      break;
    }
  }
}

} // namespace texel::reference
