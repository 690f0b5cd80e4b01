#include "compiler/host/MemoryFacts.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"
#include "compiler/passes/schedule/CostModel.h"
#include "compiler/passes/source/Independence.h"

namespace texel {

MemoryFacts::MemoryFacts(func::FuncOp host) : extents_(host) {
  if (!mayAddStages(choicesOf(host)))
    return;
  SymbolTableCollection symbols;
  SmallVector<SetVector<Value>> alternatives;
  for (DispatchOp launch : collect<DispatchOp>(host))
    for (auto [given, argument] :
         llvm::zip(launch.getArguments(), calleeOf(launch, symbols).getArguments())) {
      if (!isImage(given.getType()))
        continue;
      alternatives.push_back(originsOf(given));
      ImageMode mode = viewOf(cast<MemRefType>(argument.getType())).getMode();
      if (mode == ImageMode::Fetch || mode == ImageMode::Read || !isAccessedByRows(argument) ||
          mayLieInChain(given))
        textures_.insert_range(alternatives.back());
    }
  // Images that take turns at one argument share its mode.
  for (size_t count = 0; std::exchange(count, textures_.size()) != textures_.size();)
    for (const SetVector<Value> &images : alternatives)
      if (llvm::any_of(images, [&](Value image) { return textures_.contains(image); }))
        textures_.insert_range(images);
}

std::optional<Shape> MemoryFacts::shapeOf(Value memref) const {
  Shape shape;
  for (int64_t dimension = 0; dimension < cast<MemRefType>(memref.getType()).getRank(); ++dimension) {
    std::optional<int64_t> extent = extents_.known(extents_.of(memref, dimension));
    if (!extent)
      return std::nullopt;
    shape.push_back(*extent);
  }
  return shape;
}

void MemoryFacts::addTo(ArgumentFacts &facts, ArrayRef<Value> passed) const {
  if (!isa<MemRefType>(passed[0].getType()))
    return;
  if (auto shapes = llvm::map_to_vector(passed, [&](Value memref) { return shapeOf(memref); });
      !facts.shape && llvm::all_equal(shapes))
    facts.shape = shapes[0];
  facts.suitsBuffer = isImage(passed[0].getType()) && llvm::none_of(passed, [&](Value image) {
                        return textures_.contains(originsOf(image).front());
                      });
}

} // namespace texel
