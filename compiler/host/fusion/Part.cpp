#include "compiler/host/fusion/Part.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Entry.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/reductions/Cells.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"

namespace texel::fusion {

namespace {

/// Beyond this, neighbours share nothing.
constexpr int64_t kMaxOffset = 64;

std::optional<Domain> gridOf(Part &part, const Extents &extents) {
  const GridRule &rule = part.signature.grid;
  Domain domain;
  for (auto [axis, extent] : llvm::enumerate(domain))
    if (!part.launch.getGrid().empty())
      extent = extents.of(part.launch.getGrid()[axis]);
    else if (rule.size)
      extent = {nullptr, (*rule.size)[axis]};
    else
      return rule.argument && rule.laneRank == 0
                 ? extents.domainOf(part.launch.getArguments()[*rule.argument])
                 : std::nullopt;
  return domain;
}

bool sharesMemoryAcrossInvocations(func::FuncOp kernel) {
  return llvm::any_of(kernel.getArguments(), [](BlockArgument argument) {
    return hasAttribute(argument, attr::kVolatile) || hasAttribute(argument, attr::kCoherent);
  });
}

class Analysis {
public:
  Analysis(Part &part, const Extents &extents) : part_(part), extents_(extents) {}

  /// Has an invocation keep its own element of a memref in a value, and store it once: a sum in memory, or a
  /// store in each branch, then fills the memref like any other.
  void gatherStores(BlockArgument argument, Value memory) {
    Use use{memory};
    SmallVector<memref::StoreOp> stores;
    follow(argument, use, stores);
    std::optional<Domain> domain = extents_.domainOf(memory);
    if (stores.empty() || use.opaque || part_.signature.observesWorkgroup || !domain || !keepsBytes(memory) ||
        (stores.size() == 1 && fills(stores[0], use)))
      return;
    auto isAccess = [&](Operation *op) {
      return isa<memref::LoadOp, memref::StoreOp>(op) &&
             withoutCasts(op->getOperand(isa<memref::StoreOp>(op) ? 1 : 0)) == argument;
    };
    auto indicesOf = [](Operation *op) {
      return op->getOperands().drop_front(isa<memref::StoreOp>(op) ? 2 : 1);
    };
    auto isOwn = [&](Operation *access) {
      Operation *outer = access->getParentOp();
      while (isa<scf::ForOp, scf::IfOp>(outer))
        outer = outer->getParentOp();
      return outer == *part_.body && offsetOf(access, indicesOf(access), memory) == Offset{};
    };
    SmallVector<Operation *> accesses = llvm::filter_to_vector(collect<Operation *>(*part_.body), isAccess);
    Block &top = part_.body->front();
    Operation *first = top.findAncestorOpInBlock(*accesses[0]);
    SmallVector<Value> indices = indicesOf(accesses[0]);
    if (!llvm::all_of(accesses, isOwn) ||
        !llvm::all_of(indices, [&](Value index) { return hoistBefore(first, index); }) ||
        !extents_.equal(part_.domain, *domain, part_.assumed))
      return;

    Emitter last(stores[0]);
    std::optional<Format> format = storedFormatOf(memory);
    for (memref::StoreOp store : stores)
      if (Emitter emit(store); format && !use.reads.empty() &&
                               format != losslessFormat(*elementTypeOf(store.getValue().getType())))
        store.getValueMutable().set(QuantizeOp::create(emit, store.getValue(), *format));
    Emitter emit(first);
    auto before = memref::LoadOp::create(emit, argument, indices);
    Value after = carryThrough(top, [&](Operation *op) { return op != before && isAccess(op); }, before);
    last.setInsertionPoint(top.getTerminator());
    memref::StoreOp::create(last, after, argument, indices);
    dropDeadCode(*part_.body);
  }

  void run() {
    for (auto [argument, given] : llvm::zip(part_.body->getArguments(), part_.launch.getArguments())) {
      Use &use = part_.uses.emplace_back();
      if (!isa<MemRefType>(given.getType()))
        continue;
      use.memory = withoutCasts(given);
      use.written = accessOf(argument).written();
      SmallVector<memref::StoreOp> stores;
      follow(argument, use, stores);
      if (stores.size() == 1 && !use.opaque && fills(stores[0], use))
        use.fill = stores[0];
      if (use.written && !use.fill && part_.whyNoProducer.empty())
        part_.whyNoProducer = cat("it does not just store each element of '", argumentName(argument),
                                  "' once, from the invocation at that place");
    }
    part_.body->walk([&](Operation *op) { inspect(op); });
  }

private:
  void follow(Value view, Use &use, SmallVectorImpl<memref::StoreOp> &stores) {
    for (Operation *user : view.getUsers()) {
      auto dim = dyn_cast<memref::DimOp>(user);
      int64_t dimension = dim ? dim.getConstantIndex().value_or(-1) : -1;
      if (keepsIndices(user))
        follow(user->getResult(0), use, stores);
      else if (auto load = dyn_cast<memref::LoadOp>(user))
        use.reads.push_back({load, offsetOf(load, load.getIndices(), use.memory)});
      else if (auto store = dyn_cast<memref::StoreOp>(user))
        stores.push_back(store);
      else if (dimension < 0 || dimension >= cast<MemRefType>(view.getType()).getRank())
        use.opaque = user;
    }
  }

  /// Whether an index is `z / divisor % extent`, as outlining spells a leading dimension.
  bool isDigitOfZ(Value index, int64_t divisor, int64_t extent) {
    Stepped digit = steps_.of(index);
    auto rest = digit.base && digit.constant == 0 ? digit.base.getDefiningOp<arith::RemUIOp>() : nullptr;
    if (!rest)
      return digit.constant == 0 && (digit.base ? digit.base == part_.ids[2] && divisor == 1 &&
                                                      part_.domain[2] == Extent{nullptr, extent}
                                                : extent == 1);
    Value quotient = rest.getLhs();
    for (arith::DivUIOp step; (step = quotient.getDefiningOp<arith::DivUIOp>()); quotient = step.getLhs()) {
      int64_t by = steps_.constantOf(step.getRhs()).value_or(0);
      if (by <= 0 || divisor % by != 0)
        return false;
      divisor /= by;
    }
    return quotient == part_.ids[2] && divisor == 1 && steps_.constantOf(rest.getRhs()) == extent;
  }

  bool followsZ(ValueRange leading, Value memory) {
    std::optional<Domain> domain = extents_.domainOf(memory);
    if (!domain || (*domain)[2] != part_.domain[2] || part_.domain[2].source || part_.domain[2].number == 0)
      return false;
    int64_t divisor = 1;
    for (size_t dimension = leading.size(); dimension-- > 0;) {
      int64_t extent = extents_.of(memory, dimension).number;
      if (!isDigitOfZ(leading[dimension], divisor, extent))
        return false;
      divisor *= extent;
    }
    return true;
  }

  std::optional<Offset> offsetOf(Operation *access, ValueRange all, Value memory) {
    // A batch of one is no dimension.
    SmallVector<Value> indices;
    for (auto [dimension, index] : llvm::enumerate(all))
      if (all.size() <= 3 || dimension + 2 >= all.size() || steps_.constantOf(index) != 0 ||
          extents_.of(memory, dimension) != Extent{nullptr, 1})
        indices.push_back(index);
    Offset offset{};
    for (size_t axis = 0; axis < 3; ++axis) {
      if (axis == 2 && indices.size() > 3) {
        if (!followsZ(all.drop_back(2), memory))
          return std::nullopt;
        break;
      }
      Stepped index = axis < indices.size() ? steps_.of(indices[indices.size() - 1 - axis]) : Stepped{};
      bool isOnlyPoint = !index.base && index.constant == 0 && part_.domain[axis] == Extent{nullptr, 1};
      if (!isOnlyPoint && (index.base != part_.ids[axis] || std::abs(index.constant) > kMaxOffset))
        return std::nullopt;
      offset[axis] = index.constant;
    }
    withOffsets_.insert(access);
    return offset;
  }

  bool fills(memref::StoreOp store, const Use &use) {
    Block *top = &part_.body->front();
    std::optional<Domain> domain = extents_.domainOf(use.memory);
    auto comesFirst = [&](const Read &read) {
      return read.offset == Offset{} && top->findAncestorOpInBlock(*read.load)->isBeforeInBlock(store);
    };
    return !part_.signature.observesWorkgroup && store->getBlock() == top && domain &&
           offsetOf(store, store.getIndices(), use.memory) == Offset{} &&
           llvm::all_of(use.reads, comesFirst) && extents_.equal(part_.domain, *domain, part_.assumed);
  }

  /// Whether it does anything but read, and write to arguments and the invocation's own memory.
  static bool hasOtherEffect(Operation *op) {
    if (op->getNumRegions() != 0 || isMemoryEffectFree(op))
      return false;
    std::optional<SmallVector<MemoryEffects::EffectInstance>> effects = getEffectsRecursively(op);
    return !effects || llvm::any_of(*effects, [](const MemoryEffects::EffectInstance &effect) {
      return isa<MemoryEffects::Write>(effect.getEffect()) &&
             (!effect.getValue() || rootOf(effect.getValue()).getDefiningOp<memref::GetGlobalOp>());
    });
  }

  void inspect(Operation *op) {
    if (hasOtherEffect(op) && part_.whyNoProducer.empty())
      part_.whyNoProducer =
          cat("its '", op->getName().getStringRef().str(), "' must run once for each point");
    // With junk for bounds, a loop might not end.
    if (isa<LoopLikeOpInterface>(op))
      part_.speculatable &=
          isa<scf::ForOp>(op) && llvm::all_of(op->getOperands().take_front(3), [&](Value bound) {
            Value base = steps_.of(bound).base;
            return !base || isUniform(base);
          });
    bool stepsOn =
        op->getNumResults() == 1 && llvm::is_contained(part_.ids, steps_.of(op->getResult(0)).base);
    for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
      bool isIndex = withOffsets_.contains(op) && !(isa<memref::StoreOp>(op) && position == 0);
      if (!stepsOn && !isIndex && llvm::is_contained(part_.ids, steps_.of(operand).base))
        part_.usesIdsAsOffsets = false;
    }
  }

  /// Whether it follows from parameters and sizes alone.
  bool isUniform(Value value, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 6;
    Operation *op = value.getDefiningOp();
    if (!op)
      return value.getParentBlock() == &part_.body->front();
    return depth < kMaxDepth && op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
           !isa<gpu::GPUDialect>(op->getDialect()) &&
           llvm::all_of(op->getOperands(), [&](Value operand) { return isUniform(operand, depth + 1); });
  }

  Part &part_;
  const Extents &extents_;
  Steps steps_;
  DenseSet<Operation *> withOffsets_;
};

/// Fills in all of the part but its costs; or says why it cannot.
std::string analyze(Part &part, const Extents &extents, bool unrolls) {
  auto kernel = dyn_cast<func::FuncOp>(*part.kernel);
  if (!kernel)
    return "it is a kernel of a gpu.module";
  if (sharesMemoryAcrossInvocations(kernel))
    return "its invocations share coherent or volatile memory";
  {
    ScopedDiagnosticHandler quiet(kernel.getContext(), [](mlir::Diagnostic &) { return success(); });
    FailureOr<Signature> signature = signatureOf(kernel);
    if (failed(signature))
      return "it has an error";
    part.signature = std::move(*signature);
  }
  if (part.signature.grid.indirect)
    return "an earlier launch computes its grid";
  // Fusion takes a memref that is filled for replaced, and what it cannot name for dead.
  for (auto [argument, given] : llvm::zip(part.signature.arguments, part.launch.getArguments()))
    if (argument.written && mayLieInChain(given))
      return "it writes to a mip chain";
  std::optional<Domain> domain = gridOf(part, extents);
  if (!domain)
    return "its grid is not a plain size";
  part.domain = *domain;
  if (failed(normalize(part, extents, unrolls)))
    return "it has an error";
  if (part.signature.observesWorkgroup)
    part.whyNoProducer = "it observes its workgroup";
  for (auto [argument, given] : llvm::zip(part.body->getArguments(), part.launch.getArguments()))
    if (isa<MemRefType>(given.getType()))
      Analysis(part, extents).gatherStores(argument, withoutCasts(given));
  Analysis(part, extents).run();
  for (const Use &use : part.uses)
    if (use.written &&
        llvm::count_if(part.uses, [&](const Use &other) { return other.memory == use.memory; }) > 1)
      return "it is given one memref twice";
  return {};
}

} // namespace

Part::Part(DispatchOp launch, const Extents &extents, bool unrolls) : launch(launch) {
  SymbolTableCollection symbols;
  kernel = calleeOf(launch, symbols);
  whyAlone = analyze(*this, extents, unrolls);
  if (whyAlone.empty())
    weigh(*this);
}

} // namespace texel::fusion
