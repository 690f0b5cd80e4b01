// texel-convert-to-spirv: the walk, and control flow. See Passes.td.
#include "compiler/dialect/Graphics.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/spirv/Converter.h"

namespace texel {
namespace {

Block *addBlock(Operation *parent, TypeRange types = {}, ArrayRef<Location> labels = {}) {
  Block &block = parent->getRegion(0).emplaceBlock();
  for (auto [place, type] : llvm::enumerate(types))
    block.addArgument(type, place < labels.size() ? labels[place] : parent->getLoc());
  return &block;
}

/// A loop has one variable where the source has a result and arguments. This is the location of the first of
/// those that the source names, or else of the first that has any name.
Location bestNamed(ArrayRef<Value> aliases, Value first) {
  for (bool madeUp : {false, true})
    for (Value alias : aliases) {
      // Upstream's builders give an argument the location of its first value.
      if (alias.getLoc() != first.getLoc() && !nameOr(alias, "").empty() &&
          Label::of(alias.getLoc()).madeUp == madeUp)
        return locationOf(alias);
    }
  return stepsOf(Value(aliases.back()).getParentRegion()->getLoc());
}

SmallVector<Location> variablesOf(scf::WhileOp loop) {
  SmallVector<Location> labels;
  OperandRange forwarded = loop.getConditionOp().getArgs();
  for (auto [argument, first] : llvm::zip(loop.getBeforeArguments(), loop.getInits())) {
    size_t place = llvm::find(forwarded, argument) - forwarded.begin();
    labels.push_back(
        place == forwarded.size()
            ? bestNamed(argument, first)
            : bestNamed({argument, loop.getResult(place), loop.getAfterArguments()[place]}, first));
  }
  return labels;
}

/// Whether 8 and 16-bit storage capabilities allow the operation on narrow types.
bool onlyMovesOrConverts(Operation *op) {
  if (auto instruction = dyn_cast<InstructionOp>(op))
    return !instruction.getGlsl() &&
           llvm::is_contained({spv::Op::OpSConvert, spv::Op::OpUConvert, spv::Op::OpFConvert},
                              static_cast<spv::Op>(instruction.getOpcode()));
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return !getElementTypeOrSelf(op->getOperand(0)).isInteger(1);
  return isa<memref::LoadOp, memref::StoreOp, arith::TruncIOp, arith::ExtFOp, arith::TruncFOp,
             ImageInstructionOp>(op);
}

/// Whether the counter, an i32, could step over the greatest integer.
bool mayWrap(scf::ForOp loop) {
  std::optional<int64_t> step = getConstantIntValue(loop.getStep());
  std::optional<int64_t> bound = getConstantIntValue(loop.getUpperBound());
  return step != 1 && (!step || !bound || *bound + *step > INT32_MAX);
}

/// One such operation puts the whole module under the Vulkan memory model. Once another kernel has had that
/// enabled, device scope takes a feature of its own; a target without it has the model's queue scope instead.
bool needsMemoryModel(Operation *op, const Target &target) {
  using enum spv::ImageOperandsMask;
  auto image = dyn_cast<ImageInstructionOp>(op);
  if (image && (image.getMask() & static_cast<uint32_t>(NonPrivateTexel | VolatileTexel)) != 0)
    return true;
  if (!target.has(Capability::VulkanMemoryModel) || target.has(Capability::VulkanMemoryModelDeviceScope))
    return false;
  if (image)
    return isAtomic(static_cast<spv::Op>(image.getOpcode()));
  return isAtomic(op) && llvm::any_of(op->getOperandTypes(), [](Type type) {
           return isa<MemRefType>(type) && spaceOf(cast<MemRefType>(type)) != Space::Workgroup;
         });
}

} // namespace

Converter::Values Converter::converted(ValueRange values) const {
  return llvm::map_to_vector(values, [&](Value value) { return converted(value); });
}

Converter::Values Converter::convertBlock(Block &block, ValueRange arguments) {
  for (auto [argument, value] : llvm::zip(block.getArguments(), arguments))
    values_[argument] = value;
  for (Operation &op : block.without_terminator()) {
    writer_.moveTo(op.getLoc());
    for (Type type :
         llvm::concat<Type>(SmallVector<Type>(op.getOperandTypes()), SmallVector<Type>(op.getResultTypes())))
      if (!isa<MemRefType>(type))
        writer_.use(type, !onlyMovesOrConverts(&op));
    std::optional<Values> results = convertOperation(&op);
    if (!results && !std::exchange(failed_, true))
      op.emitError() << "internal error: '" << op.getName() << "' on " << op.getOperandTypes()
                     << " has no SPIR-V form; please report this kernel";
    for (auto [position, result] : llvm::enumerate(op.getResults()))
      if (!isa<MemRefType>(result.getType()))
        values_[result] = results ? (*results)[position] : writer_.op("Undef", result.getType(), {});
    passLabels(op);
  }
  writer_.moveTo(block.getParentOp()->getLoc());
  return converted(block.back().getOperands());
}

void Converter::passLabels(Operation &op) {
  if (op.getLoc() == writer_.getLoc() || isa<arith::ConstantOp>(op))
    return;
  Block *block = writer_.getInsertionBlock();
  // A statement, or a selection or a loop, whose variables have their own labels.
  if ((op.getNumResults() == 0 || op.getNumRegions() != 0) && !block->empty())
    return block->back().setLoc(op.getLoc());
  for (Value result : op.getResults()) {
    Value made = values_.lookup(result);
    if (made && op.getNumResults() == 1 && made.getLoc() == writer_.getLoc())
      made.setLoc(op.getLoc());
    else if (made)
      passLabel(result, made);
  }
}

std::optional<Converter::Values> Converter::convertOperation(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return convertIf(branch);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return convertFor(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return emitLoop(
        converted(loop.getInits()), [&](ValueRange in) { return convertBlock(*loop.getBeforeBody(), in); },
        [&](ValueRange in) { return convertBlock(*loop.getAfterBody(), in); }, variablesOf(loop));
  if (isa<memref::MemRefDialect>(op->getDialect()) || isa<ImageInstructionOp>(op))
    return convertMemory(op);
  if (auto measured = dyn_cast<FieldOp>(op))
    return Values{resources_.lengthOf(kernel_.getArgument(measured.getArgument()))};
  Values in = converted(op->getOperands());
  if (isa<gpu::GPUDialect>(op->getDialect()) || meetsSubgroup(op))
    return convertGpu(op, in);
  if (op->getNumResults() != 1)
    return convertExtended(op, in);
  Value result =
      isa<vector::VectorDialect>(op->getDialect()) ? convertVector(op, in) : convertArithmetic(op, in);
  return result ? std::optional(Values{result}) : std::nullopt;
}

Converter::Values Converter::convertIf(scf::IfOp branch) {
  Operation *selection = writer_.opWithRegion(
      "mlir.selection", branch.getResultTypes(),
      {{"selection_control", writer_.getAttr<spirv::SelectionControlAttr>(spirv::SelectionControl::None)}});
  OpBuilder::InsertionGuard restore(writer_);
  Block *header = addBlock(selection);
  Block *ifTrue = addBlock(selection);
  Block *ifFalse = branch.elseBlock() ? addBlock(selection) : nullptr;
  Block *merge =
      addBlock(selection, branch.getResultTypes(),
               llvm::map_to_vector(branch.getResults(), [](Value result) { return locationOf(result); }));
  writer_.setInsertionPointToEnd(header);
  writer_.branchIf(converted(branch.getCondition()), ifTrue, ifFalse ? ifFalse : merge);
  for (auto [from, to] : {std::pair(branch.thenBlock(), ifTrue), std::pair(branch.elseBlock(), ifFalse)}) {
    if (!from)
      continue;
    writer_.setInsertionPointToEnd(to);
    writer_.branch(merge, convertBlock(*from));
  }
  writer_.setInsertionPointToEnd(merge);
  writer_.op("mlir.merge", {}, merge->getArguments());
  return selection->getResults();
}

Converter::Values Converter::emitLoop(ValueRange first, function_ref<Values(ValueRange)> test,
                                      function_ref<Values(ValueRange)> body, ArrayRef<Location> labels) {
  // The loop's result types are known only once the test is converted, so its region is built aside.
  NamedAttribute control("loop_control", writer_.getAttr<spirv::LoopControlAttr>(spirv::LoopControl::None));
  Operation *draft = writer_.opWithRegion("mlir.loop", {}, control);
  Block *entry = addBlock(draft);
  // The header holds only the phis: the serialiser misplaces them if it has control flow of its own.
  Block *header = addBlock(draft, first.getTypes(), labels);
  Block *testing = addBlock(draft);
  Block *working = addBlock(draft);
  Block *continuing = addBlock(draft);
  Block *merge = addBlock(draft);
  writer_.setInsertionPointToEnd(entry);
  writer_.branch(header, first);
  writer_.setInsertionPointToEnd(header);
  writer_.branch(testing);
  writer_.setInsertionPointToEnd(testing);
  Values tested = test(header->getArguments());
  ValueRange forwarded = ValueRange(tested).drop_front();
  writer_.branchIf(tested[0], working, merge);
  writer_.setInsertionPointToEnd(working);
  Values next = body(forwarded);
  writer_.branch(continuing);
  writer_.setInsertionPointToEnd(continuing);
  writer_.branch(header, next);
  writer_.setInsertionPointToEnd(merge);
  writer_.op("mlir.merge", {}, forwarded);

  writer_.setInsertionPointToEnd(draft->getBlock());
  Operation *loop = writer_.opWithRegion("mlir.loop", forwarded.getTypes(), control);
  loop->getRegion(0).takeBody(draft->getRegion(0));
  draft->erase();
  return loop->getResults();
}

Converter::Values Converter::convertFor(scf::ForOp loop) {
  Values first = converted(loop.getInitArgs());
  first.insert(first.begin(), converted(loop.getLowerBound()));
  auto test = [&](ValueRange in) {
    Values out = {writer_.op(loop.getUnsignedCmp() ? "ULessThan" : "SLessThan", writer_.getI1Type(),
                             {in[0], converted(loop.getUpperBound())})};
    llvm::append_range(out, in);
    return out;
  };
  auto body = [&](ValueRange in) {
    Values next = convertBlock(*loop.getBody(), in);
    Type type = in[0].getType();
    Value step = converted(loop.getStep());
    HelperScope scope(writer_);
    Value counter = writer_.op("IAdd", type, {in[0], step});
    if (mayWrap(loop)) {
      Value bound = converted(loop.getUpperBound());
      Value more =
          writer_.op("UGreaterThan", writer_.getI1Type(), {writer_.op("ISub", type, {bound, in[0]}), step});
      counter = writer_.op("Select", type, {more, counter, bound});
      scope.close(counter, nextIndexHelper());
    }
    next.insert(next.begin(), counter);
    return next;
  };
  SmallVector<Location> labels = {bestNamed(loop.getInductionVar(), loop.getLowerBound())};
  for (auto [result, argument, init] :
       llvm::zip(loop.getResults(), loop.getRegionIterArgs(), loop.getInitArgs()))
    labels.push_back(bestNamed({result, argument}, init));
  Values results = emitLoop(first, test, body, labels);
  results.erase(results.begin());
  return results;
}

LogicalResult Converter::run() {
  kernel_.walk([&](Operation *op) {
    if (isa<ImageInstructionOp>(op))
      writer_.moveTo(op->getLoc());
    if (needsMemoryModel(op, writer_.lowering().target))
      writer_.require(Capability::VulkanMemoryModel);
  });
  if (failed(resources_.declare(kernel_)))
    return failure();
  convertBlock(kernel_.front());
  return failure(failed_ || failed(writer_.finish()));
}

LogicalResult convertToSpirv(func::FuncOp kernel, Lowering &lowering) {
  if (failed(Converter(kernel, lowering).run()))
    return failure();
  for (Operation &op : llvm::make_early_inc_range(*kernel->getBlock()))
    if (isa<func::FuncOp, memref::GlobalOp>(op))
      op.erase();
  return success();
}

} // namespace texel
