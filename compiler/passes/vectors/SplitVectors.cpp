// texel-split-vectors: see Passes.td.
//
// Each wide value is known by where its lanes are. An operation that only moves lanes makes no code, and one
// that computes gets its operands as pieces. Upstream's unrolling would leave slices for canonicalisation to
// clear, and does not reach through loops and branches.
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/types/Splice.h"
#include "compiler/passes/vectors/Passes.h"
#include "compiler/passes/vectors/Pieces.h"

namespace texel {
namespace {

SmallVector<Type> pieceTypesOfAll(TypeRange types) {
  SmallVector<Type> pieces;
  for (Type type : types)
    pieces.append(pieceTypesOf(type));
  return pieces;
}

class Splitter {
public:
  LogicalResult run(func::FuncOp kernel) {
    if (failed(split(kernel.front())))
      return failure();
    for (Operation *op : spent_)
      op->dropAllReferences();
    for (Operation *op : spent_)
      op->erase();
    for (auto [block, count] : spentArguments_)
      block->eraseArguments(0, count);
    return success();
  }

private:
  LogicalResult split(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      Operation *holder = &op;
      if (usesWide(&op) || isCompositeVectorOperation(&op)) {
        spent_.push_back(&op);
        if (op.getNumRegions() != 0 || op.hasTrait<OpTrait::IsTerminator>())
          holder = splitControl(&op);
        else if (!splitOperation(&op))
          return op.emitError() << "'" << op.getName()
                                << "' cannot take these vectors; give it slices of 2 to 4 lanes";
      }
      for (Region &region : holder->getRegions())
        for (Block &inner : region)
          if (failed(split(inner)))
            return failure();
    }
    return success();
  }

  LaneList lanesOfValue(Value value) const {
    return isWide(value.getType()) ? lanes_.lookup(value) : lanesIn(value);
  }

  SmallVector<Value> piecesOf(Emitter &emit, Value value) const {
    return isWide(value.getType()) ? assemble(emit, lanes_.at(value), value.getType())
                                   : SmallVector<Value>{value};
  }

  void define(Emitter &emit, Value value, LaneList lanes) {
    if (isWide(value.getType()))
      lanes_[value] = std::move(lanes);
    else
      defineByPieces(value, assemble(emit, lanes, value.getType()));
  }

  void defineByPieces(Value value, ValueRange pieces) {
    if (!isWide(value.getType())) {
      passLabel(value, pieces[0]);
      return value.replaceAllUsesWith(pieces[0]);
    }
    if (std::string name = nameOr(value, ""); !name.empty())
      for (Value piece : pieces)
        nameValue(piece, name);
    lanes_[value] = lanesIn(pieces);
  }

  void defineAll(ValueRange values, ValueRange pieces) {
    for (Value value : values) {
      size_t count = pieceTypesOf(value.getType()).size();
      defineByPieces(value, pieces.take_front(count));
      pieces = pieces.drop_front(count);
    }
  }

  /// Loops, branches and their terminators hand on each piece.
  Operation *splitControl(Operation *op) {
    Emitter emit(op);
    OperationState state(emit.getLoc(), op->getName());
    for (Value operand : op->getOperands())
      state.addOperands(piecesOf(emit, operand));
    state.addTypes(pieceTypesOfAll(op->getResultTypes()));
    state.addAttributes(op->getAttrs());
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        SmallVector<Value> old(block.getArguments());
        for (Value argument : old)
          for (Type type : pieceTypesOf(argument.getType()))
            block.addArgument(type, stepsOf(argument.getLoc()));
        defineAll(old, block.getArguments().drop_front(old.size()));
        spentArguments_.emplace_back(&block, old.size());
      }
      state.addRegion()->takeBody(region);
    }
    Operation *made = emit.OpBuilder::create(state);
    defineAll(op->getResults(), made->getResults());
    return made;
  }

  void splitElementwise(Emitter &emit, Operation *op) {
    auto in = llvm::map_to_vector(op->getOperands(), [&](Value operand) { return piecesOf(emit, operand); });
    SmallVector<SmallVector<Value>> out(op->getNumResults());
    for (auto [piece, model] : llvm::enumerate(pieceTypesOf(op->getResult(0).getType()))) {
      SmallVector<Value> operands =
          llvm::map_to_vector(in, [&, i = piece](ArrayRef<Value> all) { return all[i % all.size()]; });
      Operation *copy = isa<vector::FMAOp>(op)
                            ? math::FmaOp::create(emit, operands[0], operands[1], operands[2])
                            : emit.clone(*op);
      copy->setOperands(operands);
      copy->setLoc(emit.getLoc());
      for (auto [result, pieces] : llvm::zip(copy->getResults(), out)) {
        if (isWide(result.getType()))
          result.setType(withLanes(getElementTypeOrSelf(result), lanesOf(model)));
        pieces.push_back(result);
      }
    }
    for (auto [result, pieces] : llvm::zip(op->getResults(), out))
      defineByPieces(result, pieces);
  }

  void splitConstant(Emitter &emit, Value value, ArrayRef<Attribute> lanes) {
    SmallVector<Value> pieces;
    for (Type type : pieceTypesOf(value.getType())) {
      auto vector = dyn_cast<VectorType>(type);
      Attribute contents =
          vector ? DenseElementsAttr::get(vector, lanes.take_front(lanesOf(type))) : lanes[0];
      pieces.push_back(arith::ConstantOp::create(emit, cast<TypedAttr>(contents)));
      lanes = lanes.drop_front(lanesOf(type));
    }
    defineByPieces(value, pieces);
  }

  static LaneList select(Emitter &emit, Value condition, ArrayRef<Lane> a, ArrayRef<Lane> b, Type type) {
    SmallVector<Value> pieces = assemble(emit, a, type);
    for (auto [piece, other] : llvm::zip(pieces, assemble(emit, b, type)))
      piece = emit.select(condition, piece, other);
    return lanesIn(pieces);
  }

  /// Calls `visit` with the first lane of each part that `position` may name, and the condition that it does:
  /// null if it must. A position that does not exist gives poison, so any part will do for it.
  static void forEachPart(Emitter &emit, ArrayRef<OpFoldResult> position, Type whole,
                          function_ref<void(int64_t, Value)> visit) {
    ArrayRef<int64_t> shape = vectorShapeOf(whole);
    Position choices;
    for (auto [index, size] : llvm::zip(position, shape))
      choices.push_back(isa<Value>(index) ? size : 1);
    for (int64_t choice = 0; choice < elementCount({choices.begin(), choices.end()}); ++choice) {
      Position at = positionOf(choice, choices);
      Value matches;
      for (auto [index, given] : llvm::zip(at, position)) {
        if (auto value = dyn_cast<Value>(given))
          matches =
              emit.both(matches, emit.compare(arith::CmpIPredicate::eq, value, emit.like(value, index)));
        else
          index = std::max<int64_t>(*getConstantIntValue(given), 0);
      }
      at.resize(shape.size());
      visit(laneOf(at, shape), matches);
    }
  }

  LaneList extract(Emitter &emit, vector::ExtractOp op) const {
    LaneList all = lanesOfValue(op.getSource());
    LaneList part;
    forEachPart(emit, op.getMixedPosition(), op.getSourceVectorType(), [&](int64_t first, Value matches) {
      ArrayRef<Lane> here = ArrayRef(all).slice(first, lanesOf(op.getType()));
      part = part.empty() ? LaneList(here) : select(emit, matches, here, part, op.getType());
    });
    return part;
  }

  LaneList insert(Emitter &emit, vector::InsertOp op) {
    // A chain of inserts shares one list.
    LaneList all = isWide(op.getType()) && op.getDest().hasOneUse() ? std::move(lanes_[op.getDest()])
                                                                    : lanesOfValue(op.getDest());
    LaneList part = lanesOfValue(op.getValueToStore());
    forEachPart(emit, op.getMixedPosition(), op.getType(), [&](int64_t first, Value matches) {
      llvm::copy(matches ? select(emit, matches, part, ArrayRef(all).slice(first, part.size()),
                                  op.getValueToStoreType())
                         : part,
                 all.begin() + first);
    });
    return all;
  }

  LaneList reduce(Emitter &emit, vector::ReductionOp op) const {
    Value total = op.getAcc();
    for (Value piece : piecesOf(emit, op.getVector())) {
      if (isa<VectorType>(piece.getType()))
        total = vector::ReductionOp::create(emit, op.getKind(), piece, total, op.getFastmath());
      else
        total = total ? vector::makeArithReduction(emit, emit.getLoc(), op.getKind(), total, piece,
                                                   op.getFastmathAttr())
                      : piece;
    }
    return {{total}};
  }

  /// The result's lanes, for an operation with one result that works on all its operands' lanes; else none.
  static LaneList rearrange(Formula &emit, Operation *op, ArrayRef<Lane> in) {
    Type type = op->getResult(0).getType();
    ArrayRef<int64_t> from = vectorShapeOf(op->getOperand(0).getType());
    if (isa<vector::ShapeCastOp, vector::FromElementsOp>(op) ||
        (isa<vector::BitCastOp>(op) && op->getOperand(0).getType() == type))
      return LaneList(in);
    if (isa<vector::BitCastOp>(op)) {
      Terms scalars =
          llvm::map_to_vector<4>(in, [&](Lane lane) { return emit(emit.lane(lane.holder, lane.index)); });
      return lanesIn(valuesOf(splice(scalars, getElementTypeOrSelf(type))));
    }
    LaneList out;
    auto shuffle = dyn_cast<vector::ShuffleOp>(op);
    for (int64_t lane = 0; lane < lanesOf(type); ++lane) {
      if (isa<vector::InterleaveOp>(op)) {
        out.push_back(in[(lane / 2) + (lane % 2 * in.size() / 2)]);
      } else if (shuffle) {
        int64_t row = lanesOf(type) / std::ssize(shuffle.getMask());
        out.push_back(in[(std::max<int64_t>(shuffle.getMask()[lane / row], 0) * row) + (lane % row)]);
      } else if (isa<vector::BroadcastOp>(op)) {
        Position at = positionOf(lane, vectorShapeOf(type).take_back(from.size()));
        for (auto [index, size] : llvm::zip(at, from))
          index = size == 1 ? 0 : index;
        out.push_back(in[laneOf(at, from)]);
      }
    }
    return out;
  }

  bool splitOperation(Operation *op) {
    if (op->getNumResults() == 0)
      return false;
    Formula emit(op);
    Value result = op->getResult(0);
    int64_t count = lanesOf(result.getType());
    if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
      splitConstant(emit, result,
                    llvm::to_vector(cast<DenseElementsAttr>(constant.getValue()).getValues<Attribute>()));
    } else if (isa<vector::StepOp>(op)) {
      splitConstant(emit, result, llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) -> Attribute {
                      return emit.getIndexAttr(lane);
                    }));
    } else if (isa<ub::PoisonOp>(op)) {
      define(emit, result, LaneList(count, {emit.zero(getElementTypeOrSelf(result))}));
    } else if (op->hasTrait<OpTrait::Elementwise>() || isa<gpu::GPUDialect>(op->getDialect())) {
      splitElementwise(emit, op);
    } else if (auto part = dyn_cast<vector::ExtractOp>(op)) {
      define(emit, result, extract(emit, part));
    } else if (auto whole = dyn_cast<vector::InsertOp>(op)) {
      define(emit, result, insert(emit, whole));
    } else if (auto reduction = dyn_cast<vector::ReductionOp>(op)) {
      define(emit, result, reduce(emit, reduction));
    } else {
      return splitRearrangement(emit, op);
    }
    return true;
  }

  bool splitRearrangement(Formula &emit, Operation *op) {
    LaneList in;
    for (Value operand : op->getOperands())
      in.append(lanesOfValue(operand));
    if (isa<vector::ToElementsOp, vector::DeinterleaveOp>(op)) {
      for (OpResult result : op->getResults()) {
        LaneList dealt;
        for (size_t lane = result.getResultNumber(); lane < in.size(); lane += op->getNumResults())
          dealt.push_back(in[lane]);
        define(emit, result, std::move(dealt));
      }
      return true;
    }
    LaneList out = in.empty() ? in : rearrange(emit, op, in);
    if (out.empty())
      return false;
    define(emit, op->getResult(0), std::move(out));
    return true;
  }

  DenseMap<Value, LaneList> lanes_;
  SmallVector<Operation *> spent_;
  SmallVector<std::pair<Block *, size_t>> spentArguments_;
};

} // namespace

LogicalResult splitVectors(func::FuncOp kernel, Lowering &) { return Splitter().run(kernel); }

} // namespace texel
