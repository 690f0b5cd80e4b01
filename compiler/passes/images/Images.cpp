#include "compiler/passes/images/Images.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"

namespace texel {

BlockArgument imageBehind(Value view) {
  auto argument = dyn_cast<BlockArgument>(rootOf(view));
  return argument && isa<func::FuncOp>(argument.getOwner()->getParentOp()) && imageOf(argument) ? argument
                                                                                                : nullptr;
}

bool viewsWhole(Value view) { return isa<BlockArgument>(withoutCasts(view)); }

const FormatInfo &formatOf(BlockArgument image) { return infoOf(*imageOf(image).getFormat()); }

ViewType viewTypeOf(BlockArgument image, bool sampling) {
  int64_t rank = cast<MemRefType>(image.getType()).getRank();
  switch (imageOf(image).getKind()) {
  case ImageKind::Plain:
    return rank == 1 ? ViewType::D1 : rank == 2 ? ViewType::D2 : ViewType::D3;
  case ImageKind::Array:
    return rank == 2 ? ViewType::D1Array : ViewType::D2Array;
  case ImageKind::Cube:
    return sampling ? ViewType::Cube : ViewType::D2Array;
  case ImageKind::CubeArray:
    return sampling ? ViewType::CubeArray : ViewType::D2Array;
  case ImageKind::Multisample:
    break;
  }
  return ViewType::D2;
}

bool usesLevels(Operation *op) {
  if (auto fetch = dyn_cast<FetchOp>(op))
    return fetch.getLevel() && !matchPattern(fetch.getLevel(), m_Zero()) && viewsWhole(fetch.getImage());
  auto sample = dyn_cast<SampleOp>(op);
  auto counts = [](Value operand) { return operand && !matchPattern(operand, m_AnyZeroFloat()); };
  return sample && viewsWhole(sample.getImage()) &&
         (sample.getGradX() || counts(sample.getLod()) || counts(sample.getBias()) ||
          counts(sample.getMinLod()));
}

bool isNamed(StringRef key, BlockArgument argument) {
  return namesArgument(key, kernelOf(argument), argument.getArgNumber());
}

Term ImageInstruction::create(Formula &emit, Type result) const {
  uint32_t mask = 0;
  Terms extras;
  for (const auto &[operand, ids] : operands) {
    mask |= 1U << static_cast<uint32_t>(operand);
    extras.append(ids);
  }
  auto spelled = [&](auto value) { return emit.getStringAttr(nameOf(value)); };
  auto op = ImageInstructionOp::create(
      emit, result, emit.getI32IntegerAttr(static_cast<int32_t>(opcode)), image,
      spelled(viewTypeOf(image, sampler.has_value())), valuesOf(arguments),
      emit.getI32IntegerAttr(static_cast<int32_t>(mask)), valuesOf(extras), offsets,
      sampler ? spelled(sampler->filter) : nullptr, sampler ? spelled(sampler->edge) : nullptr,
      sampler && sampler->compare ? spelled(*sampler->compare) : nullptr);
  return emit(op.getResult());
}

Term constantWords(Formula &emit, ArrayRef<int32_t> words) {
  return words.size() == 1 ? emit.word(words[0])
                           : emit(arith::ConstantOp::create(emit, emit.getI32VectorAttr(words)));
}

bool allWithin(ArrayRef<int32_t> numbers, int32_t least, int32_t greatest) {
  return llvm::all_of(numbers, [&](int32_t number) { return number >= least && number <= greatest; });
}

} // namespace texel
