// The operations of linalg that have no body, from their definitions.
#include "compiler/reference/translator/Translator.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace texel::reference {

void Translator::softmax(linalg::SoftmaxOp op) {
  Type type = op.getInputOperandType().getElementType();
  if (!isa<FloatType>(type))
    unsupported();
  op.getContext()->loadDialect<math::MathDialect>();
  auto apply = [&](StringRef name, ArrayRef<Register> operands) {
    return applyToElements(OperationName(name, op.getContext()), {}, SmallVector<Type>(operands.size(), type),
                           type, operands)[0];
  };
  Registers rows = extentsOf(op.getInput());
  Range along = {indexConstant(0), std::exchange(rows[op.getDimension()], indexConstant(1)),
                 indexConstant(1)};
  forEachIndex(rows, [&](ArrayRef<Register> row) {
    auto fold = [&](double start, function_ref<Register(Register, ArrayRef<Register>)> step) {
      return loop(along, {kIndex, kIndex}, constant(FloatAttr::get(type, start), type),
                  [&](ArrayRef<Register> counter, ArrayRef<Register> total) {
                    Registers at(row);
                    at[op.getDimension()] = counter[0];
                    return Registers{step(total[0], at)};
                  })[0];
    };
    Register greatest =
        fold(-std::numeric_limits<double>::infinity(), [&](Register most, ArrayRef<Register> at) {
          return apply("arith.maxnumf", {most, load(of(op.getInput()), at)});
        });
    auto weight = [&](ArrayRef<Register> at) {
      return apply("math.exp", apply("arith.subf", {load(of(op.getInput()), at), greatest}));
    };
    Register total =
        fold(0, [&](Register sum, ArrayRef<Register> at) { return apply("arith.addf", {sum, weight(at)}); });
    fold(0, [&](Register unused, ArrayRef<Register> at) {
      store(outputOf(op.getOutputMutable()), at, type, apply("arith.divf", {weight(at), total}));
      return unused;
    });
  });
}

/// The element of the plain tensor that stands at `packed`.
template <class Relayout> Registers Translator::unpackIndices(Relayout op, ArrayRef<Register> packed) {
  ArrayRef<Register> inner = packed.take_back(op.getInnerDimsPos().size());
  Registers plain(packed.drop_back(inner.size()));
  for (auto [outer, position] : llvm::enumerate(op.getOuterDimsPerm()))
    plain[position] = packed[outer];
  for (auto [position, tile, index] : llvm::zip(op.getInnerDimsPos(), op.getMixedTiles(), inner))
    plain[position] = lanes("addi", kIndex, {lanes("muli", kIndex, {plain[position], ofMixed(tile)}), index});
  return plain;
}

bool Translator::translateRelayout() {
  if (auto op = dyn_cast<linalg::SoftmaxOp>(op_)) {
    softmax(op);
  } else if (auto pack = dyn_cast<linalg::PackOp>(op_)) {
    forEachIndex(extentsOf(pack.getDest()), [&](ArrayRef<Register> at) {
      Registers from = unpackIndices(pack, at);
      store(of(pack), at, getElementTypeOrSelf(pack.getType()),
            pack.getPaddingValue()
                ? loadOr(pack.getSource(), from, [&] { return all(pack.getPaddingValue()); })
                : load(of(pack.getSource()), from));
    });
  } else if (auto unpack = dyn_cast<linalg::UnPackOp>(op_)) {
    forEachIndex(extentsOf(unpack.getSource()), [&](ArrayRef<Register> at) {
      Registers to = unpackIndices(unpack, at);
      auto keep = [&] {
        store(of(unpack), to, getElementTypeOrSelf(unpack.getType()), load(of(unpack.getSource()), at));
        return Registers{};
      };
      branch(isInside(unpack.getDest(), to), {}, keep, [] { return Registers{}; });
    });
  } else {
    return false;
  }
  return true;
}

} // namespace texel::reference
