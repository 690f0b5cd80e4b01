// scf, assertions, and the gpu dialect.
#include "compiler/reference/translator/Translator.h"

namespace texel::reference {
namespace {

std::optional<Builtin> builtinOf(Operation *op) {
  static const std::map<StringRef, Builtin> kBuiltins = {
      {"gpu.global_id", Builtin::GlobalId},         {"gpu.thread_id", Builtin::ThreadId},
      {"gpu.block_id", Builtin::BlockId},           {"gpu.block_dim", Builtin::BlockDim},
      {"gpu.grid_dim", Builtin::GridDim},           {"gpu.lane_id", Builtin::LaneId},
      {"gpu.subgroup_id", Builtin::SubgroupId},     {"gpu.subgroup_size", Builtin::SubgroupSize},
      {"gpu.num_subgroups", Builtin::SubgroupCount}};
  auto found = kBuiltins.find(op->getName().getStringRef());
  return found == kBuiltins.end() ? std::nullopt : std::optional(found->second);
}

Instruction readBuiltin(Builtin builtin, uint32_t axis = 0) {
  return {.opcode = Opcode::Builtin, .rule = {.mode = static_cast<uint8_t>(builtin)}, .number = axis};
}

ShuffleMode modeOf(gpu::ShuffleMode mode) {
  return mode == gpu::ShuffleMode::XOR    ? ShuffleMode::Xor
         : mode == gpu::ShuffleMode::UP   ? ShuffleMode::Up
         : mode == gpu::ShuffleMode::DOWN ? ShuffleMode::Down
                                          : ShuffleMode::Index;
}

} // namespace

Registers Translator::branch(Register condition, TypeRange types, function_ref<Registers()> then,
                             function_ref<Registers()> otherwise) {
  Registers results = freshLike(types);
  uint32_t toElse = emit({.opcode = Opcode::JumpUnless, .a = condition});
  move(results, then());
  uint32_t toEnd = emit({Opcode::Jump});
  land(toElse);
  move(results, otherwise());
  land(toEnd);
  return results;
}

Registers Translator::switchCases(scf::IndexSwitchOp op) {
  Registers results = freshLike(op.getResultTypes());
  SmallVector<uint32_t> toEnd;
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    Register matches = compare(arith::CmpIPredicate::eq, kIndex, of(op.getArg()), indexConstant(value));
    uint32_t toNext = emit({.opcode = Opcode::JumpUnless, .a = matches});
    move(results, inlineRegion(region, {}));
    toEnd.push_back(emit({Opcode::Jump}));
    land(toNext);
  }
  move(results, inlineRegion(op.getDefaultRegion(), {}));
  for (uint32_t jump : toEnd)
    land(jump);
  return results;
}

Registers Translator::whileLoop(scf::WhileOp op) {
  Registers carried = freshLike(op.getInits().getTypes());
  move(carried, all(op.getInits()));
  Register counter = compute({.opcode = Opcode::Move, .a = indexConstant(0)});
  uint32_t start = emit({.opcode = Opcode::Tick, .result = counter});
  loops_.push_back({start, counter});
  Registers results = inlineRegion(op.getBefore(), carried);
  uint32_t toEnd = emit({.opcode = Opcode::JumpUnless, .a = results.front()});
  results.erase(results.begin());
  move(carried, inlineRegion(op.getAfter(), results));
  emit({.opcode = Opcode::Jump, .number = start});
  land(toEnd);
  loops_.pop_back();
  return results;
}

Registers Translator::loop(Range range, LaneRule rule, ArrayRef<Register> initial, LoopBody body) {
  Registers carried = llvm::map_to_vector(initial, [&](Register value) { return fresh(isView_[value]); });
  move(carried, initial);
  Instruction count = {Opcode::LoopStart, rule, fresh(), range.lower, range.upper, range.step};
  uint32_t start = emit(count);
  loops_.push_back({start, count.result});
  move(carried, body(count.result, carried));
  loops_.pop_back();
  count.opcode = Opcode::LoopNext;
  count.number = start + 1;
  emit(count);
  land(start);
  return carried;
}

void Translator::beginPoint(size_t loops) {
  auto counter = [&](size_t axis) { return axis < loops ? loops_[loops_.size() - 1 - axis].counter : kNone; };
  emit({.opcode = Opcode::BeginPoint, .a = counter(0), .b = counter(1), .c = counter(2)});
}

Registers Translator::loopNest(ArrayRef<Range> ranges, size_t parallel, ArrayRef<Register> initial,
                               LoopBody body) {
  Registers counters;
  std::function<Registers(ArrayRef<Register>)> enter = [&](ArrayRef<Register> carried) {
    if (op_ == pointLoop_ && counters.size() == parallel) {
      pointLoop_ = nullptr;
      beginPoint(parallel);
    }
    if (counters.size() == ranges.size())
      return body(counters, carried);
    return loop(ranges[counters.size()], {kIndex, kIndex}, carried,
                [&](ArrayRef<Register> counter, ArrayRef<Register> inner) {
                  counters.push_back(counter[0]);
                  return enter(inner);
                });
  };
  return enter(initial);
}

bool Translator::translateControl() {
  auto rangesOf = [&](LoopLikeOpInterface nest) {
    SmallVector<Range> ranges;
    SmallVector<OpFoldResult> lowers = *nest.getLoopLowerBounds();
    SmallVector<OpFoldResult> uppers = *nest.getLoopUpperBounds();
    SmallVector<OpFoldResult> steps = *nest.getLoopSteps();
    for (size_t i = 0; i < lowers.size(); ++i)
      ranges.push_back({ofMixed(lowers[i]), ofMixed(uppers[i]), ofMixed(steps[i])});
    return ranges;
  };
  auto runBody = [&](ArrayRef<Register> counters, ArrayRef<Register> carried) {
    return inlineRegion(op_->getRegion(0),
                        llvm::to_vector_of<Register>(llvm::concat<const Register>(counters, carried)));
  };

  Registers results;
  if (auto choice = dyn_cast<scf::IfOp>(op_)) {
    results = branch(
        of(choice.getCondition()), choice.getResultTypes(),
        [&] { return inlineRegion(choice.getThenRegion(), {}); },
        [&] { return inlineRegion(choice.getElseRegion(), {}); });
  } else if (auto counted = dyn_cast<scf::ForOp>(op_)) {
    ElementType type = elementOf(counted.getInductionVar().getType());
    auto runAndOwn = [&](ArrayRef<Register> counter, ArrayRef<Register> carried) {
      runBody(counter, carried);
      return own(*counted.getYieldedValuesMutable());
    };
    results = loop(rangesOf(counted)[0], {type, type, counted.getUnsignedCmp()},
                   own(counted.getInitsMutable()), runAndOwn);
  } else if (auto open = dyn_cast<scf::WhileOp>(op_)) {
    results = whileLoop(open);
  } else if (auto cases = dyn_cast<scf::IndexSwitchOp>(op_)) {
    results = switchCases(cases);
  } else if (isa<scf::ExecuteRegionOp, memref::AllocaScopeOp>(op_)) {
    results = inlineRegion(op_->getRegion(0), {});
  } else if (auto forall = dyn_cast<scf::ForallOp>(op_)) {
    results = all(forall.getResults());
    loopNest(rangesOf(forall), forall.getRank(), {}, [&](ArrayRef<Register> counters, ArrayRef<Register>) {
      runBody(counters, results);
      for (Operation &insertion : forall.getTerminator().getYieldingOps())
        translateOperation(&insertion);
      return Registers{};
    });
  } else if (auto parallel = dyn_cast<scf::ParallelOp>(op_)) {
    auto runAndReduce = [&](ArrayRef<Register> counters, ArrayRef<Register> totals) {
      Registers parts = runBody(counters, {});
      for (auto [i, combine] : llvm::enumerate(parallel.getBody()->getTerminator()->getRegions()))
        parts[i] = inlineRegion(combine, {totals[i], parts[i]})[0];
      return parts;
    };
    results = loopNest(rangesOf(parallel), parallel.getNumLoops(), all(parallel.getInitVals()), runAndReduce);
  } else if (auto check = dyn_cast<cf::AssertOp>(op_)) {
    emit({.opcode = Opcode::Assert,
          .a = of(check.getArg()),
          .number = static_cast<uint32_t>(code_.prints.size())});
    code_.prints.push_back({check.getMsg().str()});
  } else {
    return false;
  }
  bind(op_->getResults(), results);
  return true;
}

Register Translator::wait(Instruction instruction) {
  if (routine_.signature.isPipeline)
    unsupported();
  instruction.number = routine_.waits.size();
  routine_.waits.push_back(loops_);
  return compute(std::move(instruction));
}

Register Translator::allReduce(gpu::AllReduceOp op) {
  ElementType type = elementOf(op.getType());
  Register value = of(op.getValue());
  if (op.getOp())
    return wait({.opcode = Opcode::AllReduce,
                 .rule = {type, type},
                 .a = value,
                 .function = laneFunction(combinerOf(gpu::stringifyEnum(*op.getOp()), type.isFloat()))});

  // The first invocation applies the region to every value, and hands the total round.
  wait({.opcode = Opcode::Publish, .a = value});
  auto combineAll = [&] {
    Range others = {indexConstant(1), compute(readBuiltin(Builtin::GroupInvocations)), indexConstant(1)};
    return loop(others, {kIndex, kIndex}, value, [&](ArrayRef<Register> other, ArrayRef<Register> total) {
      return inlineRegion(op.getBody(), {total[0], compute({.opcode = Opcode::Peek, .a = other[0]})});
    });
  };
  Register isFirst =
      compare(arith::CmpIPredicate::eq, kIndex, compute(readBuiltin(Builtin::LocalIndex)), indexConstant(0));
  Registers total = branch(isFirst, op->getResultTypes(), combineAll, [&] { return Registers{value}; });
  return wait({.opcode = Opcode::First, .a = total[0]});
}

bool Translator::translateGpu() {
  if (op_->getName().getDialectNamespace() != "gpu")
    return false;
  Registers in = all(op_->getOperands());
  auto shuffle = [&](ShuffleMode mode, Register offset, Register width) {
    ElementType type = elementOf(op_->getOperand(0).getType());
    Register valid = fresh();
    Register moved = wait({.opcode = Opcode::Shuffle,
                           .rule = {type, type, static_cast<uint8_t>(mode)},
                           .a = in[0],
                           .b = offset,
                           .c = width,
                           .list = {valid}});
    bind(op_->getResults(), {moved, valid});
  };

  if (std::optional<Builtin> builtin = builtinOf(op_)) {
    auto axis = op_->getAttrOfType<gpu::DimensionAttr>("dimension");
    bindResult(compute(readBuiltin(*builtin, axis ? static_cast<uint32_t>(axis.getValue()) : 0)));
  } else if (isa<gpu::BarrierOp>(op_)) {
    wait({Opcode::Barrier});
  } else if (auto whole = dyn_cast<gpu::AllReduceOp>(op_)) {
    bindResult(allReduce(whole));
  } else if (auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op_)) {
    ElementType type = elementOf(reduction.getType());
    bindResult(
        wait({.opcode = Opcode::SubgroupReduce,
              .rule = {type, type},
              .a = in[0],
              .function = laneFunction(combinerOf(gpu::stringifyEnum(reduction.getOp()), type.isFloat())),
              .list = {reduction.getClusterSize().value_or(0), reduction.getClusterStride()}}));
  } else if (auto exchange = dyn_cast<gpu::ShuffleOp>(op_)) {
    shuffle(modeOf(exchange.getMode()), in[1], in[2]);
  } else if (auto rotate = dyn_cast<gpu::RotateOp>(op_)) {
    shuffle(ShuffleMode::Rotate, indexConstant(rotate.getOffset()), indexConstant(rotate.getWidth()));
  } else if (isa<gpu::SubgroupBroadcastOp>(op_)) {
    ElementType type = elementOf(op_->getOperand(0).getType());
    bindResult(wait(
        {.opcode = Opcode::Broadcast, .rule = {type, type}, .a = in[0], .b = in.size() > 1 ? in[1] : kNone}));
  } else if (auto print = dyn_cast<gpu::PrintfOp>(op_)) {
    PrintFormat format = {print.getFormat().str()};
    for (Type type : print.getArgs().getTypes())
      format.types.push_back(elementOf(type));
    emit({.opcode = Opcode::Print,
          .number = static_cast<uint32_t>(code_.prints.size()),
          .list = {in.begin(), in.end()}});
    code_.prints.push_back(std::move(format));
  } else {
    return false;
  }
  return true;
}

} // namespace texel::reference
