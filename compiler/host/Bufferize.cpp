// texel-bufferize: see Passes.td.
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Lowering.h"

#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/SubsetOpInterfaceImpl.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace texel {
namespace {

bool touchesTensors(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Kernels read constant tables as they are.
bool needsMemory(Operation *op) {
  return touchesTensors(op) && !isa<arith::ConstantOp, tensor::ExtractOp, tensor::DimOp>(op);
}

void loadModels(MLIRContext *context) {
  DialectRegistry registry;
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerSubsetOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  tensor::registerSubsetOpInterfaceExternalModels(registry);
  vector::registerBufferizableOpInterfaceExternalModels(registry);
  vector::registerSubsetOpInterfaceExternalModels(registry);
  context->loadDialect<bufferization::BufferizationDialect, linalg::LinalgDialect>();
  // mlir-opt has them already, and a second registration would be repeated at each compile.
  if (!OperationName(tensor::ExtractOp::getOperationName(), context)
           .hasInterface<bufferization::BufferizableOpInterface>())
    context->appendDialectRegistry(registry);
}

LogicalResult runOneShot(func::FuncOp host) {
  RewritePatternSet patterns(host.getContext());
  bufferization::populateEmptyTensorToAllocTensorPattern(patterns);
  walkAndApplyPatterns(host, std::move(patterns));
  for (Operation *op : collect<Operation *>(host))
    if (touchesTensors(op) && !isa<bufferization::BufferizableOpInterface>(op))
      return op->emitError() << "upstream's bufferisation has no rule for '" << op->getName()
                             << "' on tensors; write it with linalg.generic, scf.for or tensor.extract";
  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferAlignment = 0;
  bufferization::BufferizationState state;
  return bufferization::runOneShotBufferize(host, options, state);
}

/// What was updated in place leaves loops that carry one memref, and copies of a view to its like. Nothing
/// folds here, since upstream's folders take `index` for 64 bits and indices for in range.
void tidy(func::FuncOp host) {
  MLIRContext *context = host.getContext();
  RewritePatternSet patterns(context);
  scf::ForOp::getCanonicalizationPatterns(patterns, context);
  scf::IfOp::getCanonicalizationPatterns(patterns, context);
  scf::WhileOp::getCanonicalizationPatterns(patterns, context);
  memref::CopyOp::getCanonicalizationPatterns(patterns, context);
  FrozenRewritePatternSet frozen(std::move(patterns));
  GreedyRewriteConfig config = GreedyRewriteConfig().enableFolding(false);
  // Either leaves valid IR if it stops early.
  (void)applyPatternsGreedily(host, frozen, config);
  IRRewriter rewriter(context);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, host);
  (void)applyPatternsGreedily(host, frozen, config);
}

/// An intermediate is known by the tensor that it ends up holding, if that has a name.
void nameAllocations(func::FuncOp host) {
  DenseMap<Value, std::string> names;
  host.walk([&](Operation *op) {
    auto name = dyn_cast_if_present<StringAttr>(op->removeAttr(attr::kTensor));
    for (Value operand : op->getOperands()) {
      if (!isa<MemRefType>(operand.getType()) || !hasEffect<MemoryEffects::Write>(op, operand))
        continue;
      names.erase(rootOf(operand));
      if (name && withoutCasts(operand).getDefiningOp<memref::AllocOp>())
        names[rootOf(operand)] = name.str();
    }
  });
  attachMemrefNames(host, names);
}

/// A tensor that only gives its size to a result needs no input.
void describeReads(func::FuncOp host) {
  Signature signature = signatureOfHost(host);
  for (auto [value, argument] : llvm::zip(host.getArguments(), signature.arguments))
    if (argument.kind != ArgumentKind::Parameter) {
      Access access = accessOf(value);
      argument.read = access.readFirst;
      argument.written |= access.written();
    }
  setState<SignatureAttr>(host, std::move(signature));
}

} // namespace

LogicalResult bufferize(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  if (llvm::none_of(collect<Operation *>(host), needsMemory))
    return success();
  loadModels(module.getContext());
  if (failed(runOneShot(host)))
    return failure();
  tidy(host);
  nameAllocations(host);
  describeReads(host);
  return success();
}

} // namespace texel
