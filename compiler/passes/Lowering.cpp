#include "compiler/passes/Lowering.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/State.h"

namespace texel {

Lowering::Lowering(func::FuncOp function)
    : choices(choicesOf(function)), target(targetOf(function)), run(runOf(function)),
      module_(function->getParentOfType<ModuleOp>()) {
  if (auto state = stateOf<KernelAttr>(module_))
    kernel = state.getValue();
  Launch launch = Launch::of(function);
  kernel.shader.workgroup = launch.size();
  kernel.shader.block = launch.block;
}

Lowering::~Lowering() {
  if (auto state = stateOf<KernelAttr>(module_); state ? state.getValue() != kernel : kernel != Kernel{})
    setState<KernelAttr>(module_, std::move(kernel));
  if (!notes_.empty())
    module_->setAttr(attr::kNotes, ArrayAttr::get(module_.getContext(), notes_));
}

void Lowering::note(NoteTopic topic, Location location, const std::string &message) {
  if (auto earlier = module_->getAttrOfType<ArrayAttr>(attr::kNotes); earlier && notes_.empty())
    llvm::append_range(notes_, llvm::make_filter_range(earlier, llvm::IsaPred<NoteAttr>));
  Note note{topic, locate(location), message};
  // Passes go through the source in order, so a repeat is most likely among the last.
  auto repeats = [&](Attribute known) {
    const Note &other = cast<NoteAttr>(known).getValue();
    return other.location.line == note.location.line && other.message == message;
  };
  if (llvm::none_of(llvm::reverse(notes_), repeats))
    notes_.push_back(NoteAttr::get(module_.getContext(), std::move(note)));
}

LogicalResult Lowering::emulate(Location location, const std::string &what, const std::string &missing,
                                const std::string &how) {
  if (choices.unsupported == Unsupported::Error)
    return emitError(location) << what << " needs " << missing << ", which the target '" << target.name
                               << "' lacks; choose a target that has it, or --unsupported emulate";
  note(NoteTopic::Emulation, location, cat(what, " without ", missing, ": ", how));
  return success();
}

std::optional<Shape> Lowering::knownShape(BlockArgument argument) const {
  auto type = cast<MemRefType>(argument.getType());
  if (type.hasStaticShape())
    return Shape(type.getShape().begin(), type.getShape().end());
  unsigned position = argument.getArgNumber();
  return position < run.arguments.size() ? run.arguments[position].shape : std::nullopt;
}

std::string argumentName(BlockArgument argument) {
  return argumentName(kernelOf(argument), argument.getArgNumber());
}

ImageAttr imageOf(BlockArgument argument) {
  return kernelOf(argument).getArgAttrOfType<ImageAttr>(argument.getArgNumber(), attr::kImage);
}

void setArgumentType(BlockArgument argument, Type type) {
  argument.setType(type);
  kernelOf(argument).setFunctionType(
      FunctionType::get(type.getContext(), argument.getOwner()->getArgumentTypes(), {}));
}

Value extentOf(OpBuilder &builder, Location location, Value memref, unsigned dimension) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dimension))
    return Emitter(location, builder).i32(type.getDimSize(dimension));
  return FieldOp::create(builder, location, FieldSource::Extent, cast<BlockArgument>(memref).getArgNumber(),
                         dimension);
}

Value extentOf(OpBuilder &builder, Location location, Value memref, unsigned dimension, Value level) {
  auto type = cast<MemRefType>(memref.getType());
  Value extent = extentOf(builder, location, memref, dimension);
  if (!level || dimension < type.getRank() - spatialRank(type))
    return extent;
  Emitter emit(location, builder);
  return emit.maxS(emit.shrU(extent, level), emit.i32(1));
}

Value levelsOf(OpBuilder &builder, Location location, BlockArgument image) {
  return FieldOp::create(builder, location, FieldSource::Levels, image.getArgNumber(), 0);
}

} // namespace texel
