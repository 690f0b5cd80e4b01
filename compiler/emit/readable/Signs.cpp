// The module's integers are all unsigned, and its instructions say how to read them. In text the variable
// says so. Values that flow into each other form a class, whose uses vote on its sign.
#include "compiler/emit/readable/Steps.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace texel::tree {
namespace {

using namespace spv;

enum class Sign : uint8_t {
  Signed,
  Unsigned,
  /// That of `Need::partner`, in one class with it.
  Shared,
  /// That of the result, in a class of its own.
  Follows,
  Any,
};

struct Need {
  Sign sign = Sign::Any;
  /// For a signed class, or against.
  int votes = 0;
  Node *partner = nullptr;
};

bool isAmong(Op opcode, std::initializer_list<Op> opcodes) {
  return std::ranges::count(opcodes, opcode) != 0;
}

bool isShift(const Node &node) {
  return node.opcode >= OpShiftRightLogical && node.opcode <= OpShiftLeftLogical;
}
bool isField(const Node &node) {
  return node.opcode >= OpBitFieldInsert && node.opcode <= OpBitFieldUExtract;
}

bool isSigned(const Node &node) {
  return isAmong(node.opcode,
                 {OpSDiv, OpSRem, OpSMod, OpSLessThan, OpSLessThanEqual, OpSGreaterThan, OpSGreaterThanEqual,
                  OpShiftRightArithmetic, OpConvertSToF, OpConvertFToS, OpBitFieldSExtract}) ||
         node.isMaths(GLSLstd450SMin) || node.isMaths(GLSLstd450SMax) || node.isMaths(GLSLstd450SAbs) ||
         node.isMaths(GLSLstd450SClamp);
}

bool mayOverflow(const Node &node) {
  return isAmong(node.opcode, {OpIAdd, OpISub, OpIMul, OpSNegate, OpShiftLeftLogical});
}

class SignChooser {
public:
  SignChooser(Tree &tree, const Dialect &dialect) : tree_(tree), module_(tree.module), dialect_(dialect) {}

  void run(Function &function) {
    walk(function.body, [&](const Node &node) {
      if (node.opcode == kLoop)
        noteSafeStep(node);
    });
    survey(function.body, {});
    for (Node *parameter : function.parameters)
      takeClassSign(*parameter);
    convert(function.body);
  }

private:
  bool isInteger(Id type) const { return tree_.isPlain(type) && module_.scalarOf(type).opcode == OpTypeInt; }
  /// Narrower ones stay as they are.
  bool isWide(Id type) const { return isInteger(type) && module_.widthOf(type) >= 32; }
  Sign signOf(const Node &value) const {
    return module_.scalarOf(value.type).operands[2] != 0 ? Sign::Signed : Sign::Unsigned;
  }

  Id withSign(Id type, Sign sign) {
    Id lane = module_.type(OpTypeInt, {module_.widthOf(type), sign == Sign::Signed ? 1U : 0U});
    return module_.lanesOf(type) == 1 ? lane : module_.type(OpTypeVector, {lane, module_.lanesOf(type)});
  }

  /// A counter that is below its bound cannot overflow by a step of one, or short of a small bound.
  void noteSafeStep(const Node &loop) {
    const Node &test = *loop.yielded(0)[0];
    Node *counter = counterOf(loop);
    if (!counter || test.opcode != OpSLessThan || test.operands[0] != counter)
      return;
    // A cast in a loop's head reads worse than several in its body.
    votes_[counter] += 100;
    const Node *next = loop.yielded(1)[std::ranges::find(loop.variables, counter) - loop.variables.begin()];
    if (next->opcode != OpIAdd || next->operands[0] != counter)
      return;
    int64_t step = tree_.integerOf(*next->operands[1]).value_or(0);
    int64_t bound = tree_.integerOf(*test.operands[1]).value_or(INT32_MAX);
    if (step == 1 || (step > 0 && step <= INT32_MAX && bound <= INT32_MAX - step))
      safe_.insert(next);
  }

  /// Cutting bits off is the same for either sign.
  bool readsSigned(const Node &node) const {
    return node.opcode == OpSConvert ? module_.widthOf(node.type) > module_.widthOf(node.operands[0]->type)
                                     : isSigned(node);
  }

  /// A product with a large constant is a hash's, which reads best unsigned.
  bool scrambles(const Node &node) const {
    int64_t factor = node.opcode == OpIMul ? tree_.integerOf(*node.operands[1]).value_or(0) : 0;
    return factor > 0xFFFFF || factor < -0xFFFFF;
  }

  /// Whether it gives the same bits for either sign.
  bool isNeutral(const Node &node) const {
    if (!isWide(node.type))
      return false;
    if (mayOverflow(node))
      return (dialect_.signedWraps && !scrambles(node)) || safe_.contains(&node);
    if (picksLanes(node))
      return isWide(node.operands[0]->type);
    return tree_.castsSign(node) || isAmong(node.opcode, {OpSelect, OpCompositeConstruct, OpVectorShuffle,
                                                          OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor, OpNot});
  }

  static int votesOfNeutral(const Node &node) {
    if (node.opcode == OpSNegate)
      return 2;
    return node.opcode >= OpShiftLeftLogical && node.opcode <= OpBitwiseAnd ? -1 : 0;
  }

  Need needOf(Node &user, size_t place, std::span<Node *const> assigned) const {
    Node &operand = *user.operands[place];
    if (user.opcode == kLoop)
      return {Sign::Shared, 0, user.variables[place]};
    if (user.opcode == kYield)
      return assigned.empty() ? Need{}
                              : Need{Sign::Shared, 0, assigned.rbegin()[user.operands.size() - 1 - place]};
    if (user.callee) {
      Sign sign = signOf(*user.callee->parameters[place]);
      return {sign, sign == Sign::Signed ? 2 : 0};
    }
    if (isShift(user) && place == 1)
      return {isWide(user.type) ? Sign::Follows : isSigned(user) ? Sign::Signed : Sign::Any};
    if (isField(user) && place + 2 >= user.operands.size())
      return {dialect_.likeGlsl ? Sign::Signed : Sign::Unsigned};
    if (isNeutral(user))
      return {Sign::Shared, 0, &user};
    if (readsSigned(user))
      return {Sign::Signed, 2};
    if (user.opcode == OpIEqual || user.opcode == OpINotEqual)
      return {Sign::Shared, 0, user.operands[user.operands[0]->global ? 1 : 0]};
    if (user.opcode == OpAccessChain || (user.opcode == OpVectorExtractDynamic && place == 1))
      return {tree_.integerOf(operand) >= 0 ? Sign::Signed : Sign::Any};
    if (user.opcode == OpBitcast && module_.widthOf(user.type) == 32 && module_.widthOf(operand.type) == 32)
      return {Sign::Any, -2};
    bool isImageAccess = user.opcode == OpImageTexelPointer ||
                         (user.opcode >= OpImageSampleImplicitLod && user.opcode <= OpImageWrite) ||
                         (user.opcode == OpImageQuerySizeLod && dialect_.likeGlsl);
    if (isImageAccess && dialect_.signedCoordinates && !(user.opcode == OpImageWrite && place == 2))
      return {Sign::Signed};
    bool takesBits = isAmong(user.opcode, {OpShiftRightLogical, OpUDiv, OpUMod, OpConvertUToF});
    return {signOf(operand), mayOverflow(user) && !dialect_.signedWraps ? -2 : takesBits ? -1 : 0};
  }

  Node *classOf(Node *value) {
    Node *top = value;
    for (auto up = parents_.find(top); up != parents_.end(); up = parents_.find(top))
      top = up->second;
    while (value != top)
      value = std::exchange(parents_[value], top);
    return top;
  }

  void unite(Node *a, Node *b) {
    a = classOf(a);
    b = classOf(b);
    if (a == b)
      return;
    parents_[a] = b;
    votes_[b] += votes_[a];
  }

  /// Whether it is in a class, and not made with a sign that it keeps.
  bool isOpen(const Node *value) const {
    return !value->global && (!made_.contains(value) || !value->label.name.empty());
  }

  /// The sign that an instruction gives, whatever is wanted of it. Arithmetic on such values alone has it
  /// too.
  std::optional<Sign> madeSign(const Node &node) const {
    if (dialect_.likeGlsl && node.opcode >= OpImageQuerySizeLod && node.opcode <= OpImageQuerySamples)
      return Sign::Signed;
    if (!isNeutral(node))
      return node.callee ? signOf(*node.callee->result()) : readsSigned(node) ? Sign::Signed : signOf(node);
    std::optional<Sign> sign;
    for (const Node *operand : node.operands) {
      if (operand->global || !isWide(operand->type))
        continue;
      if (isOpen(operand) || made_.at(operand) != sign.value_or(made_.at(operand)))
        return std::nullopt;
      sign = made_.at(operand);
    }
    return node.opcode == OpISub || node.opcode == OpSNegate ? std::nullopt : sign;
  }

  void survey(const Body &body, std::span<Node *const> assigned) {
    for (Node *node : body) {
      std::vector<Need> &needs = needs_[node];
      for (size_t place = 0; place < node->operands.size(); ++place) {
        Node *operand = node->operands[place];
        Need need = needs.emplace_back(isInteger(operand->type) ? needOf(*node, place, assigned) : Need{});
        if (!isWide(operand->type) || !isOpen(operand))
          continue;
        if (need.sign == Sign::Shared && isOpen(need.partner))
          unite(operand, need.partner);
        votes_[classOf(operand)] += need.votes;
      }
      if (isWide(node->type)) {
        std::optional<Sign> sign = madeSign(*node);
        if (sign)
          made_[node] = *sign;
        votes_[classOf(node)] += isNeutral(*node)       ? votesOfNeutral(*node)
                                 : sign == Sign::Signed ? 2
                                 : scrambles(*node)     ? -3
                                                        : 0;
      }
      for (size_t i = 0; i < node->bodies.size(); ++i)
        survey(node->bodies[i], node->assignedBy(i));
    }
  }

  Sign signOfClass(Node &value) { return votes_[classOf(&value)] > 0 ? Sign::Signed : Sign::Unsigned; }

  void setSign(Node &value, Sign sign) {
    if (signOf(value) != sign)
      value.type = withSign(value.type, sign);
  }

  void takeClassSign(Node &value) {
    if (isWide(value.type))
      setSign(value, signOfClass(value));
  }

  Node *withSign(Node *value, Sign sign, const Node &user, Body &body) {
    if (signOf(*value) == sign || tree_.isOnlyStored(value->type))
      return value;
    if (value->isConstant())
      return tree_.global(module_.retyped(value->id, withSign(value->type, sign)));
    // A float's bits can be had with either sign.
    if (value->opcode == OpBitcast && value->label.name.empty() && value->uses == 1 &&
        module_.widthOf(value->type) == 32 && module_.widthOf(value->operands[0]->type) == 32 &&
        !isInteger(value->operands[0]->type))
      return body.emplace_back(tree_.make(OpBitcast, withSign(value->type, sign), value->operands, user));
    return isWide(value->type)
               ? body.emplace_back(tree_.make(OpBitcast, withSign(value->type, sign), {value}, user))
               : value;
  }

  void convert(Body &body) {
    for (Node *node : std::exchange(body, {})) {
      auto made = made_.find(node);
      if (made != made_.end())
        setSign(*node, made->second);
      else
        takeClassSign(*node);
      for (Node *variable : node->variables)
        takeClassSign(*variable);
      bool wasCast = tree_.castsSign(*node);
      for (size_t place = 0; const Need &need : needs_[node]) {
        Node *&operand = node->operands[place++];
        if (need.sign != Sign::Any)
          operand = withSign(operand,
                             need.sign == Sign::Shared    ? signOf(*need.partner)
                             : need.sign == Sign::Follows ? signOf(*node)
                                                          : need.sign,
                             *node, body);
      }
      if (wasCast)
        node->opcode = OpCopyObject;
      for (Body &inner : node->bodies)
        convert(inner);
      if (made != made_.end() && isOpen(node) && made->second != signOfClass(*node))
        castAtOnce(*node, body);
      body.push_back(node);
    }
  }

  /// A named value is cast where it is made, and not at each use.
  void castAtOnce(Node &node, Body &body) {
    Node *inner = body.emplace_back(tree_.add(node));
    inner->label = {};
    node = {OpBitcast, withSign(node.type, signOfClass(node)), module_.newId(), {inner}, node.line,
            node.label};
  }

  Tree &tree_;
  Editor &module_;
  const Dialect &dialect_;
  std::unordered_set<const Node *> safe_;
  std::unordered_map<const Node *, std::vector<Need>> needs_;
  std::unordered_map<const Node *, Sign> made_;
  std::unordered_map<Node *, Node *> parents_;
  std::unordered_map<Node *, int> votes_;
};

} // namespace

void chooseSigns(Tree &tree, Function &function, const Dialect &dialect) {
  SignChooser(tree, dialect).run(function);
}

} // namespace texel::tree
