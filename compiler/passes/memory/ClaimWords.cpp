// texel-claim-words: see Passes.td.
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"

namespace texel {
namespace {

struct Row {
  Value memref;
  Linear start;
  /// By the word's place in the row, then the element's in the word.
  std::map<int32_t, std::map<int32_t, SmallVector<Operation *, 1>>> words;
  size_t perWord;
};

} // namespace

LogicalResult claimWords(func::FuncOp kernel, Lowering &) {
  if (Launch::of(kernel).observesWorkgroup)
    return success();
  kernel.walk([](Block *block) {
    std::vector<Row> rows;
    for (memref::StoreOp store : block->getOps<memref::StoreOp>()) {
      std::optional<ElementType> element = elementTypeOf(store.getValue().getType());
      auto index = store.getIndices().size() == 1 ? store.getIndices()[0].getDefiningOp<arith::IndexCastOp>()
                                                  : nullptr;
      if (!index || !element || element->bytes() > 2 || !asArgument(store.getMemref()))
        continue;
      auto perWord = static_cast<int32_t>(4 / element->bytes());
      Linear form = Linear::of(index.getIn());
      if (form.constant < 0 ||
          llvm::any_of(form.terms, [&](const Linear::Term &term) { return term.factor % perWord != 0; }))
        continue;
      auto known = llvm::find_if(rows, [&](const Row &row) {
        return row.memref == store.getMemref() && row.start.hasTermsOf(form);
      });
      Row &row = known != rows.end()
                     ? *known
                     : rows.emplace_back(Row{store.getMemref(), form, {}, static_cast<size_t>(perWord)});
      row.words[form.constant / perWord][form.constant % perWord].push_back(store);
    }
    for (const Row &row : rows)
      for (const auto &[place, word] : row.words)
        for (const auto &[element, stores] : word)
          for (Operation *store : stores)
            if (word.size() == row.perWord)
              store->setAttr(attr::kOwnsWord, UnitAttr::get(store->getContext()));
  });
  return success();
}

} // namespace texel
