// texel-pass-levels: see Passes.td.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/OwnKernel.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/source/Inline.h"

namespace texel {
namespace {

/// Whether the host can work it out from the kernel's arguments, whatever they are.
bool hostCanRepeat(Value value, FunctionOpInterface kernel, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 8;
  Operation *op = value.getDefiningOp();
  if (!op)
    return value.getParentBlock() == &kernel.front() &&
           cast<BlockArgument>(value).getArgNumber() < kernel.getArgumentTypes().size();
  return depth < kMaxDepth &&
         isa<memref::CastOp, memref::MemorySpaceCastOp, LevelsOp, arith::ConstantOp, arith::AddIOp,
             arith::SubIOp, arith::MulIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp,
             arith::IndexCastOp, arith::IndexCastUIOp>(op) &&
         llvm::all_of(
             op->getOperands(), [&](Value operand) { return hostCanRepeat(operand, kernel, depth + 1); });
}

/// In a kernel, a level that the image lacks has no texels.
Value levelOrEmpty(Emitter &emit, Value image, Value number) {
  auto type = cast<MemRefType>(image.getType());
  auto branch = scf::IfOp::create(emit, type, emit.inRange(number, LevelsOp::create(emit, image)), true);
  OpBuilder::InsertionGuard restore(emit);
  emit.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(emit, LevelOp::create(emit, type, image, number).getResult());
  emit.setInsertionPointToStart(branch.elseBlock());
  MemRefType stored = MemRefType::Builder(type).setMemorySpace(
      ImageAttr::get(type.getContext(), ImageMode::Auto, storedFormatOf(image), std::nullopt,
                     viewOf(type).getKind(), std::nullopt));
  auto empty = memref::AllocOp::create(
      emit, stored, SmallVector<Value>(type.getNumDynamicDims(), emit.integer(emit.getIndexType(), 0)));
  nameMemref(empty, "missing_level");
  scf::YieldOp::create(emit, memref::MemorySpaceCastOp::create(emit, type, empty).getResult());
  return branch.getResult(0);
}

/// Writing a level of an argument counts as writing that argument, which may be what gives the grid.
LogicalResult keepGrid(FunctionOpInterface kernel) {
  FailureOr<Signature> signature = signatureOf(kernel);
  if (succeeded(signature) && signature->grid.argument)
    kernel->setAttr("texel.grid", StringAttr::get(kernel.getContext(),
                                                  signature->arguments[*signature->grid.argument].name));
  return signature;
}

LogicalResult passLevelsTo(DispatchOp launch) {
  FunctionOpInterface kernel = ownKernel(launch);
  auto function = dyn_cast<func::FuncOp>(*kernel);
  if (failed(keepGrid(kernel)) ||
      (function && failed(inlineCalls(function, [](func::CallOp, func::FuncOp) { return true; }))))
    return failure();
  IRMapping onHost;
  onHost.map(kernel.getArguments().take_front(launch.getArguments().size()), launch.getArguments());
  DenseMap<std::tuple<Value, Type, void *>, Value> passed;
  for (LevelOp level : collect<LevelOp>(kernel)) {
    // texel-describe refuses what stays.
    if (!llvm::all_of(level->getOperands(), [&](Value operand) { return hostCanRepeat(operand, kernel); }))
      continue;
    auto image = cast<BlockArgument>(withoutCasts(level.getImage()));
    Value &argument = passed[{image, level.getType(), getAsOpFoldResult(level.getLevel()).getOpaqueValue()}];
    if (!argument) {
      Emitter emit(launch);
      emit.setLoc(unlabelled(level.getLoc()));
      for (Value operand : level->getOperands())
        bringIn(emit, operand, onHost, [](Operation *) { return true; }, [](Value value) { return value; });
      argument =
          passToKernel(launch, kernel,
                       levelOrEmpty(emit, onHost.lookup(level.getImage()), onHost.lookup(level.getLevel())),
                       nameOr(level, cat(argumentName(kernel, image.getArgNumber()), "_level")));
    }
    level.replaceAllUsesWith(argument);
    level.erase();
  }
  return success();
}

} // namespace

LogicalResult passLevels(ModuleOp module) {
  SmallVector<DispatchOp> launches = collect<DispatchOp>(hostOf(module));
  SymbolTableCollection symbols;
  DenseMap<Attribute, bool> takesLevels;
  llvm::erase_if(launches, [&](DispatchOp launch) {
    auto [known, isNew] = takesLevels.try_emplace(launch.getKernel());
    if (isNew)
      known->second = reachesOperation(calleeOf(launch, symbols), llvm::IsaPred<LevelOp>);
    return !known->second;
  });
  return success(llvm::all_of(launches, [](DispatchOp launch) { return succeeded(passLevelsTo(launch)); }));
}

} // namespace texel
