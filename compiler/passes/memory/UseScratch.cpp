// texel-use-scratch: see Passes.td.
#include "compiler/passes/Passes.h"
#include "compiler/passes/memory/Reporter.h"
#include "compiler/passes/memory/Scratch.h"
#include "compiler/passes/types/Atomics.h"
#include "compiler/passes/types/Cells.h"

#include <numeric>

namespace texel {
namespace {

/// How much a shader may keep. lavapipe reads a table by a tree of branches, written out for each load, and
/// compiles both trees and arrays in quadratic time. A GPU reserves arrays for every resident invocation.
struct Allowance {
  int64_t tableElements;
  int64_t allocatedLanes;
};
constexpr Allowance kOnCpu = {128, 256};
constexpr Allowance kOnGpu = {4096, 4096};
/// Drivers make a few selects of such a memref, which beat a buffer.
constexpr int64_t kTinyElements = 4;
/// Every element's size divides this, so an area that starts on it can be indexed in elements of any type.
constexpr int64_t kAreaAlignment = 96;

MemRefType typeOf(Value memref) { return cast<MemRefType>(memref.getType()); }
int64_t elementBytes(Value memref) { return elementTypeOf(typeOf(memref).getElementType())->bytes(); }
bool isTable(Value memref) { return memref.getDefiningOp<memref::GetGlobalOp>() != nullptr; }
bool isShared(Value memref) { return spaceOf(typeOf(memref)) == Space::Workgroup; }

int64_t accessesAtUnknownIndices(Value memref) {
  return llvm::count_if(memref.getUsers(), [](Operation *access) {
    auto index = indicesOf(access)[0].getDefiningOp<arith::IndexCastOp>();
    return !index || !getConstantIntValue(index.getIn());
  });
}

using ByCost = std::multimap<int64_t, Value>;

/// Appends the memrefs that are left once the cheapest have used up the allowance.
void appendExcess(const ByCost &costs, int64_t allowance, SmallVectorImpl<Value> &excess) {
  for (auto [cost, memref] : costs) {
    allowance -= cost;
    if (allowance < 0)
      excess.push_back(memref);
  }
}

bool hasSpareStorageBuffer(func::FuncOp kernel, const Instruments &instruments) {
  return llvm::count_if(kernel.getArguments(), [](BlockArgument argument) {
           return !argument.use_empty() && spaceOf(typeOf(argument)) == Space::StorageBuffer;
         }) < instruments.storageBuffers;
}

/// Memrefs that lie one after another, each on a word and on a multiple of its element's size.
struct Area {
  SmallVector<std::pair<Value, int64_t>> offsets;
  int64_t end = 0;

  void add(Value memref) {
    int64_t size = elementBytes(memref);
    int64_t offset = llvm::alignTo(end, std::lcm(size, 4));
    offsets.emplace_back(memref, offset);
    end = offset + (size * typeOf(memref).getNumElements());
  }
  int64_t bytes() const { return llvm::alignTo(end, kAreaAlignment); }
};

/// Tightly packed, as Cells::ofWords reads them.
std::vector<uint32_t> contentsOf(const Area &tables) {
  std::vector<uint32_t> words(tables.bytes() / 4);
  SymbolTableCollection symbols;
  for (auto [memref, offset] : tables.offsets) {
    auto use = memref.getDefiningOp<memref::GetGlobalOp>();
    auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(use, use.getNameAttr());
    auto table = cast<DenseElementsAttr>(global.getInitialValueAttr());
    Type bits = IntegerType::get(use.getContext(), table.getElementType().getIntOrFloatBitWidth());
    int64_t size = elementBytes(memref);
    auto *place = reinterpret_cast<char *>(words.data()) + offset;
    for (const APInt &element : table.bitcast(bits).getValues<APInt>()) {
      uint64_t value = element.getZExtValue();
      std::memcpy(place, &value, size);
      place += size;
    }
  }
  return words;
}

/// Points the accesses of an area's memrefs at `buffer`, from the byte `start` on.
LogicalResult redirect(const Area &area, Value buffer, Value start) {
  for (auto [memref, offset] : area.offsets) {
    Type element = typeOf(memref).getElementType();
    int64_t size = elementBytes(memref);
    // As a lane of its own, a word keeps its plain atomics.
    std::unique_ptr<Cells> cells =
        element.isInteger(32) ? Cells::ofLanes(element, element, false) : Cells::ofWords(element, 1);
    for (OpOperand &use : llvm::make_early_inc_range(memref.getUses())) {
      Operation *access = use.getOwner();
      Formula emit(access);
      Term index = emit(start) / size + offset / size + emit.pinned(indicesOf(access)[0]);
      use.set(buffer);
      if (auto load = dyn_cast<memref::LoadOp>(access)) {
        cells->load(emit, load, index);
      } else if (auto store = dyn_cast<memref::StoreOp>(access)) {
        if (!isShared(memref))
          store->setAttr(attr::kOwnsWord, emit.getUnitAttr());
        cells->store(emit, store, index);
      } else if (size < 8 || worksByWords(access)) {
        cells->atomic(emit, access, buffer, index);
      } else {
        return access->emitError("this 64-bit atomic cannot move to a buffer of words");
      }
    }
  }
  return success();
}

/// Where an id lies in a box, x fastest.
template <class IdOp> Term linearId(Formula &emit, Term width, Term height) {
  auto along = [&](unsigned axis) { return emit(idAlong<IdOp>(emit, axis)); };
  return (along(2) * height + along(1)) * width + along(0);
}

} // namespace

SmallVector<Value> scratchMemrefs(func::FuncOp kernel, const Instruments &instruments) {
  SmallVector<Value> moved;
  ByCost tables;
  ByCost allocations;
  kernel.walk([&](Operation *op) {
    if (!isa<memref::AllocaOp, memref::AllocOp, memref::GetGlobalOp>(op))
      return;
    Value memref = op->getResult(0);
    int64_t elements = typeOf(memref).getNumElements();
    if (op->hasAttr(attr::kKept))
      moved.push_back(memref);
    else if (instruments.storageBuffers == 0 || elements <= kTinyElements || isShared(memref))
      return;
    else if (int64_t accesses = accessesAtUnknownIndices(memref); isTable(memref))
      tables.emplace(elements * (instruments.cpu ? accesses : 1), memref);
    else if (accesses != 0)
      allocations.emplace(elements * lanesOf(typeOf(memref).getElementType()), memref);
  });
  const Allowance &allowance = instruments.cpu ? kOnCpu : kOnGpu;
  appendExcess(tables, allowance.tableElements, moved);
  appendExcess(allocations, allowance.allocatedLanes, moved);
  return moved;
}

Value scratchBuffer(func::FuncOp kernel) {
  return bufferOf(kernel, BindingRole::Scratch,
                  wordsType(kernel, ShapedType::kDynamic, Space::StorageBuffer));
}

LogicalResult useScratch(func::FuncOp kernel, Lowering &lowering) {
  const Instruments &instruments = lowering.run.instruments;
  Area tables{.end = 4 * int64_t{scratch::kHeaderWords}};
  Area shared;
  Area own;
  SmallVector<Value> moved = scratchMemrefs(kernel, instruments);
  if (moved.empty())
    return success();
  for (Value memref : moved)
    (isTable(memref) ? tables : isShared(memref) ? shared : own).add(memref);

  Value buffer;
  if (instruments.pauseLoops || hasSpareStorageBuffer(kernel, instruments)) {
    buffer = scratchBuffer(kernel);
  } else if (!tables.offsets.empty() && tables.bytes() <= lowering.target.limits.uniformBufferBytes) {
    own = {};
    buffer = bufferOf(kernel, BindingRole::Scratch, wordsType(kernel, tables.bytes() / 4, Space::Uniform));
  } else {
    return success();
  }

  Dim3 size = Launch::of(kernel).size();
  int64_t workgroupBytes = shared.bytes() + (own.bytes() * size[0] * size[1] * size[2]);
  Formula emit(&kernel.front().front());
  emit.setLoc(kernel.getLoc());
  Term workgroup = linearId<gpu::BlockIdOp>(emit, emit.load(buffer, emit.word(scratch::kWorkgroupsX)),
                                            emit.load(buffer, emit.word(scratch::kWorkgroupsY)));
  Term sharedStart = workgroup * workgroupBytes + tables.bytes();
  Term invocation = linearId<gpu::ThreadIdOp>(emit, emit.word(size[0]), emit.word(size[1]));
  Term ownStart = sharedStart + shared.bytes() + invocation * own.bytes();
  if (failed(redirect(tables, buffer, emit.i32(0))) || failed(redirect(shared, buffer, sharedStart)) ||
      failed(redirect(own, buffer, ownStart)))
    return failure();
  lowering.kernel.shader.scratchStart = contentsOf(tables);
  lowering.kernel.shader.scratchBytes = workgroupBytes;
  for (const Area *area : {&tables, &shared, &own})
    for (auto [memref, offset] : area->offsets)
      memref.getDefiningOp()->erase();
  return success();
}

} // namespace texel
