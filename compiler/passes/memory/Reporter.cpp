#include "compiler/passes/memory/Reporter.h"

#include "compiler/frontend/Parse.h"

namespace texel {

uint32_t addSite(Lowering &lowering, ReportKind kind, Location location, std::string text,
                 std::vector<ElementType> values) {
  std::vector<ReportSite> &sites = lowering.kernel.shader.sites;
  ReportSite site{kind, locate(location), std::move(text), std::move(values)};
  // Unrolling and inlining repeat a line.
  auto known = llvm::find(sites, site);
  if (known != sites.end())
    return known - sites.begin();
  sites.push_back(std::move(site));
  return sites.size() - 1;
}

Value bufferOf(func::FuncOp kernel, BindingRole role, Type type) {
  Builder builder(kernel.getContext());
  auto mark = RoleAttr::get(kernel.getContext(), role);
  for (BlockArgument argument : kernel.getArguments())
    if (kernel.getArgAttr(argument.getArgNumber(), attr::kRole) == mark)
      return argument;
  return appendArgument(kernel, type,
                        {{attr::kRole, mark}, {attr::kName, builder.getStringAttr(cat("texel_", role))}});
}

void emitRecord(Emitter &emit, func::FuncOp kernel, Value site, ValueRange words, bool failure) {
  Value buffer = bufferOf(kernel, BindingRole::Report, MemRefType::get({report::kWords}, emit.getI32Type()));
  auto update = [&](arith::AtomicRMWKind kind, uint32_t word, Value value) -> Value {
    return memref::AtomicRMWOp::create(emit, kind, value, buffer,
                                       emit.cast(emit.i32(word), emit.getIndexType()));
  };
  if (failure)
    update(arith::AtomicRMWKind::maxu, report::kFailedSite, emit.add(site, emit.i32(1)));
  Value slot = update(arith::AtomicRMWKind::addi, report::kCount, emit.i32(1));

  OpBuilder::InsertionGuard restore(emit);
  emit.setInsertionPoint(
      scf::IfOp::create(emit, emit.inRange(slot, emit.i32(report::kMaxRecords)), false).thenYield());
  SmallVector<Value> record = {site};
  for (unsigned axis = 0; axis < 3; ++axis)
    record.push_back(idAlong<gpu::GlobalIdOp>(emit, axis));
  llvm::append_range(record, words);
  Value start = emit.mul(slot, emit.i32(report::kRecordWords));
  for (auto [position, word] : llvm::enumerate(record))
    StoreOp::create(emit, word, buffer, emit.add(start, emit.i32(report::kFirstRecord + position)), false);
}

MemRefType wordsType(func::FuncOp kernel, int64_t count, Space space) {
  MLIRContext *context = kernel.getContext();
  return MemRefType::get({count}, IntegerType::get(context, 32), AffineMap(), spaceAttribute(context, space));
}

Value flatReport(func::FuncOp kernel) {
  return bufferOf(kernel, BindingRole::Report, wordsType(kernel, report::kWords, Space::StorageBuffer));
}

void raiseReportWord(Emitter &emit, func::FuncOp kernel, uint32_t word, Value value) {
  memref::AtomicRMWOp::create(emit, arith::AtomicRMWKind::maxu, value, flatReport(kernel),
                              emit.cast(emit.i32(word), emit.getIndexType()));
}

} // namespace texel
