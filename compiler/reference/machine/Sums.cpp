#include "compiler/reference/machine/Sums.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace texel::reference {
namespace {

using Operand = Register Instruction::*;

bool is(const Instruction &op, LaneFunction function) {
  return op.opcode == Opcode::Lanes && op.function == function;
}

struct Functions {
  LaneFunction add = laneFunction("addf");
  LaneFunction subtract = laneFunction("subf");
  LaneFunction multiply = laneFunction("mulf");
  LaneFunction fma = laneFunction("fma");
  LaneFunction promise = laneFunction("promise");
};

const Functions &functions() {
  static const Functions kFunctions;
  return kFunctions;
}

/// The operands at which an instruction may go on with a sum, or with a product.
std::vector<Operand> continuedAt(const Instruction &op, bool products, bool relaxed) {
  if (!relaxed && (op.rule.mode & kReassociate) == 0)
    return {};
  if (is(op, products ? functions().multiply : functions().add))
    return {&Instruction::a, &Instruction::b};
  if (!products && (is(op, functions().subtract) || is(op, functions().fma)))
    return {is(op, functions().fma) ? &Instruction::c : &Instruction::a};
  return {};
}

/// Where a value can go as it is, or by such a step. A view stands for its memory.
struct Flows {
  std::vector<std::vector<Register>> forwards;
  std::vector<std::vector<Register>> backwards;
  /// Every cycle passes one of these.
  std::set<Register> keepers;

  Flows(const Routine &routine, bool products, bool relaxed)
      : forwards(routine.registers.size()), backwards(routine.registers.size()) {
    for (const Instruction &op : routine.instructions) {
      for (Operand operand : continuedAt(op, products, relaxed))
        add(op.*operand, op.result);
      if (op.opcode == Opcode::Move || op.opcode == Opcode::Load || is(op, functions().promise))
        add(op.a, op.result);
      if (op.opcode == Opcode::Select) {
        add(op.b, op.result);
        add(op.c, op.result);
      }
      for (size_t at = 0; op.opcode == Opcode::Permute && at < op.list.size(); at += 2)
        add(op.list[at], op.result);
      // An atomic's order is the device's, whatever its flags.
      if (op.opcode == Opcode::Store && op.rule.mode == 0)
        add(op.b, op.a);
      if (op.opcode == Opcode::Move || op.opcode == Opcode::Store)
        keepers.insert(op.opcode == Opcode::Move ? op.result : op.a);
    }
  }

  void add(Register from, Register to) {
    forwards[from].push_back(to);
    backwards[to].push_back(from);
  }

  /// All that lies on a cycle with `start`.
  std::set<Register> cycleOf(Register start) const {
    auto reach = [&](const std::vector<std::vector<Register>> &edges, const std::set<Register> *within) {
      std::set<Register> reached;
      for (std::vector<Register> pending = edges[start]; !pending.empty();) {
        Register next = pending.back();
        pending.pop_back();
        if ((!within || within->contains(next)) && reached.insert(next).second)
          pending.insert(pending.end(), edges[next].begin(), edges[next].end());
      }
      return reached;
    };
    std::set<Register> after = reach(forwards, nullptr);
    return reach(backwards, &after);
  }
};

/// Half the distance from 1 to the next value.
double roundoffOf(ElementType type) {
  return type.bits == 64                  ? 0x1p-53
         : type.bits == 32                ? 0x1p-24
         : type.kind == ScalarKind::Float ? 0x1p-11
                                          : 0x1p-8;
}

} // namespace

Sums::Sums(Code &code, bool relaxed) {
  for (Routine &routine : code.routines)
    findIn(routine, relaxed);
}

void Sums::findIn(Routine &routine, bool relaxed) {
  for (bool products : {false, true}) {
    auto isStep = [&](const Instruction &op) { return !continuedAt(op, products, relaxed).empty(); };
    if (std::ranges::none_of(routine.instructions, isStep))
      continue;
    Flows flows(routine, products, relaxed);
    // By register: its place in `lanes_`, from 1.
    std::vector<size_t> cycles(routine.registers.size());
    for (Register keeper : flows.keepers) {
      std::set<Register> cycle = cycles[keeper] == 0 ? flows.cycleOf(keeper) : std::set<Register>();
      if (!cycle.empty())
        lanes_.emplace_back();
      for (Register member : cycle)
        cycles[member] = lanes_.size();
    }
    for (Instruction &op : routine.instructions) {
      std::vector<Operand> operands = continuedAt(op, products, relaxed);
      std::erase_if(operands, [&](Operand operand) {
        return cycles[op.*operand] == 0 || cycles[op.*operand] != cycles[op.result];
      });
      if (operands.size() != 1)
        continue;
      steps_.push_back({operands[0], cycles[op.result] - 1});
      op.sum = steps_.size();
    }
  }
}

void Sums::afterStep(const Instruction &op, std::span<Datum> data, Dim3 invocation, int direction) {
  const Step &step = steps_[op.sum - 1];
  ElementType type = op.rule.to;
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    auto valueOf = [&](Register value) -> long double { return floatValue(data[value].lanes[lane], type); };
    Lane &sum = lanes_[step.lanes][lane];
    if (Register sofar = op.*step.sofar; sum.bits != data[sofar].lanes[lane] || sum.invocation != invocation)
      sum = {invocation, std::nullopt, valueOf(sofar), static_cast<double>(std::abs(valueOf(sofar)))};
    long double term = op.function == functions().fma ? valueOf(op.a) * valueOf(op.b)
                                                      : valueOf(step.sofar == &Instruction::a ? op.b : op.a);
    if (op.function == functions().multiply) {
      sum.exact *= term;
      sum.size = 4 * static_cast<double>(std::abs(sum.exact));
    } else {
      sum.exact += op.function == functions().subtract ? -term : term;
      sum.size += static_cast<double>(std::abs(term));
    }
    auto result = static_cast<double>(sum.exact);
    auto steps = static_cast<double>(++sum.steps);
    // A tree errs by a rounding for each of its levels. Errors of either sign in a long run of steps add up
    // as their root.
    if (direction != 0 && std::isfinite(sum.size) && sum.size != 0)
      result +=
          direction * roundoffOf(type) * sum.size * std::max(std::log2(steps + 1), std::sqrt(steps) / 2);
    sum.bits = data[op.result].lanes[lane] = floatBits(result, type);
  }
}

} // namespace texel::reference
