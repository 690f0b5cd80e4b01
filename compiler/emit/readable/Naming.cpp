#include "compiler/emit/readable/Naming.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace texel::tree {
namespace {

using namespace spv;

/// What a result is called. Where its first operand has a name, that takes the place of `*` in `derived`.
struct Noun {
  std::string_view plain;
  std::string_view derived{};
};

Noun nounOfMaths(uint32_t number) {
  static const std::map<uint32_t, Noun> kNouns = {{GLSLstd450FAbs, {"magnitude", "abs_*"}},
                                                  {GLSLstd450SAbs, {"magnitude", "abs_*"}},
                                                  {GLSLstd450Floor, {"whole", "*_floor"}},
                                                  {GLSLstd450Ceil, {"whole", "*_ceil"}},
                                                  {GLSLstd450Trunc, {"whole", "*_whole"}},
                                                  {GLSLstd450RoundEven, {"nearest", "*_rounded"}},
                                                  {GLSLstd450Sqrt, {"root", "sqrt_*"}},
                                                  {GLSLstd450InverseSqrt, {"inverse_root"}},
                                                  {GLSLstd450Exp, {"power", "exp_*"}},
                                                  {GLSLstd450Exp2, {"power", "exp2_*"}},
                                                  {GLSLstd450Pow, {"power"}},
                                                  {GLSLstd450Log, {"logarithm", "log_*"}},
                                                  {GLSLstd450Log2, {"logarithm", "log2_*"}},
                                                  {GLSLstd450Sin, {"sine", "sin_*"}},
                                                  {GLSLstd450Cos, {"cosine", "cos_*"}},
                                                  {GLSLstd450Fma, {"sum"}},
                                                  {GLSLstd450FindILsb, {"lowest_bit"}},
                                                  {GLSLstd450FindUMsb, {"highest_bit"}},
                                                  {GLSLstd450UnpackUnorm4x8, {"channels"}},
                                                  {GLSLstd450UnpackHalf2x16, {"halves"}},
                                                  {GLSLstd450PackHalf2x16, {"half_bits"}}};
  if (number == GLSLstd450NMin || (number >= GLSLstd450FMin && number <= GLSLstd450SMin))
    return {"least"};
  if (number == GLSLstd450NMax || (number >= GLSLstd450FMax && number <= GLSLstd450SMax))
    return {"greatest"};
  if (number == GLSLstd450NClamp || (number >= GLSLstd450FClamp && number <= GLSLstd450SClamp))
    return {"clamped", "*_clamped"};
  auto found = kNouns.find(number);
  return found == kNouns.end() ? Noun{"value"} : found->second;
}

Noun nounOf(const Node &node) {
  struct Row {
    Op first;
    Op last;
    Noun noun;
  };
  // By the specification's numbering.
  static constexpr Row kRows[] = {
      {OpVariable, OpVariable, {"local"}},
      {OpImageTexelPointer, OpImageTexelPointer, {"texel", "*_texel"}},
      {OpLoad, OpLoad, {"loaded", "*_value"}},
      {OpVectorExtractDynamic, OpVectorExtractDynamic, {"lane", "*_lane"}},
      {OpVectorInsertDynamic, OpCompositeConstruct, {"lanes"}},
      {OpCompositeExtract, OpCompositeExtract, {"part"}},
      {OpCompositeInsert, OpCompositeInsert, {"lanes"}},
      {OpCopyObject, OpCopyObject, {"old", "old_*"}},
      {OpImageSampleImplicitLod, OpImageSampleProjDrefExplicitLod, {"sampled", "*_sample"}},
      {OpImageGather, OpImageDrefGather, {"texels", "*_texels"}},
      {OpImageFetch, OpImageRead, {"texel", "*_texel"}},
      {OpImageQuerySizeLod, OpImageQuerySize, {"size", "*_size"}},
      {OpImageQueryLevels, OpImageQuerySamples, {"count", "*_count"}},
      {OpConvertFToU, OpConvertFToS, {"whole", "*_int"}},
      {OpConvertSToF, OpConvertUToF, {"real", "*_float"}},
      {OpUConvert, OpQuantizeToF16, {"converted", "*_converted"}},
      {OpBitcast, OpBitcast, {"bits", "*_bits"}},
      {OpSNegate, OpFNegate, {"negated", "minus_*"}},
      {OpIAdd, OpFAdd, {"sum"}},
      {OpISub, OpFSub, {"difference"}},
      {OpIMul, OpFMul, {"product"}},
      {OpUDiv, OpFDiv, {"quotient"}},
      {OpUMod, OpFMod, {"remainder"}},
      {OpVectorTimesScalar, OpSMulExtended, {"product"}},
      {OpIsNan, OpIsNan, {"is_nan", "*_is_nan"}},
      {OpIsInf, OpIsInf, {"is_infinite", "*_is_infinite"}},
      {OpLogicalEqual, OpLogicalEqual, {"same"}},
      {OpLogicalNotEqual, OpLogicalNotEqual, {"differs"}},
      {OpLogicalOr, OpLogicalOr, {"either"}},
      {OpLogicalAnd, OpLogicalAnd, {"both"}},
      {OpLogicalNot, OpLogicalNot, {"opposite", "not_*"}},
      {OpSelect, OpSelect, {"chosen"}},
      {OpIEqual, OpIEqual, {"matches", "*_matches"}},
      {OpINotEqual, OpINotEqual, {"differs", "*_differs"}},
      {OpUGreaterThan, OpSGreaterThanEqual, {"is_above", "*_is_above"}},
      {OpULessThan, OpULessThan, {"in_range", "*_in_range"}},
      {OpSLessThan, OpSLessThanEqual, {"is_below", "*_is_below"}},
      {OpFOrdEqual, OpFUnordEqual, {"matches", "*_matches"}},
      {OpFOrdNotEqual, OpFUnordNotEqual, {"differs", "*_differs"}},
      {OpFOrdLessThan, OpFUnordLessThan, {"is_below", "*_is_below"}},
      {OpFOrdLessThanEqual, OpFUnordLessThanEqual, {"is_below", "*_is_below"}},
      {OpFOrdGreaterThan, OpFUnordGreaterThanEqual, {"is_above", "*_is_above"}},
      {OpShiftRightLogical, OpShiftLeftLogical, {"shifted", "*_shifted"}},
      {OpBitwiseOr, OpBitwiseXor, {"bits"}},
      {OpBitwiseAnd, OpBitwiseAnd, {"masked", "*_masked"}},
      {OpNot, OpNot, {"inverted", "not_*"}},
      {OpBitFieldInsert, OpBitFieldInsert, {"word"}},
      {OpBitFieldSExtract, OpBitFieldUExtract, {"field", "*_field"}},
      {OpBitCount, OpBitCount, {"bit_count"}},
      {OpAtomicLoad, OpAtomicXor, {"previous", "old_*"}},
      {kVariable, kVariable, {"result"}},
      {OpGroupNonUniformElect, OpGroupNonUniformShuffleDown, {"exchanged"}},
      {OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor, {"reduced"}}};
  if (node.opcode == OpExtInst)
    return nounOfMaths(node.operands[1]->id);
  for (const Row &row : kRows)
    if (node.opcode >= row.first && node.opcode <= row.last)
      return row.noun;
  return {"value"};
}

std::string laneName(uint32_t lane) { return lane < 4 ? cat("xyzw"[lane]) : cat(lane); }

/// `gl_GlobalInvocationId` as `global_id`.
std::string builtinName(std::string_view variable) {
  std::string name;
  for (char letter : variable.substr(3))
    name += std::isupper(letter) != 0 ? cat(name.empty() ? "" : "_", static_cast<char>(std::tolower(letter)))
                                      : cat(letter);
  constexpr std::string_view kNoise = "_invocation";
  if (size_t at = name.find(kNoise); at != std::string::npos)
    name.erase(at, kNoise.size());
  return name;
}

/// A name that means something without the code around it, or none.
std::string ownName(const Tree &tree, const Node &node) {
  if (!node.label.name.empty())
    return std::string(node.label.name);
  const Editor &module = tree.module;
  if (node.opcode == OpVariable) {
    std::string_view name = module.nameOf(node.id);
    return name.starts_with("gl_") ? builtinName(name) : std::string(name);
  }
  if (node.opcode == OpAccessChain && node.operands[0]->opcode == OpVariable &&
      module.definitionOf(node.operands[0]->id).operands[2] == StorageClassPushConstant)
    return std::string(module.nameOfMember(module.definitionOf(node.operands[0]->type).operands[2],
                                           tree.integerOf(*node.operands[1]).value_or(0)));
  if (node.opcode == OpAccessChain || node.opcode == OpImage || node.opcode == OpSampledImage ||
      (node.opcode == OpLoad && node.ambient) || tree.castsSign(node))
    return ownName(tree, *node.operands[0]);
  if (node.opcode != OpCompositeExtract || !tree.isPlain(node.operands[0]->type))
    return "";
  std::string vector = ownName(tree, *node.operands[0]);
  return vector.empty() ? "" : cat(vector, "_", laneName(node.operands[1]->id));
}

/// `load_src` gives `src_value`, and `round_to_half` what its argument is called.
std::string nameOfCall(const Tree &tree, const Node &call) {
  std::string_view helper = call.callee ? std::string_view(call.callee->helper->name) : "";
  if (helper.starts_with("load_"))
    return cat(helper.substr(helper.find('_') + 1), "_value");
  static const std::map<std::string_view, Noun> kVerbs = {
      {"round", {"rounded"}}, {"clamp", {"clamped"}}, {"wrap", {"wrapped"}},   {"mirror", {"mirrored"}},
      {"decode", {"texel"}},  {"encode", {"bits"}},   {"sample", {"sampled"}}, {"max", {"greatest"}},
      {"min", {"least"}},     {"choose", {"chosen"}}, {"hide", {"hidden"}}};
  auto verb = kVerbs.find(helper.substr(0, helper.find('_')));
  if (verb == kVerbs.end())
    return helper.empty() ? "value" : cat(helper, "_result");
  std::string argument = call.operands.empty() ? "" : ownName(tree, *call.operands[0]);
  return argument.empty() || !verb->second.plain.ends_with("ed") ? std::string(verb->second.plain)
                                                                 : cat(argument, "_", verb->second.plain);
}

/// By how it changes.
std::string nameOfCarried(const Tree &tree, const Node &variable) {
  const Node &loop = *variable.owner;
  auto place = static_cast<size_t>(std::ranges::find(loop.variables, &variable) - loop.variables.begin());
  const Node *next = place < loop.operands.size() ? loop.yielded(1)[place] : nullptr;
  if (next && next->owner && next->owner->opcode == kLoop && next->owner->order < loop.order)
    return nameOf(tree, *next);
  std::string_view noun = next ? nounOf(*next).plain : "";
  return std::string(noun == "sum" || noun == "product" || noun == "least" || noun == "greatest" ? noun
                                                                                                 : "carried");
}

} // namespace

std::string nameOf(const Tree &tree, const Node &node) {
  if (std::string own = ownName(tree, node); !own.empty())
    return node.opcode == OpAccessChain                        ? own + "_pointer"
           : node.opcode == OpImage                            ? own + "_image"
           : node.opcode == OpLoad && !tree.isPlain(node.type) ? own + "_handle"
                                                               : own;
  if (node.opcode == OpFunctionCall)
    return nameOfCall(tree, node);
  if (node.opcode == kVariable && node.owner->opcode == kLoop)
    return nameOfCarried(tree, node);
  if (node.opcode == OpCompositeExtract && node.operands[0]->effect != Effect::None)
    return nameOf(tree, *node.operands[0]);
  if (node.opcode == OpLogicalAnd && node.operands[1]->opcode == OpULessThan)
    return "in_range";
  Noun noun = nounOf(node);
  size_t first = node.opcode == OpExtInst ? 2 : 0;
  std::string operand = first < node.operands.size() ? ownName(tree, *node.operands[first]) : "";
  if (operand.empty())
    return std::string(noun.plain);
  if (node.opcode == OpIAdd || node.opcode == OpISub)
    if (int64_t step = tree.integerOf(*node.operands[1]).value_or(0); step > 0)
      return cat(operand, node.opcode == OpIAdd ? "_plus" : "_minus", step);
  size_t star = noun.derived.find('*');
  return star == std::string_view::npos
             ? std::string(noun.plain)
             : cat(noun.derived.substr(0, star), operand, noun.derived.substr(star + 1));
}

void nameByUse(Tree &tree, Function &function) {
  auto name = [&](Node *value, const std::string &purpose) {
    // What is inlined only adds a constant to it, or changes its sign.
    while (value->inlined && !value->ambient &&
           (tree.castsSign(*value) || (value->opcode == OpIAdd && value->operands[1]->global)))
      value = value->operands[0];
    if (!value->inlined && !value->ambient && value->label.name.empty())
      value->label.name = tree.keep(purpose);
  };
  if (Node *result = function.result(); result && !result->inlined)
    name(result, "result");
  walk(function.body, [&](const Node &user) {
    if (user.opcode == OpAccessChain && !user.ambient)
      if (std::string memory = ownName(tree, user); !memory.empty())
        name(user.operands.back(), memory + "_index");
    if (user.opcode >= OpImageSampleExplicitLod && user.opcode <= OpImageWrite &&
        user.operands[1]->opcode == OpCompositeConstruct)
      name(user.operands[1], "coordinate");
  });
}

std::vector<NamedValue> namedValues(Editor &module, const ValueLabels &labels) {
  Tree tree(module, labels);
  std::vector<NamedValue> values;
  if (!lift(tree))
    return values;
  std::unordered_set<const Node *> arrays;
  Id scope = 0;
  auto add = [&](const Node *node) {
    values.push_back({node->id, nameOf(tree, *node), node->label.fromSource, scope});
  };
  std::function<void(const Body &)> addAll = [&](const Body &body) {
    for (const Node *node : body) {
      for (const Node *array : node->operands) {
        if (array->opcode != OpVariable || array->operands.empty() || !arrays.insert(array).second)
          continue;
        add(array);
        if (array->global)
          values.push_back({array->operands[1]->id, values.back().name + "_contents"});
      }
      if (node->id != 0)
        add(node);
      std::ranges::for_each(node->variables, add);
      std::ranges::for_each(node->bodies, addAll);
    }
  };
  for (Function &function : tree.functions) {
    Tree::index(function);
    scope = function.id;
    std::ranges::for_each(function.parameters, add);
    addAll(function.body);
  }
  return values;
}

} // namespace texel::tree
