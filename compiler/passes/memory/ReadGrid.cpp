// texel-read-grid: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Passes.h"

namespace texel {

LogicalResult readGrid(func::FuncOp kernel, Lowering &lowering) {
  std::optional<IndirectGrid> indirect = Launch::of(kernel).grid.indirect;
  if (!indirect)
    return success();
  lowering.note(NoteTopic::Schedule, kernel.getLoc(),
                "an earlier launch computes the grid, so this is an indirect dispatch");
  Emitter emit(&kernel.front().front());
  emit.setLoc(kernel.getLoc());
  auto word = [&](uint32_t number, const Twine &name) -> Value {
    Value index = emit.cast(emit.i32(number), emit.getIndexType());
    return named(memref::LoadOp::create(emit, kernel.getArgument(indirect->argument), index), name);
  };
  for (FieldOp field : collect<FieldOp>(kernel)) {
    uint32_t axis = field.getIndex();
    emit.setInsertionPoint(field);
    if (field.getSource() == FieldSource::Grid) {
      replaceOp(field, word(IndirectGrid::kGridWord + axis, "grid_" + Twine("xyz"[axis])));
    } else if (field.getSource() == FieldSource::Base && indirect->folds() && axis != 1) {
      Value base = FieldOp::create(emit, FieldSource::Base, 0, axis);
      Value row = idAlong<gpu::BlockIdOp>(emit, 2);
      replaceOp(field, named(axis == 0 ? emit.add(base, emit.mul(row, word(0, "workgroups_x")))
                                       : emit.sub(base, row),
                             "first_" + Twine("xyz"[axis])));
    }
  }
  return success();
}

} // namespace texel
