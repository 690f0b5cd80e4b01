// Ids, barriers and subgroup operations.
#include "compiler/dialect/Graphics.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/spirv/Converter.h"

namespace texel {
namespace {

constexpr auto kSubgroup = static_cast<uint32_t>(spv::Scope::Subgroup);

spv::Op reductionOpcode(gpu::AllReduceOperation kind, bool isFloat) {
  using enum gpu::AllReduceOperation;
  using enum spv::Op;
  switch (kind) {
  case ADD:
    return isFloat ? OpGroupNonUniformFAdd : OpGroupNonUniformIAdd;
  case MUL:
    return isFloat ? OpGroupNonUniformFMul : OpGroupNonUniformIMul;
  case MINUI:
    return OpGroupNonUniformUMin;
  case MINSI:
    return OpGroupNonUniformSMin;
  case MAXUI:
    return OpGroupNonUniformUMax;
  case MAXSI:
    return OpGroupNonUniformSMax;
  case AND:
    return OpGroupNonUniformBitwiseAnd;
  case OR:
    return OpGroupNonUniformBitwiseOr;
  case XOR:
    return OpGroupNonUniformBitwiseXor;
  // texel-lower-collectives compares floats as integers.
  case MINNUMF:
  case MINIMUMF:
  case MAXNUMF:
  case MAXIMUMF:
    break;
  }
  return OpNop;
}

void emitBarrier(SpirvWriter &writer, func::FuncOp kernel) {
  using enum spirv::MemorySemantics;
  spirv::MemorySemantics semantics = AcquireRelease | WorkgroupMemory;
  for (BlockArgument argument : kernel.getArguments())
    if (hasAttribute(argument, attr::kCoherent) || hasAttribute(argument, attr::kVolatile))
      semantics = semantics | (isImage(argument.getType()) ? ImageMemory : UniformMemory);
  Attribute workgroup = writer.getAttr<spirv::ScopeAttr>(spirv::Scope::Workgroup);
  writer.op("ControlBarrier", {}, {},
            {{"execution_scope", workgroup},
             {"memory_scope", workgroup},
             {"memory_semantics", writer.getAttr<spirv::MemorySemanticsAttr>(semantics)}});
}

} // namespace

Value Converter::convertReduction(gpu::SubgroupReduceOp reduce, Value value) {
  std::optional<uint32_t> cluster = reduce.getClusterSize();
  requireSubgroups(writer_,
                   cluster ? Capability::GroupNonUniformClustered : Capability::GroupNonUniformArithmetic);
  SmallVector<Word> operands = {
      writer_.word(kSubgroup),
      static_cast<uint32_t>(cluster ? spv::GroupOperation::ClusteredReduce : spv::GroupOperation::Reduce),
      value};
  if (cluster)
    operands.emplace_back(writer_.word(*cluster));
  return writer_.instruction(reductionOpcode(reduce.getOp(), value.getType().isF32()), value.getType(),
                             operands);
}

Converter::Values Converter::convertShuffle(gpu::ShuffleOp shuffle, ValueRange in) {
  requireSubgroups(writer_, Capability::GroupNonUniformShuffle);
  Type i32 = writer_.getI32Type();
  Value own = ids_.ofSubgroup(spirv::BuiltIn::SubgroupLocalInvocationId);
  gpu::ShuffleMode mode = shuffle.getMode();
  Value source = in[1];
  if (mode != gpu::ShuffleMode::IDX)
    source = writer_.op(mode == gpu::ShuffleMode::XOR  ? "BitwiseXor"
                        : mode == gpu::ShuffleMode::UP ? "ISub"
                                                       : "IAdd",
                        i32, {own, in[1]});
  Value width = writer_.op("GL.UMin", i32, {in[2], ids_.ofSubgroup(spirv::BuiltIn::SubgroupSize)});
  Value valid =
      writer_.op("ULessThan", writer_.getI1Type(), {writer_.op("GL.UMax", i32, {source, own}), width});
  Value lane = writer_.op("Select", i32, {valid, source, own});
  return {writer_.instruction(spv::Op::OpGroupNonUniformShuffle, in[0].getType(),
                              {writer_.word(kSubgroup), in[0], lane}),
          valid};
}

std::optional<Converter::Values> Converter::convertGpu(Operation *op, ValueRange in) {
  auto ofSubgroup = [&](spirv::BuiltIn which) { return Values{ids_.ofSubgroup(which)}; };
  auto across = [&](Capability capability, spv::Op opcode, SmallVector<Word> operands) {
    requireSubgroups(writer_, capability);
    operands.insert(operands.begin(), writer_.word(kSubgroup));
    return Values{writer_.instruction(opcode, op->getResult(0).getType(), operands)};
  };
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case([&](SubgroupScanOp scan) {
        auto form =
            scan.getExclusive() ? spv::GroupOperation::ExclusiveScan : spv::GroupOperation::InclusiveScan;
        return across(Capability::GroupNonUniformArithmetic,
                      reductionOpcode(kindOf(scan), scan.getType().isF32()),
                      {static_cast<uint32_t>(form), in[0]});
      })
      .Case([&](SubgroupBallotOp) {
        return across(Capability::GroupNonUniformBallot, spv::Op::OpGroupNonUniformBallot, {in[0]});
      })
      .Case([&](SubgroupVoteOp vote) {
        return across(Capability::GroupNonUniformVote,
                      kindOf(vote) == Vote::All   ? spv::Op::OpGroupNonUniformAll
                      : kindOf(vote) == Vote::Any ? spv::Op::OpGroupNonUniformAny
                                                  : spv::Op::OpGroupNonUniformAllEqual,
                      {in[0]});
      })
      .Case([&](SubgroupElectOp) {
        return across(Capability::GroupNonUniform, spv::Op::OpGroupNonUniformElect, {});
      })
      .Case([&](QuadSwapOp swap) {
        return across(Capability::GroupNonUniformQuad, spv::Op::OpGroupNonUniformQuadSwap,
                      {in[0], writer_.word(distanceOf(swap) - 1)});
      })
      .Case([&](gpu::GlobalIdOp id) { return Values{ids_.global(id.getDimension())}; })
      .Case([&](gpu::ThreadIdOp id) { return Values{ids_.thread(id.getDimension())}; })
      .Case([&](gpu::BlockIdOp id) { return Values{ids_.block(id.getDimension())}; })
      .Case([&](gpu::GridDimOp count) { return Values{ids_.blockCount(count.getDimension())}; })
      .Case([&](gpu::LaneIdOp) { return ofSubgroup(spirv::BuiltIn::SubgroupLocalInvocationId); })
      .Case([&](gpu::SubgroupIdOp) { return ofSubgroup(spirv::BuiltIn::SubgroupId); })
      .Case([&](gpu::SubgroupSizeOp) { return ofSubgroup(spirv::BuiltIn::SubgroupSize); })
      .Case([&](gpu::NumSubgroupsOp) { return ofSubgroup(spirv::BuiltIn::NumSubgroups); })
      .Case([&](gpu::BarrierOp) {
        emitBarrier(writer_, kernel_);
        return Values();
      })
      .Case([&](gpu::SubgroupReduceOp reduce) { return Values{convertReduction(reduce, in[0])}; })
      .Case([&](gpu::ShuffleOp shuffle) { return convertShuffle(shuffle, in); })
      .Case([&](gpu::SubgroupBroadcastOp) {
        // OpGroupNonUniformBroadcast takes only a constant lane before SPIR-V 1.5.
        bool first = in.size() == 1;
        requireSubgroups(writer_,
                         first ? Capability::GroupNonUniformBallot : Capability::GroupNonUniformShuffle);
        SmallVector<Word> operands = {writer_.word(kSubgroup)};
        llvm::append_range(operands, in);
        return Values{writer_.instruction(first ? spv::Op::OpGroupNonUniformBroadcastFirst
                                                : spv::Op::OpGroupNonUniformShuffle,
                                          in[0].getType(), operands)};
      })
      .Default(std::nullopt);
}

} // namespace texel
