#include "compiler/host/reductions/Draft.h"

#include "compiler/frontend/Entry.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/KernelRemarks.h"
#include "compiler/host/KnownValues.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/source/Inline.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace texel {
namespace {

void dropFormats(func::FuncOp kernel) {
  for (unsigned position = 0; position < kernel.getNumArguments(); ++position)
    kernel.removeArgAttr(position, attr::kImage);
}

} // namespace

Draft::Draft(FunctionOpInterface kernel, ArrayRef<DispatchOp> launches)
    : original_(kernel), launches_(launches), name_(kernel.getName()),
      copy_(func::FuncOp::create(kernel.getLoc(), name_, cast<FunctionType>(kernel.getFunctionType()))) {
  IRMapping values;
  kernel.getFunctionBody().cloneInto(&copy_.getBody(), values);
  if (ArrayAttr attributes = kernel.getArgAttrsAttr())
    copy_.setArgAttrsAttr(attributes);
  for (gpu::ReturnOp exit : collect<gpu::ReturnOp>(copy_)) {
    Emitter emit(exit);
    func::ReturnOp::create(emit);
    exit.erase();
  }
  SymbolTable(kernel->getParentOp()).insert(copy_, kernel->getIterator());
}

Draft::~Draft() {
  if (!adopted_)
    copy_.erase();
  for (Operation *op : llvm::reverse(added_))
    if (op->use_empty())
      op->erase();
}

LogicalResult Draft::prepare() {
  const Signature &entry = signatureOfHost(host());
  FailureOr<Signature> signature = entry.isPipeline ? signatureOf(original_, {}) : Signature(entry);
  if (failed(signature))
    return failure();
  signature_ = std::move(*signature);
  // Where launches differ, a format that rounds counts.
  for (DispatchOp launch : launches_)
    for (auto [position, passed] : llvm::enumerate(launch.getArguments()))
      if (std::optional<Format> format = storedFormatOf(passed))
        if (!copy_.getArgAttr(position, attr::kImage) ||
            format != losslessFormat(signature_.arguments[position].element))
          copy_.setArgAttr(position, attr::kImage,
                           ImageAttr::get(copy_.getContext(), ImageMode::Auto, format, std::nullopt,
                                          signature_.arguments[position].imageKind, std::nullopt));
  Lowering lowering(copy_);
  if (failed(inlineCalls(copy_, [](func::CallOp, func::FuncOp) { return true; })) ||
      failed(lowerLoops(copy_, lowering)))
    return failure();
  for (scf::ForOp loop : collect<scf::ForOp>(copy_))
    if (tripCount(loop) == 1)
      unroll(loop);
  IRRewriter rewriter(copy_.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, copy_);
  return success();
}

std::optional<Dim3> Draft::statedWorkgroup() const {
  std::optional<ArrayRef<int64_t>> size = DispatchOp(launches_[0]).getWorkgroup();
  if (!size)
    return signature_.workgroup;
  Dim3 workgroup = {1, 1, 1};
  llvm::copy(size->take_front(3), workgroup.begin());
  return workgroup;
}

bool Draft::hasGrid() const {
  return signature_.grid != GridRule{} ||
         llvm::none_of(launches_, [](DispatchOp launch) { return launch.getGrid().empty(); });
}

bool Draft::runsOnce() {
  KnownValues known(host());
  auto isOne = [&](Value extent) { return known.of(extent) == 1; };
  return hasGrid() &&
         llvm::all_of(launches_, [&](DispatchOp launch) { return llvm::all_of(gridOf(launch), isOne); }) &&
         known.argumentsUsed().empty();
}

ArrayRef<Value> Draft::gridOf(DispatchOp launch) {
  SmallVector<Value, 3> &grid = grids_.try_emplace(launch, launch.getGrid()).first->second;
  Emitter emit(launch);
  auto add = [&](Value value) { return added_.emplace_back(value.getDefiningOp())->getResult(0); };
  auto constant = [&](int64_t number) { return add(emit.integer(emit.getIndexType(), number)); };
  const GridRule &rule = signature_.grid;
  for (int64_t axis = std::ssize(grid); axis < 3; ++axis) {
    Value memref = rule.argument ? launch.getArguments()[*rule.argument] : Value();
    int64_t rank = memref ? cast<MemRefType>(memref.getType()).getRank() : 0;
    grid.push_back(axis < rank ? add(memref::DimOp::create(emit, memref, constant(rank - 1 - axis)))
                               : constant(rule.size ? (*rule.size)[axis] : 1));
  }
  return grid;
}

SymbolRefAttr Draft::insertBeside(func::FuncOp kernel) {
  dropFormats(kernel);
  kernel->setAttr("texel.grid", Builder(kernel.getContext()).getI64ArrayAttr({1}));
  setParts(kernel, remarksOn(original_).parts);
  auto name = FlatSymbolRefAttr::get(SymbolTable(copy_->getParentOp()).insert(kernel, copy_->getIterator()));
  SymbolRefAttr own = DispatchOp(launches_[0]).getKernel();
  return own.getNestedReferences().empty() ? name : SymbolRefAttr::get(own.getRootReference(), name);
}

void Draft::adopt() {
  adopted_ = true;
  dropFormats(copy_);
  copyRemarks(original_, copy_);
  Builder builder(copy_.getContext());
  // The rule that the kernel had by default may not be the copy's.
  const GridRule &rule = signature_.grid;
  Dim3 size = rule.size.value_or(Dim3{1, 1, 1});
  copy_->setAttr("texel.grid",
                 rule.argument ? Attribute(builder.getStringAttr(signature_.arguments[*rule.argument].name))
                               : builder.getI64ArrayAttr({size[0], size[1], size[2]}));
  // Other functions of the file may still call the original, so the two swap names.
  SymbolRefAttr name = DispatchOp(launches_[0]).getKernel();
  (void)SymbolTable::replaceAllSymbolUses(original_, copy_.getSymNameAttr(),
                                          launches_[0]->getParentOfType<ModuleOp>());
  SymbolTable::setSymbolName(original_, copy_.getSymNameAttr());
  copy_.setName(name_);
  for (DispatchOp launch : launches_)
    launch.setKernelAttr(name);
}

void Draft::makePipeline() const {
  Signature signature = signatureOfHost(host());
  signature.isPipeline = true;
  setState<SignatureAttr>(host(), std::move(signature));
}

} // namespace texel
