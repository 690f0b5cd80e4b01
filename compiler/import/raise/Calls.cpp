// Functions. A helper takes the leaves of its parameters and of all globals, and returns those that it
// changed.
#include "compiler/import/raise/Raiser.h"

#include <algorithm>

namespace texel::importer {
namespace {

bool isPointer(const Module &module, Id value) { return module.typeOf(value).opcode == spv::OpTypePointer; }

} // namespace

void Raiser::raiseBody(Id function) {
  try {
    raiseSpecialisations();
    raise(structureOf(module_, module_.function(function)));
  } catch (Refusal &refusal) {
    refusal.place = refusal.place.line != 0 ? refusal.place : build_.place;
    throw;
  }
  if (loneFence_ && survey_.hasAtomics())
    raising_.warnings.emplace_back(
        "this memory barrier is left out, since no barrier() follows it; the kernel "
        "language cannot order one workgroup's stores for another",
        *loneFence_);
  raising_.draft.routines.push_back(&routine_);
}

void Raiser::raiseKernel(Id function) {
  build_.place = routine_.place;
  for (const auto &[id, values] : raising_.resources.values())
    set(id, values);
  for (const Instruction *global : module_.globals())
    if (global->opcode == spv::OpVariable && survey_.isUsed(global->result) &&
        ((*global)[0] == spv::StorageClassPrivate || (*global)[0] == spv::StorageClassWorkgroup))
      declareVariable(*global);
  for (const auto &[slot, values] : frames_[0])
    raising_.globals.push_back(static_cast<Id>(slot));
  raiseBody(function);
}

Helper Raiser::raiseHelper(const Instruction &call, const Raiser &caller, std::map<Id, Handle> handles) {
  const Function &function = module_.function(call[0]);
  build_.place = routine_.place;
  handles_ = std::move(handles);
  std::vector<Id> slots;
  auto declare = [&](Id slot, const std::vector<Type> &types, const auto &nameFor) {
    Values leaves;
    for (const Type &type : types)
      leaves.push_back(routine_.body.arguments.emplace_back(
          raising_.draft.newValue(type, &routine_.body, nameFor(leaves.size()))));
    set(slot, std::move(leaves));
    slots.push_back(slot);
  };
  for (Id parameter : function.parameters) {
    if (auto handle = handles_.find(parameter); handle != handles_.end()) {
      if (Value *&element = handle->second.element)
        element = build_.word(*integerIn(element));
      continue;
    }
    bool isVariable = isPointer(module_, parameter);
    std::vector<Type> types;
    for (const Leaf &leaf :
         types_.leavesOf(isVariable ? module_.pointee(parameter) : module_[parameter].type))
      types.push_back(isVariable ? holderOf(leaf) : leaf.type);
    declare(parameter, types, [&](size_t leaf) { return nameOf(parameter, leaf); });
  }
  for (Id global : raising_.globals) {
    const Values &theirs = *caller.lookUp(global);
    std::vector<Type> types;
    for (const Value *value : theirs)
      types.push_back(value->type);
    bool isPrivate = isPointer(module_, global) && module_.storageOf(global) == spv::StorageClassPrivate;
    declare(global, types,
            [&](size_t leaf) { return isPrivate ? nameOf(global, leaf) : theirs[leaf]->name; });
  }

  raiseBody(call[0]);
  const Values *returned = lookUp(slotOf(Hidden::Returned));
  routine_.body.yields = returned ? *returned : zerosOf(function.head->type);
  Helper helper = {&routine_};
  size_t position = 0;
  for (Id slot : slots)
    for (Value *last : *lookUp(slot)) {
      if (last != routine_.body.arguments.at(position)) {
        helper.changed.push_back(position);
        routine_.body.yields.push_back(last);
      }
      ++position;
    }
  return helper;
}

const Helper &Raiser::helperFor(const Instruction &call) {
  const Function &function = module_.function(call[0]);
  std::vector<int64_t> key = {call[0]};
  std::map<Id, Handle> handles;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    if (!isHandleType(module_, module_[function.parameters[i]].type))
      continue;
    Handle handle = handles[function.parameters[i]] = handleOf(call[i + 1]);
    if (handle.element && !integerIn(handle.element))
      throw Refusal("an image that is chosen at run time cannot be passed to a function; pass its index");
    key.insert(key.end(), {handle.image, handle.sampler, handle.element ? *integerIn(handle.element) : -1});
  }
  if (auto known = raising_.helpers.find(key); known != raising_.helpers.end())
    return known->second;

  Routine &routine = *raising_.draft.newRoutine();
  routine.name = module_.nameOf(call[0]).empty() ? "helper" : module_.nameOf(call[0]);
  routine.place = placeOf(function);
  Helper helper = Raiser(raising_, routine).raiseHelper(call, *this, std::move(handles));
  return raising_.helpers[key] = std::move(helper);
}

Values Raiser::raiseCall(const Instruction &call) {
  const Helper &helper = helperFor(call);
  /// Where some of the operands came from, and go back to.
  struct Origin {
    size_t first;
    size_t count;
    Id variable;
    /// Whether `variable` is a pointer to a part, which is copied in and out.
    bool isCopied;
  };
  std::vector<Origin> origins;
  Values operands;
  auto pass = [&](const Values &leaves, Id variable, bool isCopied) {
    if (variable != 0)
      origins.push_back({operands.size(), leaves.size(), variable, isCopied});
    operands.insert(operands.end(), leaves.begin(), leaves.end());
  };
  const std::vector<Id> &parameters = module_.function(call[0]).parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    Id argument = call[i + 1];
    if (isHandleType(module_, module_[parameters[i]].type))
      continue;
    if (!isPointer(module_, argument)) {
      pass(leavesOf(argument), 0, false);
      continue;
    }
    Id variable = module_.pointerOf(argument).variable;
    bool isWritten = survey_.writes(call[0], parameters[i]);
    spv::StorageClass storage = module_.storageOf(variable);
    if (storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate)
      throw Refusal("a pointer to shared memory or a buffer cannot be passed to a function; spirv-opt "
                    "--inline-entry-points-exhaustive removes the call");
    if (variable == argument && lookUp(variable)) {
      pass(*lookUp(variable), isWritten ? variable : 0, false);
    } else {
      Values contents = load(argument);
      pass(allocate(module_.pointee(argument), "", &contents), isWritten ? argument : 0, true);
    }
  }
  for (Id global : raising_.globals)
    pass(*lookUp(global), survey_.writes(call[0], global) ? global : 0, false);
  if (operands.size() != helper.routine->body.arguments.size())
    throw Refusal("this call does not fit its function");

  std::vector<Type> types;
  for (const Value *yielded : helper.routine->body.yields)
    types.push_back(yielded->type);
  Values results = build_
                       .add({.form = Form::Call,
                             .name = "func.call",
                             .operands = operands,
                             .effect = helper.routine->writes ? Effect::Writes : Effect::Reads,
                             .callee = helper.routine},
                            types)
                       ->results;
  size_t returned = results.size() - helper.changed.size();
  for (size_t i = 0; i < helper.changed.size(); ++i)
    operands[helper.changed[i]] = results[returned + i];
  for (const Origin &origin : origins) {
    auto first = operands.begin() + static_cast<ptrdiff_t>(origin.first);
    Values leaves(first, first + static_cast<ptrdiff_t>(origin.count));
    for (size_t leaf = 0; leaf < leaves.size(); ++leaf)
      if (origin.isCopied)
        leaves[leaf] = read(
            {types_.leavesOf(module_.pointee(origin.variable))[leaf], leaves[leaf], false, Effect::Reads},
            {});
      else
        giveName(leaves[leaf], nameOf(origin.variable, leaf));
    if (origin.isCopied)
      store(origin.variable, leaves);
    else
      set(origin.variable, std::move(leaves));
  }
  results.resize(returned);
  return results;
}

} // namespace texel::importer
