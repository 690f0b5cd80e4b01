// From blocks and phis to nested statements.
#include "compiler/emit/readable/Tree.h"

#include <algorithm>

namespace texel::tree {
namespace {

using namespace spv;

/// Thrown at what the tree has no form for.
struct OtherShape {};

bool within(Op opcode, Op first, Op last) { return opcode >= first && opcode <= last; }

/// Whether an operand, counted after the type and the result, is a plain word. Instructions that Texel never
/// writes may have such operands anywhere, so they are refused.
bool isLiteral(const Instruction &instruction, size_t place) {
  switch (Op opcode = instruction.opcode) {
  case OpLoad:
  case OpArrayLength:
  case OpCompositeExtract:
    return place >= 1;
  case OpStore:
  case OpCompositeInsert:
  case OpVectorShuffle:
    return place >= 2;
  case OpExtInst:
    return place == 1;
  case OpImageRead:
  case OpImageFetch:
  case OpImageSampleExplicitLod:
    return place == 2;
  case OpImageWrite:
  case OpImageGather:
  case OpImageDrefGather:
  case OpImageSampleDrefExplicitLod:
    return place == 3;
  default:
    if (within(opcode, OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor) ||
        opcode == OpGroupNonUniformBallotBitCount)
      return place == 1;
    if (opcode == OpAccessChain || opcode == OpImageTexelPointer || opcode == OpFunctionCall ||
        within(opcode, OpVectorExtractDynamic, OpSampledImage) || within(opcode, OpImage, OpBitCount) ||
        within(opcode, OpControlBarrier, OpAtomicXor) ||
        within(opcode, OpGroupNonUniformElect, OpGroupNonUniformQuadSwap))
      return false;
    throw OtherShape();
  }
}

class Lifter {
public:
  explicit Lifter(Tree &tree) : tree_(tree), module_(tree.module), code_(module_.code()) {
    for (const auto &[opcode, operands] : module_.declarations())
      if (opcode == OpDecorate)
        decorations_.emplace(operands[0], operands[1]);
      else if (opcode == OpEntryPoint)
        entry_ = operands[1];
    values_.resize(module_.bound());
    lines_.reserve(code_.size());
    ValueLabels::Line line;
    for (const Instruction *instruction : code_) {
      if (instruction->opcode == OpLabel)
        starts_[instruction->operands[0]] = lines_.size();
      else if (instruction->opcode == OpLine)
        line = {instruction->operands[1], instruction->operands[2]};
      lines_.push_back(line);
    }
  }

  void run() {
    for (size_t at = 0; at < code_.size(); ++at)
      if (code_[at]->opcode == OpFunction)
        liftFunction(at);
    if (!functions_.contains(entry_))
      throw OtherShape();
  }

private:
  void liftFunction(size_t at) {
    Function &function = tree_.functions.emplace_back();
    function.id = code_[at]->operands[1];
    if (function.id != entry_)
      function.helper = module_.helpers().contains(function.id)
                            ? module_.helpers().at(function.id)
                            : Helper{std::string(module_.nameOf(function.id)), ""};
    for (++at; at < code_.size() && code_[at]->opcode != OpLabel; ++at)
      if (code_[at]->opcode == OpFunctionParameter)
        function.parameters.push_back(define(at));
    if (at == code_.size() || !std::ranges::all_of(function.parameters, [&](const Node *parameter) {
          return tree_.isPlain(parameter->type);
        }))
      throw OtherShape();
    if (function.helper)
      for (size_t i = 0; std::string_view name : split(function.helper->parameters, ' '))
        if (i < function.parameters.size())
          function.parameters[i++]->label = {.name = name};
    const Instruction &end = liftBlocks(code_[at]->operands[0], 0, function.body);
    if (end.opcode != OpReturn && end.opcode != OpReturnValue)
      throw OtherShape();
    yield(function.body, end.operands);
    functions_[function.id] = &function;
  }

  /// Lifts from a block on, up to a branch to `stop` or a terminator that is no plain branch, and gives that.
  const Instruction &liftBlocks(Id block, Id stop, Body &body) { return liftFrom(enter(block), stop, body); }

  size_t enter(Id block) {
    auto start = starts_.extract(block);
    if (!start)
      throw OtherShape();
    block_ = block;
    return start.mapped() + 1;
  }

  const Instruction &liftFrom(size_t at, Id stop, Body &body, bool inHeader = false) {
    for (;; ++at) {
      const Instruction &instruction = *code_[at];
      Id next = 0;
      switch (instruction.opcode) {
      case OpLine:
      case OpNoLine:
      case OpNop:
        continue;
      case OpPhi:
        if (!values_[instruction.operands[1]])
          throw OtherShape();
        continue;
      case OpLoopMerge:
        if (!std::exchange(inHeader, false))
          throw OtherShape();
        continue;
      case OpSelectionMerge:
        next = liftIf(at, body);
        break;
      case OpBranch:
        next = instruction.operands[0];
        if (next == stop)
          return instruction;
        if (size_t merge = loopMergeOf(next))
          next = liftLoop(next, merge, body);
        break;
      case OpBranchConditional:
      case OpReturn:
      case OpReturnValue:
        return instruction;
      default:
        liftInstruction(at, body);
        continue;
      }
      at = enter(next) - 1;
    }
  }

  /// 0 unless the block heads a loop.
  size_t loopMergeOf(Id block) const {
    auto start = starts_.find(block);
    for (size_t at = start == starts_.end() ? code_.size() : start->second + 1;
         at < code_.size() && code_[at]->opcode != OpLabel; ++at)
      if (code_[at]->opcode == OpLoopMerge)
        return at;
    return 0;
  }

  std::vector<size_t> phisOf(Id block) const {
    if (!starts_.contains(block))
      throw OtherShape();
    std::vector<size_t> phis;
    for (size_t at = starts_.at(block) + 1; code_[at]->opcode == OpPhi || code_[at]->opcode == OpLine; ++at)
      if (code_[at]->opcode == OpPhi)
        phis.push_back(at);
    return phis;
  }

  /// What phis take from the block that was lifted last.
  Words incoming(const std::vector<size_t> &phis) const {
    Words values;
    for (size_t at : phis) {
      const Words &pairs = code_[at]->operands;
      if (pairs.size() != 6 || (pairs[3] != block_ && pairs[5] != block_))
        throw OtherShape();
      values.push_back(pairs[pairs[3] == block_ ? 2 : 4]);
    }
    return values;
  }

  void liftUpTo(Id block, Id stop, Body &body) {
    if (block != stop && liftBlocks(block, stop, body).opcode != OpBranch)
      throw OtherShape();
  }

  Node *startControl(size_t at, const std::vector<size_t> &phis) {
    Node *control = define(at);
    control->bodies.resize(2);
    for (size_t phi : phis) {
      control->variables.push_back(define(phi));
      control->variables.back()->owner = control;
    }
    return control;
  }

  static void endControl(Node *control, Body &body) {
    // It is never copied, however pure.
    control->effect = Effect::Accesses;
    for (const Body &inner : control->bodies)
      for (const Node *node : inner)
        control->effect = std::max(control->effect, node->effect);
    body.push_back(control);
  }

  Id liftIf(size_t at, Body &body) {
    Id merge = code_[at]->operands[0];
    const Instruction &branch = *code_[at + 1];
    if (branch.opcode != OpBranchConditional)
      throw OtherShape();
    std::vector<size_t> phis = phisOf(merge);
    Node *control = startControl(at, phis);
    control->operands = {valueOf(branch.operands[0])};
    for (Id header = block_; size_t side : {0, 1}) {
      block_ = header;
      liftUpTo(branch.operands[1 + side], merge, control->bodies[side]);
      yield(control->bodies[side], incoming(phis));
    }
    endControl(control, body);
    return merge;
  }

  Id liftLoop(Id header, size_t at, Body &body) {
    Id merge = code_[at]->operands[0];
    std::vector<size_t> phis = phisOf(header);
    Node *loop = startControl(at, phis);
    for (Id first : incoming(phis))
      loop->operands.push_back(valueOf(first));
    Body &test = loop->bodies[0];
    ++depth_;
    const Instruction &exit = liftFrom(enter(header), 0, test, true);
    if (exit.opcode != OpBranchConditional || (exit.operands[1] == merge) == (exit.operands[2] == merge))
      throw OtherShape();
    bool leavesIfTrue = exit.operands[1] == merge;
    Node *condition = valueOf(exit.operands[0]);
    if (leavesIfTrue)
      condition = test.emplace_back(tree_.make(OpLogicalNot, condition->type, {condition}, *loop));
    yield(test, {});
    test.back()->operands = {condition};
    liftUpTo(exit.operands[leavesIfTrue ? 2 : 1], header, loop->bodies[1]);
    yield(loop->bodies[1], incoming(phis));
    --depth_;
    if (Node *counter = counterOf(*loop); counter && counter->label.name.empty())
      counter->label.name = std::string_view("ijklmn").substr(depth_ % 6, 1);
    for (const Node *node : test) {
      testedIn_[node] = loop;
      for (const Node *variable : node->variables)
        testedIn_[variable] = loop;
    }
    endControl(loop, body);
    return merge;
  }

  void yield(Body &body, const Words &values) {
    Node *node = tree_.add({kYield});
    for (Id value : values)
      node->operands.push_back(valueOf(value));
    body.push_back(node);
  }

  /// What a loop's test computed is known after the loop only as one more variable.
  Node *valueOf(Id id) {
    Node *&value = values_.at(id);
    if (!value)
      return tree_.global(id);
    while (testedIn_.contains(value)) {
      Node *loop = testedIn_[value];
      Node *variable = loop->variables.emplace_back(tree_.make(kVariable, value->type, {}, *value));
      variable->owner = loop;
      variable->label = value->label;
      loop->yielded(0).push_back(value);
      if (testedIn_.contains(loop))
        testedIn_[variable] = testedIn_[loop];
      value = variable;
    }
    return value;
  }

  Node *define(size_t at) {
    const Instruction &instruction = *code_[at];
    Node *node = tree_.add({.opcode = instruction.opcode, .line = lines_[at].number});
    bool hasResult = false;
    bool hasType = false;
    HasResultAndType(instruction.opcode, &hasResult, &hasType);
    if (hasType) {
      node->type = instruction.operands[0];
      node->id = instruction.operands[1];
      node->exact = decorations_.contains({node->id, DecorationNoContraction});
      values_[node->id] = node;
    }
    if (lines_[at].column < tree_.labels.labels.size()) {
      const ValueLabel &label = tree_.labels.labels[lines_[at].column];
      // What a rewrite adds leads up to the instruction that has the label.
      node->label = module_.isOriginal(node->id)
                        ? Label{label.name, label.fromSource, label.helpers, label.returnedBy}
                        : Label{.helpers = label.helpers};
    }
    return node;
  }

  void liftInstruction(size_t at, Body &body) {
    const Instruction &instruction = *code_[at];
    Node *node = define(at);
    if (node->opcode == OpVariable) {
      node->operands = {tree_.literal(StorageClassFunction)};
      if (instruction.operands.size() > 3)
        node->operands.push_back(tree_.global(instruction.operands[3]));
      node->global = node->ambient = node->operands.size() > 1 && !isStoredTo(node->id);
      return;
    }
    std::span<const uint32_t> words = std::span(instruction.operands).subspan(node->id == 0 ? 0 : 2);
    if (node->opcode == OpFunctionCall) {
      if (!functions_.contains(words[0]))
        throw OtherShape();
      node->callee = functions_[words[0]];
      words = words.subspan(1);
    }
    node->operands.reserve(words.size());
    for (size_t place = 0; place < words.size(); ++place)
      node->operands.push_back(isLiteral(instruction, place) ? tree_.literal(words[place])
                                                             : valueOf(words[place]));
    node->effect = effectOf(*node);
    constexpr Op kNaming[] = {OpLoad, OpAccessChain, OpImage, OpCompositeExtract};
    node->ambient = node->effect == Effect::None && std::ranges::count(kNaming, node->opcode) != 0 &&
                    std::ranges::all_of(node->operands, &Node::ambient);
    // A test of an id against a constant, such as one that is never true.
    node->ambient |= node->opcode == OpIEqual && node->operands[1]->global && node->operands[0]->ambient &&
                     node->operands[0]->opcode == OpCompositeExtract && !node->label.fromSource;
    body.push_back(node);
  }

  Effect effectOf(const Node &node) const {
    Op opcode = node.opcode;
    if (node.callee)
      return std::ranges::max(node.callee->body, {}, &Node::effect)->effect;
    if (opcode == OpLoad || opcode == OpImageRead)
      return effectOfReading(node);
    if (opcode == OpImageWrite)
      return Effect::Writes;
    if (within(opcode, OpImageSampleImplicitLod, OpImageDrefGather))
      return Effect::Accesses;
    return opcode == OpExtInst || opcode == OpAccessChain || opcode == OpImageTexelPointer ||
                   within(opcode, OpVectorExtractDynamic, OpBitCount)
               ? Effect::None
               : Effect::Writes;
  }

  Effect effectOfReading(const Node &read) const {
    Id variable = module_.variableOf(read.operands[0]->id);
    auto storage = static_cast<StorageClass>(module_.definitionOf(module_.typeOf(variable)).operands[1]);
    if (read.opcode == OpLoad && (storage == StorageClassUniformConstant || storage == StorageClassInput ||
                                  storage == StorageClassPushConstant))
      return Effect::None;
    if (decorations_.contains({variable, DecorationVolatile}) ||
        decorations_.contains({variable, DecorationCoherent}))
      return Effect::Writes;
    return storage == StorageClassUniform ? Effect::Accesses : Effect::Reads;
  }

  bool isStoredTo(Id variable) const {
    return std::ranges::any_of(code_, [&](const Instruction *store) {
      return store->opcode == OpStore && module_.variableOf(store->operands[0]) == variable;
    });
  }

  Tree &tree_;
  Editor &module_;
  std::vector<const Instruction *> code_;
  std::vector<ValueLabels::Line> lines_;
  std::set<std::pair<Id, uint32_t>> decorations_;
  /// Where the blocks start that have not been lifted.
  std::unordered_map<Id, size_t> starts_;
  std::vector<Node *> values_;
  /// For what stands in the test of a loop that has been lifted, that loop.
  std::unordered_map<const Node *, Node *> testedIn_;
  std::map<Id, Function *> functions_;
  Id entry_ = 0;
  Id block_ = 0;
  /// Of loops.
  size_t depth_ = 0;
};

} // namespace

bool lift(Tree &tree) {
  try {
    Lifter(tree).run();
    return true;
  } catch (const OtherShape &) {
    return false;
  }
}

} // namespace texel::tree
