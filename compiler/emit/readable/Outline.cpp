// Helpers are taken out from the outermost in. Uses that differ only in constants share one function, which
// takes those as arguments.
#include "compiler/emit/readable/Extract.h"
#include "compiler/emit/readable/Parameters.h"
#include "compiler/emit/readable/Steps.h"

#include <algorithm>
#include <ranges>

namespace texel::tree {
namespace {

using namespace spv;

/// Whether a variable would do where the instruction has a constant.
bool takesVariables(const Node &node) {
  return node.opcode == OpExtInst || node.opcode == OpCompositeConstruct || node.opcode == OpFunctionCall ||
         node.opcode == kLoop || node.opcode == kYield ||
         (node.opcode >= OpSNegate && node.opcode <= OpBitCount);
}

/// Words that are equal for functions that do the same. If `open` is given, the constants that could be
/// arguments are listed there and left out.
Words fingerprintOf(Tree &tree, Function &function, std::vector<Use> *open) {
  Tree::index(function);
  Words words = {static_cast<uint32_t>(function.parameters.size())};
  for (const Node *parameter : function.parameters)
    words.push_back(parameter->type);
  auto placeIn = [](const std::vector<Node *> &list, const Node *node) {
    return static_cast<uint32_t>(std::ranges::find(list, node) - list.begin());
  };
  walk(function.body, [&](Node &node) {
    words.insert(words.end(), {node.opcode, node.type, node.exact, node.callee ? node.callee->id : 0,
                               static_cast<uint32_t>(node.operands.size())});
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const Node &in = *node.operands[i];
      words.push_back(in.opcode);
      if (open && in.isConstant() && (takesVariables(node) || isStored({&node, i})) &&
          !tree.isOnlyStored(in.type)) {
        open->push_back({&node, i});
        words.back() = OpConstant;
        words.push_back(in.type);
      } else if (in.owner) {
        words.insert(words.end(), {in.owner->order, placeIn(in.owner->variables, &in)});
      } else {
        words.push_back(in.global                          ? in.id
                        : in.opcode == OpFunctionParameter ? placeIn(function.parameters, &in)
                                                           : in.order);
      }
    }
  });
  return words;
}

/// Whether it does enough to be worth a name. An inner helper counts as one step, and a choice as two.
bool isWorthAFunction(const Helper &helper, const Members &members) {
  // An access that others share stays where it is.
  if (helper.takesCoordinates() && std::ranges::max(members.all, {}, &Node::effect)->effect == Effect::None)
    return false;
  int steps = 0;
  for (const Node *node : members.all) {
    bool isPlumbing = picksLanes(*node) || node->opcode == OpCompositeConstruct ||
                      node->opcode == OpBitcast || node->opcode == OpAccessChain ||
                      node->opcode == OpImageTexelPointer;
    if (node->label.helpers.size() > 1)
      steps += (node->label.returnedBy & 2U) != 0 ? 1 : 0;
    else
      steps += node->isControl() || node->opcode == OpSelect ? 2 : isPlumbing ? 0 : 1;
  }
  return steps >= 2;
}

/// A helper returns the whole of a vector whose lanes are picked, so that all who pick can share it.
void returnWholeVectors(const Tree &tree, Function &function) {
  walk(function.body, [&](const Node &user) {
    for (Node *pick : user.operands) {
      Label &label = pick->label;
      if (!picksLanes(*pick) || label.helpers.empty() || pick->ambient ||
          !tree.isPlain(pick->operands[0]->type))
        continue;
      Node &vector = *pick->operands[0];
      bool leaves = (label.returnedBy & 1U) != 0 || user.label.helpers.empty() ||
                    user.label.helpers[0] != label.helpers[0];
      if (!leaves || vector.owner || !std::ranges::equal(vector.label.helpers, label.helpers))
        continue;
      vector.label.returnedBy |= std::exchange(label.returnedBy, 0) | 1U;
      label.helpers = {};
    }
  });
}

/// Whether it is the word of that name that an emulation gives.
bool isWord(const Tree &tree, const Node &node, std::string_view name) {
  return !node.label.helpers.empty() && (node.label.returnedBy & 1U) != 0 &&
         node.label.name.ends_with(name) && tree.labels.helpers[node.label.helpers[0]].name.ends_with('_') &&
         tree.module.lanesOf(node.type) == 1;
}

/// Where both words of a result are used, one helper returns them as a vector.
void joinWords(Tree &tree, Body &body) {
  Body joined;
  std::optional<size_t> earlier;
  for (Node *node : body) {
    joined.push_back(node);
    Node *first = earlier ? joined[*earlier] : nullptr;
    bool isNext = first && !node->label.helpers.empty() &&
                  node->label.helpers[0] == first->label.helpers[0] && node->line == first->line;
    if (!isWord(tree, *node, "_low") && !isWord(tree, *node, "_high")) {
      earlier = isNext ? earlier : std::nullopt;
      continue;
    }
    if (!isNext || isWord(tree, *node, "_low") == isWord(tree, *first, "_low")) {
      earlier = joined.size() - 1;
      continue;
    }
    // The words become steps, and those who use them get lanes in their place.
    std::array words = isWord(tree, *first, "_low") ? std::array{first, node} : std::array{node, first};
    Node *pair = tree.make(OpCompositeConstruct, tree.module.type(OpTypeVector, {node->type, 2}), {}, *node);
    pair->label = {words[0]->label.name.substr(0, words[0]->label.name.rfind('_')), false,
                   node->label.helpers.first(1), 1};
    for (Node *word : words) {
      Node *step = pair->operands.emplace_back(tree.add(*word));
      step->label = {.helpers = word->label.helpers, .returnedBy = word->label.returnedBy & ~1U};
      for (Node *&between : std::span(joined).subspan(*earlier)) {
        between = between == word ? step : between;
        std::ranges::replace(between->operands, word, step);
      }
      *word = {OpCompositeExtract,
               word->type,
               tree.module.newId(),
               {pair, tree.literal(pair->operands.size() - 1)},
               word->line};
    }
    joined.insert(joined.end(), {pair, words[0], words[1]});
    earlier.reset();
  }
  body = std::move(joined);
}

/// The calls that will share a function.
struct Group {
  Function function;
  Calls calls;
};

class Outliner {
public:
  explicit Outliner(Tree &tree) : tree_(tree) {}

  void run() {
    for (size_t next = 0; next < tree_.functions.size();) {
      while (next < tree_.functions.size())
        outlineFrom(tree_.functions[next++]);
      for (Group &group : groups_)
        finish(group);
      groups_.clear();
      known_.clear();
    }
    mergeTwins();
  }

private:
  void outlineFrom(Function &function) {
    for (bool any = true; any;) {
      returnWholeVectors(tree_, function);
      walkBodies(function.body, [&](Body &body) { joinWords(tree_, body); });
      dropUnused(function);
      outlineIn(function.body);
      any = false;
      walk(function.body, [&](Node &node) {
        leaveHelper(node.label);
        any |= !node.label.helpers.empty();
      });
    }
    dropUnused(function);
  }

  bool endsHelper(const Node &node) const {
    if (node.label.helpers.empty() || node.ambient)
      return false;
    // An update whose result nobody wants has lost its last steps.
    return (node.label.returnedBy & 1U) != 0 ||
           (node.effect == Effect::Writes && tree_.labels.helpers[node.label.helpers[0]].takesCoordinates());
  }

  void outlineIn(Body &body) {
    Body impure;
    std::ranges::copy_if(body, std::back_inserter(impure),
                         [](const Node *node) { return node->effect >= Effect::Reads; });
    for (Node *&node : std::views::reverse(body)) {
      if (moved_.contains(node))
        continue;
      if (endsHelper(*node))
        node = outline(*node, impure);
      for (Body &inner : std::views::reverse(node->bodies))
        outlineIn(inner);
    }
    std::erase_if(body, [&](Node *node) { return moved_.contains(node); });
  }

  /// The call that takes the root's place, or the root.
  Node *outline(Node &root, const Body &impure) {
    Members members = findMembers(root, impure);
    std::optional<Extract> made = isWorthAFunction(tree_.labels.helpers[root.label.helpers[0]], members)
                                      ? extract(tree_, root, members)
                                      : std::nullopt;
    if (!made)
      return &root;
    std::vector<Node *> results = usedResults(root);
    Node call{.opcode = OpFunctionCall,
              .type = results.empty() ? tree_.module.type(OpTypeVoid) : results[0]->type,
              .id = tree_.module.newId(),
              .operands = made->arguments,
              .line = root.line,
              .effect = std::ranges::max(members.all, {}, &Node::effect)->effect,
              .uses = results.empty() ? 0 : results[0]->uses,
              .order = root.order,
              .home = root.home};
    if (!results.empty())
      call.label = {.name = results[0]->label.name, .fromSource = results[0]->label.fromSource};
    for (Node *member : members.moved) {
      forEachInput(*member, [](Node *input) { --input->uses; });
      if (member == &root)
        continue;
      moved_.insert(member);
      member->label = {};
    }
    for (Node *argument : call.operands)
      ++argument->uses;
    uint32_t helper = root.label.helpers[0];
    Node *place = results.empty() ? &root : results[0];
    *place = std::move(call);
    join(std::move(made->function), helper, place);
    return place;
  }

  void join(Function function, uint32_t helper, Node *call) {
    std::vector<Use> open;
    Words key = fingerprintOf(tree_, function, &open);
    key.push_back(helper);
    std::vector<Node *> constants;
    constants.reserve(open.size());
    for (const Use &use : open)
      constants.push_back(use.operand());
    auto [entry, isNew] = known_.try_emplace(std::move(key), groups_.size());
    Group &group = isNew ? groups_.emplace_back() : groups_[entry->second];
    // Calls come from the last to the first, and the function is to have the first one's lines.
    group.function = std::move(function);
    group.function.helper = tree_.labels.helpers[helper];
    if (std::string &name = group.function.helper->name; name.ends_with('_')) {
      std::string_view result = call->label.name;
      name = result.ends_with("_low") || result.ends_with("_high")
                 ? cat(name, result.substr(result.rfind('_') + 1))
                 : name.substr(0, name.size() - 1);
    }
    group.calls.open = std::move(open);
    group.calls.all.push_back(call);
    group.calls.constants.push_back(std::move(constants));
  }

  void finish(Group &group) {
    Function &function = tree_.functions.emplace_back(std::move(group.function));
    function.id = tree_.module.newId();
    for (Node *call : group.calls.all)
      call->callee = &function;
    settleParameters(tree_, function, group.calls);
  }

  /// A helper that is used at several depths has been made at each.
  void mergeTwins() {
    std::map<std::pair<std::string, Words>, Function *> first;
    std::map<Function *, Function *> twins;
    for (Function *function : tree_.calleesFirst()) {
      walk(function->body, [&](Node &node) {
        if (node.callee)
          node.callee = twins.at(node.callee);
      });
      if (function->helper)
        twins[function] =
            first.try_emplace({function->helper->name, fingerprintOf(tree_, *function, nullptr)}, function)
                .first->second;
    }
  }

  Tree &tree_;
  std::unordered_set<const Node *> moved_;
  std::deque<Group> groups_;
  std::map<Words, size_t> known_;
};

} // namespace

void outlineHelpers(Tree &tree) { Outliner(tree).run(); }

} // namespace texel::tree
