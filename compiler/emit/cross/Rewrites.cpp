#include "compiler/emit/cross/Rewrites.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace texel {

using namespace spv;

namespace {

bool isGather(const Instruction &instruction) {
  return instruction.opcode == OpImageGather || instruction.opcode == OpImageDrefGather;
}

/// Whether it is a constant within the range that Direct3D and Metal take.
bool isNear(const Editor &module, Id offset) {
  std::optional<std::vector<int32_t>> lanes = module.constantLanes(offset);
  return lanes && std::ranges::all_of(*lanes, [](int32_t lane) { return lane >= -8 && lane <= 7; });
}

/// Whether it is a constant of f32 with no NaN.
bool isNumber(const Editor &module, Id value) {
  std::optional<std::vector<int32_t>> lanes =
      module.widthOf(module.typeOf(value)) == 32 ? module.constantLanes(value) : std::nullopt;
  return lanes &&
         std::ranges::none_of(*lanes, [](int32_t lane) { return std::isnan(std::bit_cast<float>(lane)); });
}

/// Replaces what `pointer` points to with the `extremum` of it and `value`, and gives what was there.
Id emitExchangeLoop(Editor &module, Id entry, const Instruction &atomic, GLSLstd450 extremum, Id pointer,
                    Id value) {
  Id type = atomic.operands[0];
  Id scope = atomic.operands[3];
  Id semantics = atomic.operands[4];
  auto [header, body, again, done, expected, found] = std::array{
      module.newId(), module.newId(), module.newId(), module.newId(), module.newId(), module.newId()};
  module.emit({OpBranch, {header}});
  module.emit({OpLabel, {header}});
  // A texel's pointer cannot be loaded from, so the first attempt guesses.
  module.emit({OpPhi, {type, expected, value, entry, found, again}});
  module.emit({OpLoopMerge, {done, again, LoopControlMaskNone}});
  module.emit({OpBranch, {body}});
  module.emit({OpLabel, {body}});
  Id wanted = module.emitMaths(extremum, type, {expected, value});
  module.emit(
      {OpAtomicCompareExchange, {type, found, pointer, scope, semantics, semantics, wanted, expected}});
  Id replaced = module.emit(OpIEqual, module.type(OpTypeBool), {found, expected});
  module.emit({OpBranchConditional, {replaced, done, again}});
  module.emit({OpLabel, {again}});
  module.emit({OpBranch, {header}});
  module.emit({OpLabel, {done}});
  return expected;
}

Id emitHighProduct(Editor &module, Id a, Id b) {
  Id type = module.typeOf(a);
  auto high = [&](Id x) { return module.emit(OpShiftRightLogical, type, {x, module.constant(type, 16)}); };
  auto low = [&](Id x) { return module.emit(OpBitwiseAnd, type, {x, module.constant(type, 0xFFFF)}); };
  auto times = [&](Id x, Id y) { return module.emit(OpIMul, type, {x, y}); };
  auto plus = [&](Id x, Id y) { return module.emit(OpIAdd, type, {x, y}); };
  auto [aLow, aHigh, bLow, bHigh] = std::array{low(a), high(a), low(b), high(b)};
  Id carry = high(times(aLow, bLow));
  Id first = plus(times(aHigh, bLow), carry);
  Id across = times(aLow, bHigh);
  Id second = plus(across, low(first));
  Id top = times(aHigh, bHigh);
  top = plus(top, high(first));
  return plus(top, high(second));
}

/// A selection of each lane by itself.
Id emitChoice(Editor &module, const Words &operands) {
  Id type = module.typeOf(operands[1]);
  Helper text{"choose", "Takes each lane from one of two vectors.", "condition if_true if_false"};
  return module.emitCall(text, type, operands, [&](Id, const Words &given) {
    Words lanes;
    for (uint32_t lane = 0; lane < module.lanesOf(type); ++lane) {
      Words sides;
      for (Id vector : given)
        sides.push_back(module.emit(OpCompositeExtract, module.scalarOf(module.typeOf(vector)).operands[0],
                                    {vector, lane}));
      lanes.push_back(module.emit(OpSelect, module.scalarOf(type).operands[0], sides));
    }
    return module.emit(OpCompositeConstruct, type, lanes);
  });
}

} // namespace

void spellOutNanTests(Editor &module) {
  module.forEach([&](Instruction &test) {
    if (test.opcode != OpFOrdNotEqual && test.opcode != OpFUnordEqual)
      return;
    Id type = test.operands[0];
    Words sides = {test.operands[2], test.operands[3]};
    Words either = {module.emit(OpFOrdLessThan, type, sides), module.emit(OpFOrdGreaterThan, type, sides)};
    Id differs = module.emit(OpLogicalOr, type, either);
    replaceResult(test, test.opcode == OpFOrdNotEqual ? differs : module.emit(OpLogicalNot, type, {differs}));
  });
}

void moveAccessesToVariables(Editor &module) {
  auto mark = [&](Id accessed, bool isCoherent, bool isVolatile) {
    Id variable = module.variableOf(accessed);
    if (module.definitionOf(module.typeOf(variable)).operands[1] == StorageClassWorkgroup)
      return;
    if (isCoherent || isVolatile)
      module.decorate(variable, DecorationCoherent);
    if (isVolatile)
      module.decorate(variable, DecorationVolatile);
  };
  module.forEach([&](Instruction &access) {
    size_t maskAt = access.opcode == OpLoad ? 3 : 2;
    if ((access.opcode == OpLoad || access.opcode == OpStore) && access.operands.size() > maskAt) {
      uint32_t mask = access.operands[maskAt];
      mark(access.operands[access.opcode == OpLoad ? 2 : 0], (mask & MemoryAccessNonPrivatePointerMask) != 0,
           (mask & MemoryAccessVolatileMask) != 0);
      access.operands.resize(maskAt);
    } else if (std::optional<ImageOperands> operands = ImageOperands::of(access)) {
      mark(access.operands[access.opcode == OpImageWrite ? 0 : 2],
           operands->has(ImageOperandsNonPrivateTexelShift), operands->has(ImageOperandsVolatileTexelShift));
      for (ImageOperandsShift operand :
           {ImageOperandsMakeTexelAvailableShift, ImageOperandsMakeTexelVisibleShift,
            ImageOperandsNonPrivateTexelShift, ImageOperandsVolatileTexelShift, ImageOperandsSignExtendShift,
            ImageOperandsZeroExtendShift})
        operands->erase(operand);
      operands->writeTo(access);
    }
  });
}

void loopOnAtomicsOfOtherSign(Editor &module) {
  struct Extremum {
    std::string_view name;
    GLSLstd450 plain;
    bool isSigned;
  };
  static const std::map<Op, Extremum> kExtrema = {
      {OpAtomicSMin, {"atomic_signed_min", GLSLstd450SMin, true}},
      {OpAtomicSMax, {"atomic_signed_max", GLSLstd450SMax, true}},
      {OpAtomicUMin, {"atomic_unsigned_min", GLSLstd450UMin, false}},
      {OpAtomicUMax, {"atomic_unsigned_max", GLSLstd450UMax, false}}};
  // No function can take a pointer to such memory, so each variable gets helpers of its own, which take the
  // indices.
  std::map<std::pair<Id, Words>, size_t> places;
  module.forEach([&](Instruction &atomic) {
    auto found = kExtrema.find(atomic.opcode);
    if (found == kExtrema.end() ||
        found->second.isSigned == (module.scalarOf(atomic.operands[0]).operands[2] != 0))
      return;
    Instruction pointer = module.definitionOf(atomic.operands[2]);
    Id variable = module.variableOf(atomic.operands[2]);
    bool isWhole = pointer.opcode == OpVariable;
    if (!isWhole && pointer.operands[2] != variable)
      throw Error("its atomic minimum or maximum of the other sign is on a pointer that is derived twice");
    // Constants stay in the helper, since one may pick a member of a block.
    Words indices = isWhole ? Words() : Words(pointer.operands.begin() + 3, pointer.operands.end());
    Words arguments = {atomic.operands[5]};
    for (Id &index : indices)
      if (!module.constantLanes(index))
        arguments.push_back(std::exchange(index, 0));
    size_t place = places.try_emplace({variable, indices}, places.size()).first->second;
    auto body = [&](Id entry, const Words &parameters) {
      Words chain = {variable};
      size_t next = 1;
      for (Id index : indices)
        chain.push_back(index != 0 ? index : parameters[next++]);
      Id target = isWhole ? variable : module.emit(pointer.opcode, pointer.operands[0], chain);
      return emitExchangeLoop(module, entry, atomic, found->second.plain, target, parameters[0]);
    };
    Helper text{cat(found->second.name, place == 0 ? "" : cat("_", place)),
                "Exchanges until it succeeds, since the language's own would take its sign from the memory.",
                "value index"};
    replaceResult(atomic, module.emitCall(text, atomic.operands[0], arguments, body));
  });
}

void splitGatherOffsets(Editor &module) {
  module.forEach([&](Instruction &gather) {
    std::optional<ImageOperands> operands = ImageOperands::of(gather);
    if (!operands || !operands->has(ImageOperandsConstOffsetsShift))
      return;
    Words offsets = module.definitionOf(operands->get(ImageOperandsConstOffsetsShift)).operands;
    operands->erase(ImageOperandsConstOffsetsShift);
    Id type = gather.operands[0];
    Id lane = module.scalarOf(type).operands[0];
    Words texels;
    for (Id offset : std::span(offsets).subspan(2)) {
      Instruction one = gather;
      one.operands[1] = module.newId();
      operands->set(ImageOperandsConstOffsetShift, offset);
      operands->writeTo(one);
      module.emit(one);
      // The last of a gather's four texels is the one that an offset names.
      texels.push_back(module.emit(OpCompositeExtract, lane, {one.operands[1], 3}));
    }
    replaceResult(gather, module.emit(OpCompositeConstruct, type, texels));
  });
}

void shiftFarGathers(Editor &module) {
  module.forEach([&](Instruction &gather) {
    std::optional<ImageOperands> operands = ImageOperands::of(gather);
    if (!isGather(gather) || operands->offset() == 0 || isNear(module, operands->offset()))
      return;
    Id coordinate = gather.operands[3];
    Id type = module.typeOf(coordinate);
    Id pair = module.type(OpTypeVector, {module.scalarOf(type).operands[0], 2});
    auto firstTwo = [&](Id vector) { return module.emit(OpVectorShuffle, pair, {vector, vector, 0, 1}); };
    Id image = module.emit(OpImage, module.imageTypeOf(gather.operands[2]).operands[0], {gather.operands[2]});
    Id size = module.emit(OpImageQuerySizeLod, module.wordType(false, module.lanesOf(type)),
                          {image, module.constant(module.wordType(false), 0)});
    Id texels = module.emit(OpConvertSToF, pair, {operands->offset()});
    Id step = module.emit(OpFDiv, pair, {texels, firstTwo(module.emit(OpConvertUToF, type, {size}))});
    Id moved = module.emit(OpFAdd, pair, {firstTwo(coordinate), step});
    bool hasLayer = module.lanesOf(type) == 3;
    gather.operands[3] = hasLayer ? module.emit(OpVectorShuffle, type, {moved, coordinate, 0, 1, 4}) : moved;
    operands->erase(ImageOperandsOffsetShift);
    operands->erase(ImageOperandsConstOffsetShift);
    operands->writeTo(gather);
  });
}

void refuseFarSamples(Editor &module) {
  module.forEach([&](Instruction &sample) {
    if (sample.opcode != OpImageSampleExplicitLod && sample.opcode != OpImageSampleDrefExplicitLod)
      return;
    if (Id offset = ImageOperands::of(sample)->offset(); offset != 0 && !isNear(module, offset))
      refuseImage(module, sample.operands[2], "its samples take offsets only from -8 to 7");
  });
}

void nameWideProducts(Editor &module) {
  std::set<Id> pairs;
  for (const Instruction *product : module.code())
    if (product->opcode == OpUMulExtended && pairs.insert(product->operands[0]).second) {
      module.name(product->operands[0], "WideProduct");
      for (uint32_t member = 0; std::string_view name : {"low", "high"})
        module.declarations().push_back(
            Instruction{OpMemberName, {product->operands[0], member++}}.addText(name));
    }
}

void expandWideProducts(Editor &module) {
  std::set<Id> pairs;
  std::map<Id, Words> halves;
  module.forEach([&](Instruction &instruction) {
    const Words &operands = instruction.operands;
    if (instruction.opcode == OpUMulExtended) {
      Words factors = {operands[2], operands[3]};
      Id type = module.typeOf(factors[0]);
      auto body = [&](Id, const Words &in) { return emitHighProduct(module, in[0], in[1]); };
      halves[operands[1]] = {module.emit(OpIMul, type, factors),
                             module.emitCall({"high_product", "The upper word of a 64-bit product.", "a b"},
                                             type, factors, body)};
      pairs.insert(operands[0]);
      instruction = {OpNop, {}};
    } else if (instruction.opcode == OpCompositeExtract && halves.contains(operands[2])) {
      replaceResult(instruction, halves[operands[2]][operands[3]]);
    }
  });
  std::erase_if(module.declarations(), [&](const Instruction &type) {
    return type.opcode == OpTypeStruct && pairs.contains(type.operands[0]);
  });
}

void expandInverseHyperbolics(Editor &module) {
  module.forEach([&](Instruction &call) {
    if (call.opcode != OpExtInst || call.operands[3] < GLSLstd450Asinh || call.operands[3] > GLSLstd450Atanh)
      return;
    Id type = call.operands[0];
    Id x = call.operands[4];
    auto number = [&](float value) {
      Id single = module.type(OpTypeFloat, {32});
      Id singles =
          module.lanesOf(type) == 1 ? single : module.type(OpTypeVector, {single, module.lanesOf(type)});
      Id constant = module.constant(singles, std::bit_cast<uint32_t>(value));
      return singles == type ? constant : module.emit(OpFConvert, type, {constant});
    };
    auto log = [&](Id value) { return module.emitMaths(GLSLstd450Log, type, {value}); };
    Id one = number(1);
    if (call.operands[3] == GLSLstd450Atanh) {
      Id ratio = module.emit(OpFDiv, type,
                             {module.emit(OpFAdd, type, {one, x}), module.emit(OpFSub, type, {one, x})});
      return replaceResult(call, module.emit(OpFMul, type, {number(0.5F), log(ratio)}));
    }
    // asinh is odd, and the sum would cancel for a negative x.
    bool isOdd = call.operands[3] == GLSLstd450Asinh;
    Id square = module.emit(isOdd ? OpFAdd : OpFSub, type, {module.emit(OpFMul, type, {x, x}), one});
    Id size = isOdd ? module.emitMaths(GLSLstd450FAbs, type, {x}) : x;
    Id result = log(module.emit(OpFAdd, type, {size, module.emitMaths(GLSLstd450Sqrt, type, {square})}));
    replaceResult(call,
                  isOdd ? module.emit(OpFMul, type, {module.emitMaths(GLSLstd450FSign, type, {x}), result})
                        : result);
  });
}

void spellOutNumberExtrema(Editor &module, bool byLanes) {
  module.forEach([&](Instruction &call) {
    if (call.opcode != OpExtInst || call.operands[3] < GLSLstd450NMin || call.operands[3] > GLSLstd450NClamp)
      return;
    Id type = call.operands[0];
    Id truth = module.type(OpTypeBool);
    if (module.lanesOf(type) > 1)
      truth = module.type(OpTypeVector, {truth, module.lanesOf(type)});
    auto unlessNan = [&](Id tested, Id instead, Id value) {
      Words choice = {module.emit(OpIsNan, truth, {tested}), instead, value};
      return byLanes && module.lanesOf(type) > 1 ? emitChoice(module, choice)
                                                 : module.emit(OpSelect, type, choice);
    };
    auto extremum = [&](bool greatest, const Words &sides) {
      Helper text{greatest ? "max_number" : "min_number",
                  cat("The ", greatest ? "greater" : "lesser", " of two, where a NaN counts as missing."),
                  "a b"};
      return module.emitCall(text, type, sides, [&](Id, const Words &in) {
        Id plain = module.emitMaths(greatest ? GLSLstd450FMax : GLSLstd450FMin, type, in);
        return unlessNan(in[0], in[1], unlessNan(in[1], in[0], plain));
      });
    };
    Words in(call.operands.begin() + 4, call.operands.end());
    if (call.operands[3] != GLSLstd450NClamp)
      return replaceResult(call, extremum(call.operands[3] == GLSLstd450NMax, in));
    if (!isNumber(module, in[1]) || !isNumber(module, in[2]))
      return replaceResult(call, extremum(false, {extremum(true, {in[0], in[1]}), in[2]}));
    Helper text{"clamp_number", "Clamps, and takes a NaN to the lower bound.", "value low high"};
    replaceResult(call, module.emitCall(text, type, in, [&](Id, const Words &given) {
      return unlessNan(given[0], given[1], module.emitMaths(GLSLstd450FClamp, type, given));
    }));
  });
}

void selectByLanes(Editor &module) {
  module.forEach([&](Instruction &select) {
    if (select.opcode != OpSelect || module.lanesOf(module.typeOf(select.operands[2])) == 1)
      return;
    const auto &[maker, parts] = module.definitionOf(select.operands[2]);
    if (maker != OpCompositeConstruct || !std::equal(parts.begin() + 3, parts.end(), parts.begin() + 2))
      replaceResult(select, emitChoice(module, {select.operands.begin() + 2, select.operands.end()}));
  });
}

void castSignedFields(Editor &module) {
  module.forEach([&](Instruction &field) {
    if (field.opcode != OpBitFieldSExtract)
      return;
    const Words &operands = field.operands;
    Id type = module.wordType(true, module.lanesOf(operands[0]));
    Id whole = module.emit(OpBitcast, type, {operands[2]});
    Id part = module.emit(OpBitFieldSExtract, type, {whole, operands[3], operands[4]});
    field = {OpBitcast, {operands[0], operands[1], part}};
  });
}

void refuseImage(const Editor &module, Id image, std::string_view cause) {
  throw Error(cat(cause, "; put '", module.nameOf(module.variableOf(image)), "' in a buffer, with --mode"));
}

} // namespace texel
