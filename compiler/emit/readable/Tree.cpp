#include "compiler/emit/readable/Tree.h"

#include <algorithm>

namespace texel::tree {

using namespace spv;

Tree::Tree(Editor &module, const ValueLabels &labels) : module(module), labels(labels) {
  for (const Instruction &declared : module.declarations())
    if (declared.opcode == OpCapability)
      capabilities_.insert(declared.operands[0]);
}

Node *Tree::make(Op opcode, Id type, std::vector<Node *> operands, const Node &beside) {
  return add(
      {opcode, type, module.newId(), std::move(operands), beside.line, {.helpers = beside.label.helpers}});
}

Node *Tree::literal(uint32_t word) {
  Node *&node = literals_[word];
  return node ? node : node = add({.id = word, .global = true, .ambient = true});
}

Node *Tree::global(Id id) {
  Node *&node = globals_[id];
  if (node)
    return node;
  const auto &[opcode, operands] = module.definitionOf(id);
  Id type = operands[0] == id ? 0 : operands[0];
  return node = add({.opcode = opcode, .type = type, .id = id, .global = true, .ambient = true});
}

bool Tree::isPlain(Id type) const {
  Op kind = type == 0 ? OpTypeVoid : module.definitionOf(type).opcode;
  return kind >= OpTypeBool && kind <= OpTypeVector;
}

bool Tree::isOnlyStored(Id type) const {
  uint32_t width = module.widthOf(type);
  if (width != 8 && width != 16)
    return false;
  return !capabilities_.contains(module.scalarOf(type).opcode == OpTypeFloat ? CapabilityFloat16
                                 : width == 8                                ? CapabilityInt8
                                                                             : CapabilityInt16);
}

std::optional<int64_t> Tree::integerOf(const Node &node) const {
  if (!node.isConstant() || !isPlain(node.type) || module.scalarOf(node.type).opcode == OpTypeFloat)
    return std::nullopt;
  const Instruction *constant = &module.definitionOf(node.id);
  if (constant->opcode == OpConstantComposite) {
    std::span<const uint32_t> lanes = std::span(constant->operands).subspan(2);
    if (std::ranges::count(lanes, lanes[0]) != std::ssize(lanes))
      return std::nullopt;
    constant = &module.definitionOf(lanes[0]);
  }
  if (constant->opcode != OpConstant)
    return constant->opcode == OpConstantTrue ? -1 : 0;
  const Words &words = constant->operands;
  uint64_t bits = words[2] | (words.size() > 3 ? uint64_t{words[3]} << 32U : 0);
  uint32_t spare = 64 - module.widthOf(node.type);
  return static_cast<int64_t>(bits << spare) >> spare;
}

void Tree::index(Function &function) {
  for (Node *parameter : function.parameters)
    parameter->uses = 0;
  walkBodies(function.body, [](const Body &body) {
    for (Node *node : body) {
      node->uses = 0;
      node->home = &body;
      for (Node *variable : node->variables)
        variable->uses = 0;
    }
  });
  uint32_t order = 0;
  walk(function.body, [&](Node &node) {
    node.order = ++order;
    for (Node *operand : node.operands)
      ++operand->uses;
  });
}

std::vector<Function *> Tree::calleesFirst() {
  std::vector<Function *> ordered;
  std::set<Function *> seen;
  std::function<void(Function &)> visit = [&](Function &function) {
    if (!seen.insert(&function).second)
      return;
    walk(function.body, [&](const Node &node) {
      if (node.callee)
        visit(*node.callee);
    });
    ordered.push_back(&function);
  };
  visit(*std::ranges::find_if(functions, [](const Function &function) { return !function.helper; }));
  return ordered;
}

bool Tree::castsSign(const Node &node) const {
  auto isInteger = [&](Id type) { return module.scalarOf(type).opcode == OpTypeInt; };
  return node.opcode == OpBitcast && isInteger(node.type) && isInteger(node.operands[0]->type) &&
         module.widthOf(node.type) >= 32 &&
         module.widthOf(node.type) == module.widthOf(node.operands[0]->type);
}

bool Tree::isSplat(const Node &node) const {
  return node.opcode == OpCompositeConstruct && node.operands.size() == module.lanesOf(node.type) &&
         std::ranges::count(node.operands, node.operands[0]) == std::ssize(node.operands);
}

uint32_t firstOrderIn(const Node &node) {
  return node.isControl() ? firstOrderIn(*node.bodies[0].front()) : node.order;
}

uint32_t usesOutside(const Node &node, const Node &value) {
  uint32_t uses = value.uses;
  for (const Body &body : node.bodies)
    walk(body, [&](const Node &inner) { uses -= std::ranges::count(inner.operands, &value); });
  return uses;
}

Node *counterOf(const Node &loop) {
  const Node &test = *loop.yielded(0)[0];
  if (test.opcode < OpINotEqual || test.opcode > OpSLessThanEqual)
    return nullptr;
  for (Node *side : test.operands) {
    Node *compared = side->opcode == OpBitcast ? side->operands[0] : side;
    if (compared->owner == &loop)
      return compared;
  }
  return nullptr;
}

std::optional<Op> oppositeOf(Op test) {
  constexpr std::pair<Op, Op> kOpposites[] = {{OpIEqual, OpINotEqual},
                                              {OpULessThan, OpUGreaterThanEqual},
                                              {OpSLessThan, OpSGreaterThanEqual},
                                              {OpUGreaterThan, OpULessThanEqual},
                                              {OpSGreaterThan, OpSLessThanEqual}};
  for (auto [one, other] : kOpposites)
    if (test == one || test == other)
      return test == one ? other : one;
  return std::nullopt;
}

bool picksLanes(const Node &node) {
  return node.opcode == OpCompositeExtract ||
         (node.opcode == OpVectorShuffle && node.operands[0] == node.operands[1]);
}

Instruction instructionOf(const Node &node) {
  Instruction instruction{node.opcode, {}};
  instruction.operands.reserve(node.operands.size() + 3);
  if (node.id != 0)
    instruction.operands = {node.type, node.id};
  if (node.callee)
    instruction.operands.push_back(node.callee->id);
  for (const Node *operand : node.operands)
    instruction.operands.push_back(operand->id);
  return instruction;
}

} // namespace texel::tree
