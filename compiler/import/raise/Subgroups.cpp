// Barriers, and the operations of subgroups.
#include "compiler/import/raise/Raiser.h"

namespace texel::importer {
namespace {

using namespace spv;

// clang-format off
const std::map<spv::Op, std::string> kKinds = {
    {OpGroupNonUniformIAdd, "add"}, {OpGroupNonUniformFAdd, "add"},
    {OpGroupNonUniformIMul, "mul"}, {OpGroupNonUniformFMul, "mul"},
    {OpGroupNonUniformSMin, "minsi"}, {OpGroupNonUniformUMin, "minui"}, {OpGroupNonUniformFMin, "minnumf"},
    {OpGroupNonUniformSMax, "maxsi"}, {OpGroupNonUniformUMax, "maxui"}, {OpGroupNonUniformFMax, "maxnumf"},
    {OpGroupNonUniformBitwiseAnd, "and"}, {OpGroupNonUniformLogicalAnd, "and"},
    {OpGroupNonUniformBitwiseOr, "or"}, {OpGroupNonUniformLogicalOr, "or"},
    {OpGroupNonUniformBitwiseXor, "xor"}, {OpGroupNonUniformLogicalXor, "xor"}};
// clang-format on

const Type kBallot = Type::integer(32).withLanes(4);

} // namespace

/// A ballot with the bits of the first lanes.
Value *Raiser::lanesBelow(Value *count) {
  Values words;
  for (int64_t first = 0; first < 128; first += 32) {
    Value *rest = build_.apply("arith.maxsi", {build_.minus(count, build_.word(first)), build_.word(0)});
    rest = build_.apply("arith.minsi", {rest, build_.word(32)});
    words.push_back(build_.make("texel.extract_bits", {build_.word(-1), build_.word(0), rest},
                                "%, %, % : i32", Type::integer(32)));
  }
  return build_.stack(words);
}

Value *Raiser::shuffle(std::string_view mode, Value *value, Value *lane) {
  Values operands = {value, build_.resize(lane, 32, false), build_.id("gpu.subgroup_size")};
  Op op = {Form::Plain, "gpu.shuffle", cat(mode, " %, %, % : ", value->type.text()), operands,
           {},          Effect::Reads};
  return build_.add(std::move(op), {value->type, Type::integer(1)})->results[0];
}

Value *Raiser::raiseReduction(const Instruction &instruction) {
  const std::string &kind = kKinds.at(instruction.opcode);
  Value *x = valueOf(instruction[2]);
  std::string type = x->type.text();
  auto make = [&](const std::string &name, const std::string &rest) {
    return build_.make(name, {x}, cat(kind, " %", rest), x->type, Effect::Reads);
  };
  switch (instruction[1]) {
  case GroupOperationInclusiveScan:
    return make("texel.subgroup_scan", " : " + type);
  case GroupOperationExclusiveScan:
    return make("texel.subgroup_scan", " exclusive : " + type);
  case GroupOperationReduce:
    return make("gpu.subgroup_reduce", cat(" : (", type, ") -> ", type));
  case GroupOperationClusteredReduce:
    return make("gpu.subgroup_reduce", cat(" cluster(size = ", bitsOf(module_[instruction[3]]).value_or(0),
                                           ") : (", type, ") -> ", type));
  default:
    throw Refusal("partitioned subgroup operations cannot be imported");
  }
}

Value *Raiser::raiseBallotQuery(const Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  Value *lane = build_.id("gpu.lane_id");
  if (opcode == OpGroupNonUniformInverseBallot || opcode == OpGroupNonUniformBallotBitExtract) {
    lane =
        opcode == OpGroupNonUniformInverseBallot ? lane : build_.resize(valueOf(instruction[2]), 32, false);
    Value *word = build_.extract(valueOf(instruction[1]), Values{build_.shiftRight(lane, 5)});
    return build_.convert("arith.trunci",
                          build_.apply("arith.shrui", {word, build_.both(lane, build_.word(31))}),
                          Type::integer(1));
  }
  bool counts = opcode == OpGroupNonUniformBallotBitCount;
  Value *end = !counts || instruction[1] == GroupOperationReduce ? build_.id("gpu.subgroup_size")
               : instruction[1] == GroupOperationExclusiveScan   ? lane
                                                                 : build_.plus(lane, build_.word(1));
  Value *ballot = build_.both(valueOf(instruction.operands.back()), lanesBelow(end));
  if (counts)
    return foldLanes("arith.addi", build_.apply("math.ctpop", {ballot}));
  bool highest = opcode == OpGroupNonUniformBallotFindMSB;
  Value *found = build_.word(-1);
  for (int64_t step = 0; step < 4; ++step) {
    int64_t position = highest ? step : 3 - step;
    Value *word = build_.lane(ballot, position);
    Value *bit = build_.plus(findBit(word, highest), build_.word(32 * position));
    found = build_.select(build_.compare("ne", word, build_.word(0)), bit, found);
  }
  return found;
}

void Raiser::raiseBarrier(const Instruction &barrier) {
  if (barrier.opcode == OpMemoryBarrier) {
    if (coversResources(module_, barrier))
      loneFence_ = build_.place;
    return;
  }
  if (bitsOf(module_[barrier[0]]) == ScopeSubgroup)
    throw Refusal("subgroupBarrier() cannot be imported; use barrier(), or pass the values with a shuffle");
  loneFence_.reset();
  build_.act("gpu.barrier", {}, "");
}

std::optional<Values> Raiser::raiseCollective(const Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  auto make = [&](const std::string &name, const Values &operands, const std::string &syntax,
                  const Type &result) {
    return Values{build_.make(name, operands, syntax, result, Effect::Reads)};
  };
  auto vote = [&](std::string_view kind) {
    Value *x = valueOf(instruction.operands.back());
    return make("texel.subgroup_vote", {x}, cat(kind, " % : ", x->type.text()), Type::integer(1));
  };
  auto shuffled = [&](std::string_view mode) {
    return Values{shuffle(mode, valueOf(instruction[1]), valueOf(instruction[2]))};
  };
  if (kKinds.contains(opcode))
    return Values{raiseReduction(instruction)};
  if (opcode >= OpGroupNonUniformInverseBallot && opcode <= OpGroupNonUniformBallotFindMSB)
    return Values{raiseBallotQuery(instruction)};
  switch (opcode) {
  case OpControlBarrier:
  case OpMemoryBarrier:
    raiseBarrier(instruction);
    return Values();
  case OpGroupNonUniformElect:
    return make("texel.subgroup_elect", {}, "", Type::integer(1));
  case OpGroupNonUniformAll:
  case OpSubgroupAllKHR:
    return vote("all");
  case OpGroupNonUniformAny:
  case OpSubgroupAnyKHR:
    return vote("any");
  case OpGroupNonUniformAllEqual:
  case OpSubgroupAllEqualKHR:
    return vote("equal");
  case OpGroupNonUniformBallot:
  case OpSubgroupBallotKHR:
    return make("texel.subgroup_ballot", {valueOf(instruction.operands.back())}, "%", kBallot);
  case OpGroupNonUniformBroadcastFirst:
  case OpSubgroupFirstInvocationKHR: {
    Value *x = valueOf(instruction.operands.back());
    return make("gpu.subgroup_broadcast", {x}, "%, first_active_lane : " + x->type.text(), x->type);
  }
  case OpSubgroupReadInvocationKHR:
    return Values{shuffle("idx", valueOf(instruction[0]), valueOf(instruction[1]))};
  case OpGroupNonUniformBroadcast:
  case OpGroupNonUniformShuffle:
    return shuffled("idx");
  case OpGroupNonUniformShuffleXor:
    return shuffled("xor");
  case OpGroupNonUniformShuffleUp:
    return shuffled("up");
  case OpGroupNonUniformShuffleDown:
    return shuffled("down");
  case OpGroupNonUniformQuadBroadcast: {
    Value *first = build_.both(build_.id("gpu.lane_id"), build_.word(-4));
    return Values{shuffle("idx", valueOf(instruction[1]), build_.plus(first, valueOf(instruction[2])))};
  }
  case OpGroupNonUniformQuadSwap: {
    constexpr std::string_view kDirections[] = {"horizontal", "vertical", "diagonal"};
    Value *x = valueOf(instruction[1]);
    std::string_view direction = kDirections[bitsOf(module_[instruction[2]]).value_or(0) % 3];
    return make("texel.quad_swap", {x}, cat(direction, " % : ", x->type.text()), x->type);
  }
  default:
    return std::nullopt;
  }
}

} // namespace texel::importer
