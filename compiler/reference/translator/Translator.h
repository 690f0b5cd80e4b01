// Turns the source's operations into the machine's instructions, one by one and as they are written.
#pragma once

#include "compiler/frontend/Parse.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/reference/machine/Code.h"

namespace mlir::linalg {
class SoftmaxOp;
} // namespace mlir::linalg
namespace mlir::tensor {
class ConcatOp;
class PadOp;
} // namespace mlir::tensor

namespace texel::reference {

using Registers = SmallVector<Register>;

/// What the routines of one source share.
struct Translation {
  const DenseMap<Value, std::string> &names;
  Workspace &workspace;
  const Choices &choices;
  /// Whether to record each value for a trace.
  bool records = false;
  /// Whether a `gpu.func`'s own workgroup size beats its launch's.
  bool statedWorkgroupsWin = false;
  Code code;
  std::map<Operation *, uint32_t> routines;
  /// The places in `code.memrefs` of the globals that can change.
  std::map<Operation *, uint32_t> variables;

  /// The place in `code.routines` of a kernel or of the entry, which is translated the first time.
  uint32_t routineFor(FunctionOpInterface function);
};

/// Calls the memory that each result comes from `resultN`, so that a trace finds what wrote it.
void nameResults(FunctionOpInterface entry, DenseMap<Value, std::string> &names);

class Translator {
public:
  Translator(Translation &translation, Signature signature);
  Routine translate(FunctionOpInterface function);

private:
  struct Range {
    Register lower;
    Register upper;
    Register step;
  };
  /// A lane of a register; with no index, a register that holds a scalar.
  struct Lane {
    Register holder;
    std::optional<int64_t> index = {};
  };
  using LaneList = SmallVector<Lane>;
  /// Takes the counters and the carried values, and gives the next carried values.
  using LoopBody = function_ref<Registers(ArrayRef<Register>, ArrayRef<Register>)>;

  // Translator.cpp: registers and instructions.
  Register fresh(bool isView = false);
  Register freshLike(Type type) { return fresh(isa<MemRefType, TensorType>(type)); }
  Registers freshLike(TypeRange types);
  Register constant(Datum value);
  Register indexConstant(int64_t value);
  Register of(Value value) const { return value ? registers_.lookup(value) : kNone; }
  Register ofMixed(OpFoldResult value);
  Registers all(ValueRange values) const;
  void bind(ValueRange values, ArrayRef<Register> registers);
  void bindResult(Register result) { bind(op_->getResults(), result); }
  void record(Location location, const std::string &name, Type type, Register value);
  /// Of a wide vector, one lane's.
  ElementType elementOf(Type type) const;
  [[noreturn]] void unsupported() const;

  uint32_t addSite(SourceLocation location, StringRef name);
  /// Appends an instruction at the current operation's site, and returns its place.
  uint32_t emit(Instruction instruction);
  /// The same, with a fresh result.
  Register compute(Instruction instruction, bool isView = false);
  Register lanes(StringRef function, LaneRule rule, ArrayRef<Register> operands);
  Register lanes(StringRef function, ElementType type, ArrayRef<Register> operands) {
    return lanes(function, {type, type}, operands);
  }
  Register compare(arith::CmpIPredicate predicate, ElementType type, Register a, Register b);
  /// As if all at once.
  void move(ArrayRef<Register> to, ArrayRef<Register> from);
  /// Makes the jump at `jump` go to the next instruction.
  void land(uint32_t jump) { routine_.instructions[jump].number = routine_.instructions.size(); }

  void translateOperation(Operation *op);
  bool translateCall();
  Registers inlineRegion(Region &region, ArrayRef<Register> arguments);
  /// Up to its terminator.
  void translateBlock(Block &block);
  void translateBranch(Operation *branch, SmallVector<std::pair<uint32_t, Block *>> &jumps);

  // Values.cpp. Each `translate…` returns false for an operation that is not its own.
  bool translateArithmetic();
  Register constant(Attribute value, Type type);
  void translateLanewise(StringRef function);
  bool translateMaths();
  Register permute(ArrayRef<std::pair<Register, int64_t>> sources);
  Register spread(Register scalar, int64_t count);
  Register reduce(StringRef function, ElementType type, Register vector, Register first = kNone);
  static StringRef combinerOf(StringRef kind, bool isFloat);

  // Vectors.cpp. A wide vector's register holds nothing: it stands for one register for each lane.
  bool translateByLanes();
  bool translateVector();
  LaneList unpack(Register value, Type type);
  LaneList unpack(Value value) { return unpack(of(value), value.getType()); }
  Register scalar(Lane lane);
  Register pack(ArrayRef<Lane> lanes, Type type);
  /// A value with the lane that `laneAt` gives for each position.
  Register generate(Type type, function_ref<Lane(Position)> laneAt);
  Lane poisonLane(Fault fault);
  Register choose(Register condition, Lane ifTrue, Lane ifFalse);
  bool translateRearrangement();
  void translatePositioned(Value whole, ArrayRef<OpFoldResult> position, Value inserted);
  void translateBitcast(vector::BitCastOp op);
  /// The lanes of the `vector.mask` around the operation; none without one.
  LaneList outerMask();

  // Graphics.cpp
  bool translateGraphics();
  void translateMatrix();
  /// Of the lanes of a square matrix; and of those that are left without a row and a column.
  Register determinant(ArrayRef<Lane> matrix, size_t size);
  Register minorOf(ArrayRef<Lane> matrix, size_t size, size_t row, size_t column);
  bool translateBits();
  bool translatePacking();
  bool translateSubgroup();

  // VectorReductions.cpp
  bool translateVectorReduction();
  /// `value` joins `total` unless a lane of `mask`, which may be empty, says no.
  void accumulate(Lane &total, vector::CombiningKind kind, Lane value, ArrayRef<Lane> mask = {},
                  int64_t lane = 0);
  void translateContraction(vector::ContractionOp op);
  void translateScan(vector::ScanOp op);

  // VectorAccesses.cpp
  struct LaneAccess;
  bool translateVectorAccess();
  /// Loads the result, or stores `stored`, an element of the memref at a time.
  void accessLanes(Value memref, Value stored, ArrayRef<Lane> otherwise,
                   function_ref<LaneAccess(Position)> accessAt);
  void translateTransfer(VectorTransferOpInterface op, Value stored, Value padding);
  void translateContiguous(Value memref, Registers first, Value stored, Value mask = {},
                           Value otherwise = {});
  void translateScattered(Value memref, ValueRange first, Value steps, Value stored, Value mask,
                          Value otherwise);

  // Control.cpp
  bool translateControl();
  bool translateGpu();
  Registers branch(Register condition, TypeRange types, function_ref<Registers()> then,
                   function_ref<Registers()> otherwise);
  Registers switchCases(scf::IndexSwitchOp op);
  Registers whileLoop(scf::WhileOp op);
  Registers loop(Range range, LaneRule rule, ArrayRef<Register> initial, LoopBody body);
  /// The first `parallel` loops give the invocations, if the nest is a pass.
  Registers loopNest(ArrayRef<Range> ranges, size_t parallel, ArrayRef<Register> initial, LoopBody body);
  void beginPoint(size_t loops);
  Register wait(Instruction instruction);
  Register allReduce(gpu::AllReduceOp op);

  // Loops.cpp: affine and linalg.
  bool translateAffine();
  bool translateLinalg();
  Register evaluate(AffineExpr expression, unsigned dimensions, ArrayRef<Register> operands);
  Registers evaluate(AffineMap map, ArrayRef<Register> operands);
  Register extreme(StringRef function, AffineMap map, ValueRange operands);

  // Tensors.cpp
  bool translateTensor();
  std::optional<Register> makeTensor();
  void update(DestinationStyleOpInterface op);
  void translateElementwise();
  Register pad(tensor::PadOp op);
  Register concatenate(tensor::ConcatOp op);
  Register reshape(ArrayRef<Register> extents);
  template <class Slice> Register windowOf(Slice slice, Register whole, Value part);
  Register newTensor(Value like, ArrayRef<Register> extents);
  Register copyOf(Value shaped, Value like);
  /// The operands, with each tensor in memory that nothing else sees.
  Registers own(MutableArrayRef<OpOperand> uses);
  /// What the operation writes for a destination, and reads for any other operand.
  Register outputOf(OpOperand &operand);
  Registers extentsOf(Value shaped);
  Registers extentsOf(Value shaped, ValueRange dynamic);
  Register isInside(Value shaped, ArrayRef<Register> at);
  Register loadOr(Value shaped, ArrayRef<Register> at, function_ref<Registers()> otherwise);
  void forEachIndex(ArrayRef<Register> extents, function_ref<void(ArrayRef<Register>)> body);
  /// The current operation's result.
  Register generate(ArrayRef<Register> extents, function_ref<Register(ArrayRef<Register>)> element);
  /// An elementwise operation on one element of each of these types.
  Registers applyToElements(OperationName name, ArrayRef<NamedAttribute> attributes, TypeRange from,
                            TypeRange to, ArrayRef<Register> operands);

  // Relayouts.cpp: linalg's operations with no body.
  bool translateRelayout();
  void softmax(linalg::SoftmaxOp op);
  template <class Relayout> Registers unpackIndices(Relayout op, ArrayRef<Register> packed);

  // Memrefs.cpp
  bool translateAccess();
  bool translateAllocation();
  static ViewSettings settingsOf(Type type);
  /// Its place in `Code::memrefs`.
  uint32_t describe(Value memref, Storage storage);
  Register fixedMemory(Value memref, Storage storage, const void *key, Attribute contents = {});
  Register load(Register view, ArrayRef<Register> indices, bool atomic = false);
  void store(Register view, ArrayRef<Register> indices, Type type, Register value, bool atomic = false);
  Register dimension(Register view, int64_t dimension);

  // Views.cpp. A view of wide vectors has their lanes as further dimensions.
  bool translateView();
  void translateMetadata(memref::ExtractStridedMetadataOp op);
  Register reinterpret(Value view, Value source, Register offset, ArrayRef<Register> sizes,
                       ArrayRef<Register> strides);
  /// The sizes of a new memref of this type, as it is stored.
  Registers extentsOf(MemRefType type, ValueRange dynamicSizes);

  Translation &translation_;
  Code &code_;
  Routine routine_;
  DenseMap<Value, Register> registers_;
  std::vector<bool> isView_;
  /// The lanes of wide vectors, and the elements of views of them.
  DenseMap<Register, Registers> wideLanes_;
  DenseMap<Register, Type> wideElements_;
  DenseMap<const void *, Register> fixed_;
  std::map<int64_t, Register> indexConstants_;
  std::vector<EnclosingLoop> loops_;
  /// The counters of the linalg operation being translated, by its dimensions.
  Registers iterators_;
  Operation *op_ = nullptr;
  uint32_t site_ = 0;
  /// Whether this is host code, outside its passes.
  bool onHost_;
  /// The loop nest that is a pass of the host code, or for `affine.for` its innermost parallel loop.
  Operation *pointLoop_ = nullptr;
  /// The operation whose tensors have been copied for it to change.
  Operation *updating_ = nullptr;
};

constexpr ElementType kIndex = {ScalarKind::Index};
constexpr ElementType kBool = {ScalarKind::Integer, 1};

} // namespace texel::reference
