#include "compiler/emit/readable/Statements.h"

#include "compiler/emit/readable/Expressions.h"

#include <algorithm>

namespace texel::tree {
namespace {

class Printer {
public:
  Printer(Tree &tree, const Dialect &dialect, Phrasebook &phrases,
          const std::function<std::string(const Node &)> &name)
      : phrases_(phrases), name_(name),
        expressions_(tree, dialect, phrases, name, [this](const std::string &text) { write(text); }) {}

  std::vector<std::string> run(const Function &function) {
    writeBody(function.body);
    if (const Node *result = function.result()) {
      line_ = result->inlined ? result->line : function.body.back()->line;
      write(cat("return ", expressions_.use(*result), ";"));
    }
    return std::move(lines_);
  }

private:
  void write(std::string_view text) {
    depth_ -= text.starts_with('}') ? 1 : 0;
    if (std::exchange(writtenLine_, line_) != line_)
      lines_.push_back(cat("#line ", line_));
    lines_.push_back(cat(std::string(depth_ * 4, ' '), text));
    depth_ += text == "{" ? 1 : 0;
  }

  std::string declaration(const Node &value) {
    return cat(value.precise ? "precise " : "", phrases_.typeName(value.type), " ", name_(value));
  }

  void declare(const Node &variable, const Node *first) {
    std::string start = declaration(variable);
    write(cat(start, first ? " = " + expressions_.use(*first) : "", ";"));
  }

  static bool hasStatements(const Body &body) {
    return std::ranges::any_of(body,
                               [](const Node *node) { return !node->inlined && node->opcode != kYield; });
  }

  void writeBody(const Body &body) {
    for (const Node *node : body) {
      if (node->inlined || node->opcode == kYield)
        continue;
      line_ = node->line;
      if (node->opcode == kIf)
        writeIf(*node);
      else if (node->opcode == kLoop)
        writeLoop(*node);
      else if (std::string text = expressions_.compute(*node); !text.empty() && text != name_(*node))
        write(node->uses == 0 && node->effect == Effect::Writes ? cat(text, ";")
                                                                : cat(declaration(*node), " = ", text, ";"));
    }
  }

  /// What a body yields, but for one variable's value.
  void writeAssignments(const Node &control, size_t body, const Node *except = nullptr) {
    std::span<Node *const> variables = control.assignedBy(body);
    std::span<Node *const> values = std::span(control.yielded(body)).last(variables.size());
    for (size_t i = 0; i < variables.size(); ++i) {
      line_ = values[i]->inlined && !values[i]->ambient ? values[i]->line : control.line;
      if (values[i] != variables[i] && variables[i] != except)
        write(expressions_.assignment(*variables[i], *values[i]) + ";");
    }
  }

  void writeBranch(const Node &branch, size_t side) {
    write("{");
    writeBody(branch.bodies[side]);
    writeAssignments(branch, side);
    write("}");
  }

  void writeIf(const Node &branch) {
    // A side that only yields what is already there gives the variables their first values.
    std::optional<size_t> idle;
    for (size_t side : {0, 1})
      idle = branch.bodies[side].size() == 1 ? side : idle;
    for (size_t i = 0; i < branch.variables.size(); ++i)
      declare(*branch.variables[i], idle ? branch.yielded(*idle)[i] : nullptr);
    const Node &condition = *branch.operands[0];
    write(cat("if (", idle == 0 ? expressions_.negation(condition) : expressions_.use(condition), ")"));
    writeBranch(branch, idle == 0 ? 1 : 0);
    if (idle)
      return;
    line_ = branch.line;
    write("else");
    writeBranch(branch, 1);
  }

  /// The text, unless it takes statements of its own.
  std::optional<std::string> alone(const std::function<std::string()> &text) {
    size_t count = lines_.size();
    std::optional<uint32_t> written = writtenLine_;
    std::string made = text();
    if (lines_.size() == count)
      return made;
    lines_.resize(count);
    writtenLine_ = written;
    return std::nullopt;
  }

  /// Whether a loop's header can see all that it is made of.
  static bool fitsHeader(Node *value, const Node &loop, const Node *counter) {
    if (value->inlined)
      return std::ranges::all_of(value->operands,
                                 [&](Node *operand) { return fitsHeader(operand, loop, counter); });
    uint32_t order = producerOf(value)->order;
    return value == counter || value->global || order < firstOrderIn(loop) || order > loop.order;
  }

  void writeLoop(const Node &loop) {
    const Node &condition = *loop.yielded(0)[0];
    std::optional<std::string> test;
    if (!hasStatements(loop.bodies[0]) && loop.assignedBy(0).empty())
      test = alone([&] { return expressions_.use(condition); });
    Node *counter = counterOf(loop);
    auto place = static_cast<size_t>(std::ranges::find(loop.variables, counter) - loop.variables.begin());
    Node *next = counter ? loop.yielded(1)[place] : nullptr;
    std::optional<std::string> step;
    if (test && counter && next != counter && fitsHeader(next, loop, counter))
      step = alone([&] { return expressions_.assignment(*counter, *next); });
    bool declaresCounter = step && usesOutside(loop, *counter) == 0;

    for (size_t i = 0; i < loop.variables.size(); ++i)
      if (i != place || !declaresCounter)
        declare(*loop.variables[i], i < loop.operands.size() ? loop.operands[i] : nullptr);
    std::string start =
        declaresCounter ? cat(declaration(*counter), " = ", expressions_.use(*loop.operands[place])) : "";
    write(step ? cat("for (", start, "; ", *test, "; ", *step, ")")
               : cat("while (", test.value_or("true"), ")"));
    write("{");
    if (!test)
      writeExit(loop);
    writeBody(loop.bodies[1]);
    writeAssignments(loop, 1, counter);
    line_ = loop.line;
    if (counter && !step && next != counter)
      write(expressions_.assignment(*counter, *next) + ";");
    write("}");
  }

  void writeExit(const Node &loop) {
    writeBody(loop.bodies[0]);
    writeAssignments(loop, 0);
    line_ = loop.line;
    write(cat("if (", expressions_.negation(*loop.yielded(0)[0]), ")"));
    for (std::string_view text : {"{", "break;", "}"})
      write(text);
  }

  Phrasebook &phrases_;
  const std::function<std::string(const Node &)> &name_;
  Expressions expressions_;
  std::vector<std::string> lines_;
  size_t depth_ = 1;
  uint32_t line_ = 0;
  std::optional<uint32_t> writtenLine_;
};

} // namespace

std::vector<std::string> writeStatements(Tree &tree, const Function &function, const Dialect &dialect,
                                         Phrasebook &phrases,
                                         const std::function<std::string(const Node &)> &name) {
  return Printer(tree, dialect, phrases, name).run(function);
}

} // namespace texel::tree
