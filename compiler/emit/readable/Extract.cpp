// Passes merge, fold and move what a helper began with, so a label only says what may go into it. Any choice
// that is made here keeps the values: pure instructions are copied, and no other passes one that stays.
#include "compiler/emit/readable/Extract.h"

#include <algorithm>

namespace texel::tree {
namespace {

using namespace spv;

constexpr size_t kMaxMembers = 1000;
constexpr size_t kMaxParameters = 12;

uint32_t allUsesOutside(const Node &node) {
  uint32_t uses = node.uses;
  for (const Node *variable : node.variables)
    uses += usesOutside(node, *variable);
  return uses;
}

bool isStep(const Node &node) { return !node.label.helpers.empty() && (node.label.returnedBy & 1U) == 0; }

bool isStepTowards(const Node &node, const Node &root) {
  return isStep(node) && node.label.helpers[0] == root.label.helpers[0];
}

class Copier {
public:
  Copier(Tree &tree, uint32_t helper, const Members &members)
      : tree_(tree), helper_(helper), members_(members.all.begin(), members.all.end()),
        seesFields_(
            std::ranges::any_of(members.all, [](Node *node) { return node->effect != Effect::None; })) {}

  Extract made;
  bool failed = false;

  Node *copyOf(Node *value) {
    if (value->global)
      return value;
    if (!copies_.contains(value)) {
      if (members_.contains(producerOf(value)) || staysAmbient(*value))
        append(*producerOf(value));
      else
        addParameter(value);
    }
    return copies_[value];
  }

  void append(Node &member) {
    if (copies_.contains(&member))
      return;
    forEachInput(member, [&](Node *input) { copyOf(input); });
    made.function.body.push_back(clone(member));
  }

private:
  /// A formula takes a push constant as an argument, so that it serves for others too.
  bool staysAmbient(const Node &value) const {
    if (!value.ambient)
      return false;
    const Node *base = &value;
    while (!base->global)
      base = base->operands[0];
    return seesFields_ || base->opcode != OpVariable ||
           tree_.module.definitionOf(base->id).operands[2] != StorageClassPushConstant;
  }

  void addParameter(Node *value) {
    failed |= !tree_.isPlain(value->type) || tree_.isOnlyStored(value->type) ||
              made.arguments.size() == kMaxParameters;
    made.arguments.push_back(value);
    copies_[value] = made.function.parameters.emplace_back(
        tree_.add({OpFunctionParameter, value->type, tree_.module.newId()}));
  }

  Node *clone(const Node &node) {
    Node *copy = copies_[&node] = tree_.add(node);
    if (node.id != 0)
      copy->id = tree_.module.newId();
    Label &label = copy->label;
    // A value that the source has too is not that one here.
    if ((label.fromSource && !node.owner) || node.ambient)
      label.name = {};
    label.fromSource = false;
    // Another helper's step stays so, for the helpers inside this one.
    if (!label.helpers.empty() && label.helpers[0] == helper_)
      leaveHelper(label);
    for (Node *&operand : copy->operands)
      operand = operand->global ? operand : copies_.at(operand);
    for (Node *&variable : copy->variables) {
      variable = clone(*variable);
      variable->owner = copy;
    }
    for (Body &body : copy->bodies)
      for (Node *&inner : body)
        inner = clone(*inner);
    return copy;
  }

  Tree &tree_;
  uint32_t helper_;
  std::unordered_set<const Node *> members_;
  bool seesFields_;
  std::unordered_map<const Node *, Node *> copies_;
};

} // namespace

void forEachInput(const Node &node, const std::function<void(Node *)> &visit) {
  std::ranges::for_each(node.operands, visit);
  uint32_t first = firstOrderIn(node);
  for (const Body &body : node.bodies)
    walk(body, [&](const Node &inner) {
      for (Node *operand : inner.operands)
        if (producerOf(operand)->order < first)
          visit(operand);
    });
}

std::vector<Node *> usedResults(Node &node) {
  std::vector<Node *> results;
  if (node.uses != 0)
    results.push_back(&node);
  std::ranges::copy_if(node.variables, std::back_inserter(results),
                       [&](const Node *variable) { return usesOutside(node, *variable) != 0; });
  return results;
}

Members findMembers(Node &root, const Body &impure) {
  struct Candidate {
    Node *node = nullptr;
    uint32_t usesByMoved = 0;
  };
  // The last comes first, so each is judged after all that use it.
  std::map<uint32_t, Candidate, std::greater<>> candidates = {{root.order, {&root}}};
  // Nothing impure from before this can reach the root's place.
  uint32_t barrier = 0;
  for (auto next = std::ranges::lower_bound(impure, root.order, {}, &Node::order);
       barrier == 0 && next != impure.begin();) {
    Node *node = *--next;
    if (!isStepTowards(*node, root) || node->line != root.line || candidates.size() == kMaxMembers)
      barrier = node->order;
    else
      candidates[node->order] = {node};
  }

  Members members;
  while (!candidates.empty() && members.all.size() < kMaxMembers) {
    auto [node, usesByMoved] = candidates.extract(candidates.begin()).mapped();
    bool moves = node == &root || usesByMoved == allUsesOutside(*node);
    bool joins = node == &root;
    if (node->effect != Effect::None)
      joins |= moves && isStepTowards(*node, root) && node->home == root.home &&
               (node->effect == Effect::Accesses || node->order > barrier);
    else if (moves)
      joins |= isStepTowards(*node, root);
    else
      // Another helper's step that was merged with this one's.
      joins |= isStepTowards(*node, root) || (isStep(*node) && !node->label.fromSource);
    if (!joins) {
      if (node->effect >= Effect::Reads && node->home == root.home)
        barrier = std::max(barrier, node->order);
      continue;
    }
    members.all.push_back(node);
    if (moves)
      members.moved.push_back(node);
    forEachInput(*node, [&](Node *input) {
      Node *producer = producerOf(input);
      if (input->ambient || producer->order == 0 || producer->order > node->order)
        return;
      Candidate &candidate = candidates[producer->order];
      candidate = {producer, candidate.usesByMoved + (moves ? 1 : 0)};
    });
  }
  std::ranges::reverse(members.all);
  // An exchange through workgroup memory ends with a barrier, after its result is read.
  auto last = std::ranges::upper_bound(impure, root.order, {}, &Node::order);
  if (root.effect >= Effect::Reads && last != impure.end() && (*last)->opcode == OpControlBarrier &&
      isStepTowards(**last, root)) {
    members.all.push_back(*last);
    members.moved.push_back(*last);
  }
  return members;
}

std::optional<Extract> extract(Tree &tree, Node &root, const Members &members) {
  std::vector<Node *> results = usedResults(root);
  if (results.size() > 1 ||
      (!results.empty() && (!tree.isPlain(results[0]->type) || tree.isOnlyStored(results[0]->type))))
    return std::nullopt;
  Copier copier(tree, root.label.helpers[0], members);
  for (Node *member : members.all)
    if (member->effect >= Effect::Reads || member == &root)
      copier.append(*member);
  for (Node *&result : results) {
    result = copier.copyOf(result);
    if (result->opcode != kVariable || root.label.fromSource)
      result->label.name = {};
  }
  copier.made.function.body.push_back(tree.add({.opcode = kYield, .operands = results, .line = root.line}));
  return copier.failed ? std::nullopt : std::optional(std::move(copier.made));
}

} // namespace texel::tree
