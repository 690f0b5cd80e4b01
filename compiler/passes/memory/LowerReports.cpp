// texel-lower-reports: see Passes.td.
#include "compiler/passes/Passes.h"
#include "compiler/passes/memory/Reporter.h"

namespace texel {
namespace {

/// Moves the emitter under `condition`, and inside the grid.
void enter(Emitter &emit, func::FuncOp kernel, Value condition) {
  for (unsigned axis = 0; axis < 3 && Launch::of(kernel).observesWorkgroup; ++axis) {
    Value id = idAlong<gpu::GlobalIdOp>(emit, axis);
    condition = emit.both(condition, emit.inRange(id, gridExtent(emit, kernel, axis)));
  }
  if (condition)
    emit.setInsertionPoint(scf::IfOp::create(emit, condition, false).thenYield());
}

void appendWords(Emitter &emit, Value scalar, SmallVectorImpl<Value> &words) {
  Type i32 = emit.getI32Type();
  unsigned width = scalar.getType().getIntOrFloatBitWidth();
  bool isSigned = scalar.getType().isInteger() && width > 1;
  if (!scalar.getType().isInteger())
    scalar = arith::BitcastOp::create(emit, emit.getIntegerType(width), scalar);
  if (width > 32) {
    words.push_back(arith::TruncIOp::create(emit, i32, scalar));
    words.push_back(arith::TruncIOp::create(emit, i32, emit.shrS(scalar, emit.like(scalar, 32))));
    return;
  }
  if (width < 32)
    scalar = isSigned ? Value(arith::ExtSIOp::create(emit, i32, scalar))
                      : arith::ExtUIOp::create(emit, i32, scalar);
  words.append({scalar, isSigned ? emit.shrS(scalar, emit.i32(31)) : emit.i32(0)});
}

LogicalResult lowerPrint(func::FuncOp kernel, gpu::PrintfOp print, Lowering &lowering) {
  Emitter emit(print);
  enter(emit, kernel, nullptr);
  std::vector<ElementType> types;
  SmallVector<Value> words;
  for (Value value : print.getArgs())
    for (int64_t lane = 0; lane < lanesOf(value.getType()); ++lane) {
      types.push_back(*elementTypeOf(getElementTypeOrSelf(value)));
      appendWords(emit, emit.lane(value, lane), words);
    }
  if (types.size() > report::kMaxValues)
    return print.emitError() << "gpu.printf takes at most " << report::kMaxValues << " values; print twice";
  emitRecord(emit, kernel,
             emit.i32(addSite(lowering, ReportKind::Print, print.getLoc(), print.getFormat().str(), types)),
             words, false);
  print.erase();
  return success();
}

void lowerAssert(func::FuncOp kernel, cf::AssertOp check, Lowering &lowering) {
  Emitter emit(check);
  enter(emit, kernel, emit.bitNot(check.getArg()));
  emitRecord(emit, kernel,
             emit.i32(addSite(lowering, ReportKind::Assert, check.getLoc(), check.getMsg().str())), {}, true);
  check.erase();
}

Value toFloat(Emitter &emit, Value scalar) {
  Type f32 = emit.getF32Type();
  unsigned width = scalar.getType().getIntOrFloatBitWidth();
  if (scalar.getType().isInteger())
    return width == 1 ? Value(arith::UIToFPOp::create(emit, f32, scalar))
                      : arith::SIToFPOp::create(emit, f32, scalar);
  return width == 32  ? scalar
         : width < 32 ? Value(arith::ExtFOp::create(emit, f32, scalar))
                      : arith::TruncFOp::create(emit, f32, scalar);
}

/// A scalar shows as grey, and a vector as a texel does.
Value toColor(Emitter &emit, Value value) {
  int64_t lanes = lanesOf(value.getType());
  SmallVector<Value> channels = {emit.f32(0), emit.f32(0), emit.f32(0), emit.f32(1)};
  for (int64_t channel = 0; channel < (lanes == 1 ? 3 : lanes); ++channel)
    channels[channel] = toFloat(emit, emit.lane(value, channel));
  return emit.pack(channels);
}

void lowerProbe(func::FuncOp kernel, ProbeOp probe, Value executions) {
  Emitter emit(probe);
  Value seen = LoadOp::create(emit, executions, ValueRange());
  StoreOp::create(emit, emit.add(seen, emit.i32(1)), executions, ValueRange(), false);
  Value wanted = FieldOp::create(emit, FieldSource::ProbeIteration, 0, 0);
  Value everyTime = emit.compare(arith::CmpIPredicate::eq, wanted, emit.i32(-1));
  enter(emit, kernel, emit.bitOr(everyTime, emit.compare(arith::CmpIPredicate::eq, wanted, seen)));
  Value point = emit.i32(0);
  for (unsigned axis : {2, 1, 0}) {
    Value row = emit.mul(point, gridExtent(emit, kernel, axis));
    point = emit.add(row, idAlong<gpu::GlobalIdOp>(emit, axis));
  }
  Value color = toColor(emit, probe.getValue());
  StoreOp::create(
      emit, color,
      bufferOf(kernel, BindingRole::Probe, MemRefType::get({ShapedType::kDynamic}, color.getType())), point,
      false);
  probe.erase();
}

} // namespace

LogicalResult lowerReports(func::FuncOp kernel, Lowering &lowering) {
  for (gpu::PrintfOp print : collect<gpu::PrintfOp>(kernel))
    if (failed(lowerPrint(kernel, print, lowering)))
      return failure();
  for (cf::AssertOp check : collect<cf::AssertOp>(kernel))
    lowerAssert(kernel, check, lowering);
  SmallVector<ProbeOp> probes = collect<ProbeOp>(kernel);
  if (probes.empty())
    return success();
  Emitter emit(&kernel.front().front());
  Value executions = memref::AllocaOp::create(emit, MemRefType::get({}, emit.getI32Type()));
  StoreOp::create(emit, emit.i32(0), executions, ValueRange(), false);
  for (ProbeOp probe : probes)
    lowerProbe(kernel, probe, executions);
  return success();
}

} // namespace texel
