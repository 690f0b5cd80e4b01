// texel-specialize: see Passes.td.
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Entry.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/interface/Passes.h"

namespace texel {
namespace {

Value constantOf(Emitter &emit, Type type, const Array &value, int64_t first = 0) {
  Type scalar = getElementTypeOrSelf(type);
  SmallVector<Value> lanes;
  for (int64_t lane = 0; lane < lanesOf(type); ++lane) {
    Value bits = emit.integer(emit.getIntegerType(scalar.getIntOrFloatBitWidth()),
                              static_cast<int64_t>(laneBits(value, first + lane)));
    lanes.push_back(isa<FloatType>(scalar) ? arith::BitcastOp::create(emit, scalar, bits) : bits);
  }
  return emit.pack(lanes);
}

void fixPart(ParameterOp part, const Array &value) {
  Emitter emit(part);
  Value number = emit.i32(0);
  int64_t fixed = 0;
  bool isFixed = true;
  for (auto [index, size] : llvm::zip(part.getIndices(), value.shape)) {
    number = emit.add(emit.mul(number, emit.i32(size)), index);
    fixed = (fixed * size) + getConstantIntValue(index).value_or(0);
    isFixed &= getConstantIntValue(index).has_value();
  }
  int64_t lanes = lanesOf(part.getType());
  Value chosen = constantOf(emit, part.getType(), value, fixed * lanes);
  for (int64_t other = 0; !isFixed && other < elementCount(value.shape) / lanes; ++other)
    chosen = emit.select(emit.compare(arith::CmpIPredicate::eq, number, emit.i32(other)),
                         constantOf(emit, part.getType(), value, other * lanes), chosen);
  replaceOp(part, chosen);
}

LogicalResult fixShape(func::FuncOp kernel, BlockArgument memref, const Lowering &lowering) {
  std::optional<Shape> shape = lowering.knownShape(memref);
  if (!shape)
    return emitError(memref.getLoc())
           << "--specialize needs the size of '" << argumentName(memref) << "'; give it with --size or --in";
  setArgumentType(memref, cast<MemRefType>(memref.getType()).clone(*shape));
  for (FieldOp field : collect<FieldOp>(kernel))
    if (field.getSource() == FieldSource::Extent && field.getArgument() == memref.getArgNumber())
      replaceOp(field, Emitter(field).i32((*shape)[field.getIndex()]));
  return success();
}

} // namespace

LogicalResult specialize(func::FuncOp kernel, Lowering &lowering) {
  for (BlockArgument argument : kernel.getArguments()) {
    unsigned position = argument.getArgNumber();
    std::string name = argumentName(argument);
    if (llvm::none_of(lowering.choices.specialize,
                      [&](StringRef key) { return namesArgument(key, kernel, position); }))
      continue;
    lowering.note(NoteTopic::Schedule, argument.getLoc(),
                  cat("'", name, "' is specialised: a change to it compiles anew"));
    if (isa<MemRefType>(argument.getType())) {
      if (failed(fixShape(kernel, argument, lowering)))
        return failure();
      continue;
    }
    std::optional<Array> value =
        position < lowering.run.arguments.size() ? lowering.run.arguments[position].value : std::nullopt;
    auto wide = kernel.getArgAttrOfType<TypeAttr>(position, attr::kParameterType);
    if (Attribute preset = kernel.getArgAttr(position, "texel.default"); preset && !value)
      value = wide ? valueOf(preset, *elementTypeOf(getElementTypeOrSelf(wide.getValue())),
                             cast<VectorType>(wide.getValue()).getShape().vec())
                   : valueOf(preset, *elementTypeOf(argument.getType()));
    if (!value)
      return emitError(argument.getLoc())
             << "--specialize needs a value for '" << name << "'; give it with --set or texel.default";
    for (ParameterOp part : collect<ParameterOp>(kernel))
      if (part.getArgument() == position)
        fixPart(part, *value);
    if (wide)
      continue;
    Emitter emit(&kernel.front().front());
    argument.replaceAllUsesWith(constantOf(emit, argument.getType(), *value));
  }
  return success();
}

} // namespace texel
