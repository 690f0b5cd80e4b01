// The expression becomes the body of a GLSL function, which is imported.
#include "compiler/import/Expression.h"

#include "compiler/import/Print.h"
#include "compiler/import/raise/Raise.h"

#include <regex>

namespace texel {
namespace {

using namespace importer;

constexpr std::string_view kPreface =
    "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n";

struct Operand {
  std::string name;
  std::string glslType;
  bool isIndex = false;
  bool isMatrix = false;
};

Operand operandOf(const std::string &name, const std::string &type) {
  static const std::regex kType(R"((?:vector<([234])x(?:([234])x)?)?(\w+)>?)");
  static const std::map<std::string, std::pair<std::string, std::string>> kScalars = {
      {"f16", {"float16_t", "f16"}}, {"f32", {"float", ""}},      {"f64", {"double", "d"}},
      {"i1", {"bool", "b"}},         {"i8", {"int8_t", "i8"}},    {"i16", {"int16_t", "i16"}},
      {"i32", {"int", "i"}},         {"i64", {"int64_t", "i64"}}, {"index", {"int", "i"}}};
  std::smatch parts;
  if (!std::regex_match(type, parts, kType) || !kScalars.contains(parts[3]) ||
      (parts[1].matched && parts[3] == "index"))
    throw Error(type.empty()
                    ? cat("the type of %", name, " is not known; mend the errors above this line first")
                    : cat("%", name, " is a ", type, ", which GLSL cannot compute with"));
  const auto &[scalar, prefix] = kScalars.at(parts[3]);
  return {name,
          parts[2].matched   ? cat(prefix, "mat", parts.str(1), "x", parts.str(2))
          : parts[1].matched ? cat(prefix, "vec", parts.str(1))
                             : scalar,
          type == "index", parts[2].matched};
}

/// With `v0`, `v1` and so on for the values. A name may hold dots, so the longest one in scope is taken.
std::string renamed(std::string_view expression, const std::map<std::string, std::string> &scope,
                    std::vector<Operand> &operands) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.#";
  std::string text;
  for (size_t at = expression.find('%'); at != std::string_view::npos; at = expression.find('%')) {
    text += expression.substr(0, at);
    expression.remove_prefix(at + 1);
    std::string name(expression.substr(0, expression.find_first_not_of(kLetters)));
    if (name.empty()) {
      text += '%';
      continue;
    }
    while (!scope.contains(name) && name.find('.') != std::string::npos)
      name.erase(name.rfind('.'));
    if (!scope.contains(name))
      throw Error(cat("there is no value %", name, " here"));
    size_t position = std::ranges::find(operands, name, &Operand::name) - operands.begin();
    if (position == operands.size())
      operands.push_back(operandOf(name, scope.at(name)));
    text += operands[position].isMatrix ? cat("transpose(v", position, ")") : cat("v", position);
    expression.remove_prefix(name.size());
  }
  return text.append(expression);
}

std::vector<uint32_t> compileFunction(const std::string &expression, const std::vector<Operand> &operands) {
  std::vector<std::string> parameters;
  std::vector<std::string> zeros;
  for (const Operand &operand : operands) {
    parameters.push_back(cat(operand.glslType, " v", parameters.size()));
    zeros.push_back(cat(operand.glslType, "(0)"));
  }
  std::string head = cat(" expression(", join(parameters, ", "), ") { ");
  std::string type = typeOfLastStatement({"", cat(kPreface, "void", head, "(", expression, "\n); }")});
  return compileGlsl({"", cat(kPreface, type, head, "return ",
                              type.find("mat") == std::string::npos ? "" : "transpose", "(", expression,
                              "\n); }\nvoid main() { expression(", join(zeros, ", "), "); }")},
                     {})
      .words;
}

/// The function took an integer for an index.
void castIndex(Draft &draft, Routine &routine, Value *word) {
  Op *cast = draft.newOp();
  *cast = {Form::Plain,
           "arith.index_cast",
           "% : index to i32",
           {draft.newValue(Type::index(), &routine.body, word->name)},
           {word}};
  std::ranges::replace(routine.body.arguments, word, cast->operands[0]);
  word->name += "_i32";
  word->op = cast;
  routine.body.ops.insert(routine.body.ops.begin(), cast);
}

} // namespace

std::vector<std::string> expandExpression(std::string_view expression,
                                          const std::map<std::string, std::string> &scope,
                                          const std::string &result) {
  std::vector<Operand> operands;
  std::string text = renamed(expression, scope, operands);
  Draft draft;
  try {
    Module module(compileFunction(text, operands));
    Routine &routine = raiseLoneHelper(module, draft);
    Value *value = routine.body.yields.at(0);
    if (!value->op || !draft.tables.empty())
      throw Error(value->op ? "a table cannot be part of an expression; use a memref.global"
                            : "this computes nothing");
    for (size_t i = 0; i < operands.size(); ++i) {
      Value *argument = routine.body.arguments.at(i);
      argument->name = operands[i].name;
      if (operands[i].isIndex && argument->live)
        castIndex(draft, routine, argument);
    }
    std::set<std::string> taken;
    for (const auto &[name, type] : scope)
      taken.insert(name);
    return printBody(draft, routine, result, taken);
  } catch (const Refusal &refusal) {
    throw Error(refusal.what());
  } catch (const Error &error) {
    std::string message = error.diagnostics().front().message;
    for (size_t i = 0; i < operands.size(); ++i)
      if (message.starts_with(cat("'v", i, "'")))
        message.replace(1, cat("v", i).size(), "%" + operands[i].name);
    throw Error(message);
  }
}

} // namespace texel
