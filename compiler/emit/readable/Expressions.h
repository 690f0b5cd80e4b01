// Values as text, with no more parentheses than a reader wants.
#pragma once

#include "compiler/emit/readable/Phrasebook.h"
#include "compiler/emit/readable/Steps.h"

namespace texel::tree {

/// Writes the expressions of one function.
class Expressions {
public:
  /// `before` gets the statements that must precede an expression.
  Expressions(Tree &tree, const Dialect &dialect, Phrasebook &phrases,
              std::function<std::string(const Node &)> name, std::function<void(const std::string &)> before)
      : tree_(tree), dialect_(dialect), phrases_(phrases), name_(std::move(name)),
        before_(std::move(before)) {}

  /// As an operand: its name, unless it is inlined.
  std::string use(const Node &value) { return of(value).text; }
  /// What an instruction computes; empty if it has been written as statements.
  std::string compute(const Node &node) { return computed(node).text; }
  std::string negation(const Node &condition);
  /// `a = b`, `a += b` or `a++`.
  std::string assignment(const Node &variable, const Node &value);

  /// Bitwise operators and shifts are mixed with nothing, so they need no order among themselves.
  enum class Binding : uint8_t { Choice, Or, And, Bitwise, Comparison, Sum, Product, Unary, Primary };

private:
  struct Text {
    std::string text;
    Binding binding = Binding::Primary;
    /// In parentheses, if it binds less tightly than `least`.
    std::string within(Binding least) && { return binding < least ? cat("(", text, ")") : std::move(text); }
  };

  static Text parsed(std::string text);
  Text of(const Node &value);
  Text computed(const Node &node);
  Text constant(const Node &value, bool isMask);
  const Node *scalarOf(const Node &vector);
  Text side(const Node &node, size_t place);
  std::optional<Text> operation(const Node &node);
  Text construction(const Node &construct, Id type);
  Text lanes(const Node &pick);
  Text translated(const Node &node);
  bool isOurs(const Node &node) const;

  Tree &tree_;
  const Dialect &dialect_;
  Phrasebook &phrases_;
  std::function<std::string(const Node &)> name_;
  std::function<void(const std::string &)> before_;
  /// Constants and push constants.
  std::unordered_map<const Node *, Text> known_;
};

} // namespace texel::tree
