// Branches and loops as `scf`. A Leave that remains clears the flag `running` of each scope that it leaves,
// and what follows is done only while the flag holds.
#include "compiler/import/raise/Raiser.h"

#include <algorithm>

namespace texel::importer {
namespace {

using enum Statement::Kind;

/// Whether a block is short, and defined whatever the values, so that a select can stand for its branch.
bool isCheap(const Block &block) {
  constexpr size_t kMaxOperations = 10;
  constexpr std::string_view kHarmless[] = {
      "arith.cmpi",    "arith.cmpf",           "arith.andi",      "arith.ori",        "arith.xori",
      "arith.addi",    "arith.subi",           "arith.select",    "arith.index_cast", "memref.dim",
      "gpu.global_id", "vector.from_elements", "vector.broadcast"};
  return block.ops.size() <= kMaxOperations && std::ranges::all_of(block.ops, [&](const Op *op) {
           return std::ranges::count(kHarmless, op->name) != 0 ||
                  (op->name == "vector.extract" && op->operands.size() == 1);
         });
}

bool onlyLeaves(const Statements &arm, uint32_t scope) {
  return !arm.empty() && arm.back().kind == Leave && arm.back().scope == scope &&
         std::all_of(arm.begin(), arm.end() - 1, [](const Statement &statement) {
           return statement.kind == Edge || (statement.kind == Code && statement.block->code.size() == 1);
         });
}

/// A loop's only way out, where that is a test that each turn reaches.
struct LoopTest {
  size_t position;
  size_t leavingArm;
};

std::optional<LoopTest> findTest(const Statement &loop) {
  const Statements &body = loop.arms[0];
  auto test = std::ranges::find_if(body, mayLeave);
  if (test == body.end() || test->kind != Branch || !test->cases.empty() ||
      std::any_of(test + 1, body.end(), mayLeave))
    return std::nullopt;
  for (size_t arm : {0, 1})
    if (onlyLeaves(test->arms[arm], loop.scope) && std::ranges::none_of(test->arms[1 - arm], mayLeave))
      return LoopTest{static_cast<size_t>(test - body.begin()), arm};
  return std::nullopt;
}

} // namespace

void Raiser::raise(std::span<const Statement> statements) {
  for (bool mayHaveLeft = false; !statements.empty(); mayHaveLeft = true) {
    size_t count = std::min<size_t>(std::ranges::find_if(statements, mayLeave) - statements.begin() + 1,
                                    statements.size());
    auto run = [&] {
      for (const Statement &statement : statements.first(count))
        raise(statement);
    };
    if (mayHaveLeft) {
      Value *running = lookUp(slotOf(Hidden::Running, scopes_.back()))->at(0);
      Place place = build_.place;
      Arm rest = inArm(run);
      build_.place = place;
      branch(running, std::move(rest), inArm([] {}));
    } else {
      run();
    }
    statements = statements.subspan(count);
  }
}

void Raiser::raiseEdge(const Statement &edge) {
  for (const Instruction *phi : edge.block->code)
    for (size_t i = 0; phi->opcode == spv::OpPhi && i < phi->operands.size(); i += 2)
      if ((*phi)[i + 1] == edge.from)
        set(slotOf(Hidden::Incoming, phi->result), leavesOf((*phi)[i]));
}

void Raiser::raise(const Statement &statement) {
  switch (statement.kind) {
  case Code:
    for (const Instruction *instruction : statement.block->code)
      raise(*instruction);
    break;
  case Edge:
    raiseEdge(statement);
    break;
  case Branch: {
    if (!statement.cases.empty())
      return raiseSwitch(statement);
    Place place = build_.place;
    Value *condition = valueOf(statement.block->end()[0]);
    if (std::optional<int64_t> known = integerIn(condition))
      return raise(statement.arms[known == 0 ? 1 : 0]);
    Arm whenTrue = inArm([&] { raise(statement.arms[0]); });
    Arm whenFalse = inArm([&] { raise(statement.arms[1]); });
    build_.place = place;
    return branch(condition, std::move(whenTrue), std::move(whenFalse));
  }
  case Scope:
    scopes_.push_back(statement.scope);
    set(slotOf(Hidden::Running, statement.scope), {build_.boolean(true)});
    raise(statement.arms[0]);
    frames_.back().erase(slotOf(Hidden::Running, statement.scope));
    scopes_.pop_back();
    break;
  case Loop:
    raiseLoop(statement);
    break;
  case Leave:
    for (uint32_t scope : scopes_)
      if (scope >= statement.scope)
        set(slotOf(Hidden::Running, scope), {build_.boolean(false)});
    break;
  }
}

Raiser::Arm Raiser::inArm(const std::function<void()> &body) {
  Arm arm = {raising_.draft.newBlock(), {}};
  build_.enter(arm.block);
  frames_.emplace_back();
  body();
  arm.frame = std::move(frames_.back());
  std::erase_if(arm.frame, [&](const auto &entry) { return !outlivesItsBlock(entry.first); });
  frames_.pop_back();
  build_.leave();
  return arm;
}

bool Raiser::outlivesItsBlock(Slot slot) const {
  auto id = static_cast<Id>(slot);
  return slot != id || survey_.escapes(id) || module_[id].opcode == spv::OpVariable ||
         module_[id].opcode == spv::OpFunctionParameter;
}

void Raiser::branch(Value *condition, Arm whenTrue, Arm whenFalse) {
  if (isCheap(*whenTrue.block) && isCheap(*whenFalse.block)) {
    for (Block *arm : {whenTrue.block, whenFalse.block})
      moveOps(*arm, build_.block(), build_.block().ops);
  } else if (whenTrue.block->ops.empty()) {
    condition = build_.negate(condition);
    std::swap(whenTrue, whenFalse);
  }
  std::vector<Arm> arms;
  arms.push_back(std::move(whenTrue));
  arms.push_back(std::move(whenFalse));
  join({.form = Form::If, .name = "scf.if", .operands = {condition}}, std::move(arms));
}

/// Adds a branch, with a result for each leaf on which its arms differ.
void Raiser::join(Op choice, std::vector<Arm> arms) {
  Frame joined;
  for (const Arm &arm : arms) {
    joined.insert(arm.frame.begin(), arm.frame.end());
    choice.blocks.push_back(arm.block);
  }
  auto isOutside = [&](const Value *value) { return std::ranges::count(choice.blocks, value->block) == 0; };
  std::vector<Type> types;
  std::vector<std::pair<Slot, size_t>> yielded;
  for (auto &[slot, leaves] : joined)
    for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
      // An arm that has no value for it never leads to a use.
      Value *filler = isOutside(leaves[leaf]) ? leaves[leaf] : build_.zero(leaves[leaf]->type);
      Values options;
      for (const Arm &arm : arms) {
        auto own = arm.frame.find(slot);
        const Values *values = own != arm.frame.end() ? &own->second : lookUp(slot);
        options.push_back(values ? values->at(leaf) : filler);
      }
      if (std::ranges::count(options, options[0]) == std::ssize(options))
        continue;
      if (choice.form == Form::If && std::ranges::all_of(options, isOutside)) {
        leaves[leaf] = build_.select(choice.operands[0], options[0], options[1]);
        giveName(leaves[leaf], nameOf(slot, leaf));
        continue;
      }
      for (size_t arm = 0; arm < arms.size(); ++arm)
        arms[arm].block->yields.push_back(options[arm]);
      types.push_back(leaves[leaf]->type);
      yielded.emplace_back(slot, leaf);
    }
  if (!types.empty() || std::ranges::any_of(arms, [](const Arm &arm) { return !arm.block->ops.empty(); })) {
    const Values &results = build_.add(std::move(choice), types)->results;
    for (size_t i = 0; i < results.size(); ++i) {
      auto [slot, leaf] = yielded[i];
      giveName(joined[slot][leaf] = results[i], nameOf(slot, leaf));
    }
  }
  for (auto &[slot, leaves] : joined)
    set(slot, std::move(leaves));
}

void Raiser::raiseSwitch(const Statement &choice) {
  Place place = build_.place;
  Value *selector = valueOf(choice.block->end()[0]);
  Op op = {.form = Form::Switch, .name = "scf.index_switch"};
  // An arm has one case, and an index 32 bits. So the other cases become that one, or wide ones the arm's
  // number.
  bool isWide = selector->type.bits > 32;
  Value *chosen = isWide ? build_.word(-1) : selector;
  for (const std::vector<uint64_t> &cases : choice.cases) {
    op.numbers.push_back(isWide ? std::ssize(op.numbers)
                                : signExtend(static_cast<int64_t>(cases[0]), selector->type.bits));
    for (uint64_t other : std::span(cases).subspan(isWide ? 0 : 1))
      chosen =
          build_.select(build_.compare("eq", selector, build_.like(selector, static_cast<int64_t>(other))),
                        build_.like(chosen, op.numbers.back()), chosen);
  }
  op.operands = {build_.toIndex(chosen)};
  std::vector<Arm> arms;
  arms.reserve(choice.arms.size());
  for (const Statements &arm : choice.arms)
    arms.push_back(inArm([&] { raise(arm); }));
  build_.place = place;
  join(std::move(op), std::move(arms));
}

void Raiser::findAssigned(const Statements &statements, std::set<Slot> &slots) const {
  for (const Statement &statement : statements) {
    for (const Statements &arm : statement.arms)
      findAssigned(arm, slots);
    if (statement.kind != Code)
      continue;
    for (const Instruction *instruction : statement.block->code) {
      if (instruction->opcode == spv::OpPhi)
        slots.insert(slotOf(Hidden::Incoming, instruction->result));
      for (Id variable : survey_.writtenBy(*instruction))
        slots.insert(variable);
    }
  }
}

void Raiser::raiseLoop(const Statement &loop) {
  Draft &draft = raising_.draft;
  std::span<const Statement> body = loop.arms[0];
  std::optional<LoopTest> test = findTest(loop);
  Place place = loop.block->merge->place.line != 0 ? loop.block->merge->place : build_.place;
  Op op = {.form = Form::While, .name = "scf.while"};
  std::set<Slot> assigned;
  findAssigned(loop.arms[0], assigned);
  std::erase_if(assigned, [&](Slot slot) { return !lookUp(slot); });

  Arm before = inArm([&] {
    for (Slot slot : assigned) {
      Values leaves = *lookUp(slot);
      for (size_t leaf = 0; leaf < leaves.size(); ++leaf)
        if (!leaves[leaf]->type.isMemory) {
          op.operands.push_back(leaves[leaf]);
          leaves[leaf] = draft.newValue(leaves[leaf]->type, &build_.block(), nameOf(slot, leaf));
          build_.block().arguments.push_back(leaves[leaf]);
        }
      set(slot, std::move(leaves));
    }
    if (test) {
      raise(body.first(test->position));
      const Statement &choice = body[test->position];
      Value *condition = valueOf(choice.block->end()[0]);
      op.test = test->leavingArm == 0 ? build_.negate(condition) : condition;
      const Statements &wayOut = choice.arms[test->leavingArm];
      return raise(std::span(wayOut).first(wayOut.size() - 1));
    }
    Slot running = slotOf(Hidden::Running, loop.scope);
    scopes_.push_back(loop.scope);
    set(running, {build_.boolean(true)});
    raise(body);
    op.test = lookUp(running)->at(0);
    frames_.back().erase(running);
    scopes_.pop_back();
  });

  std::map<Value *, size_t> passed;
  std::vector<Type> types;
  std::vector<std::string> names;
  for (const auto &[slot, leaves] : before.frame)
    for (size_t leaf = 0; leaf < leaves.size(); ++leaf)
      if (leaves[leaf]->block == before.block && passed.try_emplace(leaves[leaf], types.size()).second) {
        before.block->yields.push_back(leaves[leaf]);
        types.push_back(leaves[leaf]->type);
        names.push_back(leaves[leaf]->name.empty() ? nameOf(slot, leaf) : leaves[leaf]->name);
      }
  auto receive = [&](const Values &values) {
    for (size_t i = 0; i < values.size(); ++i)
      values[i]->name = names[i];
    for (auto [slot, leaves] : before.frame) {
      for (Value *&leaf : leaves)
        leaf = passed.contains(leaf) ? values[passed[leaf]] : leaf;
      set(slot, std::move(leaves));
    }
  };

  Arm after = inArm([&] {
    Block &block = build_.block();
    for (const Type &type : types)
      block.arguments.push_back(draft.newValue(type, &block));
    receive(block.arguments);
    if (test) {
      raise(body[test->position].arms[1 - test->leavingArm]);
      raise(body.subspan(test->position + 1));
    }
    for (Slot slot : assigned)
      std::ranges::copy_if(*lookUp(slot), std::back_inserter(block.yields),
                           [](const Value *leaf) { return !leaf->type.isMemory; });
  });
  if (after.block->yields.size() != op.operands.size())
    throw Refusal("a value changes its type in this loop");
  op.blocks = {before.block, after.block};
  build_.place = place;
  receive(addLoop(std::move(op), types));
}

} // namespace texel::importer
