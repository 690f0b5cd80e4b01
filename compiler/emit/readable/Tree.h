// A module's functions as nested statements, which is the form that the readable text is shaped in.
#pragma once

#include "compiler/emit/cross/Editor.h"

#include <deque>
#include <memory>
#include <unordered_set>
#include <utility>

namespace texel::tree {

struct Node;
struct Function;
/// It ends with a kYield.
using Body = std::vector<Node *>;

/// Its operand is the condition, and its two bodies yield the values of its variables.
constexpr spv::Op kIf = spv::OpSelectionMerge;
/// Its operands are the first values of its carried variables. The first body yields whether to go on, and
/// the values of its other variables; the second yields the next values of the carried ones.
constexpr spv::Op kLoop = spv::OpLoopMerge;
constexpr spv::Op kVariable = spv::OpPhi;
constexpr spv::Op kYield = spv::OpBranch;
/// An operand that is a plain word, which `id` holds.
constexpr spv::Op kLiteral = spv::OpNop;

/// How firmly an instruction is tied to its place; each includes those before.
enum class Effect : uint8_t {
  None,
  /// It reads memory that nothing changes. It may move, but a copy would misstate what the kernel does.
  Accesses,
  Reads,
  Writes,
};

struct Label {
  std::string_view name;
  bool fromSource = false;
  std::span<const uint32_t> helpers;
  uint32_t returnedBy = 0;
};

/// Takes off the outermost helper.
inline void leaveHelper(Label &label) {
  label.helpers = label.helpers.subspan(label.helpers.empty() ? 0 : 1);
  label.returnedBy >>= 1U;
}

struct Node {
  spv::Op opcode = kLiteral;
  /// Both 0 if it has no result.
  Id type = 0;
  Id id = 0;
  /// Without the type and the result. A call's are its arguments.
  std::vector<Node *> operands{};
  uint32_t line = 0;
  Label label{};
  Effect effect = Effect::None;
  /// NoContraction.
  bool exact = false;
  /// Whether it is a literal or stands outside all functions, as a constant table is taken to.
  bool global = false;
  /// Whether it only names something that every function can see, such as a push constant.
  bool ambient = false;

  std::vector<Node *> variables{};
  std::vector<Body> bodies{};
  /// A variable's `if` or loop.
  Node *owner = nullptr;
  Function *callee = nullptr;

  // What `Tree::index` finds.
  uint32_t uses = 0;
  /// Its place in its function; an `if` or a loop comes after what it holds.
  uint32_t order = 0;
  const Body *home = nullptr;

  // What `layOut` decides.
  /// Whether it is written into its uses, and has no statement.
  bool inlined = false;
  /// Whether its statement or variable holds what must not be contracted.
  bool precise = false;

  bool isControl() const { return !bodies.empty(); }
  bool isConstant() const { return global && opcode >= spv::OpConstantTrue && opcode <= spv::OpConstantNull; }
  /// Whether it is that instruction of GLSL.std.450.
  bool isMaths(uint32_t number) const { return opcode == spv::OpExtInst && operands[1]->id == number; }
  /// What one of its bodies yields.
  std::vector<Node *> &yielded(size_t body) { return bodies[body].back()->operands; }
  const std::vector<Node *> &yielded(size_t body) const { return bodies[body].back()->operands; }
  /// The variables that the last of those values go to.
  std::span<Node *const> assignedBy(size_t body) const {
    std::span all(variables);
    return opcode == kIf ? all : body == 0 ? all.subspan(operands.size()) : all.first(operands.size());
  }
};

struct Function {
  Id id = 0;
  /// None for the entry point.
  std::optional<Helper> helper;
  std::vector<Node *> parameters;
  Body body;

  /// Null if it returns nothing.
  Node *result() const { return body.back()->operands.empty() ? nullptr : body.back()->operands[0]; }
};

/// Visits each node after what its bodies hold.
template <class Visit> void walk(const Body &body, Visit &&visit) {
  for (Node *node : body) {
    for (const Body &inner : node->bodies)
      walk(inner, visit);
    visit(*node);
  }
}

/// Visits each body after those inside it.
template <class Visit> void walkBodies(Body &body, Visit &&visit) {
  for (Node *node : body)
    for (Body &inner : node->bodies)
      walkBodies(inner, visit);
  visit(body);
}

class Tree {
public:
  Tree(Editor &module, const ValueLabels &labels);
  Tree(const Tree &) = delete;

  Editor &module;
  const ValueLabels &labels;
  std::deque<Function> functions;

  Node *add(Node node) { return &nodes_.emplace_back(std::move(node)); }
  /// A pure instruction with a new id, on the line and in the helpers of `beside`.
  Node *make(spv::Op opcode, Id type, std::vector<Node *> operands, const Node &beside);
  /// A copy that lives as long as the tree.
  std::string_view keep(std::string name) { return names_.emplace_back(std::move(name)); }
  Node *literal(uint32_t word);
  /// A declaration of the module.
  Node *global(Id id);

  /// Whether it is a number or a truth value, or a vector of them.
  bool isPlain(Id type) const;
  /// Whether the device may be able to store the type but not to compute with it, so that no variable can
  /// have it.
  bool isOnlyStored(Id type) const;
  /// Whether it changes only the sign of an integer of 32 or 64 bits.
  bool castsSign(const Node &node) const;
  /// Whether it makes a vector of one scalar.
  bool isSplat(const Node &node) const;
  /// The value of an integer or boolean constant whose lanes are all alike, extended by its sign.
  std::optional<int64_t> integerOf(const Node &node) const;

  /// Counts uses, and sets `order` and `home`.
  static void index(Function &function);
  /// The functions that the entry point reaches, each after those that it calls.
  std::vector<Function *> calleesFirst();

private:
  std::deque<Node> nodes_;
  std::deque<std::string> names_;
  std::unordered_map<uint32_t, Node *> literals_;
  std::unordered_map<Id, Node *> globals_;
  std::set<uint32_t> capabilities_;
};

/// The `if` or loop of a variable; else the value itself.
inline Node *producerOf(Node *value) { return value->owner ? value->owner : value; }
/// The `order` of the first node that it holds, or else its own.
uint32_t firstOrderIn(const Node &node);
/// How often one of a node's values is used outside it.
uint32_t usesOutside(const Node &node, const Node &value);
/// The variable of a loop that its test compares with a bound; else null.
Node *counterOf(const Node &loop);
/// The test of integers that is true where this one is false.
std::optional<spv::Op> oppositeOf(spv::Op test);
/// Whether it only picks lanes of its first operand.
bool picksLanes(const Node &node);

/// Fills a tree from its module. False if the control flow is other than nested `if`s, and loops with one
/// exit.
bool lift(Tree &tree);

/// The node as an instruction, with its operands' ids.
Instruction instructionOf(const Node &node);

} // namespace texel::tree
