#include "compiler/host/reductions/Combiner.h"

namespace texel {
namespace {

constexpr int64_t kMostLanes = 16;

Term beats(Kind kind, Term term, Term best) {
  switch (kind) {
  case Kind::MAXUI:
    return below(best, term);
  case Kind::MINUI:
    return below(term, best);
  case Kind::MAXSI:
  case Kind::MAXNUMF:
    return term > best;
  default:
    return term < best;
  }
}

Term comesBefore(ArrayRef<Term> turn, ArrayRef<Term> other) {
  Term before = below(turn.back(), other.back());
  for (auto [own, others] : llvm::reverse(llvm::zip(turn.drop_back(), other.drop_back())))
    before = select(equal(own, others), before, below(own, others));
  return before;
}

Term convertLanes(Term value, Type type) {
  bool hasIndex = value.scalar().isIndex() || getElementTypeOrSelf(type).isIndex();
  return hasIndex ? value.formula()(value.formula().cast(value, type))
                  : convert(value, getElementTypeOrSelf(type), Sign::Unsigned);
}

} // namespace

std::optional<Combiner> Combiner::of(scf::ForOp loop, unsigned depth) {
  Combiner combiner;
  combiner.depth_ = depth;
  llvm::append_range(combiner.types_, loop.getResultTypes());
  std::set<unsigned> explained;
  for (auto [position, type] : llvm::enumerate(loop.getResultTypes())) {
    if (lanesOf(type) > kMostLanes || type != withLanes(getElementTypeOrSelf(type), lanesOf(type)))
      return std::nullopt;
    if (std::optional<Chain> chain = chainOf(loop, position)) {
      combiner.chains_[position] = *chain;
      explained.insert(position);
    } else if (std::optional<Contest> contest = contestOf(loop, position)) {
      explained.insert(contest->members.begin(), contest->members.end());
      combiner.contests_.push_back(*contest);
      combiner.types_.append(depth, IntegerType::get(loop.getContext(), 32));
    }
  }
  return !explained.empty() && explained.size() == loop.getNumResults() ? std::optional(combiner)
                                                                        : std::nullopt;
}

SmallVector<Chain> Combiner::onlyChains() const {
  return contests_.empty() ? llvm::to_vector_of<Chain>(llvm::make_second_range(chains_))
                           : SmallVector<Chain>();
}

uint32_t Combiner::bytes() const {
  uint32_t bytes = 0;
  // Three lanes have the room of four.
  for (Type type : types_)
    bytes += getElementTypeOrSelf(storedType(type)).getIntOrFloatBitWidth() / 8 *
             llvm::PowerOf2Ceil(lanesOf(type));
  return bytes;
}

bool Combiner::rounds() const {
  return llvm::any_of(chains_, [](const auto &entry) { return entry.second.rounds; });
}

std::optional<Chain> Combiner::orderedChain() const {
  for (const auto &[position, chain] : chains_)
    if (chain.ordered)
      return chain;
  return std::nullopt;
}

Terms Combiner::identity(Formula &emit) const {
  std::map<unsigned, Chain> chains = chains_;
  for (const Contest &contest : contests_)
    chains[contest.members[0]] = {.kind = contest.kind, .lacksNans = true};
  Terms values;
  for (auto [position, type] : llvm::enumerate(types_))
    values.push_back(emit(chains.contains(position)
                              ? arith::ConstantOp::create(emit, identityOf(chains[position], type))
                              : emit.zero(type)));
  return values;
}

Terms Combiner::join(ArrayRef<Term> partial, ArrayRef<Term> other) const {
  Terms joined(partial);
  while (joined.size() < types_.size())
    joined.push_back(other[0].formula().word(0));
  for (const auto &[position, chain] : chains_)
    joined[position] = combine(chain.kind, joined[position], other[position]);
  for (auto [number, contest] : llvm::enumerate(contests_)) {
    unsigned best = contest.members[0];
    unsigned firstWord = firstWordOf(number);
    ArrayRef<Term> own = ArrayRef(joined).slice(firstWord, depth_);
    ArrayRef<Term> others = other.slice(firstWord, depth_);
    Term winsTie = contest.laterWinsTies ? comesBefore(own, others) : comesBefore(others, own);
    Term wins = beats(contest.kind, other[best], joined[best]) | (equal(other[best], joined[best]) & winsTie);
    SmallVector<unsigned, 2> positions = contest.members;
    llvm::append_range(positions, llvm::seq(firstWord, firstWord + depth_));
    for (unsigned position : positions)
      joined[position] = select(wins, other[position], joined[position]);
  }
  return joined;
}

void Combiner::recordWinners(MutableArrayRef<Term> partial, const IRMapping &copies,
                             ArrayRef<Term> turn) const {
  for (auto [number, contest] : llvm::enumerate(contests_)) {
    Term test = turn[0].formula()(copies.lookup(contest.test));
    for (auto [word, count] : llvm::zip(partial.drop_front(firstWordOf(number)), turn))
      word = contest.winsIf ? select(test, count + 1, word) : select(test, word, count + 1);
  }
}

Type storedType(Type type) {
  Type scalar = getElementTypeOrSelf(type);
  if (!scalar.isIndex() && scalar.getIntOrFloatBitWidth() >= 32)
    return type;
  Builder builder(type.getContext());
  return withLanes(isa<FloatType>(scalar) ? Type(builder.getF32Type()) : builder.getI32Type(), lanesOf(type));
}

Term toStored(Term value) { return convertLanes(value, storedType(value.type())); }

Term fromStored(Term stored, Type type) { return convertLanes(stored, type); }

} // namespace texel
