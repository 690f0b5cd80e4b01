// Tensors as values: an operation that would change one changes a copy, or a tensor that nothing else can see
// any more. Nothing here knows of bufferisation.
#include "compiler/reference/translator/Translator.h"

#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/SaveAndRestore.h"

namespace texel::reference {
namespace {

bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

/// Whether the operation neither keeps its operand's memory, nor gives memory that another value has.
bool keepsMemoryApart(Operation *op) {
  return isa_and_present<DestinationStyleOpInterface, scf::ForOp, tensor::EmptyOp, tensor::ExtractOp,
                         tensor::DimOp, tensor::ExtractSliceOp, vector::TransferReadOp>(op) &&
         !isa<bufferization::MaterializeInDestinationOp>(op);
}

bool isLastSight(OpOperand &use) {
  Value value = use.get();
  Block *block = value.getParentBlock();
  auto cameBefore = [&](OpOperand &other) {
    Operation *user = block->findAncestorOpInBlock(*other.getOwner());
    return &other == &use ||
           (user && keepsMemoryApart(other.getOwner()) && user->isBeforeInBlock(use.getOwner()));
  };
  return (value.getDefiningOp() ? keepsMemoryApart(value.getDefiningOp())
                                : isa<scf::ForOp>(block->getParentOp())) &&
         use.getOwner()->getBlock() == block && llvm::all_of(value.getUses(), cameBefore);
}

} // namespace

void nameResults(FunctionOpInterface entry, DenseMap<Value, std::string> &names) {
  for (func::ReturnOp end : entry.getFunctionBody().getOps<func::ReturnOp>())
    for (auto [position, returned] : llvm::enumerate(end.getOperands())) {
      Value memory = withoutCasts(returned);
      if (auto copy = memory.getDefiningOp<bufferization::ToBufferOp>();
          copy && copy.getTensor().getDefiningOp() && isWholeImageLoop(copy.getTensor().getDefiningOp()))
        memory = copy.getTensor();
      if (isa<OpResult>(memory) && !entry.getResultAttr(position, attr::kLog))
        names[memory] = cat("result", position);
    }
}

Register Translator::newTensor(Value like, ArrayRef<Register> extents) {
  return compute({.opcode = Opcode::Allocate, .number = describe(like, Storage::Device), .list = extents},
                 true);
}

Registers Translator::extentsOf(Value shaped) {
  return llvm::map_to_vector(llvm::seq(cast<ShapedType>(shaped.getType()).getRank()),
                             [&](int64_t position) { return dimension(of(shaped), position); });
}

Registers Translator::extentsOf(Value shaped, ValueRange dynamic) {
  unsigned next = 0;
  return llvm::map_to_vector(cast<ShapedType>(shaped.getType()).getShape(), [&](int64_t extent) {
    return ShapedType::isDynamic(extent) ? of(dynamic[next++]) : indexConstant(extent);
  });
}

Register Translator::copyOf(Value shaped, Value like) {
  Register copy = newTensor(like, extentsOf(shaped));
  emit({.opcode = Opcode::Copy, .a = of(shaped), .b = copy});
  return copy;
}

Registers Translator::own(MutableArrayRef<OpOperand> uses) {
  return llvm::map_to_vector(uses, [&](OpOperand &use) {
    return !isTensor(use.get()) || isLastSight(use) ? of(use.get()) : copyOf(use.get(), use.get());
  });
}

void Translator::forEachIndex(ArrayRef<Register> extents, function_ref<void(ArrayRef<Register>)> body) {
  SmallVector<Range> ranges = llvm::map_to_vector(
      extents, [&](Register extent) { return Range{indexConstant(0), extent, indexConstant(1)}; });
  loopNest(ranges, ranges.size(), {}, [&](ArrayRef<Register> indices, ArrayRef<Register>) {
    body(indices);
    return Registers{};
  });
}

Register Translator::generate(ArrayRef<Register> extents,
                              function_ref<Register(ArrayRef<Register>)> element) {
  Value result = op_->getResult(0);
  Register tensor = newTensor(result, extents);
  forEachIndex(extents,
               [&](ArrayRef<Register> at) { store(tensor, at, getElementTypeOrSelf(result), element(at)); });
  return tensor;
}

Registers Translator::applyToElements(OperationName name, ArrayRef<NamedAttribute> attributes, TypeRange from,
                                      TypeRange to, ArrayRef<Register> operands) {
  auto elementsOf = [](TypeRange types) {
    return llvm::map_to_vector(
        types, [](Type type) { return isa<TensorType>(type) ? getElementTypeOrSelf(type) : type; });
  };
  Block scratch;
  scratch.addArguments(elementsOf(from), SmallVector<Location>(from.size(), op_->getLoc()));
  Operation *scalar = Operation::create(
      OperationState(op_->getLoc(), name, scratch.getArguments(), elementsOf(to), attributes));
  scratch.push_back(scalar);
  for (auto [argument, operand] : llvm::zip(scratch.getArguments(), operands))
    registers_[argument] = operand;
  translateOperation(scalar);
  return all(scalar->getResults());
}

void Translator::translateElementwise() {
  Registers extents = extentsOf(*llvm::find_if(op_->getOperands(), isTensor));
  Registers results =
      llvm::map_to_vector(op_->getResults(), [&](Value result) { return newTensor(result, extents); });
  forEachIndex(extents, [&](ArrayRef<Register> at) {
    Registers operands = llvm::map_to_vector(op_->getOperands(), [&](Value operand) {
      return isTensor(operand) ? load(of(operand), at) : of(operand);
    });
    Registers elements = applyToElements(op_->getName(), op_->getAttrs(), op_->getOperandTypes(),
                                         op_->getResultTypes(), operands);
    for (auto [tensor, result, element] : llvm::zip(results, op_->getResults(), elements))
      store(tensor, at, getElementTypeOrSelf(result), element);
  });
  bind(op_->getResults(), results);
}

template <class Slice> Register Translator::windowOf(Slice slice, Register whole, Value part) {
  Instruction view = {.opcode = Opcode::Subview, .a = whole, .number = describe(part, Storage::Device)};
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  for (unsigned i = 0; i < dropped.size(); ++i)
    view.list.insert(view.list.end(), {ofMixed(slice.getMixedOffsets()[i]), ofMixed(slice.getMixedSizes()[i]),
                                       ofMixed(slice.getMixedStrides()[i]), dropped[i] ? kNone : 0});
  return compute(view, true);
}

Register Translator::pad(tensor::PadOp op) {
  Registers inner = extentsOf(op.getSource());
  Registers low = llvm::map_to_vector(op.getMixedLowPad(), [&](OpFoldResult size) { return ofMixed(size); });
  Registers extents;
  for (auto [extent, before, after] : llvm::zip(inner, low, op.getMixedHighPad()))
    extents.push_back(lanes("addi", kIndex, {lanes("addi", kIndex, {extent, before}), ofMixed(after)}));
  return generate(extents, [&](ArrayRef<Register> at) {
    Registers shifted;
    for (auto [index, before] : llvm::zip(at, low))
      shifted.push_back(lanes("subi", kIndex, {index, before}));
    return loadOr(op.getSource(), shifted, [&] { return inlineRegion(op.getRegion(), at); });
  });
}

Register Translator::isInside(Value shaped, ArrayRef<Register> at) {
  Register inside = indexConstant(1);
  for (auto [index, extent] : llvm::zip(at, extentsOf(shaped)))
    inside = lanes("andi", kBool, {inside, compare(arith::CmpIPredicate::ult, kIndex, index, extent)});
  return inside;
}

Register Translator::loadOr(Value shaped, ArrayRef<Register> at, function_ref<Registers()> otherwise) {
  Type element = getElementTypeOrSelf(shaped);
  return branch(isInside(shaped, at), element, [&] { return Registers{load(of(shaped), at)}; }, otherwise)[0];
}

Register Translator::outputOf(OpOperand &operand) {
  auto op = cast<DestinationStyleOpInterface>(operand.getOwner());
  return of(op.isDpsInit(&operand) && isTensor(operand.get()) ? op.getTiedOpResult(&operand) : operand.get());
}

Register Translator::concatenate(tensor::ConcatOp op) {
  Registers extents = extentsOf(op.getOperand(0));
  Registers starts = {indexConstant(0)};
  for (Value part : op.getInputs())
    starts.push_back(lanes("addi", kIndex, {starts.back(), dimension(of(part), op.getDim())}));
  extents[op.getDim()] = starts.back();
  Register whole = newTensor(op, extents);
  for (size_t i = 0; i < op.getInputs().size(); ++i)
    forEachIndex(extentsOf(op.getOperand(i)), [&](ArrayRef<Register> from) {
      Registers to(from);
      to[op.getDim()] = lanes("addi", kIndex, {from[op.getDim()], starts[i]});
      store(whole, to, op.getType().getElementType(), load(of(op.getOperand(i)), from));
    });
  return whole;
}

Register Translator::reshape(ArrayRef<Register> extents) {
  return compute({.opcode = Opcode::Reshape,
                  .a = of(op_->getOperand(0)),
                  .number = describe(op_->getResult(0), Storage::Device),
                  .list = extents},
                 true);
}

std::optional<Register> Translator::makeTensor() {
  using Made = std::optional<Register>;
  Value result = op_->getResult(0);
  return TypeSwitch<Operation *, Made>(op_)
      .Case([&](tensor::EmptyOp op) { return newTensor(result, extentsOf(result, op.getOperands())); })
      .Case([&](bufferization::AllocTensorOp op) {
        return op.getCopy() ? copyOf(op.getCopy(), result)
                            : newTensor(result, extentsOf(result, op.getDynamicSizes()));
      })
      .Case<bufferization::ToTensorOp, bufferization::ToBufferOp>(
          [&](Operation *op) { return copyOf(op->getOperand(0), result); })
      .Case([&](tensor::CastOp op) {
        return compute(
            {.opcode = Opcode::Cast, .a = of(op.getSource()), .number = describe(result, Storage::Device)},
            true);
      })
      .Case([&](tensor::RankOp op) { return indexConstant(op.getTensor().getType().getRank()); })
      .Case([&](tensor::SplatOp op) {
        return generate(extentsOf(result, op.getDynamicSizes()),
                        [&](ArrayRef<Register>) { return of(op.getInput()); });
      })
      .Case([&](tensor::GenerateOp op) {
        return generate(extentsOf(result, op.getOperands()),
                        [&](ArrayRef<Register> at) { return inlineRegion(op.getBody(), at)[0]; });
      })
      .Case([&](tensor::FromElementsOp op) {
        Register tensor = newTensor(result, extentsOf(result, {}));
        for (auto [position, element] : llvm::enumerate(op.getElements()))
          store(tensor,
                llvm::map_to_vector(delinearize(position, computeStrides(op.getType().getShape())),
                                    [&](int64_t index) { return indexConstant(index); }),
                element.getType(), of(element));
        return tensor;
      })
      .Case([&](tensor::ExtractSliceOp op) {
        registers_[result] = windowOf(op, of(op.getSource()), result);
        return copyOf(result, result);
      })
      .Case([&](tensor::PadOp op) { return pad(op); })
      .Case([&](tensor::ConcatOp op) { return concatenate(op); })
      .Case([&](tensor::ExpandShapeOp op) {
        return reshape(
            llvm::map_to_vector(op.getMixedOutputShape(), [&](OpFoldResult size) { return ofMixed(size); }));
      })
      .Case([&](tensor::CollapseShapeOp op) {
        Registers extents(op.getType().getRank(), indexConstant(1));
        for (auto [extent, group] : llvm::zip(extents, op.getReassociationIndices()))
          for (int64_t member : group)
            extent = lanes("muli", kIndex, {extent, dimension(of(op.getSrc()), member)});
        return reshape(extents);
      })
      .Case([&](tensor::ReshapeOp op) {
        return reshape(llvm::map_to_vector(llvm::seq(op.getType().getRank()), [&](int64_t position) {
          return load(of(op.getShape()), indexConstant(position));
        }));
      })
      .Default(Made());
}

void Translator::update(DestinationStyleOpInterface op) {
  Registers results;
  // A trace knows a pass's memory by the name of its result.
  for (OpOperand &init : op.getDpsInitsMutable())
    results.push_back(translation_.records && isWholeImageLoop(op_)
                          ? copyOf(init.get(), op.getTiedOpResult(&init))
                          : own(init)[0]);
  if (auto insert = dyn_cast<tensor::InsertOp>(op_)) {
    store(results[0], all(insert.getIndices()), insert.getScalar().getType(), of(insert.getScalar()));
  } else if (auto slice = dyn_cast<tensor::InsertSliceOp>(op_)) {
    emit({.opcode = Opcode::Copy,
          .a = of(slice.getSource()),
          .b = windowOf(slice, results[0], slice.getSource())});
  } else {
    // The operation now runs as it would on memrefs. Linalg and scf.forall write to their results; to any
    // other, the copy passes for its destination.
    bind(op_->getResults(), results);
    Value destination = op.getDpsInits()[0];
    Register original = of(destination);
    if (isa<vector::VectorDialect>(op_->getDialect()))
      registers_[destination] = results[0];
    llvm::SaveAndRestore updating(updating_, op_);
    translateOperation(op_);
    registers_[destination] = original;
  }
  bind(op_->getResults(), results);
}

bool Translator::translateTensor() {
  if (op_ == updating_ ||
      (llvm::none_of(op_->getOperands(), isTensor) && llvm::none_of(op_->getResults(), isTensor)))
    return false;
  auto choice = dyn_cast<arith::SelectOp>(op_);
  if (auto part = dyn_cast<tensor::ParallelInsertSliceOp>(op_)) {
    emit({.opcode = Opcode::Copy,
          .a = of(part.getSource()),
          .b = windowOf(part, of(part.getDest()), part.getSource())});
  } else if (auto placed = dyn_cast<bufferization::MaterializeInDestinationOp>(op_)) {
    if (isTensor(placed.getDest()))
      bindResult(of(placed.getSource()));
    else
      emit({.opcode = Opcode::Copy, .a = of(placed.getSource()), .b = of(placed.getDest())});
  } else if (auto op = dyn_cast<DestinationStyleOpInterface>(op_);
             op && op_->getNumResults() != 0 && op.getNumDpsInits() == op_->getNumResults()) {
    update(op);
  } else if (choice && !isTensor(choice.getCondition())) {
    bindResult(branch(
        of(choice.getCondition()), op_->getResultTypes(), [&] { return all(choice.getTrueValue()); },
        [&] { return all(choice.getFalseValue()); })[0]);
  } else if (OpTrait::hasElementwiseMappableTraits(op_)) {
    translateElementwise();
  } else if (std::optional<Register> made = op_->getNumResults() == 1 ? makeTensor() : std::nullopt) {
    bindResult(*made);
  } else {
    return false;
  }
  return true;
}

} // namespace texel::reference
