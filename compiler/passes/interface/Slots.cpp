#include "compiler/passes/interface/Slots.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/interface/Blocks.h"
#include "compiler/passes/interface/Passes.h"

namespace texel {
namespace {

class SlotTable {
public:
  SlotTable(func::FuncOp kernel, Lowering &lowering)
      : kernel_(kernel), lowering_(lowering), bindings_(lowering.kernel.shader.bindings) {}

  LogicalResult run(ArrayRef<BlockArgument> owners) {
    // An engine's layout has a slot for an argument that this kernel leaves unused, too.
    for (BlockArgument argument : kernel_.getArguments())
      if (isa<MemRefType>(argument.getType()) && !hasAttribute(argument, attr::kViewOf) &&
          failed(reserve(argument)))
        return failure();
    for (auto [binding, owner] : llvm::zip(bindings_, owners))
      if (owner && failed(grant(binding, owner)))
        return failure();
    bool anyAsked = !claims_.empty();
    DescriptorSlot next;
    for (auto [binding, owner] : llvm::zip(bindings_, owners)) {
      if (binding.slot)
        continue;
      while (claims_.contains(next))
        ++next.binding;
      binding.slot = next;
      ++next.binding;
      if (anyAsked && binding.role != BindingRole::Probe && binding.role != BindingRole::Scratch)
        lowering_.note(NoteTopic::Binding, owner ? owner.getLoc() : kernel_.getLoc(),
                       cat("'", binding.name, "' has no slot of its own choosing, so it is bound at ",
                           toString(*binding.slot)));
    }
    noteMoves(owners);
    return success();
  }

private:
  struct Claim {
    std::string what;
    bool isSampler = false;
    /// The first that was bound there.
    const Binding *binding = nullptr;
  };

  LogicalResult reserve(BlockArgument argument) {
    Placement asked = placementOf(argument, lowering_.choices);
    auto member = kernel_.getArgAttrOfType<FieldAttr>(argument.getArgNumber(), attr::kMember);
    std::string what =
        member ? cat("the block '", member.getValue().block, "'") : cat("'", argumentName(argument), "'");
    return failure(
        (asked.slot && failed(claim(*asked.slot, {what}, argument))) ||
        (asked.samplerSlot && failed(claim(*asked.samplerSlot, {"the sampler of " + what, true}, argument))));
  }

  LogicalResult claim(DescriptorSlot slot, const Claim &wanted, BlockArgument argument) {
    const Target &target = lowering_.target;
    if (slot.set >= target.limits.descriptorSets)
      return emitError(argument.getLoc())
             << wanted.what << " is in set " << slot.set << ", but the target '" << target.name << "' has "
             << target.limits.descriptorSets << " sets, from 0; use a lower one";
    const Claim &first = claims_.try_emplace(slot, wanted).first->second;
    if (first.what == wanted.what || (first.isSampler && wanted.isSampler))
      return success();
    return emitError(argument.getLoc()) << wanted.what << " and " << first.what << " are both bound at "
                                        << toString(slot) << "; move one, with --binding NAME=SET:BINDING";
  }

  LogicalResult grant(Binding &binding, BlockArgument owner) {
    Placement asked = placementOf(owner, lowering_.choices);
    bool isSampler = binding.role == BindingRole::Sampler;
    std::optional<DescriptorSlot> slot = isSampler ? asked.samplerSlot : asked.slot;
    if (!slot)
      return success();
    Claim &claimed = claims_.at(*slot);
    const Binding *first = claimed.binding;
    if (!first)
      claimed.binding = &binding;
    // Two variables may show one descriptor.
    if (!first || (!isSampler && first->kind == binding.kind && first->view == binding.view &&
                   (binding.kind == BindingKind::SampledImage || first->sampler == binding.sampler)))
      binding.slot = slot;
    else if (isSampler && samplers_.insert(binding.argument).second && first->argument != binding.argument)
      return emitError(owner.getLoc())
             << "the sampler at " << toString(*slot) << " cannot serve both '" << argumentName(owner)
             << "' and '" << argumentName(kernel_.getArgument(first->argument))
             << "', whose filters, edges or comparisons differ; give each its own";
    return success();
  }

  /// Release 0.1 numbered the arguments' bindings in order.
  void noteMoves(ArrayRef<BlockArgument> owners) {
    std::vector<std::string> moves;
    bool isHeeded = false;
    uint32_t before = 0;
    for (auto [binding, owner] : llvm::zip(bindings_, owners)) {
      bool isUpstreams = owner && placementOf(owner, lowering_.choices).slotIsUpstreams;
      isHeeded |= isUpstreams;
      if (binding.role == BindingRole::Parameters && isUpstreams)
        moves.push_back(
            cat("'", argumentName(owner), "' from the push constants to ", toString(*binding.slot)));
      if (binding.role != BindingRole::Argument)
        continue;
      if (DescriptorSlot old = {0, before++}; old != binding.slot)
        moves.push_back(cat("'", binding.name, "' from ", toString(old), " to ", toString(*binding.slot)));
    }
    if (isHeeded && !moves.empty())
      lowering_.note(
          NoteTopic::Binding, kernel_.getLoc(),
          cat("Texel 0.1 ignored spirv.interface_var_abi; since then it has moved ", join(moves, ", ")));
  }

  func::FuncOp kernel_;
  Lowering &lowering_;
  std::vector<Binding> &bindings_;
  std::map<DescriptorSlot, Claim> claims_;
  /// The images that have had a sampler refused its slot.
  std::set<uint32_t> samplers_;
};

} // namespace

Placement placementOf(BlockArgument argument, const Choices &choices) {
  func::FuncOp kernel = kernelOf(argument);
  if (auto original = kernel.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(), attr::kViewOf))
    argument = kernel.getArgument(original.getInt());
  Placement asked = placementOf(kernel, argument.getArgNumber());
  // No flag names what a pass has appended.
  if (hasAttribute(argument, attr::kMember) || hasAttribute(argument, attr::kField) ||
      hasAttribute(argument, attr::kRole))
    return asked;
  if (std::optional<DescriptorSlot> slot = chosenSlot(argument, choices)) {
    asked.slot = slot;
    asked.slotIsUpstreams = false;
  }
  if (std::optional<DescriptorSlot> slot = chosenSlot(argument, choices, kSamplerSuffix)) {
    asked.samplerApart = true;
    asked.samplerSlot = slot;
  }
  return asked;
}

LogicalResult assignSlots(func::FuncOp kernel, Lowering &lowering, ArrayRef<BlockArgument> owners) {
  return SlotTable(kernel, lowering).run(owners);
}

} // namespace texel
