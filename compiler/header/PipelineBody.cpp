// A pipeline's host code as C++ statements. Vectors are taken apart into lanes; an integer lane is a
// zero-extended uint64_t, and a float lane a double that is rounded to its type after each operation.
#include "compiler/header/CppText.h"

#include <utility>

namespace texel {
namespace {

using enum HostOpcode;
using Expressions = std::vector<std::string>;

/// What a register holds: an expression for each lane, or one for a memref.
struct Value {
  std::optional<ElementType> type;
  Expressions lanes;

  std::string_view laneType() const {
    return !type ? "typename Host::Memref" : type->isFloat() ? "double" : "uint64_t";
  }
  std::string asSigned(size_t lane = 0) const {
    return cat("ti::asSigned(", lanes[lane], ", ", type->bits, ")");
  }
};

/// `a` and `b` stand for the operands, `x` and `y` for the same as signed, and `w` for their width.
std::string_view formulaOf(HostOpcode opcode) {
  // clang-format off
  switch (opcode) {
  case Add: case AddF: return "$a + $b";
  case Sub: case SubF: return "$a - $b";
  case Mul: case MulF: return "$a * $b";
  case DivS: return "ti::divideSigned($x, $y, 0)";
  case DivU: return "$a / ti::divisor($b)";
  case RemS: return "$a - (ti::divideSigned($x, $y, 0) * $b)";
  case RemU: return "$a % ti::divisor($b)";
  case CeilDivS: return "ti::divideSigned($x, $y, 1)";
  case FloorDivS: return "ti::divideSigned($x, $y, -1)";
  case MinS: return "$x < $y ? $a : $b";
  case MaxS: return "$x > $y ? $a : $b";
  case MinU: return "$a < $b ? $a : $b";
  case MaxU: return "$a > $b ? $a : $b";
  case And: return "$a & $b";
  case Or: return "$a | $b";
  case Xor: return "$a ^ $b";
  case Shl: return "$a << ti::shiftCount($b, $w)";
  case ShrS: return "static_cast<uint64_t>($x >> ti::shiftCount($b, $w))";
  case ShrU: return "$a >> ti::shiftCount($b, $w)";
  case Equal: case EqualF: return "$a == $b";
  case NotEqual: return "$a != $b";
  case LessS: return "$x < $y";
  case LessEqualS: return "$x <= $y";
  case LessU: case LessF: return "$a < $b";
  case LessEqualU: case LessEqualF: return "$a <= $b";
  case DivF: return "$a / $b";
  case MinF: return "std::fmin($a, $b)";
  case MaxF: return "std::fmax($a, $b)";
  case PowF: return "std::pow($a, $b)";
  case NegF: return "-$a";
  case AbsF: return "std::fabs($a)";
  case Floor: return "std::floor($a)";
  case Ceil: return "std::ceil($a)";
  case Sqrt: return "std::sqrt($a)";
  case Exp: return "std::exp($a)";
  case Exp2: return "std::exp2($a)";
  case Log: return "std::log($a)";
  case Log2: return "std::log2($a)";
  case Sin: return "std::sin($a)";
  case Cos: return "std::cos($a)";
  default: throw Error("internal error: a pipeline's operation has no C++ form");
  }
  // clang-format on
}

std::string substitute(std::string_view formula, const Value &left, const Value &right, size_t lane) {
  std::string text;
  for (size_t i = 0; i < formula.size(); ++i) {
    if (formula[i] != '$') {
      text += formula[i];
      continue;
    }
    char letter = formula[++i];
    const Value &value = letter == 'b' || letter == 'y' ? right : left;
    text += letter == 'w' ? cat(value.type->bits) : letter >= 'x' ? value.asSigned(lane) : value.lanes[lane];
  }
  return text;
}

std::string converted(const HostOp &op, const Value &from, size_t lane) {
  bool isSigned = op.opcode == ConvertS;
  if (from.type->isFloat())
    return op.type.isFloat() ? from.lanes[lane]
                             : cat("ti::toInteger(", from.lanes[lane], ", ", op.type.bits,
                                   isSigned ? ", true)" : ", false)");
  std::string_view cast = !op.type.isFloat()                          ? "static_cast<uint64_t>"
                          : op.type.bits < 64 && from.type->bits > 53 ? "ti::toStickyDouble"
                                                                      : "static_cast<double>";
  return cat(cast, "(", isSigned ? from.asSigned(lane) : from.lanes[lane], ")");
}

/// A lane as a member of `Parameters` holds it, and back.
std::string toMember(const Value &value, size_t lane) {
  ElementType scalar = {value.type->kind, value.type->bits};
  if (scalar.isFloat() && scalar.bits == 16)
    return cat("ti::toSmallFloat(", value.lanes[lane], ", ", smallFloatWidths(scalar), ")");
  return cat("static_cast<", cppType(scalar), ">(",
             scalar.isFloat() ? value.lanes[lane] : value.asSigned(lane), ")");
}

std::string fromMember(ElementType type, const std::string &member) {
  if (!type.isFloat())
    return cat("ti::wrap(static_cast<uint64_t>(", member, "), ", type.bits, ")");
  return type.bits == 16 ? cat("ti::fromSmallFloat(", member, ", ", smallFloatWidths(type), ")") : member;
}

std::string rounded(ElementType type, const std::string &exact) {
  if (!type.isFloat())
    return cat("ti::wrap(", exact, ", ", type.bits, ")");
  return fromMember(type, toMember({type, {exact}}, 0));
}

class BodyWriter {
public:
  BodyWriter(const Program &program, const std::vector<std::string> &kernels)
      : program_(program), kernels_(kernels) {}

  std::string write() {
    std::vector<std::string> names = argumentNames(program_.signature);
    for (Register i = 0; i < names.size() - program_.host.yields.size(); ++i) {
      const Argument &argument = program_.signature.arguments[i];
      if (argument.kind != ArgumentKind::Parameter) {
        registers_[i] = {std::nullopt, {names[i]}};
        continue;
      }
      Expressions lanes(argument.element.lanes * elementCount(argument.shape));
      for (size_t lane = 0; lane < lanes.size(); ++lane)
        lanes[lane] = fromMember(argument.element,
                                 cat("parameters.", names[i], lanes.size() > 1 ? cat("[", lane, "]") : ""));
      registers_[i] = declare({argument.element, lanes});
    }
    write(program_.host);
    Expressions results;
    for (Register result : program_.host.yields)
      results.push_back(registers_.at(result).lanes[0]);
    if (!results.empty())
      line(cat("return ", braced(results), ";"));
    return text_;
  }

private:
  void line(const std::string &statement) { text_ += cat(std::string(2 * depth_, ' '), statement, "\n"); }
  const Value &operand(const HostOp &op, size_t index) const { return registers_.at(op.operands[index]); }

  /// New variables that start as `value`.
  Value declare(Value value) {
    for (std::string &lane : value.lanes) {
      std::string name = cat("v", variables_++);
      line(cat("[[maybe_unused]] ", value.laneType(), " ", name, " = ", lane, ";"));
      lane = name;
    }
    return value;
  }

  /// Through copies, since a loop may swap its values.
  void assign(std::span<const Register> to, std::span<const Register> from) {
    std::vector<Value> copies;
    for (Register source : from)
      copies.push_back(declare(registers_.at(source)));
    for (size_t i = 0; i < copies.size(); ++i)
      for (size_t lane = 0; lane < copies[i].lanes.size(); ++lane)
        line(cat(registers_.at(to[i]).lanes[lane], " = ", copies[i].lanes[lane], ";"));
  }

  void write(const HostRegion &region) {
    for (const HostOp &op : region.ops) {
      if (op.opcode == Copy)
        line(cat("host.copy(", operand(op, 0).lanes[0], ", ", operand(op, 1).lanes[0], ");"));
      else if (op.opcode == Require)
        line(cat("if (", operand(op, 0).lanes[0], " == 0) throw std::runtime_error(",
                 stringLiteral(op.message), ");"));
      else if (op.opcode == Launch)
        launch(op);
      else if (op.opcode == For)
        loop(op);
      else if (op.opcode == If)
        branch(op);
      else
        registers_[op.results[0]] = declare(resultOf(op));
    }
  }

  void body(const HostRegion &region, std::span<const Register> results) {
    ++depth_;
    write(region);
    assign(results, region.yields);
    --depth_;
  }

  void loop(const HostOp &op) {
    const HostRegion &region = op.regions[0];
    for (size_t i = 0; i < op.results.size(); ++i)
      registers_[op.results[i]] = registers_[region.arguments[i + 1]] = declare(operand(op, i + 3));
    std::string counter = cat("v", variables_++);
    line(cat("if (", operand(op, 2).asSigned(), " <= 0)"));
    line("  throw std::runtime_error(\"the step of a pipeline's loop is not positive\");");
    line(cat("for (int64_t ", counter, " = ", operand(op, 0).asSigned(), "; ", counter, " < ",
             operand(op, 1).asSigned(), "; ", counter, " = ti::nextCounter(", counter, ", ",
             operand(op, 2).asSigned(), ", ", operand(op, 1).asSigned(), ")) {"));
    ElementType type = *operand(op, 0).type;
    ++depth_;
    registers_[region.arguments[0]] = declare({type, {fromMember(type, counter)}});
    --depth_;
    body(region, op.results);
    line("}");
  }

  void branch(const HostOp &op) {
    // The results' types show only once a region is written, and their variables must come before it.
    std::string before = std::exchange(text_, "");
    ++depth_;
    write(op.regions[0]);
    --depth_;
    std::string first = std::exchange(text_, std::move(before));
    for (size_t i = 0; i < op.results.size(); ++i) {
      Value empty = registers_.at(op.regions[0].yields[i]);
      empty.lanes.assign(empty.lanes.size(), "{}");
      registers_[op.results[i]] = declare(empty);
    }
    line(cat("if (", operand(op, 0).lanes[0], " != 0) {"));
    text_ += first;
    body({.yields = op.regions[0].yields}, op.results);
    if (op.regions.size() > 1) {
      line("} else {");
      body(op.regions[1], op.results);
    }
    line("}");
  }

  void launch(const HostOp &op) {
    const Signature &kernel = program_.kernels[op.index].signature;
    Expressions arguments = {"host"};
    Expressions parameters;
    for (size_t i = 0; i < kernel.arguments.size(); ++i) {
      const Value &value = operand(op, i);
      Expressions lanes = value.lanes;
      for (size_t lane = 0; value.type && lane < lanes.size(); ++lane)
        lanes[lane] = toMember(value, lane);
      (value.type ? parameters : arguments).push_back(lanes.size() == 1 ? lanes[0] : braced(lanes));
    }
    arguments.push_back(braced(parameters));
    Expressions grid;
    for (size_t i = kernel.arguments.size(); i < op.operands.size(); ++i)
      grid.push_back(substitute("static_cast<uint32_t>($x < 0 ? 0 : $x)", operand(op, i), {}, 0));
    if (!grid.empty())
      arguments.push_back(braced(grid));
    else if (!kernel.grid.argument && !kernel.grid.size && !kernel.grid.indirect)
      throw Error(kernel.location,
                  cat("nothing gives the grid of '", kernel.name, "'; put texel.grid on the kernel"));
    line(cat(kernels_[op.index], grid.empty() && !kernel.grid.indirect ? "::run(" : "::dispatch(",
             join(arguments, ", "), ");"));
  }

  Value allocation(const HostOp &op) const {
    Expressions extents;
    size_t next = 0;
    for (int64_t extent : program_.intermediates[op.index].shape)
      extents.push_back(extent == kDynamic ? operand(op, next++).asSigned() : cat(extent));
    std::string what = cat("kIntermediates[", op.index, "], ti::Shape", braced(extents));
    std::string levels = program_.intermediates[op.index].mips ? cat(", ti::levelCount(", what, ")") : "";
    return {std::nullopt, {cat("host.allocate(", what, levels, ")")}};
  }

  Value selection(const HostOp &op) const {
    const Expressions &condition = operand(op, 0).lanes;
    Value result = operand(op, 1);
    for (size_t lane = 0; lane < result.lanes.size(); ++lane)
      result.lanes[lane] = cat(condition[lane % condition.size()], " != 0 ? ", result.lanes[lane], " : ",
                               operand(op, 2).lanes[lane]);
    return result;
  }

  std::string laneOf(const HostOp &op, size_t lane) const {
    switch (op.opcode) {
    case Constant: {
      uint64_t bits = laneBits(op.constant, lane);
      return op.constant.element.isFloat() ? doubleLiteral(toNumber(op.constant.element, bits))
                                           : cat(bits, "U");
    }
    case Extract:
      return operand(op, 0).lanes[op.index];
    case Levels:
      return cat("host.levels(", operand(op, 0).lanes[0], ")");
    case Span:
      return cat(kernels_[op.index], "::kWorkgroup[", lane, "] * ", kernels_[op.index], "::kBlock[", lane,
                 "]");
    case Pack:
      return operand(op, lane).lanes[0];
    case ConvertS:
    case ConvertU:
      return rounded(op.type, converted(op, operand(op, 0), lane));
    default:
      return rounded(op.type, substitute(formulaOf(op.opcode), operand(op, 0),
                                         operand(op, op.operands.size() - 1), lane));
    }
  }

  Value resultOf(const HostOp &op) const {
    if (op.opcode == Alloc)
      return allocation(op);
    if (op.opcode == Select)
      return selection(op);
    if (op.opcode == Level)
      return {std::nullopt,
              {cat("host.level(", operand(op, 0).lanes[0], ", ", operand(op, 1).asSigned(), ")")}};
    if (op.opcode == Dim)
      return {ElementType{ScalarKind::Index},
              {cat("static_cast<uint64_t>(host.shape(", operand(op, 0).lanes[0], ")[", op.index, "])")}};
    Value result{op.opcode == Constant ? op.constant.element : op.type};
    for (size_t lane = 0; lane < result.type->lanes; ++lane)
      result.lanes.push_back(laneOf(op, lane));
    return result;
  }

  const Program &program_;
  const std::vector<std::string> &kernels_;
  std::map<Register, Value> registers_;
  std::string text_;
  size_t depth_ = 1;
  size_t variables_ = 0;
};

} // namespace

std::string pipelineBody(const Program &program, const std::vector<std::string> &kernels) {
  return BodyWriter(program, kernels).write();
}

} // namespace texel
