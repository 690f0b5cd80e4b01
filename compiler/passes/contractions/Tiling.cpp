#include "compiler/passes/contractions/Tiling.h"

#include <numeric>

namespace texel {

uint32_t volume(Dim3 size, Axes axes) {
  return (axes[0] ? size[0] : 1) * (axes[1] ? size[1] : 1) * (axes[2] ? size[2] : 1);
}

uint32_t wordsOf(Type type) {
  ElementType element = *elementTypeOf(type);
  return std::max(element.laneBytes() / 4, 1U) * llvm::PowerOf2Ceil(element.lanes);
}

PanelLayout::PanelLayout(const Factor &factor, const Tiling &tiling)
    : readers(volume(tiling.workgroup, factor.axes)) {
  uint32_t values = volume(tiling.block, factor.axes);
  Type type = factor.value.getType();
  lanes = isa<VectorType>(type) || type.isInteger(1) ? 1 : std::gcd(values, 4 / wordsOf(type));
  cellsEach = values / lanes;
  // With an odd pitch, neighbouring invocations that fill a column meet different banks.
  pitch = (readers * cellsEach) | (factor.liesAlongSum ? 1 : 0);
}

} // namespace texel
