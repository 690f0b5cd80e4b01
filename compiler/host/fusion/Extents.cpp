#include "compiler/host/fusion/Extents.h"

#include "compiler/frontend/Calls.h"
#include "compiler/host/KnownValues.h"

namespace texel::fusion {

namespace {

bool isMemref(Value value) { return value && isa<MemRefType>(value.getType()); }

} // namespace

Value Extent::emit(Emitter &emitter) const {
  if (!source)
    return emitter.integer(emitter.getIndexType(), number);
  return isMemref(source) ? Value(memref::DimOp::create(emitter, source, number)) : source;
}

std::optional<int64_t> Extents::constantOf(Value integer) const {
  KnownValues values(host_);
  std::optional<int64_t> constant = values.of(integer);
  return values.argumentsUsed().empty() ? constant : std::nullopt;
}

Extent Extents::of(Value integer) const {
  if (std::optional<int64_t> constant = constantOf(integer))
    return {nullptr, *constant};
  // What outlining wraps around a loop's bound.
  if (Operation *op = integer.getDefiningOp();
      isa_and_present<arith::MulIOp, arith::CeilDivSIOp, arith::SubIOp, arith::MaxSIOp>(op)) {
    if (constantOf(op->getOperand(1)) == (isa<arith::MulIOp, arith::CeilDivSIOp>(op) ? 1 : 0))
      return of(op->getOperand(0));
    if (isa<arith::MulIOp>(op) && constantOf(op->getOperand(0)) == 1)
      return of(op->getOperand(1));
  }
  if (auto dim = integer.getDefiningOp<memref::DimOp>())
    if (std::optional<int64_t> dimension = dim.getConstantIndex();
        dimension && *dimension >= 0 && *dimension < cast<ShapedType>(dim.getSource().getType()).getRank())
      return of(dim.getSource(), *dimension);
  return {integer};
}

Extent Extents::of(Value memref, int64_t dimension) const {
  memref = withoutCasts(memref);
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dimension))
    return {nullptr, type.getDimSize(dimension)};
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(memref.getDefiningOp()))
    return of(memref.getDefiningOp()->getOperand(type.getDynamicDimIndex(dimension)));
  return {memref, dimension};
}

std::optional<Domain> Extents::domainOf(Value memref) const {
  Domain domain;
  domain.fill({nullptr, 1});
  int64_t rank = cast<MemRefType>(memref.getType()).getRank();
  for (int64_t axis = 0; axis < rank; ++axis) {
    Extent extent = of(memref, rank - 1 - axis);
    if (axis < 3 || domain[2] == Extent{nullptr, 1})
      domain[std::min<int64_t>(axis, 2)] = extent;
    else if (extent == Extent{nullptr, 1})
      continue;
    else if (extent.source || domain[2].source || extent.number > INT32_MAX / (domain[2].number + 1))
      return std::nullopt;
    else
      domain[2].number *= extent.number;
  }
  return domain;
}

SmallVector<Extent> Extents::originsOf(Extent extent) const {
  if (!isMemref(extent.source) || sourcesOf(extent.source).empty())
    return {extent};
  SmallVector<Extent> origins;
  SetVector<Value> memrefs;
  memrefs.insert(extent.source);
  for (size_t i = 0; i < memrefs.size(); ++i) {
    SmallVector<Value, 2> sources = sourcesOf(memrefs[i]);
    for (Value source : sources)
      memrefs.insert(withoutCasts(source));
    if (sources.empty())
      llvm::append_range(origins, originsOf(of(memrefs[i], extent.number)));
  }
  return origins;
}

std::optional<int64_t> Extents::valueOf(Extent extent, std::optional<int64_t> usual) const {
  if (!extent.source)
    return extent.number;
  KnownValues values(host_, usual);
  return isMemref(extent.source) ? values.extent(extent.source, extent.number) : values.of(extent.source);
}

std::optional<int64_t> Extents::known(Extent extent) const {
  SmallVector<std::optional<int64_t>> values =
      llvm::map_to_vector(originsOf(extent), [&](Extent origin) { return valueOf(origin, std::nullopt); });
  return !values.empty() && llvm::all_equal(values) ? values[0] : std::nullopt;
}

double Extents::estimate(Extent extent) const {
  SmallVector<Extent> origins = originsOf(extent);
  return valueOf(origins.empty() ? extent : origins[0], kUsualExtent).value_or(kUsualExtent);
}

double Extents::estimate(const Domain &domain) const {
  return estimate(domain[0]) * estimate(domain[1]) * estimate(domain[2]);
}

bool Extents::equal(Extent a, Extent b, Assumptions &assumed) const {
  SmallVector<Extent> origins = originsOf(a);
  llvm::append_range(origins, originsOf(b));
  if (a == b || llvm::all_equal(origins))
    return true;
  std::optional<int64_t> first = known(a);
  std::optional<int64_t> second = known(b);
  // With no run to ask, an output has the size of the input.
  auto isGiven = [](Extent origin) { return isMemref(origin.source) && isa<BlockArgument>(origin.source); };
  if (first && second ? first != second : !llvm::all_of(origins, isGiven))
    return false;
  if (!llvm::is_contained(assumed, std::pair(a, b)) && !llvm::is_contained(assumed, std::pair(b, a)))
    assumed.emplace_back(a, b);
  return true;
}

bool Extents::equal(const Domain &a, const Domain &b, Assumptions &assumed) const {
  Assumptions more = assumed;
  if (!llvm::all_of(llvm::seq(3), [&](int axis) { return equal(a[axis], b[axis], more); }))
    return false;
  assumed = std::move(more);
  return true;
}

} // namespace texel::fusion
