// texel-lower-vector-accesses: see Passes.td.
//
// Upstream's patterns for these end in `vector.load`, allocate for each transfer, and test only upper bounds.
// Here each element is an access of its own, so the rule for ranges, views, edges and images need no more
// code.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/vectors/Passes.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {
namespace {

/// Where one element lies, and whether it is wanted; null if always.
struct Address {
  SmallVector<Value> indices;
  Value wanted;
};

class AccessLowerer {
public:
  /// `stored` is null for a load. `otherwise` is what it gives for an element that is not wanted: one for
  /// all, or a whole vector.
  AccessLowerer(Operation *op, Value memref, Value stored, Value otherwise, const Choices &choices)
      : emit_(op), op_(op), memref_(memref), stored_(stored), otherwise_(otherwise),
        type_(cast<VectorType>(stored ? stored.getType() : op->getResult(0).getType())),
        shape_(type_.getShape().drop_back(vectorShapeOf(getElementTypeOrSelf(memref)).size())),
        loadsFreely_(!choices.unchecked && !hasAttribute(asArgument(rootOf(memref)), attr::kVolatile)) {}

  void transfer(VectorTransferOpInterface op) {
    // The memref's dimensions that the vector moves along, which are also the mask's, and the vector's for
    // each.
    std::map<unsigned, unsigned> along;
    for (auto [dimension, axis] : llvm::enumerate(op.getPermutationMap().getResults()))
      if (auto moving = dyn_cast<AffineDimExpr>(axis))
        along[moving.getPosition()] = dimension;
    lower([&](const Position &at) {
      Address address{op.getIndices()};
      Position inMask;
      for (auto [axis, dimension] : along) {
        Value index = address.indices[axis] = shifted(address.indices[axis], at[dimension]);
        if (!op.isDimInBounds(dimension))
          address.wanted = emit_.both(address.wanted, emit_.inRange(index, sizeAlong(axis)));
        inMask.push_back(at[dimension]);
      }
      if (inMask.empty())
        inMask.push_back(0);
      address.wanted = emit_.both(address.wanted, partOf(op.getMask(), inMask));
      return address;
    });
  }

  void contiguous(ValueRange first, Value mask) {
    lower([&](const Position &at) { return Address{shifted(first, at), partOf(mask, at)}; });
  }

  /// Only the lanes that are set take an element, each row from its start.
  void packed(ValueRange first, Value mask) {
    Value next;
    lower([&](const Position &at) {
      Address address{shifted(first, at), partOf(mask, at)};
      Value &column = address.indices.back();
      column = at.back() == 0 ? column : next;
      next = emit_.select(address.wanted, shifted(column, 1), column);
      return address;
    });
  }

  /// An offset runs on from one row into the next, as upstream's vectoriser needs.
  void scattered(ValueRange first, Value offsets, Value mask) {
    Value start = first[0];
    SmallVector<Value> sizes(first.size());
    for (size_t axis = 1; axis < first.size(); ++axis) {
      sizes[axis] = emit_.maxS(sizeAlong(axis), emit_.like(start, 1));
      start = emit_.add(emit_.mul(start, sizes[axis]), first[axis]);
    }
    lower([&](const Position &at) {
      Address address{first, partOf(mask, at)};
      Value &rest = address.indices[0];
      rest = emit_.add(start, emit_.cast(partOf(offsets, at), start.getType()));
      for (size_t axis = first.size() - 1; axis > 0; --axis) {
        address.indices[axis] = emit_.remU(rest, sizes[axis]);
        rest = emit_.divU(rest, sizes[axis]);
      }
      return address;
    });
  }

private:
  Value partOf(Value whole, ArrayRef<int64_t> at) {
    if (!whole || whole.getType() == getElementTypeOrSelf(memref_))
      return whole;
    return vector::ExtractOp::create(emit_, whole, at);
  }

  Value shifted(Value index, int64_t step) {
    return step == 0 ? index : emit_.add(index, emit_.like(index, step));
  }

  SmallVector<Value> shifted(ValueRange first, const Position &at) {
    SmallVector<Value> indices = first;
    for (auto [index, step] : llvm::zip(llvm::reverse(indices), llvm::reverse(at)))
      index = shifted(index, step);
    return indices;
  }

  Value sizeAlong(unsigned axis) {
    Value &size = sizes_[axis];
    return size ? size : size = memref::DimOp::create(emit_, memref_, axis);
  }

  Value load(const Address &address, const Position &at) {
    auto load = memref::LoadOp::create(emit_, memref_, address.indices);
    if (!address.wanted)
      return load;
    Value element = emit_.select(address.wanted, load, partOf(otherwise_, at));
    if (!loadsFreely_)
      emit_.guard(load, address.wanted);
    return element;
  }

  void lower(function_ref<Address(const Position &)> addressAt) {
    SmallVector<Value> lanes;
    for (int64_t element = 0; element < elementCount({shape_.begin(), shape_.end()}); ++element) {
      Position at = positionOf(element, shape_);
      Address address = addressAt(at);
      if (stored_)
        emit_.guard(memref::StoreOp::create(emit_, partOf(stored_, at), memref_, address.indices),
                    address.wanted);
      else if (Value loaded = load(address, at); isa<VectorType>(loaded.getType()))
        for (int64_t lane = 0; lane < lanesOf(loaded.getType()); ++lane)
          lanes.push_back(
              vector::ExtractOp::create(emit_, loaded, positionOf(lane, vectorShapeOf(loaded.getType()))));
      else
        lanes.push_back(loaded);
    }
    if (!shape_.empty() && shape_.back() >= kQuad && !isImage(memref_.getType()))
      op_->getParentOfType<func::FuncOp>()->setAttr(attr::kWantsQuads, emit_.getUnitAttr());
    if (stored_)
      return op_->erase();
    replaceOp(op_, vector::FromElementsOp::create(emit_, type_, lanes).getResult());
  }

  Emitter emit_;
  Operation *op_;
  Value memref_;
  Value stored_;
  Value otherwise_;
  VectorType type_;
  /// The vector's dimensions that are not an element's own.
  ArrayRef<int64_t> shape_;
  /// Whether a load that is not wanted does no harm.
  bool loadsFreely_;
  std::map<unsigned, Value> sizes_;
};

} // namespace

LogicalResult lowerVectorAccesses(func::FuncOp kernel, Lowering &lowering) {
  auto loading = [&](auto op, Value otherwise) {
    return AccessLowerer(op, op.getBase(), nullptr, otherwise, lowering.choices);
  };
  auto storing = [&](auto op) {
    return AccessLowerer(op, op.getBase(), op.getValueToStore(), nullptr, lowering.choices);
  };
  kernel.walk([&](Operation *access) {
    using namespace vector;
    if (!isa<VectorDialect>(access->getDialect()))
      return;
    TypeSwitch<Operation *>(access)
        .Case([&](TransferReadOp op) { loading(op, op.getPadding()).transfer(op); })
        .Case([&](TransferWriteOp op) { storing(op).transfer(op); })
        .Case([&](vector::LoadOp op) { loading(op, nullptr).contiguous(op.getIndices(), nullptr); })
        .Case([&](vector::StoreOp op) { storing(op).contiguous(op.getIndices(), nullptr); })
        .Case(
            [&](MaskedLoadOp op) { loading(op, op.getPassThru()).contiguous(op.getIndices(), op.getMask()); })
        .Case([&](MaskedStoreOp op) { storing(op).contiguous(op.getIndices(), op.getMask()); })
        .Case([&](ExpandLoadOp op) { loading(op, op.getPassThru()).packed(op.getIndices(), op.getMask()); })
        .Case([&](CompressStoreOp op) { storing(op).packed(op.getIndices(), op.getMask()); })
        .Case([&](vector::GatherOp op) {
          loading(op, op.getPassThru()).scattered(op.getOffsets(), op.getIndices(), op.getMask());
        })
        .Case([&](ScatterOp op) { storing(op).scattered(op.getOffsets(), op.getIndices(), op.getMask()); });
  });
  return success();
}

} // namespace texel
