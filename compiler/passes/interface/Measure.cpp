// texel-measure: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/images/Images.h"

namespace texel {
namespace {

using spv::Op;

/// A query goes through the view that the kernel has anyway.
ViewType viewInUse(BlockArgument image) {
  return viewTypeOf(image, llvm::any_of(image.getUsers(), [](Operation *user) {
                      auto instruction = dyn_cast<ImageInstructionOp>(user);
                      return instruction && instruction.getFilter();
                    }));
}

Term query(Formula &emit, Op opcode, BlockArgument image, int64_t lanes) {
  Terms level = opcode == Op::OpImageQuerySizeLod ? Terms{emit.word(0)} : Terms();
  Term answer = ImageInstruction{opcode, image, level}.create(emit, withLanes(emit.getI32Type(), lanes));
  answer.value().getDefiningOp<ImageInstructionOp>().setViewAttr(
      emit.getStringAttr(nameOf(viewInUse(image))));
  return answer;
}

Value extentOfImage(Formula &emit, BlockArgument image, int64_t dimension) {
  bool hasSamples = imageOf(image).getKind() == ImageKind::Multisample;
  if (hasSamples && dimension == 0)
    return query(emit, Op::OpImageQuerySamples, image, 1);
  ViewType view = viewInUse(image);
  if (view == ViewType::Cube && dimension == 0)
    return emit.i32(6);
  int64_t rank = cast<MemRefType>(image.getType()).getRank();
  bool hasLevels = imageOf(image).getMode() == ImageMode::Fetch && !hasSamples;
  Term size = query(emit, hasLevels ? Op::OpImageQuerySizeLod : Op::OpImageQuerySize, image,
                    hasSamples || view == ViewType::Cube ? 2 : rank);
  Term extent = named(size, argumentName(image) + "_size")[rank - 1 - dimension];
  return view == ViewType::CubeArray && dimension == 0 ? extent * 6 : extent;
}

/// A range is exact only to a word.
bool isMeasurable(BlockArgument buffer, const Argument &declared) {
  return declared.kind == ArgumentKind::Buffer && declared.element.bytes() % 4 == 0 &&
         declared.element.lanes != 3 && spaceOf(cast<MemRefType>(buffer.getType())) == Space::StorageBuffer &&
         !declared.shape.empty() && !llvm::is_contained(llvm::drop_begin(declared.shape), kDynamic) &&
         !llvm::is_contained(declared.shape, 0);
}

void measureGrid(FieldOp field, const Launch &launch, const Signature &signature) {
  Emitter emit(field);
  uint32_t axis = field.getIndex();
  Value side = emit.i32((*launch.localSize)[axis]);
  if (keepsDispatch(launch)) {
    replaceOp(field, emit.mul(idAlong<gpu::GridDimOp>(emit, axis), side));
  } else if (std::optional<uint32_t> argument = launch.grid.argument) {
    // The argument may have been flattened since.
    size_t rank = signature.arguments[*argument].shape.size() - launch.grid.laneRank;
    Value extent = FieldOp::create(emit, FieldSource::Extent, *argument, rank - 1 - axis);
    Value groups = emit.divU(emit.add(extent, emit.sub(side, emit.i32(1))), side);
    replaceOp(field, named(emit.mul(groups, side), "grid_" + Twine("xyz"[axis])));
  }
}

void noteDispatch(func::FuncOp kernel, const Launch &launch, Lowering &lowering) {
  Dim3 span = launch.size();
  for (size_t axis = 0; axis < 3; ++axis)
    span[axis] *= launch.block[axis];
  if (span != launch.localSize)
    lowering.note(NoteTopic::Binding, kernel.getLoc(),
                  cat("this needs another dispatch than the shader: a workgroup for each ", toString(span),
                      " of the grid, not each ", toString(*launch.localSize), "; --workgroup ",
                      toString(*launch.localSize), " --coarsen 1x1 keeps the shader's"));
}

} // namespace

LogicalResult measureResources(func::FuncOp kernel, Lowering &lowering) {
  Launch launch = Launch::of(kernel);
  if (!launch.localSize || launch.grid.indirect || lowering.run.instruments != Instruments{})
    return success();
  noteDispatch(kernel, launch, lowering);
  const Signature &signature = lowering.kernel.signature;
  for (FieldOp field : collect<FieldOp>(kernel))
    if (field.getSource() == FieldSource::Base)
      replaceOp(field, Emitter(field).i32(0));
    else if (field.getSource() == FieldSource::Grid)
      measureGrid(field, launch, signature);
  if (failed(simplify(kernel, lowering)))
    return failure();
  Formula emit(&kernel.front().front());
  SmallVector<std::pair<FieldOp, Value>> answers;
  for (FieldOp field : collect<FieldOp>(kernel)) {
    bool isExtent = field.getSource() == FieldSource::Extent;
    if (!isExtent && field.getSource() != FieldSource::Levels)
      continue;
    BlockArgument memref = kernel.getArgument(field.getArgument());
    emit.setLoc(unlabelled(memref.getLoc()));
    if (isImage(memref.getType()) && (isExtent || imageOf(memref).getMode() == ImageMode::Fetch)) {
      answers.emplace_back(field, isExtent ? extentOfImage(emit, memref, field.getIndex())
                                           : query(emit, Op::OpImageQueryLevels, memref, 1).value());
    } else if (isExtent && isMeasurable(memref, signature.arguments[field.getArgument()])) {
      field->setAttr(attr::kMeasured, emit.getUnitAttr());
      nameValue(field, argumentName(memref) + "_length");
      lowering.kernel.shader.measuresBuffers = true;
    }
  }
  for (auto [field, answer] : answers)
    replaceOp(field, answer);
  return simplify(kernel, lowering);
}

} // namespace texel
