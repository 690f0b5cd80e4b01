#include "compiler/emit/readable/Readable.h"

#include "compiler/emit/readable/Naming.h"
#include "compiler/emit/readable/Statements.h"

namespace texel {

using namespace spv;
using namespace tree;

std::unique_ptr<ReadableCode> ReadableCode::of(Editor &module, const ValueLabels &labels,
                                               const Dialect &dialect, LocalNames &names) {
  auto code = std::make_unique<ReadableCode>(module, labels, dialect, names);
  if (!lift(code->tree_))
    return nullptr;
  code->shape();
  return code;
}

void ReadableCode::shape() {
  for (Function &function : tree_.functions)
    tidy(tree_, function);
  outlineHelpers(tree_);
  functions_ = tree_.calleesFirst();
  // The text says this in its own way, and the functions' values have new names.
  std::erase_if(tree_.module.declarations(), [&](const Instruction &declared) {
    return declared.opcode == OpDecorate && declared.operands[1] == DecorationNoContraction;
  });
  std::vector<Instruction> code;
  for (Function *function : functions_) {
    chooseSigns(tree_, *function, dialect_);
    tidy(tree_, *function);
    layOut(tree_, *function, dialect_);
    list(*function, code);
  }
  tree_.module.replaceCode(std::move(code));
}

const std::string &ReadableCode::standInFor(const Node &value, Id function) {
  std::string &standIn = standIns_[&value];
  if (standIn.empty())
    standIn = names_.ofValue(nameOf(tree_, value), value.label.fromSource, function);
  return standIn;
}

void ReadableCode::list(const Function &function, std::vector<Instruction> &code) {
  Editor &module = tree_.module;
  Words types = {function.result() ? function.result()->type : module.type(OpTypeVoid)};
  for (const Node *parameter : function.parameters)
    types.push_back(parameter->type);
  code.push_back(
      {OpFunction, {types[0], function.id, FunctionControlMaskNone, module.type(OpTypeFunction, types)}});
  if (function.helper)
    module.name(function.id, names_.ofHelper(*function.helper, {types.begin() + 1, types.end()}));
  for (const Node *parameter : function.parameters) {
    code.push_back(instructionOf(*parameter));
    module.name(parameter->id, standInFor(*parameter, function.id));
  }
  code.push_back({OpLabel, {module.newId()}});

  std::unordered_set<const Node *> arrays;
  walk(function.body, [&](const Node &node) {
    for (const Node *array : node.operands) {
      if (array->opcode != OpVariable || array->operands.empty() || !arrays.insert(array).second)
        continue;
      code.push_back(instructionOf(*array));
      // A table is written by its contents' name, outside all functions.
      module.name(array->global ? array->operands[1]->id : array->id,
                  standInFor(*array, array->global ? 0 : function.id));
    }
    if (!node.isControl() && node.opcode != kYield)
      code.push_back(instructionOf(node));
  });
  code.push_back({OpReturn, {}});
  code.push_back({OpFunctionEnd, {}});
}

std::vector<std::string> ReadableCode::bodyOf(const Function &function, Phrasebook &phrases) {
  return writeStatements(tree_, function, dialect_, phrases,
                         [&](const Node &value) { return standInFor(value, function.id); });
}

} // namespace texel
