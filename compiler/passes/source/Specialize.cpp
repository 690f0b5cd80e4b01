// texel-specialize: see Passes.td.
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Entry.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

Value constantOf(Emitter &emit, Type type, const Array &value) {
  Type scalar = getElementTypeOrSelf(type);
  SmallVector<Value> lanes;
  for (int64_t lane = 0; lane < lanesOf(type); ++lane) {
    Value bits = emit.integer(emit.getIntegerType(scalar.getIntOrFloatBitWidth()),
                              static_cast<int64_t>(laneBits(value, lane)));
    lanes.push_back(isa<FloatType>(scalar) ? arith::BitcastOp::create(emit, scalar, bits) : bits);
  }
  return emit.pack(lanes);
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
    if (Attribute preset = kernel.getArgAttr(position, "texel.default"); preset && !value)
      value = valueOf(preset, *elementTypeOf(argument.getType()));
    if (!value)
      return emitError(argument.getLoc())
             << "--specialize needs a value for '" << name << "'; give it with --set or texel.default";
    Emitter emit(&kernel.front().front());
    argument.replaceAllUsesWith(constantOf(emit, argument.getType(), *value));
  }
  return success();
}

} // namespace texel
