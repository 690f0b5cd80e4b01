#include "compiler/emit/readable/Steps.h"

#include <algorithm>
#include <ranges>

namespace texel::tree {
namespace {

using namespace spv;

class Tidier {
public:
  explicit Tidier(Tree &tree) : tree_(tree), module_(tree.module) {}

  void tidyBody(Body &body) {
    for (Node *node : std::exchange(body, {})) {
      for (Node *&operand : node->operands)
        if (operand->opcode == OpCopyObject)
          operand = operand->operands[0];
      for (Body &inner : node->bodies)
        tidyBody(inner);
      output_ = &body;
      rewrite(*node);
      body.push_back(node);
    }
  }

private:
  void rewrite(Node &node) {
    std::vector<Node *> &in = node.operands;
    auto become = [&](Op opcode, Node *operand) {
      node.opcode = opcode;
      in = {operand};
    };
    bool isWide = node.type != 0 && tree_.isPlain(node.type) && module_.widthOf(node.type) >= 32;
    if (node.opcode == OpSelect && tree_.isSplat(*in[0]) && in[0]->label.name.empty())
      in[0] = in[0]->operands[0];
    else if (node.opcode == OpLogicalNotEqual && tree_.integerOf(*in[1]) == -1)
      become(OpLogicalNot, in[0]);
    else if (node.opcode == OpBitwiseXor && isWide && tree_.integerOf(*in[1]) == -1)
      become(OpNot, in[0]);
    else if (node.opcode == OpISub && isWide && tree_.integerOf(*in[0]) == 0)
      become(OpSNegate, in[1]);
    else if (node.opcode == OpCompositeInsert && tree_.isPlain(node.type))
      rebuild(node);
    else if (node.opcode == OpVectorShuffle && (in[0] != in[1] || in[0]->global))
      gather(node);
    if (node.opcode == OpLogicalNot && in[0]->label.name.empty() && in[0]->uses == 1 &&
        oppositeOf(in[0]->opcode)) {
      node.opcode = *oppositeOf(in[0]->opcode);
      in = std::vector(in[0]->operands);
    }
    if (node.opcode == OpCompositeConstruct && tree_.isPlain(node.type) && !tree_.isSplat(node))
      joinLanes(node);
    if (node.opcode == OpCopyObject)
      passLabel(node, *in[0]);
  }

  static void passLabel(const Node &copy, Node &source) {
    if (source.ambient || source.opcode == kVariable || !source.label.name.empty())
      return;
    if (std::ranges::equal(source.label.helpers, copy.label.helpers))
      source.label.returnedBy |= copy.label.returnedBy;
    source.label.name = copy.label.name;
    source.label.fromSource = copy.label.fromSource;
  }

  Node *emit(Op opcode, Id type, std::vector<Node *> operands, const Node &beside) {
    return output_->emplace_back(tree_.make(opcode, type, std::move(operands), beside));
  }

  Id vectorOf(Id scalar, size_t lanes) {
    return module_.type(OpTypeVector, {scalar, static_cast<uint32_t>(lanes)});
  }

  Node *laneOf(Node *vector, uint32_t lane, const Node &beside) {
    if (vector->opcode == OpConstantComposite)
      return tree_.global(module_.definitionOf(vector->id).operands[2 + lane]);
    if (vector->opcode == OpCompositeConstruct && vector->label.name.empty() &&
        vector->operands.size() == module_.lanesOf(vector->type))
      return vector->operands[lane];
    return emit(OpCompositeExtract, module_.scalarOf(vector->type).operands[0], {vector, tree_.literal(lane)},
                beside);
  }

  /// An insertion is a vector made anew, which needs no statement.
  void rebuild(Node &insert) {
    std::vector<Node *> in = std::exchange(insert.operands, {});
    insert.opcode = OpCompositeConstruct;
    for (uint32_t lane = 0; lane < module_.lanesOf(insert.type); ++lane)
      insert.operands.push_back(lane == in[2]->id ? in[0] : laneOf(in[1], lane, insert));
  }

  /// So is a shuffle of two vectors. An undefined lane may be any.
  void gather(Node &shuffle) {
    std::vector<Node *> in = std::exchange(shuffle.operands, {});
    uint32_t first = module_.lanesOf(in[0]->type);
    shuffle.opcode = OpCompositeConstruct;
    for (const Node *lane : std::span(in).subspan(2)) {
      uint32_t place = lane->id % (first + module_.lanesOf(in[1]->type));
      shuffle.operands.push_back(place < first ? laneOf(in[0], place, shuffle)
                                               : laneOf(in[1], place - first, shuffle));
    }
  }

  /// The vector that it is a lane of, unless that would leave its name with no use.
  Node *sourceOf(const Node &part) const {
    bool isLane = part.opcode == OpCompositeExtract && tree_.isPlain(part.operands[0]->type);
    return isLane && (part.label.name.empty() || part.uses > 1) ? part.operands[0] : nullptr;
  }

  /// Neighbouring lanes of one vector become a swizzle.
  void joinLanes(Node &construct) {
    std::vector<Node *> parts = std::exchange(construct.operands, {});
    for (size_t first = 0, end = 0; first < parts.size(); first = end) {
      Node *source = sourceOf(*parts[first]);
      for (end = first + 1; source && end < parts.size() && sourceOf(*parts[end]) == source;)
        ++end;
      if (end == first + 1) {
        construct.operands.push_back(parts[first]);
        continue;
      }
      std::vector<Node *> swizzle = {source, source};
      bool isWhole = end - first == module_.lanesOf(source->type);
      for (size_t i = first; i < end; ++i)
        isWhole &= swizzle.emplace_back(parts[i]->operands[1])->id == i - first;
      if (end - first == parts.size()) {
        construct.opcode = isWhole ? OpCopyObject : OpVectorShuffle;
        construct.operands = isWhole ? std::vector{source} : swizzle;
      } else {
        construct.operands.push_back(
            isWhole ? source
                    : emit(OpVectorShuffle, vectorOf(parts[first]->type, end - first), swizzle, construct));
      }
    }
  }

  Tree &tree_;
  Editor &module_;
  Body *output_ = nullptr;
};

void dropOperand(std::vector<Node *> &operands, size_t place) {
  --operands[place]->uses;
  operands.erase(operands.begin() + static_cast<ptrdiff_t>(place));
}

void dropUnusedVariables(Node &control) {
  for (size_t i = control.variables.size(); i-- > 0;) {
    if (control.variables[i]->uses != 0)
      continue;
    control.variables.erase(control.variables.begin() + static_cast<ptrdiff_t>(i));
    if (control.opcode == kLoop && i >= control.operands.size()) {
      dropOperand(control.yielded(0), 1 + i - control.operands.size());
      continue;
    }
    dropOperand(control.opcode == kLoop ? control.operands : control.yielded(0), i);
    dropOperand(control.yielded(1), i);
  }
}

void dropUnusedIn(Body &body) {
  for (Node *&node : std::views::reverse(body)) {
    dropUnusedVariables(*node);
    for (Body &inner : std::views::reverse(node->bodies))
      dropUnusedIn(inner);
    if (node->id == 0 || node->uses != 0 || node->effect == Effect::Writes)
      continue;
    for (Node *operand : node->operands)
      --operand->uses;
    node = nullptr;
  }
  std::erase(body, nullptr);
}

} // namespace

void tidy(Tree &tree, Function &function) {
  Tree::index(function);
  Tidier(tree).tidyBody(function.body);
  dropUnused(function);
}

void dropUnused(Function &function) {
  Tree::index(function);
  dropUnusedIn(function.body);
  Tree::index(function);
}

} // namespace texel::tree
