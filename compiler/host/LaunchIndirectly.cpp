// texel-launch-indirectly: see Passes.td.
#include "compiler/frontend/Check.h"
#include "compiler/frontend/Indirect.h"
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/DeviceValues.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/KnownValues.h"
#include "compiler/host/OwnKernel.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// Along each axis, on every device.
constexpr uint32_t kMaxWorkgroups = 65535;

using Triple = std::array<Value, 3>;

/// A launch's grid is a product that stands just before it, so it is marked even if a loop hands on a factor.
SmallVector<DispatchOp> findIndirectLaunches(func::FuncOp host) {
  SmallVector<DispatchOp> launches = collect<DispatchOp>(host);
  llvm::erase_if(launches, [](DispatchOp launch) { return launch.getGrid().empty(); });
  if (launches.empty())
    return {};
  markDeviceOperations(host);
  llvm::erase_if(launches, [](DispatchOp launch) { return llvm::none_of(launch.getGrid(), isDeviceValue); });
  dropDeviceMarks(host);
  return launches;
}

Dim3 fixedExtents(DispatchOp launch) {
  Dim3 fixed{};
  for (auto [value, extent] : llvm::zip(launch.getGrid(), fixed)) {
    KnownValues known(launch->getParentOfType<func::FuncOp>());
    int64_t number = known.of(value).value_or(0);
    extent = known.argumentsUsed().empty() ? number : 0;
  }
  // The stock lowering's ids are the hardware's, so nothing may be folded into z.
  if (choicesOf(launch).lowering != LoweringKind::Texel)
    fixed[2] = 0;
  return fixed;
}

/// The grid points of one workgroup: known if the kernel observes it, and else chosen with its schedule.
Triple spanOf(Emitter &emit, DispatchOp launch, FunctionOpInterface kernel, Value size) {
  Value chosen =
      observesWorkgroup(kernel) ? Value() : SpanOp::create(emit, withLanes(emit.getI32Type(), 3), size);
  Triple span;
  for (auto [axis, points] : llvm::enumerate(span))
    points = chosen ? named(emit.lane(chosen, axis), "span_" + Twine("xyz"[axis]))
                    : emit.i32((*launch.getWorkgroup())[axis]);
  return span;
}

Value ceilingOf(Emitter &emit, Value dividend, Value divisor) {
  return emit.divU(emit.add(dividend, emit.sub(divisor, emit.i32(1))), divisor);
}

/// Past the limit the run fails, and the count is 0.
Value withinLimit(Emitter &emit, Value count, size_t axis) {
  Value fits = named(emit.inRange(count, emit.i32(kMaxWorkgroups + 1)), "fits");
  cf::AssertOp::create(emit, fits,
                       cat("an indirect launch may have ", kMaxWorkgroups, " workgroups along ", "xyz"[axis],
                           "; only x has no limit, where z is 1"));
  return emit.select(fits, count, emit.i32(0));
}

Triple countWorkgroups(Emitter &emit, const IndirectGrid &rule, const Triple &grid, const Triple &span) {
  Triple counts;
  for (auto [axis, count, fixed] : llvm::enumerate(counts, rule.fixed)) {
    count = fixed == 1 ? emit.i32(1)
                       : named(ceilingOf(emit, grid[axis], span[axis]), "workgroups_" + Twine("xyz"[axis]));
    if ((fixed == 0 || fixed > kMaxWorkgroups) && !(axis == 0 && rule.folds()))
      count = withinLimit(emit, count, axis);
  }
  if (rule.folds()) {
    counts[2] = named(ceilingOf(emit, counts[0], emit.i32(kMaxWorkgroups)), "rows");
    counts[0] = named(ceilingOf(emit, counts[0], emit.maxS(counts[2], emit.i32(1))), "row_length");
  }
  return counts;
}

void makeIndirect(DispatchOp launch) {
  FunctionOpInterface kernel = ownKernel(launch);
  IndirectGrid rule{.fixed = fixedExtents(launch)};
  Emitter emit(launch);
  auto size = memref::AllocOp::create(emit, MemRefType::get({IndirectGrid::kWords}, emit.getI32Type()));
  nameMemref(size, cat(kernel.getName(), "_size"));
  Triple grid;
  for (auto [axis, extent, fixed] : llvm::enumerate(grid, rule.fixed))
    extent = fixed != 0 ? emit.i32(fixed)
                        : named(emit.maxS(emit.cast(launch.getGrid()[axis], emit.getI32Type()), emit.i32(0)),
                                "size_" + Twine("xyz"[axis]));
  Triple counts = countWorkgroups(emit, rule, grid, spanOf(emit, launch, kernel, size));
  for (auto [number, word] : llvm::enumerate(llvm::concat<Value>(counts, grid)))
    memref::StoreOp::create(emit, word, size, emit.integer(emit.getIndexType(), number));

  launch.getGridMutable().clear();
  kernel.setArgAttr(passToKernel(launch, kernel, size, "launch_size").getArgNumber(), attr::kLaunchSize,
                    emit.getDenseI32ArrayAttr(llvm::to_vector_of<int32_t>(rule.fixed)));
}

} // namespace

LogicalResult launchIndirectly(ModuleOp module) {
  llvm::for_each(findIndirectLaunches(hostOf(module)), makeIndirect);
  return success();
}

} // namespace texel
