#include "compiler/driver/Host.h"

#include "compiler/driver/HostRewrites.h"
#include "compiler/driver/HostScalars.h"
#include "compiler/driver/Outline.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/source/Inline.h"

namespace texel {
namespace {

class HostTranslator {
public:
  HostTranslator(func::FuncOp entry, const DenseMap<Value, std::string> &names, Program &program,
                 std::vector<KernelJob> &jobs)
      : entry_(entry), names_(names), program_(program), jobs_(jobs) {}

  LogicalResult run() {
    for (auto [value, argument] : llvm::zip(entry_.getArguments(), program_.signature.arguments))
      formats_[define(value)] = argument.format;
    prepare(entry_.front());
    return translate(entry_.front(), program_.host);
  }

private:
  /// Replaces what must run on the device by calls, and works out the grids that launches give.
  void prepare(Block &block) {
    for (Operation *next = &block.front(); next != block.getTerminator();) {
      if (llvm::none_of(next->getOperands(), [&](Value value) { return deviceValues_.contains(value); }))
        next = rewriteForHost(next);
      Operation *op = groupWithUsers(next, deviceValues_);
      bool grouped = op != next;
      next = op->getNextNode();
      Emitter emit(op);
      if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
        grids_[launch] = {emit.mul(launch.getGridSizeX(), launch.getBlockSizeX()),
                          emit.mul(launch.getGridSizeY(), launch.getBlockSizeY()),
                          emit.mul(launch.getGridSizeZ(), launch.getBlockSizeZ())};
      } else if (grouped || needsOutlining(op)) {
        emit.setInsertionPoint(next);
        Outlined pass = outline(op, deviceValues_, cat(entry_.getName(), "_line", locate(op->getLoc()).line),
                                [&](Value value) { return nameOfValue(value); });
        grids_[func::CallOp::create(emit, pass.kernel, pass.operands)] = pass.grid;
      } else {
        for (Region &region : op->getRegions())
          for (Block &inner : region)
            prepare(inner);
      }
    }
  }

  std::string nameOfValue(Value value) const {
    auto argument = dyn_cast<BlockArgument>(value);
    if (argument && argument.getOwner()->getParentOp() == entry_)
      return program_.signature.arguments[argument.getArgNumber()].name;
    return isa<MemRefType>(value.getType()) ? names_.lookup(value) : "";
  }

  Register define(Value value) { return registers_[value] = program_.registerCount++; }

  LogicalResult read(Operation *user, ValueRange values, std::vector<Register> &into) const {
    for (Value value : values) {
      auto found = registers_.find(value);
      if (found == registers_.end())
        return user->emitError(
            "this needs a view, a table or a loaded value, which host code cannot have; pass whole "
            "memrefs and scalars, and do this inside a kernel");
      into.push_back(found->second);
    }
    return success();
  }

  LogicalResult translate(Block &block, HostRegion &region) {
    for (Operation &op : block.without_terminator()) {
      if (isa<memref::DeallocOp>(op) || (op.getNumResults() == 1 && deviceValues_.contains(op.getResult(0))))
        continue;
      if (isa<memref::CastOp, memref::MemorySpaceCastOp>(op)) {
        registers_[op.getResult(0)] = registers_.lookup(op.getOperand(0));
        continue;
      }
      HostOp step;
      if (failed(translate(&op, step)))
        return failure();
      step.location = locate(op.getLoc());
      region.ops.push_back(std::move(step));
    }
    return read(&block.back(), block.back().getOperands(), region.yields);
  }

  LogicalResult translate(Operation *op, HostOp &step) {
    if (FunctionOpInterface kernel = calleeOf(op, symbols_))
      return translateLaunch(op, kernel, step);
    if (isa<scf::ForOp, scf::IfOp>(op))
      return translateControl(op, step);
    SmallVector<Value> operands = op->getOperands();
    if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      FailureOr<Argument> memory = describeMemref(op->getLoc(), cast<MemRefType>(op->getResult(0).getType()));
      if (failed(memory))
        return failure();
      std::string name = nameOfValue(op->getResult(0));
      memory->name = name.empty() ? cat("line", memory->location.line) : name;
      memory->written = true;
      step = {.opcode = HostOpcode::Alloc, .index = static_cast<uint32_t>(program_.intermediates.size())};
      formats_[program_.registerCount] = program_.intermediates.emplace_back(*memory).format;
    } else if (auto dim = dyn_cast<memref::DimOp>(op); dim && dim.getConstantIndex()) {
      if (*dim.getConstantIndex() < 0 ||
          *dim.getConstantIndex() >= cast<MemRefType>(dim.getSource().getType()).getRank())
        return op->emitError("the memref has no such dimension");
      step = {.opcode = HostOpcode::Dim,
              .type = {ScalarKind::Index},
              .index = static_cast<uint32_t>(*dim.getConstantIndex())};
      operands.pop_back();
    } else if (isa<memref::CopyOp>(op)) {
      step.opcode = HostOpcode::Copy;
    } else if (std::optional<ScalarStep> scalar = scalarStepOf(op)) {
      step = scalar->op;
      operands = scalar->operands;
    } else {
      return op->emitError() << "'" << op->getName()
                             << "' cannot run in host code; move it into a kernel or a parallel loop";
    }
    if (failed(read(op, operands, step.operands)))
      return failure();
    for (Value result : op->getResults())
      step.results.push_back(define(result));
    auto agrees = [&](Register side) { return unify(op, op->getResultTypes(), side, step.results); };
    return success(step.opcode != HostOpcode::Select ||
                   (agrees(step.operands[1]) && agrees(step.operands[2])));
  }

  /// Kernels are compiled for one format, so all the images that a value can stand for must agree on it.
  bool unify(Operation *op, TypeRange types, ArrayRef<Register> from, ArrayRef<Register> to) {
    for (auto [type, source, target] : llvm::zip(types, from, to)) {
      Format format = formats_.lookup(source);
      if (isImage(type) && formats_.try_emplace(target, format).first->second != format) {
        op->emitError() << "this stands for images of both " << nameOf(format) << " and "
                        << nameOf(formats_[target]) << "; give them one format";
        return false;
      }
    }
    return true;
  }

  LogicalResult translateControl(Operation *op, HostOp &step) {
    bool isLoop = isa<scf::ForOp>(op);
    step.opcode = isLoop ? HostOpcode::For : HostOpcode::If;
    if (failed(read(op, op->getOperands(), step.operands)))
      return failure();
    for (Value result : op->getResults())
      step.results.push_back(define(result));
    TypeRange types = op->getResultTypes();
    for (Region &source : op->getRegions()) {
      HostRegion &region = step.regions.emplace_back();
      if (source.empty())
        continue;
      for (Value argument : source.getArguments())
        region.arguments.push_back(define(argument));
      ArrayRef<Register> first = ArrayRef(step.operands).take_back(types.size());
      if (isLoop && !(unify(op, types, first, ArrayRef(region.arguments).drop_front()) &&
                      unify(op, types, first, step.results)))
        return failure();
      if (failed(translate(source.front(), region)) || !unify(op, types, region.yields, step.results))
        return failure();
    }
    return success();
  }

  LogicalResult translateLaunch(Operation *op, FunctionOpInterface kernel, HostOp &step) {
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    ValueRange operands = launch ? launch.getKernelOperands() : op->getOperands();
    step.opcode = HostOpcode::Launch;
    if (op->getNumResults() != 0)
      return op->emitError("a kernel returns nothing to host code; store its result to a memref");
    if (failed(read(op, operands, step.operands)))
      return failure();

    KernelJob job{kernel, {}, grids_.contains(op), {}, {}};
    for (auto [position, value, source] : llvm::enumerate(operands, step.operands)) {
      if (!isa<MemRefType>(value.getType()))
        continue;
      if (llvm::count(step.operands, source) > 1 && accessOf(kernel.getArgument(position)).written())
        return op->emitError("this passes one memref twice to a kernel that writes it; write to an "
                             "intermediate, or pass it once");
      if (isImage(value.getType()))
        job.formats[positionKey(position)] = formats_.lookup(source);
    }
    if (launch) {
      auto size = getConstantIntValues(getAsOpFoldResult(
          ValueRange{launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()}));
      if (!size || llvm::any_of(*size, [](int64_t extent) { return extent < 1 || extent > UINT16_MAX; }))
        return op->emitError(
            "a workgroup's size is compiled into its kernel; give 'threads' positive constants");
      job.workgroup = {static_cast<uint32_t>((*size)[0]), static_cast<uint32_t>((*size)[1]),
                       static_cast<uint32_t>((*size)[2])};
    }
    auto same = [&](const KernelJob &other) {
      return other.function == kernel && other.formats == job.formats && other.workgroup == job.workgroup;
    };
    step.index = llvm::find_if(jobs_, same) - jobs_.begin();
    if (step.index == jobs_.size())
      jobs_.emplace_back(job).sources.resize(operands.size());
    for (auto [sources, source] : llvm::zip(jobs_[step.index].sources, step.operands))
      sources.insert(source < entry_.getNumArguments() ? std::optional(source) : std::nullopt);
    return read(op, grids_.lookup(op), step.operands);
  }

  func::FuncOp entry_;
  const DenseMap<Value, std::string> &names_;
  Program &program_;
  std::vector<KernelJob> &jobs_;
  SymbolTableCollection symbols_;
  DeviceValues deviceValues_;
  DenseMap<Value, Register> registers_;
  DenseMap<Register, Format> formats_;
  DenseMap<Operation *, SmallVector<Value, 3>> grids_;
};

/// In a whole-image loop, a function that only loads and stores is a helper of that loop.
bool isLaunch(func::CallOp call, func::FuncOp callee) {
  if (!isKernelFunction(callee))
    return false;
  for (Operation *outer = call->getParentOp(); outer; outer = outer->getParentOp())
    if (isWholeImageLoop(outer))
      return needsInvocations(callee);
  return true;
}

LogicalResult checkLaunches(func::FuncOp entry) {
  for (Operation *op : collect<Operation *>(entry))
    if (isa<func::CallOp, gpu::LaunchFuncOp>(op) && op->getParentOfType<scf::ParallelOp>())
      return op->emitError("a parallel loop runs on the device, and only host code can launch a kernel; "
                           "call it from an scf.for");
  return success();
}

} // namespace

LogicalResult lowerHost(func::FuncOp entry, const DenseMap<Value, std::string> &names, Program &program,
                        std::vector<KernelJob> &jobs) {
  // Lowering loops needs the formats that --format may have changed.
  for (auto [position, argument] : llvm::enumerate(program.signature.arguments))
    if (argument.kind == ArgumentKind::Image)
      entry.setArgAttr(position, attr::kImage,
                       ImageAttr::get(entry.getContext(), ImageMode::Auto, argument.format, std::nullopt,
                                      argument.imageKind, std::nullopt));
  if (failed(inlineCalls(entry,
                         [](func::CallOp call, func::FuncOp callee) { return !isLaunch(call, callee); })) ||
      failed(lowerToParallelLoops(entry)) || failed(checkLaunches(entry)))
    return failure();
  return HostTranslator(entry, names, program, jobs).run();
}

} // namespace texel
