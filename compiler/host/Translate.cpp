// The host function, as the serialisable Program.
#include "compiler/frontend/Indirect.h"
#include "compiler/frontend/Parse.h"
#include "compiler/host/ChoiceNames.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Intermediates.h"
#include "compiler/host/Pipeline.h"
#include "compiler/host/Scalars.h"
#include "compiler/host/reductions/Reordered.h"
#include "compiler/passes/ExtractKernel.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

class HostTranslator {
public:
  explicit HostTranslator(Program &program) : program_(program) {}

  LogicalResult run(ModuleOp module, func::FuncOp host) {
    for (ModuleOp kernel : module.getOps<ModuleOp>())
      kernels_.try_emplace(kernel.getSymNameAttr(), kernels_.size());
    define(host.getArguments());
    return translate(host.front(), program_.host);
  }

private:
  std::vector<Register> define(ValueRange values) {
    std::vector<Register> registers;
    for (Value value : values)
      registers.push_back(registers_[value] = program_.registerCount++);
    return registers;
  }

  std::vector<Register> read(ValueRange values) const {
    std::vector<Register> registers;
    for (Value value : values)
      registers.push_back(registers_.at(value));
    return registers;
  }

  /// Of the launches that use the buffer, the one whose size it holds.
  uint32_t kernelOf(SpanOp span) const {
    for (Operation *user : span.getSize().getUsers())
      if (auto launch = dyn_cast<DispatchOp>(user)) {
        auto kernel = SymbolTable::lookupNearestSymbolFrom<ModuleOp>(launch, launch.getKernel());
        if (indirectGridOf(kernelIn(kernel)))
          return kernels_.at(kernel.getSymNameAttr());
      }
    throw Error(locate(span.getLoc()), "internal error: no launch takes its size from this buffer");
  }

  LogicalResult translate(Block &block, HostRegion &region) {
    for (Operation &op : block.without_terminator()) {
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
    region.yields = read(block.back().getOperands());
    return success();
  }

  LogicalResult translate(Operation *op, HostOp &step) {
    SmallVector<Value> operands = op->getOperands();
    if (auto launch = dyn_cast<DispatchOp>(op)) {
      step = {.opcode = HostOpcode::Launch, .index = kernels_.at(launch.getKernel().getRootReference())};
    } else if (isa<scf::ForOp, scf::IfOp>(op)) {
      step.opcode = isa<scf::ForOp>(op) ? HostOpcode::For : HostOpcode::If;
    } else if (auto memory = stateOf<MemoryAttr>(op)) {
      step = {.opcode = HostOpcode::Alloc, .index = static_cast<uint32_t>(program_.intermediates.size())};
      program_.intermediates.push_back(memory.getValue());
      if (mayAddStages(choicesOf(op)) && !runOf(op).kept.contains(memory.getValue().name) &&
          llvm::none_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>))
        program_.unseen.insert(step.index);
    } else if (auto dim = dyn_cast<memref::DimOp>(op); dim && dim.getConstantIndex()) {
      if (*dim.getConstantIndex() < 0 ||
          *dim.getConstantIndex() >= cast<MemRefType>(dim.getSource().getType()).getRank())
        return op->emitError("the memref has no such dimension");
      step = {.opcode = HostOpcode::Dim,
              .type = {ScalarKind::Index},
              .index = static_cast<uint32_t>(*dim.getConstantIndex())};
      operands.pop_back();
    } else if (isa<LevelOp, LevelsOp>(op)) {
      step = {.opcode = isa<LevelOp>(op) ? HostOpcode::Level : HostOpcode::Levels,
              .type = {ScalarKind::Index}};
    } else if (auto span = dyn_cast<SpanOp>(op)) {
      step = {.opcode = HostOpcode::Span, .type = *elementTypeOf(span.getType()), .index = kernelOf(span)};
      operands.clear();
    } else if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      step = {.opcode = HostOpcode::Require, .message = assertion.getMsg().str()};
    } else if (isa<memref::CopyOp>(op)) {
      step.opcode = HostOpcode::Copy;
    } else if (std::optional<ScalarStep> scalar = scalarStepOf(op)) {
      step = scalar->op;
      operands = scalar->operands;
    } else {
      return op->emitError() << "'" << op->getName()
                             << "' cannot run in host code; move it into a kernel or a parallel loop";
    }
    step.operands = read(operands);
    step.results = define(op->getResults());
    for (Region &source : op->getRegions()) {
      HostRegion &region = step.regions.emplace_back();
      if (source.empty())
        continue;
      region.arguments = define(source.getArguments());
      if (failed(translate(source.front(), region)))
        return failure();
    }
    return success();
  }

  Program &program_;
  DenseMap<StringAttr, uint32_t> kernels_;
  DenseMap<Value, Register> registers_;
};

void recordSpecialized(const Choices &choices, const RunFacts &run, Program &program) {
  for (auto [position, argument] : llvm::enumerate(program.signature.arguments)) {
    if (!isSpecialized(choices, program.signature, position))
      continue;
    ArgumentFacts facts = position < run.arguments.size() ? run.arguments[position] : ArgumentFacts{};
    Shape shape = facts.shape.value_or(argument.shape);
    Array extents = zeroArray({ScalarKind::Integer, 64}, {std::ssize(shape)});
    for (auto [dimension, extent] : llvm::enumerate(shape))
      setLaneBits(extents, dimension, extent);
    program.specialized[position] = argument.kind != ArgumentKind::Parameter
                                        ? extents
                                        : facts.value.value_or(argument.defaultValue.value_or(Array{}));
  }
}

} // namespace

FailureOr<Program> translateToProgram(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  Program program{.signature = signatureOfHost(host)};
  if (failed(HostTranslator(program).run(module, host)))
    return failure();
  if (auto dropped = host->getAttrOfType<ArrayAttr>(attr::kFusedAway))
    for (MemoryAttr memory : dropped.getAsRange<MemoryAttr>())
      program.fusedAway.push_back(memory.getValue());
  program.reorders = host->hasAttr(attr::kReorders);
  recordSpecialized(choicesOf(module), runOf(module), program);
  return program;
}

} // namespace texel
