#include "compiler/passes/Ranges.h"

#include "compiler/passes/Loops.h"

namespace texel {
namespace {

constexpr unsigned kMaxDepth = 10;
/// Two in-range indices this close have only in-range indices between them.
constexpr int32_t kMaxConstant = 1 << 29;
constexpr size_t kMaxSpans = 64;

int32_t wrap(int64_t value) { return static_cast<int32_t>(static_cast<uint32_t>(value)); }

Linear constantForm(int64_t value) { return {{}, wrap(value)}; }

Linear linearize(Value value, unsigned depth) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return constantForm(*constant);
  Operation *op = depth < kMaxDepth ? value.getDefiningOp() : nullptr;
  Linear form;
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(op)) {
    form = linearize(op->getOperand(0), depth + 1);
    form.add(linearize(op->getOperand(1), depth + 1), isa<arith::AddIOp>(op) ? 1 : -1);
  } else if (auto factor =
                 isa_and_present<arith::MulIOp>(op) ? getConstantIntValue(op->getOperand(1)) : std::nullopt) {
    form.add(linearize(op->getOperand(0), depth + 1), wrap(*factor));
  } else {
    form.terms.push_back({value, 1});
  }
  return form;
}

Operation *idOf(Value value) {
  auto cast = value.getDefiningOp<arith::IndexCastOp>();
  Operation *id = cast ? cast.getIn().getDefiningOp() : nullptr;
  return id && isa<gpu::GPUDialect>(id->getDialect()) && id->getNumOperands() == 0 ? id : nullptr;
}

/// The greatest value of something that is never negative.
std::optional<int64_t> smallMaximum(Value value, const Launch &launch) {
  if (auto thread = dyn_cast_if_present<gpu::ThreadIdOp>(idOf(value)); thread && launch.workgroup)
    return (*launch.workgroup)[static_cast<size_t>(thread.getDimension())] - 1;
  Operation *op = value.getDefiningOp();
  if (auto extension = dyn_cast_if_present<arith::ExtUIOp>(op))
    return (int64_t{1} << extension.getIn().getType().getIntOrFloatBitWidth()) - 1;
  if (!isa_and_present<arith::AndIOp, arith::MinUIOp, arith::RemUIOp>(op))
    return std::nullopt;
  std::optional<int64_t> limit = getConstantIntValue(op->getOperand(1));
  if (!limit || *limit <= 0)
    return std::nullopt;
  return isa<arith::RemUIOp>(op) ? *limit - 1 : *limit;
}

/// One end of a form's range. `exact` is cleared if a constant grows so large that it might have wrapped.
Linear extreme(const Linear &form, bool greatest, const Launch &launch, unsigned depth, bool &exact) {
  Linear result = constantForm(form.constant);
  for (auto [value, factor] : form.terms) {
    bool high = greatest == (factor > 0);
    Linear end = {{{value, 1}}, 0};
    scf::ForOp loop = depth < kMaxDepth ? scf::getForInductionVarOwner(value) : nullptr;
    if (loop && !loop.getUnsignedCmp()) {
      Linear bound = Linear::of(high ? loop.getUpperBound() : loop.getLowerBound());
      bound.add(constantForm(high ? 1 : 0), -1);
      // Multiplying a span of unknown size could wrap around.
      if (bound.terms.empty() || factor == 1 || factor == -1)
        end = extreme(bound, high, launch, depth + 1, exact);
    } else if (std::optional<int64_t> maximum = smallMaximum(value, launch)) {
      end = constantForm(high ? *maximum : 0);
    }
    exact &= std::abs(int64_t{end.constant} * factor) < kMaxConstant &&
             std::abs(int64_t{result.constant}) < kMaxConstant;
    result.add(end, factor);
  }
  return result;
}

bool isSize(Value value) {
  auto isPlain = [](Value size) {
    return size.getDefiningOp<FieldOp>() || getConstantIntValue(size).value_or(-1) >= 0;
  };
  auto lesser = value.getDefiningOp<arith::MinUIOp>();
  return lesser ? llvm::any_of(lesser.getOperands(), isPlain) : isPlain(value);
}

/// The extent of which a value is the last index, or null.
Value extentBehind(Value last) {
  auto sum = last.getDefiningOp<arith::AddIOp>();
  auto extent =
      sum && getConstantIntValue(sum.getRhs()) == -1 ? sum.getLhs().getDefiningOp<FieldOp>() : nullptr;
  return extent && extent.getSource() == FieldSource::Extent ? extent.getResult() : nullptr;
}

bool isHardwareImage(Value memref) {
  BlockArgument argument = asArgument(memref);
  ImageAttr image = argument ? imageOf(argument) : ImageAttr();
  return image && (image.getMode() == ImageMode::Fetch || image.getMode() == ImageMode::Read) &&
         image.getKind() != ImageKind::Multisample;
}

} // namespace

const void *identityOf(Value value) {
  Operation *op = idOf(value) ? idOf(value) : value.getDefiningOp();
  if (!isa_and_present<arith::ConstantOp, FieldOp, gpu::GlobalIdOp, gpu::ThreadIdOp, gpu::BlockIdOp>(op))
    return value.getAsOpaquePointer();
  return ArrayAttr::get(op->getContext(), {op->getName().getIdentifier(), op->getPropertiesAsAttribute()})
      .getAsOpaquePointer();
}

Linear Linear::of(Value value) { return linearize(value, 0); }

void Linear::add(const Linear &other, int32_t factor) {
  constant = wrap(constant + (int64_t{other.constant} * factor));
  for (const Term &term : other.terms) {
    const void *identity = identityOf(term.value);
    auto *same = llvm::find_if(terms, [&](const Term &known) { return identityOf(known.value) == identity; });
    if (same == terms.end())
      same = &terms.emplace_back(Term{term.value, 0});
    same->factor = wrap(same->factor + (int64_t{term.factor} * factor));
    if (same->factor == 0)
      terms.erase(same);
  }
}

bool Linear::hasTermsOf(const Linear &other) const {
  return terms.size() == other.terms.size() && llvm::all_of(terms, [&](const Term &term) {
           return llvm::any_of(other.terms, [&](const Term &match) {
             return match.factor == term.factor &&
                    (match.value == term.value || identityOf(match.value) == identityOf(term.value));
           });
         });
}

Value Linear::emit(Emitter &emitter) const {
  Value sum = emitter.i32(0);
  for (const Term &term : terms)
    sum = emitter.add(sum, emitter.mul(term.value, emitter.i32(term.factor)));
  return emitter.add(sum, emitter.i32(constant));
}

Bounds Bounds::of(Value index, const Launch &launch) {
  Linear form = Linear::of(index);
  bool exact = true;
  Bounds bounds = {extreme(form, false, launch, 0, exact), extreme(form, true, launch, 0, exact)};
  return exact ? bounds : Bounds{form, form};
}

bool include(SmallVectorImpl<Span> &spans, Value extent, const Linear &form) {
  if (std::abs(int64_t{form.constant}) > kMaxConstant)
    return false;
  for (Span &span : spans)
    if (span.form.hasTermsOf(form) && identityOf(span.extent) == identityOf(extent)) {
      span.low = std::min(span.low, form.constant);
      span.high = std::max(span.high, form.constant);
      return true;
    }
  if (spans.size() == kMaxSpans)
    return false;
  spans.push_back({extent, form, form.constant, form.constant});
  return true;
}

std::optional<std::pair<Value, Value>> asRangeTest(Value condition) {
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != arith::CmpIPredicate::ult || !test.getLhs().getType().isInteger(32) ||
      !isSize(test.getRhs()))
    return std::nullopt;
  return std::pair<Value, Value>(test.getLhs(), test.getRhs());
}

Clamp Clamp::of(Value value) {
  Clamp clamp = {value};
  while (Operation *op = clamp.index.getDefiningOp()) {
    if (!clamp.hasFloor && isa<arith::MaxSIOp>(op) && getConstantIntValue(op->getOperand(1)) == 0)
      clamp.hasFloor = true;
    else if (!clamp.extent && isa<arith::MinSIOp>(op) && extentBehind(op->getOperand(1)))
      clamp.extent = extentBehind(op->getOperand(1));
    else
      break;
    clamp.index = op->getOperand(0);
  }
  return clamp;
}

bool RangeFacts::provesIdle(const Clamp &clamp) const {
  return clamp.extent
             ? proves(clamp.index, clamp.extent)
             : llvm::any_of(spans_, [&](const Span &span) { return proves(clamp.index, span.extent); });
}

void RangeFacts::assume(Value condition) {
  SetVector<Value> parts;
  parts.insert(condition);
  for (size_t i = 0; i < parts.size() && i < 8 * kMaxSpans; ++i) {
    if (auto both = parts[i].getDefiningOp<arith::AndIOp>())
      parts.insert_range(both.getOperands());
    else if (auto test = asRangeTest(parts[i]))
      include(spans_, test->second, Linear::of(test->first));
  }
}

bool RangeFacts::covers(const Linear &form, Value extent) const {
  std::optional<int64_t> size = getConstantIntValue(extent);
  if (form.terms.empty() && size)
    return form.constant >= 0 && form.constant < *size;
  return llvm::any_of(spans_, [&](const Span &span) {
    if (form.constant < span.low || form.constant > span.high || !span.form.hasTermsOf(form))
      return false;
    std::optional<int64_t> known = getConstantIntValue(span.extent);
    return size && known ? *known <= *size : identityOf(span.extent) == identityOf(extent);
  });
}

bool RangeFacts::proves(Value index, Value extent) const {
  if (covers(Linear::of(index), extent))
    return true;
  Bounds bounds = Bounds::of(index, launch_);
  return covers(bounds.low, extent) && covers(bounds.high, extent);
}

void RangeFacts::walk(func::FuncOp kernel, function_ref<void(Operation *, const RangeFacts &)> visit) {
  RangeFacts facts;
  facts.launch_ = Launch::of(kernel);
  facts.walk(kernel.getBody(), visit);
}

void RangeFacts::walk(Region &region, function_ref<void(Operation *, const RangeFacts &)> visit) const {
  for (Operation &op : llvm::make_early_inc_range(region.getOps())) {
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      RangeFacts inside = *this;
      inside.assume(branch.getCondition());
      inside.walk(branch.getThenRegion(), visit);
      walk(branch.getElseRegion(), visit);
    } else if (op.getNumRegions() == 0) {
      visit(&op, *this);
    } else {
      for (Region &inner : op.getRegions())
        walk(inner, visit);
    }
  }
}

bool needsNoGuard(Operation *access, const Lowering &lowering) {
  auto load = dyn_cast<LoadOp>(access);
  if (load && load.getEdge() != Edge::Zero)
    return !load.getEdge();
  if (lowering.choices.unchecked || (!load && !cast<StoreOp>(access).getGuarded()))
    return true;
  Value memref = load ? load.getMemref() : cast<StoreOp>(access).getMemref();
  if (!lowering.target.robustImages || !isHardwareImage(memref))
    return false;
  // Out of range, a format with no alpha still gives an alpha of one.
  return !load || (!load.getLevel() && (lanesOf(load.getType()) < 4 ||
                                        infoOf(*imageOf(asArgument(memref)).getFormat()).channels == 4));
}

} // namespace texel
