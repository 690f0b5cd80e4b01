// texel-sink-arguments: see Passes.td.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Indirect.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/DeviceValues.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/OwnKernel.h"
#include "compiler/host/Passes.h"
#include "compiler/host/ViewSizes.h"
#include "compiler/passes/Lowering.h"

namespace texel {
namespace {

/// A kernel's own grid and workgroup may follow from an argument that it is about to lose.
LogicalResult stateLaunch(DispatchOp launch, FunctionOpInterface kernel) {
  FailureOr<Signature> signature = signatureOf(kernel);
  if (failed(signature))
    return failure();
  const GridRule &rule = signature->grid;
  if (!rule.size && !rule.argument)
    return kernel.emitError("nothing gives this kernel's grid; put texel.grid on it");
  Emitter emit(launch);
  SmallVector<Value> grid = llvm::map_to_vector(rule.size.value_or(Dim3{1, 1, 1}), [&](uint32_t extent) {
    return emit.integer(emit.getIndexType(), extent);
  });
  if (Value memref = rule.argument ? launch.getArguments()[*rule.argument] : nullptr)
    for (auto [extent, dimension] :
         llvm::zip(grid, llvm::reverse(llvm::seq(cast<MemRefType>(memref.getType()).getRank()))))
      extent = hostExtentOf(emit, memref, dimension);
  launch.getGridMutable().assign(grid);
  if (signature->workgroup)
    launch.setWorkgroup(llvm::to_vector_of<int64_t>(*signature->workgroup));
  kernel->setAttr("texel.grid", emit.getI64ArrayAttr({1}));
  return success();
}

bool isMemref(Value value) { return isa<MemRefType>(value.getType()); }

LogicalResult sink(DispatchOp launch) {
  SmallVector<Value> passed = launch.getArguments();
  SmallVector<Value> sunk = llvm::filter_to_vector(passed, isDeviceValue);
  if (sunk.empty())
    return success();

  FunctionOpInterface kernel = ownKernel(launch);
  if (launch.getGrid().empty() && !indirectGridOf(kernel) && llvm::any_of(sunk, isMemref) &&
      failed(stateLaunch(launch, kernel)))
    return failure();
  IRMapping inside;
  for (auto [value, argument] : llvm::zip(passed, kernel.getArguments()))
    if (!isDeviceValue(value))
      inside.map(value, argument);
  auto builder = OpBuilder::atBlockBegin(&kernel.front());
  auto pass = [&](Value value) {
    NamedAttrList attributes;
    if (std::string name = typedNameOf(value); !name.empty())
      attributes.set(attr::kName, builder.getStringAttr("host_" + name));
    // A function takes any type, so this cannot fail.
    (void)kernel.insertArgument(passed.size(), value.getType(),
                                attributes.getDictionary(builder.getContext()), value.getLoc());
    passed.push_back(value);
    return kernel.getArgument(passed.size() - 1);
  };
  for (Value value : sunk)
    bringIn(builder, value, inside, isRepeatedInKernels, pass);
  dropMemrefNames(kernel);
  dropDeviceMarks(kernel);
  SymbolTable table(kernel->getParentOp());
  copySymbols(kernel, launch, table);

  llvm::BitVector spent(passed.size());
  for (auto [position, value] : llvm::enumerate(passed))
    if (llvm::is_contained(sunk, value)) {
      kernel.getArgument(position).replaceAllUsesWith(inside.lookup(value));
      spent.set(position);
    }
  (void)kernel.eraseArguments(spent);
  llvm::erase_if(passed, [&](Value value) { return llvm::is_contained(sunk, value); });
  launch.getArgumentsMutable().assign(passed);
  return success();
}

} // namespace

LogicalResult sinkArguments(ModuleOp module) {
  if (failed(placeHostCode(module)))
    return failure();
  for (DispatchOp launch : collect<DispatchOp>(hostOf(module)))
    if (failed(sink(launch)))
      return failure();
  return success();
}

} // namespace texel
