#include "compiler/emit/readable/Expressions.h"

#include <algorithm>

namespace texel::tree {
namespace {

using namespace spv;
using Binding = Expressions::Binding;

struct Operator {
  std::string_view symbol;
  Binding binding;
  /// GLSL's, for vectors.
  std::string_view function{};
  /// Whether it is true for NaN, and so the negation of `symbol`.
  bool negated = false;
};

const Operator *operatorOf(Op opcode) {
  static const std::unordered_map<Op, Operator> kOperators = [] {
    std::unordered_map<Op, Operator> all;
    auto add = [&](Operator spelled, std::initializer_list<Op> opcodes, Op opposite = OpNop) {
      for (Op opcode : opcodes)
        all[opcode] = spelled;
      spelled.negated = true;
      if (opposite != OpNop)
        all[opposite] = spelled;
    };
    add({"+", Binding::Sum}, {OpIAdd, OpFAdd});
    add({"-", Binding::Sum}, {OpISub, OpFSub});
    add({"*", Binding::Product}, {OpIMul, OpFMul});
    add({"/", Binding::Product}, {OpUDiv, OpSDiv, OpFDiv});
    add({"%", Binding::Product}, {OpUMod});
    add({"&", Binding::Bitwise}, {OpBitwiseAnd});
    add({"|", Binding::Bitwise}, {OpBitwiseOr});
    add({"^", Binding::Bitwise}, {OpBitwiseXor});
    add({"<<", Binding::Bitwise}, {OpShiftLeftLogical});
    add({">>", Binding::Bitwise}, {OpShiftRightLogical, OpShiftRightArithmetic});
    add({"&&", Binding::And}, {OpLogicalAnd});
    add({"||", Binding::Or}, {OpLogicalOr});
    add({"-", Binding::Unary}, {OpSNegate, OpFNegate});
    add({"~", Binding::Unary}, {OpNot});
    add({"!", Binding::Unary, "not"}, {OpLogicalNot});
    add({"==", Binding::Comparison, "equal"}, {OpIEqual, OpFOrdEqual, OpLogicalEqual});
    add({"!=", Binding::Comparison, "notEqual"}, {OpINotEqual, OpFUnordNotEqual, OpLogicalNotEqual});
    add({"<", Binding::Comparison, "lessThan"}, {OpULessThan, OpSLessThan, OpFOrdLessThan},
        OpFUnordGreaterThanEqual);
    add({"<=", Binding::Comparison, "lessThanEqual"},
        {OpULessThanEqual, OpSLessThanEqual, OpFOrdLessThanEqual}, OpFUnordGreaterThan);
    add({">", Binding::Comparison, "greaterThan"}, {OpUGreaterThan, OpSGreaterThan, OpFOrdGreaterThan},
        OpFUnordLessThanEqual);
    add({">=", Binding::Comparison, "greaterThanEqual"},
        {OpUGreaterThanEqual, OpSGreaterThanEqual, OpFOrdGreaterThanEqual}, OpFUnordLessThan);
    return all;
  }();
  auto found = kOperators.find(opcode);
  return found == kOperators.end() ? nullptr : &found->second;
}

bool isShift(const Node &node) {
  return node.opcode >= OpShiftRightLogical && node.opcode <= OpShiftLeftLogical;
}

/// Whether `a = a OP b` can be `a OP= b`.
bool isCompound(const Operator *spelled) {
  return spelled && (spelled->binding == Binding::Bitwise || spelled->binding == Binding::Sum ||
                     spelled->binding == Binding::Product);
}

/// SPIRV-Cross puts an operand in parentheses even where it is an argument.
void bareArgument(std::string &text, const std::string &operand) {
  std::string enclosed = cat("(", operand, ")");
  for (size_t at = text.find(enclosed, 1); at != std::string::npos; at = text.find(enclosed, at + 1)) {
    std::string_view before = std::string_view(text).substr(0, at);
    if ((before.ends_with('(') || before.ends_with(", ")) &&
        text.find_first_of(",)", at + enclosed.size()) == at + enclosed.size())
      text.replace(at, enclosed.size(), operand);
  }
}

} // namespace

Expressions::Text Expressions::parsed(std::string text) {
  int depth = 0;
  for (char byte : text) {
    depth += byte == '(' || byte == '[' ? 1 : byte == ')' || byte == ']' ? -1 : 0;
    if (byte == ' ' && depth == 0)
      return {std::move(text), Binding::Choice};
  }
  bool isUnary = text.find_first_of("-!~(") == 0;
  return {std::move(text), isUnary ? Binding::Unary : Binding::Primary};
}

Expressions::Text Expressions::of(const Node &value) {
  if (!value.global && !value.inlined)
    return {name_(value)};
  if (!value.ambient)
    return computed(value);
  if (!known_.contains(&value)) {
    Text text = value.global ? constant(value, false) : computed(value);
    known_[&value] = std::move(text);
  }
  return known_[&value];
}

Expressions::Text Expressions::constant(const Node &value, bool isMask) {
  const Editor &module = tree_.module;
  std::optional<int64_t> number = tree_.integerOf(value);
  if (!number || module.widthOf(value.type) < 32)
    return parsed(phrases_.spelling(value.id));
  if (module.lanesOf(value.type) != 1)
    return {scalarOf(value) && dialect_.splatsByConstructor
                ? cat(phrases_.typeName(value.type), "(", constant(*scalarOf(value), isMask).text, ")")
                : phrases_.spelling(value.id)};
  bool isWord = module.widthOf(value.type) == 32;
  if (isWord && *number == INT32_MIN && module.scalarOf(value.type).operands[2] != 0)
    return {"(-2147483647 - 1)"};
  std::string decimal = phrases_.spelling(value.id);
  uint64_t bits = isWord ? static_cast<uint32_t>(*number) : static_cast<uint64_t>(*number);
  isMask = isMask ? bits > 9 : bits > 0xFFFFF && ((bits + 1) & 0xFFFU) <= 1;
  if (!isMask || std::isdigit(decimal[0]) == 0)
    return parsed(decimal);
  std::string digits;
  for (; bits != 0; bits /= 16)
    digits.insert(digits.begin(), "0123456789ABCDEF"[bits % 16]);
  return {cat("0x", digits, decimal.substr(decimal.find_last_of("0123456789") + 1))};
}

/// What all of a vector's lanes hold, if it has no name; else null.
const Node *Expressions::scalarOf(const Node &vector) {
  if (vector.inlined && tree_.isSplat(vector))
    return vector.operands[0];
  if (vector.opcode != OpConstantComposite)
    return nullptr;
  std::span<const uint32_t> lanes = std::span(tree_.module.definitionOf(vector.id).operands).subspan(2);
  return std::ranges::count(lanes, lanes[0]) == std::ssize(lanes) ? tree_.global(lanes[0]) : nullptr;
}

/// An operator's operand. A scalar does for a vector where the other side is one.
Expressions::Text Expressions::side(const Node &node, size_t place) {
  const Operator &spelled = *operatorOf(node.opcode);
  const Node *operand = node.operands[place];
  bool mixes = node.operands.size() == 2 && tree_.module.widthOf(operand->type) == 32 &&
               !(dialect_.likeGlsl && !spelled.function.empty()) &&
               (place == 1 || (!isShift(node) && !scalarOf(*node.operands[1])));
  if (const Node *scalar = mixes ? scalarOf(*operand) : nullptr)
    operand = scalar;
  return operand->isConstant() && spelled.binding == Binding::Bitwise && !(isShift(node) && place == 1)
             ? constant(*operand, true)
             : of(*operand);
}

/// Narrow integers are promoted by each language in its own way, and vectors of truth values have no `&&`.
bool Expressions::isOurs(const Node &node) const {
  const Editor &module = tree_.module;
  Id type = node.operands[0]->type;
  if (node.opcode == OpLogicalAnd || node.opcode == OpLogicalOr)
    return module.lanesOf(type) == 1;
  return module.scalarOf(type).opcode != OpTypeInt || module.widthOf(type) >= 32;
}

std::optional<Expressions::Text> Expressions::operation(const Node &node) {
  const Operator *spelled = operatorOf(node.opcode);
  if (!spelled || !isOurs(node))
    return std::nullopt;
  Text left = side(node, 0);
  bool byFunction = dialect_.likeGlsl && !spelled->function.empty() && tree_.module.lanesOf(node.type) > 1;
  if (spelled->binding == Binding::Unary)
    return byFunction ? Text{cat(spelled->function, "(", left.text, ")")}
                      : Text{cat(spelled->symbol, std::move(left).within(Binding::Primary)), Binding::Unary};
  Text right = side(node, 1);
  if (byFunction) {
    std::string call = cat(spelled->function, "(", left.text, ", ", right.text, ")");
    return Text{spelled->negated ? cat("not(", call, ")") : call};
  }
  std::string_view symbol = spelled->symbol;
  // A sum with a negative number is the same as that difference, to the last bit.
  const Node *addend = node.operands[1];
  if (symbol == "+" && addend->isConstant() && right.binding == Binding::Unary &&
      right.text.starts_with('-') && tree_.module.widthOf(addend->type) == 32) {
    symbol = "-";
    right = {right.text.substr(1)};
  }
  Binding binding = spelled->binding;
  Binding least = binding == Binding::Bitwise ? Binding::Unary
                  : binding == Binding::Or    ? Binding::Comparison
                                              : static_cast<Binding>(static_cast<int>(binding) + 1);
  // Floats keep their order, so only the left side goes without parentheses among its like.
  bool chains = binding == Binding::Sum || binding == Binding::Product ||
                (binding != Binding::Comparison && !isShift(node) && node.operands[0]->opcode == node.opcode);
  std::string text =
      cat(std::move(left).within(chains ? binding : least), " ", symbol, " ", std::move(right).within(least));
  return spelled->negated ? Text{cat("!(", text, ")"), Binding::Unary} : Text{std::move(text), binding};
}

/// A constructor converts its scalars, so `type` may have another sign than the vector.
Expressions::Text Expressions::construction(const Node &construct, Id type) {
  const Editor &module = tree_.module;
  auto part = [&](const Node *value) {
    bool castsSign = value->inlined && tree_.castsSign(*value) && module.lanesOf(value->type) == 1;
    return of(castsSign && dialect_.splatsByConstructor ? *value->operands[0] : *value);
  };
  if (tree_.isSplat(construct) && !dialect_.splatsByConstructor && type == construct.type)
    return {cat(of(*construct.operands[0]).within(Binding::Primary), ".",
                std::string(module.lanesOf(type), 'x'))};
  std::vector<std::string> parts;
  for (const Node *operand : construct.operands)
    if (parts.empty() || !tree_.isSplat(construct))
      parts.push_back(part(operand).text);
  return {cat(phrases_.typeName(type), "(", join(parts, ", "), ")")};
}

Expressions::Text Expressions::lanes(const Node &pick) {
  std::string text = of(*pick.operands[0]).within(Binding::Primary) + ".";
  uint32_t count = tree_.module.lanesOf(pick.operands[0]->type);
  for (const Node *lane : std::span(pick.operands).subspan(pick.opcode == OpVectorShuffle ? 2 : 1))
    text += "xyzw"[lane->id % count];
  return {text};
}

Expressions::Text Expressions::computed(const Node &node) {
  const Editor &module = tree_.module;
  const std::vector<Node *> &in = node.operands;
  if (std::optional<Text> text = operation(node))
    return std::move(*text);
  if (!tree_.isPlain(node.type))
    return translated(node);
  if (node.opcode == OpCopyObject)
    return of(*in[0]);
  if (node.opcode == OpCompositeConstruct)
    return construction(node, node.type);
  if (picksLanes(node) && tree_.isPlain(in[0]->type) && !in[0]->global)
    return lanes(node);
  if (tree_.castsSign(node)) {
    bool isOfScalars = in[0]->inlined && in[0]->opcode == OpCompositeConstruct &&
                       in[0]->operands.size() == module.lanesOf(node.type) && !tree_.isSplat(*in[0]);
    return isOfScalars ? construction(*in[0], node.type)
                       : Text{cat(phrases_.typeName(node.type), "(", use(*in[0]), ")")};
  }
  if (node.opcode != OpSelect)
    return translated(node);
  Text condition = of(*in[0]);
  Text ifTrue = of(*in[1]);
  Text ifFalse = of(*in[2]);
  if (module.lanesOf(in[0]->type) > 1 && !dialect_.selectLanes.empty())
    return {cat(dialect_.selectLanes, "(", ifFalse.text, ", ", ifTrue.text, ", ", condition.text, ")")};
  return {cat(std::move(condition).within(Binding::Or), " ? ", std::move(ifTrue).within(Binding::Or), " : ",
              std::move(ifFalse).within(Binding::Or)),
          Binding::Choice};
}

Expressions::Text Expressions::translated(const Node &node) {
  // SPIRV-Cross writes `a = a * b + c` as `a *= b + c`, unless something hides how the value starts.
  constexpr char kVeil = '\1';
  Instruction instruction = instructionOf(node);
  std::span<uint32_t> ids = std::span(instruction.operands).last(node.operands.size());
  std::vector<std::string> loose;
  for (size_t place = 0; place < ids.size(); ++place) {
    const Node &operand = *node.operands[place];
    bool isMathsArgument =
        operand.isConstant() && (node.opcode == OpExtInst || node.callee) && tree_.isPlain(operand.type);
    if ((operand.global && !isMathsArgument) || operand.opcode == OpVariable)
      continue;
    if (!tree_.isPlain(operand.type)) {
      if (operand.inlined)
        translated(operand);
      continue;
    }
    Text text = of(operand);
    bool isUpdate =
        operand.inlined && isCompound(operatorOf(operand.opcode)) && operand.operands[0]->opcode == OpLoad;
    if (node.opcode == OpStore && text.binding < Binding::Unary && !isUpdate)
      text.text.insert(text.text.begin(), kVeil);
    ids[place] = phrases_.bind(operand.type, text.text);
    if (text.binding != Binding::Primary)
      loose.push_back(std::move(text.text));
  }
  Phrasebook::Phrase phrase =
      phrases_.translate(instruction, node.id == 0 || node.ambient ? "" : name_(node));
  for (const std::string &operand : loose) {
    bareArgument(phrase.expression, operand);
    for (std::string &statement : phrase.statements)
      bareArgument(statement, operand);
  }
  for (std::string &statement : phrase.statements) {
    std::erase(statement, kVeil);
    before_(statement);
  }
  return parsed(std::move(phrase.expression));
}

std::string Expressions::negation(const Node &condition) {
  if (condition.inlined && condition.opcode == OpLogicalNot)
    return use(*condition.operands[0]);
  if (condition.inlined && oppositeOf(condition.opcode) && isOurs(condition))
    return compute({*oppositeOf(condition.opcode), condition.type, condition.id, condition.operands});
  return "!" + of(condition).within(Binding::Primary);
}

std::string Expressions::assignment(const Node &variable, const Node &value) {
  std::string name = name_(variable);
  const Operator *spelled = operatorOf(value.opcode);
  if (!value.inlined || !isCompound(spelled) || !isOurs(value) || value.operands[0] != &variable)
    return cat(name, " = ", use(value));
  if (spelled->binding == Binding::Sum && tree_.integerOf(*value.operands[1]) == 1)
    return cat(name, spelled->symbol, spelled->symbol);
  return cat(name, " ", spelled->symbol, "= ", side(value, 1).text);
}

} // namespace texel::tree
