#include "compiler/import/spirv/Structure.h"

#include <algorithm>

namespace texel::importer {
namespace {

using enum Statement::Kind;

/// MLIR's parser takes 200 levels; flags and lines of a loop add some to these.
constexpr unsigned kMaxNesting = 120;
constexpr unsigned kMaxMovedNesting = 32;
/// A case that another falls into is copied.
constexpr size_t kMaxStatements = 200'000;

bool leaves(const Statement &statement, uint32_t scope);

bool leaves(const Statements &statements, uint32_t scope) {
  return std::ranges::any_of(statements,
                             [&](const Statement &statement) { return leaves(statement, scope); });
}

bool leaves(const Statement &statement, uint32_t scope) {
  return (statement.kind == Leave && statement.scope == scope) ||
         std::ranges::any_of(statement.arms, [&](const Statements &arm) { return leaves(arm, scope); });
}

bool goesOn(const Statement &statement);

bool goesOn(const Statements &statements) { return statements.empty() || goesOn(statements.back()); }

bool goesOn(const Statement &statement) {
  switch (statement.kind) {
  case Leave:
    return false;
  case Branch:
    return std::ranges::any_of(statement.arms, [](const Statements &arm) { return goesOn(arm); });
  case Scope:
    return goesOn(statement.arms[0]) || leaves(statement, statement.scope);
  case Loop:
    return leaves(statement, statement.scope);
  default:
    return true;
  }
}

uint32_t outermostLeft(const Statement &statement) {
  uint32_t outermost = statement.kind == Leave ? statement.scope : UINT32_MAX;
  for (const Statements &arm : statement.arms)
    for (const Statement &inner : arm)
      outermost = std::min(outermost, outermostLeft(inner));
  bool closes = statement.kind == Scope || statement.kind == Loop;
  return closes && outermost >= statement.scope ? UINT32_MAX : outermost;
}

void append(Statements &statements, Statements more) {
  std::ranges::move(more, std::back_inserter(statements));
}

/// Moves what follows a branch into its only arm that goes on.
void nest(Statements &statements, unsigned depth) {
  for (auto at = statements.begin(); at != statements.end(); ++at) {
    if (at->kind != Branch)
      continue;
    auto open = [](const Statements &arm) { return goesOn(arm); };
    if (depth < kMaxMovedNesting && std::ranges::count_if(at->arms, open) == 1) {
      std::move(at + 1, statements.end(), std::back_inserter(*std::ranges::find_if(at->arms, open)));
      statements.erase(at + 1, statements.end());
    }
    for (Statements &arm : at->arms)
      nest(arm, depth + 1);
  }
}

void dropLastLeaves(Statements &statements, uint32_t scope) {
  if (!statements.empty() && statements.back().kind == Leave && statements.back().scope == scope)
    statements.pop_back();
  if (!statements.empty() && (statements.back().kind == Branch || statements.back().kind == Scope))
    for (Statements &arm : statements.back().arms)
      dropLastLeaves(arm, scope);
}

/// Puts a Scope around no more than needs it.
void wrap(Statements &statements, uint32_t scope) {
  auto needsIt = [&](const auto &part) { return leaves(part, scope); };
  auto first = std::ranges::find_if(statements, needsIt);
  if (first == statements.end())
    return;
  if (first + 1 == statements.end() && first->kind == Branch &&
      std::ranges::count_if(first->arms, needsIt) == 1)
    return wrap(*std::ranges::find_if(first->arms, needsIt), scope);
  Statement wrapper = {.kind = Scope, .scope = scope};
  std::move(first, statements.end(), std::back_inserter(wrapper.arms.emplace_back()));
  statements.erase(first, statements.end());
  statements.push_back(std::move(wrapper));
}

class Walker {
public:
  Walker(const Module &module, const Function &function) : module_(module), function_(function) {}

  Statements run() {
    return scoped(0, [&] { return walk(function_.firstBlock, false); });
  }

private:
  /// Branching to `label` leaves `scope`.
  struct Target {
    Id label;
    uint32_t scope;
  };

  void open(Id label, Place place) {
    if (targets_.size() == kMaxNesting)
      throw Refusal("branches and loops are nested too deeply; flatten them, or use a switch", place);
    targets_.push_back({label, scopes_++});
  }

  template <class Body> Statements scoped(Id label, const Body &body, Place place = {}) {
    open(label, place);
    Statements statements = body();
    uint32_t scope = targets_.back().scope;
    targets_.pop_back();
    nest(statements, targets_.size());
    dropLastLeaves(statements, scope);
    wrap(statements, scope);
    return statements;
  }

  const BasicBlock &blockAt(Id label) {
    auto found = function_.blocks.find(label);
    if (found == function_.blocks.end() || ++statements_ > kMaxStatements)
      throw Refusal("this function's branches have no structure that can be imported", function_.head->place);
    return found->second;
  }

  bool leavesFor(Id label, Statements &statements) const {
    auto target = std::find_if(targets_.rbegin(), targets_.rend(),
                               [&](const Target &other) { return other.label == label; });
    if (target != targets_.rend())
      statements.push_back({.kind = Leave, .scope = target->scope});
    return target != targets_.rend();
  }

  void addEdge(const BasicBlock &from, Id to, Statements &statements) {
    if (const BasicBlock &block = blockAt(to); block.code[0]->opcode == spv::OpPhi)
      statements.push_back({Edge, &block, from.label});
  }

  Statements follow(const BasicBlock &from, Id to) {
    Statements statements;
    addEdge(from, to, statements);
    if (!leavesFor(to, statements))
      append(statements, walk(to, false));
    return statements;
  }

  Statements branch(const BasicBlock &block) {
    const Instruction &end = block.end();
    Statement choice = {Branch, &block};
    std::vector<Id> labels;
    if (end.opcode == spv::OpSwitch) {
      size_t words = module_.typeOf(end[0])[0] > 32 ? 2 : 1;
      for (size_t at = 2; at < end.operands.size(); at += words + 1) {
        Id label = end[at + words];
        if (label == end[1])
          continue;
        size_t arm = std::ranges::find(labels, label) - labels.begin();
        if (arm == labels.size()) {
          labels.push_back(label);
          choice.cases.emplace_back();
        }
        choice.cases[arm].push_back(end[at] | (words == 2 ? uint64_t{end[at + 1]} << 32U : 0));
      }
      labels.push_back(end[1]);
    } else if (end.opcode == spv::OpBranchConditional) {
      labels = {end[1], end[2]};
    } else {
      labels = {end[0]};
    }
    if (labels.size() == 1 || labels[0] == labels[1])
      return follow(block, labels[0]);
    for (Id label : labels)
      choice.arms.push_back(follow(block, label));
    Statements statements;
    statements.push_back(std::move(choice));
    return statements;
  }

  Statement loop(const BasicBlock &header) {
    const Instruction &merge = *header.merge;
    open(merge[0], merge.place);
    Statement result = {.kind = Loop, .block = &header, .scope = targets_.back().scope};
    result.arms.push_back(scoped(header.label, [&] {
      if (merge[1] == header.label)
        return walk(header.label, true);
      Statements turn = scoped(merge[1], [&] { return walk(header.label, true); });
      if (goesOn(turn))
        append(turn, walk(merge[1], false));
      return turn;
    }));
    targets_.pop_back();
    return result;
  }

  /// From a block on, until every way has left some scope.
  Statements walk(Id label, bool isInsideItsLoop) {
    if (++depth_ > 4 * kMaxNesting)
      throw Refusal("branches are nested too deeply; flatten them", function_.head->place);
    Statements statements;
    do {
      const BasicBlock &block = blockAt(label);
      bool headsLoop = block.merge && block.merge->opcode == spv::OpLoopMerge;
      if (headsLoop && !std::exchange(isInsideItsLoop, false)) {
        statements.push_back(loop(block));
        label = (*block.merge)[0];
        continue;
      }
      statements.push_back({Code, &block});
      spv::Op end = block.end().opcode;
      if (end == spv::OpBranch) {
        label = block.end()[0];
        addEdge(block, label, statements);
      } else if (end != spv::OpBranchConditional && end != spv::OpSwitch) {
        statements.push_back({.kind = Leave, .scope = 0});
      } else if (block.merge && !headsLoop) {
        label = (*block.merge)[0];
        append(statements, scoped(label, [&] { return branch(block); }, block.end().place));
      } else {
        append(statements, branch(block));
      }
    } while (goesOn(statements) && !leavesFor(label, statements));
    --depth_;
    return statements;
  }

  const Module &module_;
  const Function &function_;
  std::vector<Target> targets_;
  uint32_t scopes_ = 0;
  size_t statements_ = 0;
  unsigned depth_ = 0;
};

} // namespace

Statements structureOf(const Module &module, const Function &function) {
  return Walker(module, function).run();
}

bool mayLeave(const Statement &statement) { return outermostLeft(statement) != UINT32_MAX; }

} // namespace texel::importer
