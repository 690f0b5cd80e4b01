#include "compiler/passes/Launch.h"

#include "compiler/frontend/Calls.h"

namespace texel {
namespace {

constexpr llvm::StringLiteral kLaunch = "texel.launch";

std::optional<Dim3> sizeIn(DictionaryAttr settings, StringRef key) {
  auto size = settings.getAs<DenseI32ArrayAttr>(key);
  if (!size || size.size() != 3)
    return std::nullopt;
  return Dim3{static_cast<uint32_t>(size[0]), static_cast<uint32_t>(size[1]), static_cast<uint32_t>(size[2])};
}

} // namespace

Launch Launch::of(func::FuncOp kernel) {
  Launch launch;
  auto settings = kernel->getAttrOfType<DictionaryAttr>(kLaunch);
  if (!settings)
    return launch;
  if (auto argument = settings.getAs<IntegerAttr>("grid"))
    launch.grid.argument = argument.getInt();
  launch.grid.size = sizeIn(settings, "grid");
  launch.observesWorkgroup = settings.contains("observed");
  launch.workgroup = sizeIn(settings, "workgroup");
  launch.block = sizeIn(settings, "block").value_or(launch.block);
  return launch;
}

void Launch::attachTo(func::FuncOp kernel) const {
  Builder builder(kernel.getContext());
  NamedAttrList settings;
  auto setSize = [&](StringRef key, std::optional<Dim3> size) {
    if (size)
      settings.set(key, builder.getDenseI32ArrayAttr(SmallVector<int32_t>(size->begin(), size->end())));
  };
  if (grid.argument)
    settings.set("grid", builder.getI32IntegerAttr(*grid.argument));
  setSize("grid", grid.size);
  if (observesWorkgroup)
    settings.set("observed", builder.getUnitAttr());
  setSize("workgroup", workgroup);
  if (points() != 1)
    setSize("block", block);
  kernel->setAttr(kLaunch, settings.getDictionary(kernel.getContext()));
}

std::optional<int64_t> constantGridExtent(func::FuncOp kernel, unsigned axis) {
  GridRule grid = Launch::of(kernel).grid;
  if (!grid.argument)
    return grid.size ? std::optional<int64_t>((*grid.size)[axis]) : std::nullopt;
  ArrayRef<int64_t> shape = cast<MemRefType>(kernel.getArgument(*grid.argument).getType()).getShape();
  int64_t extent = axis < shape.size() ? shape[shape.size() - 1 - axis] : 1;
  return ShapedType::isDynamic(extent) ? std::nullopt : std::optional(extent);
}

Value gridExtent(Emitter &emit, func::FuncOp kernel, unsigned axis) {
  if (std::optional<int64_t> constant = constantGridExtent(kernel, axis))
    return emit.i32(*constant);
  std::optional<uint32_t> argument = Launch::of(kernel).grid.argument;
  if (!argument)
    return FieldOp::create(emit, FieldSource::Grid, 0, axis);
  Value memref = kernel.getArgument(*argument);
  return extentOf(emit, emit.getLoc(), memref, cast<MemRefType>(memref.getType()).getRank() - 1 - axis);
}

Value blockOrigin(Emitter &emit, const Launch &launch, unsigned axis) {
  Value base = FieldOp::create(emit, FieldSource::Base, 0, axis);
  Value size = emit.i32(launch.size()[axis]);
  if (launch.points() == 1) {
    Value skipped = emit.mul(base, size);
    return emit.add(idAlong<gpu::GlobalIdOp>(emit, axis), skipped);
  }
  // Spelled with the thread's id, a test for the interior holds for whole workgroups, which then never
  // diverge.
  Value first = emit.mul(emit.add(idAlong<gpu::BlockIdOp>(emit, axis), base), size);
  Value id = emit.add(first, idAlong<gpu::ThreadIdOp>(emit, axis));
  return emit.mul(id, emit.i32(launch.block[axis]));
}

BlockArgument appendArgument(func::FuncOp kernel, Type type, ArrayRef<NamedAttribute> attributes) {
  unsigned position = kernel.getNumArguments();
  // A func.func takes any type, so this cannot fail.
  (void)kernel.insertArgument(position, type, DictionaryAttr::get(kernel.getContext(), attributes),
                              kernel.getLoc());
  return kernel.getArgument(position);
}

bool hasAttribute(BlockArgument argument, StringRef name) {
  return argument && kernelOf(argument).getArgAttr(argument.getArgNumber(), name);
}

bool isConstantMemory(Value memref) {
  BlockArgument argument = asArgument(memref);
  if (!argument)
    return memref.getDefiningOp<memref::GetGlobalOp>() != nullptr;
  return !hasAttribute(argument, attr::kVolatile) && llvm::none_of(memref.getUsers(), [&](Operation *user) {
    return isAtomic(user) || hasEffect<MemoryEffects::Write>(user, memref);
  });
}

} // namespace texel
