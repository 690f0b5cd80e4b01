#include "compiler/emit/readable/Parameters.h"

#include "compiler/emit/readable/Naming.h"

#include <algorithm>

namespace texel::tree {
namespace {

using namespace spv;

constexpr std::string_view kStays = "_";

std::string_view purposeOfConstant(const Node &user) {
  if (user.opcode >= OpIAdd && user.opcode <= OpFSub)
    return "offset";
  if (user.opcode >= OpIMul && user.opcode <= OpFMod)
    return "scale";
  return user.opcode >= OpIEqual && user.opcode <= OpFUnordGreaterThanEqual ? "limit" : "value";
}

/// A parameter, or a constant that may become one.
struct Input {
  Node *parameter = nullptr;
  Use constant{};
  /// One for each call.
  std::vector<Node *> arguments{};
  std::string_view name{};

  bool varies() const { return std::ranges::count(arguments, arguments[0]) != std::ssize(arguments); }
};

/// In the order of their first use.
std::vector<Input> inputsOf(const Function &function, const Calls &calls) {
  std::vector<Input> inputs;
  std::set<const Node *> seen;
  size_t open = 0;
  walk(function.body, [&](Node &node) {
    for (size_t place = 0; place < node.operands.size(); ++place) {
      Node *operand = node.operands[place];
      if (operand->opcode == OpFunctionParameter && seen.insert(operand).second) {
        Input &input = inputs.emplace_back(Input{operand});
        for (const Node *call : calls.all)
          input.arguments.push_back(
              call->operands[std::ranges::find(function.parameters, operand) - function.parameters.begin()]);
      } else if (open < calls.open.size() && calls.open[open].user == &node &&
                 calls.open[open].place == place) {
        Input &input = inputs.emplace_back(Input{.constant = calls.open[open]});
        for (const std::vector<Node *> &constants : calls.constants)
          input.arguments.push_back(constants[open]);
        ++open;
      }
    }
  });
  return inputs;
}

/// The parameters that a function's access to memory takes its coordinates from, `x` first.
std::vector<Node *> coordinatesOf(const Function &function) {
  const Node *access = nullptr;
  walk(function.body, [&](const Node &node) {
    bool isAddress = (node.opcode == OpAccessChain && !node.ambient) || node.opcode == OpImageTexelPointer;
    if (!access && (isAddress || (node.opcode >= OpImageFetch && node.opcode <= OpImageWrite)))
      access = &node;
  });
  std::vector<Node *> found;
  std::unordered_set<const Node *> seen;
  std::function<void(Node *)> search = [&](Node *value) {
    if (!seen.insert(value).second)
      return;
    if (value->opcode == OpFunctionParameter)
      found.push_back(value);
    std::ranges::for_each(value->operands, search);
  };
  if (!access)
    return found;
  search(access->opcode == OpAccessChain ? access->operands.back() : access->operands[1]);
  // A flat index is made from the outermost dimension in.
  if (access->opcode == OpAccessChain)
    std::ranges::reverse(found);
  return found;
}

bool takeCoordinates(const Function &function, std::vector<Input> &inputs) {
  std::vector<std::string_view> names = split(function.helper->parameters, ' ');
  std::vector<Node *> coordinates = coordinatesOf(function);
  if (names[0].empty() || names.size() != coordinates.size() || function.parameters.size() > names.size() + 1)
    return false;
  auto rank = [&](const Input &input) {
    size_t place = std::ranges::find(coordinates, input.parameter) - coordinates.begin();
    return input.parameter ? std::tuple(place, 0U, size_t{0})
                           : std::tuple(place + 1, input.constant.user->order, input.constant.place);
  };
  std::ranges::sort(inputs, {}, rank);
  for (size_t i = 0; i < function.parameters.size(); ++i)
    inputs[i].name = i < names.size() ? names[i] : "value";
  return true;
}

/// Whether the helper's own names fit.
bool takeGivenNames(const Function &function, std::vector<Input> &inputs) {
  std::vector<std::string_view> names = split(function.helper->parameters, ' ');
  if (names[0].empty())
    return false;
  if (names.size() == inputs.size() &&
      std::ranges::equal(names, inputs, [](std::string_view name, const Input &input) {
        return name != kStays || !input.parameter;
      })) {
    for (size_t i = 0; i < names.size(); ++i)
      inputs[i].name = names[i] == kStays ? "" : names[i];
    return true;
  }
  std::erase(names, kStays);
  if (names.size() != function.parameters.size())
    return false;
  for (size_t i = 0; Node *parameter : function.parameters)
    std::ranges::find(inputs, parameter, &Input::parameter)->name = names[i++];
  // The function's own order is that of its result's expression.
  std::ranges::sort(inputs, {}, [&](const Input &input) {
    return std::tuple(std::ranges::find(function.parameters, input.parameter) - function.parameters.begin(),
                      input.parameter ? 0 : input.constant.user->order, input.constant.place);
  });
  return true;
}

/// What most of its arguments are called.
std::pair<std::string, int> commonName(const Tree &tree, const Input &input) {
  std::map<std::string, int> votes;
  for (const Node *argument : input.arguments)
    ++votes[nameOf(tree, *argument)];
  return *std::ranges::max_element(
      votes, {}, [](const auto &vote) { return std::pair(vote.second, -std::ssize(vote.first)); });
}

void nameAfterArguments(Tree &tree, const Calls &calls, std::vector<Input> &inputs) {
  // The first call's arguments come in the order in which they were made.
  std::ranges::sort(inputs, {}, [](const Input &input) {
    const Node &argument = *input.arguments.back();
    return input.parameter ? std::tuple(argument.ambient ? 1 : 0, producerOf(input.arguments.back())->order,
                                        size_t{argument.id})
                           : std::tuple(2, input.constant.user->order, input.constant.place);
  });
  // A formula that is used on unlike things has letters, but coordinates keep their names.
  bool isFormula = calls.all[0]->effect == Effect::None;
  bool agree = true;
  for (Input &input : inputs)
    if (input.parameter) {
      auto [name, votes] = commonName(tree, input);
      input.name = tree.keep(name);
      agree &= votes == std::ssize(calls.all);
    }
  for (char letter = 'a'; Input &input : inputs)
    if (input.parameter && isFormula && !agree)
      input.name = tree.keep({letter++});
}

} // namespace

bool isStored(const Use &use) {
  return (use.user->opcode == OpStore && use.place == 1) ||
         (use.user->opcode == OpImageWrite && use.place == 2);
}

void settleParameters(Tree &tree, Function &function, const Calls &calls) {
  std::vector<Input> inputs = inputsOf(function, calls);
  std::string_view given = function.helper->parameters;
  for (Input &input : inputs)
    if (!input.parameter && isStored(input.constant))
      input.name = "value";
  if (!(function.helper->takesCoordinates() ? takeCoordinates(function, inputs)
                                            : takeGivenNames(function, inputs)))
    nameAfterArguments(tree, calls, inputs);
  else if (given.size() == (2 * function.parameters.size()) - 1)
    std::ranges::sort(inputs, {}, [](const Input &input) {
      return std::tuple(input.name.empty(), input.name, input.constant.user ? input.constant.user->order : 0,
                        input.constant.place);
    });
  function.parameters.clear();
  for (Node *call : calls.all)
    call->operands.clear();
  std::map<std::vector<Node *>, Node *> varying;
  for (Input &input : inputs) {
    if (!input.parameter) {
      if (input.name.empty() && !input.varies())
        continue;
      Node *&shared = varying[input.arguments];
      if (shared && input.name.empty()) {
        input.constant.operand() = shared;
        continue;
      }
      input.name = !input.name.empty()                   ? input.name
                   : function.helper->takesCoordinates() ? "index"
                                                         : purposeOfConstant(*input.constant.user);
      input.parameter = shared = input.constant.operand() =
          tree.add({OpFunctionParameter, input.arguments[0]->type, tree.module.newId()});
    }
    input.parameter->label.name = input.name;
    function.parameters.push_back(input.parameter);
    for (size_t call = 0; call < calls.all.size(); ++call)
      calls.all[call]->operands.push_back(input.arguments[call]);
  }
}

} // namespace texel::tree
