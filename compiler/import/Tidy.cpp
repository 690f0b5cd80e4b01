#include "compiler/import/Tidy.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace texel::importer {
namespace {

Value *resolved(Value *value) {
  while (value->replacement)
    value = value->replacement;
  return value;
}

/// Replaces what a loop or a branch hands on unchanged.
void bypass(Op &op) {
  auto replace = [](std::initializer_list<Value *> values, Value *by) {
    for (Value *value : values)
      value->replacement = by;
  };
  if (op.form == Form::For) {
    const Block &body = *op.blocks[0];
    for (size_t i = 0; i < op.results.size(); ++i)
      if (resolved(body.yields[i]) == body.arguments[i + 1])
        replace({body.arguments[i + 1], op.results[i]}, op.operands[i + 3]);
  } else if (op.form == Form::While) {
    const Block &before = *op.blocks[0];
    const Block &after = *op.blocks[1];
    for (size_t out = 0; out < op.results.size(); ++out)
      if (size_t in = positionIn(before.arguments, resolved(before.yields[out]));
          in < op.operands.size() && resolved(after.yields[in]) == after.arguments[out])
        replace({before.arguments[in], after.arguments[out], op.results[out]}, op.operands[in]);
  } else if (op.form == Form::If || op.form == Form::Switch) {
    for (size_t i = 0; i < op.results.size(); ++i)
      if (Value *first = resolved(op.blocks[0]->yields[i]);
          std::ranges::all_of(op.blocks, [&](const Block *arm) { return resolved(arm->yields[i]) == first; }))
        replace({op.results[i]}, first);
  }
}

void bypassAll(const Block &block) {
  for (Op *op : block.ops) {
    for (const Block *inner : op->blocks)
      bypassAll(*inner);
    bypass(*op);
  }
}

void resolveAll(Block &block) {
  for (Op *op : block.ops) {
    std::ranges::transform(op->operands, op->operands.begin(), resolved);
    op->test = op->test ? resolved(op->test) : nullptr;
    for (Block *inner : op->blocks)
      resolveAll(*inner);
  }
  std::ranges::transform(block.yields, block.yields.begin(), resolved);
}

/// Marks what the writes depend on, through branches, loops and calls.
class Liveness {
public:
  explicit Liveness(const Draft &draft) {
    for (Routine *routine : draft.routines) {
      routine->wanted.assign(routine->body.yields.size(), routine == draft.routines.back());
      routines_[&routine->body] = routine;
      survey(routine->body, nullptr);
    }
    for (const Routine *routine : draft.routines)
      forEachOp(routine->body, [&](Op &op) {
        if (op.effect == Effect::Writes)
          keep(&op);
      });
    need(draft.routines.back()->body.yields);
    while (!work_.empty()) {
      Value *value = work_.back();
      work_.pop_back();
      value->op ? traceResult(*value->op, positionIn(value->op->results, value)) : traceArgument(value);
    }
  }

  bool isCalled(const Routine *routine) const { return calls_.contains(routine); }

private:
  void survey(const Block &block, Op *owner) {
    owners_[&block] = owner;
    for (Op *op : block.ops) {
      parents_[op] = owner;
      for (const Block *inner : op->blocks)
        survey(*inner, op);
    }
  }

  void need(Value *value) {
    if (!std::exchange(value->live, true))
      work_.push_back(value);
  }
  void need(std::span<Value *const> values) {
    for (Value *value : values)
      need(value);
  }

  void keep(Op *op) {
    for (; op && !std::exchange(op->live, true); op = parents_[op]) {
      if (op->form == Form::Call) {
        calls_[op->callee].push_back(op);
        for (size_t i = 0; i < op->operands.size(); ++i)
          if (op->callee->body.arguments[i]->live)
            need(op->operands[i]);
      } else if (op->form == Form::While) {
        need(op->test);
      } else {
        need(std::span(op->operands).first(op->form == Form::For ? 3 : op->operands.size()));
      }
      if (op->form == Form::Swap)
        need(op->blocks[0]->yields);
    }
  }

  void traceResult(Op &op, size_t position) {
    keep(&op);
    if (op.form == Form::Call) {
      op.callee->wanted[position] = true;
      need(op.callee->body.yields[position]);
    } else if (op.form == Form::For) {
      need(op.operands[position + 3]);
    }
    if (op.form != Form::Swap)
      for (const Block *block : std::span(op.blocks).first(op.form == Form::While ? 1 : op.blocks.size()))
        need(block->yields[position]);
  }

  void traceArgument(const Value *argument) {
    size_t position = positionIn(argument->block->arguments, argument);
    Op *op = owners_[argument->block];
    if (!op) {
      if (auto calls = calls_.find(routines_.at(argument->block)); calls != calls_.end())
        for (const Op *call : calls->second)
          need(call->operands[position]);
    } else if (op->form == Form::For && position > 0) {
      need(op->results[position - 1]);
    } else if (op->form == Form::While && argument->block == op->blocks[1]) {
      need(op->results[position]);
    } else if (op->form == Form::While) {
      need(op->operands[position]);
      need(op->blocks[1]->yields[position]);
    }
  }

  Values work_;
  std::unordered_map<const Block *, Op *> owners_;
  std::unordered_map<const Block *, Routine *> routines_;
  std::unordered_map<const Op *, Op *> parents_;
  std::unordered_map<const Routine *, std::vector<Op *>> calls_;
};

std::vector<bool> liveIn(const Values &values) {
  std::vector<bool> live;
  for (const Value *value : values)
    live.push_back(value->live);
  return live;
}

/// `keep` is about the values from `first` on.
void filter(Values &values, const std::vector<bool> &keep, size_t first = 0) {
  Values all = std::exchange(values, {});
  for (size_t i = 0; i < all.size(); ++i)
    if (i < first || keep[i - first])
      values.push_back(all[i]);
}

void sweep(Block &block) {
  std::erase_if(block.ops, [](const Op *op) { return !op->live; });
  for (Op *op : block.ops) {
    for (Block *inner : op->blocks)
      sweep(*inner);
    if (op->form == Form::Plain || op->form == Form::Constant || op->form == Form::Swap)
      continue;
    std::vector<bool> live = op->form == Form::Call ? op->callee->wanted : liveIn(op->results);
    filter(op->results, live);
    if (op->form == Form::Call) {
      filter(op->operands, liveIn(op->callee->body.arguments));
    } else if (op->form == Form::While) {
      std::vector<bool> carried = liveIn(op->blocks[0]->arguments);
      for (Values *values : {&op->operands, &op->blocks[0]->arguments, &op->blocks[1]->yields})
        filter(*values, carried);
      filter(op->blocks[0]->yields, live);
      filter(op->blocks[1]->arguments, live);
    } else {
      for (Block *inner : op->blocks)
        filter(inner->yields, live);
    }
    if (op->form == Form::For) {
      filter(op->operands, live, 3);
      filter(op->blocks[0]->arguments, live, 1);
    }
  }
}

/// GLSL overloads functions, and a helper is raised once for each image that it is given.
void nameApart(Draft &draft) {
  std::set<std::string> taken;
  for (const Table &table : draft.tables)
    taken.insert(table.name);
  auto settle = [&](Routine *routine) {
    std::string stem = routine->name;
    for (int n = 1; !taken.insert(routine->name).second; ++n)
      routine->name = cat(stem, "_", n);
  };
  settle(draft.routines.back());
  std::for_each(draft.routines.begin(), draft.routines.end() - 1, settle);
}

} // namespace

void tidy(Draft &draft) {
  for (Routine *routine : draft.routines) {
    bypassAll(routine->body);
    resolveAll(routine->body);
  }
  Liveness liveness(draft);
  const Routine *kernel = draft.routines.back();
  std::erase_if(draft.routines,
                [&](const Routine *routine) { return routine != kernel && !liveness.isCalled(routine); });
  for (Routine *routine : draft.routines) {
    sweep(routine->constants);
    sweep(routine->body);
  }
  for (Routine *routine : draft.routines)
    if (routine != kernel) {
      filter(routine->body.arguments, liveIn(routine->body.arguments));
      filter(routine->body.yields, routine->wanted);
    }
  nameApart(draft);
}

} // namespace texel::importer
