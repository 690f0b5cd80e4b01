// Registers, regions and calls.
#include "compiler/reference/translator/Translator.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Read.h"
#include "compiler/frontend/UpstreamForm.h"
#include "compiler/reference/translator/Translate.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Support/SaveAndRestore.h"

namespace texel::reference {
namespace {

/// Such a loop is host code, and no pass.
bool isLoopOfLaunches(Operation *loop) {
  auto launches = [](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    auto callee =
        call ? SymbolTable::lookupNearestSymbolFrom<FunctionOpInterface>(op, call.getCalleeAttr()) : nullptr;
    return isa<gpu::LaunchFuncOp>(op) || (callee && needsInvocations(callee)) ? WalkResult::interrupt()
                                                                              : WalkResult::advance();
  };
  return isa<affine::AffineForOp>(loop) && loop->walk(launches).wasInterrupted();
}

} // namespace

Code translate(const Source &source, const Choices &choices, bool records) {
  Workspace workspace;
  OwningOpRef<ModuleOp> module = readModule(workspace, source, choices);
  FunctionOpInterface entry = findEntry(workspace, *module, source, choices);
  workspace.check(openEntry(entry, workspace.names()));
  DenseMap<Value, std::string> names = workspace.names();
  nameResults(entry, names);
  Translation translation = {names, workspace, choices, records};
  translation.statedWorkgroupsWin = !entry->hasAttr("texel.pipeline");
  translation.routineFor(entry);
  return std::move(translation.code);
}

uint32_t Translation::routineFor(FunctionOpInterface function) {
  auto [entry, isNew] = routines.try_emplace(function, code.routines.size());
  uint32_t number = entry->second;
  if (isNew) {
    code.routines.emplace_back();
    Signature signature =
        workspace.take(number == 0 ? signatureOf(function, choices.formats) : signatureOf(function));
    Routine routine = Translator(*this, std::move(signature)).translate(function);
    code.routines[number] = std::move(routine);
  }
  return number;
}

Translator::Translator(Translation &translation, Signature signature)
    : translation_(translation), code_(translation.code), routine_{std::move(signature)},
      onHost_(routine_.signature.isPipeline) {}

Routine Translator::translate(FunctionOpInterface function) {
  op_ = function;
  site_ = addSite(locate(function.getLoc()), function.getName());
  Registers arguments = freshLike(function.getArgumentTypes());
  for (Type type : function.getArgumentTypes())
    routine_.argumentViews.push_back(settingsOf(type));
  for (auto [argument, type] : llvm::zip(arguments, function.getArgumentTypes()))
    for (Lane lane : isWide(type) ? unpack(argument, type) : LaneList())
      routine_.parameterLanes.push_back(lane.holder);
  // A gpu.func's workgroup and private attributions follow its arguments.
  for (BlockArgument memory : function.getFunctionBody().getArguments().drop_front(arguments.size())) {
    auto type = cast<MemRefType>(memory.getType());
    if (memory.getArgNumber() <
        function.getNumArguments() + cast<gpu::GPUFuncOp>(*function).getNumWorkgroupAttributions()) {
      arguments.push_back(fixedMemory(memory, Storage::Workgroup, memory.getAsOpaquePointer()));
      continue;
    }
    Instruction allocate = {.opcode = Opcode::Allocate, .number = describe(memory, Storage::Private)};
    llvm::append_range(allocate.list, extentsOf(type, {}));
    arguments.push_back(compute(allocate, true));
  }
  emit({.opcode = Opcode::Stop,
        .list = ArrayRef<Register>(inlineRegion(function.getFunctionBody(), arguments))});
  return std::move(routine_);
}

Register Translator::fresh(bool isView) {
  isView_.push_back(isView);
  routine_.registers.emplace_back();
  return isView_.size() - 1;
}

Registers Translator::freshLike(TypeRange types) {
  return llvm::map_to_vector(types, [&](Type type) { return freshLike(type); });
}

Register Translator::constant(Datum value) {
  Register result = fresh();
  routine_.registers[result] = value;
  return result;
}

Register Translator::indexConstant(int64_t value) {
  auto [entry, isNew] = indexConstants_.try_emplace(value);
  if (isNew)
    entry->second = constant({{lowBits(value, kIndex.bits)}});
  return entry->second;
}

Register Translator::ofMixed(OpFoldResult value) {
  if (auto number = dyn_cast<Attribute>(value))
    return indexConstant(cast<IntegerAttr>(number).getInt());
  return of(cast<Value>(value));
}

Registers Translator::all(ValueRange values) const {
  return llvm::map_to_vector(values, [&](Value value) { return of(value); });
}

void Translator::bind(ValueRange values, ArrayRef<Register> registers) {
  for (auto [value, bound] : llvm::zip(values, registers)) {
    registers_[value] = bound;
    if (auto memref = dyn_cast<ShapedType>(value.getType()); memref && isWide(memref.getElementType()))
      wideElements_[bound] = memref.getElementType();
    if (!translation_.records || isView_[bound])
      continue;
    // The bodies of named linalg operations have no text, so their values go by their operations.
    auto name = translation_.names.find(value);
    Operation *maker = value.getDefiningOp();
    if (name != translation_.names.end() || maker || !value.use_empty())
      record(value.getLoc(),
             name != translation_.names.end() ? name->second
             : maker                          ? maker->getName().stripDialect().str()
                                              : "element",
             value.getType(), bound);
  }
}

void Translator::record(Location location, const std::string &name, Type type, Register value) {
  if (!translation_.records)
    return;
  if (isWide(type)) {
    for (auto [lane, held] : llvm::enumerate(unpack(value, type)))
      record(location, cat(name, "[", texel::join(positionOf(lane, vectorShapeOf(type)), ", "), "]"),
             getElementTypeOrSelf(type), held.holder);
    return;
  }
  SourceLocation place = locate(location);
  llvm::SaveAndRestore site(site_, addSite(place.line != 0 ? place : code_.sites[site_].location, name));
  emit({.opcode = Opcode::Record, .rule = {.to = elementOf(type)}, .a = value});
}

ElementType Translator::elementOf(Type type) const {
  std::optional<ElementType> element =
      elementTypeOf(withoutSign(isWide(type) ? getElementTypeOrSelf(type) : type));
  if (!element)
    unsupported();
  return *element;
}

void Translator::unsupported() const {
  throw Error(locate(op_->getLoc()), cat("the reference cannot run this '", op_->getName().getStringRef(),
                                         "'; docs/language.md lists what a kernel may use"));
}

uint32_t Translator::addSite(SourceLocation location, StringRef name) {
  code_.sites.push_back({std::move(location), name.str()});
  return code_.sites.size() - 1;
}

uint32_t Translator::emit(Instruction instruction) {
  instruction.site = site_;
  routine_.instructions.push_back(std::move(instruction));
  return routine_.instructions.size() - 1;
}

Register Translator::compute(Instruction instruction, bool isView) {
  Register result = instruction.result = fresh(isView);
  emit(std::move(instruction));
  return result;
}

Register Translator::lanes(StringRef function, LaneRule rule, ArrayRef<Register> operands) {
  LaneFunction found = laneFunction(function);
  if (!found || operands.empty() || operands.size() > 3)
    unsupported();
  return compute({.opcode = Opcode::Lanes,
                  .rule = rule,
                  .a = operands.front(),
                  .b = operands[operands.size() > 1 ? 1 : 0],
                  .c = operands.back(),
                  .function = found});
}

Register Translator::compare(arith::CmpIPredicate predicate, ElementType type, Register a, Register b) {
  return lanes("cmpi", {type, kBool, static_cast<uint8_t>(predicate)}, {a, b});
}

void Translator::move(ArrayRef<Register> to, ArrayRef<Register> from) {
  auto moveOf = [&](Register source) { return isView_[source] ? Opcode::MoveView : Opcode::Move; };
  Registers targets;
  Registers sources;
  for (auto [target, source] : llvm::zip(to, from)) {
    Registers lanes = wideLanes_.lookup(source);
    if (!lanes.empty() && !wideLanes_.contains(target))
      wideLanes_[target] = llvm::map_to_vector(lanes, [&](Register) { return fresh(); });
    targets.append(lanes.empty() ? Registers{target} : wideLanes_[target]);
    sources.append(lanes.empty() ? Registers{source} : lanes);
  }
  DenseSet<Register> overwritten(targets.begin(), targets.end());
  for (Register &source : sources)
    if (overwritten.contains(source))
      source = compute({.opcode = moveOf(source), .a = source}, isView_[source]);
  for (auto [target, source] : llvm::zip(targets, sources))
    emit({.opcode = moveOf(source), .result = target, .a = source});
}

void Translator::translateOperation(Operation *op) {
  llvm::SaveAndRestore current(op_, op);
  llvm::SaveAndRestore site(site_, addSite(locate(op->getLoc()), op->getName().getStringRef()));

  if (isa<ProbeOp>(op) || translateTensor())
    return;
  bool isPass = onHost_ && isWholeImageLoop(op) && !isLoopOfLaunches(op);
  llvm::SaveAndRestore onHost(onHost_, onHost_ && !isPass);
  if (isPass) {
    pointLoop_ = op;
    // The iterations of an affine.for are in order, so they cannot race.
    emit({.opcode = Opcode::BeginPass, .rule = {.mode = op->getName().getStringRef() != "affine.for"}});
  }
  if (!translateByLanes() && !translateArithmetic() && !translateAccess() && !translateVectorAccess() &&
      !translateVector() && !translateMaths() && !translateControl() && !translateGpu() && !translateView() &&
      !translateAllocation() && !translateCall() && !translateAffine() && !translateLinalg() &&
      !translateGraphics())
    unsupported();
  if (isPass)
    emit({Opcode::EndPass});
}

bool Translator::translateCall() {
  auto functionNamed = [&](SymbolRefAttr name) {
    auto function = SymbolTable::lookupNearestSymbolFrom<FunctionOpInterface>(op_, name);
    if (!function || function.isExternal())
      unsupported();
    return function;
  };
  auto launch = [&](FunctionOpInterface kernel, ArrayRef<Register> operands) {
    LaneList passed;
    for (auto [operand, type] : llvm::zip(operands, kernel.getArgumentTypes()))
      if (isWide(type))
        passed.append(unpack(operand, type));
    auto first = static_cast<Register>(routine_.registers.size());
    for (Lane lane : passed)
      compute({.opcode = Opcode::Move, .a = lane.holder});
    emit({.opcode = Opcode::Launch,
          .a = passed.empty() ? kNone : first,
          .number = translation_.routineFor(kernel),
          .list = operands});
  };
  if (auto call = dyn_cast<func::CallOp>(op_)) {
    FunctionOpInterface callee = functionNamed(call.getCalleeAttr());
    // In an affine loop, a function that only loads and stores is a helper.
    if (onHost_ && isKernelFunction(callee) &&
        (!call->getParentOfType<affine::AffineForOp>() || needsInvocations(callee))) {
      if (call.getNumResults() != 0)
        unsupported();
      launch(callee, all(call.getOperands()));
    } else {
      bind(call.getResults(), inlineRegion(callee.getFunctionBody(), all(call.getOperands())));
    }
    return true;
  }
  auto call = dyn_cast<gpu::LaunchFuncOp>(op_);
  if (!call || !onHost_)
    return false;
  Registers operands = all(call.getKernelOperands());
  for (gpu::KernelDim3 size : {call.getGridSizeOperandValues(), call.getBlockSizeOperandValues()})
    operands.append({of(size.x), of(size.y), of(size.z)});
  FunctionOpInterface kernel = functionNamed(call.getKernel());
  if (std::optional<Dim3> stated = statedWorkgroup(kernel); stated && translation_.statedWorkgroupsWin)
    llvm::transform(*stated, operands.end() - 3, [&](uint32_t size) { return indexConstant(size); });
  launch(kernel, operands);
  return true;
}

void Translator::translateBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    translateOperation(&op);
}

Registers Translator::inlineRegion(Region &region, ArrayRef<Register> arguments) {
  if (region.empty())
    return {};
  if (region.hasOneBlock()) {
    bind(region.getArguments(), arguments);
    translateBlock(region.front());
    return all(region.front().getTerminator()->getOperands());
  }

  for (Block &block : llvm::drop_begin(region))
    for (BlockArgument argument : block.getArguments())
      registers_[argument] = freshLike(argument.getType());
  // A null block stands for the region's end.
  DenseMap<Block *, uint32_t> starts;
  SmallVector<std::pair<uint32_t, Block *>> jumps;
  std::optional<Registers> results;
  // This order puts definitions before their uses, and a join after its branches.
  for (Block *block : llvm::ReversePostOrderTraversal<Block *>(&region.front())) {
    starts[block] = routine_.instructions.size();
    bind(block->getArguments(), block->isEntryBlock() ? Registers(arguments) : all(block->getArguments()));
    translateBlock(*block);
    Operation *last = block->getTerminator();
    if (last->getNumSuccessors() != 0) {
      translateBranch(last, jumps);
      continue;
    }
    if (!results)
      results = freshLike(last->getOperandTypes());
    move(*results, all(last->getOperands()));
    jumps.emplace_back(emit({Opcode::Jump}), nullptr);
  }
  starts[nullptr] = routine_.instructions.size();
  for (auto [jump, block] : jumps)
    routine_.instructions[jump].number = starts[block];
  return results ? *results : freshLike(op_->getResultTypes());
}

void Translator::translateBranch(Operation *branch, SmallVector<std::pair<uint32_t, Block *>> &jumps) {
  llvm::SaveAndRestore current(op_, branch);
  llvm::SaveAndRestore site(site_, addSite(locate(branch->getLoc()), branch->getName().getStringRef()));
  auto go = [&](Block *block, ValueRange operands) {
    move(all(block->getArguments()), all(operands));
    jumps.emplace_back(emit({Opcode::Jump}), block);
  };
  auto goIf = [&](Register condition, Block *block, ValueRange operands) {
    uint32_t skip = emit({.opcode = Opcode::JumpUnless, .a = condition});
    go(block, operands);
    land(skip);
  };
  if (auto always = dyn_cast<cf::BranchOp>(branch)) {
    go(always.getDest(), always.getDestOperands());
  } else if (auto either = dyn_cast<cf::CondBranchOp>(branch)) {
    goIf(of(either.getCondition()), either.getTrueDest(), either.getTrueDestOperands());
    go(either.getFalseDest(), either.getFalseDestOperands());
  } else if (auto cases = dyn_cast<cf::SwitchOp>(branch)) {
    ElementType type = elementOf(cases.getFlag().getType());
    for (auto [i, block] : llvm::enumerate(cases.getCaseDestinations())) {
      Register value = constant({{cases.getCaseValues()->getValues<APInt>()[i].getZExtValue()}});
      goIf(compare(arith::CmpIPredicate::eq, type, of(cases.getFlag()), value), block,
           cases.getCaseOperands(i));
    }
    go(cases.getDefaultDestination(), cases.getDefaultOperands());
  } else {
    unsupported();
  }
}

} // namespace texel::reference
