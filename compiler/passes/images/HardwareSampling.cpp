// Sampling as one image instruction. Hardware keeps few bits of a coordinate, which only blurs a linear
// filter, but would make a gather or a nearest filter pick other texels than the software does. For those the
// kernel chooses, and passes the coordinate that lies furthest from any other choice.
#include "compiler/passes/Launch.h"
#include "compiler/passes/images/Cubes.h"
#include "compiler/passes/images/ImageLookup.h"
#include "compiler/passes/images/Texels.h"

namespace texel {
namespace {

using Operand = spv::ImageOperandsShift;

/// Empty unless it is a constant.
SmallVector<int32_t> constantOffset(Term offset) {
  Attribute constant;
  if (!matchPattern(offset.value(), m_Constant(&constant)))
    return {};
  if (auto lanes = dyn_cast<DenseIntElementsAttr>(constant))
    return SmallVector<int32_t>(lanes.getValues<int32_t>());
  auto scalar = dyn_cast<IntegerAttr>(constant);
  return scalar ? SmallVector<int32_t>{static_cast<int32_t>(scalar.getInt())} : SmallVector<int32_t>();
}

class HardwareSampler {
public:
  HardwareSampler(const ImageLookup &lookup, Lowering &lowering)
      : lookup_(lookup), emit_(lookup.emit), lowering_(lowering), target_(lowering.target),
        snaps_((lookup.gathers || lookup.filter == Filter::Nearest) && !lowering.choices.relaxed),
        instruction_{opcode(), lookup.image, {}} {
    // A gather filters nothing, so the one sampler that a shader has for its image serves.
    bool sharesSampler = hasAttribute(lookup.image, attr::kBoundFor) &&
                         (target_.processor == Processor::Unknown ||
                          target_.featuresOf(formatOf(lookup.image).format).linearFilter);
    instruction_.sampler = Sampler{lookup.gathers && !sharesSampler ? Filter::Nearest : lookup.filter,
                                   lookup.cube ? Edge::Clamp : edgeOf(lookup.type), lookup.compare};
  }

  FailureOr<Term> run() {
    if (failed(lookup_.offsets ? addOffsets() : addOffset()))
      return failure();
    // Each level has texels of its own size, so no one coordinate moves by whole texels in two of them.
    if (shift_ && usesLevels(lookup_.op) && !snaps_) {
      note("an offset that is no small constant is not an operand of sampling, so the kernel filters the "
           "levels");
      return Term();
    }
    if (!lookup_.gathers && failed(addLevel()))
      return failure();
    if (!lookup_.offsets || instruction_.offsets)
      return toResult(perform());
    // The last of a gather's four texels is the one that an offset names.
    return toResult(eachLane(4, [&](int64_t which) {
      shift_ = constantWords(emit_, lookup_.offsets.asArrayRef().slice(2 * which, 2));
      return perform()[3];
    }));
  }

private:
  spv::Op opcode() const {
    if (lookup_.gathers)
      return lookup_.compare ? spv::Op::OpImageDrefGather : spv::Op::OpImageGather;
    return lookup_.compare ? spv::Op::OpImageSampleDrefExplicitLod : spv::Op::OpImageSampleExplicitLod;
  }

  void note(const std::string &message) { lowering_.note(NoteTopic::Emulation, emit_.getLoc(), message); }

  LogicalResult addOffsets() {
    const Limits &limits = target_.limits;
    if (!target_.has(Capability::ImageGatherExtended))
      return lowering_.emulate(emit_.getLoc(), "the ConstOffsets operand", "ImageGatherExtended",
                               "one gather for each offset");
    if (!allWithin(lookup_.offsets.asArrayRef(), limits.minGatherOffset, limits.maxGatherOffset))
      return lowering_.emulate(emit_.getLoc(), "these gather offsets",
                               cat("a range beyond ", limits.minGatherOffset, " to ", limits.maxGatherOffset),
                               "one gather for each offset");
    instruction_.operands[Operand::ConstOffsets];
    instruction_.offsets = lookup_.offsets;
    return success();
  }

  LogicalResult addOffset() {
    if (!lookup_.offset)
      return success();
    const Limits &limits = target_.limits;
    int32_t least = lookup_.gathers ? limits.minGatherOffset : limits.minTexelOffset;
    int32_t greatest = lookup_.gathers ? limits.maxGatherOffset : limits.maxTexelOffset;
    // Vulkan promises no range of gather offsets without the capability.
    bool hasRange = !lookup_.gathers || target_.has(Capability::ImageGatherExtended);
    SmallVector<int32_t> constant = constantOffset(lookup_.offset);
    if (!constant.empty() && hasRange && allWithin(constant, least, greatest)) {
      instruction_.operands[Operand::ConstOffset] = {constantWords(emit_, constant)};
      return success();
    }
    shift_ = lookup_.offset;
    std::string how = "it is added to the coordinate";
    if (!hasRange)
      return lowering_.emulate(emit_.getLoc(), "an offset on a gather", "ImageGatherExtended", how);
    if (!constant.empty())
      return lowering_.emulate(emit_.getLoc(), "this offset", cat("a range beyond ", least, " to ", greatest),
                               how);
    if (!lookup_.gathers) {
      note("Vulkan takes the Offset operand only on gathers: " + how);
      return success();
    }
    // An operand out of range would be undefined, so the coordinate takes the excess.
    Term operand = clamp(lookup_.offset, least, greatest);
    instruction_.operands[Operand::Offset] = {operand};
    shift_ = lookup_.offset - operand;
    return success();
  }

  LogicalResult addLevel() {
    if (snaps_) {
      level_ = lookup_.nearestLevel();
      instruction_.operands[Operand::Lod] = {level_ ? toF32(level_) : emit_(emit_.f32(0))};
      return success();
    }
    bool lacksMinLod = lookup_.gradX && lookup_.minLod && !target_.has(Capability::MinLod);
    if (lacksMinLod && failed(lowering_.emulate(emit_.getLoc(), "the MinLod operand", "MinLod",
                                                "the kernel works out the level of detail")))
      return failure();
    if (!lookup_.gradX || lacksMinLod) {
      instruction_.operands[Operand::Lod] = {lookup_.levelOfDetail()};
      return success();
    }
    // Doubling the gradients adds one level.
    auto biased = [&](Term gradient) { return lookup_.bias ? gradient * exp2(lookup_.bias) : gradient; };
    instruction_.operands[Operand::Grad] = {biased(gradient(0)), biased(gradient(1))};
    if (lookup_.minLod)
      instruction_.operands[Operand::MinLod] = {lookup_.minLod};
    return success();
  }

  /// Devices estimate the footprint of skewed gradients in different ways. They agree on a square one along
  /// the axes.
  Term gradient(int64_t axis) const {
    if (lowering_.choices.relaxed)
      return axis == 0 ? lookup_.gradX : lookup_.gradY;
    Term steps = sqrt(lookup_.squaredStride()) / toF32(lookup_.size({}));
    if (lookup_.cube)
      steps = steps * 2 * lookup_.local[2];
    Term along = eachLane(lookup_.coordinate.lanes(), [&](int64_t lane) {
      return lane == axis && lane < steps.lanes() ? steps[lane] : emit_(emit_.f32(0));
    });
    return lookup_.cube ? outOfFace(lookup_.face, along) : along;
  }

  Term point() const {
    if (!snaps_)
      return shift_ ? lookup_.coordinate + toF32(shift_) / toF32(lookup_.size({})) : lookup_.coordinate;
    Term size = lookup_.size(level_);
    Term texel = lookup_.firstTexel(size);
    if (lookup_.cube) {
      Term halves = 2 * texel + 1 - size;
      return toF32(outOfFace(lookup_.face, pack({halves[0], halves[1], size[0]})));
    }
    return (toF32(shift_ ? texel + shift_ : texel) + (lookup_.gathers ? 1.0 : 0.5)) / toF32(size);
  }

  Term perform() {
    Term coordinate = point();
    if (lookup_.layer) {
      Terms lanes = unpack(coordinate);
      lanes.push_back(toF32(lookup_.layer));
      coordinate = pack(lanes);
    }
    instruction_.arguments = {coordinate};
    if (lookup_.compare || lookup_.gathers)
      instruction_.arguments.push_back(lookup_.compare ? lookup_.reference : emit_.word(lookup_.component));
    Type channel = channelType(emit_.getContext(), formatOf(lookup_.image));
    return instruction_.create(emit_, withLanes(channel, lookup_.compare && !lookup_.gathers ? 1 : 4));
  }

  Term toResult(Term texel) const {
    return toElement(texel, formatOf(lookup_.image), lookup_.op->getResult(0).getType());
  }

  const ImageLookup &lookup_;
  Formula &emit_;
  Lowering &lowering_;
  const Target &target_;
  bool snaps_;
  ImageInstruction instruction_;
  /// The whole texels that the coordinate must move by, since no operand does.
  Term shift_;
  Term level_;
};

} // namespace

FailureOr<Term> sampleInHardware(const ImageLookup &lookup, Lowering &lowering) {
  return HardwareSampler(lookup, lowering).run();
}

} // namespace texel
