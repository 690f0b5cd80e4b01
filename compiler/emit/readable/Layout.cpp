// A value with no name is written into its only use, unless that would move a read past a write, work into a
// loop, or a sum that must not be contracted out of a `precise` variable; or make a line too long.
#include "compiler/emit/readable/Naming.h"
#include "compiler/emit/readable/Steps.h"

#include <algorithm>

namespace texel::tree {
namespace {

using namespace spv;

/// About the operators and calls that a line has room for.
constexpr uint32_t kMaxWeight = 7;

/// An inlined value, with all that is inlined into it.
struct Expression {
  uint32_t weight = 0;
  /// Whether it is as good as a name, and may be written any number of times.
  bool isName = false;
  bool isExact = false;
  /// If it reads memory, how many writes came before.
  std::optional<uint32_t> readsAfter{};
  const Node *loop = nullptr;
};

class Planner {
public:
  Planner(Tree &tree, Function &function, const Dialect &dialect)
      : tree_(tree), dialect_(dialect), expressions_(function.body.back()->order + 1),
        repeats_(expressions_.size()) {
    walk(function.body, [&](const Node &node) {
      if (mentionsOneOperand(node) && !node.operands[0]->global)
        repeats_[node.operands[0]->order] += std::ranges::count(node.operands, node.operands[0]) - 1;
      if (node.opcode == kLoop)
        unnameStep(node);
    });
  }

  void plan(Body &body, std::span<Node *const> assigned) {
    for (Node *node : body) {
      Expression whole = gather(*node, !assigned.empty());
      if (node->opcode == kYield || node->opcode == kLoop)
        markPrecise(*node, node->opcode == kLoop ? node->assignedBy(1) : assigned);
      if (node->isControl())
        planBodies(*node);
      writes_ += node->effect == Effect::Writes ? 1 : 0;
      expressions_[node->order] = whole;
      node->inlined = mayInline(*node, whole);
      node->precise = !node->inlined && whole.isExact;
    }
  }

private:
  bool mentionsOneOperand(const Node &node) const {
    return node.opcode == OpVectorShuffle ? picksLanes(node) : tree_.isSplat(node);
  }

  /// `i++` says more than a name for the next value would.
  static void unnameStep(const Node &loop) {
    const Node *counter = counterOf(loop);
    for (Node *next : loop.yielded(1))
      if ((next->opcode == OpIAdd || next->opcode == OpISub) && next->operands[0] == counter &&
          next->uses == 1)
        next->label.name = {};
  }

  bool isOffset(const Node &node) const {
    return (node.opcode == OpIAdd || node.opcode == OpISub) && node.operands[1]->isConstant() &&
           !tree_.isOnlyStored(node.type);
  }

  /// A pointer or an image, which no variable can hold.
  bool isHandle(const Node &node) const {
    return node.type != 0 && !tree_.isPlain(node.type) &&
           (node.ambient || node.opcode == OpAccessChain || node.opcode == OpImageTexelPointer ||
            node.opcode == OpSampledImage || node.opcode == OpImage);
  }

  Expression of(const Node *value) const {
    return value->inlined ? expressions_[value->order] : Expression{.isName = true};
  }

  void giveStatement(Node *value) {
    if (!value->inlined)
      return;
    Expression &expression = expressions_[value->order];
    if (!isHandle(*value)) {
      value->inlined = false;
      value->precise = expression.isExact;
      return;
    }
    for (Node *operand : value->operands)
      if (!of(operand).isName)
        giveStatement(operand);
    expression = {.isName = true};
  }

  /// Whether `precise` on the result reaches this operand.
  bool passesPrecise(const Node &user, size_t place, bool assigns) const {
    if (user.opcode == kYield || user.opcode == kLoop)
      return assigns || user.opcode == kLoop;
    if (!tree_.isPlain(user.type) || tree_.module.scalarOf(user.type).opcode != OpTypeFloat)
      return false;
    return user.opcode == OpExtInst || (user.opcode >= OpFNegate && user.opcode <= OpFDiv) ||
           picksLanes(user) || user.opcode == OpCompositeConstruct || (user.opcode == OpSelect && place != 0);
  }

  /// Whether its text mentions an operand more than once.
  bool repeatsOperands(const Node &user) const {
    if (user.opcode == OpLogicalAnd || user.opcode == OpLogicalOr)
      return tree_.module.lanesOf(user.type) > 1;
    return user.opcode >= OpImageSampleImplicitLod && user.opcode <= OpImageWrite &&
           !dialect_.signedCoordinates && tree_.module.lanesOf(user.operands[1]->type) > 2;
  }

  static uint32_t weightOf(const Node &node) {
    return node.ambient || picksLanes(node) || node.opcode == OpCompositeConstruct ||
                   node.opcode == OpBitcast || node.opcode == OpAccessChain || node.opcode == kYield
               ? 0
           : node.callee || node.effect != Effect::None ? 2
                                                        : 1;
  }

  Expression gather(const Node &node, bool assigns) {
    std::span<Node *const> operands =
        std::span(node.operands).first(mentionsOneOperand(node) ? 1 : node.operands.size());
    for (size_t place = 0; place < operands.size(); ++place) {
      Expression part = of(operands[place]);
      if (!part.isName && (part.readsAfter.value_or(writes_) != writes_ || part.loop != loop_ ||
                           (part.isExact && !passesPrecise(node, place, assigns)) || repeatsOperands(node)))
        giveStatement(operands[place]);
    }
    auto weight = [&](const Node *operand) { return of(operand).weight; };
    for (;;) {
      Expression whole{weightOf(node), false, node.exact && dialect_.hasPrecise, std::nullopt, loop_};
      bool ofNames = true;
      for (const Node *operand : operands) {
        Expression part = of(operand);
        whole.weight += part.weight;
        whole.isExact |= part.isExact;
        whole.readsAfter = part.readsAfter ? part.readsAfter : whole.readsAfter;
        ofNames &= part.isName;
      }
      if (whole.weight > kMaxWeight && node.opcode != kYield && node.opcode != kLoop) {
        giveStatement(std::ranges::max(operands, {}, weight));
        continue;
      }
      if (node.effect == Effect::Reads)
        whole.readsAfter = writes_;
      whole.isName = ofNames && (node.ambient || mentionsOneOperand(node) || picksLanes(node) ||
                                 tree_.castsSign(node) || (isOffset(node) && whole.weight == 1));
      return whole;
    }
  }

  bool mayInline(Node &node, const Expression &whole) {
    if (isHandle(node)) {
      node.inlined = true;
      if (node.uses > 1)
        giveStatement(&node);
      return true;
    }
    if (!tree_.isPlain(node.type) || node.effect == Effect::Writes)
      return false;
    if (!node.label.name.empty() && !tree_.isOnlyStored(node.type))
      return false;
    // Only a variable keeps a narrowing apart from the widening after it.
    if (node.exact && node.opcode == OpFConvert)
      return false;
    return whole.isName || node.uses - repeats_[node.order] == 1;
  }

  void markPrecise(const Node &assignment, std::span<Node *const> variables) const {
    for (size_t i = 0; i < variables.size(); ++i)
      variables.rbegin()[i]->precise |= of(assignment.operands.rbegin()[i]).isExact;
  }

  void planBodies(Node &control) {
    const Node *outer = std::exchange(loop_, control.opcode == kLoop ? &control : loop_);
    for (size_t i = 0; i < control.bodies.size(); ++i)
      plan(control.bodies[i], control.assignedBy(i));
    loop_ = outer;
    if (control.opcode == kLoop)
      keepOldValues(control);
  }

  static bool reads(const Node *value, std::span<Node *const> variables) {
    return std::ranges::count(variables, value) != 0 ||
           (value->inlined && std::ranges::any_of(value->operands, [&](const Node *operand) {
              return reads(operand, variables);
            }));
  }

  /// The variables take their next values one by one, and the counter last.
  void keepOldValues(Node &loop) {
    // One that copies another goes first, while that one is unchanged.
    for (size_t first = 0, i = 0; i < loop.operands.size(); ++i) {
      if (loop.yielded(1)[i]->owner != &loop || loop.yielded(1)[i] == loop.variables[i])
        continue;
      for (std::vector<Node *> *list : {&loop.variables, &loop.operands, &loop.yielded(1)})
        std::rotate(list->begin() + first, list->begin() + i, list->begin() + i + 1);
      ++first;
    }
    Node *counter = counterOf(loop);
    std::vector<Node *> changed;
    for (bool counters : {false, true})
      for (size_t i = 0; i < loop.operands.size(); ++i) {
        Node *variable = loop.variables[i];
        Node *&next = loop.yielded(1)[i];
        if ((variable == counter) != counters || next == variable)
          continue;
        if (reads(next, changed) && next->inlined) {
          giveStatement(next);
        } else if (reads(next, changed)) {
          Node *old = tree_.make(OpCopyObject, next->type, {next}, loop);
          old->order = loop.bodies[1].back()->order;
          loop.bodies[1].insert(loop.bodies[1].end() - 1, old);
          loop.yielded(1)[i] = old;
        }
        changed.push_back(variable);
      }
  }

  Tree &tree_;
  const Dialect &dialect_;
  /// Both by `order`.
  std::vector<Expression> expressions_;
  /// Uses that the text does not mention.
  std::vector<uint32_t> repeats_;
  uint32_t writes_ = 0;
  const Node *loop_ = nullptr;
};

} // namespace

void layOut(Tree &tree, Function &function, const Dialect &dialect) {
  Tree::index(function);
  Planner(tree, function, dialect).plan(function.body, {});
  nameByUse(tree, function);
}

} // namespace texel::tree
