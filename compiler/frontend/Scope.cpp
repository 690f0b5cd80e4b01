#include "compiler/frontend/Scope.h"

#include "compiler/frontend/Calls.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

namespace texel {
namespace {

std::string firstMatch(StringRef pattern, StringRef text) {
  SmallVector<StringRef, 2> groups;
  return llvm::Regex(pattern).match(text, &groups) ? groups[1].str() : "";
}

StringRef remedyFor(StringRef dialect) {
  return llvm::StringSwitch<StringRef>(dialect)
      .Case("tosa", "lower it first: mlir-opt --tosa-to-linalg-pipeline --tosa-to-arith --tosa-to-tensor")
      .Case("sparse_tensor",
            "use dense tensors, or lower it first: mlir-opt --sparsification-and-bufferization")
      .Case("shape", "lower it first: mlir-opt --shape-to-shape-lowering --convert-shape-to-std")
      .Case("quant", "lower it first: mlir-opt --lower-quant-ops --strip-func-quant-types")
      .Case("transform", "apply the script first: mlir-opt --transform-interpreter")
      .Cases({"llvm", "nvvm", "rocdl"},
             "no pass leads back from it, so take the IR from before the conversion to it")
      .Default("docs/language.md lists the dialects that it does");
}

LogicalResult checkType(Type whole, Operation *op) {
  Type element = getElementTypeOrSelf(whole);
  auto isScalable = [](Type type) { return isa<VectorType>(type) && cast<VectorType>(type).isScalable(); };
  if (isScalable(whole) || isScalable(element))
    return op->emitError() << whole
                           << " has a scalable vector, and a GPU's have a fixed size; no pass removes "
                           << "it, so vectorise with sizes that have no [ ]";
  if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(element)); real && real.getWidth() <= 8) {
    std::string name;
    llvm::raw_string_ostream(name) << real;
    return op->emitError() << "floats of 8 bits or fewer, such as " << name
                           << ", are not supported; keep the "
                           << "data as f16. mlir-opt --arith-emulate-unsupported-floats='source-types="
                           << name << " target-type=f16' widens the arithmetic";
  }
  return success();
}

LogicalResult checkOperation(Operation *op) {
  if (isa<vector::VectorScaleOp>(op))
    return op->emitError("vector.vscale belongs to scalable vectors, and a GPU's have a fixed size; no pass "
                         "removes it, so vectorise with sizes that have no [ ]");
  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  return success(llvm::all_of(types, [&](Type type) { return succeeded(checkType(type, op)); }));
}

} // namespace

std::optional<std::string> explainUnknownDialect(StringRef message, StringRef line) {
  std::string dialect = firstMatch("^Dialect `([^']+)' not found", message);
  if (message.contains("created with unregistered dialect"))
    dialect = firstMatch("[#!]\"([^\"]+)\"", message);
  else if (message.contains("parsed with an unregistered dialect"))
    dialect = firstMatch("\"([A-Za-z0-9_]+)\\.", line);
  if (dialect.empty())
    return std::nullopt;
  return cat("Texel does not take the '", dialect, "' dialect; ", remedyFor(dialect));
}

LogicalResult refuseOutOfScope(FunctionOpInterface entry) {
  auto visit = [](Operation *op) { return WalkResult(checkOperation(op)); };
  return failure(llvm::any_of(reachableFunctions(entry), [&](FunctionOpInterface function) {
    return function->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
  }));
}

} // namespace texel
