// texel-lower-fields: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/interface/Blocks.h"

namespace texel {
namespace {

class FieldLayout {
public:
  FieldLayout(func::FuncOp kernel, uint32_t taken, uint32_t limit)
      : kernel_(kernel), emit_(&kernel.front().front()), limit_(limit), pushed_(taken) {}

  Emitter &emitter() { return emit_; }

  Value load(FieldSource source, uint32_t argument, uint32_t index, Type type, const std::string &name) {
    uint32_t size = elementTypeOf(type)->bytes();
    uint64_t alignment = std::max<uint64_t>(llvm::PowerOf2Ceil(size), 4);
    bool spills = llvm::alignTo(pushed_, alignment) + size > limit_;
    // A launch then cannot go in slices.
    if (spills && source == FieldSource::Base)
      return emit_.i32(0);
    uint32_t &end = spills ? spilled_ : pushed_;
    auto offset = static_cast<uint32_t>(llvm::alignTo(end, alignment));
    end = offset + llvm::alignTo(size, 4);
    auto memref =
        MemRefType::get({}, type, MemRefLayoutAttrInterface(),
                        spaceAttribute(kernel_.getContext(), spills ? Space::Uniform : Space::PushConstant));
    auto field =
        FieldAttr::get(kernel_.getContext(), Field{name, source, argument, index, offset, size, spills});
    BlockArgument memory =
        appendArgument(kernel_, memref, {{attr::kField, field}, {attr::kName, emit_.getStringAttr(name)}});
    memory.setLoc(emit_.getLoc());
    return memref::LoadOp::create(emit_, memory, ValueRange());
  }

private:
  func::FuncOp kernel_;
  Emitter emit_;
  uint32_t limit_;
  uint32_t pushed_;
  uint32_t spilled_ = 0;
};

std::string nameOfField(func::FuncOp kernel, FieldOp field) {
  FieldSource source = field.getSource();
  if (source == FieldSource::Base || source == FieldSource::Grid)
    return cat(source, "_", "xyz"[field.getIndex()]);
  if (source != FieldSource::Extent && source != FieldSource::Levels)
    return cat(source);
  return cat(argumentName(kernel.getArgument(field.getArgument())), "_",
             source == FieldSource::Levels ? "levels" : cat("dim", field.getIndex()));
}

void lowerParameter(FieldLayout &layout, BlockArgument parameter) {
  Emitter &emit = layout.emitter();
  emit.setLoc(parameter.getLoc());
  Type type = parameter.getType();
  ElementType element = *elementTypeOf(type);
  std::string name = argumentName(parameter);
  if (element.lanes == 1 || element.laneBytes() < 8)
    return parameter.replaceAllUsesWith(
        layout.load(FieldSource::Parameter, parameter.getArgNumber(), 0, type, name));
  // As words, such a vector would have more than four lanes.
  SmallVector<Value> lanes;
  for (uint32_t lane = 0; lane < element.lanes; ++lane)
    lanes.push_back(layout.load(FieldSource::Parameter, parameter.getArgNumber(), lane * 8,
                                getElementTypeOrSelf(type), cat(name, "_", lane)));
  parameter.replaceAllUsesWith(emit.pack(lanes));
}

/// Gives the bytes that they take of the push constants.
uint32_t lowerPlaced(func::FuncOp kernel, const ParameterLayout &placed, Shader &shader) {
  for (const ParameterBlock &block : placed.blocks) {
    uint32_t size = loadFromBlock(kernel, block);
    if (block.space == Space::PushConstant)
      shader.pushConstantBytes = size;
    for (const PlacedParameter &parameter : block.parameters)
      shader.fields.push_back(parameter.field);
  }
  for (const PlacedParameter &constant : placed.constants) {
    loadConstant(kernel, constant);
    shader.fields.push_back(constant.field);
  }
  return shader.pushConstantBytes;
}

} // namespace

LogicalResult lowerFields(func::FuncOp kernel, Lowering &lowering) {
  SmallVector<BlockArgument> parameters(kernel.getArguments());
  llvm::erase_if(parameters, [](BlockArgument argument) { return isa<MemRefType>(argument.getType()); });
  // A fixed order keeps the layout from following the code; Base comes first, as it must not spill.
  std::map<std::tuple<bool, FieldSource, uint32_t, uint32_t>, SmallVector<FieldOp>> fields;
  SmallVector<FieldOp> passed = llvm::filter_to_vector(
      collect<FieldOp>(kernel), [](FieldOp field) { return !field->hasAttr(attr::kMeasured); });
  for (FieldOp field : passed)
    fields[{field.getSource() != FieldSource::Base, field.getSource(), field.getArgument(), field.getIndex()}]
        .push_back(field);

  FailureOr<ParameterLayout> placed = layOutParameters(kernel, lowering, 4 * fields.size());
  if (failed(placed))
    return failure();
  uint32_t taken = lowerPlaced(kernel, *placed, lowering.kernel.shader);
  bool isLaidOut = Launch::of(kernel).localSize ||
                   llvm::any_of(placed->blocks[0].parameters,
                                [](const PlacedParameter &each) { return each.asked.offset.has_value(); });
  if (!fields.empty() && isLaidOut)
    lowering.note(NoteTopic::Binding, kernel.getLoc(),
                  cat("the sizes that the kernel needs follow byte ", taken,
                      " of the push constants; --emit interface lists them"));

  FieldLayout layout(kernel, taken, lowering.target.limits.pushConstantBytes);
  Emitter &emit = layout.emitter();
  emit.setLoc(kernel.getLoc());
  for (auto &[key, uses] : fields) {
    FieldOp model = uses[0];
    Value value = layout.load(model.getSource(), model.getArgument(), model.getIndex(), emit.getI32Type(),
                              nameOfField(kernel, model));
    for (FieldOp use : uses)
      use.replaceAllUsesWith(inPlaceOf(use, value));
  }
  for (BlockArgument parameter : placed->plain)
    if (!parameter.use_empty())
      lowerParameter(layout, parameter);
  // They stay only to keep the positions of the others.
  for (BlockArgument parameter : parameters)
    setArgumentType(parameter, emit.getI32Type());
  for (FieldOp field : passed)
    field.erase();
  return success();
}

} // namespace texel
