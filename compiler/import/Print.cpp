#include "compiler/import/Print.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace texel::importer {
namespace {

std::string typesOf(const Values &values) {
  std::vector<std::string> types;
  for (const Value *value : values)
    types.push_back(value->type.text());
  return join(types, ", ");
}

/// `c4`, `c4_i32`, `f0.5`, and `f0.5x3` for a vector.
std::string constantName(const Value &value) {
  constexpr size_t kMaxDigits = 8;
  const Type &type = value.type;
  const std::vector<int64_t> &lanes = value.op->numbers;
  std::string number = laneText(type, lanes[0]);
  if (number.size() > kMaxDigits || std::ranges::count(lanes, lanes[0]) != std::ssize(lanes))
    return "cst";
  if (number.ends_with(".0"))
    number.resize(number.size() - 2);
  std::erase(number, '+');
  std::string count = type.shape.empty() ? "" : cat("x", type.lanes());
  if (type.isBoolean())
    return number + count;
  bool plain = type.kind == ScalarKind::Index || (type.isFloat() && type.bits == 32);
  return cat(type.isFloat() ? "f" : "c", number, count, plain ? "" : "_" + type.scalar().text());
}

class Printer {
public:
  explicit Printer(const Draft &draft) : draft_(draft) {}

  Printed run() {
    for (const auto &[alias, type] : draft_.aliases)
      line(cat(alias, " = ", type), {});
    std::set<std::string> tables;
    for (const Routine *routine : draft_.routines)
      forEachOp(routine->body, [&](const Op &op) {
        if (op.name == "memref.get_global")
          tables.insert(op.syntax.substr(1, op.syntax.find(' ') - 1));
      });
    for (const Table &table : draft_.tables)
      if (tables.contains(table.name))
        line(cat(R"(memref.global "private" constant @)", table.name, " : ",
                 table.type.scalar().memory(table.type.shape).text(), " = ",
                 literalOf(table.type, table.lanes)),
             {});
    for (const Routine *routine : draft_.routines)
      printRoutine(*routine, routine == draft_.routines.back());
    return {std::move(lines_), std::move(numbered_)};
  }

  std::vector<std::string> runBody(const Routine &routine, const std::string &result,
                                   std::set<std::string> taken) {
    taken_ = std::move(taken);
    taken_.insert(result);
    nameless_ = result;
    for (const Value *argument : routine.body.arguments)
      names_[argument] = "%" + argument->name;
    names_[routine.body.yields.at(0)] = "%" + result;
    for (const Block *block : {&routine.constants, &routine.body})
      for (const Op *op : block->ops)
        printOp(*op);
    std::vector<std::string> texts;
    texts.reserve(lines_.size());
    for (PrintedLine &printed : lines_)
      texts.push_back(std::move(printed.text));
    return texts;
  }

private:
  void line(const std::string &text, Place place, std::string declares = "") {
    lines_.push_back({std::string(text.empty() ? 0 : 2 * depth_, ' ') + text, place, std::move(declares)});
  }

  const std::string &nameOf(const Value *value) {
    std::string &name = names_[value];
    if (!name.empty())
      return name;
    std::string stem = value->name.empty() && isConstant(value) ? constantName(*value) : value->name;
    stem = stem.empty() ? nameless_ : stem;
    int &count = counts_[stem];
    name = stem;
    while (name.empty() || !taken_.insert(name).second)
      name = stem.empty() ? cat(count++) : cat(stem, "_", ++count);
    if (name != stem && !stem.empty())
      numbered_.insert(name);
    return name = "%" + name;
  }

  std::string namesOf(std::span<Value *const> values) {
    std::vector<std::string> names;
    for (const Value *value : values)
      names.push_back(nameOf(value));
    return join(names, ", ");
  }

  std::string declarations(const Values &values) {
    std::vector<std::string> parts;
    for (const Value *value : values)
      parts.push_back(cat(nameOf(value), ": ", value->type.text()));
    return join(parts, ", ");
  }

  std::string assignments(std::span<Value *const> arguments, std::span<Value *const> values) {
    std::vector<std::string> parts;
    parts.reserve(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i)
      parts.push_back(cat(nameOf(arguments[i]), " = ", nameOf(values[i])));
    return cat("(", join(parts, ", "), ")");
  }

  std::string typed(const Values &values) {
    return values.empty() ? "" : cat(" ", namesOf(values), " : ", typesOf(values));
  }

  static std::string arrow(const Values &results) {
    return results.empty()       ? ""
           : results.size() == 1 ? " -> " + typesOf(results)
                                 : cat(" -> (", typesOf(results), ")");
  }

  std::string filled(const Op &op) {
    std::string text;
    size_t next = 0;
    for (char c : op.syntax)
      text += c == '%' ? nameOf(op.operands.at(next++)) : std::string(1, c);
    return text.empty() ? text : " " + text;
  }

  /// An `ending` of `scf.yield` alone is left out where MLIR allows that.
  void printBlock(const Block &block, const std::string &ending, Place place, bool mustEnd = false) {
    ++depth_;
    for (const Op *op : block.ops)
      printOp(*op);
    if (mustEnd || !block.yields.empty())
      line(ending + typed(block.yields), block.ops.empty() ? place : block.ops.back()->place);
    --depth_;
  }

  void printIf(const Op &op, const std::string &start) {
    line(cat(start, " ", nameOf(op.operands[0]), arrow(op.results), " {"), op.place);
    printBlock(*op.blocks[0], "scf.yield", op.place);
    if (!op.results.empty() || !op.blocks[1]->ops.empty()) {
      line("} else {", op.place);
      printBlock(*op.blocks[1], "scf.yield", op.place);
    }
  }

  void printSwitch(const Op &op, const std::string &start) {
    line(cat(start, " ", nameOf(op.operands[0]), op.results.empty() ? "" : " -> ", typesOf(op.results)),
         op.place);
    for (size_t i = 0; i < op.blocks.size(); ++i) {
      line(cat(i == 0 ? "" : "} ", i < op.numbers.size() ? cat("case ", op.numbers[i]) : "default", " {"),
           op.place);
      printBlock(*op.blocks[i], "scf.yield", op.place, true);
    }
  }

  void printWhile(const Op &op, const std::string &start) {
    const Block &before = *op.blocks[0];
    const Block &after = *op.blocks[1];
    line(cat(start, op.operands.empty() ? "" : " " + assignments(before.arguments, op.operands), " : (",
             typesOf(op.operands), ") -> (", typesOf(op.results), ") {"),
         op.place);
    ++depth_;
    for (const Op *inner : before.ops)
      printOp(*inner);
    line(cat("scf.condition(", nameOf(op.test), ")", typed(before.yields)), op.place);
    --depth_;
    line("} do {", op.place);
    if (!after.arguments.empty())
      line(cat("^body(", declarations(after.arguments), "):"), op.place);
    printBlock(after, "scf.yield", op.place, true);
  }

  void printFor(const Op &op, const std::string &start) {
    std::span<Value *const> arguments = op.blocks[0]->arguments;
    std::string text =
        cat(start, op.word.empty() ? " " : " unsigned ", nameOf(arguments[0]), " = ", nameOf(op.operands[0]),
            " to ", nameOf(op.operands[1]), " step ", nameOf(op.operands[2]));
    if (!op.results.empty())
      text += cat(" iter_args", assignments(arguments.subspan(1), std::span(op.operands).subspan(3)), " -> (",
                  typesOf(op.results), ")");
    line(cat(text, " : ", arguments[0]->type.text(), " {"), op.place);
    printBlock(*op.blocks[0], "scf.yield", op.place);
  }

  void printOp(const Op &op) {
    std::string start = cat(namesOf(op.results), op.results.empty() ? "" : " = ", op.name);
    switch (op.form) {
    case Form::Plain:
      return line(start + filled(op), op.place);
    case Form::Constant: {
      const Type &type = op.results[0]->type;
      return line(
          cat(start, " ", literalOf(type, op.numbers), type == Type::integer(1) ? "" : " : " + type.text()),
          op.place);
    }
    case Form::Call:
      return line(cat(start, " @", op.callee->name, "(", namesOf(op.operands), ") : (", typesOf(op.operands),
                      ")", op.results.empty() ? " -> ()" : arrow(op.results)),
                  op.place);
    case Form::If:
      printIf(op, start);
      break;
    case Form::Switch:
      printSwitch(op, start);
      break;
    case Form::While:
      printWhile(op, start);
      break;
    case Form::For:
      printFor(op, start);
      break;
    case Form::Swap:
      line(cat(start, filled(op), " {"), op.place);
      line(cat("^update(", declarations(op.blocks[0]->arguments), "):"), op.place);
      printBlock(*op.blocks[0], "memref.atomic_yield", op.place);
      break;
    }
    line("}", op.place);
  }

  void printKernelHead(const Routine &kernel) {
    line(cat("func.func @", kernel.name, "("), {});
    for (const KernelArgument &argument : draft_.arguments)
      line(cat("    ", declarations({argument.value}),
               argument.attributes.empty() ? "" : cat(" {", join(argument.attributes, ", "), "}"),
               &argument == &draft_.arguments.back() ? "" : ","),
           {}, argument.declaredAs);
    line(cat(") attributes {", join(draft_.attributes, ", "), "} {"), kernel.place);
  }

  void printRoutine(const Routine &routine, bool isKernel) {
    names_.clear();
    counts_.clear();
    taken_.clear();
    if (!lines_.empty())
      line("", {});
    if (isKernel)
      printKernelHead(routine);
    else
      line(cat("func.func private @", routine.name, "(", declarations(routine.body.arguments), ")",
               arrow(routine.body.yields), " {"),
           routine.place);
    printBlock(routine.constants, "", routine.place);
    printBlock(routine.body, "return", routine.place, true);
    line("}", routine.place);
  }

  const Draft &draft_;
  std::vector<PrintedLine> lines_;
  size_t depth_ = 0;
  std::unordered_map<const Value *, std::string> names_;
  std::map<std::string, int> counts_;
  std::set<std::string> taken_;
  std::set<std::string> numbered_;
  /// The stem for values that have no name; with none they are numbered.
  std::string nameless_;
};

} // namespace

Printed print(const Draft &draft) { return Printer(draft).run(); }

std::vector<std::string> printBody(const Draft &draft, const Routine &routine, const std::string &result,
                                   std::set<std::string> taken) {
  return Printer(draft).runBody(routine, result, std::move(taken));
}

} // namespace texel::importer
