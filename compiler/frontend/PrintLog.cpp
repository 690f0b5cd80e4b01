#include "compiler/frontend/PrintLog.h"

#include "compiler/core/program/Printing.h"
#include "compiler/frontend/Building.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace texel {
namespace {

using namespace print_log;

/// For the prints whose length the source does not fix, and for all together.
constexpr int64_t kOpenEndedPositions = 1 << 20;
constexpr int64_t kMaxPositions = 1 << 24;

/// The positions of a record that do not depend on a memref's sizes.
int64_t fixedPositions(const PrintSite &site) {
  if (site.kind == PrintKind::Memref || site.kind == PrintKind::MemrefShape)
    return 2 + (2 * std::ssize(site.shape));
  return 1 + (site.kind == PrintKind::Value ? elementCount(site.shape) * positionsFor(site.element) : 0);
}

class RecordWriter {
public:
  RecordWriter(const Print &print, const std::map<std::string_view, Value> &logs, int64_t capacity)
      : builder_(print.op->getLoc(), print.op), print_(print), logs_(logs), capacity_(capacity) {}

  void write(uint32_t number) {
    const PrintSite &site = print_.site;
    start_ = arith::MinUIOp::create(builder_, counter(kWanted), index(capacity_));
    put(index(number), next(1));
    Value length = index(fixedPositions(site));
    if (site.kind == PrintKind::Value)
      for (Value scalar : scalarsOf(builder_, print_.value))
        put(scalar, next(positionsFor(site.element)));
    else if (site.kind != PrintKind::Text)
      length = add(length, putMemref());
    Value end = add(start_, length);
    Value fits = arith::CmpIOp::create(builder_, arith::CmpIPredicate::ule, end, index(capacity_));
    put(arith::SelectOp::create(builder_, fits, end, counter(kFilled)), index(kFilled));
    put(end, index(kWanted));
  }

private:
  Value index(int64_t number) { return arith::ConstantIndexOp::create(builder_, number); }
  Value add(Value a, Value b) { return arith::AddIOp::create(builder_, a, b); }
  Value multiply(Value a, Value b) { return arith::MulIOp::create(builder_, a, b); }
  Value counter(uint32_t word) {
    return arith::IndexCastOp::create(builder_, builder_.getIndexType(),
                                      memref::LoadOp::create(builder_, logs_.at(kWords), index(word)));
  }
  Value next(int64_t count) { return add(start_, index(kFirstRecord + std::exchange(used_, used_ + count))); }

  void put(Value scalar, Value position) {
    ElementType element = *elementTypeOf(scalar.getType());
    Value log = logs_.at(logFor(element));
    Type stored = getElementTypeOrSelf(log);
    if (positionsFor(element) == 2) {
      Value shift = arith::ConstantOp::create(builder_, builder_.getIntegerAttr(scalar.getType(), 32));
      put(arith::TruncIOp::create(builder_, stored, arith::ShRUIOp::create(builder_, scalar, shift)),
          add(position, index(1)));
      scalar = arith::TruncIOp::create(builder_, stored, scalar);
    } else if (element.kind == ScalarKind::Index) {
      scalar = arith::IndexCastOp::create(builder_, stored, scalar);
    } else if (scalar.getType() != stored) {
      scalar = element.isFloat() ? Value(arith::ExtFOp::create(builder_, stored, scalar))
                                 : Value(arith::ExtUIOp::create(builder_, stored, scalar));
    }
    memref::StoreOp::create(builder_, scalar, log, position);
  }

  /// Returns the positions that the elements take.
  Value putMemref() {
    SmallVector<Value> sizes = extentsOf(builder_, print_.value);
    SmallVector<Value> rowMajor(sizes.size());
    Value count = index(1);
    for (size_t i = sizes.size(); i-- > 0;)
      count = multiply(rowMajor[i] = count, sizes[i]);
    Value offset = index(0);
    SmallVector<Value> strides = rowMajor;
    if (auto type = dyn_cast<MemRefType>(print_.value.getType()); type && !type.getLayout().isIdentity()) {
      auto layout = memref::ExtractStridedMetadataOp::create(builder_, print_.value);
      offset = layout.getOffset();
      strides = llvm::to_vector_of<Value>(layout.getStrides());
    }
    put(offset, next(1));
    for (Value number : llvm::concat<Value>(sizes, strides))
      put(number, next(1));
    if (print_.site.kind == PrintKind::MemrefShape)
      return index(0);
    Value width = index(positionsFor(print_.site.element));
    putElements(sizes, rowMajor, width);
    return multiply(arith::MinUIOp::create(builder_, count, index(capacity_)), width);
  }

  void putElements(ArrayRef<Value> sizes, ArrayRef<Value> strides, Value width) {
    OpBuilder::InsertionGuard restore(builder_);
    Value position = next(0);
    Value zero = index(0);
    Value one = index(1);
    SmallVector<Value> indices;
    for (auto [size, stride] : llvm::zip(sizes, strides)) {
      auto loop = scf::ForOp::create(builder_, zero, size, one);
      builder_.setInsertionPointToStart(loop.getBody());
      indices.push_back(loop.getInductionVar());
      position = add(position, multiply(multiply(indices.back(), stride), width));
    }
    put(isa<TensorType>(print_.value.getType())
            ? Value(tensor::ExtractOp::create(builder_, print_.value, indices))
            : Value(memref::LoadOp::create(builder_, print_.value, indices)),
        position);
  }

  ImplicitLocOpBuilder builder_;
  const Print &print_;
  const std::map<std::string_view, Value> &logs_;
  int64_t capacity_;
  Value start_;
  int64_t used_ = 0;
};

} // namespace

LogSizes sizeLogs(ArrayRef<Print> prints, function_ref<bool(Operation *)> runsOnce) {
  int64_t total = 0;
  int64_t longest = 0;
  bool isOpenEnded = false;
  for (const Print &print : prints) {
    const PrintSite &site = print.site;
    bool isDynamic = site.kind == PrintKind::Memref && llvm::is_contained(site.shape, kDynamic);
    isOpenEnded |= isDynamic || !runsOnce(print.op);
    longest = std::max(longest, fixedPositions(site));
    total += fixedPositions(site);
    if (site.kind == PrintKind::Memref && !isDynamic)
      total += std::min(elementCount(site.shape), kMaxPositions) * positionsFor(site.element);
  }
  int64_t capacity = std::min(total + (isOpenEnded ? kOpenEndedPositions : 0), kMaxPositions);
  return {capacity, kFirstRecord + capacity + longest};
}

std::map<std::string_view, Type> logsFor(ArrayRef<Print> prints) {
  Builder builder(prints[0].op->getContext());
  std::map<std::string_view, Type> logs = {{kWords, builder.getI32Type()}};
  for (const Print &print : prints)
    if (std::string_view name = logFor(print.site.element); print.value && name != kWords)
      logs[name] = name == kDoubles ? builder.getF64Type() : builder.getF32Type();
  return logs;
}

void appendRecord(const Print &print, uint32_t number, const std::map<std::string_view, Value> &logs,
                  int64_t capacity) {
  RecordWriter(print, logs, capacity).write(number);
}

} // namespace texel
