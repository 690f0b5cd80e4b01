// `vector.print`, and the helpers of upstream's runners, which its tests declare and never define.
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/HostSpellings.h"
#include "compiler/frontend/Parse.h"
#include "compiler/frontend/PrintLog.h"
#include "compiler/frontend/Vectors.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"

namespace texel {
namespace {

/// In the order of vector::PrintPunctuation.
constexpr std::array<llvm::StringLiteral, 5> kPunctuation = {"", "\n", ", ", "( ", " )"};
constexpr std::array<llvm::StringLiteral, 5> kPunctuationHelpers = {"", "printNewline", "printComma",
                                                                    "printOpen", "printClose"};
constexpr std::array<llvm::StringLiteral, 6> kScalarHelpers = {"printF16", "printBF16", "printF32",
                                                               "printF64", "printI64",  "printU64"};

bool isFill(func::CallOp call) {
  auto type = call.getNumOperands() == 2 ? dyn_cast<MemRefType>(call.getOperand(0).getType()) : nullptr;
  return call.getCallee().starts_with("fillResource") && type &&
         type.getElementType() == call.getOperand(1).getType();
}

bool isPrint(func::CallOp call) {
  if (call.getNumOperands() != 1)
    return call.getNumOperands() == 0 && llvm::is_contained(kPunctuationHelpers, call.getCallee());
  return isa<BaseMemRefType, TensorType>(call.getOperand(0).getType())
             ? call.getCallee().starts_with("printMemref")
             : llvm::is_contained(kScalarHelpers, call.getCallee());
}

bool isCast(Operation *op) { return isa_and_present<memref::CastOp, tensor::CastOp>(op); }

FailureOr<Print> describePrint(Operation *op) {
  Print print{
      op, {.location = locate(op->getLoc())}, op->getNumOperands() == 0 ? nullptr : op->getOperand(0)};
  PrintSite &site = print.site;
  auto call = dyn_cast<func::CallOp>(op);
  if (auto written = dyn_cast<vector::PrintOp>(op))
    site.text = written.getStringLiteral()
                    ? written.getStringLiteral()->str()
                    : kPunctuation.at(static_cast<size_t>(written.getPunctuation())).str();
  else if (!print.value)
    site.text =
        kPunctuation.at(llvm::find(kPunctuationHelpers, call.getCallee()) - kPunctuationHelpers.begin())
            .str();
  if (!print.value)
    return print;

  Type declared = print.value.getType();
  site.kind = PrintKind::Value;
  site.isUnsigned =
      getElementTypeOrSelf(declared).isUnsignedInteger() || (call && call.getCallee() == "printU64");
  if (isa<BaseMemRefType, TensorType>(declared)) {
    site.kind = call.getCallee().starts_with("printMemrefShape") ? PrintKind::MemrefShape : PrintKind::Memref;
    site.text = cast<ShapedType>(declared).hasRank() ? "Memref " : "Unranked Memref ";
  }
  while (isCast(print.value.getDefiningOp()))
    print.value = print.value.getDefiningOp()->getOperand(0);
  if (Type plain = withoutSign(print.value.getType()); plain != print.value.getType()) {
    OpBuilder builder(op);
    print.value = UnrealizedConversionCastOp::create(builder, op->getLoc(), plain, print.value).getResult(0);
  }
  auto shaped = dyn_cast<ShapedType>(print.value.getType());
  std::optional<ElementType> element = elementTypeOf(getElementTypeOrSelf(print.value));
  if (!element || element->lanes != 1 || (shaped && !shaped.hasRank()))
    return op->emitError()
           << "a value of type " << print.value.getType() << " cannot be printed; print scalars "
           << "and vectors, and cast a memref of scalars to an unranked one just before the call";
  site.element = *element;
  for (int64_t extent : shaped ? shaped.getShape() : ArrayRef<int64_t>())
    site.shape.push_back(ShapedType::isDynamic(extent) ? kDynamic : extent);
  if (isa<VectorType>(declared) && site.shape.empty())
    site.shape = {1};
  return print;
}

LogicalResult refuseInParallel(Operation *op) {
  return op->emitError(
      "this runs in many invocations at once, so it has no order; use gpu.printf here, or store "
      "the values and print them from host code");
}

bool isInParallel(Operation *op) {
  for (Operation *outer = op->getParentOp(); !isa<FunctionOpInterface>(outer); outer = outer->getParentOp())
    if (isWholeImageLoop(outer) && outer->getName().getStringRef() != "affine.for")
      return true;
  return !isHostFunction(op->getParentOfType<FunctionOpInterface>());
}

bool isInLoop(Operation *op) {
  return op->getParentOfType<LoopLikeOpInterface>() ||
         !op->getParentOfType<func::FuncOp>().getBody().hasOneBlock();
}

/// Unranked types are for helpers alone, and nothing else can take them.
void eraseUnusedCasts(FunctionOpInterface function) {
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isCast(op) && op->use_empty())
      op->erase();
  });
}

class PrintLowering {
public:
  explicit PrintLowering(func::FuncOp entry) : entry_(entry), functions_(reachableFunctions(entry)) {}

  LogicalResult run() {
    for (FunctionOpInterface function : functions_)
      if (function->walk([&](Operation *op) { return WalkResult(visit(op)); }).wasInterrupted())
        return failure();
    if (!prints_.empty() && failed(lowerPrints()))
      return failure();
    llvm::for_each(functions_, eraseUnusedCasts);
    return success();
  }

private:
  LogicalResult visit(Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    if (!callsRunner(op)) {
      if (call)
        callers_[calleeOf(call, symbols_)].push_back(call);
      return success();
    }
    if (call && isFill(call)) {
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      fillMemory(builder, call.getOperand(1), call.getOperand(0));
      op->erase();
      return success();
    }
    FailureOr<Print> print = describePrint(op);
    if (succeeded(print))
      prints_.push_back(*print);
    return print;
  }

  /// Finds the functions that need the logs, and the calls that must hand them on.
  LogicalResult findPrinters() {
    SmallVector<Operation *> pending =
        llvm::map_to_vector(prints_, [](const Print &print) { return print.op; });
    while (!pending.empty()) {
      Operation *op = pending.pop_back_val();
      if (isInParallel(op))
        return refuseInParallel(op);
      if (auto function = op->getParentOfType<func::FuncOp>(); logs_.try_emplace(function).second)
        llvm::append_range(pending, callers_[function]);
    }
    return success();
  }

  bool runsOnce(Operation *op) {
    // Recursion is refused later.
    for (size_t depth = 0; depth < functions_.size() && !isInLoop(op); ++depth) {
      ArrayRef<func::CallOp> calls = callers_[op->getParentOfType<func::FuncOp>()];
      if (calls.size() != 1)
        return calls.empty();
      op = calls[0];
    }
    return false;
  }

  void addLog(std::string_view name, MemRefType type) {
    auto builder = ImplicitLocOpBuilder::atBlockBegin(entry_.getLoc(), &entry_.front());
    // A func.func takes any type, so these cannot fail.
    for (auto &[function, logs] : logs_) {
      auto helper = cast<func::FuncOp>(function);
      if (helper != entry_)
        (void)helper.insertArgument(helper.getNumArguments(), type, {}, helper.getLoc());
      logs[name] =
          helper == entry_ ? Value(memref::AllocOp::create(builder, type)) : helper.getArguments().back();
    }
    (void)entry_.insertResult(entry_.getNumResults(), type,
                              builder.getDictionaryAttr({{attr::kLog, builder.getStringAttr(name)}}));
    for (func::ReturnOp end : entry_.getOps<func::ReturnOp>())
      end.getOperandsMutable().append(logs_[entry_][name]);
    for (auto &[function, logs] : logs_)
      for (func::CallOp call : function == entry_ ? ArrayRef<func::CallOp>() : ArrayRef(callers_[function]))
        call.getOperandsMutable().append(logs_[call->getParentOfType<func::FuncOp>()][name]);
  }

  /// Functions that the entry does not reach may call those whose arguments change.
  void eraseOtherCallers() {
    DenseSet<Operation *> reached(functions_.begin(), functions_.end());
    auto isOther = [&](func::FuncOp function) {
      return !function.isExternal() && !reached.contains(function) &&
             llvm::any_of(reachableFunctions(function),
                          [&](Operation *callee) { return logs_.contains(callee); });
    };
    for (func::FuncOp other : llvm::filter_to_vector(entry_->getBlock()->getOps<func::FuncOp>(), isOther))
      other.erase();
  }

  LogicalResult lowerPrints() {
    if (failed(findPrinters()))
      return failure();
    eraseOtherCallers();
    LogSizes sizes = sizeLogs(prints_, [&](Operation *op) { return runsOnce(op); });
    for (auto [name, element] : logsFor(prints_))
      addLog(name, MemRefType::get({sizes.length}, element));
    SmallVector<Attribute> sites;
    for (const Print &print : prints_) {
      appendRecord(print, sites.size(), logs_[print.op->getParentOfType<func::FuncOp>()], sizes.capacity);
      sites.push_back(PrintAttr::get(entry_.getContext(), print.site));
      print.op->erase();
    }
    entry_->setAttr(attr::kPrints, ArrayAttr::get(entry_.getContext(), sites));
    return success();
  }

  func::FuncOp entry_;
  SmallVector<FunctionOpInterface> functions_;
  SymbolTableCollection symbols_;
  std::vector<Print> prints_;
  std::map<Operation *, SmallVector<func::CallOp>> callers_;
  /// For each function that prints, itself or through others.
  std::map<Operation *, std::map<std::string_view, Value>> logs_;
};

} // namespace

bool callsRunner(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call || call.getNumResults() != 0 || (!isFill(call) && !isPrint(call)))
    return isa<vector::PrintOp>(op);
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(op, call.getCalleeAttr());
  return callee && callee.isExternal();
}

LogicalResult lowerRunnerCalls(func::FuncOp entry) { return PrintLowering(entry).run(); }

LogicalResult refusePrints(FunctionOpInterface kernel) {
  return failure(reachesOperation(
      kernel, [](Operation *op) { return isa<vector::PrintOp>(op) && failed(refuseInParallel(op)); }));
}

} // namespace texel
