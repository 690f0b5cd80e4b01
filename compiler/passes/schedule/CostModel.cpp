#include "compiler/passes/schedule/CostModel.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/schedule/GatherAtomics.h"

namespace texel {
namespace {

/// What one grid point does, with constant loops counted out.
struct Work {
  uint64_t operations = 0;
  uint64_t loads = 0;
  uint64_t floatOperations = 0;
  uint64_t transcendentals = 0;
  bool irregular = false;
  bool hasAtomics = false;
};

void count(Region &region, uint64_t times, Work &work) {
  for (Operation &op : region.getOps()) {
    uint64_t trips = 1;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      trips = tripCount(loop).value_or(kMaxUnrolledTrips + 1);
    work.irregular |= trips > kMaxUnrolledTrips || isa<scf::WhileOp, memref::AllocaOp>(op);
    work.hasAtomics |= isAtomic(&op);
    work.operations += times;
    if (isa<math::ExpOp, math::Exp2Op, math::LogOp, math::Log2Op, math::PowFOp, math::SinOp, math::CosOp>(op))
      work.transcendentals += times;
    if (op.getNumOperands() != 0 && op.getNumResults() == 1 &&
        isa<FloatType>(getElementTypeOrSelf(op.getResult(0))) && isMemoryEffectFree(&op) &&
        !isa<vector::VectorDialect>(op.getDialect()))
      work.floatOperations += times;
    if (isa<LoadOp, ImageInstructionOp>(op) && asArgument(op.getOperand(0)))
      work.loads += times;
    for (Region &inner : op.getRegions())
      count(inner, std::min(times * std::min(trips, kUnrollBudget), kUnrollBudget), work);
  }
}

Work workOf(func::FuncOp kernel) {
  Work work;
  count(kernel.getBody(), 1, work);
  return work;
}

bool tunesForGpu(const Lowering &lowering) {
  // A fused kernel was planned for one, whatever the target says.
  Processor processor = lowering.target.processor;
  return (processor == Processor::Gpu || (processor == Processor::Unknown && lowering.run.block)) &&
         lowering.choices.opt == OptLevel::Speed;
}

bool decide(Switch choice, bool byDefault) {
  return choice == Switch::Auto ? byDefault : choice == Switch::On;
}

bool hasRows(func::FuncOp kernel) {
  if (std::optional<int64_t> rows = constantGridExtent(kernel, 1))
    return *rows > 1;
  return llvm::any_of(collect<gpu::GlobalIdOp>(kernel),
                      [](gpu::GlobalIdOp id) { return id.getDimension() == gpu::Dimension::y; });
}

/// Whether an index of the source moves with the invocation's x, one for one.
bool followsX(Value index, unsigned depth = 0) {
  Operation *op = depth < 16 ? index.getDefiningOp() : nullptr;
  if (auto id = dyn_cast_if_present<gpu::GlobalIdOp>(op))
    return id.getDimension() == gpu::Dimension::x;
  // A workgroup that goes through a tile, row by row.
  if (scf::ForOp loop =
          isa_and_present<arith::RemUIOp>(op) ? scf::getForInductionVarOwner(op->getOperand(0)) : nullptr) {
    auto first = loop.getLowerBound().getDefiningOp<gpu::ThreadIdOp>();
    return first && first.getDimension() == gpu::Dimension::x;
  }
  if (op && op->hasAttr(attr::kFollowsX))
    return true;
  if (auto lane = dyn_cast_if_present<vector::ExtractOp>(op); lane && !lane.hasDynamicPosition()) {
    auto parts = lane.getSource().getDefiningOp<vector::FromElementsOp>();
    return parts && lane.getStaticPosition().size() == 1 && lane.getStaticPosition()[0] >= 0 &&
           followsX(parts.getElements()[lane.getStaticPosition()[0]], depth + 1);
  }
  if (isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op))
    return followsX(op->getOperand(0), depth + 1);
  if (!op || !llvm::is_contained({"addi", "subi", "add", "sub", "index_cast"}, op->getName().stripDialect()))
    return false;
  return llvm::any_of(op->getOperands(), [&](Value operand) { return followsX(operand, depth + 1); });
}

/// Where a kernel hardly computes, an image's stores set the pace, and packing texels itself costs it
/// nothing.
bool onlyMovesTo(BlockArgument image) {
  constexpr uint64_t kFewOperations = 2;
  Work work = workOf(kernelOf(image));
  return !accessOf(image).read && !work.irregular && work.floatOperations <= kFewOperations &&
         infoOf(*imageOf(image).getFormat()).numeric == Numeric::Unorm;
}

/// What a kernel's memory is like, once modes are chosen.
struct Traffic {
  uint32_t widestElement = 0;
  /// Whether all of it is buffers of words with rows of whole 16 bytes, which texel-widen can serve.
  bool widens = true;
};

Traffic trafficOf(func::FuncOp kernel, const Lowering &lowering) {
  Traffic traffic;
  for (BlockArgument argument : kernel.getArguments()) {
    auto type = dyn_cast<MemRefType>(argument.getType());
    if (!type || type.getRank() < 2 || argument.use_empty())
      continue;
    ImageAttr image = imageOf(argument);
    const FormatInfo *format = image ? &infoOf(*image.getFormat()) : nullptr;
    traffic.widestElement = std::max<uint32_t>(
        traffic.widestElement, format && !format->compressed ? format->bytes : bufferedBytes(argument));
    std::optional<Shape> shape = lowering.knownShape(argument);
    traffic.widens &= bufferedBytes(argument) == 4 && shape && shape->back() % 4 == 0;
  }
  return traffic;
}

bool mayBeLarge(const std::optional<Shape> &shape) { return !shape || isLarge(elementCount(*shape)); }

/// The more points a workgroup has, the fewer atomics it passes on from its table.
Dim3 blockForTables(func::FuncOp kernel, const Work &work, const Lowering &lowering) {
  constexpr int64_t kInvocations = 1 << 17;
  int64_t largest = 0;
  for (BlockArgument argument : kernel.getArguments())
    if (isa<MemRefType>(argument.getType()))
      largest =
          std::max(largest, elementCount(lowering.knownShape(argument).value_or(Shape{8, kInvocations})));
  // Each atomic on a float is a loop.
  bool loops = llvm::any_of(collect<memref::AtomicRMWOp>(kernel),
                            [](memref::AtomicRMWOp atomic) { return isa<FloatType>(atomic.getType()); });
  auto points = static_cast<uint32_t>(llvm::bit_floor(std::clamp<uint64_t>(
      std::min<uint64_t>(largest / kInvocations, kUnrollBudget / work.operations), 1, loops ? 32 : 64)));
  if (!hasRows(kernel))
    return {std::min(points, 32U), 1, 1};
  return points >= 4 && trafficOf(kernel, lowering).widens ? Dim3{4, points / 4, 1}
                                                           : Dim3{1, std::min(points, 32U), 1};
}

} // namespace

bool isAccessedByRows(Value image) {
  return llvm::all_of(image.getUsers(), [](Operation *user) {
    if (keepsIndices(user))
      return isAccessedByRows(user->getResult(0));
    return isa<memref::DimOp>(user) ||
           (isa<memref::LoadOp, memref::StoreOp>(user) && followsX(user->getOperands().back()));
  });
}

uint32_t bufferedBytes(BlockArgument memref) {
  if (ImageAttr image = imageOf(memref))
    return image.getMode() == ImageMode::Buffer ? infoOf(*image.getFormat()).bytes : 0;
  return elementTypeOf(getElementTypeOrSelf(memref))->bytes();
}

ImageMode preferredMode(BlockArgument image, const Lowering &lowering) {
  // Texels of 32-bit channels need no decoding. Passes of a pipeline that disagree would have to copy.
  size_t position = image.getArgNumber();
  bool othersAgree = !lowering.run.inPipeline || (position < lowering.run.arguments.size() &&
                                                  lowering.run.arguments[position].suitsBuffer);
  const FormatInfo &format = infoOf(*imageOf(image).getFormat());
  if (!tunesForGpu(lowering) || format.depth || !othersAgree || !mayBeLarge(lowering.knownShape(image)))
    return ImageMode::Auto;
  bool isFaster =
      format.bits[0] == 32 || (format.bytes == 4 && !lowering.run.inPipeline && onlyMovesTo(image));
  return isFaster && isAccessedByRows(image) ? ImageMode::Buffer : ImageMode::Auto;
}

Dim3 preferredBlock(func::FuncOp kernel, const Lowering &lowering) {
  if (lowering.run.block && tunesForGpu(lowering))
    return *lowering.run.block;
  Work work = workOf(kernel);
  std::optional<uint32_t> grid = Launch::of(kernel).grid.argument;
  if (tunesForGpu(lowering) && !work.irregular && hasTableOfAtomics(kernel, lowering))
    return blockForTables(kernel, work, lowering);
  if (!tunesForGpu(lowering) || !hasRows(kernel) || work.irregular || work.hasAtomics ||
      work.operations > kUnrollBudget ||
      (grid && !mayBeLarge(lowering.knownShape(kernel.getArgument(*grid)))))
    return {1, 1, 1};
  Traffic traffic = trafficOf(kernel, lowering);
  bool stencil = work.loads > 2;
  // Where arithmetic and not loads sets the pace, a larger block only takes more registers.
  bool heavy = 2 * work.transcendentals >= work.loads;
  // Taller blocks share more, but leave too few invocations for any but the largest images.
  std::optional<Shape> shape = grid ? lowering.knownShape(kernel.getArgument(*grid)) : std::nullopt;
  bool tall = stencil && !heavy && work.loads <= 9 && shape && isLarge(elementCount(*shape) / 16.0);
  if (traffic.widestElement > 8)
    return {1, !stencil ? 1U : work.loads >= 49 ? 8U : 4U, 1};
  if (traffic.widens)
    return {4, !stencil ? 1U : tall && work.floatOperations >= 3 * work.loads ? 8U : 4U, 1};
  return {1, tall && traffic.widestElement <= 4 ? 16U : stencil && !heavy ? 8U : 4U, 1};
}

Dim3 preferredWorkgroup(func::FuncOp kernel, const Lowering &lowering) {
  if (Launch::of(kernel).grid.size == Dim3{1, 1, 1})
    return {1, 1, 1};
  if (tunesForGpu(lowering) && lowering.target.limits.workgroupInvocations >= 512 &&
      hasTableOfAtomics(kernel, lowering))
    return hasRows(kernel) ? Dim3{32, 16, 1} : Dim3{512, 1, 1};
  if (!hasRows(kernel))
    return {128, 1, 1};
  return lowering.target.processor == Processor::Gpu || tunesForGpu(lowering) ? Dim3{32, 4, 1}
                                                                              : Dim3{16, 8, 1};
}

bool replacesWorkgroup(func::FuncOp kernel, const Launch &launch, const Lowering &lowering) {
  return launch.localSize && tunesForGpu(lowering) && hasRows(kernel) &&
         (launch.points() > 1 || llvm::any_of(kernel.getArguments(), [](BlockArgument argument) {
            return imageOf(argument) && bufferedBytes(argument) != 0;
          }));
}

bool wantsUnrolling(func::FuncOp kernel, const Lowering &lowering) {
  const Choices &choices = lowering.choices;
  return Launch::of(kernel).points() > 1 || choices.gather == Switch::On ||
         (choices.opt == OptLevel::Speed && (tunesForGpu(lowering) || !choices.specialize.empty()));
}

bool wantsHoisting(const Lowering &lowering) {
  return decide(lowering.choices.hoist, tunesForGpu(lowering) || lowering.choices.gather == Switch::On);
}

bool wantsStaging(const Lowering &lowering) { return decide(lowering.choices.stage, false); }

bool wantsGathers(const Lowering &lowering) { return decide(lowering.choices.gather, false); }

} // namespace texel
