#include "compiler/passes/contractions/Extents.h"

#include "compiler/passes/Loops.h"

namespace texel {
namespace {

/// What is taken for a size that nothing tells.
constexpr double kUnknownExtent = 1024;
/// The same for one of several loops of a sum, most of which go over a filter's window.
constexpr double kUnknownTrips = 8;

/// The least, over all accesses, of the product of the dimensions whose index `counts`.
std::optional<double> indexedExtent(func::FuncOp kernel, const Lowering &lowering,
                                    function_ref<bool(Value)> counts) {
  std::optional<double> least;
  auto visit = [&](Value memref, ValueRange indices) {
    std::optional<Shape> shape = asArgument(memref) ? lowering.knownShape(asArgument(memref)) : std::nullopt;
    if (!shape || llvm::none_of(indices, counts))
      return;
    double product = 1;
    for (auto [index, extent] : llvm::zip(indices, *shape))
      product *= counts(index) ? std::max(static_cast<double>(extent), 1.0) : 1;
    least = std::min(product, least.value_or(product));
  };
  kernel.walk([&](LoadOp load) { visit(load.getMemref(), load.getIndices()); });
  kernel.walk([&](StoreOp store) { visit(store.getMemref(), store.getIndices()); });
  return least;
}

} // namespace

Extents guessExtents(const Contraction &contraction, const Lowering &lowering) {
  func::FuncOp kernel = contraction.kernel();
  auto guess = [&](function_ref<bool(Value)> counts) { return indexedExtent(kernel, lowering, counts); };
  auto of = [&](Value index) { return contraction.dependences.lookup(index); };
  Extents extents{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    std::optional<int64_t> constant = constantGridExtent(kernel, axis);
    if (!contraction.ids[axis])
      extents.grid[axis] = 1;
    else if (constant && (axis != 2 || !contraction.batch))
      extents.grid[axis] = std::max(static_cast<double>(*constant), 1.0);
    else
      extents.grid[axis] =
          guess([&](Value index) { return of(index).axes == Axes().set(axis); }).value_or(kUnknownExtent);
  }
  extents.batches = guess([&](Value index) { return of(index).batch; }).value_or(1);
  extents.steps = 1;
  double unknown = contraction.loops.size() == 1 ? kUnknownExtent : kUnknownTrips;
  for (scf::ForOp loop : contraction.loops) {
    std::optional<uint64_t> trips = tripCount(loop);
    extents.steps *=
        trips ? static_cast<double>(*trips)
              : guess([&](Value index) { return index == loop.getInductionVar(); }).value_or(unknown);
  }
  return extents;
}

} // namespace texel
